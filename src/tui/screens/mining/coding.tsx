import type { Dataset } from '../../../dataset/dataset.js';
import { findCandidate, listToDiscuss, openCodingQueue } from '../../../mining/coding/codes.js';
import { codingReport } from '../../../mining/coding/reports.js';
import { listSegmentsFor, signSegment } from '../../../mining/coding/segment-queue.js';
import { InputError } from '../../../platform/errors.js';
import { noCandidatesMessage, renderCodingReport } from '../../../views/segments.js';
import { bind } from '../../bindings.js';
import type { Studio } from '../../studio.js';
import { CodeSegment } from './code-segment.js';
import { readMined } from './read-mined.js';
import { Walk } from './walk.js';

function codingWalk(studio: Studio, dataset: Dataset, settling: boolean, id?: string) {
  const round = openCodingQueue(dataset);
  if (!round.segments.length) throw new InputError({ message: noCandidatesMessage });
  const me = { reviewer: studio.user, kind: 'person', settling } as const;
  const start = id === undefined ? undefined : findCandidate(dataset, id);
  // A refusal comes now, and not after a rationale has been typed.
  if (start) signSegment(round, start, me);

  function end() {
    round.store.refresh();
    const canDiscuss = !settling && listToDiscuss(dataset, me.kind).length > 0;
    const discuss = bind('d', 'discuss', 'settle the disputes, and the codes that differ', () =>
      openCoding(studio, true),
    );
    return {
      lines: renderCodingReport(codingReport(dataset)),
      bindings: canDiscuss ? [discuss] : [],
    };
  }
  return (
    <Walk
      {...{ dataset, start, end }}
      {...listSegmentsFor(round, me)}
      {...(settling && { waiting: listToDiscuss(dataset, me.kind) })}
      verb={settling ? 'Consensus' : 'Code'}
      screen={(stop) => <CodeSegment {...stop} {...{ dataset, settling }} />}
    />
  );
}

/** Opens the user's queue of candidates, or with `settling` what waits for a discussion. */
export async function openCoding(studio: Studio, settling: boolean, id?: string): Promise<void> {
  const walk = await readMined(studio, 'reading the codes', (dataset) =>
    codingWalk(studio, dataset, settling, id),
  );
  if (walk) studio.push(walk);
}
