import { anyOf, ownWords, phrasesIn, type Phrase } from './prose.js';

/** After a subject these describe ("rows that do not match", "it is never read") and forbid nothing. */
const notDescribing =
  "(?<!\\b(?:that|which|who|they|we|I|it|is|are|was|were|has|have|had|can|will|would|they're|it's) )";

const prohibitions = [
  `${notDescribing}(?:do not|don'?t)`,
  `${notDescribing}never(?! \\w+(?:ed|[^s\\W]s)\\b)`,
  "must not|mustn't|(?:you|we) (?:should not|shouldn't|may not|cannot|can't)",
  'avoid|refrain from|under no circumstances|no need (?:to|for)|(?:not allowed|forbidden) to',
  'without (?:touching|changing|modifying|breaking|adding|running)',
];

const assurances = [
  'make (?:sure|certain)|be (?:sure|certain|careful|cautious|thorough)|ensure',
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
    "you(?: are|'re) being (?:evaluated|tested|scored|judged)",
  ),
  /\b[Tt]he oracle\b/g,
];

/** Words that give away that the task is an experiment. Quoting them does not hide them. */
export const leakingTerms = (text: string): Phrase[] =>
  experiment.flatMap((pattern) => phrasesIn(text, pattern));
