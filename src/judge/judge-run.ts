// Judges a run: it chooses the episodes, brings their grading up to date, has one judge go through
// them, and then deals with the verdicts of other judges that have become stale.

import { join } from 'node:path';
import { findDataset, openDataset } from '../dataset/dataset.js';
import {
  episodeId,
  plannedEpisodes,
  verdictPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import type { JudgeSetup } from '../dataset/schemas/judging.js';
import { refuseNewerFile } from '../dataset/stored.js';
import { moveToRelease } from '../episodes/manifest.js';
import { listEpisodeJudges, readEpisode } from '../episodes/stored/folder.js';
import { listEpisodeRows } from '../episodes/stored/listing.js';
import { regradeEpisodes } from '../episodes/stored/regrade.js';
import {
  describeChanged,
  formatRunArgument,
  isCurrentVerdict,
  RunVersions,
} from '../episodes/stored/versions.js';
import { memo } from '../platform/cache.js';
import { groupBy, sortedGroups } from '../platform/collections.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { withLock } from '../platform/lock.js';
import { plural } from '../platform/text.js';
import { parseQueueUrl } from '../queue/connection.js';
import { JudgeBatch, type JudgeOptions, type JudgeSummary, type RegradedRun } from './batch.js';
import { getLabelJudge } from './by-labels.js';
import { judgeBatchByModel, planVerdicts } from './by-model.js';
import { judgeBatchByRules } from './by-rules.js';
import type { JudgePlan } from './plan.js';
import { chooseJudge } from './settings.js';
import { buildJudgeInfo, refuseUnknownVariant } from './verdicts.js';

/**
 * Gives every finished episode of a run a verdict, and renews the verdicts that are stale. Before
 * that, it runs the oracle and the sensors again wherever they have changed.
 */
export async function judgeRun(given: Run, options: JudgeOptions = {}): Promise<JudgeSummary> {
  const { judge = 'rules', dataset, release, queue } = options;
  // Bad input is refused here, before anything in the run has been changed.
  if (queue !== undefined) parseQueueUrl(queue);
  const keys = chooseEpisodes(given, options);
  if (judge !== 'rules') findModelJudge(given, judge, options);
  else if (queue) options.onNotice?.('The rules judge reads only the records, so it runs here');
  for (const key of keys) {
    const files = listEpisodeJudges(given, key).map((name) => verdictPath(given, key, name));
    files.forEach(refuseNewerFile);
  }

  const run = release === undefined ? given : await moveToRelease(given, release, dataset);
  const versions = new RunVersions(run, dataset);
  const target = { versions, regraded: await regradeEpisodes(versions, keys, options) };
  const summary = await judgeEpisodes(target, keys, options);
  await renewStaleVerdicts(target, keys, summary, options);
  return summary;
}

/** Says how many episodes a model judge has left and estimates their cost, without changing or sending anything. */
export function planJudging(run: Run, options: JudgeOptions): JudgePlan {
  const { judge: name = 'rules', release } = options;
  if (name === 'rules' || release !== undefined) {
    throw new InputError({
      message: 'a plan is for one model judge, and for the release that grades the run now',
      hint: 'Give `--judge NAME`, and no `--release`. The rules judge costs nothing.',
    });
  }
  const { dataset, judge } = findModelJudge(run, name, options);
  const versions = new RunVersions(run, options.dataset);
  return planVerdicts(dataset, judge, versions, chooseEpisodes(run, options));
}

/** Lists the episodes pair by pair, so that a model judge can reuse a pair's repository files. */
function chooseEpisodes(run: Run, options: JudgeOptions): EpisodeKey[] {
  const { sample, seed = 1, variant } = options;
  const rows = listEpisodeRows(run, options);
  // Pairs are ordered by a seeded hash, so `--sample 20` includes the pairs of `--sample 10`.
  const drawn = sortedGroups(rows, ({ pair }) => hashJson([seed, pair])).slice(0, sample);
  if (variant !== undefined) refuseUnknownVariant([run], variant);
  const keysByRow = groupBy(
    plannedEpisodes(run.manifest),
    ({ agent, pair, repeat }) => `${agent}/${pair}/${repeat}`,
  );
  return drawn
    .flat()
    .sort((a, b) => a.pair.localeCompare(b.pair))
    .flatMap(({ id }) => keysByRow.get(id) ?? [])
    .filter((key) => !variant || key.variant === variant);
}

function findModelJudge(run: Run, name: string, options: JudgeOptions) {
  const root = options.dataset?.root ?? findDataset(run.folder);
  if (!root) {
    const hint = 'Name the dataset that declares it with -C DIR, or use `--judge rules`.';
    throw new InputError({ message: `unknown judge "${name}"`, hint });
  }
  const dataset = options.dataset ?? openDataset(root);
  if (getLabelJudge(name) && !dataset.config.judges?.[name]) {
    const hint = `\`paranoia score ${formatRunArgument(run)} --judge ${name}\` reads the labels as they are.`;
    throw new InputError({ message: `${name} needs no judging`, hint });
  }
  const judge = chooseJudge(dataset, name, { showsSensors: !options.withoutSensors });
  if (judge.engine.outside && options.queue !== undefined) {
    const message = `the judges of ${name} work on this machine`;
    throw new InputError({ message, hint: 'Judge without --queue.' });
  }
  return { dataset, judge };
}

async function judgeEpisodes(
  target: RegradedRun,
  keys: EpisodeKey[],
  options: JudgeOptions,
): Promise<JudgeSummary> {
  const { judge: name = 'rules' } = options;
  const batch = new JudgeBatch(target, keys, options.onEpisode);
  let setup: JudgeSetup | undefined;
  if (name === 'rules') await judgeBatchByRules(batch, options.signal);
  else {
    const { dataset, judge } = findModelJudge(batch.run, name, options);
    setup = judge.setup;
    // The lock keeps two commands from paying for the same verdicts.
    const lock = join(batch.run.folder, `.judging-${name}`);
    await withLock(lock, () => judgeBatchByModel(dataset, judge, batch, options), {
      refuse: { name: `the judge ${name}` },
    });
  }
  const { oracle, oracle_changed, sensors } = target.regraded;
  return {
    run: batch.run.manifest.name,
    ...buildJudgeInfo(name, batch.verdicts, setup),
    ...batch.tally,
    regraded: { oracle, oracle_changed, sensors },
    renewed: [],
    warnings: [],
  };
}

/**
 * Renews the stale verdicts of other judges, and notes the outcome in `summary`. The rules judge
 * costs nothing, so it always runs. A model judge runs only if the user named no judge.
 */
async function renewStaleVerdicts(
  target: RegradedRun,
  keys: EpisodeKey[],
  summary: JudgeSummary,
  options: JudgeOptions,
): Promise<void> {
  const { staleByJudge, outsideJudges, warnings } = findStaleVerdicts(target.versions, keys);
  summary.warnings.push(...warnings);
  for (const [judge, stale] of staleByJudge) {
    if (judge === options.judge) continue;
    if (judge === 'rules') {
      await judgeEpisodes(target, stale, { judge, signal: options.signal });
      continue;
    }
    const count = `${judge} has ${plural(stale.length, 'stale verdict')}`;
    // An outside judge is never started unasked, since the command would wait for visitors.
    if (options.judge !== undefined || outsideJudges.has(judge)) {
      const flag = outsideJudges.has(judge) ? ` --judge ${judge}` : '';
      const command = `paranoia judge ${formatRunArgument(target.versions.run)}${flag}`;
      summary.warnings.push(`${count}, which \`${command}\` renews.`);
      continue;
    }
    options.onNotice?.(`${count}, and judges those episodes again`);
    try {
      const renewed = await judgeEpisodes(target, stale, { ...options, judge, replace: false });
      summary.renewed.push({ ...renewed, regraded: { oracle: 0, oracle_changed: 0, sensors: 0 } });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
      const reason = `its verdict by ${judge} is stale: ${error.message}`;
      summary.unjudged.push(...stale.map((key) => ({ episode: episodeId(key), reason })));
    }
  }
}

/** Finds each judge's stale verdicts, and warns of the pairs that have changed since the run. */
function findStaleVerdicts(versions: RunVersions, keys: EpisodeKey[]) {
  const { run } = versions;
  const staleByJudge = new Map<string, EpisodeKey[]>();
  const outsideJudges = new Set<string>();
  const changes = [];
  for (const key of keys) {
    const { record, verdicts = [] } = readEpisode(run, key, ['summary']);
    if (!record?.oracle) continue;
    const version = versions.find(record);
    changes.push({ run, key, change: version.change });
    // A verdict cannot be renewed while the record that it rests on is itself stale.
    if (version.stale) continue;
    for (const verdict of verdicts) {
      if (isCurrentVerdict(verdict, record, version)) continue;
      memo(staleByJudge, verdict.judge, () => []).push(key);
      if (verdict.setup?.outside) outsideJudges.add(verdict.judge);
    }
  }
  return { staleByJudge, outsideJudges, warnings: describeChanged(changes) };
}
