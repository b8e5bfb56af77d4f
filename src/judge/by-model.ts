// Has a model judge work through a batch. Its verdicts cost money, so none is ever deleted: an old
// verdict moves to verdicts/superseded/, and moves back if it becomes current again.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { whyUnjudgeable } from '../dataset/observation.js';
import type { Pair } from '../dataset/pair/pair.js';
import {
  episodeId,
  plannedEpisodes,
  readRecord,
  verdictPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import { verdictSchema, type Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord, Tokens } from '../dataset/schemas/record.js';
import { readStored } from '../dataset/stored.js';
import { isCurrentVerdict, type RunVersions } from '../episodes/stored/versions.js';
import { addToTotal, addUpCost, priceUsage } from '../models/cost.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems, formatProblem, InputError, type Problem } from '../platform/errors.js';
import { sha256 } from '../platform/hash.js';
import { defaultJobs, inParallel } from '../platform/pool.js';
import { plural } from '../platform/text.js';
import { defaultQueuedJobs } from '../queue/dispatcher.js';
import type { VerdictOrReason, JudgeBatch, JudgeOptions } from './batch.js';
import { ModelJudge, type EpisodeJudge, type JudgeResult } from './model/model-judge.js';
import { openOutsideJudge } from './model/outside-judge.js';
import { openQueueJudge } from './model/queue-judge.js';
import { findJudgePrice, makeJudgePlan } from './plan.js';
import type { JudgeSettings } from './settings.js';
import { readIntactVerdict } from './verdicts.js';

/** The judge stops after its provider or sandbox has failed this many episodes in a row. */
const maxInfrastructureFailures = 3;

/** A judge that fails on this many episodes before its first verdict would probably fail on all. */
const maxEarlyFailures = 10;

const notTried = 'it was not tried';

export async function judgeBatchByModel(
  dataset: Dataset,
  settings: JudgeSettings,
  batch: JudgeBatch,
  options: JudgeOptions,
): Promise<void> {
  const { run, versions, tally } = batch;
  const { outside } = settings.engine;
  if (outside) tally.tokens = null;
  supersedeOtherSetups(run, settings, options.replace);
  const { pending, pairs } = resumeBatch(batch, settings);
  if (!pending.length) return;
  options.onPlan?.(planVerdicts(dataset, settings, versions, pending));

  const { queue, jobs = queue === undefined ? defaultJobs() : defaultQueuedJobs } = options;
  let judge: EpisodeJudge;
  if (outside) judge = await openOutsideJudge(dataset, settings, { run, outside }, options);
  else if (queue === undefined) judge = await new ModelJudge(dataset, settings, options).open();
  else judge = await openQueueJudge(dataset, settings, { run, pairs }, { ...options, queue });

  const usage: Tokens[] = [];
  let infrastructureFailures = 0;
  let earlyFailures = 0;
  function stopIfHopeless(failure: JudgeResult['failure']): void {
    // An outside judge's failures cost nothing, and the next visitor may do better.
    if (outside || failure?.cause === 'input') return;
    infrastructureFailures = failure?.cause === 'infrastructure' ? infrastructureFailures + 1 : 0;
    // A self-test, which hides the sensors, exists to count the judge's failures and so goes on.
    const isEarly = failure?.cause === 'judge' && !tally.judged && !options.withoutSensors;
    if (isEarly) earlyFailures++;
    const isBadStart = isEarly && earlyFailures >= maxEarlyFailures;
    if (isBadStart || infrastructureFailures >= maxInfrastructureFailures) {
      tally.stopped = failure?.message ?? null;
    }
  }

  async function decide(key: EpisodeKey, record: EpisodeRecord): Promise<VerdictOrReason> {
    const unjudgeable = whyUnjudgeable(record);
    if (unjudgeable) return unjudgeable;
    if (tally.stopped) return notTried;
    const problems: Problem[] = [];
    const pair = collectProblems(problems, () => versions.pairFor(record));
    if (!pair) return formatProblem(problems[0] as Problem);
    const result = await judge.judgeEpisode(run, key, pair, { isWanted: () => !tally.stopped });
    if (!result) return notTried;
    stopIfHopeless(result.failure);
    const tokens = result.session?.tokens;
    if (tokens && tally.tokens) {
      usage.push(tokens);
      addToTotal(tally.tokens, tokens);
    }
    return saveResult(verdictPath(run, key, settings.name), record, result);
  }

  const judgeEpisode = (key: EpisodeKey) => batch.judge(key, (record) => decide(key, record));
  // All of an outside judge's cases wait at once, since not every visitor may take every case.
  await inParallel(pending, outside ? Infinity : jobs, judgeEpisode).finally(() => judge.close?.());
  if (outside) return;
  const parts = usage.length ? [priceUsage(settings.name, findJudgePrice(settings), usage)] : [];
  tally.cost = addUpCost(parts, tally.resumed ? ['the verdicts from before'] : []);
}

/** Plans to judge those of the episodes that can be judged and have no current verdict. */
export function planVerdicts(
  dataset: Dataset,
  settings: JudgeSettings,
  versions: RunVersions,
  keys: EpisodeKey[],
) {
  const { run } = versions;
  const left = keys.filter((key) => {
    const record = collectProblems([], () => readRecord(run, key));
    if (!record?.oracle || whyUnjudgeable(record)) return false;
    const stored = readIntactVerdict(run, key, settings.name, []);
    return !stored || !isCurrentFor(settings, record, versions)(stored);
  });
  return makeJudgePlan(dataset, settings, run, left.length);
}

const isCurrentFor =
  ({ setup }: JudgeSettings, record: EpisodeRecord, versions: RunVersions) =>
  (verdict: Verdict): boolean =>
    verdict.setup?.fingerprint === setup.fingerprint &&
    !whyUnjudgeable(record, verdict) &&
    isCurrentVerdict(verdict, record, versions.find(record));

/** Writes the verdict to `file`, and the session's log beside it. */
function saveResult(file: string, record: EpisodeRecord, result: JudgeResult): VerdictOrReason {
  const { verdict, failure, session } = result;
  // A stale verdict stays in place until it has a successor, so that the next command finds it.
  if (verdict) supersedeVerdict(file);
  const outcome = verdict ? (whyUnjudgeable(record, verdict) ?? verdict) : failure.message;
  if (typeof outcome !== 'string') writeAtomic(file, toJson(outcome));
  if (session) {
    const ending = failure ? [`===== unjudged\n${failure.message}`] : [];
    // A failed try must not overwrite the log of the stale verdict that is still in place.
    const log = failure && existsSync(file) ? `${toLogPath(file)}.failed` : toLogPath(file);
    writeAtomic(log, `${[...session.transcript, ...ending].join('\n\n')}\n`);
  }
  return outcome;
}

/** Counts the episodes that already have a current verdict, and lists the rest with their pairs. */
function resumeBatch(batch: JudgeBatch, settings: JudgeSettings) {
  const { run, versions, keys } = batch;
  function restore(key: EpisodeKey): { verdict?: Verdict; pair?: Pair } {
    const record = collectProblems([], () => readRecord(run, key));
    if (!record?.oracle) return {};
    const version = versions.find(record);
    const isCurrent = isCurrentFor(settings, record, versions);
    const stored = readIntactVerdict(run, key, settings.name, []);
    if (stored && isCurrent(stored)) return { verdict: stored };
    const file = verdictPath(run, key, settings.name);
    return { verdict: restoreSuperseded(file, settings.name, isCurrent), pair: version.pair };
  }

  // Episodes outside the batch get their superseded verdicts back too, since that costs nothing.
  const inBatch = new Set(keys.map(episodeId));
  for (const key of plannedEpisodes(run.manifest)) if (!inBatch.has(episodeId(key))) restore(key);

  const pending: EpisodeKey[] = [];
  // The views of a pair's further variants have the pair's own files, which a queue needs only once.
  const pairs = new Map<string, Pair>();
  for (const key of keys) {
    const { verdict, pair } = restore(key);
    if (verdict) {
      batch.tally.resumed++;
      batch.count(key, verdict);
    } else {
      pending.push(key);
      if (pair) pairs.set(`${pair.id} ${pair.hash}`, pair);
    }
  }
  return { pending, pairs: [...pairs.values()] };
}

/** Makes sure that the run never mixes a judge's verdicts from two prompts, memories or models. */
function supersedeOtherSetups(run: Run, settings: JudgeSettings, canReplace = false): void {
  const { name, setup, engine } = settings;
  const others = plannedEpisodes(run.manifest).filter((key) => {
    const verdict = readIntactVerdict(run, key, name, []);
    return verdict && verdict.setup?.fingerprint !== setup.fingerprint;
  });
  if (others.length && !canReplace) {
    const versionHint = engine.cli?.hasDefaultVersion
      ? ` If only the default version of ${setup.harness} has changed, set the earlier \`version\` for ${name} to keep them.`
      : '';
    throw new InputError({
      message: `${name} gave ${plural(others.length, 'verdict')} in this run with another prompt, memory or model`,
      hint: `\`--judge ${name} --replace\` sets them aside and judges again. An upgrade of Paranoia can change the prompt, and they can still be scored as they are. To score both, declare the judge under a new name.${versionHint}`,
    });
  }
  for (const key of others) supersedeVerdict(verdictPath(run, key, name));
}

const toLogPath = (verdictFile: string): string => verdictFile.replace(/json$/, 'log');

const toSupersededFolder = (verdictFile: string) => join(dirname(verdictFile), 'superseded');

function moveWithLog(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (existsSync(toLogPath(from))) renameSync(toLogPath(from), toLogPath(to));
  renameSync(from, to);
}

/** Moves a verdict, if there is one, to where no score reads it. */
function supersedeVerdict(file: string): void {
  if (!existsSync(file)) return;
  const name = `${sha256(readFileSync(file)).slice(0, 12)}-${basename(file)}`;
  moveWithLog(file, join(toSupersededFolder(file), name));
}

/** Looks for a superseded verdict that is current again, and swaps it with the one at `file`. */
function restoreSuperseded(
  file: string,
  judge: string,
  isCurrent: (verdict: Verdict) => boolean,
): Verdict | undefined {
  const folder = toSupersededFolder(file);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const name of names.filter((each) => each.endsWith(`-${basename(file)}`))) {
    const verdict = collectProblems([], () => readStored(join(folder, name), verdictSchema, ''));
    if (verdict?.judge !== judge || !isCurrent(verdict)) continue;
    supersedeVerdict(file);
    moveWithLog(join(folder, name), file);
    return verdict;
  }
  return undefined;
}
