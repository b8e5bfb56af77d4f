// The screens that draw the holdout sample, and assign each of its segments to a situation.

import { useMemo, useState } from 'react';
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
import type { SegmentQueue } from '../../../mining/coding/segment-queue.js';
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
import {
  bindSides,
  SegmentQueueScreen,
  useSegmentAnnotations,
  type SegmentProps,
} from './segments.js';

/**
 * Opens the user's queue of held-out segments. If there is no sample yet, it offers to draw one.
 */
export function openHoldout(studio: Studio, isSettling = false, startId?: string): Promise<void> {
  return readStoredLogs(studio, 'reading the sample', (dataset) =>
    studio.push(
      readHoldout(dataset)
        ? createQueueScreen(studio, dataset, isSettling, startId)
        : createDrawPage(studio, dataset),
    ),
  );
}

function createDrawPage(studio: Studio, dataset: Dataset) {
  function createPage(advice: string, key: Binding) {
    const lines = [
      'No sample is held out yet.',
      '',
      'A draw sets 100 kept segments aside, or a fifth if that is less, and clustering leaves them out. Once the taxonomy is built, two reviewers who had no part in it assign them.',
      '',
      advice,
    ];
    return <Page title="Holdout" lines={lines} keys={key} />;
  }
  function draw(force: boolean): Promise<void> {
    drawHoldout(dataset, { force });
    studio.pop();
    return openHoldout(studio);
  }
  const kept = keptSegments(dataset, 'person').length;
  if (kept < 2) {
    return createPage(
      `It takes 2 segments that two reviewers have both kept, and they have kept ${kept}. Press c to code the candidates.`,
      bind('c', 'code', 'code the candidates', () => {
        studio.pop();
        return openCoding(studio, false);
      }),
    );
  }
  if (isLateToDraw(dataset)) {
    return createPage(
      'The kept segments have shaped the taxonomy already, so none is unseen. Press f to draw all the same; the report then says that the sample was not held out from the start.',
      bind('f', 'draw anyway', 'draw the sample, marked as late', () => draw(true)),
    );
  }
  return createPage(
    '`paranoia mine holdout --size N --seed S` draws another size.',
    bind('d', 'draw', 'draw the sample', () => draw(false)),
  );
}

/** A user who helped to build the taxonomy may not assign segments, and sees only the report. */
function createQueueScreen(
  studio: Studio,
  dataset: Dataset,
  isSettling: boolean,
  startId?: string,
) {
  const queue = openHoldoutQueue(dataset);
  const renderReport = () => renderHoldoutReport(holdoutReport(dataset));
  if (queue.isBarred(studio.user)) {
    const lines = [...renderReport(), '', describeBarredReviewer(studio.user)];
    return <Page title="Holdout" lines={lines} />;
  }
  const signer = { reviewer: studio.user, kind: 'person', settling: isSettling } as const;
  const start = startId === undefined ? undefined : findHeldOut(dataset, startId);
  // If the user may not decide on this segment, they learn that before they read it.
  if (start) queue.sign(start, signer);

  function buildReport() {
    queue.refresh();
    const disputes = queue.listFor({ ...signer, settling: true }).waiting;
    const discuss = bind('d', 'discuss', 'settle the disputes', () => openHoldout(studio, true));
    return { lines: renderReport(), keys: !isSettling && disputes.length > 0 && discuss };
  }
  return (
    <SegmentQueueScreen
      dataset={dataset}
      verb={isSettling ? 'Settle' : 'Assign'}
      {...queue.listFor(signer)}
      start={start}
      buildReport={buildReport}
    >
      {(props) => <AssignSegment {...props} queue={queue} isSettling={isSettling} />}
    </SegmentQueueScreen>
  );
}

/**
 * Shows a segment beside the situations. A narrow terminal shows the list only while it has focus.
 */
function AssignSegment(
  props: SegmentProps & { queue: SegmentQueue<Assignment>; isSettling: boolean },
) {
  const { dataset, queue, isSettling, item, title, queueKeys, onSaved } = props;
  const { segment, flags } = item;
  const studio = useStudio();
  const { width, height } = useRegion();
  const isWide = useIsWide();
  const [isListFocused, setListFocused] = useState(false);
  const showsList = isWide || isListFocused;
  const view = useSegmentView(segment, flags);
  const { sides, earlier, signer } = useSegmentAnnotations(queue, segment, isSettling);
  const situations = useMemo(() => {
    const taxonomy = loadTaxonomy(dataset);
    return taxonomy.ids.map((id) => taxonomy.get(id));
  }, [dataset]);
  const list = useList(situations, {
    searchText: ({ id, name, summary, treatment }) => `${id} ${name} ${summary} ${treatment}`,
  });

  function save(situation: string | null): void {
    saveAssignment(dataset, segment.id, signer, situation, queue);
    onSaved();
  }
  const keys = [
    showsList && [
      list.bind('enter', 'assign', 'assign it to this situation', ({ id }) => save(id)),
      list.bind('i', '', 'all about this situation', (situation) =>
        studio.push(<Page title={situation.name} lines={renderSituation(situation, true)} />),
      ),
    ],
    bind('/', 'search', 'search the situations', () => {
      setListFocused(true);
      list.startFilter();
    }),
    bind(
      'tab',
      isListFocused ? 'segment' : 'list',
      'move in the segment, or in the situations',
      () => setListFocused(!isListFocused),
    ),
    bind('x', 'none', 'no situation fits', () => save(null)),
    bindSides(sides, ({ situation }) => save(situation)),
    queueKeys,
    isListFocused && list.keys,
    view.keys,
  ];

  // A situation may have been renamed or merged since it was assigned.
  const withCurrentName = (assignment: Assignment) => ({
    ...assignment,
    situation: resolveSituation(dataset, assignment) ?? null,
  });
  const sideRows = sides.map(({ key, annotation }): Line => [
    styled('cyan', key.padEnd(2)),
    ...renderOpinion(withCurrentName(annotation)),
  ]);
  const heading = earlier
    ? `${isSettling ? 'Settled' : 'Yours'}: ${describeOpinion(withCurrentName(earlier))}`
    : 'Which situation is it?';
  const advice = `/ searches the ${situations.length} situations, tab lists them, x is for none`;
  const lowerHeight = isListFocused ? Math.floor(height * 0.55) : 3 + sides.length;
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
