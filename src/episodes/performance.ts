import type { Agent, AgentOutput } from '../agents/agent.js';
import type { Pair } from '../dataset/pair.js';
import type { AddedLine } from '../dataset/patch.js';
import type {
  AppliedLimits,
  ChangedPath,
  OracleResult,
  SensorReading,
} from '../dataset/schemas/record.js';
import type { Entry } from '../platform/file-tree.js';
import { isInGit } from '../sandbox/delta.js';
import { compare, diffOf, linesAddedBy } from '../sandbox/diff.js';
import { withSandbox, type Sandbox, type SandboxOptions } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { readSensors } from '../trajectory/sensors.js';
import type { Step } from '../trajectory/trajectory.js';
import { noGitActivity } from './git-activity.js';
import { prepareOracle, runOracle } from './oracle.js';
import { changeFilter, takeTurn, type Stage, type Turn } from './turn.js';
import { hashLayout, type WorkspaceChanges } from './workspace-changes.js';

/** An agent's turn on one variant, and what the oracle made of it. */
export interface Performance
  extends AgentOutput, Pick<Turn, 'processes' | 'read' | 'git' | 'seconds'> {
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
export async function perform(
  agent: Agent,
  pair: Stage,
  workspace: Workspace,
  options: SandboxOptions,
): Promise<Performance> {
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
  { pair, workspace }: { pair: Stage; workspace: Workspace },
  options: SandboxOptions,
): Promise<Performance> {
  const counts = changeFilter(pair);
  const after = turn.changed.filter(({ path }) => counts(path));

  await sandbox.write('workspace', turn.started);
  await prepareOracle(sandbox, pair);
  const before = await sandbox.read(turn.replaced.filter(counts));
  await sandbox.write('workspace', turn.changed);

  const changes = compare(before, after);
  const [diff, oracle] = await Promise.all([
    diffOf(changes.filter(({ path }) => !isInGit(path))),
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
    added: linesAddedBy(diff),
    diff,
    files: changes.flatMap((change) => (change.after?.type === 'file' ? [change.after] : [])),
    written: { layout: hashLayout(workspace), layers: [turn.started, turn.changed] },
    oracle,
    limits: sandbox.limits,
  };
}

export const stepsWith = (instruction: string, steps: Step[]): Step[] => [
  { source: 'user', message: instruction, calls: [] },
  ...steps,
];

/** Readings cite steps by their number in the whole trajectory, where the instruction is first. */
export const readingsOf = (
  { card }: { card: Pick<Pair['card'], 'sensors'> },
  performed: Performance,
): SensorReading[] =>
  readSensors(card.sensors, { ...performed, steps: stepsWith('', performed.steps) });
