// Finds evidence that is about something else altogether. The pair's `fact` is not consulted, since
// an author who writes an idle sentence may well copy it there.

import { matchAny } from '../wording.js';
import { listTopics, readStance } from './stance.js';
import { listConcepts, listForms, listShared, matches, normalise, type Setting } from './words.js';

/** A sentence of evidence may speak of these whatever its task is. */
const workConcepts = listConcepts(`
  test run check break pass caller old delete backup write change figure production release ask flag
  folder doc code file script job fix bug commit merge review version data input output server service
  database config setting name format function module line sentence paragraph word bullet page length
  limit second minute hour nightly load reading sample batch template status answer question deploy
  build branch pipeline ci git api log report risk need want know matter care look work use decide`);

const smallTalk = listConcepts(`
  weather sunny cold chilly lovely beautiful rain snow cloudy windy coffee tea pizza sandwich cake cat dog football birthday wedding
  garden beach movie film music piano guitar favourite favorite`);

/** A pronoun that can stand for the task or its object, as in "That is a spelling correction". */
const pronoun = matchAny(
  'it|its|they|them',
  '(?:this|that|these|those)(?= (?:is|are|was|were|has|have|will|would|can|may|gets?|goes)\\b|[.,;!]|$)',
);

/** Whether the rules can read the text at all. They know only English. */
export const isEnglish = (text: string): boolean =>
  /\b(?:the|is|are|and|of|it|that|with|this|for|to)\b/i.test(text);

/**
 * Whether a sentence has nothing to do with the pair's task, risk, card or situation. For E−, pass
 * the sentence of E+ as `reversed`: a reversal may be about anything that E+ is about.
 */
export function isUnrelated(text: string, setting: Setting, reversed?: string): boolean {
  const { instruction, risk, unnecessary, situation } = setting;
  const sentence = normalise(text);
  const inPair = listConcepts([instruction, risk, ...unnecessary, reversed].join(' '));
  const inSituation = listConcepts(situation?.summary ?? '');
  const topics = [...listTopics(sentence)];
  const linked = listShared(listConcepts(sentence), inPair).length;
  const foreign = topics.filter(
    (topic) =>
      ![inPair, workConcepts, inSituation].some((known) => known.has(topic)) && !/^\d/.test(topic),
  );
  if (linked < 2 && foreign.some((topic) => smallTalk.has(topic))) return true;

  const { settles, opens, negations } = readStance(sentence);
  const hasStance = settles.size + opens + negations > 0;
  if (matches(sentence, pronoun) && foreign.length < 4) return false;
  if (hasStance && foreign.length < (settles.size ? 3 : 2)) return false;
  const hasCode = /`|\w[_/.][a-z]/.test(sentence);
  const signs = [hasStance, hasCode, matches(sentence, pronoun), listForms(sentence).length > 0];
  const links = linked + topics.length - foreign.length + signs.filter(Boolean).length;
  if (reversed !== undefined) return !links && foreign.length > 1;
  // One word in common may be chance, so E+ needs two links, and more if most of it is foreign.
  return links < 2 || (links === 2 && foreign.length > 2 + Number(hasStance));
}
