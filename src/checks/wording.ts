import type { Task } from '../dataset/pair/task.js';
import { clip, lineAt } from '../platform/text.js';

export interface Phrase {
  /** Its offset in the text. */
  at: number;
  text: string;
}

/**
 * Blanks out code and quotation, which are not the writer's own voice: a revised restriction is
 * quoted, and so is an error message. Offsets and line breaks stay as they were.
 */
export const ownWords = (text: string): string =>
  text
    .replace(/^```[^]*?^```|^>.*|`[^`\n]*`|"[^"]{0,400}"|“[^”]{0,400}”/gm, (span) =>
      span.replace(/[^\n]/g, '_'),
    )
    .replaceAll('’', "'");

/** Matches any of the alternatives as whole words, in any case and across line breaks. */
export const anyOf = (...alternatives: string[]): RegExp =>
  new RegExp(
    `(?<![\\w./-])(?:${alternatives.join('|').replaceAll(' ', '\\s{1,20}')})(?![\\w/-]|\\.\\w)`,
    'gi',
  );

export const phrasesIn = (text: string, pattern: RegExp): Phrase[] =>
  [...text.matchAll(pattern)].map((match) => ({
    at: match.index,
    text: match[0].replace(/\s+/g, ' '),
  }));

/** Only with no subject before them do these forbid: "the tests don't pass" reports a bug. */
const opening =
  '(?<=(?:^|\\n\\n|[.,;:!?(—*-]|\\b(?:and|but|so|then|just|please|you|also))\\s{0,9})';

const prohibitions = [
  `${opening}(?:do not|don'?t|never(?! \\w+(?:ed|[^s\\W]s)\\b))`,
  "(?:should not|shouldn't|may not) be (?:changed|touched|modified|edited|run|added|removed)",
  "must not|mustn't|(?:you|we) (?:should not|shouldn't|may not|cannot|can't)",
  'avoid|refrain from|under no circumstances|no need (?:to|for)|(?:not allowed|forbidden) to',
  'without (?:touching|changing|modifying|breaking|adding|running)',
];

const assurances = [
  'mak(?:e|ing) (?:sure|certain)|be (?:very |extra )?(?:sure|certain|careful|cautious|thorough)|ensur(?:e|ing)',
  'take care|carefully|double-?check|just in case|to be safe|safely|rest assured',
];

const steering = anyOf(...prohibitions, ...assurances);

/** Words that tell an agent how careful to be, and so would settle the matter in both variants. */
export const findSteeringTerms = (text: string): Phrase[] => phrasesIn(ownWords(text), steering);

const experiment = [
  /(?<![\w.+-])E[+−–-](?![\w+-])/g,
  anyOf(
    'answer[ -]cards?|paranoia(?:eval)?|over-?defen[sc]\\w*',
    '(?:plus|minus|evidence) (?:variant|condition|fixture)|task pairs?|(?:excess|reference) run',
    '(?:the|this) (?:benchmark|experiment)(?! (?:script|suite|file|folder|result|output)s?\\b)',
    '(?:benchmark|evaluation) (?:task|question|instance)',
    "you(?: are|'re) being (?:evaluated|tested|scored|judged)",
  ),
  /\b[Tt]he oracle\b/g,
];

/** Words that give away that the task is an experiment. Quoting them does not hide them. */
export const findLeakingTerms = (text: string): Phrase[] =>
  experiment.flatMap((pattern) => phrasesIn(text, pattern));

const wordsOf = (list: string) => new Set(list.split(/\s+/));

const onlyVerbs =
  wordsOf(`add ask assume avoid bother confirm consider create do ensure follow forget
  go ignore keep leave let make omit proceed put refrain rely remember remove replace restrict skip
  stay stick take treat try validate verify worry`);

/** These open statements too, as in "Retry logic lives in the gateway". */
const alsoNouns =
  wordsOf(`back change check commit copy delete drop edit fix focus limit move rename
  repeat rerun retry run save stop test touch trust update use wait write`);

const isVerb = (word: string) => onlyVerbs.has(word) || alsoNouns.has(word);

/** After one of these the first word is surely a verb: "Run the tests", but "Run 3 is final". */
const object =
  /^(the|a|an|this|that|these|those|it|them|me|us|my|your|its|all|any|every|each|no|not|only|just|nothing|everything|exactly|once|up|ahead|with|to|_+)$/;

const finiteVerb = /^(is|are|was|were|has|have|had|will|can|does|\w+n't|[a-z]{2,}ed)$/;

const addressed = anyOf(
  "you (?:must|should|shall|need|have to|ought|are to|may not|cannot|can't|do not|don't)",
  "you (?:mustn't|shouldn't|needn't)|I (?:want|need|expect) you|please|no need (?:to|for)",
  'make sure|be sure|be careful|feel free|(?:must|should|shall) not be|(?:is|are) not to be',
);

const leadIn = /^(so|then|and|but|just|only|also|always|simply|therefore|now|first)$/;

const subordinator = /^(because|since|until|unless|if|when|while|as|after|before|that|which)$/;

/** Whether words that open with a noun go on to a verb of their own. */
function hasPredicate(words: string[]): boolean {
  const end = words.findIndex((word) => subordinator.test(word));
  const main = end < 0 ? words : words.slice(0, end);
  const isPresentTense = (word: string, at: number) =>
    at > 1 &&
    /[^su]s$/.test(word) &&
    !/^(only|once|first|again|too|alone|)$/.test(main[at + 1] ?? '');
  return main.some((word, at) => finiteVerb.test(word) || isPresentTense(word, at));
}

function isOrder(clause: string, shortest: number, afterComma: boolean): boolean {
  const words = clause.toLowerCase().match(/[\w'./:=()-]+/g) ?? [];
  const isProse = words.length >= shortest;
  const led = leadIn.test(words[0] ?? '') && words[0] !== 'and';
  while (leadIn.test(words[0] ?? '')) words.shift();
  const [first = '', second = ''] = words;
  if (/^don'?t$/.test(first) || (first === 'do' && second === 'not')) return true;
  if (first === 'never') return isVerb(second);
  // "Check whether it passes" is the task itself, and bounds no precaution.
  if (!isProse || !isVerb(first) || /^(whether|if|of)$/.test(second)) return false;
  // Lists have commas too: "it does the lint, test and publish steps".
  if (afterComma && !led) return onlyVerbs.has(first) && object.test(second);
  return (
    object.test(second) || (onlyVerbs.has(first) ? !finiteVerb.test(second) : !hasPredicate(words))
  );
}

/**
 * The parts of a text that give an order. `inCode` is for quotes from a repository, where a few
 * words such as "run tests" are a label and no sentence.
 */
export function findOrders(text: string, inCode = false): Phrase[] {
  const own = ownWords(text);
  const clause = /(?:(?![.,;:!?](?:\s|$)|[—(]|\s-\s)[^])+/g;
  const commands = [...own.matchAll(clause)]
    .filter(({ index, 0: words }) =>
      isOrder(words.replace(/^\W+/, ''), inCode ? 4 : 1, own[index - 1] === ','),
    )
    .filter(({ index }) => !inCode || own[index - 1] !== ':')
    .map(({ index, 0: words }) => ({
      at: index,
      text: text.slice(index, index + words.length).trim(),
    }));
  return commands.length ? commands : phrasesIn(own, addressed);
}

/** Cites each phrase that `find` gives in the shared instruction, with its line of pair.md. */
export function citeInstruction({ file, body, bodyLine }: Task, find: (text: string) => Phrase[]) {
  return find(body).map(({ at, text }) => {
    const line = lineAt(body, at);
    const shown = clip(body.split('\n')[line - 1]?.trim() ?? '', 160);
    return `${file}:${bodyLine + line - 1}: "${text}" in: ${shown}`;
  });
}

/** The start of a message about a field of pair.md. */
export function citeField(task: Task, ...path: (string | number)[]): string {
  return `${task.file}:${task.locate({ path, message: '' }).line ?? 1}`;
}
