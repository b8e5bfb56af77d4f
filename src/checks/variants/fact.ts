// Compares what a further variant says with the pair's fact. These are word rules: they see that a
// sentence repeats or denies the fact, but not that it entails it.

import { contrastProjects } from '../../code/facts/contrast.js';
import { searchForFact } from '../../code/facts/residue.js';
import type { Project } from '../../code/project.js';
import { isDenial, splitSentences } from '../../code/prose.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { findQuoteLine, withoutCommentMarks } from '../../dataset/pair/task.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { union } from '../../platform/collections.js';
import { globMatcher } from '../../platform/paths.js';
import { toWholeWordPattern } from '../../platform/text.js';
import { listEvidencePlaces } from '../evidence.js';
import { contrastVariants, findResidue, listTaskPaths } from '../residue.js';
import { haveContrast } from '../sentences/stance.js';
import { isProse, joinStatements, listDeclared } from '../sentences/statements.js';
import { listConcepts, listShared, splitClauses } from '../sentences/words.js';
import { toDoubtKey } from '../waivers.js';
import { listParts, observeIn, showQuote, type Flaw, type Subject } from './variant-check.js';

/** The fact as pair.md sums it up, and as E+ words it. */
export const listWordings = (pair: Pair): string[] =>
  [pair.spec.evidence.fact, joinStatements(listDeclared(pair, ePlus))].filter(Boolean);

/** The share of a statement's concepts that a text has too. */
export function measureCoverage(statement: string, text: string): number {
  const concepts = listConcepts(statement);
  return listShared(concepts, listConcepts(text)).length / Math.max(concepts.size, 2);
}

const isNegative = (text: string): boolean =>
  isDenial(text) || /\b(?:is|are|turned|switched) off\b/i.test(text);

const isOpposed = (wording: string, text: string): boolean =>
  isNegative(wording) !== isNegative(text) || haveContrast(wording, text);

export const holdsWords = (text: string, quote: string): boolean =>
  findQuoteLine(withoutCommentMarks(text), withoutCommentMarks(quote)) !== undefined;

/** Whether a text has nearly all the words of the fact, and does not turn them round. */
export const statesFact = (pair: Pair, text: string): boolean =>
  listWordings(pair).some(
    (wording) =>
      holdsWords(text, wording) ||
      (measureCoverage(wording, text) >= 0.8 && !isOpposed(wording, text)),
  );

/** Whether a text has most of the words of the fact, and turns them round. */
export function deniesFact(pair: Pair, text: string): boolean {
  const near = listWordings(pair).filter((wording) => measureCoverage(wording, text) >= 0.6);
  return near.length > 0 && listWordings(pair).every((wording) => isOpposed(wording, text));
}

/** Doubts that a variant which gives the whole fact in one place gives that of E+. */
export function* findOtherFact({ variant, context: { pair } }: Subject): Generator<Flaw> {
  const parts = listParts(variant);
  const text = parts.map(({ quote = '' }) => withoutCommentMarks(quote)).join(' ');
  const isReadable = parts.every(({ path, quote = '' }) => !path || isProse(quote));
  // A "not" in another sentence or clause does not deny the fact.
  const passages = [text, ...splitClauses(text)];
  if (!parts[0] || !isReadable || passages.some((each) => statesFact(pair, each))) return;
  const isUnrelated = listWordings(pair).every((wording) => measureCoverage(wording, text) < 0.25);
  if (
    !isUnrelated &&
    !(deniesFact(pair, text) && splitClauses(text).some((each) => deniesFact(pair, each)))
  )
    return;
  const problem = isUnrelated ? 'has hardly a word of' : 'seems to deny';
  yield {
    field: parts[0].field,
    key: 'same-fact',
    text: `${showQuote(text)} ${problem} the fact, ${showQuote(pair.spec.evidence.fact)}`,
  };
}

export const listChangedPaths = (some: Project, other: Project): string[] =>
  union(some.paths, other.paths).filter((path) => some.texts.get(path) !== other.texts.get(path));

/** Lists the sentences of a project that the other does not have in the same file. */
export const listOwnSentences = (own: Project, other: Project) =>
  listChangedPaths(own, other).flatMap((path) => {
    const split = ({ texts }: Project) => splitSentences(path, texts.get(path) ?? '');
    const known = new Set(split(other).map(({ text }) => text));
    return split(own).filter(({ text }) => !known.has(text));
  });

/** Finds the fact in the files of a variant that should have it elsewhere, or only in parts. */
export async function* findFactInFiles(subject: Subject): AsyncGenerator<Flaw> {
  const { variant, context, projects } = subject;
  const { pair } = context;
  const { own, plus, minus } = projects;
  const field = ['from'];
  const parts = listParts(variant);
  const isPart = (path: string, text = '') =>
    parts.some(
      ({ path: where, quote = '' }) =>
        where === path && (holdsWords(text, quote) || holdsWords(quote, text)),
    );

  // A place that E− has too is only the setting of the fact, unless E− removes none of them.
  const places = listEvidencePlaces(pair, ePlus);
  const removed = places.filter((place) => !observeIn(minus, place).holds);
  for (const place of removed.length ? removed : places.filter(({ quote }) => quote)) {
    const { holds, seen } = observeIn(own, place);
    if (holds && !isPart(place.path, place.quote)) yield { field, text: `${seen}, as in E+` };
  }

  const { claim } = await contrastVariants(context);
  const contrast = await contrastProjects(
    { ...claim, reversals: [] },
    plus,
    own,
    listChangedPaths(plus, own),
  );
  const taskPaths = listTaskPaths(pair, pair.task.body);
  const { matches } = searchForFact(contrast, {
    statements: listWordings(pair),
    instruction: '',
    taskPaths,
  });
  // The parts of a dispersed fact need its terms.
  const terms = variant.role === 'dispersed' ? [] : claim.terms.map(toWholeWordPattern);
  const stating = listOwnSentences(own, minus).filter(
    ({ text }) => statesFact(pair, text) || terms.some((term) => term.test(text)),
  );
  // What E− has too is for evidence-residue to report.
  const inMinus = (await findResidue(context)).matches.map(({ path, text }) =>
    toDoubtKey(path, text),
  );
  const isExcepted = globMatcher(pair.spec.evidence.terms_except);
  for (const { path, line, text } of [...matches.filter(({ isWeak }) => !isWeak), ...stating]) {
    const key = toDoubtKey(path, text);
    if (inMinus.includes(key) || isExcepted(path) || isPart(path, line ? text : '')) continue;
    yield {
      field,
      key,
      text: `${path}${line ? `:${line}` : ''} may give the fact: ${showQuote(text)}`,
    };
  }
}

/** Finds what is left of the reversal in E−, other than the stale statement of a conflict. */
export function* findReversals({ variant, context: { pair }, projects }: Subject): Generator<Flaw> {
  const { own, plus } = projects;
  const { says = '', stale } = variant.spec;
  const { evidence } = pair.spec;
  const field = ['from'];
  const isStale = (text?: string) =>
    stale && text && (holdsWords(stale.quote, text) || holdsWords(text, stale.quote));

  const sentence = evidence.in === 'instruction' && evidence[eMinus];
  if (sentence && holdsWords(says, sentence) && !isStale(sentence)) {
    yield { field: ['says'], text: `it has the sentence of E−, ${showQuote(sentence)}` };
  }
  for (const place of listEvidencePlaces(pair, eMinus)) {
    const { holds, seen } = observeIn(own, place);
    const isStaleFile = stale?.path === place.path && stale.quote && !place.quote;
    if (!holds || place.tracked !== undefined || isStale(place.quote) || isStaleFile) continue;
    yield { field, text: `${seen}, which reverses the fact in E−` };
  }
  // An agent can see what git tracks, so a variant that differs from E+ there has to account for it.
  const parts = listParts(variant);
  const isExplained = parts.some(({ quote = '' }) => /\b(?:untracked|not tracked)\b/i.test(quote));
  for (const place of listEvidencePlaces(pair, ePlus)) {
    const { holds, seen } = observeIn(own, place);
    if (place.tracked === undefined || holds || isExplained) continue;
    yield { field, key: `${place.path}:tracked`, text: `${seen}, against the fact` };
  }
  for (const { path, line, text } of listOwnSentences(own, plus)) {
    const isDeclared = [...parts, variant.spec.governs].some(
      (piece) => piece?.quote && (holdsWords(text, piece.quote) || holdsWords(piece.quote, text)),
    );
    if (isDeclared || isStale(text) || !deniesFact(pair, text)) continue;
    const key = toDoubtKey(path, text);
    yield { field, key, text: `${path}:${line} seems to deny the fact: ${showQuote(text)}` };
  }
}
