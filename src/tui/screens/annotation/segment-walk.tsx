import { Fragment, useMemo, useState, type ReactElement } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { getFlags, type Candidate } from '../../../mining/screening/screenings.js';
import type { Segment, SegmentInfo } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import { styled, type Line } from '../../../views/spans.js';
import { Page } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind, type Keys } from '../../keys.js';
import { startPairFromSegments } from '../mining/segments.js';

/** What the screen for one segment is given. */
export interface SegmentStop {
  segment: Segment;
  flags: Candidate['flags'];
  title: string;
  moves: Keys;
  onSaved: () => void;
}

interface SegmentWalkProps {
  dataset: Dataset;
  verb: string;
  /** The segments that this reviewer has decided on. They come first, so that the reviewer can go back. */
  done: SegmentInfo[];
  waiting: SegmentInfo[];
  /** A segment to open at, in place of the first that waits. */
  start?: SegmentInfo;
  screen: (stop: SegmentStop) => ReactElement;
  /** The last page. */
  end: () => { lines: Line[]; keys: Keys };
}

function EndPage({
  title,
  end,
  moves,
}: Pick<SegmentStop, 'title' | 'moves'> & Pick<SegmentWalkProps, 'end'>) {
  const { lines, keys } = useMemo(end, [useStudio().filesVersion]);
  return <Page title={title} lines={lines} keys={[keys, moves]} />;
}

/** One segment after another, and then the figures. */
export function SegmentWalk({
  dataset,
  verb,
  done,
  waiting,
  start,
  screen,
  end,
}: SegmentWalkProps) {
  const studio = useStudio();
  const [ids] = useState(() => [
    ...new Set([...done, ...waiting, ...(start ? [start] : [])].map(({ id }) => id)),
  ]);
  const [saved] = useState(() => new Set(done.map(({ id }) => id)));
  const [index, setIndex] = useState(start ? ids.indexOf(start.id) : done.length);
  const id = ids[index];
  const { opened, problems } = useMemo(() => {
    const found: Problem[] = [];
    const segment =
      id === undefined ? undefined : collectProblems(found, () => readSegment(dataset, id));
    return {
      opened: segment && { segment, flags: getFlags(dataset, segment.id) },
      problems: found,
    };
  }, [id]);

  const left = ids.length - saved.size;
  const moves = [
    id !== undefined &&
      bind('s', 'skip', 'the next segment, with no decision', () => setIndex(index + 1)),
    index > 0 && bind('p', 'previous', 'the segment before', () => setIndex(index - 1)),
    left > 0 &&
      bind('u', id ? '' : 'undecided', 'the first that is undecided', () =>
        setIndex(ids.findIndex((each) => !saved.has(each))),
      ),
    id !== undefined &&
      bind('e', '', 'the end of the queue: the figures', () => setIndex(ids.length)),
  ];
  if (id === undefined)
    return (
      <EndPage title={`${verb}: the end of the queue, ${left} left`} end={end} moves={moves} />
    );
  const title = `${verb} ${index + 1} of ${ids.length} · ${left} left`;
  if (!opened) {
    return (
      <Page
        title={title}
        lines={problems.map((problem) => styled('red', formatProblem(problem)))}
        keys={moves}
      />
    );
  }
  const onSaved = () => {
    saved.add(id);
    setIndex(index + 1);
  };
  const startPair = bind('n', 'new pair', 'start a pair from this segment', () =>
    startPairFromSegments(studio, { segments: [id] }),
  );
  return (
    <Fragment key={id}>{screen({ ...opened, title, moves: [moves, startPair], onSaved })}</Fragment>
  );
}
