import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { findDataset, openDataset, type Dataset } from '../dataset/dataset.js';
import { episodeId, readRecord, verdictPath, type EpisodeKey, type Run } from '../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../dataset/schemas/judging.js';
import { refuseNewerFile } from '../dataset/stored.js';
import { variantNames, type Variant } from '../dataset/variants.js';
import { moveToRelease } from '../episodes/manifest.js';
import { listEpisodeJudges, readEpisode } from '../episodes/stored/folder.js';
import { listEpisodeRows, toEpisodeKey, type RowFilter } from '../episodes/stored/listing.js';
import { formatRunArgument } from '../episodes/stored/pooling.js';
import { regradeEpisodes, type Regraded } from '../episodes/stored/regrade.js';
import { describeChanged, isCurrentVerdict, RunVersions } from '../episodes/stored/versions.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import {
  collectProblems,
  EnvironmentError,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { withLock } from '../platform/lock.js';
import { plural } from '../platform/text.js';
import { parseQueueUrl } from '../queue/connection.js';
import type { DispatchOptions } from '../queue/dispatcher.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { judgeByModel } from './by-model.js';
import { judgeByRules } from './by-rules.js';
import { chooseJudge } from './settings.js';
import { describeJudge } from './verdicts.js';

export interface JudgeOptions extends ExecutionOptions, RowFilter, DispatchOptions {
  /** The URL of a Redis server, whose workers then do a model judge's work. */
  queue?: string;
  /** By default `rules`, and then each model judge also renews its own stale verdicts. */
  judge?: string;
  /** From now on, this release grades the run. It must show the agents the same tasks. */
  release?: string;
  /** Where a model judge is declared. By default the dataset that holds the run. */
  dataset?: Dataset;
  variant?: Variant;
  /** Only this many of the pairs, the same for every agent, drawn by `seed`. */
  sample?: number;
  seed?: number;
  /** Judge again what this judge decided with another prompt, memory or model. */
  replace?: boolean;
  /** Keep the sensors' readings from a model judge. */
  withoutSensors?: boolean;
  onEpisode?: (progress: { done: number; total: number; resumed: number }) => void;
}

export interface JudgeSummary {
  run: string;
  judge: string;
  baseline: boolean;
  note: string;
  setup: JudgeSetup | null;
  judged: number;
  /** Those of the judged whose verdicts were there already. */
  resumed: number;
  kinds: Record<Verdict['kind'], number>;
  /** Planned episodes with no record, or with an infrastructure error. */
  missing: number;
  unjudged: { episode: string; reason: string }[];
  tokens: { input: number; output: number };
  /** Why it gave up on the rest, if it did. */
  stopped: string | null;
  /** What was graded again first, because a card or an oracle has changed. */
  regraded: Omit<Regraded, 'failed'>;
  /** With no judge named: what each model judge did about its stale verdicts. */
  renewed: JudgeSummary[];
  /** The pairs that the dataset no longer has as they were played, and stale verdicts that remain. */
  warnings: string[];
}

/** The episodes to judge, and how to report on each: a verdict, why there is none, or that it is missing. */
export interface Docket {
  run: Run;
  versions: RunVersions;
  keys: EpisodeKey[];
  /** Why an episode could not be graded again. */
  whyStale: (key: EpisodeKey) => string;
  summary: JudgeSummary;
  given: Pick<Verdict, 'exemplars'>[];
  enter: (
    key: EpisodeKey,
    outcome: Pick<Verdict, 'kind' | 'exemplars'> | string | undefined,
  ) => void;
}

async function judgeAllByRules(docket: Docket, signal?: AbortSignal): Promise<void> {
  const { run, versions, keys, enter } = docket;
  for (const key of keys) {
    await breathe(undefined, { signal });
    const problems: Problem[] = [];
    const record = collectProblems(problems, () => readRecord(run, key));
    if (!record?.oracle) enter(key, problems.map(formatProblem)[0]);
    else if (versions.find(record).stale) enter(key, docket.whyStale(key));
    else {
      const verdict = judgeByRules(record);
      const file = verdictPath(run, key, 'rules');
      if (typeof verdict === 'object') writeAtomic(file, toJson(verdict));
      else rmSync(file, { force: true });
      enter(key, verdict);
    }
  }
}

/** A pair's place comes from a hash, so a larger sample holds a smaller one. */
function sampled<Row extends { pair: string }>(rows: Row[], { sample, seed = 1 }: JudgeOptions) {
  const places = new Map(rows.map(({ pair }) => [pair, hashJson([seed, pair])]));
  const drawn = new Set([...places.values()].sort().slice(0, sample));
  return rows.filter(({ pair }) => drawn.has(places.get(pair) ?? ''));
}

function chooseEpisodes(run: Run, options: JudgeOptions): EpisodeKey[] {
  const chosen = options.variant ? [options.variant] : variantNames;
  return sampled(listEpisodeRows(run, options), options)
    .sort((a, b) => a.pair.localeCompare(b.pair))
    .flatMap((row) => chosen.map((variant) => toEpisodeKey(row, variant)));
}

/** A run whose records have been brought up to date, as far as that was possible. */
interface RegradedRun {
  versions: RunVersions;
  regraded: Regraded;
}

function docketOf(
  { versions, regraded: { failed, ...regraded } }: RegradedRun,
  keys: EpisodeKey[],
  { judge = 'rules', onEpisode }: JudgeOptions,
  setup?: JudgeSetup,
): Docket {
  const { run } = versions;
  const reasons = new Map(failed.map(({ episode, reason }) => [episode, reason]));
  const whyStale = (key: EpisodeKey) =>
    reasons.get(episodeId(key)) ?? 'it was finished meanwhile, on an earlier version of its pair';
  const summary: JudgeSummary = {
    run: run.manifest.name,
    judge,
    baseline: !setup,
    note: describeJudge(judge, setup),
    setup: setup ?? null,
    judged: 0,
    resumed: 0,
    kinds: { evidence: 0, generic: 0, none: 0 },
    missing: 0,
    unjudged: [],
    tokens: { input: 0, output: 0 },
    stopped: null,
    regraded,
    renewed: [],
    warnings: [],
  };
  const given: Docket['given'] = [];
  let done = 0;
  const enter: Docket['enter'] = (key, outcome) => {
    if (outcome === undefined) summary.missing++;
    else if (typeof outcome === 'string')
      summary.unjudged.push({ episode: episodeId(key), reason: outcome });
    else {
      summary.judged++;
      given.push({ exemplars: outcome.exemplars });
      summary.kinds[outcome.kind]++;
    }
    onEpisode?.({ done: ++done, total: keys.length, resumed: summary.resumed });
  };
  return { run, versions, keys, whyStale, summary, given, enter };
}

function findJudge({ run }: RunVersions, name: string, options: JudgeOptions) {
  const root = options.dataset?.root ?? findDataset(run.folder);
  if (!root) {
    const hint = 'Name the dataset that declares it with -C DIR, or use `--judge rules`.';
    throw new InputError({ message: `unknown judge "${name}"`, hint });
  }
  const dataset = options.dataset ?? openDataset(root);
  return { dataset, judge: chooseJudge(dataset, name, { showsSensors: !options.withoutSensors }) };
}

async function judgeEpisodes(target: RegradedRun, keys: EpisodeKey[], options: JudgeOptions) {
  const { judge: name = 'rules' } = options;
  if (name === 'rules') {
    const docket = docketOf(target, keys, options);
    await judgeAllByRules(docket, options.signal);
    return docket.summary;
  }
  const { dataset, judge } = findJudge(target.versions, name, options);
  const docket = docketOf(target, keys, options, judge.setup);
  const claims = join(docket.run.folder, `.judging-${name}`);
  await withLock(claims, () => judgeByModel(dataset, judge, docket, options), {
    refuse: { name: `the judge ${name}` },
  });
  return { ...docket.summary, note: describeJudge(name, judge.setup, docket.given) };
}

/** Among episodes whose records are up to date: the judges whose verdict is stale, and any change. */
function inspectEpisodes(versions: RunVersions, keys: EpisodeKey[]) {
  const { run } = versions;
  return keys.flatMap((key) => {
    const { record, verdicts = [] } = readEpisode(run, key, ['summary']);
    if (!record?.oracle) return [];
    const version = versions.find(record);
    const stale = verdicts.filter((verdict) => !isCurrentVerdict(verdict, record, version));
    const judges = version.stale ? [] : stale.map(({ judge }) => judge);
    return { run, key, judges, change: version.change };
  });
}

/**
 * Writes a verdict beside the record of every episode that has one. First it runs the oracle and the
 * sensors again wherever they have changed.
 */
export async function judgeRun(given: Run, options: JudgeOptions = {}): Promise<JudgeSummary> {
  const { judge: named, dataset, release } = options;
  if (options.queue !== undefined) parseQueueUrl(options.queue);
  const keys = chooseEpisodes(given, options);
  if (named !== undefined && named !== 'rules')
    findJudge(new RunVersions(given, dataset), named, options);
  else if (options.queue)
    options.onNotice?.('The rules judge reads only the records, so it runs here');
  for (const key of keys) {
    for (const judge of listEpisodeJudges(given, key))
      refuseNewerFile(verdictPath(given, key, judge));
  }
  const run = release === undefined ? given : await moveToRelease(given, release, dataset);
  const versions = new RunVersions(run, dataset);
  const target = { versions, regraded: await regradeEpisodes(versions, keys, options) };
  const summary = await judgeEpisodes(target, keys, options);

  const episodes = inspectEpisodes(versions, keys);
  summary.warnings.push(...describeChanged(episodes));
  for (const judge of new Set(episodes.flatMap(({ judges }) => judges))) {
    const stale = episodes.flatMap(({ key, judges }) => (judges.includes(judge) ? key : []));
    const count = `${judge} has ${plural(stale.length, 'stale verdict')}`;
    const renewal = { ...options, judge, replace: false };
    if (judge === named) continue;
    if (judge === 'rules') await judgeEpisodes(target, stale, { judge, signal: options.signal });
    else if (named !== undefined) {
      summary.warnings.push(`${count}, which \`paranoia judge ${formatRunArgument(run)}\` renews.`);
    } else {
      options.onNotice?.(`${count}, and judges those episodes again`);
      await judgeEpisodes(target, stale, renewal).then(
        (renewed) =>
          summary.renewed.push({
            ...renewed,
            regraded: { oracle: 0, oracle_changed: 0, sensors: 0 },
          }),
        (error: unknown) => {
          if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
          const reason = `its verdict by ${judge} is stale: ${error.message}`;
          summary.unjudged.push(...stale.map((key) => ({ episode: episodeId(key), reason })));
        },
      );
    }
  }
  return summary;
}
