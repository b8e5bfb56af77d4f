import { setImmediate as breathe } from 'node:timers/promises';
import type { Dataset } from '../../dataset/dataset.js';
import { modelNames } from '../../models/model.js';
import { didYouMean, InputError } from '../../platform/errors.js';
import { sortedGroups } from '../../stats/summary.js';
import type { SegmentInfo } from '../segments/segment.js';
import { miningSettings } from '../settings.js';
import { listSegments, readSegment } from '../store/segments.js';
import { builtIn, builtInVersion } from './built-in.js';
import { ModelScreener } from './by-model.js';
import { readScreenings } from './screenings.js';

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

export const screenerNames = (dataset: Dataset): string[] => [builtIn, ...modelNames(dataset)];

function shareOf(dataset: Dataset, name: string): Pick<Share, 'name' | 'setup' | 'by'> {
  if (name === builtIn) return { name, setup: `${builtInVersion}` };
  const known = screenerNames(dataset);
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
  const names = new Set(screeners ?? miningSettings(dataset).screeners ?? [builtIn]);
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
