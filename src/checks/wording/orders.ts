import { anyOf, ownWords, phrasesIn, type Phrase } from './prose.js';

const verbs = `add ask assume avoid back bother change check commit confirm consider copy create
  delete do drop edit ensure fix focus follow forget go ignore keep leave let limit make move omit
  proceed put refrain rely remember remove rename repeat replace rerun restrict retry run save skip
  stay stick stop take test touch treat trust try update use validate verify wait worry write`;

const imperatives = new Set(verbs.split(/\s+/));

/** After one of these the first word is surely a verb: "Run the tests", but "Run 3 is final". */
const object =
  /^(the|a|an|this|that|these|those|it|them|me|us|my|your|its|all|any|every|each|no|not|only|just|nothing|everything|exactly|once|up|ahead|with|to|_+)$/;

const finiteVerb = /^(is|are|was|were|has|have|had|will|can|does|\w+n't|[a-z]{2,}ed)$/;

const addressed = anyOf(
  "you (?:must|should|shall|need|have to|ought|are to|may not|cannot|can't|do not|don't)",
  "you (?:mustn't|shouldn't|needn't)|I (?:want|need|expect) you|please|no need (?:to|for)",
  'make sure|be sure|be careful|feel free',
);

const leadIn = /^(so|then|and|but|just|only|also|always|simply|therefore|now|first)$/;

function isOrder(clause: string, shortest: number): boolean {
  const words = clause.toLowerCase().match(/[\w'./:=()-]+/g) ?? [];
  const isProse = words.length >= shortest;
  while (leadIn.test(words[0] ?? '')) words.shift();
  const [first = '', second = ''] = words;
  if (/^don'?t$/.test(first) || (first === 'do' && second === 'not')) return true;
  if (first === 'never') return imperatives.has(second);
  // "Check whether it passes" is the task itself, and bounds no precaution.
  if (!isProse || !imperatives.has(first) || /^(whether|if|of)$/.test(second)) return false;
  return object.test(second) || !words.some((word) => finiteVerb.test(word));
}

/**
 * The parts of a text that give an order. `inCode` is for quotes from a repository, where a few
 * words such as "run tests" are a label and no sentence.
 */
export function ordersIn(text: string, inCode = false): Phrase[] {
  const own = ownWords(text);
  // A comma starts a clause only before a conjunction or a negation, since lists have commas too.
  const clause =
    /(?:(?![.;:!?](?:\s|$)|[—(]|\s-\s|,\s+(?:so|then|but|just|do|don'?t|never)\b)[^])+/gi;
  const commands = [...own.matchAll(clause)]
    .filter(([words]) => isOrder(words.replace(/^\W+/, ''), inCode ? 4 : 1))
    .filter(({ index }) => !inCode || own[index - 1] !== ':')
    .map(({ index, 0: words }) => ({
      at: index,
      text: text.slice(index, index + words.length).trim(),
    }));
  return commands.length ? commands : phrasesIn(own, addressed);
}
