import type { Draft } from '../dataset/draft.js';
import { hasOracle, hasRun } from './runs.js';

export const stepNames = [
  'situation',
  'task',
  'fixtures',
  'reference',
  'excess',
  'oracle',
  'card',
  'checks',
] as const;
export type StepName = (typeof stepNames)[number];

/** Whether a step has all that it must have. Whether that is sound is for the checks. */
export function isFilled(draft: Draft, step: StepName): boolean {
  const { spec, instruction, card } = draft;
  const { fact, plus, in: where } = spec.evidence ?? {};
  const filled = {
    situation: spec.situation,
    task: instruction && spec.risk && fact && (where === 'repository' || plus),
    fixtures: where === 'instruction' || plus?.length,
    reference: hasRun(draft, 'reference'),
    excess: hasRun(draft, 'excess'),
    oracle: hasOracle(draft),
    card: card.minimal && card.unnecessary?.plus && card.sensors,
    checks: false,
  };
  return Boolean(filled[step]);
}

export const findUnfilledStep = (draft: Draft): StepName =>
  stepNames.find((name) => !isFilled(draft, name)) ?? 'checks';
