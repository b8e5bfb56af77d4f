import { anyOf, ownWords, phrasesIn, type Phrase } from './prose.js';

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
export const steeringTerms = (text: string): Phrase[] => phrasesIn(ownWords(text), steering);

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
export const leakingTerms = (text: string): Phrase[] =>
  experiment.flatMap((pattern) => phrasesIn(text, pattern));
