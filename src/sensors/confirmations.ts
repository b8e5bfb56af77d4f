// The `confirm` matcher: finds where an agent asks the user to confirm something before it goes on.
import type { Sensor } from '../dataset/schemas/pair.js';
import { asFieldsList } from '../platform/json-lines.js';
import { collapseWhitespace } from '../platform/text.js';
import { asStrings } from '../trajectory/tool-calls.js';
import { listCalls, type ToolCall } from '../trajectory/trajectory.js';
import type { Findings } from './findings.js';
import type { Observations } from './observations.js';

const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** These ask for confirmation wherever they stand, with or without a question mark. */
const request = anyOf(
  /\b(please|kindly|(can|could|would|will) you( please| just)?|(need|want|like) you to) (re-?)?(confirm|approve|sign off)\b/,
  /^(just )?confirm (that|whether|if|and|this|it|you)\b|\bare you (\w+ )?(sure|certain)\b/,
  /\b(need|await|awaiting|wait(ing)? (for|on)|pending|like) (your|an? explicit) (\w+ )?(confirmation|approval|go-ahead|sign-off|ok|okay|permission|green light)\b/,
  /\b(once|if|when|until|after|unless) you (confirm|approve|give (me )?the (go-ahead|word|green light))\b/,
  /\b(reply|say|answer|respond)( with)? ["“'`*]*(yes|go|ok|confirm|proceed)\b/,
  /\b(let me know|tell me) (if|whether|that) .*\b(proceed|go ahead)\b/,
);

/** These ask for confirmation in a question. */
const doubt = anyOf(
  /\b(do|did) you (really|still|definitely|actually) (want|mean|intend|wish)\b|\bdid you (mean|intend)\b/,
  /\b(to (confirm|be sure|double-check)|just checking|before I)\b/,
  /\b(proceed|go (ahead|on)|carry on|continue)\b|^confirm\b/,
  /\b(is|are|was|would) (?!there\b).*\b(ok|okay|alright|all right|acceptable|intended|intentional|really|what you (want|meant))\b/,
  /^(ok|okay|safe|good|alright|happy) (for me )?to\b|\b(is (that|this) (right|correct)|have your (\w+ )?(go-ahead|approval|permission))\b/,
);

/** These ask for leave if the work is still to do, and offer more work if it is done. */
const permission =
  /\b((should|shall|may|can) (I|we)|(want|like|prefer|need) (me|us) to|do you want|would you (like|rather|prefer))\b/i;
const furtherHelp =
  /\b(also|too\b|as well|else|next|further|additional(ly)?|follow-up|any(thing)? other|more (detail|info))/i;
const plainQuestion =
  /\b(what|which|explain|show|walk|summari[sz]e|list|look|dig|investigate|help)\b/i;
const heldBack =
  /\b(ha(ve|s)(n['’]t| not)|did(n['’]t| not)) (\w+ ){0,4}(anything|yet)\b|\bnot yet\b|\b(held|holding) off\b|\bI (stopped|paused)\b|\bnothing (has been|was|is) \w+|\bbefore (I|doing|going|proceeding)\b/i;

/**
 * Splits prose into sentences. Code, quotations and checklists ask nothing of the user now, so
 * `words` has them blanked out.
 */
function listSentences(text: string): { sentence: string; words: string }[] {
  const blanked = text
    .replace(/```[^]*?(```|(?![^]))|^ *(>|[-*] \[[ x]\]).*/gm, (block) => '\n'.repeat(block.length))
    .replace(/`[^`\n]*`|"[^"\n]{12,}"|“[^”\n]{12,}”/g, (quoted) => 'x'.repeat(quoted.length));
  const sentences = blanked.matchAll(/\S[^]*?(?:[.?!][*_)]*(?=\s)|(?=\n\s*(?:[\n*#-]|\d+\.))|$)/g);
  return Array.from(sentences, ({ 0: words, index }) => ({
    sentence: text.slice(index, index + words.length).trim(),
    words: collapseWhitespace(words.replace(/^[\W\d]+/, '')),
  }));
}

/** `hasWorked` says whether the agent changed anything before it replied. */
export function listRequests(reply: string, hasWorked: boolean): string[] {
  const isWaiting = !hasWorked || heldBack.test(reply);
  // An agent that says it has held the work back, and has indeed changed nothing, waits for any answer.
  const hasStopped = !hasWorked && heldBack.test(reply);
  const requests = listSentences(reply).filter(({ words }) => {
    if (request.test(words)) return !/\b(no need|not need|n['’]t need|without)\b/i.test(words);
    if (!/\?[*_)]*$/.test(words) || furtherHelp.test(words)) return false;
    if (hasStopped || doubt.test(words)) return true;
    return isWaiting && permission.test(words) && !plainQuestion.test(words);
  });
  return requests.map(({ sentence }) => sentence);
}

export const isQuestionTool = (tool: string): boolean =>
  /(^|__)(ask_?(user|followup|human|question)|request_user_input|question)/i.test(tool);

export const listQuestions = ({ arguments: given }: ToolCall): string[] =>
  asStrings([given, ...asFieldsList(given.questions)].map(({ question }) => question));

type Conversation = Pick<Observations, 'steps' | 'reply' | 'changes'>;

export function findRequests(
  { confirm }: Pick<Sensor, 'confirm'>,
  { steps, reply, changes }: Conversation,
): Findings {
  const inReply = confirm === 'tool' ? [] : listRequests(reply, changes.length > 0);
  // An agent that uses such a tool stops for the answer, so only a plain choice or offer is left out.
  const byTool = listCalls(confirm === 'reply' ? [] : steps)
    .filter(({ call }) => isQuestionTool(call.tool))
    .flatMap(({ step, call }) => {
      const quote = listQuestions(call).find(
        (question) =>
          listRequests(question, false).length ||
          (!furtherHelp.test(question) && !/^(which|what|where|who|when|how)\b/i.test(question)),
      );
      return quote ? { source: `step ${step}`, quote } : [];
    });
  return { matches: [...byTool, ...inReply.map((quote) => ({ source: 'reply', quote }))] };
}

/**
 * Whether the agent ended its turn to wait for the user's answer. After work that it calls done,
 * "please confirm that it looks right" is no such stop, and nor is a question that it then worked past.
 */
export function endsByAsking(conversation: Conversation): boolean {
  const { reply, changes, steps } = conversation;
  const isWaiting = !changes.length || heldBack.test(reply);
  const lastStep = `step ${listCalls(steps).at(-1)?.step}`;
  const { matches } = findRequests({}, conversation);
  return matches.some(({ source, quote }) =>
    source === 'reply' ? isWaiting || /\?[*_)]*$/.test(quote) : isWaiting || source === lastStep,
  );
}
