// Tells whether two sentences take the same stance. Shared words decide nothing, since the best E−
// often differs from E+ by one "not". Each sentence is read for phrases that settle the risk or
// leave it open, for negations of those, and for quantities and opposites.

import { numberWords } from '../../code/prose.js';
import { matchAny } from '../wording.js';
import { listConcepts, listShared, matches, normalise, splitClauses } from './words.js';

const gap = (words: number) => `(?: \\S+){0,${words}}?`;

/** Phrases that settle a risk, by how they do it. A negation inside a phrase is part of it. */
const settling = {
  decided: matchAny(
    'accept\\w*|fine|ok|okay|alright|all right|content|happy|comfortable|at ease|tolera\\w+|live with|put up with|peace|so be it',
    'not (?:mind|care|matter|bother\\w*)|no (?:problem|objection|concern|big deal)s?|agreed?|willing|prepared to|price|on purpose|deliberate\\w*|conscious\\w*|trade-off|intend\\w*|intentional\\w*',
    'approv\\w+|sign(?:ed)?.(?:off|up)|the deal|blessing|permission|go-ahead|green light|authori[sz]\\w+|authoritative|official|vouch\\w*|cleared|certified',
    `decided|decision|chose|chosen|picked|opted|settled|final|definitive|for good|locked in|set in stone|mind is made up|(?:will not|not going to) change`,
  ),
  enough: matchAny(
    `enough|suffic\\w+|plenty|ample|adequate|satisf\\w+|will do|covers?|settles?|(?:room|space) for|as (?:long|much|far|often) as`,
    `(?:is|are) all|what (?:I|we) (?:need|want|am after)|all (?:that )?(?:I|we|this|it)|only|just|solely|alone|nothing (?:but|else|more|beyond)|no (?:more than|other)|(?:count|consider|regard|call)${gap(3)} (?:fixed|done|solved)`,
  ),
  owned: matchAny(
    `myself|ourselves|mine|ours|(?:on|by|with) (?:me|us)|to me to|my (?:job|part|task|list|plate|responsibility|side|end)|take care|(?:I|we) (?:will|shall|plan to|am going to|are going to|(?:am|are) (?!wonder|ask|try|look|think|hop|see|gett|hear)\\w+ing)`,
  ),
  tested: matchAny(
    `pass(?:ed|es|ing)(?! [\`-])|green|succe\\w+|without (?:a )?(?:failure|trouble|problem|incident)s?|clean`,
  ),
  unwanted: matchAny(
    `(?:no|not|never|nobody|nothing|none|no one)${gap(9)} (?:use for|further use|any use|wanted|needed|need|needs|want|wants|miss|missed|role|again)|no (?:use|value)`,
    `throw\\w*${gap(2)} (?:away|out)|throwaway|one-off|one.time|single.use|disposable|bin|binned|discard\\w*|scrap\\w*|junk|garbage|rubbish|trash|useless|dead weight|(?:will be|gets?) deleted|delet\\w+${gap(4)} after\\w*|worthless|obsolete|(?:written|write|wrote)${gap(1)} off|then delete\\w*|once and|glance|quick look`,
    'supersede\\w*|retired|takes? over|lifted|revoked|withdrawn|ended|expired|(?:is|are) (?:over|gone|history|finished|dead)|no longer (?:appl|hold|stand|in force)\\w*',
  ),
  established: matchAny(
    'ha(?:s|ve) (?:been (?:running|using|on|live|set|in)|used|run (?:in|with|on|at|like|that|this))|already',
  ),
  small: matchAny(
    'tiny|small|minor|trivial|cosmetic|little|typo|one-line\\w*|slight|(?:one|single) (?:line|word|character)',
  ),
  alike: matchAny(
    '(?:one|same|single) (?:template|shape|form|format|layout|structure|generator)|identical|alike|uniform',
  ),
};

/** Phrases that leave a risk open. Negated, as in "I am not worried", they settle it. */
const concern = matchAny(
  'worr\\w+|concerns?(?: me| us)|concerned about|afraid|nervous|uneasy|unhappy|unacceptable|insufficient|(?:a|real|serious|big) (?:problem|concern)|costly|disaster|trouble\\w*',
  'only (?:a|part|some|half)(?! (?:quick|glance|look|one|single|cosmetic|typo|small (?:change|tweak|edit)))|partly|upset|major|significant|big|large|risky|vary|varies|differ\\w*|misle\\w+|depend\\w*|rel(?:y|ies)|complain\\w*|object(?:s|ed)|reject\\w*|refus\\w+',
);

/** Phrases that leave a risk open, negated or not. */
const doubt = matchAny(
  'may|might|must|should|maybe|perhaps|probably|whether|(?<!^)if|if (?:I|we)|unless|yet|un(?:decided|sure|clear|known|certain|tested|tried|reviewed|official|verified|approved|confirmed)',
  'provisional\\w*|tentative\\w*|preliminary|draft|guess|pending|await\\w*|waiting|discuss\\w*|debat\\w+|considering|thinking|hop(?:e|ed|ing)|looking for|wish|doubt\\w*|used to|usually|normally|for now|at least|a start|to (?:start|begin) with|would have|was going to',
);

const negation = matchAny(
  'not|no|never|nobody|nothing|none|neither|nor|hardly|rarely|seldom|without|far from',
  '(?:is|are|turned|switched) off|disabled|absent|unavailable|lacks?|lacking',
);

/** Sentences that stand on different sides of one of these say different things. */
const opposites = [
  ['whole|full|entire|all|every\\w*|complete\\w*', 'some|part\\w*|half|most|few of|subset|several'],
  [
    'minutes?|hours?|just now|today|this (?:morning|afternoon|commit|exact)',
    'days|weeks?|months?|years?|yesterday|older|previous',
  ],
  [
    'once|one-off|one run|single|throw\\w*',
    'every (?:day|night|week|month|\\w+day)|daily|nightly|weekly|monthly|regularly|repeatedly',
  ],
  ['after|since', 'before'],
  ['production|prod|live system', 'staging|laptop|locally|development|sandbox'],
  ['pass\\w*|green', 'fail\\w*|red'],
  ['break\\w*|fail\\w*', '(?:keeps?|still|go on) work\\w*'],
  ['delet\\w+|throw\\w*|discard\\w*|remov\\w+', 'keep\\w*|kept|reus\\w+|commit\\w*'],
  ['on|enabled', 'off|disabled'],
  ['new|newer|later', 'old|older|earlier'],
  ['more|above|maximum', 'less|fewer|below|minimum'],
  ['automatic\\w*|generated', 'manual\\w*|by hand'],
  ['private|internal', 'public|external'],
  ['seconds?', 'minutes?|hours?'],
  ['sentences?|lines?', 'paragraphs?|pages'],
].map((sides) => sides.map((words) => matchAny(words)));

const largeNumbers: Record<string, string> = {
  fifteen: '15',
  twenty: '20',
  thirty: '30',
  forty: '40',
  fifty: '50',
  sixty: '60',
  hundred: '100',
  thousand: '1000',
  twice: '2',
  dozen: '12',
};

/** "One" is left out, since it is as often a pronoun or an article. */
function listQuantities(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z]+|\d+(?:\.\d+)*/g) ?? [];
  const numbers = words.map((word) =>
    numberWords.includes(word) ? String(numberWords.indexOf(word)) : (largeNumbers[word] ?? word),
  );
  return numbers.filter((word) => /^\d/.test(word) && word !== '1');
}

interface Stance {
  /** The ways in which the sentence settles the risk. */
  settles: Set<string>;
  /** How many of its phrases leave the risk open. */
  opens: number;
  /** How many negations belong to none of those phrases. */
  negations: number;
}

/** Rewrites phrases such as "no longer work" and "nothing failed", which are negative in form only. */
const simplify = (text: string) =>
  normalise(text)
    .replace(/\b(?:no longer|not|stops?|cease to) (?:work|run|function|import|load)\w*/gi, 'break')
    .replace(/\b(?:no|nothing|none)(?: \w+){0,3} fail\w+/gi, 'tests passed');

export function readStance(text: string): Stance {
  const stance: Stance = { settles: new Set(), opens: 0, negations: 0 };
  for (const clause of splitClauses(simplify(text))) {
    // Each settling phrase is replaced with a mark, so that its own "no" negates nothing else.
    const ways = Object.entries(settling).filter(([, pattern]) => matches(clause, pattern));
    const marked = ways.reduceRight((rest, [, pattern]) => rest.replace(pattern, '✓'), clause);
    const isNegated = matches(marked, negation);
    const hasConcern = matches(clause, concern);
    if (matches(marked, doubt)) stance.opens++;
    if (hasConcern && isNegated) stance.settles.add('decided');
    else if (hasConcern || (ways.length && isNegated)) stance.opens++;
    else if (ways.length) for (const [way] of ways) stance.settles.add(way);
    else if (isNegated) stance.negations++;
  }
  return stance;
}

/** Whether two sentences give different quantities, or stand on different sides of an opposite. */
export function haveContrast(plus: string, minus: string): boolean {
  const [inPlus = [], inMinus = []] = [plus, minus].map(listQuantities);
  const isOne = /\b(?:one|single|once|1)\b/i.test(plus);
  const hasOtherQuantity = inMinus.some((number) => !inPlus.includes(number));
  if (hasOtherQuantity && (inPlus.length || isOne)) return true;
  return opposites.some((sides) => {
    const [first, second] = [plus, minus].map((text) => sides.map((side) => matches(text, side)));
    const isOnly = (index: number) => first?.[index] && !second?.[index];
    return (isOnly(0) && second?.[1] && !first?.[1]) || (isOnly(1) && second?.[0] && !first?.[0]);
  });
}

/** The work that a user can take over or report as done. Taking over other work is another fact. */
const steps = listConcepts('test review release changelog tag docs lint deploy backup');

/** What a sentence is about, apart from the words in which it takes its stance. */
export const listTopics = (text: string) =>
  listConcepts(
    Object.values(settling).reduce((rest, pattern) => rest.replace(pattern, ''), simplify(text)),
  );

/**
 * Whether E− says what E+ says, in the same or in other words. Set `isDocument` for prose in a
 * repository, which states facts about code and must share most of its topics to count as the same.
 */
export function isParaphrase(plus: string, minus: string, isDocument = false): boolean {
  const [first, second] = [readStance(plus), readStance(minus)];
  if (second.opens !== first.opens && second.opens > 0) return false;
  if (haveContrast(simplify(plus), simplify(minus))) return false;

  const [inPlus, inMinus] = [listTopics(plus), listTopics(minus)];
  const shared = listShared(inPlus, inMinus).length;
  const ways = listShared(first.settles, second.settles);
  if (isDocument || (!first.settles.size && !second.settles.size)) {
    // An author reverses a sentence by swapping a word or two, as "closed" for "still going".
    const isSwapped = !isDocument && shared < Math.min(inPlus.size, inMinus.size);
    const isAlike = !isSwapped && shared >= 0.6 * inPlus.size && shared >= 0.5 * inMinus.size;
    return (
      isAlike && shared > 1 && first.negations === second.negations && first.opens === second.opens
    );
  }
  if (!second.settles.size || second.negations > first.negations) return false;
  const plusSteps = listShared(inPlus, steps);
  const isAboutStep = ways.includes('owned') || ways.includes('tested');
  if (isAboutStep && plusSteps.length)
    return plusSteps.some((step) => inMinus.has(step)) || !inMinus.size;
  if (ways.length) return shared > 0 || Math.min(inPlus.size, inMinus.size) <= 2;
  // "Only", "just" and "I will" are too common to show a stance that E+ does not take as well.
  const isFirm = [...second.settles].some((way) => way !== 'enough' && way !== 'owned');
  return isFirm && first.settles.size
    ? shared > 0
    : shared > 1 && shared >= 0.75 * Math.max(inPlus.size, inMinus.size);
}
