import { useMemo, useState } from 'react';
import type { Rating } from '../../../dataset/schemas/study.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import {
  getRatingsPath,
  isSameRater,
  openHandout,
  ratingsOf,
  readStudyRecord,
  saveRatings,
  seatOf,
  type Seat,
} from '../../../study/handout.js';
import { styled } from '../../../views/spans.js';
import { formatRatingProgress, ratingGuideLines, type Answers } from '../../../views/study.js';
import { bind } from '../../bindings.js';
import type { Studio } from '../../studio.js';
import { Page } from '../page.js';
import { pick } from '../picker.js';
import { RecordScreen } from './record.js';

const unanswered: Answers = { unnecessary: [] };

/** The guide, one record after another, and a last page from which any can be put right. */
function RatingQueue({ seat, earlier }: { seat: Seat; earlier: Map<string, Rating> }) {
  const { queue, handout } = seat;
  const [saved] = useState(earlier);
  const [drafts, setDrafts] = useState<Record<string, Answers | undefined>>({});
  function nextUnrated(after: number): number {
    const next = queue.findIndex((each, place) => place > after && !saved.has(each));
    return next < 0 ? queue.length : next;
  }
  const [at, setAt] = useState(() => (saved.size ? nextUnrated(-1) : -1));
  const id = queue[at];
  const { record, problems } = useMemo(() => {
    const found: Problem[] = [];
    return {
      record: id && collectProblems(found, () => readStudyRecord(handout, id)),
      problems: found,
    };
  }, [id]);

  if (at < 0) {
    const begin = bind('enter', 'begin', 'go to the first record', () => setAt(0));
    return <Page title="Before you rate" lines={ratingGuideLines} bindings={[begin]} />;
  }
  const back = bind('p', 'previous', 'the record before', () => setAt(at - 1));
  if (!id) {
    const lines = [
      formatRatingProgress(seat, saved.size),
      ...(saved.size ? ['The ratings are in this file:', getRatingsPath(seat)] : []),
    ];
    const resume = bind('enter', 'rate the rest', 'the first unrated record', () =>
      setAt(nextUnrated(-1)),
    );
    const bindings = [...(saved.size < queue.length ? [resume] : []), back];
    return <Page title="Rate: the end" lines={lines} bindings={bindings} />;
  }
  const moves = [back, bind('s', 'skip', 'the next record, without saving', () => setAt(at + 1))];
  const state = drafts[id] ? ' (not saved)' : saved.has(id) ? ' (saved)' : '';
  const title = `Record ${at + 1} of ${queue.length}${state}, ${saved.size} rated`;
  if (!record) {
    const lines = problems.map((problem) => styled('red', formatProblem(problem)));
    return <Page title={title} lines={lines} bindings={moves} />;
  }
  const answers = drafts[id] ?? saved.get(id) ?? unanswered;
  const onChange = (next?: Answers) => setDrafts({ ...drafts, [id]: next });
  const onSave = (rating: Rating) => {
    saveRatings(seat, [rating]);
    saved.set(id, rating);
    onChange(undefined);
    setAt(nextUnrated(at));
  };
  return <RecordScreen key={id} {...{ title, record, answers, moves, onChange, onSave }} />;
}

export function openSeat(studio: Studio, seat: Seat, earlier = ratingsOf(seat)): void {
  studio.push(<RatingQueue {...{ seat, earlier }} />);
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
