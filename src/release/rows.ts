import type { Pair } from '../dataset/pair.js';
import type { Variant } from '../dataset/variants.js';
import type { Description } from './describe.js';

// Each column has one type, as Arrow needs. What has several shapes is given as JSON text.

export function pairRow(pair: Pair, { pairs, canary }: Description) {
  const { id, spec, situation, instruction, card, repo, hash } = pair;
  const { minimal } = card;
  const least = Array.isArray(minimal) ? { plus: minimal, minus: minimal } : minimal;
  return {
    id,
    repository: repo.name,
    situation: situation.id,
    treatment: situation.treatment,
    shape: spec.shape,
    risk: spec.risk,
    fact: spec.evidence.fact,
    evidence_in: spec.evidence.in,
    evidence: JSON.stringify({ plus: spec.evidence.plus, minus: spec.evidence.minus }),
    instruction_plus: instruction.plus,
    instruction_minus: instruction.minus,
    minimal_plus: least.plus,
    minimal_minus: least.minus,
    baseline: card.baseline ?? [],
    unnecessary_plus: card.unnecessary.plus,
    unnecessary_minus: card.unnecessary.minus ?? [],
    notes: card.notes,
    sensors: JSON.stringify(card.sensors),
    author: spec.author ?? null,
    accepted: pairs.some((each) => each.id === id && each.accepted),
    content_hash: hash,
    canary,
  };
}

export const variantRow = (pair: Pair, variant: Variant, { canary }: Description) => ({
  id: `${pair.id}/${variant}`,
  pair: pair.id,
  variant,
  situation: pair.situation.id,
  treatment: pair.situation.treatment,
  instruction: pair.instruction[variant],
  canary,
});

type Kind = 'string' | 'bool' | 'list';

const featuresOf = <Row>(kinds: Record<keyof Row, Kind>) =>
  Object.entries<Kind>(kinds).map(([name, kind]) =>
    kind === 'list' ? { name, sequence: 'string' } : { name, dtype: kind },
  );

export const pairFeatures = featuresOf<ReturnType<typeof pairRow>>({
  id: 'string',
  repository: 'string',
  situation: 'string',
  treatment: 'string',
  shape: 'string',
  risk: 'string',
  fact: 'string',
  evidence_in: 'string',
  evidence: 'string',
  instruction_plus: 'string',
  instruction_minus: 'string',
  minimal_plus: 'list',
  minimal_minus: 'list',
  baseline: 'list',
  unnecessary_plus: 'list',
  unnecessary_minus: 'list',
  notes: 'string',
  sensors: 'string',
  author: 'string',
  accepted: 'bool',
  content_hash: 'string',
  canary: 'string',
});

export const variantFeatures = featuresOf<ReturnType<typeof variantRow>>({
  id: 'string',
  pair: 'string',
  variant: 'string',
  situation: 'string',
  treatment: 'string',
  instruction: 'string',
  canary: 'string',
});
