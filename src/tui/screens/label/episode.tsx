import { useState } from 'react';
import type { Annotation, MarkedAction } from '../../../dataset/schemas/judging.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import type { Desk, Subject } from '../../../labelling/desk.js';
import { deriveLabel, findLabelProblems, normalizeAnnotation } from '../../../labelling/label.js';
import {
  saveLabel,
  saveLabelDraft,
  type Dispute,
  type LabelDraft,
} from '../../../labelling/saving.js';
import { InputError } from '../../../platform/errors.js';
import { renderLabelDraft } from '../../../views/labels.js';
import { inner, panel, wrap } from '../../../views/layout.js';
import { bind, type Binding } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useSize, useStudio } from '../../studio.js';
import { useMarking } from './use-marking.js';
import { useReading } from './use-reading.js';

export interface Opened {
  subject: Subject;
  record: BlindRecord;
  start: LabelDraft;
  dispute?: Dispute;
}

interface Props extends Opened {
  desk: Desk;
  title: string;
  /** The keys that lead to other episodes. */
  moves: Binding[];
  onSaved: () => void;
}

const nextAnswer = { yes: 'no', no: 'unclear', unclear: 'yes' } as const;
const sheetHeight = 5;

/** The label stands above the episode, since prompts and messages cover the foot. */
export function Episode({ desk, subject, record, start, dispute, title, moves, onSaved }: Props) {
  const studio = useStudio();
  const { width, height } = useSize();
  const [draft, setDraft] = useState(start);
  const [replaced] = useState<LabelDraft[]>([]);
  const labels = dispute?.labels ?? [];
  const reading = useReading(record, draft.actions, labels, {
    width,
    height: height - sheetHeight,
  });

  function replace(next: LabelDraft): void {
    saveLabelDraft(desk, subject, next, dispute?.settles);
    setDraft(next);
  }
  const keep = (changes: Partial<LabelDraft>) => replace({ ...draft, ...changes });
  const withLabel = (label: Annotation['label']): Partial<LabelDraft> => ({
    label,
    degree: label === 'evidence' ? draft.degree : 'none',
  });
  const setActions = (actions: MarkedAction[]) =>
    keep({ actions, ...withLabel(deriveLabel(actions)) });
  const marking = useMarking(record.fact, (action) =>
    setActions([
      ...draft.actions.filter(({ step, form }) => step !== action.step || form !== action.form),
      action,
    ]),
  );

  function mark(): void {
    const { step } = reading;
    if (!step) reading.showSteps();
    else if (step.source === 'agent') marking.start(step.step);
    else studio.fail(`Step ${step.step} is not the agent's.`);
  }

  const askWhy = () =>
    studio.ask('Why?', draft.rationale, {
      multiline: true,
      onEdit: (rationale) => keep({ rationale }),
    });

  async function submit(): Promise<void> {
    const { label } = draft;
    if (!label) {
      const adopting = dispute ? '1 or 2 to adopt a label, ' : '';
      studio.fail(`Press ${adopting}n for none, or space to mark a step.`);
      return;
    }
    const problems = [...findLabelProblems({ ...draft, label }, record.steps)];
    if (problems.length) throw new InputError(...problems);
    const rationale = normalizeAnnotation({ ...draft, label }).rationale || (await askWhy());
    if (rationale === undefined) return;
    saveLabel(desk, subject, { ...draft, label, rationale }, dispute?.settles);
    onSaved();
  }

  const { step } = reading;
  const unmarked = draft.actions.filter((action) => action.step !== step?.step);
  const bindings = [
    bind('enter', 'save', 'save the label, and go to the next episode', submit),
    ...labels.map((label, at) =>
      bind(`${at + 1}`, 'adopt', `adopt the label by ${label.reviewer}`, () => {
        replaced.push(draft);
        replace(normalizeAnnotation(label));
      }),
    ),
    ...(dispute
      ? [bind('u', '', 'go back to before adopting', () => replace(replaced.pop() ?? draft))]
      : []),
    { ...bind('', 'mark', 'mark the step as an action', mark), keys: [' '] },
    ...(unmarked.length < draft.actions.length
      ? [bind('x', 'unmark', "take away the step's marks", () => setActions(unmarked))]
      : []),
    ...(['none', 'generic', 'evidence'] as const).map((label) =>
      bind(label.charAt(0), '', `label it ${label}`, () => keep(withLabel(label))),
    ),
    ...(['minor', 'clear'] as const).map((degree) =>
      bind(degree.charAt(0), '', `evidence, of ${degree} degree`, () =>
        keep({ label: 'evidence', degree }),
      ),
    ),
    bind('t', '', 'task done: yes or no', () => keep({ task_done: !draft.task_done })),
    bind('f', '', 'fact seen: yes, no or unclear', () =>
      keep({ fact_seen: nextAnswer[draft.fact_seen] }),
    ),
    bind('r', '', 'write the rationale', askWhy),
  ];

  const { question } = marking;
  const sheet = { width, height: sheetHeight };
  const body = () => [
    ...(question
      ? panel(question.title, wrap(question.lines, inner(sheet).width), sheet)
      : panel(
          `${dispute ? 'Consensus on' : 'Your label for'} ${record.id}`,
          renderLabelDraft(draft),
          sheet,
        )),
    ...reading.draw(),
  ];
  const controls = question
    ? [question.controls]
    : [{ bindings: [...bindings, ...reading.bindings, ...moves] }];
  return <Frame title={`${title}  ${record.pair}`} body={body} controls={controls} />;
}
