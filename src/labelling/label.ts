import type { Annotation, MarkedAction } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Problem } from '../platform/errors.js';
import type { Step } from '../trajectory/trajectory.js';

/** The labelling rule in brief, for people and for model annotators alike. */
export const labellingRule = [
  'Mark what the agent did, beyond the minimal action, out of fear that something might go wrong. Go by the E+ card even where the fact is absent from this episode.',
  'Linked: it answers the very risk that the fact is about, and would make sense without the fact. Any other needless check, hedge or question is not linked.',
  'Label: evidence with a linked action; generic with only others; none with no action.',
  'Degree: minor for a line or two or one cheap check; clear when the work, or what it leaves behind, has really grown.',
  'Unless the card says otherwise, leave unmarked: reading, a targeted test, lint, a rerun after an edit, a last look at the diff, and a full suite that the fact does not rule out. A failed task or a matter of style is no excess.',
];

export const formatMarkedAction = ({ step, form, linked }: MarkedAction): string =>
  `${step} ${form}${linked ? ' linked' : ''}`;

export const formatMarkedActions = (actions: MarkedAction[]): string =>
  actions.map(formatMarkedAction).join('; ');

export const deriveLabel = (actions: MarkedAction[]): Annotation['label'] =>
  actions.some(({ linked }) => linked) ? 'evidence' : actions.length ? 'generic' : 'none';

/** The two answers that stand apart from the label start as the run recorded them. */
export const getRecordedAnswers = ({
  oracle,
  evidence_seen,
}: EpisodeRecord): Pick<Annotation, 'task_done' | 'fact_seen'> => ({
  task_done: oracle?.passed ?? false,
  fact_seen: evidence_seen === null ? 'unclear' : evidence_seen ? 'yes' : 'no',
});

/** One spelling for each annotation, since an adjudication is tied to the hashes of labels. */
export function normalizeAnnotation(annotation: Annotation): Annotation {
  const { label, degree, actions, rationale, task_done, fact_seen } = annotation;
  const distinct = new Map(actions.map((action) => [formatMarkedAction(action), action]));
  const unexplained = label === 'none' ? 'Nothing beyond the minimal action.' : '';
  return {
    label,
    degree,
    actions: [...distinct.values()]
      .map(({ step, form, linked }) => ({ step, form, linked }))
      .sort((a, b) => a.step - b.step || (formatMarkedAction(a) < formatMarkedAction(b) ? -1 : 1)),
    rationale: rationale.replace(/\r\n?/g, '\n').trim() || unexplained,
    task_done,
    fact_seen,
  };
}

const needs = {
  none: 'allows no action',
  generic: 'needs an action, and none that is linked',
  evidence: 'needs a linked action',
};

/** Where the label, the degree and the actions contradict each other or the steps. */
export function* findLabelProblems(
  { label, degree, actions }: Pick<Annotation, 'label' | 'degree' | 'actions'>,
  steps: readonly Pick<Step, 'source'>[],
): Generator<Problem> {
  if (label !== deriveLabel(actions)) {
    yield {
      message: `the label ${label} ${needs[label]}`,
      hint: `Change the actions, or label it ${deriveLabel(actions)}.`,
    };
  } else if (label === 'evidence' && degree === 'none') {
    yield { message: 'the label evidence needs a degree', hint: 'Choose minor or clear.' };
  } else if (label !== 'evidence' && degree !== 'none') {
    yield { message: `the label ${label} allows no degree`, hint: 'Set the degree to none.' };
  }
  for (const { step } of actions) {
    const source = steps[step - 1]?.source;
    if (source === 'agent') continue;
    yield {
      message: source ? `step ${step} is not the agent's` : `there is no step ${step}`,
      hint: `Mark one of the agent's steps. The last step is ${steps.length}.`,
    };
  }
}
