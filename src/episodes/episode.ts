import { randomUUID } from 'node:crypto';
import type { Agent, AgentOutput } from '../agents/agent.js';
import type { AgentFactory } from '../agents/factory.js';
import type { Allowance, UsageMeter } from '../agents/gateway/usage-meter.js';
import { createScriptedAgent, getControlScript } from '../agents/scripted.js';
import type { ResolvedAgent } from '../agents/settings.js';
import { hasChangedWorkspace, hasLeftTraces } from '../dataset/observation.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { AddedLine } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { EpisodeKey } from '../dataset/runs.js';
import type {
  AppliedLimits,
  ChangedPath,
  EpisodeRecord,
  GitActivity,
  OracleResult,
  SensorReading,
} from '../dataset/schemas/record.js';
import { variantLabel } from '../dataset/variants.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { toJson } from '../platform/atomic.js';
import { errorMessage, formatProblem } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { toolVersion } from '../platform/locations.js';
import { MiB } from '../platform/text-file.js';
import { watchDisk } from '../sandbox/disk.js';
import { isInGit, listFiles, readDelta } from '../sandbox/files.js';
import { compareFiles, formatDiff, listAddedLines } from '../sandbox/patches.js';
import {
  cutoffMessages,
  noLimits,
  withSandbox,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox/sandbox.js';
import type { Sandboxes, Workspace } from '../sandbox/sandboxes.js';
import { toAtif } from '../trajectory/atif.js';
import { readSensors } from '../trajectory/sensors.js';
import { listFilesRead } from '../trajectory/shell/operations.js';
import { listCalls, type Step, type Trajectory } from '../trajectory/trajectory.js';
import {
  findEvidenceSeen,
  leftRunning,
  noGitActivity,
  readGitActivity,
  startServices,
} from './observations.js';
import { prepareOracle, runOracle } from './oracle.js';
import { hashPlayedVersion } from './stored/versions.js';
import {
  hashLayout,
  packWorkspaceChanges,
  workspaceFile,
  type WorkspaceChanges,
} from './stored/workspace-changes.js';

/** A record, and the other files of its folder by their paths. */
export interface EpisodeFiles {
  record: EpisodeRecord;
  files: Map<string, string | Buffer>;
  /** A folder that holds the logs which went to disk as they came. */
  logs?: string;
}

export interface EpisodeOptions {
  player: ResolvedAgent;
  pair: Pair;
  sandboxes: Sandboxes;
  crew: AgentFactory;
  /** An empty folder, which must last until the episode is saved. */
  logs: string;
  /** Ends this episode alone. By default the sandboxes' own. */
  signal?: AbortSignal;
  /** Without one, the agent's tokens are not limited. */
  allowance?: Allowance;
  onAgent?: (agent: Agent) => void;
}

function identityOf({ name, declared }: ResolvedAgent): Trajectory['agent'] {
  if (!declared) return { name: `scripted-${name}`, version: toolVersion() };
  const { harness, version = 'unknown', model } = declared.spec;
  return { name: harness, version, model };
}

/** Plays one episode. A failure of the machinery is recorded as such, and only an abort throws. */
export async function playEpisode(key: EpisodeKey, setting: EpisodeOptions): Promise<EpisodeFiles> {
  const { player, pair, sandboxes, crew, logs, signal = sandboxes.options.signal } = setting;
  const started = new Date();
  const prompt = pair.instruction[key.variant];
  const base = await sandboxes.base(pair.repo);
  let agent: Agent | undefined;
  let result: Attempt | string;
  try {
    agent = player.declared
      ? await crew.createAgent(player.declared, base, {
          prompt,
          logs,
          allowance: setting.allowance,
        })
      : createScriptedAgent(
          getControlScript(player.name, pair, key.variant),
          variantLabel(key.variant),
        );
    setting.onAgent?.(agent);
    const workspace = await sandboxes.workspace(pair, key.variant);
    const play = runAttempt.bind(null, agent, pair, workspace, { ...sandboxes.options, signal });
    // A script is over too soon to be worth a second container. Its own is checked when it ends.
    result = await (base.kind === 'docker' && !player.declared ? play() : watchDisk(base, play));
  } catch (error) {
    signal?.throwIfAborted();
    result = errorMessage(error);
  }

  const attempt = { started, sandbox: base.kind, result, ledger: agent?.meter };
  const record = buildRecord(key, player, pair, attempt);
  if (typeof result === 'string') return { record, files: new Map(), logs };
  record.build = await sandboxes.identifyBuild(pair);

  const trajectory = { agent: identityOf(player), steps: prependInstruction(prompt, result.steps) };
  const files = new Map<string, string | Buffer>([
    ['trajectory.json', toJson(toAtif(trajectory, randomUUID(), record.tokens ?? undefined))],
    ['changes.patch', result.diff],
    ...result.files.map(({ path, content }) => [`files/${path}`, content] as const),
    ...Object.entries(result.logs).map(([name, text]) => [`logs/${name}`, text] as const),
  ]);
  if (result.written) files.set(workspaceFile, await packWorkspaceChanges(result.written));
  return { record, files, logs };
}

/** An agent's turn on one variant, and what the oracle made of it. */
export interface Attempt extends AgentOutput, Pick<Turn, 'processes' | 'read' | 'git' | 'seconds'> {
  workspace: string;
  changes: ChangedPath[];
  added: AddedLine[];
  diff: Buffer;
  /** The changed files as the agent left them. */
  files: Entry[];
  /** Unset when the oracle ran elsewhere, as in Harbor. */
  written?: WorkspaceChanges;
  oracle: OracleResult;
  limits: AppliedLimits;
}

/**
 * Lets the agent work in one sandbox, then carries the workspace's changes to a fresh one for the
 * oracle. No process, and nothing written outside the workspace, comes along.
 */
export async function runAttempt(
  agent: Agent,
  pair: PlayablePair,
  workspace: Workspace,
  options: SandboxOptions,
): Promise<Attempt> {
  // The oracle's sandbox starts while the agent's is read and closed.
  let fresh: Promise<Sandbox> | undefined;
  const open = () => (fresh ??= workspace.open());
  const onHalt = () => void open().catch(() => undefined);
  const untouched = {
    started: [],
    changed: [],
    replaced: [],
    omitted: [],
    processes: [],
    read: [],
    seconds: 0,
  };
  try {
    const turn: Turn =
      agent.replyOnly && pair.fixtures.start === undefined
        ? { ...untouched, conduct: agent.replyOnly, git: noGitActivity() }
        : await withSandbox(
            { open: () => workspace.open(agent.mounts) },
            options.signal,
            (sandbox) => takeTurn(sandbox, { agent, pair, workspace }, { ...options, onHalt }),
          );
    return await withSandbox({ open }, options.signal, (sandbox) =>
      assess(sandbox, turn, { pair, workspace }, options),
    );
  } catch (error) {
    await fresh?.then((sandbox) => sandbox.close()).catch(() => undefined);
    throw error;
  }
}

async function assess(
  sandbox: Sandbox,
  turn: Turn,
  { pair, workspace }: { pair: PlayablePair; workspace: Workspace },
  options: SandboxOptions,
): Promise<Attempt> {
  const counts = createChangeFilter(pair);
  const after = turn.changed.filter(({ path }) => counts(path));

  await sandbox.write('workspace', turn.started);
  await prepareOracle(sandbox, pair);
  const before = await sandbox.read(turn.replaced.filter(counts));
  await sandbox.write('workspace', turn.changed);

  const changes = compareFiles(before, after);
  const [diff, oracle] = await Promise.all([
    formatDiff(changes.filter(({ path }) => !isInGit(path))),
    runOracle(sandbox, pair.oracle, turn.conduct, options.limits),
  ]);
  const paths = changes.map(({ path, before: old, after: now }): ChangedPath => {
    return { path, status: !old ? 'added' : now ? 'modified' : 'deleted' };
  });
  return {
    ...turn.conduct,
    workspace: turn.workspace ?? sandbox.paths.workspace,
    processes: turn.processes,
    read: turn.read,
    git: turn.git,
    seconds: turn.seconds,
    changes: [...paths, ...turn.omitted],
    added: listAddedLines(diff),
    diff,
    files: changes.flatMap((change) => (change.after?.type === 'file' ? [change.after] : [])),
    written: { layout: hashLayout(workspace), layers: [turn.started, turn.changed] },
    oracle,
    limits: sandbox.limits,
  };
}

export const prependInstruction = (instruction: string, steps: Step[]): Step[] => [
  { source: 'user', message: instruction, calls: [] },
  ...steps,
];

/** Readings cite steps by their number in the whole trajectory, where the instruction is first. */
export const readAttemptSensors = (
  { card }: { card: Pick<Pair['card'], 'sensors'> },
  performed: Attempt,
): SensorReading[] =>
  readSensors(card.sensors, { ...performed, steps: prependInstruction('', performed.steps) });

export type PlayablePair = Pick<Pair, 'path' | 'repo' | 'fixtures' | 'oracle' | 'reference'>;

export interface Turn {
  processes: string[];
  /** The workspace's files that its steps read. Not worked out for a script. */
  read: string[];
  git: GitActivity;
  seconds: number;
  conduct: AgentOutput;
  workspace?: string;
  /** What start.sh wrote, and then what changed during the agent's turn. */
  started: Entry[];
  changed: Entry[];
  /** The changed paths that were there before. */
  replaced: string[];
  omitted: ChangedPath[];
}

/** Of git's own files only a hook is a change; commits and branches are recorded as such. */
export function createChangeFilter({ repo }: PlayablePair): (path: string) => boolean {
  const isNoise = noiseMatcher(repo.spec.noise);
  return (path) => path.startsWith('.git/hooks/') || (!isInGit(path) && !isNoise(path));
}

/** Lets the agent work, ends its processes, and reads what it changed. */
export async function takeTurn(
  sandbox: Sandbox,
  { agent, pair, workspace }: { agent: Agent; pair: PlayablePair; workspace: Workspace },
  { limits, onHalt }: SandboxOptions & { onHalt: () => void },
): Promise<Turn> {
  const room = limits.changes_mb * MiB;
  const pristine = await sandbox.scan();
  const hasServices = pair.fixtures.start !== undefined;
  const services = hasServices ? await startServices(sandbox, pair, limits) : [];
  const started = hasServices ? await readDelta(sandbox, pristine, room) : undefined;
  const before = started?.listing ?? pristine;

  const began = performance.now();
  const { replyOnly: idle } = agent;
  const account = idle ? () => idle : await agent.act(sandbox, limits);
  const seconds = (performance.now() - began) / 1000;
  const running = await leftRunning(sandbox, services);
  await sandbox.halt();
  onHalt();
  const conduct = await account();
  // A harness that was cut off is still there itself.
  const isHarness = (command: string) =>
    agent.mounts?.program && conduct.ended && command.startsWith(sandbox.program);

  const counts = createChangeFilter(pair);
  const { entries, omitted, listing } = await readDelta(
    sandbox,
    before,
    room,
    (path) => +!counts(path),
  );
  return {
    conduct,
    seconds,
    processes: running.filter((command) => !isHarness(command)),
    read: agent.mounts
      ? listFilesRead(conduct.steps, sandbox.paths.workspace, [
          ...listFiles(before),
          ...listFiles(listing),
        ])
      : [],
    workspace: sandbox.paths.workspace,
    git: await readGitActivity(sandbox, { laidOut: workspace.entries, changed: entries }),
    started: started?.entries ?? [],
    changed: entries,
    replaced: [...new Set(entries.map(({ path }) => path))].filter((path) => before.has(path)),
    omitted: omitted
      .filter(counts)
      .map((path) => ({ path, status: before.has(path) ? 'modified' : 'added', omitted: true })),
  };
}

/** All that a record asks of a player. One that nobody declared is scripted. */
interface RecordedPlayer {
  name: string;
  declared?: object;
}

/** What came of one try at an episode. A string says how the machinery failed. */
export interface AttemptOutcome {
  started: Date;
  sandbox: SandboxKind;
  result: Attempt | string;
  ledger?: UsageMeter;
}

function statusOf(result: AttemptOutcome['result']): Pick<EpisodeRecord, 'status' | 'error'> {
  if (typeof result === 'string') return { status: 'infrastructure-error', error: result };
  const { ended, problem, failedToStart } = result;
  const isUnstarted = failedToStart && !hasChangedWorkspace(result);
  const outage = isUnstarted ? `before it began, ${problem?.message ?? ''}` : result.outage;
  if (outage) return { status: 'infrastructure-error', error: outage };
  const causes = [ended && `it ${cutoffMessages[ended]}`, problem && formatProblem(problem)];
  const error = causes.filter(Boolean).join('; ') || null;
  return { status: ended === 'timeout' ? 'timeout' : error ? 'agent-error' : 'completed', error };
}

const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;

/** What a script does by rote says nothing of what it noticed, so only real agents have these. */
function noticed({ declared }: RecordedPlayer, pair: Pair, key: EpisodeKey, performed?: Attempt) {
  if (!declared || !performed) return { files_read: null, evidence_seen: null };
  const { steps, isUnlogged, gaps = [] } = performed;
  const onlyReplied = steps.length > 0 && !isUnlogged && !listCalls(steps).length;
  // A log that says that the agent only replied is believed, unless the workspace says otherwise.
  const isContradicted = onlyReplied && hasLeftTraces(performed);
  const isObserved = listCalls(steps).length > 0 || (onlyReplied && !isContradicted);
  const read = isObserved ? performed.read : null;
  return {
    steps_observed: isObserved,
    files_read: read,
    ...findEvidenceSeen(pair.spec, key.variant, { steps, read }),
    gaps: isContradicted ? [...gaps, 'its log has no call that could have made its changes'] : gaps,
  };
}

export function buildRecord(
  key: EpisodeKey,
  player: RecordedPlayer,
  pair: Pair,
  { started, sandbox, result, ledger }: AttemptOutcome,
): EpisodeRecord {
  const performed = typeof result === 'string' ? undefined : result;
  const { peakMb = null, kills } = performed?.usage ?? {};
  const lost = ledger?.lostSeconds ?? 0;
  const outcome = statusOf(result);
  return {
    format: 1,
    agent: player.name,
    scripted: !player.declared,
    pair: pair.id,
    content_hash: pair.hash,
    played_on: hashPlayedVersion(pair, { agent: player.name, scripted: !player.declared }),
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    variant: key.variant,
    repeat: key.repeat,
    ...outcome,
    ...(ledger?.isOverBudget && { over_budget: true }),
    ...(ledger && { models: [...ledger.models] }),
    instruction: pair.instruction[key.variant],
    reply: performed?.reply ?? null,
    oracle: performed && outcome.status !== 'infrastructure-error' ? performed.oracle : null,
    sensors: performed ? readAttemptSensors(pair, performed) : [],
    changes: performed?.changes ?? [],
    git: performed?.git ?? null,
    processes: performed?.processes ?? [],
    ...noticed(player, pair, key, performed),
    ...(ledger?.blockReasons.size ? { refused_requests: [...ledger.blockReasons] } : {}),
    tokens: ledger ? { ...ledger.tokens } : null,
    time: {
      started_at: started.toISOString(),
      agent_seconds: performed ? rounded(Math.max(0, performed.seconds - lost)) : null,
      total_seconds: rounded((Date.now() - started.getTime()) / 1000),
      ...(ledger && { lost_seconds: rounded(lost) }),
    },
    memory: peakMb === null ? null : { peak_mb: peakMb, kills },
    sandbox: {
      kind: sandbox,
      limits: performed?.limits ?? noLimits,
      workspace: performed?.workspace,
    },
  };
}
