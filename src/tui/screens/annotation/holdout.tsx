import { useMemo, useState } from 'react';
import { hashDispute, isBarred } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Assignment } from '../../../dataset/schemas/mining.js';
import { loadTaxonomy } from '../../../dataset/taxonomy.js';
import { keptSegments } from '../../../mining/coding/codes.js';
import {
  drawHoldout,
  findHeldOut,
  isLateToDraw,
  openHoldoutQueue,
  readHoldout,
  resolveSituation,
  saveAssignment,
} from '../../../mining/coding/holdout.js';
import { holdoutReport } from '../../../mining/coding/reports.js';
import {
  findOwnAnnotation,
  findSegmentStatus,
  listSegmentsFor,
  signSegment,
  type SegmentQueue,
} from '../../../mining/coding/segment-queue.js';
import {
  describeBarredReviewer,
  describeOpinion,
  renderHoldoutReport,
  renderOpinion,
} from '../../../views/segments.js';
import { renderSituation } from '../../../views/situation.js';
import { styled, type Line } from '../../../views/spans.js';
import {
  Panel,
  Rows,
  Split,
  TextPanel,
  TextRows,
  useIsWide,
  useRegion,
} from '../../components/layout.js';
import { List, useList } from '../../components/list.js';
import { Page, Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind, type Binding } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { readStoredLogs, SegmentView, useSegmentView } from '../mining/segments.js';
import { openCoding } from './coding.js';
import { SegmentWalk, type SegmentStop } from './segment-walk.js';

/** Offers to draw the sample; or opens the user's queue; or, for a barred reviewer, the report. */
export function openHoldout(studio: Studio, settling = false, id?: string): Promise<void> {
  return readStoredLogs(studio, 'reading the sample', (dataset) =>
    studio.push(
      readHoldout(dataset)
        ? makeQueueScreen(studio, dataset, settling, id)
        : makeDrawPage(studio, dataset),
    ),
  );
}

function makeDrawPage(studio: Studio, dataset: Dataset) {
  const page = (state: string, key: Binding) => {
    const lines = [
      'No sample is held out yet.',
      '',
      'A draw sets 100 kept segments aside, or a fifth if that is less, and clustering leaves them out. Once the taxonomy is built, two reviewers who had no part in it assign them.',
      '',
      state,
    ];
    return <Page title="Holdout" lines={lines} keys={key} />;
  };
  const draw = (force: boolean) => () => {
    drawHoldout(dataset, { force });
    studio.pop();
    return openHoldout(studio);
  };
  const kept = keptSegments(dataset, 'person').length;
  if (kept < 2) {
    return page(
      `It takes 2 segments that two reviewers have both kept, and they have kept ${kept}. Press c to code the candidates.`,
      bind('c', 'code', 'code the candidates', () => {
        studio.pop();
        return openCoding(studio, false);
      }),
    );
  }
  if (isLateToDraw(dataset)) {
    return page(
      'The kept segments have shaped the taxonomy already, so none is unseen. Press f to draw all the same; the report then says that the sample was not held out from the start.',
      bind('f', 'draw anyway', 'draw the sample, marked as late', draw(true)),
    );
  }
  return page(
    '`paranoia mine holdout --size N --seed S` draws another size.',
    bind('d', 'draw', 'draw the sample', draw(false)),
  );
}

function makeQueueScreen(studio: Studio, dataset: Dataset, settling: boolean, id?: string) {
  const round = openHoldoutQueue(dataset);
  const figures = () => renderHoldoutReport(holdoutReport(dataset));
  if (isBarred(round, studio.user))
    return <Page title="Holdout" lines={[...figures(), '', describeBarredReviewer(studio.user)]} />;
  const me = { reviewer: studio.user, kind: 'person', settling } as const;
  const start = id === undefined ? undefined : findHeldOut(dataset, id);
  // A refusal comes now, and not after the segment has been read.
  if (start) signSegment(round, start, me);

  function end() {
    round.store.refresh();
    const canDiscuss =
      !settling && listSegmentsFor(round, { ...me, settling: true }).waiting.length > 0;
    const discuss = bind('d', 'discuss', 'settle the disputes', () => openHoldout(studio, true));
    return { lines: figures(), keys: canDiscuss && discuss };
  }
  return (
    <SegmentWalk
      dataset={dataset}
      start={start}
      end={end}
      {...listSegmentsFor(round, me)}
      verb={settling ? 'Settle' : 'Assign'}
      screen={(stop) => (
        <AssignSegment {...stop} dataset={dataset} round={round} settling={settling} />
      )}
    />
  );
}

interface AssignSegmentProps extends SegmentStop {
  dataset: Dataset;
  round: SegmentQueue<Assignment>;
  settling: boolean;
}

const letters = ['a', 'b'];

/** A held-out segment beside the situations. A narrow terminal gives most room to the part in use. */
function AssignSegment(props: AssignSegmentProps) {
  const { dataset, round, settling, segment, flags, title, moves, onSaved } = props;
  const studio = useStudio();
  const { width, height } = useRegion();
  const isWide = useIsWide();
  const [isChoosing, setChoosing] = useState(false);
  const me = { reviewer: studio.user, kind: 'person' } as const;
  const { situations, opinions, earlier } = useMemo(() => {
    const taxonomy = loadTaxonomy(dataset);
    const { independent, consensus } = findSegmentStatus(round, segment, me.kind);
    return {
      situations: taxonomy.ids.map((id) => taxonomy.get(id)),
      opinions: settling ? independent : [],
      earlier: settling ? consensus : findOwnAnnotation(round, segment, me),
    };
  }, [segment]);
  const renamed = (each: Assignment) => ({
    ...each,
    situation: resolveSituation(dataset, each) ?? null,
  });
  const sides = opinions.slice(0, letters.length).map(renamed);
  const sideRows = sides.map((each, index): Line => [
    styled('cyan', `${letters[index]} `),
    ...renderOpinion(each),
  ]);

  const showsList = isWide || isChoosing;
  const view = useSegmentView(segment, flags);
  const list = useList(situations, {
    searchText: ({ id, name, summary, treatment }) => `${id} ${name} ${summary} ${treatment}`,
  });

  function save(situation: string | null): void {
    saveAssignment(
      dataset,
      segment.id,
      { ...me, settling: settling && hashDispute(opinions) },
      situation,
      round,
    );
    onSaved();
  }
  const keys = [
    showsList && list.bind('enter', 'assign', 'assign it to this situation', ({ id }) => save(id)),
    showsList &&
      list.bind('i', '', 'all about this situation', (situation) =>
        studio.push(<Page title={situation.name} lines={renderSituation(situation, true)} />),
      ),
    bind('/', 'search', 'search the situations', () => {
      setChoosing(true);
      list.startFilter();
    }),
    bind('tab', isChoosing ? 'segment' : 'list', 'move in the segment, or in the situations', () =>
      setChoosing(!isChoosing),
    ),
    bind('x', 'none', 'no situation fits', () => save(null)),
    sides.map(({ reviewer, situation }, index) =>
      bind(letters[index] ?? '', '', `settle as ${reviewer} decided`, () => save(situation)),
    ),
    moves,
    isChoosing && list.keys,
    view.keys,
  ];

  const heading = earlier
    ? `${settling ? 'Settled' : 'Yours'}: ${describeOpinion(renamed(earlier))}`
    : 'Which situation is it?';
  const advice = `/ searches the ${situations.length} situations, tab lists them, x is for none`;
  const lowerHeight = isChoosing ? Math.floor(height * 0.55) : 3 + sides.length;
  return (
    <Screen title={title} keys={keys}>
      <Split width={Math.floor(width * 0.56)} height={height - lowerHeight}>
        <SegmentView view={view} />
        {showsList ? (
          <Rows sizes={['fill', isWide ? 8 + sides.length : 4]}>
            <List
              list={list}
              title={heading}
              columns={[{ cell: ({ id, summary }) => [id, styled('dim', `  ${summary}`)] }]}
            />
            <TextPanel
              title={list.selected?.name}
              lines={[...(isWide ? sideRows : []), list.selected?.summary ?? '']}
            />
          </Rows>
        ) : (
          <Panel title={heading}>
            <TextRows rows={[...sideRows, styled('dim', advice)]} />
          </Panel>
        )}
      </Split>
    </Screen>
  );
}
