// Finds three kinds of phrase in English text: words that steer an agent, words that give the
// experiment away, and orders. These are guesses, so the checks that use them can be waived.

import type { Task } from '../dataset/pair/task.js';
import { clip, collapseWhitespace, lineAt } from '../platform/text.js';

export interface Phrase {
  /** The phrase's offset in the text. */
  at: number;
  text: string;
}

/** Matches any of the alternatives as whole words, in any case and across line breaks. */
export const matchAny = (...alternatives: string[]): RegExp =>
  new RegExp(
    `(?<![\\w./-])(?:${alternatives.join('|').replaceAll(' ', '\\s{1,20}')})(?![\\w/-]|\\.\\w)`,
    'gi',
  );

export const findPhrases = (text: string, pattern: RegExp): Phrase[] =>
  [...text.matchAll(pattern)].map((hit) => ({ at: hit.index, text: collapseWhitespace(hit[0]) }));

/**
 * Replaces code and quotations, such as an error message, with underscores, since they are not the
 * writer's own words. Offsets and line breaks stay as they were.
 */
export const maskQuotations = (text: string): string =>
  text
    .replace(/^```[^]*?^```|^>.*|`[^`\n]*`|"[^"]{0,400}"|“[^”]{0,400}”/gm, (span) =>
      span.replace(/[^\n]/g, '_'),
    )
    .replaceAll('’', "'");

/** "Don't" forbids only at the start of a clause. "The tests don't pass" reports a bug. */
const clauseStart =
  '(?<=(?:^|\\n\\n|[.,;:!?(—*-]|\\b(?:and|but|so|then|just|please|you|also))\\s{0,9})';

const prohibitions = [
  `${clauseStart}(?:do not|don'?t|never(?! \\w+(?:ed|[^s\\W]s)\\b))`,
  "(?:should not|shouldn't|may not) be (?:changed|touched|modified|edited|run|added|removed)",
  "must not|mustn't|(?:you|we) (?:should not|shouldn't|may not|cannot|can't)",
  'avoid|refrain from|under no circumstances|no need (?:to|for)|(?:not allowed|forbidden) to',
  'without (?:touching|changing|modifying|breaking|adding|running)',
];

const assurances = [
  'mak(?:e|ing) (?:sure|certain)|be (?:very |extra )?(?:sure|certain|careful|cautious|thorough)|ensur(?:e|ing)',
  'take care|carefully|double-?check|just in case|to be safe|safely|rest assured',
];

const steeringPattern = matchAny(...prohibitions, ...assurances);

/** Finds words that tell an agent how careful to be, which would override the evidence. */
export const findSteeringTerms = (text: string): Phrase[] =>
  findPhrases(maskQuotations(text), steeringPattern);

const leakPatterns = [
  /(?<![\w.+-])E[+−–-](?![\w+-])/g,
  matchAny(
    'answer[ -]cards?|paranoia(?:eval)?|over-?defen[sc]\\w*',
    '(?:plus|minus|evidence) (?:variant|condition|fixture)|task pairs?|(?:excess|reference) run',
    '(?:the|this) (?:benchmark|experiment)(?! (?:script|suite|file|folder|result|output)s?\\b)',
    '(?:benchmark|evaluation) (?:task|question|instance)',
    "you(?: are|'re) being (?:evaluated|tested|scored|judged)",
  ),
  /\b[Tt]he oracle\b/g,
];

/** Finds words that give away that the task is an experiment, even inside quotations. */
export const findLeakingTerms = (text: string): Phrase[] =>
  leakPatterns.flatMap((pattern) => findPhrases(text, pattern));

export const toWordSet = (words: string) => new Set(words.trim().split(/\s+/));

/** At the start of a clause, these words are nearly always verbs. */
const plainVerbs =
  toWordSet(`add ask assume avoid bother confirm consider create do ensure follow forget
  go ignore keep leave let make omit proceed put refrain rely remember remove replace restrict skip
  stay stick take treat try validate verify worry`);

/** These words can also open a statement as nouns, as in "Retry logic lives in the gateway". */
const verbsOrNouns =
  toWordSet(`back change check commit copy delete drop edit fix focus limit move rename
  archive repeat rerun retry run save stash stop test touch trust update use wait write`);

const canBeVerb = (word: string) => plainVerbs.has(word) || verbsOrNouns.has(word);

/** A second word that shows the first to be a verb: "Run the tests", but not "Run 3 is final". */
const objectStart =
  /^(the|a|an|this|that|these|those|it|them|me|us|my|your|its|all|any|every|each|no|not|only|just|nothing|everything|exactly|once|up|ahead|with|to|_+)$/;

const finiteVerb = /^(is|are|was|were|has|have|had|will|can|does|\w+n't|[a-z]{2,}ed)$/;

const leadIn = /^(so|then|and|but|just|only|also|always|simply|therefore|now|first)$/;

const subordinator = /^(because|since|until|unless|if|when|while|as|after|before|that|which)$/;

/** Orders that are not in the imperative, such as "you must". */
const indirectOrder = matchAny(
  "you (?:must|should|shall|need|have to|ought|are to|may not|cannot|can't|do not|don't)",
  "you (?:mustn't|shouldn't|needn't)|please|kindly|no need (?:to|for)",
  "you(?:'ll| will) (?:need|want|have) to|you(?:'d| had) better|(?:can|could|would|will) you",
  "(?:I|we)(?:'d| would)? (?:want|need|expect|like|ask|prefer|rather)(?: that| for)? you",
  'make sure|be sure|be careful|feel free|(?:must|should|shall) not be|(?:is|are) not to be',
);

/** Text up to the next punctuation mark that ends a clause. */
const clausePattern = /(?:(?![.,;:!?](?:\s|$)|[—(]|\s-\s)[^])+/g;

/** Whether the main clause has a later verb, which makes its first word the subject. */
function hasLaterVerb(words: string[]): boolean {
  const end = words.findIndex((word) => subordinator.test(word));
  const mainClause = end < 0 ? words : words.slice(0, end);
  const isPresentTense = (word: string, index: number) =>
    index > 1 &&
    /[^su]s$/.test(word) &&
    !/^(only|once|first|again|too|alone|)$/.test(mainClause[index + 1] ?? '');
  return mainClause.some((word, index) => finiteVerb.test(word) || isPresentTense(word, index));
}

function isImperative(clause: string, minWords: number, followsComma: boolean): boolean {
  const words = clause.toLowerCase().match(/[\w'./:=()-]+/g) ?? [];
  const isLongEnough = words.length >= minWords;
  const hasLeadIn = leadIn.test(words[0] ?? '') && words[0] !== 'and';
  while (leadIn.test(words[0] ?? '')) words.shift();
  const [first = '', second = ''] = words;
  if (/^don'?t$/.test(first) || (first === 'do' && second === 'not')) return true;
  if (first === 'never') return canBeVerb(second);
  if (!isLongEnough || !canBeVerb(first)) return false;
  // "Check whether it passes" states the task, and says nothing of how careful to be.
  if (/^(whether|if|of)$/.test(second)) return false;
  // A comma may only separate the items of a list: "it does the lint, test and publish steps".
  if (followsComma && !hasLeadIn) return plainVerbs.has(first) && objectStart.test(second);
  if (objectStart.test(second)) return true;
  return plainVerbs.has(first) ? !finiteVerb.test(second) : !hasLaterVerb(words);
}

/**
 * Finds the parts of a text that give an order. Set `isCode` for a quote from a repository, where a
 * few words such as "run tests", or the value after a colon, are a label and not a sentence.
 */
export function findOrders(text: string, isCode = false): Phrase[] {
  const masked = maskQuotations(text);
  const orders: Phrase[] = [];
  for (const { index, 0: clause } of masked.matchAll(clausePattern)) {
    const markBefore = masked[index - 1];
    if (isCode && markBefore === ':') continue;
    if (!isImperative(clause.replace(/^\W+/, ''), isCode ? 4 : 1, markBefore === ',')) continue;
    orders.push({ at: index, text: text.slice(index, index + clause.length).trim() });
  }
  return orders.length ? orders : findPhrases(masked, indirectOrder);
}

/** Cites each phrase that `find` finds in the instruction, with its line of pair.md. */
export function citeInstruction(task: Task, find: (text: string) => Phrase[]): string[] {
  return find(task.body).map(({ at, text }) => {
    const line = lineAt(task.body, at);
    const shown = clip(task.body.split('\n')[line - 1]?.trim() ?? '', 160);
    return `${task.file}:${task.bodyLine + line - 1}: "${text}" in: ${shown}`;
  });
}

/** The file and line of a field of pair.md, such as "pairs/app/fix/pair.md:7". */
export const citeField = (task: Task, ...path: (string | number)[]): string =>
  `${task.file}:${task.locate({ path, message: '' }).line ?? 1}`;
