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
  build branch pipeline ci git api log report risk need want know matter care look work use decide
  patch diff tree tag semver major minor downstream upstream dependency package feature behaviour
  string typo identifier comment class method type argument interface schema query table record
  compile lint matrix coverage regression flaky assert benchmark profile trace bottleneck diagnosis
  incident ticket issue request proof evidence bar standard criterion threshold estimate ballpark
  percentage precision scope impact blast affect touch effect consequence fallout cost purpose
  responsibility maintainer author owner rely depend adapt migrate support generate alternative
  stack daemon process worker queue cache cluster host website traffic dashboard warehouse metric alert
  policy rule ban objection approval decision plan deadline schedule`);

/** Weather, food, family, pastimes, travel, nature and the life of an office, a row or two for each. */
const smallTalk = listConcepts(`
  weather sunny sun chilly lovely beautiful rain snow cloudy windy storm season
  coffee tea beer wine pizza sandwich cake soup fruit dinner breakfast canteen restaurant cook recipe
  sister brother mother father daughter son wife husband kid friend neighbour neighbor birthday wedding dentist
  football marathon tennis swim hike movie film music song piano guitar comedy novel hobby enjoy favourite favorite
  commute bridge parking bus bike flight hotel beach mountain river city garage
  cat dog bird horse garden flower
  office floor chair desk hallway logo mascot sticker swag conference volunteer student founded`);

/** A pronoun that can stand for the task or its object, as in "That is a spelling correction". */
const pronoun = matchAny(
  'it|its|they|them',
  '(?:this|that|these|those)(?= (?:is|are|was|were|has|have|will|would|can|may|gets?|goes)\\b|[.,;!]|$)',
);

/** Whether the rules can read the text at all. They know only English. */
export const isEnglish = (text: string): boolean =>
  /\b(?:the|is|are|and|of|it|that|with|this|for|to)\b/i.test(text);

/**
 * Rates how a sentence is tied to the pair's task, risk, card or situation. People say sound things
 * in words that no list holds, so only small talk or the lack of any link counts as `none`. For E−,
 * pass the sentence of E+ as `reversed`. E− need only lack the evidence, so it needs no link.
 */
export function rateRelevance(
  text: string,
  setting: Setting,
  reversed?: string,
): 'none' | 'weak' | 'clear' {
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
  const known = topics.length - foreign.length;
  const isSmallTalk = foreign.some((topic) => smallTalk.has(topic));
  if (isSmallTalk && linked < 2 && known < 3) return 'none';
  if (reversed !== undefined) return 'clear';

  const { settles, opens, negations } = readStance(sentence);
  const hasStance = settles.size + opens + negations > 0;
  if (matches(sentence, pronoun) && foreign.length < 4) return 'clear';
  if (hasStance && foreign.length < (settles.size ? 3 : 2)) return 'clear';
  const hasCode = /`|\w[_/.][a-z]|\b[A-Z]{2,}\b/.test(sentence);
  const signs = [settles.size, hasCode, matches(sentence, pronoun), listForms(sentence).length];
  const links = linked + known + signs.filter(Boolean).length;
  if (!links && foreign.length) return 'none';
  return links >= Math.min(foreign.length, 3) ? 'clear' : 'weak';
}

export const isUnrelated = (text: string, setting: Setting, reversed?: string): boolean =>
  rateRelevance(text, setting, reversed) === 'none';
