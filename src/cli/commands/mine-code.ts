// The two blind reviews of mined segments. `mine code` keeps or excludes each flagged segment, and
// `mine holdout` assigns each held-out segment to a situation, which tests the taxonomy.
import type { Dataset } from '../../dataset/dataset.js';
import type { Assignment, Code } from '../../dataset/schemas/mining.js';
import { exclusionReasons } from '../../dataset/vocabulary.js';
import {
  findCandidate,
  findCodingStatus,
  listToDiscuss,
  openCodingQueue,
  saveCode,
  type CodeDecision,
} from '../../mining/coding/codes.js';
import {
  drawHoldout,
  findHeldOut,
  holdoutSampleFile,
  noHoldoutProblem,
  openHoldoutQueue,
  readHoldout,
  saveAssignment,
} from '../../mining/coding/holdout.js';
import { codingReport, holdoutReport } from '../../mining/coding/reports.js';
import type { SegmentQueue, Signer } from '../../mining/coding/segment-queue.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { getFlags } from '../../mining/screening/screenings.js';
import type { SegmentInfo } from '../../mining/segments.js';
import { readSegment } from '../../mining/store/segments.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import {
  describeBarredReviewer,
  renderCodingReport,
  renderFlags,
  renderHoldoutReport,
  renderHoldoutSample,
  renderOpinion,
  renderSegment,
} from '../../views/segments.js';
import { styled } from '../../views/spans.js';
import { annotatorFlags, identifyAnnotator, shouldOpenScreen } from '../annotating.js';
import {
  argument,
  defineCommand,
  flag,
  withPreset,
  type CommandResult,
  type Values,
} from '../command.js';
import { asFlag, hiddenSandboxFlag, seedFlag, wholeNumber } from '../flags.js';
import { runStudio } from './start.js';

const settleFlag = flag(
  '--settle',
  'record the outcome of a discussion, or open what waits for one',
);

/** `--next` and `--status`, which only read and so conflict with the flags that decide. */
const queueFlags = (decisionFlags: string[]) => ({
  next: withPreset(
    flag('--next [n]', 'print the next segments that wait for you', {
      parse: wholeNumber(1, 1_000_000),
      conflicts: [...decisionFlags, '--status'],
    }),
    '1',
  ),
  status: flag('--status', 'print the figures, as happens with no terminal', {
    conflicts: decisionFlags,
  }),
});

const codeFlags = {
  ...annotatorFlags('reviewer', 'code'),
  keep: flag('--keep <code>', 'keep it, and say what the situation is'),
  rationale: flag('--rationale <text>', 'why; a kept segment needs one'),
  exclude: flag('--exclude <reason>', 'exclude it', {
    choices: exclusionReasons,
    conflicts: ['--keep'],
  }),
  settle: settleFlag,
  consensus: flag('--no-consensus', 'with --settle: discard it', {
    conflicts: ['--keep', '--exclude'],
  }),
  ...queueFlags(['--keep', '--exclude', '--no-consensus', '--rationale']),
  sandbox: hiddenSandboxFlag,
};

export const mineCodeCommand = defineCommand({
  name: 'code',
  description: 'keep or exclude flagged segments, blind, full-screen or by flags',
  args: { id: argument('[segment]', 'its id, or the start of its id') },
  flags: codeFlags,
  async run(invocation) {
    const { args, options, progress } = invocation;
    const { settle, next, status } = options;
    const dataset = await openScrubbedDataset(invocation.dataset, progress);
    const signer = { ...identifyAnnotator(options, dataset), settling: settle };
    const { reviewer, kind } = signer;

    const decision = toCodeDecision(options);
    if (decision) {
      const candidate = findCandidate(dataset, requireSegmentId(args.id));
      const { file } = saveCode(dataset, candidate.id, signer, decision);
      const state = findCodingStatus(dataset, candidate, kind).outcome;
      return reportDecision(signer, { segment: candidate.id, file, state });
    }

    const queue = openCodingQueue(dataset);
    const named = args.id === undefined ? undefined : findCandidate(dataset, args.id);
    if (shouldOpenScreen(invocation) && !status && !next && queue.segments.length) {
      const { openCoding } = await import('../../tui/screens/annotation/coding.js');
      return runStudio(invocation, (studio) => openCoding(studio, settle ?? false, named?.id));
    }

    const waiting = settle ? listToDiscuss(dataset, kind) : queue.listFor(signer).waiting;
    if (named || next) {
      return showSegments(dataset, queue, signer, {
        segments: named ? [named] : waiting.slice(0, next),
        waiting: waiting.length,
        usage: 'mine code SEGMENT --keep CODE --rationale TEXT, or --exclude REASON',
      });
    }

    const report = codingReport(dataset, kind);
    const command = settle ? 'paranoia mine code --settle' : 'paranoia mine code';
    const advice = `Next: ${command} --next, or the same without --next in a terminal`;
    return {
      data: { ...report, reviewer, queue: waiting.map(({ id }) => id) },
      render: () => [
        ...renderCodingReport(report),
        '',
        `Waiting for ${settle ? 'a discussion' : reviewer}: ${waiting.length}.`,
        waiting.length && advice,
      ],
    };
  },
});

function toCodeDecision(options: Values<typeof codeFlags>): CodeDecision | undefined {
  const { keep, exclude, rationale, consensus } = options;
  if (keep !== undefined) return { decision: 'keep', code: keep, rationale: rationale ?? '' };
  if (exclude) return { decision: 'exclude', reason: exclude, rationale };
  if (!consensus) return { decision: 'no-consensus', rationale };
  if (rationale === undefined) return undefined;
  const hint = 'Add --keep CODE or --exclude REASON.';
  throw new InputError({ message: '--rationale belongs to a decision', hint });
}

/** Drawing the sample conflicts with every flag that needs a sample to exist. */
const drawing = { conflicts: ['--assign', '--none', '--settle', '--next', '--status'] };

const holdoutFlags = {
  size: flag('--size <n>', 'how many to draw (default: 100, at most a fifth)', {
    parse: wholeNumber(1, 1_000_000),
    ...drawing,
  }),
  seed: { ...seedFlag('of the draw (default: 1)'), ...drawing },
  replace: flag('--replace', 'draw again, in place of the present sample', drawing),
  force: flag('--force', 'draw even though consolidation has begun', drawing),
  as: asFlag,
  model: flag('--model', "draw from models' codes; or the reviewer is a model"),
  assign: flag('--assign <situation>', 'assign it to this situation'),
  none: flag('--none', 'no situation fits it', { conflicts: ['--assign'] }),
  settle: settleFlag,
  ...queueFlags(['--assign', '--none']),
  sandbox: hiddenSandboxFlag,
};

export const mineHoldoutCommand = defineCommand({
  name: 'holdout',
  description: 'set kept segments aside, then test the taxonomy on them',
  args: { id: argument('[segment]', 'a held-out segment: its id, or the start of its id') },
  flags: holdoutFlags,
  async run(invocation) {
    const { args, options, progress } = invocation;
    const { size, seed, replace, force, assign, none, settle, next, status } = options;
    const dataset = await openScrubbedDataset(invocation.dataset, progress);
    if ((size ?? seed ?? replace ?? force) !== undefined) {
      if (args.id === undefined) return drawSample(dataset, options);
      throw new InputError({ message: 'a draw takes no segment', hint: '--size N says how many.' });
    }
    if (!readHoldout(dataset)) {
      const needsSample = (args.id ?? assign ?? none ?? settle ?? next ?? status) !== undefined;
      if (needsSample) throw new InputError(noHoldoutProblem);
      return drawSample(dataset, options);
    }

    const signer = { ...identifyAnnotator(options, dataset), settling: settle };
    const { reviewer, kind } = signer;
    const queue = openHoldoutQueue(dataset);
    if (assign !== undefined || none) {
      const segment = findHeldOut(dataset, requireSegmentId(args.id));
      const { file } = saveAssignment(dataset, segment.id, signer, assign ?? null, queue);
      const { state } = queue.findStatus(segment, kind);
      return reportDecision(signer, { segment: segment.id, file, state });
    }

    const named = args.id === undefined ? undefined : findHeldOut(dataset, args.id);
    if (shouldOpenScreen(invocation) && !status && !next && !queue.isBarred(reviewer)) {
      const { openHoldout } = await import('../../tui/screens/annotation/holdout.js');
      return runStudio(invocation, (studio) => openHoldout(studio, settle, named?.id));
    }

    if (named || next) {
      if (next) queue.refuseBarred(reviewer);
      const { waiting } = queue.listFor(signer);
      return showSegments(dataset, queue, signer, {
        segments: named ? [named] : waiting.slice(0, next),
        waiting: waiting.length,
        usage: 'mine holdout SEGMENT --assign SITUATION, or --none',
      });
    }

    const report = holdoutReport(dataset, kind);
    return {
      data: report,
      render: () => [
        ...renderHoldoutReport(report),
        ...(queue.isBarred(reviewer) ? ['', describeBarredReviewer(reviewer)] : []),
      ],
    };
  },
});

function drawSample(dataset: Dataset, options: Values<typeof holdoutFlags>): CommandResult {
  const sample = drawHoldout(dataset, { ...options, kind: options.model ? 'model' : 'person' });
  return {
    data: { file: holdoutSampleFile, ...sample },
    render: () => [
      ...renderHoldoutSample({ ...sample, size: sample.segments.length }),
      `It is in ${holdoutSampleFile}, and \`paranoia mine cluster\` leaves it out.`,
    ],
  };
}

function requireSegmentId(id: string | undefined): string {
  if (id !== undefined) return id;
  const hint = 'Give its id first. --next shows what waits for you.';
  throw new InputError({ message: 'a decision needs a segment', hint });
}

function reportDecision(
  { reviewer, kind }: Signer,
  saved: { segment: string; file: string; state: string },
): CommandResult {
  const caveat = kind === 'model' ? " as a model's, which never counts as a person's" : '';
  const summary = `Saved in ${saved.file}${caveat}. ${saved.segment}: ${saved.state.replace('_', ' ')}.`;
  return { data: { ...saved, reviewer, kind }, render: () => [summary] };
}

/** Shows whole segments with the opinions that this reviewer may read, and `usage` for deciding. */
function showSegments<Opinion extends Code | Assignment>(
  dataset: Dataset,
  queue: SegmentQueue<Opinion>,
  { reviewer, kind, settling }: Signer,
  page: { segments: SegmentInfo[]; waiting: number; usage: string },
): CommandResult {
  const { waiting, usage } = page;
  const segments = page.segments.map((info) => ({
    ...readSegment(dataset, info.id),
    flags: getFlags(dataset, info.id),
    opinions: queue.listVisible(info, { reviewer, kind }),
  }));
  return {
    data: { reviewer, kind, waiting, segments },
    render: () => [
      ...segments.flatMap((segment) => [
        styled('bold', `${segment.id}  ${segment.format}`),
        ...renderFlags(segment.flags),
        ...segment.opinions.map(renderOpinion),
        '',
        ...renderSegment(segment, segment.flags),
        '',
      ]),
      `${plural(waiting, 'segment waits', 'segments wait')} for ${reviewer}.`,
      waiting && `To decide: paranoia ${usage}${settling ? ', with --settle' : ''}`,
    ],
  };
}
