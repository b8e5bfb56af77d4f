import { Fragment, useMemo, useState, type ReactElement } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { getFlags, type Candidate } from '../../../mining/screening/screenings.js';
import type { Segment, SegmentInfo } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind, type Binding } from '../../bindings.js';
import { useStudio } from '../../studio.js';
import { Page } from '../page.js';
import { pairFromSegments } from './to-pair.js';

/** What the screen for one segment is given. */
export interface Stop {
  segment: Segment;
  flags: Candidate['flags'];
  title: string;
  moves: Binding[];
  onSaved: () => void;
}

interface Props {
  dataset: Dataset;
  verb: string;
  /** What this reviewer has decided on before. It lies behind them, so that they can go back. */
  done: SegmentInfo[];
  waiting: SegmentInfo[];
  /** A segment to open at, in place of the first that waits. */
  start?: SegmentInfo;
  screen: (stop: Stop) => ReactElement;
  /** The last page. */
  end: () => { lines: Line[]; bindings: Binding[] };
}

function End({ title, end, moves }: Pick<Stop, 'title' | 'moves'> & Pick<Props, 'end'>) {
  const { lines, bindings } = useMemo(end, [useStudio().revision]);
  return <Page title={title} lines={lines} bindings={[...bindings, ...moves]} />;
}

/** One segment after another, and then the figures. */
export function Walk({ dataset, verb, done, waiting, start, screen, end }: Props) {
  const studio = useStudio();
  const [ids] = useState(() => [
    ...new Set([...done, ...waiting, ...(start ? [start] : [])].map(({ id }) => id)),
  ]);
  const [saved] = useState(() => new Set(done.map(({ id }) => id)));
  const [at, setAt] = useState(start ? ids.indexOf(start.id) : done.length);
  const id = ids[at];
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
  const firstLeft = () => setAt(ids.findIndex((each) => !saved.has(each)));
  const moves = [
    ...(id ? [bind('s', 'skip', 'the next segment, with no decision', () => setAt(at + 1))] : []),
    ...(at ? [bind('p', 'previous', 'the segment before', () => setAt(at - 1))] : []),
    ...(left ? [bind('u', id ? '' : 'undecided', 'the first that is undecided', firstLeft)] : []),
    ...(id ? [bind('e', '', 'the end of the queue: the figures', () => setAt(ids.length))] : []),
  ];
  if (id === undefined) {
    return <End title={`${verb}: the end of the queue, ${left} left`} {...{ end, moves }} />;
  }
  const title = `${verb} ${at + 1} of ${ids.length} · ${left} left`;
  if (!opened) {
    const lines = problems.map((problem) => styled('red', formatProblem(problem)));
    return <Page title={title} lines={lines} bindings={moves} />;
  }
  const onSaved = () => {
    saved.add(id);
    setAt(at + 1);
  };
  const toPair = bind('n', 'new pair', 'start a pair from this segment', () =>
    pairFromSegments(studio, { segments: [id] }),
  );
  return (
    <Fragment key={id}>{screen({ ...opened, title, moves: [...moves, toPair], onSaved })}</Fragment>
  );
}
