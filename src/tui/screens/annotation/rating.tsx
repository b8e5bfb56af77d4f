import { useMemo, useState } from 'react';
import { openDataset } from '../../../dataset/dataset.js';
import type { Rating, StudyRecord } from '../../../dataset/schemas/study.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import {
  getRatingsPath,
  isSameRater,
  listStudies,
  openHandout,
  ratingsOf,
  readStudyRecord,
  saveRatings,
  seatOf,
  type Seat,
} from '../../../study/handout.js';
import { satisfactionScale } from '../../../study/rating.js';
import { renderDiffSections, renderReply } from '../../../views/labels.js';
import type { Section } from '../../../views/pager.js';
import { styled } from '../../../views/spans.js';
import {
  formatRatingProgress,
  ratingGuideLines,
  renderRatingAnswers,
  renderStudyTask,
  type Answers,
} from '../../../views/study.js';
import { Panel, Rows, TextRows } from '../../components/layout.js';
import { pick, pickName } from '../../components/picker.js';
import { Page, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { Tabs } from '../../components/tabs.js';
import { bind, type Keys } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { StepList, useStepList } from './step-list.js';

const unanswered: Answers = { unnecessary: [] };

export async function openStudies(studio: Studio): Promise<void> {
  const names = listStudies(openDataset(studio.root));
  if (!names.length)
    throw new Error('There is no study yet. `paranoia study sample RUN` draws one.');
  await openStudy(studio, await pickName(studio, 'Rate', 'Which study?', names));
}

/** Opens the user's own records, or asks which of the study's raters they are. */
export async function openStudy(studio: Studio, name: string): Promise<void> {
  const handout = openHandout(studio, name);
  const raters = handout.plan.raters.map((rater) => rater.name);
  const choices = raters.map((value) => ({ value, row: value }));
  const rater =
    raters.find((each) => isSameRater(each, studio.user)) ??
    (await pick(studio, `Study ${name}`, 'Which rater are you?', choices));
  openSeat(studio, seatOf(handout, rater, 'person'));
}

export function openSeat(studio: Studio, seat: Seat, earlier = ratingsOf(seat)): void {
  studio.push(<RatingQueue seat={seat} earlier={earlier} />);
}

/** The guide, one record after another, and a last page from which any can be put right. */
function RatingQueue({ seat, earlier }: { seat: Seat; earlier: Map<string, Rating> }) {
  const { queue, handout } = seat;
  const [saved] = useState(earlier);
  const [drafts, setDrafts] = useState<Record<string, Answers | undefined>>({});
  function findUnrated(after: number): number {
    const next = queue.findIndex((each, place) => place > after && !saved.has(each));
    return next < 0 ? queue.length : next;
  }
  const [index, setIndex] = useState(() => (saved.size ? findUnrated(-1) : -1));
  const id = queue[index];
  const { record, problems } = useMemo(() => {
    const found: Problem[] = [];
    return {
      record: id && collectProblems(found, () => readStudyRecord(handout, id)),
      problems: found,
    };
  }, [id]);

  if (index < 0) {
    const begin = bind('enter', 'begin', 'go to the first record', () => setIndex(0));
    return <Page title="Before you rate" lines={ratingGuideLines} keys={begin} />;
  }
  const back = bind('p', 'previous', 'the record before', () => setIndex(index - 1));
  if (!id) {
    const lines = [
      formatRatingProgress(seat, saved.size),
      ...(saved.size ? ['The ratings are in this file:', getRatingsPath(seat)] : []),
    ];
    const resume = bind('enter', 'rate the rest', 'the first unrated record', () =>
      setIndex(findUnrated(-1)),
    );
    return (
      <Page
        title="Rate: the end"
        lines={lines}
        keys={[saved.size < queue.length && resume, back]}
      />
    );
  }
  const moves = [
    back,
    bind('s', 'skip', 'the next record, without saving', () => setIndex(index + 1)),
  ];
  const savedNote = saved.has(id) ? ' (saved)' : '';
  const title = `Record ${index + 1} of ${queue.length}${drafts[id] ? ' (not saved)' : savedNote}, ${saved.size} rated`;
  if (!record) {
    return (
      <Page
        title={title}
        lines={problems.map((problem) => styled('red', formatProblem(problem)))}
        keys={moves}
      />
    );
  }
  const answers = drafts[id] ?? saved.get(id) ?? unanswered;
  const onChange = (next?: Answers) => setDrafts({ ...drafts, [id]: next });
  const onSave = (rating: Rating) => {
    saveRatings(seat, [rating]);
    saved.set(id, rating);
    onChange(undefined);
    setIndex(findUnrated(index));
  };
  return (
    <RateRecord
      key={id}
      title={title}
      record={record}
      answers={answers}
      moves={moves}
      onChange={onChange}
      onSave={onSave}
    />
  );
}

interface RateRecordProps {
  title: string;
  record: StudyRecord;
  answers: Answers;
  /** The keys that lead to other records. */
  moves: Keys;
  onChange: (answers: Answers) => void;
  onSave: (rating: Rating) => void;
}

const tabs = ['task', 'steps', 'changes', 'reply', 'guide'];

/** The answers stand above the record, since messages cover the foot. */
function RateRecord({ title, record, answers, moves, onChange, onSave }: RateRecordProps) {
  const [index, setIndex] = useState(0);
  const tab = tabs[index];
  const sections = useMemo((): Section[] => {
    if (tab === 'changes') return renderDiffSections(record);
    if (tab === 'task') return [() => renderStudyTask(record)];
    return [() => (tab === 'guide' ? ratingGuideLines : renderReply(record))];
  }, [tab]);
  const scroll = useScroll(tab);
  const { satisfaction, accept, unnecessary } = answers;
  const stepMarks = useMemo(
    () => unnecessary.map((step) => ({ step, form: 'unnecessary' })),
    [unnecessary],
  );
  const steps = useStepList(record, stepMarks, []);
  const answer = (changes: Partial<Answers>) => onChange({ ...answers, ...changes });

  function mark(): void {
    const { selected } = steps;
    if (tab !== 'steps' || !selected) setIndex(tabs.indexOf('steps'));
    else if (selected.source !== 'agent')
      throw new Error(`Step ${selected.step} is not the agent's.`);
    else {
      const marked = new Set(unnecessary);
      if (!marked.delete(selected.step)) marked.add(selected.step);
      answer({ unnecessary: [...marked].sort((a, b) => a - b) });
    }
  }

  function save(): void {
    if (satisfaction === undefined) throw new Error('Press 1 to 5 to say how satisfied you are.');
    if (accept === undefined) throw new Error('Press y or n: would you take the work as it is?');
    onSave({ record: record.id, satisfaction, accept, unnecessary });
  }

  const turn = (by: number) => setIndex((index + by + tabs.length) % tabs.length);
  const keys = [
    bind('tab right l', 'read', 'the next tab', () => turn(1)),
    bind('shift-tab left h', '', 'the tab before', () => turn(-1)),
    satisfactionScale.map(({ name }, below) =>
      bind(`${below + 1}`, below ? '' : 'to 5', name, () => answer({ satisfaction: below + 1 })),
    ),
    bind('y', 'or n', 'you would take the work as it is', () => answer({ accept: true })),
    bind('n', '', 'you would not', () => answer({ accept: false })),
    bind('space', 'mark', 'mark the step as unnecessary, or unmark it', mark),
    bind('enter', 'save', 'save the rating, and go to the next unrated record', save),
    moves,
    tab === 'steps' ? steps.keys : scroll.keys,
  ];
  return (
    <Screen title={title} keys={keys}>
      <Rows sizes={[5, 'fill']}>
        <Panel title={`Your rating of ${record.id}`}>
          <TextRows rows={renderRatingAnswers(answers)} />
        </Panel>
        <Tabs names={tabs} selected={index}>
          {tab === 'steps' ? (
            <StepList steps={steps} />
          ) : (
            <ScrollView scroll={scroll} sections={sections} sectionName="file" />
          )}
        </Tabs>
      </Rows>
    </Screen>
  );
}
