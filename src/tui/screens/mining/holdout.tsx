import { isBarred } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { keptSegments } from '../../../mining/coding/codes.js';
import {
  drawHoldout,
  findHeldOut,
  isLateToDraw,
  openHoldoutQueue,
  readHoldout,
} from '../../../mining/coding/holdout.js';
import { holdoutReport } from '../../../mining/coding/reports.js';
import { listSegmentsFor, signSegment } from '../../../mining/coding/segment-queue.js';
import { describeBarredReviewer, renderHoldoutReport } from '../../../views/segments.js';
import { bind, type Binding } from '../../bindings.js';
import type { Studio } from '../../studio.js';
import { Page } from '../page.js';
import { AssignSegment } from './assign-segment.js';
import { openCoding } from './coding.js';
import { readMined } from './read-mined.js';
import { Walk } from './walk.js';

function drawPage(studio: Studio, dataset: Dataset) {
  const page = (state: string, binding: Binding) => {
    const lines = [
      'No sample is held out yet.',
      '',
      'A draw sets 100 kept segments aside, or a fifth if that is less, and clustering leaves them out. Once the taxonomy is built, two reviewers who had no part in it assign them.',
      '',
      state,
    ];
    return <Page title="Holdout" lines={lines} bindings={[binding]} />;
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

function holdoutScreen(studio: Studio, dataset: Dataset, settling: boolean, id?: string) {
  if (!readHoldout(dataset)) return drawPage(studio, dataset);
  const round = openHoldoutQueue(dataset);
  const figures = () => renderHoldoutReport(holdoutReport(dataset));
  if (isBarred(round, studio.user)) {
    return <Page title="Holdout" lines={[...figures(), '', describeBarredReviewer(studio.user)]} />;
  }
  const me = { reviewer: studio.user, kind: 'person', settling } as const;
  const start = id === undefined ? undefined : findHeldOut(dataset, id);
  // A refusal comes now, and not after the segment has been read.
  if (start) signSegment(round, start, me);

  function end() {
    round.store.refresh();
    const canDiscuss =
      !settling && listSegmentsFor(round, { ...me, settling: true }).waiting.length > 0;
    const discuss = bind('d', 'discuss', 'settle the disputes', () => openHoldout(studio, true));
    return { lines: figures(), bindings: canDiscuss ? [discuss] : [] };
  }
  return (
    <Walk
      {...{ dataset, start, end }}
      {...listSegmentsFor(round, me)}
      verb={settling ? 'Settle' : 'Assign'}
      screen={(stop) => <AssignSegment {...stop} {...{ dataset, round, settling }} />}
    />
  );
}

/** Offers to draw the sample; or opens the user's queue; or, for one who is barred, the report. */
export async function openHoldout(studio: Studio, settling = false, id?: string): Promise<void> {
  const screen = await readMined(studio, 'reading the sample', (dataset) =>
    holdoutScreen(studio, dataset, settling, id),
  );
  if (screen) studio.push(screen);
}
