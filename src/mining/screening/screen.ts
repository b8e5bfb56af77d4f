import { setImmediate as breathe } from 'node:timers/promises';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { modelNames } from '../../models/model.js';
import { sortedGroups } from '../../platform/collections.js';
import { didYouMean, EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { inParallel } from '../../platform/pool.js';
import { plural } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import { openScrubbedDataset } from '../importing/import-logs.js';
import type { SegmentInfo } from '../segments.js';
import { listSegments, readSegment } from '../store/segments.js';
import { readMiningSettings, withStoreLock } from '../store/state.js';
import { builtInScreener, builtInVersion, screenBuiltIn } from './built-in/screener.js';
import { ModelScreener } from './model-screener.js';
import { addScreening, listCandidates, readScreenings } from './screenings.js';

/** One screener's share of the work. */
export interface Share {
  name: string;
  setup: string;
  /** Absent for the built-in screener. */
  by?: ModelScreener;
  /** The ids of the segments that it has yet to see. */
  pending: Set<string>;
  /** An estimate, for all of those. */
  tokens: number;
}

export interface Agenda {
  /** Sessions come in an order that is as good as random, so a budget buys a fair sample. */
  segments: SegmentInfo[];
  shares: Share[];
}

export const listScreenerNames = (dataset: Dataset): string[] => [
  builtInScreener,
  ...modelNames(dataset),
];

function shareOf(dataset: Dataset, name: string): Pick<Share, 'name' | 'setup' | 'by'> {
  if (name === builtInScreener) return { name, setup: `${builtInVersion}` };
  const known = listScreenerNames(dataset);
  if (!known.includes(name)) {
    const wayOut = `It takes ${known.join(', ')}, or another model that you add to paranoia.yaml.`;
    throw new InputError({
      message: `unknown screener "${name}"`,
      hint: didYouMean(name, known, wayOut),
    });
  }
  const by = new ModelScreener(dataset, name);
  return { name, setup: by.setup, by };
}

export async function agendaOf(
  dataset: Dataset,
  { screeners, signal }: { screeners?: string[]; signal?: AbortSignal },
): Promise<Agenda> {
  const segments = sortedGroups(listSegments(dataset), ({ session }) => session).flat();
  if (!segments.length) {
    const hint = 'Import some with `paranoia mine import PATH`, or try `--samples`.';
    throw new InputError({ message: 'there are no logs to screen', hint });
  }
  const done = readScreenings(dataset);
  const names = new Set(screeners ?? readMiningSettings(dataset).screeners ?? [builtInScreener]);
  const shares = [...names].map((name): Share => {
    const share = shareOf(dataset, name);
    const pending = new Set(segments.map(({ id }) => id));
    for (const { screener, setup, segment } of done)
      if (screener === name && setup === share.setup) pending.delete(segment);
    return { ...share, pending, tokens: 0 };
  });
  for (const { id } of segments) {
    const sending = shares.filter(({ by, pending }) => by && pending.has(id));
    if (sending.length) await breathe(undefined, { signal });
    for (const share of sending) share.tokens += share.by?.estimate(readSegment(dataset, id)) ?? 0;
  }
  return { segments, shares };
}

export interface ScreenPlan {
  segments: number;
  screeners: {
    name: string;
    pending: number;
    /** Null for the built-in screener, which sends nothing. */
    sends: { endpoint: string; model: string; tokens: number } | null;
  }[];
}

/** What screening would do, and what it would send where. It sends nothing. */
export async function planScreening(
  dataset: Dataset,
  options: Parameters<typeof agendaOf>[1] = {},
): Promise<ScreenPlan> {
  const { segments, shares } = await agendaOf(dataset, options);
  return {
    segments: segments.length,
    screeners: shares.map(({ name, pending, by, tokens }) => ({
      name,
      pending: pending.size,
      sends: by ? { endpoint: by.model.url, model: by.model.model, tokens } : null,
    })),
  };
}

export interface ScreenOptions {
  /** By default those of mining/settings.yaml, or else the built-in one. */
  screeners?: string[];
  /** Tokens, for all models together. A segment that would pass it is not begun. */
  budget?: number;
  jobs?: number;
  signal?: AbortSignal;
  onStep?: (message: string) => void;
  onNotice?: (message: string) => void;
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
    tokens: { input: number; output: number };
    /** Why it left the rest, if it did. */
    stopped: 'budget' | 'failures' | null;
  }[];
  failures: { screener: string; segment: string; reason: string }[];
}

/** After this many failures in a row, a model is asked no more. */
const longestStreak = 5;

/** Works through an agenda, and stores each answer as it comes. */
class Sitting {
  readonly failures: Screened['failures'] = [];
  readonly stopped = new Map<Share, 'budget' | 'failures'>();
  private readonly streaks = new Map<Share, number>();
  /** Estimates: for requests under way, and for those whose server reported no usage. */
  private reserved = 0;

  constructor(
    private readonly dataset: Dataset,
    private readonly agenda: Agenda,
    private readonly options: ScreenOptions,
  ) {}

  async screen(share: Share, { id, hash }: SegmentInfo): Promise<void> {
    if (this.stopped.has(share)) return;
    const { budget = Infinity, signal } = this.options;
    const { name: screener, setup, by } = share;
    const task = readSegment(this.dataset, id);
    const cost = by?.estimate(task) ?? 0;
    const spent = sum(this.agenda.shares.flatMap((each) => Object.values(tokensOf(each))));
    if (by && spent + this.reserved + cost > budget) {
      this.stopped.set(share, 'budget');
      return;
    }
    this.reserved += cost;
    try {
      const flags = by ? await by.screen(task) : screenBuiltIn(task);
      addScreening(this.dataset, { screener, setup, segment: id, hash, flags });
      share.pending.delete(id);
      this.streaks.delete(share);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof EnvironmentError)) throw error;
      this.failures.push({ screener, segment: id, reason: errorMessage(error) });
      const streak = (this.streaks.get(share) ?? 0) + 1;
      this.streaks.set(share, streak);
      if (streak >= longestStreak) this.stopped.set(share, 'failures');
    }
    if (by?.tokens.input) this.reserved -= cost;
  }
}

const tokensOf = ({ by }: Share) => by?.tokens ?? { input: 0, output: 0 };

async function screenLocked(dataset: Dataset, options: ScreenOptions): Promise<Screened> {
  const { jobs = 4, budget, signal, onStep, onNotice, onProgress } = options;
  const agenda = await agendaOf(dataset, options);
  const { segments, shares } = agenda;
  for (const { by, pending, tokens } of shares.filter((share) => share.pending.size)) {
    const most = budget !== undefined && budget < tokens ? `, or ${budget} by the budget` : '';
    const sends = `the requests, commands, edits and outputs of ${plural(pending.size, 'de-identified segment')} (about ${tokens} tokens${most})`;
    by?.open({ sends, signal, onStep, onNotice });
  }

  const sitting = new Sitting(dataset, agenda, options);
  const work = segments.flatMap((segment) =>
    shares.filter(({ pending }) => pending.has(segment.id)).map((share) => ({ share, segment })),
  );
  let done = 0;
  await inParallel(work, jobs, async ({ share, segment }) => {
    await breathe(undefined, { signal });
    await sitting.screen(share, segment);
    onProgress?.({ done: ++done, total: work.length });
  });

  const flagged = readScreenings(dataset).filter(({ flags }) => flags.length);
  return {
    segments: segments.length,
    candidates: listCandidates(dataset).length,
    screeners: shares.map((share) => ({
      name: share.name,
      screened: segments.length - share.pending.size,
      flagged: flagged.filter(({ screener }) => screener === share.name).length,
      pending: share.pending.size,
      tokens: tokensOf(share),
      stopped: sitting.stopped.get(share) ?? null,
    })),
    failures: sitting.failures,
  };
}

/** Has each screener look at the segments that it has not seen. The same call resumes it. */
export async function screenSegments(
  given: Dataset,
  options: ScreenOptions = {},
): Promise<Screened> {
  if (options.screeners?.length === 0) throw new InputError({ message: 'no screener is named' });
  await openScrubbedDataset(given, options);
  return withStoreLock(given, () => screenLocked(openDataset(given.root), options));
}
