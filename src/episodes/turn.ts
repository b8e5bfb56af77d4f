import type { Agent, AgentOutput } from '../agents/agent.js';
import type { Pair } from '../dataset/pair.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { ChangedPath, GitActivity } from '../dataset/schemas/record.js';
import type { Entry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { deltaSince, filesOf, isInGit } from '../sandbox/delta.js';
import type { Sandbox, SandboxOptions } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { listFilesRead } from '../trajectory/shell/operations.js';
import { leftRunning, startServices } from './background.js';
import { gitActivity } from './git-activity.js';

export type Stage = Pick<Pair, 'path' | 'repo' | 'fixtures' | 'oracle' | 'reference'>;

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
export function changeFilter({ repo }: Stage): (path: string) => boolean {
  const isNoise = noiseMatcher(repo.spec.noise);
  return (path) => path.startsWith('.git/hooks/') || (!isInGit(path) && !isNoise(path));
}

/** Lets the agent work, ends its processes, and reads what it changed. */
export async function takeTurn(
  sandbox: Sandbox,
  { agent, pair, workspace }: { agent: Agent; pair: Stage; workspace: Workspace },
  { limits, onHalt }: SandboxOptions & { onHalt: () => void },
): Promise<Turn> {
  const room = limits.changes_mb * MiB;
  const pristine = await sandbox.scan();
  const hasServices = pair.fixtures.start !== undefined;
  const services = hasServices ? await startServices(sandbox, pair, limits) : [];
  const started = hasServices ? await deltaSince(sandbox, pristine, room) : undefined;
  const before = started?.listing ?? pristine;

  const began = performance.now();
  const { replyOnly } = agent;
  const account = replyOnly ? () => replyOnly : await agent.act(sandbox, limits);
  const seconds = (performance.now() - began) / 1000;
  const running = await leftRunning(sandbox, services);
  await sandbox.halt();
  onHalt();
  const conduct = await account();
  // A harness that was cut off is still there itself.
  const isHarness = (command: string) =>
    agent.mounts?.program && conduct.ended && command.startsWith(sandbox.program);

  const counts = changeFilter(pair);
  const { entries, omitted, listing } = await deltaSince(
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
          ...filesOf(before),
          ...filesOf(listing),
        ])
      : [],
    workspace: sandbox.paths.workspace,
    git: await gitActivity(sandbox, { laidOut: workspace.entries, changed: entries }),
    started: started?.entries ?? [],
    changed: entries,
    replaced: [...new Set(entries.map(({ path }) => path))].filter((path) => before.has(path)),
    omitted: omitted
      .filter(counts)
      .map((path) => ({ path, status: before.has(path) ? 'modified' : 'added', omitted: true })),
  };
}
