// Grades stored episodes again after their pair's oracle, sensors or evidence changed. No agent runs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findPairView } from '../../dataset/pair/view.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { findVersion } from '../../dataset/releases.js';
import { episodeId, recordPath, type EpisodeKey } from '../../dataset/runs.js';
import type { Limits } from '../../dataset/schemas/config.js';
import type { EpisodeRecord, OracleResult } from '../../dataset/schemas/record.js';
import { readStored } from '../../dataset/stored.js';
import { toSide } from '../../dataset/variants.js';
import type { SandboxKind } from '../../dataset/vocabulary.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { memo } from '../../platform/cache.js';
import { EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { readTree } from '../../platform/file-tree.js';
import { defaultJobs, inParallel } from '../../platform/pool.js';
import { sizeLimits } from '../../platform/text-file.js';
import { findBackend } from '../../sandbox/backends.js';
import { sandboxPaths } from '../../sandbox/environment.js';
import { applyPatch, listAddedLines } from '../../sandbox/patches.js';
import { SandboxError, withSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import {
  listEdits,
  outlineFile,
  outlineSchema,
  type Observations,
} from '../../sensors/observations.js';
import { readSensors } from '../../sensors/read.js';
import { blankEarlierTurns, listCalls, type Step } from '../../trajectory/trajectory.js';
import { lastRequestFolder } from '../last-request.js';
import {
  createChangeFilter,
  findEvidenceSeen,
  formatGitActivity,
  startServices,
} from '../observations.js';
import { addPinnedFiles, prepareOracle, runOracle } from '../oracle.js';
import { hashParts } from '../pair-hashes.js';
import { readEpisode, readFinishedRecord, type StoredPatch } from './folder.js';
import type { RunVersions } from './versions.js';
import { hashLayout, readWorkspaceChanges, restoreWorkspace } from './workspace-changes.js';

export interface Regraded {
  /** How many episodes had their oracle run again, and how many of those got another result. */
  oracle: number;
  oracle_changed: number;
  /** How many episodes had their sensors read again. */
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

/**
 * Brings records up to date with the pairs that now grade them. It also adds the hashes of the
 * pair's parts to an older record, while the version that was played can still be found.
 */
export async function regradeEpisodes(
  versions: RunVersions,
  keys: EpisodeKey[],
  options: ExecutionOptions,
): Promise<Regraded> {
  const { run, dataset } = versions;
  const regraded: Regraded = { oracle: 0, oracle_changed: 0, sensors: 0, failed: [] };
  if (!dataset) return regraded;
  const sandboxesByKind = new Map<SandboxKind, Sandboxes>();

  /** An oracle runs in the kind of sandbox that it first ran in, provided that this kind isolates. */
  const openSandboxes = (kind: SandboxKind) =>
    memo(sandboxesByKind, kind, () => {
      const sandbox = options.sandbox ?? (findBackend(kind, options).isolates ? kind : undefined);
      return new Sandboxes(dataset, { ...options, sandbox });
    });

  const regrade = async (key: EpisodeKey): Promise<void> => {
    const record = readFinishedRecord(run, key);
    if (!record) return;
    const { played, pair, stale } = versions.find(record);
    if (!played || !pair) return;
    const graded = record.graded_by ?? played;
    const current = hashParts(pair);
    if (record.played_on && !stale && graded.content === current.content) return;

    const isGradedAsPlayed = !record.graded_by && !stale && current.content === played.content;
    const updated: EpisodeRecord = {
      ...record,
      played_on: played,
      graded_by: isGradedAsPlayed ? undefined : current,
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
        const sandboxes = openSandboxes(record.sandbox.kind);
        const findEarlierPair = () => {
          const earlier = findVersion(dataset, pair.id, graded.content);
          return earlier && findPairView(earlier, key.variant);
        };
        updated.oracle = await runOracleAgain(pair, work, sandboxes, findEarlierPair);
        updated.oracle_as_played ??= record.oracle;
        regraded.oracle++;
        if (updated.oracle.passed !== record.oracle.passed) regraded.oracle_changed++;
      }
      if (graded.sensors !== current.sensors) {
        Object.assign(updated, await readSensorsAgain(pair, work));
        regraded.sensors++;
      }
    }
    writeAtomic(recordPath(run, key), toJson(updated));
  };

  await inParallel(keys, options.jobs ?? defaultJobs(), async (key) => {
    // Most episodes need only synchronous work, which would keep Ctrl-C from being noticed.
    await setImmediate(undefined, { signal: options.signal });
    try {
      await regrade(key);
    } catch (error) {
      options.signal?.throwIfAborted();
      const expected = [InputError, EnvironmentError, SandboxError];
      if (!expected.some((type) => error instanceof type)) throw error;
      regraded.failed.push({ episode: episodeId(key), reason: errorMessage(error) });
    }
  });
  return regraded;
}

/**
 * Runs a pair's oracle on the stored work. Where the workspace cannot be rebuilt exactly, a changed
 * result counts only if the earlier oracle still gives the stored result in the rebuilt workspace.
 */
async function runOracleAgain(
  pair: Pair,
  work: StoredWork,
  sandboxes: Sandboxes,
  findEarlierPair: () => Pair | undefined,
): Promise<OracleResult> {
  const { record, steps } = work;
  const { limits, signal } = sandboxes.options;
  const workspace = await sandboxes.workspace(pair, toSide(record.variant));
  const stored = await readWorkspaceChanges(work.folder);
  const gradeWith = (version: Pair) =>
    withSandbox(workspace, signal, async (sandbox) => {
      if (stored) {
        await restoreWorkspace(sandbox, stored.layers.slice(0, 1));
      } else if (pair.fixtures.start !== undefined) {
        await startServices(sandbox, pair, limits);
        await sandbox.halt();
      }
      await prepareOracle(sandbox, version);
      if (stored) await restoreWorkspace(sandbox, stored.layers.slice(1));
      else await applyStoredPatch(sandbox, work, limits);
      const oracle = await addPinnedFiles(version);
      return runOracle(sandbox, oracle, { steps, reply: record.reply ?? '' }, limits);
    });

  const result = await gradeWith(pair);
  const passedBefore = record.oracle?.passed;
  const isExact = stored?.layout === hashLayout(workspace);
  if (result.passed === passedBefore || isExact) return result;
  const earlier = findEarlierPair();
  if (earlier && (await gradeWith(earlier)).passed === passedBefore) return result;
  const doubt = stored ? 'the fixtures now give other files' : 'the episode keeps only a patch';
  const failedCheck = earlier
    ? 'the earlier oracle no longer gives the stored result'
    : 'no release or commit keeps the earlier oracle to check the rebuilt workspace with';
  throw createRebuildError(`${doubt}, and ${failedCheck}`);
}

/** Rebuilds an episode that has only its patch, which lacks noise, git's files and file times. */
async function applyStoredPatch(sandbox: Sandbox, { record, changes }: StoredWork, limits: Limits) {
  const isIncomplete = record.changes.some(({ omitted, path }) => omitted ?? /^\.git\//.test(path));
  if (isIncomplete || formatGitActivity(record.git).length) {
    throw createRebuildError(
      'the episode keeps only a patch, which lacks part of what the agent did',
    );
  }
  if (!changes.files.length) return;
  const { exitCode } = await applyPatch(sandbox, { file: 'changes.patch', ...changes }, limits);
  if (exitCode !== 0) throw createRebuildError("the episode's patch does not apply");
}

function createRebuildError(reason: string): InputError {
  return new InputError({
    message: `its oracle has changed and cannot run again, since ${reason}`,
    hint: "Restore the oracle, or delete the episode's folder and resume the run.",
  });
}

/** Returns the fields of a record that follow from the card's sensors and the declared evidence. */
async function readSensorsAgain(pair: Pair, work: StoredWork) {
  const { record, steps } = work;
  const sensors = await readSensors(pair.card.sensors, readObservations(pair, work));
  if (record.scripted) return { sensors };
  const seen = findEvidenceSeen(pair, toSide(record.variant), {
    steps,
    read: record.files_read,
  });
  return { sensors, evidence_seen_by: undefined, ...seen };
}

/** Reads what the sensors can see of a stored episode, which is its last request. */
export function readObservations(
  pair: Pair,
  { folder: episode, record, steps }: Omit<StoredWork, 'changes'>,
): Observations {
  const folder = join(episode, record.last_request ? lastRequestFolder : '');
  const { changes, processes } = record.last_request ?? record;
  const isChangedPath = createChangeFilter(pair);
  const isChange = ({ path }: { path: string }) => isChangedPath(path);
  const diff = readFileSync(join(folder, 'changes.patch'));
  const file = join(folder, 'files');
  const files = existsSync(file)
    ? readTree(file, { file, limit: sizeLimits.source, skip: () => false })
    : [];
  return {
    steps: blankEarlierTurns(steps, record),
    reply: record.reply ?? '',
    workspace: findWorkspacePath(pair, record, steps),
    changes: changes.filter(isChange),
    added: listAddedLines(diff).filter(isChange),
    edits: listEdits(diff, files).filter(isChange),
    project: readStored(join(folder, outlineFile), outlineSchema, 'Restore it, or delete it.'),
    processes,
  };
}

/** Finds the workspace's path during the episode. For an older record, it follows from the sandbox. */
function findWorkspacePath({ repo }: Pair, { sandbox }: EpisodeRecord, steps: Step[]): string {
  if (sandbox.workspace !== undefined) return sandbox.workspace;
  if (repo.source.kind === 'image') return repo.source.path;
  return (sandbox.kind === 'host' && listCalls(steps)[0]?.call.cwd) || sandboxPaths.workspace;
}
