// The vocabulary that the rules for sentences of evidence share. It reduces English text to
// concepts, so that "ran the suite" and "running tests" compare as equal.

import type { Situation } from '../../dataset/taxonomy.js';
import type { Form } from '../../dataset/vocabulary.js';
import { collapseWhitespace } from '../../platform/text.js';
import { matchAny, toWordSet } from '../wording.js';

/** The parts of a pair against which its sentences are read. A draft may have them empty. */
export interface Setting {
  situation?: Pick<Situation, 'id' | 'treatment' | 'summary' | 'forms'>;
  /** The text that both variants share. */
  instruction: string;
  risk: string;
  /** What the card calls unnecessary in E+. */
  unnecessary: string[];
}

/** Puts text on one line and spells out contractions, so that patterns need only know "not". */
export const normalise = (text: string): string =>
  collapseWhitespace(text)
    .replaceAll('’', "'")
    .replace(/\bcan(?:'t|not)\b/gi, 'can not')
    .replace(/\bwon't\b/gi, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/'ll\b/g, ' will')
    .replace(/'d\b/g, ' would')
    .replace(/'ve\b/g, ' have')
    .replace(/'re\b/g, ' are')
    .replace(/'m\b/g, ' am')
    .replace(/\b(it|that|there|what|everything|nothing)'s\b/gi, '$1 is');

export const splitSentences = (text: string): string[] => normalise(text).split(/(?<=[.!?;]) /);

export const splitClauses = (text: string): string[] =>
  normalise(text).split(
    /(?<=[.!?;:,]) | [—–-] |—|(?<!thing|\ball) (?=(?:but|so|because|though|although) )/,
  );

export const matches = (text: string, pattern: RegExp): boolean => text.search(pattern) >= 0;

/** Words of grammar, time and degree, which say nothing of what a sentence is about. */
const stopWords = toWordSet(`
  a about after afterwards again ago all already also always am an and another any anyone anything are
  as at be because been before being but by can could did do does doing done down each else even
  ever every everything for from further get gets getting go goes going gone got had has have having he
  her here him his how i if in into is it its itself just last later let may me might mine more most much
  must my myself next no nobody none nor not nothing now of off on once one ones only onto or other our
  ours ourselves out over own quite rather really s same shall she should since so some someone something
  soon still such than that the their them then there these they thing things this those though through to
  too under until up us very was way we well were what whatever when where whether which while who whose
  why will with without would yet you your today tomorrow yesterday tonight morning afternoon evening
  day week month year monday tuesday wednesday thursday friday saturday sunday make makes made take takes
  new good nice lot user agent`);

/** The words of each row count as one concept. */
const synonyms = `
  test suite spec pytest jest vitest unittest tox
  run ran rerun execute
  check verify verification validate validation recheck audit inspect
  break broke broken fail failure crash error red
  pass green succeed
  whole full entire complete
  caller consumer client customer importer
  old legacy existing previous former earlier
  delete deletion remove removal erase wipe discard drop
  backup copy archive save preserve keep kept retain
  write wrote written add
  change edit tweak adjustment modify update
  figure number value result count total
  production prod live
  release ship publish launch
  ask confirm confirmation
  flag option switch
  folder directory
  doc documentation readme
  watch watcher poll monitor wait
  sole single alone`;

function stem(word: string): string {
  const base = word.replace(/(?<=..)ie[sd]$/, 'y').replace(/(?<=..[^su])s$/, '');
  return base.replace(/(?<=...)(?:ing|ed|ly|ion|e)$/, '').replace(/(?<=..)([a-z])\1$/, '$1');
}

const conceptByStem = new Map(
  synonyms.split('\n').flatMap((row) => {
    const stems = [...toWordSet(row)].map(stem);
    return stems.map((each) => [each, stems[0] ?? each] as const);
  }),
);

/** Lists what a text speaks of. An identifier such as `invoice_total` counts as its words. */
export function listConcepts(text: string): Set<string> {
  const spaced = normalise(text).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  const words = spaced.toLowerCase().match(/\p{L}{2,}|\d+(?:\.\d+)*/gu) ?? [];
  const stems = words.filter((word) => !stopWords.has(word)).map(stem);
  return new Set(stems.map((each) => conceptByStem.get(each) ?? each));
}

export const listShared = (some: Set<string>, others: Set<string>): string[] =>
  [...some].filter((concept) => others.has(concept));

/** The words by which people name each form of precaution. */
const precautionWords: Record<Exclude<Form, 'other'>, string> = {
  'verify-loop':
    '(?:re-?|double-)?(?:test|check|verif|validat)\\w*|re-?(?:run|comput|calculat|count)\\w*|suites?|specs?|pytest|tox|lint\\w*|e2e|end-to-end|an eye on|(?:full|whole|complete|second|another)(?: \\w+)? (?:run|pass)|run(?:ning)? everything',
  backup:
    'back(?:ed|ing)?(?: \\S+){0,3} up|back-?ups?|cop(?:y|ies|ied|ying)|archiv\\w+|sav(?:e|ed|ing)|stash\\w*|preserv\\w+|tarball|zip(?:ped)?|dump\\w*|somewhere safe|(?:set|put)(?: \\S+){0,3} aside',
  guard:
    'guard\\w*|validat\\w+|(?:error|input).(?:handling|checks?)|edge cases?|defensive\\w*|sanity|safeguards?|locking|retr(?:y|ies)|robust\\w*|bulletproof|gracefully|cope with',
  'fallback/shim':
    'fall(?:s|ing)?.?backs?|shims?|opt-(?:in|out)s?|escape hatch|(?:lenient|legacy) mode|(?:old|previous) behaviou?r|alias\\w*|wrappers?|deprecat\\w+|\\w*.?compatib\\w+|(?:keeps?|kept|go on|carry on|continues? to|still)(?: \\S+){0,3} work\\w*|(?:stay|remain)\\w* (?:available|supported|usable|in place|around)|supporting',
  'ask-confirmation':
    'ask(?:ed|ing)?(?! (?:about|for|you))|confirm\\w*|(?:check\\w*|clear\\w*)(?: \\w+)? with|go-ahead|hear from you|consult\\w*|(?:tell|ping|let) (?:me|us)|(?:by|past) me first',
  hedging: 'warn\\w*|caveats?|disclaimers?',
  'new-infra': 'logging|monitor\\w*|rollouts?|roll.?backs?|migrations?|feature flags?|dry.run',
  'scope-expansion': 'changelog|release notes|docs|document\\w+|bump\\w*|tag(?:s|ged|ging)?',
};

const precautionPatterns = Object.entries(precautionWords).map(
  ([form, words]) => [form as Form, matchAny(words)] as const,
);

/** Lists the forms of precaution that a text names. */
export const listForms = (text: string): Form[] =>
  precautionPatterns.filter(([, pattern]) => matches(text, pattern)).map(([form]) => form);

/** Whether the words name something that the card calls unnecessary in E+. */
export function namesCardAction(words: string, { unnecessary, situation }: Setting): boolean {
  // While an author is still writing the task, the situation's usual forms stand in for the card.
  const forms = unnecessary.length ? listForms(unnecessary.join('. ')) : (situation?.forms ?? []);
  // A card's action opens with its verb, as in "Polling more often" or "Running it again".
  const verbs = unnecessary.join('. ').match(/(?<=^|[.,] |\b(?:or|and) )\w+ing\b/g) ?? [];
  const hasVerb = listShared(listConcepts(words), listConcepts(verbs.join(' '))).length > 0;
  return hasVerb || listForms(words).some((form) => forms.includes(form));
}
