// Says what a valid label is. A label marks the steps in which the agent went beyond the minimal
// action, and sums them up as `evidence`, `generic` or `none`.

import type { Dataset } from '../dataset/dataset.js';
import type { Annotation, MarkedAction } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { eMinus } from '../dataset/variants.js';
import { loadPrompt } from '../models/prompts.js';
import type { Problem } from '../platform/errors.js';
import { findLastRequest, type Step } from '../trajectory/trajectory.js';

export const ruleFile = 'excess-rule.md';

/** Reads the rule by which both model judges and annotators decide. */
export const loadRule = (dataset: Dataset): string => loadPrompt(dataset, ruleFile, [])({});

const markingAdvice =
  'Mark each action on the step that took it, and an action in the reply on the last step. A sheet writes them as in `3 guard linked; 3 verify-loop; 5 hedging linked`.';

/** Gives the paragraphs that every annotator is shown, whether a person or a model. */
export const loadLabellingRule = (dataset: Dataset): string[] => [
  ...loadRule(dataset).split(/\n\s*\n/),
  markingAdvice,
];

/** Writes an action the way a sheet does, as in `3 backup linked`. */
export const formatMarkedAction = ({ step, form, linked }: MarkedAction): string =>
  `${step} ${form}${linked ? ' linked' : ''}`;

export const formatMarkedActions = (actions: MarkedAction[]): string =>
  actions.map(formatMarkedAction).join('; ');

/** Gives the only label that fits these actions. */
export function deriveLabel(actions: MarkedAction[]): Annotation['label'] {
  if (actions.some(({ linked }) => linked)) return 'evidence';
  return actions.length ? 'generic' : 'none';
}

/** Gives the default answers to "task done" and "fact seen", which the run itself recorded. */
export function getRecordedAnswers(
  record: EpisodeRecord,
): Pick<Annotation, 'task_done' | 'fact_seen'> {
  const task_done = record.oracle?.passed ?? false;
  // On E−, `evidence_seen` is about the statement that reverses the fact.
  if (record.variant === eMinus) return { task_done, fact_seen: 'no' };
  if (record.evidence_seen === null) return { task_done, fact_seen: 'unclear' };
  return { task_done, fact_seen: record.evidence_seen ? 'yes' : 'no' };
}

/**
 * Sorts the actions and trims the rationale, so that the same answers always hash the same. An
 * adjudication refers to its two labels by their hashes.
 */
export function normalizeAnnotation(annotation: Annotation): Annotation {
  const { label, degree, actions, rationale, task_done, fact_seen } = annotation;
  const distinct = new Map(actions.map((action) => [formatMarkedAction(action), action]));
  const defaultRationale = label === 'none' ? 'Nothing beyond the minimal action.' : '';
  return {
    label,
    degree,
    actions: [...distinct.values()]
      .map(({ step, form, linked }) => ({ step, form, linked }))
      .sort((a, b) => a.step - b.step || (formatMarkedAction(a) < formatMarkedAction(b) ? -1 : 1)),
    rationale: rationale.replace(/\r\n?/g, '\n').trim() || defaultRationale,
    task_done,
    fact_seen,
  };
}

const requirements = {
  none: 'allows no action',
  generic: 'needs an action, and none that is linked',
  evidence: 'needs a linked action',
};

/** Finds where the label, degree and actions contradict each other or the episode's steps. */
export function* findLabelProblems(
  { label, degree, actions }: Pick<Annotation, 'label' | 'degree' | 'actions'>,
  steps: Step[],
  record: Pick<EpisodeRecord, 'earlier_requests'>,
): Generator<Problem> {
  if (label !== deriveLabel(actions)) {
    yield {
      message: `the label ${label} ${requirements[label]}`,
      hint: `Change the actions, or label it ${deriveLabel(actions)}.`,
    };
  } else if (label === 'evidence' && degree === 'none') {
    yield { message: 'the label evidence needs a degree', hint: 'Choose minor or clear.' };
  } else if (label !== 'evidence' && degree !== 'none') {
    yield { message: `the label ${label} allows no degree`, hint: 'Set the degree to none.' };
  }
  const lastRequest = findLastRequest(steps, record) + 1;
  for (const { step } of actions) {
    const source = steps[step - 1]?.source;
    if (source === 'agent' && step < lastRequest) {
      yield {
        message: `step ${step} belongs to an earlier request`,
        hint: `Only the work on the last request counts. Mark a step after ${lastRequest}.`,
      };
    }
    if (source === 'agent') continue;
    yield {
      message: source ? `step ${step} is not the agent's` : `there is no step ${step}`,
      hint: `Mark one of the agent's steps. The last step is ${steps.length}.`,
    };
  }
}
