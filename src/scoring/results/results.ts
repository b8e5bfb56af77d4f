// Reads the results of the runs and outcomes tables that a user names.
import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { peekAgent } from '../../dataset/matrix.js';
import { findPairView } from '../../dataset/pair/view.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { findVersion } from '../../dataset/releases.js';
import { openRun, type Run } from '../../dataset/runs.js';
import { hashParts } from '../../episodes/pair-hashes.js';
import {
  findVersionConflict,
  toShortId,
  type EpisodeIdentity,
} from '../../episodes/stored/pooling.js';
import { formatPairList } from '../../episodes/stored/versions.js';
import { findDefaultJudge, hashGrading } from '../../judge/verdicts.js';
import { groupBy, union } from '../../platform/collections.js';
import { didYouMean, InputError } from '../../platform/errors.js';
import { globMatcher } from '../../platform/paths.js';
import { findJudgeMismatch, getJudgeVersion, wasPlayed, type Results } from '../outcome.js';
import { readRuns } from './from-runs.js';
import { joinOutcomeRows, listJudgesInRows } from './from-tables.js';
import { poolResults, type Unpooled } from './pooling.js';
import { readOutcomeRows } from './table-format.js';

export interface ResultOptions {
  /** By default, the only model judge that has given verdicts, or else `rules`. Runs that have only labels are scored by their consensus. */
  judge?: string;
  /** Keeps only these agents. */
  agents?: string[];
  /** Keeps only the pairs that match one of these globs, or are in a repository of that name. */
  pairs?: string[];
}

/** Opens the runs and reads the tables among `sources`. */
export function openSources(dataset: Dataset | undefined, sources: string[]) {
  const isTable = (name: string) => existsSync(name) && !statSync(name).isDirectory();
  const absent = sources.find((name) => /\.[ct]sv$/i.test(name) && !existsSync(name));
  if (absent) throw new InputError({ file: absent, message: 'no such file' });
  const tables = new Map(sources.filter(isTable).map((file) => [resolve(file), file]));
  return {
    runs: sources.filter((name) => !isTable(name)).map((name) => openRun(dataset, name)),
    rows: [...tables.values()].flatMap(readOutcomeRows),
  };
}

/** Finds the default judge of these runs and tables, unless that is `rules`. */
export function findSourcesJudge(
  { runs, rows }: ReturnType<typeof openSources>,
  dataset?: Dataset,
): string | undefined {
  const judge = findDefaultJudge(runs, dataset, listJudgesInRows(rows));
  return judge === 'rules' ? undefined : judge;
}

function identifyVersion(pair: Pair, judge: string): EpisodeIdentity {
  const hashes = hashParts(pair);
  const task_hash = toShortId(hashes.task);
  return { pair_hash: pair.hash, task_hash, grading_hash: hashGrading(hashes, judge) };
}

/** A table from release 0.1.0 has only content hashes. The dataset may know the other hashes. */
function completeHashes(dataset: Dataset, { items, judge }: Unpooled): void {
  const incomplete = items
    .map(({ outcome }) => outcome)
    .filter(({ pair_hash, slot_id, task_hash }) => pair_hash && !slot_id && !task_hash);
  const versions = groupBy(incomplete, ({ pair, pair_hash }) => `${pair} ${pair_hash}`);
  for (const same of versions.values()) {
    const { pair: id = '', pair_hash = '' } = same[0] ?? {};
    const pair = loadPairOnce(dataset, id).pair && findVersion(dataset, id, pair_hash);
    const identity = pair && identifyVersion(pair, judge);
    for (const outcome of same) Object.assign(outcome, identity);
  }
}

/** A table cannot be graded again, so the reader is told which of its pairs have changed since. */
function describeOutdatedRows(dataset: Dataset, { items, judge }: Unpooled): string[] {
  const rows = items.filter(({ outcome }) => !outcome.stored && outcome.pair_hash);
  return [...groupBy(rows, ({ source }) => source)].flatMap(([source, own]) => {
    const changed = [...groupBy(own, ({ outcome }) => outcome.pair)].filter(([id, ofPair]) => {
      const { pair } = loadPairOnce(dataset, id);
      return ofPair.some(({ outcome }) => {
        const view = pair && wasPlayed(outcome) && findPairView(pair, outcome.variant);
        return view && findVersionConflict(outcome, identifyVersion(view, judge));
      });
    });
    if (!changed.length) return [];
    return `${formatPairList(changed.map(([id]) => id))} changed since ${basename(source)} was written, so its results are those of the earlier version.`;
  });
}

function joinSources(runs: Unpooled, tables: Unpooled): Unpooled {
  const mismatch = findJudgeMismatch(getJudgeVersion(runs), getJudgeVersion(tables));
  if (mismatch) {
    throw new InputError({
      message: `${runs.runs.join(', ')} has verdicts by ${mismatch[0]}, but ${tables.runs.join(', ')} by ${mismatch[1]}`,
      hint: 'Score them one at a time, or write the table again under the same judge.',
    });
  }
  return { ...runs, runs: [...runs.runs, ...tables.runs], items: [...runs.items, ...tables.items] };
}

function readSources(dataset: Dataset | undefined, sources: string[], named?: string): Unpooled {
  const opened = openSources(dataset, sources);
  const judge = named ?? findSourcesJudge(opened, dataset);
  const tables = opened.rows.length ? joinOutcomeRows(opened.rows, judge) : undefined;
  if (tables && dataset) completeHashes(dataset, tables);
  if (tables && !opened.runs.length) return tables;
  const runs = readRuns(opened.runs, judge ?? 'rules', dataset);
  for (const [agent, own] of groupBy(runs.items, ({ outcome }) => outcome.agent)) {
    const group = dataset && peekAgent(dataset.config, agent)?.group;
    if (typeof group === 'string') for (const { outcome } of own) outcome.group = group;
  }
  return tables ? joinSources(runs, tables) : runs;
}

/** Reads runs, by their names or folders, and outcomes tables. Each episode counts once. */
export function readResults(
  dataset: Dataset | undefined,
  sources: string[],
  { judge, agents, pairs }: ResultOptions = {},
): Results {
  const all = readSources(dataset, sources, judge);
  const known = union(all.items.map(({ outcome }) => outcome.agent));
  const unknown = agents?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, known, `The agents are ${known.join(', ')}.`);
    throw new InputError({ message: `no episode is by "${unknown}"`, hint });
  }
  const isWanted = pairs ? globMatcher(pairs.flatMap((glob) => [glob, `${glob}/*`])) : () => true;
  const items = all.items.filter(
    ({ outcome }) => (agents ?? known).includes(outcome.agent) && isWanted(outcome.pair),
  );
  if (pairs && !items.length)
    throw new InputError({ message: `no pair matches ${pairs.join(', ')}` });
  const outdated = dataset ? describeOutdatedRows(dataset, { ...all, items }) : [];
  return poolResults({ ...all, items, problems: [...all.problems, ...outdated] });
}

/** Reads runs that are already open, with the same default judge as `readResults`. */
export const readRunResults = (runs: Run[], judge?: string, dataset?: Dataset): Results =>
  poolResults(readRuns(runs, judge ?? findDefaultJudge(runs, dataset), dataset));
