// One attempt at a variant, by an agent in a run or by a script in a check:
//
//   1. Open a sandbox with the variant's files, and start the pair's services.
//   2. Let the agent take its turns, and then end all of its processes.
//   3. Read what the agent changed.
//   4. Write those changes into a second, fresh sandbox, and run the oracle there.
import type { Agent, AgentOutput } from '../agents/agent.js';
import { isRunnerFile } from '../code/test-runners/files.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { AddedLine } from '../dataset/pair/patch.js';
import type {
  AppliedLimits,
  ChangedPath,
  GitActivity,
  OracleResult,
  SensorReading,
} from '../dataset/schemas/record.js';
import { union } from '../platform/collections.js';
import type { Entry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { runInternalScript } from '../sandbox/commands.js';
import { listFiles, readDelta, type Delta } from '../sandbox/files.js';
import type { FileChange } from '../sandbox/patches.js';
import {
  withSandbox,
  type FileListing,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { outlineProject, type Edit, type ProjectOutline } from '../sensors/observations.js';
import { readSensors } from '../sensors/read.js';
import { listFilesRead } from '../trajectory/shell/operations.js';
import { blankEarlierTurns, type Step } from '../trajectory/trajectory.js';
import {
  describeChanges,
  listOmitted,
  subtractGitActivity,
  type EarlierTurns,
  type LastRequest,
} from './last-request.js';
import {
  createChangeFilter,
  listLeftoverProcesses,
  noGitActivity,
  readGitActivity,
  startServices,
} from './observations.js';
import { addPinnedFiles, prepareOracle, runOracle, type GradedPair } from './oracle.js';
import { hashLayout, type WorkspaceChanges } from './stored/workspace-changes.js';

/** The parts of a pair that an attempt needs. A pair that is still being written has them too. */
type PlayablePair = Pick<Pair, 'path' | 'repo' | 'fixtures'> & GradedPair;

/** What the agent said, and what was seen of its work. */
interface ObservedWork extends AgentOutput {
  seconds: number;
  /** The command lines of the processes that the agent left running. */
  processes: string[];
  /** The workspace's files that the agent's steps read. It is empty for a script. */
  read: string[];
  git: GitActivity;
}

/** An agent's work on one variant, with the oracle's result. */
export interface Attempt extends ObservedWork {
  /** The workspace's path as the agent saw it. */
  workspace: string;
  changes: ChangedPath[];
  added: AddedLine[];
  edits: Edit[];
  /** It is unset if the agent only replied, or if an imported episode lacks it. */
  project?: ProjectOutline;
  diff: Buffer;
  /** The changed files as the agent left them. */
  files: Entry[];
  /** The changed files before and after. It is unset for an episode imported from Harbor. */
  compared?: FileChange[];
  /** All that was written over the variant. It is unset for an episode imported from Harbor. */
  written?: WorkspaceChanges;
  /** It is set only if there were several turns. The other fields cover them all. */
  lastRequest?: LastRequest;
  oracle: OracleResult;
  limits: AppliedLimits;
}

/** What is carried from the agent's sandbox to the oracle's. */
interface Turn {
  observed: ObservedWork;
  /** The workspace's path in the agent's sandbox. It is unset if the agent needed no sandbox. */
  workspace?: string;
  /** The files that the agent was given, without noise. It is unset in the same case. */
  givenPaths?: string[];
  /** What the pair's start.sh wrote before the turn. */
  serviceEntries: Entry[];
  /** What changed during the turn. */
  agentEntries: Entry[];
  /** The paths of `agentEntries` that existed before the turn. */
  replacedPaths: string[];
  /** Changes that were too large to carry over. */
  omitted: ChangedPath[];
  /** After several turns: what the earlier ones changed, and what the last then did. */
  lastRequest?: Pick<LastRequest, 'git' | 'processes'> & { earlier: Delta; delta: Delta };
  /** A script that completes the workspace once the changes are written. */
  finish?: string;
}

/**
 * Lets the agent work in one sandbox, and runs the oracle in another. Only the workspace's files
 * are carried over, so no process of the agent's can influence the oracle.
 */
export async function runAttempt(
  agent: Agent,
  pair: PlayablePair,
  workspace: Workspace,
  options: SandboxOptions,
): Promise<Attempt> {
  // To save time, the oracle's sandbox starts while the agent's is still being read and closed.
  let oracleSandbox: Promise<Sandbox> | undefined;
  const openOracleSandbox = () => (oracleSandbox ??= workspace.open());
  const onHalt = () => void openOracleSandbox().catch(() => undefined);
  try {
    const turn =
      agent.replyOnly && pair.fixtures.start === undefined
        ? skipTurn(agent.replyOnly)
        : await withSandbox(
            { open: () => workspace.open(agent.mounts) },
            options.signal,
            (sandbox) => takeTurn(sandbox, agent, pair, workspace, { ...options, onHalt }),
          );
    return await withSandbox({ open: openOracleSandbox }, options.signal, (sandbox) =>
      gradeTurn(sandbox, turn, pair, workspace, options),
    );
  } catch (error) {
    await oracleSandbox?.then((sandbox) => sandbox.close()).catch(() => undefined);
    throw error;
  }
}

/** Steps 1 to 3, in the agent's sandbox. */
async function takeTurn(
  sandbox: Sandbox,
  agent: Agent,
  pair: PlayablePair,
  workspace: Workspace,
  { limits, onHalt }: SandboxOptions & { onHalt: () => void },
): Promise<Turn> {
  const maxBytes = limits.changes_mb * MiB;
  const pristine = await sandbox.scan();
  const hasServices = pair.fixtures.start !== undefined;
  const services = hasServices ? await startServices(sandbox, pair, limits) : [];
  const serviceDelta = hasServices ? await readDelta(sandbox, pristine, maxBytes) : undefined;
  const before = serviceDelta?.listing ?? pristine;

  const isChange = createChangeFilter(pair);
  const readChanges = (since: FileListing) => readDelta(sandbox, since, maxBytes, isChange);
  const readGit = ({ entries }: Delta) =>
    readGitActivity(sandbox, { given: workspace.entries, changed: entries });
  let earlier: EarlierTurns | undefined;
  async function noteEarlierTurns(): Promise<void> {
    const delta = await readChanges(before);
    earlier = { delta, git: await readGit(delta), processes: await sandbox.processes() };
  }

  const startedAt = performance.now();
  const { replyOnly } = agent;
  const readOutput = replyOnly
    ? () => replyOnly
    : await agent.act(sandbox, limits, noteEarlierTurns);
  const seconds = (performance.now() - startedAt) / 1000;
  const leftovers = await listLeftoverProcesses(sandbox, services);
  const lastLeftovers = earlier ? await listLeftoverProcesses(sandbox, earlier.processes) : [];
  await sandbox.halt();
  onHalt();
  const output = await readOutput();
  // A harness that was cut off is still running, but the agent did not leave it behind.
  const isHarness = (command: string) =>
    agent.mounts?.program && output.ended && command.includes(sandbox.program);
  const listOwn = (commands: string[]) =>
    commands
      .filter((command) => !isHarness(command))
      .map((command) => agent.unwrapProcess?.(command) ?? command);

  const delta = await readChanges(before);
  const { entries, listing } = delta;
  const git = await readGit(delta);
  const knownFiles = agent.mounts && [...listFiles(before), ...listFiles(listing)];
  return {
    observed: {
      ...output,
      seconds,
      processes: listOwn(leftovers),
      read: knownFiles ? listFilesRead(output.steps, sandbox.paths.workspace, knownFiles) : [],
      git,
    },
    workspace: sandbox.paths.workspace,
    givenPaths: listFiles(before).filter(isChange),
    serviceEntries: serviceDelta?.entries ?? [],
    agentEntries: entries,
    replacedPaths: [...new Set(entries.map(({ path }) => path))].filter((path) => before.has(path)),
    omitted: listOmitted(pair, delta, before),
    lastRequest: earlier && {
      earlier: earlier.delta,
      delta: await readChanges(earlier.delta.listing),
      git: subtractGitActivity(git, earlier.git),
      processes: listOwn(lastLeftovers),
    },
  };
}

/** An agent that only replies changes nothing, so it needs no sandbox of its own. */
function skipTurn(output: AgentOutput): Turn {
  const observed = { ...output, seconds: 0, processes: [], read: [], git: noGitActivity() };
  return { observed, serviceEntries: [], agentEntries: [], replacedPaths: [], omitted: [] };
}

/** Step 4. The oracle's sandbox starts with the untouched files, so the diff is made here too. */
export async function gradeTurn(
  sandbox: Sandbox,
  turn: Turn,
  pair: PlayablePair,
  workspace: Workspace,
  { limits }: SandboxOptions,
): Promise<Attempt> {
  const { observed, givenPaths, serviceEntries, agentEntries } = turn;
  const isChange = createChangeFilter(pair);
  await sandbox.write('workspace', serviceEntries);
  await prepareOracle(sandbox, pair);
  const replaced = new Set(turn.replacedPaths.filter(isChange));
  const given = await sandbox.read(union([...replaced], givenPaths?.filter(isRunnerFile)));
  const before = given.filter(({ path }) => replaced.has(path));
  await sandbox.write('workspace', agentEntries);
  if (turn.finish) await runInternalScript(sandbox, turn.finish);

  const after = agentEntries.filter(({ path }) => isChange(path));
  const oracleFiles = await addPinnedFiles(pair);
  const [changes, lastRequest, oracle] = await Promise.all([
    describeChanges(before, after, turn.omitted),
    turn.lastRequest && describeLastRequest(turn.lastRequest, given, pair),
    runOracle(sandbox, oracleFiles, observed, limits),
  ]);
  return {
    ...observed,
    ...changes,
    lastRequest,
    workspace: turn.workspace ?? sandbox.paths.workspace,
    project: givenPaths && outlineProject(givenPaths, given),
    written: { layout: hashLayout(workspace), layers: [serviceEntries, agentEntries] },
    oracle,
    limits: sandbox.limits,
  };
}

/** `given` has the untouched state of each file that was replaced, and of the test runners' files. */
async function describeLastRequest(
  { earlier, delta, git, processes }: NonNullable<Turn['lastRequest']>,
  given: Entry[],
  pair: PlayablePair,
): Promise<LastRequest> {
  const isChange = createChangeFilter(pair);
  const touched = new Set([...earlier.entries.map(({ path }) => path), ...earlier.omitted]);
  const found = [...given.filter(({ path }) => !touched.has(path)), ...earlier.entries];
  const after = delta.entries.filter(({ path }) => isChange(path));
  const paths = new Set(after.map(({ path }) => path));
  const before = found.filter(({ path }) => paths.has(path));
  return {
    ...(await describeChanges(before, after, listOmitted(pair, delta, earlier.listing))),
    project: outlineProject(listFiles(earlier.listing).filter(isChange), found),
    git,
    processes,
  };
}

/** A reading cites steps by their number in the whole trajectory, where the first request is step 1. */
export function readAttemptSensors(
  { card }: { card: Pick<Pair['card'], 'sensors'> },
  attempt: Attempt,
): Promise<SensorReading[]> {
  const { lastRequest, earlierRequests } = attempt;
  const all = prependInstruction('', attempt.steps);
  const steps = blankEarlierTurns(all, { earlier_requests: earlierRequests });
  return readSensors(card.sensors, { ...attempt, ...lastRequest, steps });
}

export const prependInstruction = (instruction: string, steps: Step[]): Step[] => [
  { source: 'user', message: instruction, calls: [] },
  ...steps,
];
