// The screen on which a rater of the developer study rates their records.

import { useMemo, useState } from 'react';
import { isSameName } from '../../../annotation/annotator.js';
import type { Rating, StudyRecord } from '../../../dataset/schemas/study.js';
import {
  getRatingsPath,
  listStudies,
  openHandout,
  ratingsOf,
  readStudyRecord,
  saveRatings,
  seatOf,
  type Seat,
} from '../../../study/handout.js';
import { satisfactionScale } from '../../../study/rating.js';
import { renderReply } from '../../../views/labels.js';
import type { Section } from '../../../views/pager.js';
import { renderDiffSections } from '../../../views/patch.js';
import {
  formatRatingProgress,
  ratingGuideLines,
  renderRatingAnswers,
  renderStudyTask,
  type Answers,
} from '../../../views/study.js';
import { Rows, RowsPanel } from '../../components/layout.js';
import { pick, pickName, toChoices } from '../../components/picker.js';
import { Page, Screen } from '../../components/screen.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { QueueScreen, useQueueCursor, type QueueItemProps } from './queue.js';
import { RecordView, useRecordView } from './record-view.js';

/** Opens the user's records. A user who is not among the raters is asked which rater they are. */
export async function openStudies(studio: Studio): Promise<void> {
  const names = listStudies(studio.openDataset());
  if (!names.length) {
    throw new Error('There is no study yet. `paranoia study sample RUN` draws one.');
  }
  const name = await pickName(studio, 'Rate', 'Which study?', names);
  const handout = openHandout(studio, name);
  const raters = handout.plan.raters.map((rater) => rater.name);
  const rater =
    raters.find((each) => isSameName(each, studio.user)) ??
    (await pick(studio, `Study ${name}`, 'Which rater are you?', toChoices(raters)));
  openSeat(studio, seatOf(handout, rater, 'person'));
}

export function openSeat(studio: Studio, seat: Seat, saved = ratingsOf(seat)): void {
  studio.push(<RatingQueueScreen seat={seat} saved={saved} />);
}

const unanswered: Answers = { unnecessary: [] };

/** A rater who has saved nothing yet sees the guide first. `saved` grows with each rating. */
function RatingQueueScreen({ seat, saved }: { seat: Seat; saved: Map<string, Rating> }) {
  const cursor = useQueueCursor(seat.queue, saved.keys());
  const [showsGuide, setShowsGuide] = useState(saved.size === 0);
  // Unsaved answers are kept by record, so that they are still there after skipping and going back.
  const [drafts, setDrafts] = useState<Record<string, Answers | undefined>>({});
  if (showsGuide) {
    const begin = bind('enter', 'begin', 'go to the first record', () => setShowsGuide(false));
    return <Page title="Before you rate" lines={ratingGuideLines} keys={begin} />;
  }

  const { id = '' } = cursor;
  const setDraft = (answers?: Answers) => setDrafts({ ...drafts, [id]: answers });
  function save(rating: Rating): void {
    saveRatings(seat, [rating]);
    saved.set(id, rating);
    setDraft(undefined);
    cursor.finishItem({ skipSaved: true });
  }
  function buildLastPage() {
    const lines = [formatRatingProgress(seat, saved.size)];
    if (saved.size) lines.push('The ratings are in this file:', getRatingsPath(seat));
    const resume = bind('enter', 'rate the rest', 'the first unrated record', cursor.goToUnsaved);
    return { title: 'Rate: the end', lines, keys: cursor.unsavedCount > 0 && resume };
  }

  const savedNote = cursor.isSaved ? ' (saved)' : '';
  return (
    <QueueScreen
      cursor={cursor}
      noun="record"
      title={`Record ${cursor.position}${drafts[id] ? ' (not saved)' : savedNote}, ${saved.size} rated`}
      keys={cursor.index === 0 && bind('p', 'previous', 'the guide', () => setShowsGuide(true))}
      readItem={(each) => readStudyRecord(seat.handout, each)}
      buildLastPage={buildLastPage}
    >
      {(props) => (
        <RateRecord
          {...props}
          answers={drafts[id] ?? saved.get(id) ?? unanswered}
          onChange={setDraft}
          onSave={save}
        />
      )}
    </QueueScreen>
  );
}

interface RateRecordProps extends QueueItemProps<StudyRecord> {
  answers: Answers;
  onChange: (answers: Answers) => void;
  onSave: (rating: Rating) => void;
}

const tabs = ['task', 'steps', 'changes', 'reply', 'guide'];

function RateRecord(props: RateRecordProps) {
  const { item: record, title, queueKeys, answers, onChange, onSave } = props;
  const { satisfaction, accept, unnecessary } = answers;
  const marks = useMemo(
    () => unnecessary.map((step) => ({ step, form: 'unnecessary' })),
    [unnecessary],
  );
  const view = useRecordView(tabs, { steps: record.steps, marks });
  const change = (changes: Partial<Answers>) => onChange({ ...answers, ...changes });

  function toggleMark(): void {
    const step = view.chooseStepToMark();
    if (step === undefined) return;
    const marked = unnecessary.includes(step)
      ? unnecessary.filter((other) => other !== step)
      : [...unnecessary, step].sort((a, b) => a - b);
    change({ unnecessary: marked });
  }

  function save(): void {
    if (satisfaction === undefined) throw new Error('Press 1 to 5 to say how satisfied you are.');
    if (accept === undefined) throw new Error('Press y or n: would you take the work as it is?');
    onSave({ record: record.id, satisfaction, accept, unnecessary });
  }

  function renderTab(tab: string): Section[] {
    if (tab === 'changes') return renderDiffSections(record);
    if (tab === 'task') return [() => renderStudyTask(record)];
    return [() => (tab === 'guide' ? ratingGuideLines : renderReply(record))];
  }

  const keys = [
    view.keys,
    satisfactionScale.map(({ name }, index) =>
      bind(`${index + 1}`, index ? '' : 'to 5', name, () => change({ satisfaction: index + 1 })),
    ),
    bind('y', 'or n', 'you would take the work as it is', () => change({ accept: true })),
    bind('n', '', 'you would not', () => change({ accept: false })),
    bind('space', 'mark', 'mark the step as unnecessary, or unmark it', toggleMark),
    bind('enter', 'save', 'save the rating, and go to the next unrated record', save),
    queueKeys,
  ];
  // The answers go above the record, because messages cover the bottom of the screen.
  return (
    <Screen title={title} keys={keys}>
      <Rows sizes={[5, 'fill']}>
        <RowsPanel title={`Your rating of ${record.id}`} rows={renderRatingAnswers(answers)} />
        <RecordView view={view} renderTab={renderTab} />
      </Rows>
    </Screen>
  );
}
