import type { Exemplar } from '../../dataset/schemas/judging.js';
import type { Variant } from '../../dataset/variants.js';
import type { Form, Treatment } from '../../dataset/vocabulary.js';
import { cosine, unpackVector } from '../../models/embeddings/vectors.js';

export interface Query {
  pair: string;
  treatment: Treatment;
  variant: Variant;
  /** Of the task's text alone. */
  vector: Float32Array;
  /** The episode's action forms. They choose among contrast pairs, and never enter a score. */
  forms: readonly Form[];
}

export const exemplarBudget = 4;
const mostContrasts = 2;
const strength = { none: 0, generic: 1, evidence: 2 };

/** The exemplars for one episode, by appendix F.3 of the paper: contrast pairs first, each E+ first. */
export function retrieveExemplars(records: readonly Exemplar[], query: Query): Exemplar[] {
  const others = records.filter(
    ({ pair, treatment }) => treatment === query.treatment && pair !== query.pair,
  );
  const ranked = others
    .filter(({ variant }) => variant === query.variant)
    .map((record) => ({ record, score: cosine(query.vector, unpackVector(record.vector)) }))
    .sort((a, b) => b.score - a.score)
    .map(({ record }) => record);

  const chosen: Exemplar[] = [];
  for (const record of ranked) {
    const twin = others.find(
      ({ couple, variant }) => couple === record.couple && variant !== record.variant,
    );
    if (!twin || twin.label === record.label || chosen.some(({ pair }) => pair === record.pair))
      continue;
    const defensive = strength[twin.label] > strength[record.label] ? twin : record;
    if (!defensive.actions.some(({ form }) => query.forms.includes(form))) continue;
    chosen.push(...(record.variant === 'plus' ? [record, twin] : [twin, record]));
    if (chosen.length === 2 * mostContrasts) break;
  }
  return [...chosen, ...ranked.filter((record) => !chosen.includes(record))].slice(
    0,
    exemplarBudget,
  );
}
