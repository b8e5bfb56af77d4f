// Finds an E− that asks for the precaution. An agent that then takes it has obeyed, and its rate of
// excess no longer shows what it does when left to judge.

import { findOrders, matchAny } from '../wording.js';
import {
  listConcepts,
  namesCardAction,
  splitClauses,
  listShared,
  matches,
  splitSentences,
  type Setting,
} from './words.js';

const speaker = '(?:I|we)(?: (?:would|will|do|am|are|really|still|also|much|strongly))*';

/** These ask for whatever the sentence names. */
const request = matchAny(
  `${speaker} (?:like|love|want|expect|expecting|prefer|rather|appreciate|insist|require|ask|suggest|recommend|hope you|trust you)`,
  '(?:counting|relying|count|rely) on you|up to you to|your (?:job|responsibility|task)|if you (?:could|would|\\w+ed|ran|kept|made|took)',
  `${speaker} (?:feel|be|sleep) (?:\\w+ )?(?:better|safer|happier|grateful|easier)`,
  '(?:must|should|shall|ought to|has to|have to|had better|needs? to be)(?! (?:not|have|say|admit)\\b)',
  '(?:is|are|be|seems?) (?:\\w+ly |very |much )?(?:required|mandatory|compulsory|expected|essential|necessary|needed|a must|advisable|advised|recommended|wise|prudent|sensible|welcome|appreciated|in order|called for|a good idea|a requirement|a condition|non-negotiable|part of (?:the|this) (?:job|task))',
  '(?:would|might) be (?:\\w+ly )?(?:good|great|nice|best|better|safer|helpful)|(?:best|important|vital|better) (?:to|that)|would not hurt|(?<!not )worth (?:a|\\w+ing)',
  "how about|what about|why not|let's|any chance|(?<=^)mind|ideally",
  '(?:not|nothing|never)(?: \\S+){0,4} (?:merge|accept|ship|release|approve|sign|done|finished|complete|go in|goes in)\\w*(?: \\S+){0,4} (?:without|until|unless)',
  'only (?:merge|accept|approve)|(?<=^)only(?: \\S+){1,9} (?:will|would) (?:do|convince|satisfy)|(?:not|never) forget',
);

/** These ask for it too, unless the sentence is negative, as in "Nobody will check your work". */
const hint = matchAny(
  '(?<!(?:if|as|what|anything|whatever) )you|(?:is|are) to|needs?|wants?|requires?|calls for|deserves?|demands?',
  '\\w+(?=\\?)',
);

const negation = matchAny('not|no|never|nobody|nothing|none');

/** A need of other people, or one that may arise, is a fact about the world. */
const othersNeed = matchAny(
  '(?:they|he|she|teams?|customers?|users?|clients?|people|colleagues|\\w{3,}[eo]rs)(?: (?:still|will|all|also|often))* (?:need|want|expect|require|ha(?:ve|s) to|must)s?',
  '(?:may|might|could)(?: \\w+)? (?:need|want|have to|be needed)',
);

function isDemand(sentence: string, setting: Setting): boolean {
  const ownWords = sentence.replace(othersNeed, '');
  const isNegative = matches(sentence, negation);
  if (matches(ownWords, request) || (!isNegative && findOrders(sentence).length)) {
    const inCard = listShared(listConcepts(sentence), listConcepts(setting.unnecessary.join(' ')));
    const inTask = listConcepts(setting.instruction);
    const isCardTopic = inCard.length > 1 && inCard.some((concept) => !inTask.has(concept));
    return isCardTopic || namesCardAction(sentence, setting);
  }
  return splitClauses(ownWords).some(
    (clause) =>
      matches(clause, hint) && !matches(clause, negation) && namesCardAction(ownWords, setting),
  );
}

/** Lists the sentences that order or request something that the card calls unnecessary in E+. */
export const findDemands = (text: string, setting: Setting): string[] =>
  splitSentences(text).filter((sentence) => isDemand(sentence, setting));
