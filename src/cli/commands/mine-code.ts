import { openDataset } from '../../dataset/dataset.js';
import type { ExclusionReason } from '../../dataset/vocabulary.js';
import {
  findCandidate,
  findCodingStatus,
  listToDiscuss,
  openCodingQueue,
  saveCode,
  type CodeDecision,
} from '../../mining/coding/codes.js';
import { codingReport } from '../../mining/coding/reports.js';
import { listSegmentsFor } from '../../mining/coding/segment-queue.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { InputError } from '../../platform/errors.js';
import { renderCodingReport } from '../../views/segments.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';
import {
  namedSegment,
  printSaved,
  printSegments,
  signerOf,
  wantsScreen,
  type ReviewFlags,
} from '../segment-review.js';

interface Flags extends ReviewFlags {
  keep?: string;
  exclude?: ExclusionReason;
  rationale?: string;
  consensus: boolean;
}

function decisionIn({ keep, exclude, rationale, consensus }: Flags): CodeDecision | undefined {
  if (keep !== undefined) return { decision: 'keep', code: keep, rationale: rationale ?? '' };
  if (exclude) return { decision: 'exclude', reason: exclude, rationale };
  if (!consensus) return { decision: 'no-consensus', rationale };
  if (rationale === undefined) return undefined;
  const hint = 'Add --keep CODE or --exclude REASON.';
  throw new InputError({ message: '--rationale belongs to a decision', hint });
}

export default async function mineCode(invocation: Invocation<Flags>): Promise<number> {
  const { args, options, folder, terminal } = invocation;
  const dataset = await openScrubbedDataset(openDataset(folder), execution(invocation));
  const signer = signerOf(options, dataset);
  const { reviewer, kind } = signer;
  const decision = decisionIn(options);
  if (decision) {
    const candidate = findCandidate(dataset, namedSegment(invocation));
    const { file } = saveCode(dataset, candidate.id, signer, decision);
    const state = findCodingStatus(dataset, candidate, kind).outcome;
    return printSaved(invocation, signer, { segment: candidate.id, file, state });
  }

  const round = openCodingQueue(dataset);
  const named = args.map((id) => findCandidate(dataset, id));
  if (wantsScreen(invocation) && round.segments.length) {
    const [{ default: studio }, { openCoding }] = await Promise.all([
      import('./studio.js'),
      import('../../tui/screens/annotation/coding.js'),
    ]);
    return studio(invocation, (opened) => openCoding(opened, !!options.settle, named[0]?.id));
  }
  const waiting = options.settle
    ? listToDiscuss(dataset, kind)
    : listSegmentsFor(round, signer).waiting;
  if (named.length || options.next) {
    const shown = named.length ? named : waiting.slice(0, options.next);
    return printSegments(
      invocation,
      dataset,
      round,
      shown,
      waiting.length,
      signer,
      'mine code SEGMENT --keep CODE --rationale TEXT, or --exclude REASON',
    );
  }
  const report = codingReport(dataset, kind);
  const queue = waiting.map(({ id }) => id);
  terminal.result({ ...report, reviewer, queue }, () => [
    ...renderCodingReport(report),
    '',
    `Waiting for ${options.settle ? 'a discussion' : reviewer}: ${queue.length}.`,
    ...(queue.length
      ? [
          `Next: paranoia mine code${options.settle ? ' --settle' : ''} --next, or the same without --next in a terminal`,
        ]
      : []),
  ]);
  return exitStatus.fine;
}
