// The screens that draw the holdout sample, and assign each of its segments to a situation.

import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Assignment } from '../../../dataset/schemas/mining.js';
import { loadTaxonomy, type Situation } from '../../../dataset/taxonomy.js';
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
  describeBarredReviewer,
  describeOpinion,
  renderHoldoutReport,
} from '../../../views/segments.js';
import { renderSituation } from '../../../views/situation.js';
import { styled } from '../../../views/spans.js';
import {
  Rows,
  RowsPanel,
  Split,
  TextPanel,
  useIsWide,
  useRegion,
} from '../../components/layout.js';
import { List, useList } from '../../components/list.js';
import { openPage, Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind, type Binding } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { readStoredLogs, SegmentView, useSegmentView } from '../mining/segments.js';
import { openCoding } from './coding.js';
import { bindSides, openSegmentQueue, renderSide, type SegmentProps } from './segments.js';

/** Opens the user's queue of held-out segments, or offers to draw the sample if there is none. */
export function openHoldout(studio: Studio, isSettling = false, startId?: string): Promise<void> {
  return readStoredLogs(studio, 'reading the sample', (dataset) => {
    if (!readHoldout(dataset)) {
      offerToDraw(studio, dataset);
      return;
    }
    const queue = openHoldoutQueue(dataset);
    const renderReport = () => renderHoldoutReport(holdoutReport(dataset));
    // A user who helped to build the taxonomy may not assign segments, and sees only the report.
    if (queue.isBarred(studio.user)) {
      openPage(studio, 'Holdout', [...renderReport(), '', describeBarredReviewer(studio.user)]);
      return;
    }
    const settler = { reviewer: studio.user, kind: 'person', settling: true } as const;
    openSegmentQueue(studio, {
      dataset,
      queue,
      isSettling,
      verb: isSettling ? 'Settle' : 'Assign',
      start: startId === undefined ? undefined : findHeldOut(dataset, startId),
      listDisputes: () => queue.listFor(settler).waiting,
      renderReport,
      discuss: bind('d', 'discuss', 'settle the disputes', () => openHoldout(studio, true)),
      SegmentScreen: AssignSegment,
    });
  });
}

function offerToDraw(studio: Studio, dataset: Dataset): void {
  const explanation =
    'A draw sets 100 kept segments aside, or a fifth if that is less, and clustering leaves them out. Once the taxonomy is built, two reviewers who had no part in it assign them.';
  const offer = (advice: string, key: Binding) =>
    openPage(studio, 'Holdout', ['No sample is held out yet.', '', explanation, '', advice], key);
  function draw(force: boolean): Promise<void> {
    drawHoldout(dataset, { force });
    studio.pop();
    return openHoldout(studio);
  }
  const kept = keptSegments(dataset, 'person').length;
  if (kept < 2) {
    offer(
      `It takes 2 segments that two reviewers have both kept, and they have kept ${kept}. Press c to code the candidates.`,
      bind('c', 'code', 'code the candidates', () => {
        studio.pop();
        return openCoding(studio, false);
      }),
    );
  } else if (isLateToDraw(dataset)) {
    offer(
      'The kept segments have shaped the taxonomy already, so none is unseen. Press f to draw all the same; the report then says that the sample was not held out from the start.',
      bind('f', 'draw anyway', 'draw the sample, marked as late', () => draw(true)),
    );
  } else {
    offer(
      '`paranoia mine holdout --size N --seed S` draws another size.',
      bind('d', 'draw', 'draw the sample', () => draw(false)),
    );
  }
}

/** A segment beside the situations. A narrow terminal shows the list only while it has focus. */
function AssignSegment({ task, item, title, queueKeys, onSaved }: SegmentProps<Assignment>) {
  const { dataset, queue, isSettling } = task;
  const { segment, flags, sides, earlier, signer } = item;
  const studio = useStudio();
  const { width, height } = useRegion();
  const isWide = useIsWide();
  const [isListFocused, setListFocused] = useState(false);
  const showsList = isWide || isListFocused;
  const view = useSegmentView(segment, flags);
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
        openPage(studio, situation.name, renderSituation(situation, true)),
      ),
    ],
    bind('/', 'search', 'search the situations', () => {
      setListFocused(true);
      list.startFilter();
    }),
    bind('tab', isListFocused ? 'segment' : 'list', 'move in the segment, or in the list', () =>
      setListFocused(!isListFocused),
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
  const sideRows = sides.map(withCurrentName).map(renderSide);
  const question = isSettling ? 'Disputed: a or b takes that side' : 'Which situation is it?';
  const heading = earlier
    ? `${isSettling ? 'Settled' : 'Yours'}: ${describeOpinion(withCurrentName(earlier))}`
    : question;
  const advice = `/ searches the ${situations.length} situations, tab lists them, x is for none`;
  // Beside the segment, the list is too narrow for the summaries.
  const drawSituation = ({ id, summary }: Situation) =>
    isWide ? id : [id, styled('dim', `  ${summary}`)];
  const lowerHeight = isListFocused ? Math.floor(height * 0.55) : 3 + sides.length;
  return (
    <Screen title={title} keys={keys}>
      <Split width={Math.floor(width * 0.56)} height={height - lowerHeight}>
        <SegmentView view={view} />
        {showsList ? (
          <Rows sizes={['fill', isWide ? 8 + sides.length : 4]}>
            <List list={list} title={heading} columns={[{ cell: drawSituation }]} />
            <TextPanel
              title={list.selected?.name}
              lines={[...(isWide ? sideRows : []), list.selected?.summary ?? '']}
            />
          </Rows>
        ) : (
          <RowsPanel title={heading} rows={[...sideRows, styled('dim', advice)]} />
        )}
      </Split>
    </Screen>
  );
}
