// Screening reads each imported segment and flags those that may show defensive work. A screener is
// either the built-in one or a model.
import { setImmediate } from 'node:timers/promises';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { OverBudgetError, TokenBudget } from '../../models/budget.js';
import type { TokenTotal } from '../../models/cost.js';
import { ReplyError } from '../../models/chat.js';
import { modelNames } from '../../models/model.js';
import { ContextOverflowError } from '../../models/transport.js';
import { sortedGroups } from '../../platform/collections.js';
import { didYouMean, EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { inParallel } from '../../platform/pool.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { plural } from '../../platform/text.js';
import { openScrubbedDataset } from '../importing/import-logs.js';
import type { Segment } from '../segments.js';
import { getAdditions, listSegments, readSegment } from '../store/segments.js';
import { readMiningSettings, withStoreLock } from '../store/state.js';
import { builtInScreener, builtInVersion, screenBuiltIn } from './built-in/screener.js';
import { ModelScreener } from './model-screener.js';
import { addScreening, listCandidates, readScreenings } from './screenings.js';

/** The work that one screener has to do. */
interface ScreenerJob {
  name: string;
  setup: string;
  /** The built-in screener has no model. */
  modelScreener?: ModelScreener;
  /** The ids of the segments that the screener has not read yet. */
  pending: Set<string>;
  /** The estimated tokens for all the pending segments. */
  tokens: number;
  failuresInRow: number;
  stopped: 'budget' | 'failures' | null;
}

export const listScreenerNames = (dataset: Dataset): string[] => [
  builtInScreener,
  ...modelNames(dataset),
];

/** Opens the screener of a model. The built-in screener needs no opening, and gives undefined. */
function openModelScreener(dataset: Dataset, name: string): ModelScreener | undefined {
  if (name === builtInScreener) return undefined;
  const known = listScreenerNames(dataset);
  if (known.includes(name)) return new ModelScreener(dataset, name);
  const choices = `It takes ${known.join(', ')}, or another model that you add to paranoia.yaml.`;
  const hint = didYouMean(name, known, choices);
  throw new InputError({ message: `unknown screener "${name}"`, hint });
}

type PlanOptions = Pick<ScreenOptions, 'screeners' | 'signal'>;

async function findPendingWork(dataset: Dataset, options: PlanOptions) {
  // Sessions are sorted by their hashed ids, so a run that a budget cuts short is a fair sample.
  const segments = sortedGroups(listSegments(dataset), ({ session }) => session).flat();
  if (!segments.length) {
    const hint = 'Import some with `paranoia mine import PATH`, or try `--samples`.';
    throw new InputError({ message: 'there are no logs to screen', hint });
  }
  const done = readScreenings(dataset);
  const names = new Set(
    options.screeners ?? readMiningSettings(dataset).screeners ?? [builtInScreener],
  );
  const screeners = [...names].map((name): ScreenerJob => {
    const modelScreener = openModelScreener(dataset, name);
    const setup = modelScreener?.setup ?? `${builtInVersion}`;
    const pending = new Set(segments.map(({ id }) => id));
    for (const each of done)
      if (each.screener === name && each.setup === setup) pending.delete(each.segment);
    return { name, setup, modelScreener, pending, tokens: 0, failuresInRow: 0, stopped: null };
  });
  for (const { id } of segments) {
    for (const screener of screeners) {
      if (!screener.modelScreener || !screener.pending.has(id)) continue;
      await setImmediate(undefined, { signal: options.signal });
      screener.tokens += screener.modelScreener.estimateTokens(readSegment(dataset, id));
    }
  }
  return { segments, screeners };
}

export interface ScreenPlan {
  segments: number;
  screeners: {
    name: string;
    pending: number;
    /** This is null for the built-in screener, which sends nothing. */
    sends: { endpoint: string; model: string; tokens: number } | null;
  }[];
}

/** Reports what screening would do, and how much it would send where. It sends nothing itself. */
export async function planScreening(
  dataset: Dataset,
  options: PlanOptions = {},
): Promise<ScreenPlan> {
  const { segments, screeners } = await findPendingWork(dataset, options);
  return {
    segments: segments.length,
    screeners: screeners.map(({ name, pending, modelScreener, tokens }) => {
      const model = modelScreener?.model;
      const sends = model ? { endpoint: model.url, model: model.model, tokens } : null;
      return { name, pending: pending.size, sends };
    }),
  };
}

export interface ScreenOptions extends ProgressOptions {
  /** The default is the list in mining/settings.yaml, or else the built-in screener. */
  screeners?: string[];
  /** The most tokens for all models together. No request is sent that could exceed it. */
  budget?: number;
  jobs?: number;
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface Screened {
  segments: number;
  candidates: number;
  screeners: {
    name: string;
    screened: number;
    flagged: number;
    pending: number;
    tokens: TokenTotal;
    /** Why the screener stopped before the end, if it did. */
    stopped: 'budget' | 'failures' | null;
  }[];
  failures: { screener: string; segment: string; reason: string }[];
}

/** After this many failures in a row, a model is not asked again. */
const maxFailuresInRow = 5;

async function screenUnderLock(dataset: Dataset, options: ScreenOptions): Promise<Screened> {
  const { jobs = 4, budget = Infinity, signal, onStep, onNotice, onProgress } = options;
  const { segments, screeners } = await findPendingWork(dataset, options);
  for (const { modelScreener, pending, tokens } of screeners) {
    if (!pending.size) continue;
    const limit = budget < tokens ? `, or ${budget} by the budget` : '';
    const sends = `the requests, commands, edits and outputs of ${plural(pending.size, 'de-identified segment')} (about ${tokens} tokens${limit})`;
    modelScreener?.connect({ sends, signal, onStep, onNotice });
  }

  const failures: Screened['failures'] = [];
  const tokenBudget = budget < Infinity ? new TokenBudget(budget) : undefined;

  /** Screens a segment, and stores the result at once. */
  async function screen(job: ScreenerJob, segment: Segment): Promise<void> {
    const { name: screener, setup, modelScreener } = job;
    const { id, hash } = segment;
    try {
      // A segment takes several requests if it is long, and half of them would be of no use.
      if (
        tokenBudget &&
        modelScreener &&
        modelScreener.estimateTokens(segment) > tokenBudget.unspent
      ) {
        throw new OverBudgetError();
      }
      const flags = modelScreener
        ? await modelScreener.screen(segment, tokenBudget)
        : screenBuiltIn(segment);
      const additions = getAdditions(dataset, id);
      addScreening(dataset, { screener, setup, segment: id, hash, additions, flags });
      job.pending.delete(id);
      job.failuresInRow = 0;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof EnvironmentError)) throw error;
      if (error instanceof OverBudgetError) {
        job.stopped = 'budget';
        return;
      }
      failures.push({ screener, segment: id, reason: errorMessage(error) });
      // Segments that a working model cannot read come first on each resume, and must not stop it.
      const isOwnFailure = error instanceof ReplyError || error instanceof ContextOverflowError;
      if (isOwnFailure && job.pending.size < segments.length) return;
      job.failuresInRow++;
      if (job.failuresInRow >= maxFailuresInRow) job.stopped = 'failures';
    }
  }

  const work = segments.flatMap((segment) =>
    screeners
      .filter(({ pending }) => pending.has(segment.id))
      .map((screener) => ({ screener, segment })),
  );
  let done = 0;
  await inParallel(work, jobs, async ({ screener, segment }) => {
    // The built-in screener never waits, so without this pause an abort could not arrive.
    await setImmediate(undefined, { signal });
    if (!screener.stopped) await screen(screener, readSegment(dataset, segment.id));
    onProgress?.({ done: ++done, total: work.length });
  });

  const flagged = readScreenings(dataset).filter(({ flags }) => flags.length);
  return {
    segments: segments.length,
    candidates: listCandidates(dataset).length,
    screeners: screeners.map((job) => ({
      name: job.name,
      screened: segments.length - job.pending.size,
      flagged: flagged.filter(({ screener }) => screener === job.name).length,
      pending: job.pending.size,
      tokens: job.modelScreener?.tokens ?? { input: 0, output: 0 },
      stopped: job.stopped,
    })),
    failures,
  };
}

/** Has each screener read the segments that it has not read yet. Call it again to resume. */
export async function screenSegments(
  dataset: Dataset,
  options: ScreenOptions = {},
): Promise<Screened> {
  if (options.screeners?.length === 0) throw new InputError({ message: 'no screener is named' });
  await openScrubbedDataset(dataset, options);
  return withStoreLock(dataset, () => screenUnderLock(openDataset(dataset.root), options));
}
