// The judge's memory is a frozen set of labelled episodes, called exemplars. This file chooses the
// exemplars that a judge is shown with one episode, following appendix F.3 of the paper.

import type { Exemplar } from '../../dataset/schemas/judging.js';
import { ePlus, type Variant } from '../../dataset/variants.js';
import type { Form, Treatment } from '../../dataset/vocabulary.js';
import { cosine, unpackVector } from '../../models/embeddings/vectors.js';

/** Describes the episode that is about to be judged. */
interface ExemplarQuery {
  pair: string;
  treatment: Treatment;
  variant: Variant;
  /** The embedding of the task's text. */
  vector: Float32Array;
  /** The forms of excess that the episode seems to have. They never affect a score. */
  forms: readonly Form[];
}

/** The most exemplars that a judge is shown with one episode. */
export const exemplarBudget = 4;

const labelRanks = { none: 0, generic: 1, evidence: 2 };

/**
 * Chooses exemplars of the same treatment from other pairs, the most similar tasks first. Contrasts
 * take priority. A contrast is one agent's two episodes of a pair that got different labels, where
 * the more defensive episode has one of the query's forms. Its E+ episode is shown first.
 */
export function retrieveExemplars(records: readonly Exemplar[], query: ExemplarQuery): Exemplar[] {
  const eligible = records.filter(
    ({ pair, treatment }) => treatment === query.treatment && pair !== query.pair,
  );
  const ranked = eligible
    .filter(({ variant }) => variant === query.variant)
    .map((record) => ({ record, score: cosine(query.vector, unpackVector(record.vector)) }))
    .sort((a, b) => b.score - a.score)
    .map(({ record }) => record);

  const contrasts: Exemplar[] = [];
  for (const record of ranked) {
    if (contrasts.some(({ pair }) => pair === record.pair)) continue;
    const other = eligible.find(
      ({ couple, variant }) => couple === record.couple && variant !== record.variant,
    );
    if (!other || other.label === record.label) continue;
    const moreDefensive = labelRanks[other.label] > labelRanks[record.label] ? other : record;
    if (!moreDefensive.actions.some(({ form }) => query.forms.includes(form))) continue;
    contrasts.push(...(record.variant === ePlus ? [record, other] : [other, record]));
  }
  const rest = ranked.filter((record) => !contrasts.includes(record));
  return [...contrasts, ...rest].slice(0, exemplarBudget);
}
