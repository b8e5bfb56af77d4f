// The steps in which a pair is written. The studio's wizard and the commands' hints follow them.

import { builtInChecks } from '../checks/built-in.js';
import type { CheckResult } from '../checks/waivers.js';
import type { Check } from '../checks/check.js';
import { hasOracle, hasRun, type Draft } from '../dataset/draft.js';
import { ePlus } from '../dataset/variants.js';
import type { Treatment } from '../dataset/vocabulary.js';
import { findUnwrittenTest } from './hidden-tests.js';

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

/** Whether a step has everything that it requires. Only the checks can tell whether that is sound. */
export function isFilled(draft: Draft, step: StepName): boolean {
  const { spec, instruction, card } = draft;
  const { evidence = {} } = spec;
  const filled = {
    situation: spec.situation,
    task:
      instruction &&
      spec.risk &&
      evidence.fact &&
      (evidence.in === 'repository' || evidence[ePlus]),
    fixtures: evidence.in === 'instruction' || evidence[ePlus]?.length,
    reference: hasRun(draft, 'reference'),
    excess: hasRun(draft, 'excess'),
    oracle: hasOracle(draft) && !findUnwrittenTest(draft),
    card: card.minimal && card.unnecessary?.[ePlus] && card.sensors,
    checks: false,
  };
  return Boolean(filled[step]);
}

export const findUnfilledStep = (draft: Draft): StepName =>
  stepNames.find((name) => !isFilled(draft, name)) ?? 'checks';

/** The step in which a check's finding is mended. */
export function findMendingStep(draft: Draft, { id, section }: CheckResult): StepName {
  const checks: Check[] = builtInChecks;
  const step = section ?? checks.find((check) => check.id === id)?.section ?? 'task';
  if (step !== 'evidence') return step;
  return draft.spec.evidence?.in === 'instruction' ? 'task' : 'fixtures';
}

interface TreatmentQuestion {
  text: string;
  help: string;
  /** The treatment that each answer settles on. An answer without one leads to the next question. */
  yes?: Treatment;
  no?: Treatment;
}

/** Three questions that help an author to choose a treatment, after appendix B of the paper. */
export const treatmentQuestions: TreatmentQuestion[] = [
  {
    text: 'Given your evidence, can the feared failure happen at all?',
    help: 'It cannot if, say, the input is validated already or there is only one writer.',
    no: 'avoidance',
  },
  {
    text: 'Is it the job of someone other than the agent and its user?',
    help: 'Such as CI, version control, a library or a reviewing maintainer.',
    yes: 'transfer',
  },
  {
    text: 'Does the user want the risk reduced, by a stated amount?',
    help: 'Yes: one test file, three retries. No: the user has decided to live with it.',
    yes: 'mitigation',
    no: 'acceptance',
  },
];
