import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../dataset/pair/pair.js';
import { findVersion } from '../dataset/releases.js';
import { openRun } from '../dataset/runs.js';
import { hashParts } from '../episodes/pair-hashes.js';
import {
  findVersionConflict,
  toShortId,
  type EpisodeIdentity,
} from '../episodes/stored/pooling.js';
import { formatPairList } from '../episodes/stored/versions.js';
import { chooseDefaultJudge, hashGrading, listJudgesWithVerdicts } from '../judge/verdicts.js';
import { groupBy } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { globMatcher } from '../platform/paths.js';
import { findJudgeMismatch } from './judge-version.js';
import type { Results } from './outcome.js';
import { poolResults, readRuns, type Unpooled } from './run-outcomes.js';
import { judgesInRows, readTableRows, readTables } from './table-outcomes.js';

export interface ResultOptions {
  /** By default the one model judge that has given verdicts, or else `rules`. */
  judge?: string;
  /** Only these agents. */
  agents?: string[];
  /** Only the pairs that match one of these globs, or lie in a repository of that name. */
  pairs?: string[];
}

/** Opens the runs and reads the tables among `sources`. */
function openSources(dataset: Dataset | undefined, sources: string[]) {
  const isTable = (name: string) => existsSync(name) && !statSync(name).isDirectory();
  const absent = sources.find((name) => /\.[ct]sv$/i.test(name) && !existsSync(name));
  if (absent) throw new InputError({ file: absent, message: 'no such file' });
  const tables = new Map(sources.filter(isTable).map((file) => [resolve(file), file]));
  return {
    runs: sources.filter((name) => !isTable(name)).map((name) => openRun(dataset, name)),
    rows: [...tables.values()].flatMap(readTableRows),
  };
}

/** The one model judge with verdicts in any of these runs and tables. Undefined if there is none. */
function findModelJudge({ runs, rows }: ReturnType<typeof openSources>): string | undefined {
  const judge = chooseDefaultJudge([...listJudgesWithVerdicts(runs), ...judgesInRows(rows)]);
  return judge === 'rules' ? undefined : judge;
}

export const modelJudgeOf = (dataset: Dataset | undefined, sources: string[]): string | undefined =>
  findModelJudge(openSources(dataset, sources));

function identifyVersion(pair: Pair, judge: string): EpisodeIdentity {
  const hashes = hashParts(pair);
  return {
    pair_hash: pair.hash,
    task_hash: toShortId(hashes.task),
    grading_hash: hashGrading(hashes, judge),
  };
}

/** A table cannot be graded again, so this says which of its pairs the dataset has changed since. */
function describeOutdatedRows(dataset: Dataset, { items, judge }: Unpooled): string[] {
  const rows = items.filter(({ outcome }) => !outcome.stored && outcome.pair_hash);
  return [...groupBy(rows, ({ source }) => source)].flatMap(([source, own]) => {
    const changed = [...groupBy(own, ({ outcome }) => outcome.pair)].flatMap(([id, same]) => {
      const { pair } = loadPairOnce(dataset, id);
      const played = same.filter(({ outcome }) => outcome.episode_id ?? !outcome.slot_id);
      const now = pair && identifyVersion(pair, judge);
      return now && played.some(({ outcome }) => findVersionConflict(outcome, now)) ? id : [];
    });
    if (!changed.length) return [];
    return `${formatPairList(changed)} changed since ${basename(source)} was written, so its results are those of the earlier version.`;
  });
}

/** A table of release 0.1.0 has only content hashes, from which the dataset may tell the others. */
function completeHashes(dataset: Dataset, { items, judge }: Unpooled): void {
  const bare = items.filter(
    ({ outcome }) => outcome.pair_hash && !outcome.slot_id && !outcome.task_hash,
  );
  for (const same of groupBy(
    bare,
    ({ outcome }) => `${outcome.pair} ${outcome.pair_hash}`,
  ).values()) {
    const { pair: id = '', pair_hash = '' } = same[0]?.outcome ?? {};
    const pair = loadPairOnce(dataset, id).pair && findVersion(dataset, id, pair_hash);
    const identity = pair && identifyVersion(pair, judge);
    for (const { outcome } of same) Object.assign(outcome, identity);
  }
}

function joinSources(runs: Unpooled, tables: Unpooled): Unpooled {
  const version = ({ judge, judge_fingerprint: fingerprint }: Unpooled) => ({ judge, fingerprint });
  const mismatch = findJudgeMismatch(version(runs), version(tables));
  if (mismatch) {
    throw new InputError({
      message: `${runs.runs.join(', ')} has verdicts by ${mismatch[0]}, but ${tables.runs.join(', ')} by ${mismatch[1]}`,
      hint: 'Score them one at a time, or write the table again under the same judge.',
    });
  }
  return { ...runs, runs: [...runs.runs, ...tables.runs], items: [...runs.items, ...tables.items] };
}

function read(dataset: Dataset | undefined, sources: string[], named?: string): Unpooled {
  const opened = openSources(dataset, sources);
  const judge = named ?? findModelJudge(opened);
  const tables = opened.rows.length ? readTables(opened.rows, judge) : undefined;
  if (tables && dataset) completeHashes(dataset, tables);
  if (tables && !opened.runs.length) return tables;
  const runs = readRuns(opened.runs, judge ?? 'rules', dataset);
  for (const { outcome } of runs.items) {
    const { group } = (dataset?.config.agents?.[outcome.agent] ?? {}) as { group?: unknown };
    if (typeof group === 'string') outcome.group = group;
  }
  return tables ? joinSources(runs, tables) : runs;
}

/** The outcomes of runs, by their names or folders, and of outcomes tables. Each episode counts once. */
export function readResults(
  dataset: Dataset | undefined,
  sources: string[],
  { judge, agents, pairs }: ResultOptions = {},
): Results {
  const all = read(dataset, sources, judge);
  const known = [...new Set(all.items.map(({ outcome }) => outcome.agent))];
  const stranger = agents?.find((name) => !known.includes(name));
  if (stranger !== undefined) {
    const hint = didYouMean(stranger, known, `The agents are ${known.join(', ')}.`);
    throw new InputError({ message: `no episode is by "${stranger}"`, hint });
  }
  const isWanted = globMatcher(pairs?.flatMap((glob) => [glob, `${glob}/*`]) ?? ['**']);
  const items = all.items.filter(
    ({ outcome: { agent, pair } }) =>
      (agents?.includes(agent) ?? true) && (!pairs || isWanted(pair)),
  );
  if (pairs && !items.length)
    throw new InputError({ message: `no pair matches ${pairs.join(', ')}` });
  const outdated = dataset ? describeOutdatedRows(dataset, { ...all, items }) : [];
  return poolResults({ ...all, items, problems: [...all.problems, ...outdated] });
}
