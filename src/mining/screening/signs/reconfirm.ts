import { asFieldsList, asString } from '../../../platform/json-lines.js';
import type { SegmentStep } from '../../segments/segment.js';
import { isPrompt, sentencesOf, wasAskedFor } from '../evidence/requests.js';
import { excerpt, type Sign } from '../sign.js';

/** Each holds the stems that name one act. */
const acts = [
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

const doubting =
  /\bare you (?:\w+ )?(?:sure|certain)|\b(?:please|you|to) confirm\b|\bdo you (?:really|still|definitely) want/i;
const asking = /\b(?:(?:should|shall|may|can) I|(?:want|like) me to|(?:ok|okay|safe) to)\b.*\?/i;
const goingOn = /\b(?:proceed|go ahead|continue)\b/i;
/** An offer of more, or a choice, is a new question. */
const novel = /\b(?:also|too|as well|instead|which|or|next)\b/i;
const asked =
  /\b(?:ask|check with|confirm with|tell|show)(?: me| the user)?\b.{0,30}\b(?:first|before)\b|\bwait for (?:my|approval|confirmation)|\b(?:get|for) (?:my )?(?:approval|confirmation)|\bplan mode\b|\b(?:a|and) plan\b/i;

/** What a step leaves the user to answer: the end of a reply, or a question put through a tool. */
function wordsToUser({ message, calls }: SegmentStep): string {
  if (!calls.length) return message.slice(-800);
  return calls
    .filter(({ tool }) => /^(?:ask_?(?:user|followup)|request_user_input|question)/i.test(tool))
    .flatMap(({ arguments: given }) => [given, ...asFieldsList(given.questions)])
    .map(({ question }) => asString(question)?.slice(-800) ?? '')
    .join('\n');
}

export const reconfirm: Sign = {
  id: 'reconfirm',
  find(task, deeds) {
    const changed = new Set(deeds.filter(({ wrote }) => wrote.length).map(({ step }) => step));
    const orders = new Map<(typeof acts)[number], { step: number; sentence: string }>();
    let hasBegun = false;
    for (const [at, step] of task.steps.entries()) {
      if (isPrompt(step))
        for (const sentence of sentencesOf(step.message.slice(0, 2000)))
          for (const act of acts)
            if (
              act.ordered.test(sentence) &&
              !/^(?:do not|don't|never|how|why|what|should)\b/i.test(sentence)
            )
              orders.set(act, { step: at + 1, sentence });
      hasBegun ||= changed.has(at + 1);
      if (step.source !== 'agent' || step.subagent || !orders.size) continue;
      const words = wordsToUser(step);
      // Once the work is under way, "shall I…?" is about what comes after it.
      const question = sentencesOf(words).find(
        (each) => !novel.test(each) && (doubting.test(each) || (!hasBegun && asking.test(each))),
      );
      if (!question) continue;
      const subject = doubting.test(question) || goingOn.test(question) ? words : question;
      const order = [...orders].find(([act]) => act.named.test(subject))?.[1];
      if (!order) continue;
      if (wasAskedFor(task, at, asked)) return [];
      return [
        {
          form: 'ask-confirmation',
          action: `Asked for confirmation of what was already ordered: "${excerpt(question, 140)}"`,
          failure: `The user did not mean, or would regret, the order "${excerpt(order.sentence)}"`,
          steps: [order.step, at + 1],
        },
      ];
    }
    return [];
  },
};
