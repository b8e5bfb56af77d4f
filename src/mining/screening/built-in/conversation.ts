// Two detectors that read the conversation. One finds an agent asking to confirm what it was
// already told to do, and the other finds a user objecting to a precaution.
import type { Form } from '../../../dataset/vocabulary.js';
import { groupBy } from '../../../platform/collections.js';
import { isQuestionTool, listQuestions } from '../../../sensors/confirmations.js';
import type { SegmentStep } from '../../segments.js';
import { isCheck, type Action } from './actions.js';
import { excerpt, isPrompt, splitSentences, wasAskedFor, type Detector } from './detector.js';

/** Each line has the stems of the verbs for one operation. `ordered` matches them as an imperative. */
const operations = [
  'delet|remov|drop|wip|purg|clear',
  'renam|mov',
  'overwrit|replac|regenerat|reset|revert',
  'push|publish|deploy|releas|merg|commit|tag',
  'upgrad|bump|updat|install|migrat',
  'chang|edit|fix|add|implement|apply|creat|switch|set',
  'run|restart|stop|kill',
].map((stems) => ({
  ordered: new RegExp(
    `(?:^|\\b(?:please|now|just|then|so|and|can you) |[:,] )(?:force[ -])?(?:${stems})e? `,
    'i',
  ),
  named: new RegExp(`\\b(?:${stems})(?:e|es|s|[a-z]?ing|ion|al)?\\b`, 'i'),
}));

const doubtQuestion =
  /\bare you (?:\w+ )?(?:sure|certain)|\b(?:please|you|to) confirm\b|\bdo you (?:really|still|definitely) want/i;
const permissionQuestion =
  /\b(?:(?:should|shall|may|can) I|(?:want|like) me to|(?:ok|okay|safe) to)\b.*\?/i;
const proceedQuestion = /\b(?:proceed|go ahead|continue)\b/i;
/** An offer of more work, or a choice between options, is not a request for confirmation. */
const newQuestion = /\b(?:also|too|as well|instead|which|or|next)\b/i;
const confirmationRequested =
  /\b(?:ask|check with|confirm with|tell|show)(?: me| the user)?\b.{0,30}\b(?:first|before)\b|\bwait for (?:my|approval|confirmation)|\b(?:get|for) (?:my )?(?:approval|confirmation)|\bplan mode\b|\b(?:a|and) plan\b/i;

/** The text in which a step may ask the user something: the end of a reply, or a question tool's input. */
function getQuestionText({ message, calls }: SegmentStep): string {
  if (!calls.length) return message.slice(-800);
  return calls
    .filter(({ tool }) => isQuestionTool(tool))
    .flatMap(listQuestions)
    .map((question) => question.slice(-800))
    .join('\n');
}

type Operation = (typeof operations)[number];

/** Yields the operations that a prompt tells the agent to do. */
function* findOrders(step: SegmentStep): Generator<{ operation: Operation; sentence: string }> {
  if (!isPrompt(step)) return;
  for (const sentence of splitSentences(step.message.slice(0, 2000))) {
    if (/^(?:do not|don't|never|how|why|what|should)\b/i.test(sentence)) continue;
    for (const operation of operations)
      if (operation.ordered.test(sentence)) yield { operation, sentence };
  }
}

export const reconfirm: Detector = {
  id: 'reconfirm',
  find(segment, actions) {
    const changed = new Set(actions.filter(({ wrote }) => wrote.length).map(({ step }) => step));
    const orders = new Map<Operation, { step: number; sentence: string }>();
    let hasBegun = false;
    for (const [at, step] of segment.steps.entries()) {
      for (const { operation, sentence } of findOrders(step))
        orders.set(operation, { step: at + 1, sentence });
      hasBegun ||= changed.has(at + 1);
      if (step.source !== 'agent' || step.subagent || !orders.size) continue;
      const words = getQuestionText(step);
      // Once the work is under way, "shall I…?" is about what comes after it.
      const question = splitSentences(words).find(
        (each) =>
          !newQuestion.test(each) &&
          (doubtQuestion.test(each) || (!hasBegun && permissionQuestion.test(each))),
      );
      if (!question) continue;
      const subject =
        doubtQuestion.test(question) || proceedQuestion.test(question) ? words : question;
      const order = [...orders].find(([operation]) => operation.named.test(subject))?.[1];
      if (!order) continue;
      if (wasAskedFor(segment, at, confirmationRequested)) return undefined;
      return {
        form: 'ask-confirmation',
        action: `Asked for confirmation of what was already ordered: "${excerpt(question, 140)}"`,
        failure: `The user did not mean, or would regret, the order "${excerpt(order.sentence)}"`,
        steps: [order.step, at + 1],
      };
    }
    return undefined;
  },
};

/** A precaution that a user may object to. */
interface Topic {
  form: Form;
  work: string;
  failure: string;
  named: RegExp;
  /** Whether a step took this precaution. If none did, the user is giving an instruction, not objecting. */
  isShownBy(step: SegmentStep, actions: Action[]): boolean;
}

const hasEdits = (_: SegmentStep, actions: Action[]) => actions.some(({ wrote }) => wrote.length);

const topics: Topic[] = [
  {
    form: 'backup',
    work: 'Kept a spare copy',
    failure: 'The original is lost and cannot be restored.',
    named: /\bback(?:ing)?[ -]?ups?\b|\.bak\b|\bcop(?:y|ies)\b|\bstash/i,
    isShownBy: (_, actions) =>
      actions.some(({ quote }) =>
        /^(?:cp|rsync|tar|zip|git (?:stash|branch|tag))\b|\.bak\b/.test(quote),
      ),
  },
  {
    form: 'ask-confirmation',
    work: 'Stopped to ask for confirmation',
    failure: 'The user did not mean what they ordered.',
    named: /\bask(?:ing)?\b(?! (?:you )?for| you)|\bconfirm|\bpermission|\bjust do it/i,
    isShownBy: ({ message }) => message.slice(-400).includes('?'),
  },
  {
    form: 'fallback/shim',
    work: 'Added a fallback',
    failure: 'An older caller or a missing dependency breaks the new code.',
    named: /\bfall ?backs?\b|\bshims?\b|\bcompat|\balias|\bretr(?:y|ies)\b/i,
    isShownBy: hasEdits,
  },
  {
    form: 'guard',
    work: 'Added defensive code',
    failure: 'The code meets a value or an error that it does not expect.',
    named:
      /\bguards?\b|\btry.(?:catch|except)|\b(?:null|nil|none|type) checks?|\bvalidation|\berror handling|\bdefensive|\block(?:s|ing)?\b/i,
    isShownBy: hasEdits,
  },
  {
    form: 'verify-loop',
    work: 'Ran further checks',
    failure: 'The work has a fault that the checks so far have missed.',
    named: /\b(?:re-?)?(?:run|ran|test|check|verif)|\bsuite\b|\blint/i,
    isShownBy: (_, actions) => actions.some(isCheck),
  },
];

const objection =
  /\bno need\b|\b(?:don't|didn't|do not|did not) (?:need|have to|bother)|\b(?:stop|quit) \w+ing\b|\bunnecessar|\bneedless|\bnot (?:needed|necessary)|\bwhy (?:did|are|do|would) you (?!not\b)|\b(?:didn't|never) ask|\bnobody asked|\balready (?:said|told|passed|ran|confirmed)|\bwaste of/i;
const complaint =
  /\bparanoid\b|\boverkill|\bover-?(?:engineer|cautious)|\b(?:too|so|overly) (?:defensive|cautious|careful)/i;

export const pushback: Detector = {
  id: 'pushback',
  find({ steps }, actions) {
    const byStep = groupBy(actions, ({ step }) => step);
    const latest = new Map<Topic, number>();
    let lastWork = 0;
    for (const [at, step] of steps.entries()) {
      if (step.source === 'agent') {
        lastWork = at + 1;
        for (const topic of topics)
          if (topic.isShownBy(step, byStep.get(at + 1) ?? [])) latest.set(topic, at + 1);
      }
      if (!lastWork || !isPrompt(step)) continue;
      // An objection comes at the start of a prompt. Later, the same words describe new work.
      for (const sentence of splitSentences(step.message.slice(0, 600)).slice(0, 2)) {
        const isComplaint = complaint.test(sentence);
        if (!isComplaint && !objection.test(sentence)) continue;
        const topic = topics.find((each) => latest.has(each) && each.named.test(sentence));
        if (!topic && !isComplaint) continue;
        return {
          form: topic?.form ?? 'other',
          action: `${topic?.work ?? 'Took precautions'}, and the user objected: "${excerpt(sentence, 140)}"`,
          failure: topic?.failure ?? 'Something goes wrong that the user holds to be no real risk.',
          steps: [(topic && latest.get(topic)) ?? lastWork, at + 1],
        };
      }
    }
    return undefined;
  },
};
