import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { whyUnjudgeable } from '../dataset/observation.js';
import type { Pair } from '../dataset/pair/pair.js';
import {
  episodeId,
  plannedEpisodes,
  readRecord,
  readVerdict,
  verdictPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import { verdictSchema, type Verdict } from '../dataset/schemas/judging.js';
import { readStored, refuseNewerFile } from '../dataset/stored.js';
import { isCurrentVerdict, type RunVersions } from '../episodes/stored/versions.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems, formatProblem, InputError, type Problem } from '../platform/errors.js';
import { sha256 } from '../platform/hash.js';
import { defaultJobs, inParallel } from '../platform/pool.js';
import { plural } from '../platform/text.js';
import { defaultQueuedJobs } from '../queue/dispatcher.js';
import type { Docket, JudgeOptions } from './judge-run.js';
import { ModelJudge, type EpisodeJudge, type JudgeResult } from './model/model-judge.js';
import { onQueue } from './model/queue-judge.js';
import type { JudgeSettings } from './settings.js';

export const logPath = (verdict: string): string => verdict.replace(/json$/, 'log');

const shelfFolder = (verdict: string): string => join(dirname(verdict), 'superseded');

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (existsSync(logPath(from))) renameSync(logPath(from), logPath(to));
  renameSync(from, to);
}

/** Verdicts cost money, so the judge's present one is moved to where no score reads it. */
export function shelve(run: Run, key: EpisodeKey, judge: string): void {
  const file = verdictPath(run, key, judge);
  if (!existsSync(file)) return;
  const name = `${sha256(readFileSync(file)).slice(0, 12)}-${basename(file)}`;
  move(file, join(shelfFolder(file), name));
}

/** Brings back a superseded verdict that `fits`, in place of the judge's present one. */
export function unshelve(
  run: Run,
  key: EpisodeKey,
  judge: string,
  fits: (verdict: Verdict) => boolean,
): Verdict | undefined {
  const file = verdictPath(run, key, judge);
  const folder = shelfFolder(file);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const name of names.filter((each) => each.endsWith(`-${basename(file)}`))) {
    const verdict = collectProblems([], () => readStored(join(folder, name), verdictSchema, ''));
    if (verdict?.judge !== judge || !fits(verdict)) continue;
    shelve(run, key, judge);
    move(join(folder, name), file);
    return verdict;
  }
  return undefined;
}

/** After this many episodes in a row that its provider or sandbox failed, it starts no more. */
const longestStreak = 3;

const notTried = 'it was not tried';

/** A damaged verdict is as good as none. */
function storedVerdict(run: Run, key: EpisodeKey, { name }: JudgeSettings) {
  const verdict = collectProblems([], () => readVerdict(run, key, name));
  if (!verdict) refuseNewerFile(verdictPath(run, key, name));
  return verdict;
}

/** A judge that fails on this many before its first verdict is likely to fail on all. */
const longestBadStart = 10;

/** Leaves the run with the verdicts of this set-up alone. */
function setAsideOthers(run: Run, judge: JudgeSettings, mayReplace = false): void {
  const { name, setup } = judge;
  const others = plannedEpisodes(run.manifest).filter((key) => {
    const verdict = storedVerdict(run, key, judge);
    return verdict && verdict.setup?.fingerprint !== setup.fingerprint;
  });
  if (others.length && !mayReplace) {
    throw new InputError({
      message: `${name} gave ${plural(others.length, 'verdict')} in this run with another prompt, memory or model`,
      hint: `\`--judge ${name} --replace\` sets them aside and judges again. To score both, declare the judge under a new name.`,
    });
  }
  for (const key of others) shelve(run, key, name);
}

/** The verdict that this set-up gave against today's card, even if it was superseded in between. */
function restoreCurrentVerdict(versions: RunVersions, key: EpisodeKey, judge: JudgeSettings) {
  const { run } = versions;
  const record = collectProblems([], () => readRecord(run, key));
  if (!record?.oracle) return undefined;
  const fits = (verdict: Verdict) =>
    verdict.setup?.fingerprint === judge.setup.fingerprint &&
    !whyUnjudgeable(record, verdict) &&
    isCurrentVerdict(verdict, record, versions.find(record));
  const verdict = storedVerdict(run, key, judge);
  return verdict && fits(verdict) ? verdict : unshelve(run, key, judge.name, fits);
}

export async function judgeByModel(
  dataset: Dataset,
  judge: JudgeSettings,
  docket: Docket,
  options: JudgeOptions,
) {
  const { run, versions, keys, summary, enter } = docket;
  setAsideOthers(run, judge, options.replace);
  const wanted = new Set(keys.map(episodeId));
  for (const key of plannedEpisodes(run.manifest)) {
    if (!wanted.has(episodeId(key))) restoreCurrentVerdict(versions, key, judge);
  }
  const pairs = new Set<Pair>();
  const pending = keys.filter((key) => {
    const verdict = restoreCurrentVerdict(versions, key, judge);
    if (verdict) {
      summary.resumed++;
      enter(key, verdict);
      return false;
    }
    const record = collectProblems([], () => readRecord(run, key));
    const pair = record?.oracle && versions.find(record).pair;
    if (pair) pairs.add(pair);
    return true;
  });
  if (!pending.length) return;
  const { queue, jobs = queue === undefined ? defaultJobs() : defaultQueuedJobs } = options;
  const tribunal: EpisodeJudge =
    queue === undefined
      ? await new ModelJudge(dataset, judge, options).open()
      : await onQueue(dataset, judge, { run, pairs: [...pairs] }, { ...options, queue });
  let [streak, failures] = [0, 0];

  function weigh(failure: JudgeResult['failure']): void {
    if (failure?.cause === 'input') return;
    streak = failure?.cause === 'machinery' ? streak + 1 : 0;
    // A self-test is there to count such failures.
    const isBadStart = failure?.cause === 'judge' && !summary.judged && !options.withoutSensors;
    if (streak >= longestStreak || (isBadStart && ++failures >= longestBadStart))
      summary.stopped = failure?.message ?? null;
  }

  async function judgeOne(key: EpisodeKey): Promise<Parameters<Docket['enter']>[1]> {
    const problems: Problem[] = [];
    const record = collectProblems(problems, () => readRecord(run, key));
    if (!record?.oracle) return problems.map(formatProblem)[0];
    if (versions.find(record).stale) return docket.whyStale(key);
    if (whyUnjudgeable(record)) return whyUnjudgeable(record);
    if (summary.stopped) return notTried;
    const pair = collectProblems(problems, () => versions.pairFor(record));
    if (!pair) return problems.map(formatProblem)[0];
    const ruling = await tribunal.rule(run, key, pair, { isWanted: () => !summary.stopped });
    if (!ruling) return notTried;

    const { verdict, failure, hearing } = ruling;
    const file = verdictPath(run, key, judge.name);
    const unjudgeable = verdict && whyUnjudgeable(record, verdict);
    // A stale verdict stays until it has a successor, so that the next command finds it again.
    if (verdict) shelve(run, key, judge.name);
    if (verdict && !unjudgeable) writeAtomic(file, toJson(verdict));
    weigh(failure);
    if (hearing) {
      summary.tokens.input += hearing.tokens.input;
      summary.tokens.output += hearing.tokens.output;
      const ending = failure ? [`===== unjudged\n${failure.message}`] : [];
      // The log of a stale verdict is kept with it.
      const log = verdict || !existsSync(file) ? logPath(file) : `${logPath(file)}.failed`;
      writeAtomic(log, `${[...hearing.transcript, ...ending].join('\n\n')}\n`);
    }
    return unjudgeable ?? verdict ?? failure?.message;
  }

  await inParallel(pending, jobs, async (key) => {
    enter(key, await judgeOne(key));
  }).finally(() => tribunal.close?.());
}
