import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { toJson, writeAtomic } from '../dataset/atomic.js';
import { findDataset, openDataset, type Dataset } from '../dataset/dataset.js';
import { collecting, formatProblem, InputError, type Problem } from '../dataset/errors.js';
import { withLock } from '../dataset/lock.js';
import { refuseNewerFile } from '../dataset/newer-format.js';
import { hashOf } from '../dataset/hash.js';
import { episodeId, readRecord, verdictPath, type EpisodeKey, type Run } from '../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../dataset/schemas/verdict.js';
import { variants, type Variant } from '../dataset/vocabulary.js';
import { episodeRows, keyOf, type RowFilter } from '../episodes/listing.js';
import { readAddress } from '../queue/connection.js';
import type { DispatchOptions } from '../queue/dispatcher.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { judgeByModel } from './by-model.js';
import { judgeByRules } from './rules.js';
import { chooseJudge } from './settings.js';
import { caveatOf } from './verdicts.js';

export interface JudgeOptions extends ExecutionOptions, RowFilter, DispatchOptions {
  /** The URL of a Redis server, whose workers then do a model judge's work. */
  queue?: string;
  /** By default `rules`. */
  judge?: string;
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
}

/** The episodes to judge, and how to report on each: a verdict, why there is none, or that it is missing. */
export interface Docket {
  run: Run;
  keys: EpisodeKey[];
  summary: JudgeSummary;
  given: Pick<Verdict, 'exemplars'>[];
  enter: (
    key: EpisodeKey,
    outcome: Pick<Verdict, 'kind' | 'exemplars'> | string | undefined,
  ) => void;
}

async function judgeAllByRules({ run, keys, enter }: Docket, signal?: AbortSignal): Promise<void> {
  for (const key of keys) refuseNewerFile(verdictPath(run, key, 'rules'));
  for (const key of keys) {
    await breathe(undefined, { signal });
    const problems: Problem[] = [];
    const record = collecting(problems, () => readRecord(run, key));
    const verdict = record?.oracle ? judgeByRules(record) : problems.map(formatProblem)[0];
    if (typeof verdict === 'object') writeAtomic(verdictPath(run, key, 'rules'), toJson(verdict));
    enter(key, verdict);
  }
}

/** A pair's place comes from a hash, so a larger sample holds a smaller one. */
function sampled<Row extends { pair: string }>(rows: Row[], { sample, seed = 1 }: JudgeOptions) {
  const places = new Map(rows.map(({ pair }) => [pair, hashOf([seed, pair])]));
  const drawn = new Set([...places.values()].sort().slice(0, sample));
  return rows.filter(({ pair }) => drawn.has(places.get(pair) ?? ''));
}

function docketOf(run: Run, options: JudgeOptions, setup?: JudgeSetup): Docket {
  const { judge = 'rules', variant, onEpisode } = options;
  const keys = sampled(episodeRows(run, options), options)
    .sort((a, b) => a.pair.localeCompare(b.pair))
    .flatMap((row) => (variant ? [variant] : variants).map((each) => keyOf(row, each)));
  const summary: JudgeSummary = {
    run: run.manifest.name,
    judge,
    baseline: !setup,
    note: caveatOf(judge, setup),
    setup: setup ?? null,
    judged: 0,
    resumed: 0,
    kinds: { evidence: 0, generic: 0, none: 0 },
    missing: 0,
    unjudged: [],
    tokens: { input: 0, output: 0 },
    stopped: null,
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
  return { run, keys, summary, given, enter };
}

/** Writes a verdict beside the record of every episode that has one. */
export async function judgeRun(run: Run, options: JudgeOptions = {}): Promise<JudgeSummary> {
  const { judge: name = 'rules' } = options;
  if (options.queue !== undefined) readAddress(options.queue);
  if (name === 'rules') {
    if (options.queue)
      options.onNotice?.('The rules judge reads only the records, so it runs here');
    const docket = docketOf(run, options);
    await judgeAllByRules(docket, options.signal);
    return docket.summary;
  }
  const root = options.dataset?.root ?? findDataset(run.folder);
  if (!root) {
    const hint = 'Name the dataset that declares it with -C DIR, or use `--judge rules`.';
    throw new InputError({ message: `unknown judge "${name}"`, hint });
  }
  const dataset = options.dataset ?? openDataset(root);
  const judge = chooseJudge(dataset, name, { showsSensors: !options.withoutSensors });
  const docket = docketOf(run, options, judge.setup);
  const claims = join(run.folder, `.judging-${name}`);
  await withLock(claims, () => judgeByModel(dataset, judge, docket, options), {
    refuse: { name: `the judge ${name}` },
  });
  return { ...docket.summary, note: caveatOf(name, judge.setup, docket.given) };
}
