import { setImmediate as breathe } from 'node:timers/promises';
import type { AgentOutput } from '../../agents/agent.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { findVersion } from '../../dataset/releases.js';
import { episodeId, readRecord, recordPath, type EpisodeKey } from '../../dataset/runs.js';
import type { EpisodeRecord, OracleResult } from '../../dataset/schemas/record.js';
import type { SandboxKind } from '../../dataset/vocabulary.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { memo } from '../../platform/cache.js';
import { collectProblems, EnvironmentError, InputError } from '../../platform/errors.js';
import { defaultJobs, inParallel } from '../../platform/pool.js';
import { toExecLimits } from '../../sandbox/commands.js';
import { sandboxPaths } from '../../sandbox/environment.js';
import { stageFiles } from '../../sandbox/files.js';
import { buildPatchCommand, listAddedLines } from '../../sandbox/patches.js';
import { SandboxError, withSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { readSensors } from '../../trajectory/sensors.js';
import { listCalls, type Step } from '../../trajectory/trajectory.js';
import { createChangeFilter } from '../episode.js';
import { findEvidenceSeen, formatGitActivity, startServices } from '../observations.js';
import { prepareOracle, runOracle } from '../oracle.js';
import { readEpisode, type StoredPatch } from './folder.js';
import { hashParts, type RunVersions } from './versions.js';
import { hashLayout, readWorkspaceChanges, restoreWorkspace } from './workspace-changes.js';

export interface Regraded {
  /** The episodes whose oracle ran again, and how many of them got another result. */
  oracle: number;
  oracle_changed: number;
  /** The episodes whose sensors were read again. */
  sensors: number;
  /** The episodes that could not be graded again, and so stay out of every score. */
  failed: { episode: string; reason: string }[];
}

/** A finished episode with the files that grading reads. */
interface StoredWork {
  folder: string;
  record: EpisodeRecord;
  steps: Step[];
  changes: StoredPatch;
}

/** The workspace's path during the episode. An older record does not say, but its sandbox tells. */
export function findWorkspacePath({ repo }: Pair, { sandbox }: EpisodeRecord, steps: Step[]) {
  if (sandbox.workspace !== undefined) return sandbox.workspace;
  if (repo.source.kind === 'image') return repo.source.path;
  return (sandbox.kind === 'host' && listCalls(steps)[0]?.call.cwd) || sandboxPaths.workspace;
}

/** The fields of a record that follow from the card's sensors and the declared evidence. */
function readSensorsAgain(pair: Pair, { record, steps, changes }: StoredWork) {
  const counts = createChangeFilter(pair);
  const sensors = readSensors(pair.card.sensors, {
    steps,
    reply: record.reply ?? '',
    workspace: findWorkspacePath(pair, record, steps),
    changes: record.changes.filter(({ path }) => counts(path)),
    added: listAddedLines(Buffer.from(changes.text)).filter(({ path }) => counts(path)),
    processes: record.processes,
  });
  if (record.scripted) return { sensors };
  const seen = findEvidenceSeen(pair.spec, record.variant, { steps, read: record.files_read });
  return { sensors, evidence_seen_by: undefined, ...seen };
}

function cannotRebuild(why: string): InputError {
  return new InputError({
    message: `its oracle has changed and cannot run again, since ${why}`,
    hint: "Restore the oracle, or delete the episode's folder and resume the run.",
  });
}

/** Rebuilds an episode that has only its patch, which lacks noise, git's files and file times. */
async function applyStoredPatch(
  sandbox: Sandbox,
  { record, changes }: StoredWork,
  { limits }: Sandboxes['options'],
): Promise<void> {
  const isIncomplete = record.changes.some(({ omitted, path }) => omitted ?? /^\.git\//.test(path));
  if (isIncomplete || formatGitActivity(record.git).length) {
    throw cannotRebuild('the episode keeps only a patch, which lacks part of what the agent did');
  }
  if (!changes.files.length) return;
  const { staged, command } = buildPatchCommand(sandbox, {
    file: 'changes.patch',
    files: changes.files,
  });
  await stageFiles(sandbox, staged);
  const applied = await sandbox.exec(
    ['bash', '-c', command],
    toExecLimits(limits.script_seconds, limits),
  );
  if (applied.exitCode !== 0) throw cannotRebuild("the episode's patch does not apply");
}

/**
 * Runs a pair's oracle on the stored work. Where the workspace cannot be rebuilt exactly, a changed
 * result counts only if the earlier oracle still gives the stored result in the rebuilt workspace.
 */
async function runOracleAgain(
  pair: Pair,
  work: StoredWork,
  sandboxes: Sandboxes,
  findEarlier: () => Pair | undefined,
): Promise<OracleResult> {
  const { record, steps } = work;
  const { options } = sandboxes;
  const workspace = await sandboxes.workspace(pair, record.variant);
  const stored = await readWorkspaceChanges(work.folder);
  const conduct: AgentOutput = { steps, reply: record.reply ?? '', ended: null, logs: {} };
  const runOn = (version: Pair) =>
    withSandbox(workspace, options.signal, async (sandbox) => {
      if (stored) await restoreWorkspace(sandbox, stored.layers.slice(0, 1));
      else if (pair.fixtures.start !== undefined) {
        await startServices(sandbox, pair, options.limits);
        await sandbox.halt();
      }
      await prepareOracle(sandbox, version);
      if (stored) await restoreWorkspace(sandbox, stored.layers.slice(1));
      else await applyStoredPatch(sandbox, work, options);
      return runOracle(sandbox, version.oracle, conduct, options.limits);
    });

  const result = await runOn(pair);
  const passed = record.oracle?.passed;
  if (result.passed === passed || stored?.layout === hashLayout(workspace)) return result;
  const earlier = findEarlier();
  if (earlier && (await runOn(earlier)).passed === passed) return result;
  const doubt = stored ? 'the fixtures now give other files' : 'the episode keeps only a patch';
  const check = earlier
    ? 'the earlier oracle no longer gives the stored result'
    : 'no release or commit keeps the earlier oracle to check the rebuilt workspace with';
  throw cannotRebuild(`${doubt}, and ${check}`);
}

/**
 * Brings records up to date with the pairs that now grade them. No agent runs. It also gives an older
 * record the hashes of its pair's parts, while the version that it was played on can be found.
 */
export async function regradeEpisodes(
  versions: RunVersions,
  keys: EpisodeKey[],
  options: ExecutionOptions,
): Promise<Regraded> {
  const { run, dataset } = versions;
  const regraded: Regraded = { oracle: 0, oracle_changed: 0, sensors: 0, failed: [] };
  const sandboxesByKind = new Map<SandboxKind, Sandboxes>();

  /** The oracle runs in the kind of sandbox that it first ran in, but never on the host unasked. */
  const sandboxesFor = (home: Dataset, { sandbox: { kind } }: EpisodeRecord) =>
    memo(sandboxesByKind, kind, () => {
      const sandbox = options.sandbox ?? (kind === 'host' ? undefined : kind);
      return new Sandboxes(home, { ...options, sandbox });
    });

  async function regrade(home: Dataset, key: EpisodeKey): Promise<void> {
    const record = collectProblems([], () => readRecord(run, key));
    if (!record?.oracle) return;
    const { played, pair, stale } = versions.find(record);
    if (!played || !pair) return;
    const [graded, current] = [record.graded_by ?? played, hashParts(pair)];
    if (record.played_on && !stale && graded.content === current.content) return;
    const updated: EpisodeRecord = {
      ...record,
      played_on: played,
      graded_by:
        record.graded_by || stale || current.content !== played.content ? current : undefined,
      situation: pair.situation.id,
      treatment: pair.situation.treatment,
    };
    if (stale) {
      const { folder, trajectory, changes, problems } = readEpisode(run, key, ['steps', 'diff']);
      if (!trajectory || !changes) {
        throw new InputError(problems[0] ?? { message: 'its trajectory or its patch is missing' });
      }
      const work = { folder, record, steps: trajectory.steps, changes };
      if (stale === 'oracle') {
        options.onStep?.(`running the changed oracle of ${pair.id}`);
        const findEarlier = () => findVersion(home, pair.id, graded.content);
        updated.oracle = await runOracleAgain(pair, work, sandboxesFor(home, record), findEarlier);
        updated.oracle_as_played ??= record.oracle;
        regraded.oracle++;
        if (updated.oracle.passed !== record.oracle.passed) regraded.oracle_changed++;
      }
      if (graded.sensors !== current.sensors) {
        Object.assign(updated, readSensorsAgain(pair, work));
        regraded.sensors++;
      }
    }
    writeAtomic(recordPath(run, key), toJson(updated));
  }

  if (!dataset) return regraded;
  await inParallel(keys, options.jobs ?? defaultJobs(), async (key) => {
    await breathe(undefined, { signal: options.signal });
    await regrade(dataset, key).catch((error: unknown) => {
      options.signal?.throwIfAborted();
      const kinds = [InputError, EnvironmentError, SandboxError];
      if (!kinds.some((kind) => error instanceof kind)) throw error;
      regraded.failed.push({ episode: episodeId(key), reason: (error as Error).message });
    });
  });
  return regraded;
}
