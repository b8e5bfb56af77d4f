import { isBarred } from '../../annotation/consensus.js';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import {
  drawHoldout,
  findHeldOut,
  holdoutSampleFile,
  noHoldoutProblem,
  openHoldoutQueue,
  readHoldout,
  saveAssignment,
  type DrawOptions,
} from '../../mining/coding/holdout.js';
import { holdoutReport } from '../../mining/coding/reports.js';
import {
  findSegmentStatus,
  listSegmentsFor,
  refuseBuilder,
} from '../../mining/coding/segment-queue.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { InputError } from '../../platform/errors.js';
import {
  describeBarredReviewer,
  renderHoldoutReport,
  renderHoldoutSample,
} from '../../views/segments.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';
import {
  namedSegment,
  printSaved,
  printSegments,
  signerOf,
  wantsScreen,
  type ReviewFlags,
} from '../segment-review.js';

interface Flags extends ReviewFlags, Omit<DrawOptions, 'kind'> {
  assign?: string;
  none?: boolean;
}

function draw({ args, options, terminal }: Invocation<Flags>, dataset: Dataset): number {
  if (args.length) {
    throw new InputError({ message: 'a draw takes no segment', hint: '--size N says how many.' });
  }
  const sample = drawHoldout(dataset, { ...options, kind: options.model ? 'model' : 'person' });
  terminal.result({ file: holdoutSampleFile, ...sample }, () => [
    ...renderHoldoutSample({ ...sample, size: sample.segments.length }),
    `It is in ${holdoutSampleFile}, and \`paranoia mine cluster\` leaves it out.`,
  ]);
  return exitStatus.fine;
}

export default async function mineHoldout(invocation: Invocation<Flags>): Promise<number> {
  const { args, options, folder, terminal } = invocation;
  const { size, seed, replace, force, assign, none, settle, next, status } = options;
  const dataset = await openScrubbedDataset(openDataset(folder), execution(invocation));
  if ((size ?? seed ?? replace ?? force) !== undefined) return draw(invocation, dataset);
  if (!readHoldout(dataset)) {
    const needsOne = (args[0] ?? assign ?? none ?? settle ?? next ?? status) !== undefined;
    if (needsOne) throw new InputError(noHoldoutProblem);
    return draw(invocation, dataset);
  }

  const signer = signerOf(options, dataset);
  const { reviewer, kind } = signer;
  const round = openHoldoutQueue(dataset);
  if (assign !== undefined || none) {
    const segment = findHeldOut(dataset, namedSegment(invocation));
    const { file } = saveAssignment(dataset, segment.id, signer, assign ?? null, round);
    const { state } = findSegmentStatus(round, segment, kind);
    return printSaved(invocation, signer, { segment: segment.id, file, state });
  }
  const named = args.map((id) => findHeldOut(dataset, id));
  if (wantsScreen(invocation) && !isBarred(round, reviewer)) {
    const [{ default: studio }, { openHoldout }] = await Promise.all([
      import('./studio.js'),
      import('../../tui/screens/annotation/holdout.js'),
    ]);
    return studio(invocation, (opened) => openHoldout(opened, settle, named[0]?.id));
  }
  if (named.length || next) {
    if (next) refuseBuilder(round, reviewer);
    const waiting = listSegmentsFor(round, signer).waiting;
    const shown = named.length ? named : waiting.slice(0, next);
    return printSegments(
      invocation,
      dataset,
      round,
      shown,
      waiting.length,
      signer,
      'mine holdout SEGMENT --assign SITUATION, or --none',
    );
  }
  const report = holdoutReport(dataset, kind);
  const barred = isBarred(round, reviewer) ? ['', describeBarredReviewer(reviewer)] : [];
  terminal.result(report, () => [...renderHoldoutReport(report), ...barred]);
  return exitStatus.fine;
}
