import { useMemo, useState } from 'react';
import type { Rating, StudyRecord } from '../../../dataset/schemas/study.js';
import { satisfactionScale } from '../../../study/rating.js';
import { renderDiffSections, renderReply } from '../../../views/labels.js';
import { inner, panel } from '../../../views/layout.js';
import type { Section } from '../../../views/pager.js';
import {
  ratingGuideLines,
  renderRatingAnswers,
  renderStudyTask,
  type Answers,
} from '../../../views/study.js';
import { tabLine } from '../../../views/tabs.js';
import { bind, movement, type Binding } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { usePager } from '../../hooks/use-pager.js';
import { useSize, useStudio } from '../../studio.js';
import { useSteps } from '../label/use-steps.js';

interface Props {
  title: string;
  record: StudyRecord;
  answers: Answers;
  /** The keys that lead to other records. */
  moves: Binding[];
  onChange: (answers: Answers) => void;
  onSave: (rating: Rating) => void;
}

const tabs = ['task', 'steps', 'changes', 'reply', 'guide'];
const sheetHeight = 5;

/** The answers stand above the record, since messages cover the foot. */
export function RecordScreen({ title, record, answers, moves, onChange, onSave }: Props) {
  const studio = useStudio();
  const { width, height } = useSize();
  const size = { width, height: height - sheetHeight - 1 };
  const [at, setAt] = useState(0);
  const tab = tabs[at];
  const sections = useMemo((): Section[] => {
    if (tab === 'changes') return renderDiffSections(record);
    if (tab === 'task') return [() => renderStudyTask(record)];
    return [() => (tab === 'guide' ? ratingGuideLines : renderReply(record))];
  }, [tab]);
  const text = usePager(sections, size, tab);
  const { satisfaction, accept, unnecessary } = answers;
  const marks = useMemo(
    () => unnecessary.map((step) => ({ step, form: 'unnecessary' })),
    [unnecessary],
  );
  const steps = useSteps(record, marks, [], size);
  const answer = (changes: Partial<Answers>) => onChange({ ...answers, ...changes });

  function mark(): void {
    const { current } = steps;
    if (tab !== 'steps' || !current) setAt(tabs.indexOf('steps'));
    else if (current.source !== 'agent') studio.fail(`Step ${current.step} is not the agent's.`);
    else {
      const marked = new Set(unnecessary);
      if (!marked.delete(current.step)) marked.add(current.step);
      answer({ unnecessary: [...marked].sort((a, b) => a - b) });
    }
  }

  function save(): void {
    if (satisfaction === undefined) studio.fail('Press 1 to 5 to say how satisfied you are.');
    else if (accept === undefined) studio.fail('Press y or n: would you take the work as it is?');
    else onSave({ record: record.id, satisfaction, accept, unnecessary });
  }

  const turn = (by: number) => setAt((at + by + tabs.length) % tabs.length);
  const bindings = [
    bind('tab right l', 'read', 'the next tab', () => turn(1)),
    bind('shift-tab left h', '', 'the tab before', () => turn(-1)),
    ...satisfactionScale.map(({ name }, below) =>
      bind(`${below + 1}`, below ? '' : 'to 5', name, () => answer({ satisfaction: below + 1 })),
    ),
    bind('y', 'or n', 'you would take the work as it is', () => answer({ accept: true })),
    bind('n', '', 'you would not', () => answer({ accept: false })),
    { ...bind('', 'mark', 'mark the step as unnecessary, or unmark it', mark), keys: [' '] },
    bind('enter', 'save', 'save the rating, and go to the next unrated record', save),
    ...moves,
    ...(tab === 'steps' ? steps.bindings : movement(text.move, inner(size).height - 1)),
  ];
  const body = () => [
    ...panel(`Your rating of ${record.id}`, renderRatingAnswers(answers), {
      width,
      height: sheetHeight,
    }),
    tabLine(tabs, at),
    ...(tab === 'steps' ? steps.draw() : text.draw('', 'file')),
  ];
  return <Frame title={title} body={body} controls={[{ bindings }]} />;
}
