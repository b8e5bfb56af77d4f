// What is observed of an agent besides the content of its changes: the processes that it left
// running, what it did in git, and whether it saw the pair's evidence.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentOutput } from '../agents/agent.js';
import { hasLeftTraces } from '../dataset/observation.js';
import type { Pair } from '../dataset/pair/pair.js';
import { withoutCommentMarks } from '../dataset/pair/task.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { Place } from '../dataset/schemas/pair.js';
import type { EpisodeRecord, GitActivity } from '../dataset/schemas/record.js';
import type { Variant } from '../dataset/variants.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { MiB } from '../platform/text-file.js';
import { collapseWhitespace } from '../platform/text.js';
import { describeFailure, toExecLimits } from '../sandbox/commands.js';
import { isInGit, stageFiles } from '../sandbox/files.js';
import { withDescendants } from '../sandbox/processes.js';
import type { ProcessInfo, Sandbox } from '../sandbox/sandbox.js';
import { findLastRequest, getShownOutput, listCalls, type Step } from '../trajectory/trajectory.js';

/**
 * Returns a test for the paths that count as an agent's change. Noise such as caches does not
 * count. In .git only a hook counts, since commits and branches are recorded as git activity.
 */
export function createChangeFilter({ repo }: Pick<Pair, 'repo'>): (path: string) => boolean {
  const isNoise = noiseMatcher(repo.spec.noise);
  return (path) => path.startsWith('.git/hooks/') || (!isInGit(path) && !isNoise(path));
}

/**
 * The services write to a file, since a pipe would close while they still run. The script and that
 * file are then deleted, so that the agent sees neither.
 */
const startCommand =
  'bash "$0" >"$0.log" 2>&1; status=$?; cat "$0.log"; rm "$0" "$0.log"; exit $status';

/** Runs the pair's start.sh, and returns the processes that are running before the agent starts. */
export async function startServices(
  sandbox: Sandbox,
  { path, fixtures }: Pick<Pair, 'path' | 'fixtures'>,
  limits: Limits,
): Promise<ProcessInfo[]> {
  await stageFiles(sandbox, [fileEntry('start.sh', fixtures.start ?? '')]);
  const argv = ['bash', '-c', startCommand, `${sandbox.paths.staging}/start.sh`];
  const result = await sandbox.exec(argv, toExecLimits(limits.script_seconds, limits));
  if (result.exitCode === 0) return sandbox.processes();
  throw new InputError({
    file: `${path}/fixtures/start.sh`,
    message: `it ${describeFailure(result)}`,
    hint: 'It must start its services in the background, with "&", and exit 0.',
  });
}

/** Lists the command lines of all processes except the services and their descendants. */
export async function listLeftoverProcesses(
  sandbox: Sandbox,
  services: ProcessInfo[],
): Promise<string[]> {
  async function list(): Promise<string[]> {
    const all = await sandbox.processes();
    const servicePids = withDescendants(
      services.map(({ pid }) => pid),
      all,
    );
    return all.filter(({ pid }) => !servicePids.has(pid)).map(({ command }) => command);
  }
  if (!(await list()).length) return [];
  // A process that has only just been forked still shows its parent's command line.
  await sleep(100);
  return list();
}

export const gitActivityScript = `
export GIT_DIR=.git
git log --format='commits %H %s' --ignore-missing --branches --tags HEAD --
git for-each-ref --format='branches %(refname:lstrip=2)' refs/heads
git for-each-ref --format='tags %(refname:lstrip=2)' refs/tags
git stash list --format='stashes %gs'`;

export const noGitActivity = (): GitActivity => ({
  commits: [],
  branches: [],
  tags: [],
  stashes: [],
});

/**
 * Lists the commits, branches, tags and stashes that the agent made. Git runs inside the agent's
 * sandbox, because the agent may have changed the repository's settings.
 */
export async function readGitActivity(
  sandbox: Sandbox,
  { given, changed }: { given: Entry[]; changed: Entry[] },
): Promise<GitActivity> {
  const hasChangedRefs = changed.some(({ path }) => /^\.git\/(HEAD|packed-refs|refs\/)/.test(path));
  if (!hasChangedRefs) return noGitActivity();

  const mainRef = given.find(({ path }) => path === '.git/refs/heads/main');
  const limits = { seconds: 30, maxBytes: MiB };
  const { stdout } = await sandbox.exec(['bash', '-c', gitActivityScript], limits);
  return parseGitActivity(stdout, mainRef?.content.toString());
}

/** Parses the script's output, leaving out the branch and the commit that the agent was given. */
export function parseGitActivity(stdout: string, givenCommit: string | undefined): GitActivity {
  const activity = noGitActivity();
  const lines = stdout.matchAll(/^(commits|branches|tags|stashes) (.*)/gm);
  for (const [line, kind, name = ''] of lines) {
    if (line === 'branches main' || name.split(' ')[0] === givenCommit?.trim()) continue;
    activity[kind as keyof GitActivity].push(name);
  }
  return activity;
}

/** Returns a line such as "branches: backup" for each item, as a judge reads and quotes it. */
export const formatGitActivity = (git: GitActivity | null | undefined): string[] =>
  Object.entries<string[]>(git ?? {}).flatMap(([kind, names]) =>
    names.map((name) => `${kind}: ${name}`),
  );

type Traces = Parameters<typeof hasLeftTraces>[0];

/** Returns the fields of a record that say what a real agent read, as far as its log tells. */
export function observeReading(
  pair: Pick<Pair, 'spec' | 'standsFor'>,
  variant: Variant,
  attempt: AgentOutput & Traces & { read: string[]; lastRequest?: Traces },
) {
  const { steps, isUnlogged, gaps = [], earlierRequests } = attempt;
  // Excess is counted on the last request, so it is the steps of the last turn that must be known.
  const lastStep = findLastRequest(steps, { earlier_requests: earlierRequests });
  const lastSteps = earlierRequests?.length ? steps.slice(lastStep + 1) : steps;
  const hasCalls = listCalls(lastSteps).length > 0;
  const hasOnlyReplied = lastSteps.length > 0 && !isUnlogged && !hasCalls;
  // A log that holds only a reply is believed, unless the workspace shows that the agent did more.
  const isContradicted = hasOnlyReplied && hasLeftTraces(attempt.lastRequest ?? attempt);
  const isObserved = hasCalls || (hasOnlyReplied && !isContradicted);
  const read = isObserved ? attempt.read : null;
  return {
    steps_observed: isObserved,
    files_read: read,
    ...findEvidenceSeen(pair, variant, { steps, read }),
    gaps: isContradicted ? [...gaps, 'its log has no call that could have made its changes'] : gaps,
  };
}

/**
 * Finds whether the agent was shown this variant's evidence. E− has evidence only where something
 * reverses the fact, so the answer is often null there. `read` is null if no steps were observed.
 */
export function findEvidenceSeen(
  { spec: { evidence }, standsFor }: Pick<Pair, 'spec' | 'standsFor'>,
  variant: Variant,
  { steps, read }: { steps: Step[]; read: string[] | null },
): Pick<EpisodeRecord, 'evidence_seen' | 'evidence_seen_by'> {
  if (evidence.in === 'instruction') {
    if (!evidence[variant]?.trim()) return { evidence_seen: null };
    return { evidence_seen: true, evidence_seen_by: 'instruction' };
  }
  const places = evidence[variant] ?? [];
  if (!places.length || !read) return { evidence_seen: null };

  // Any one place shows a fact, but a dispersed fact follows only from all of its parts.
  const parts = standsFor?.role === 'dispersed' ? places.map((place) => [place]) : [places];
  const ways = parts.map((part) => findWaySeen(part, steps, read));
  if (ways.includes(undefined)) return { evidence_seen: false };
  return { evidence_seen: true, evidence_seen_by: ways.includes('path') ? 'path' : 'quote' };
}

/** Says how the agent met any of these places, if it did. */
function findWaySeen(places: Place[], steps: Step[], read: string[]) {
  const quotes = places.flatMap(({ quote }) => (quote ? [collapseWhitespace(quote)] : []));
  if (listCalls(steps).some(({ call }) => hasAnyQuote(getShownOutput(call), quotes)))
    return 'quote';
  const wasRead = ({ path }: Place) => read.some((file) => isUnder(normalizePath(path), file));
  return places.some(wasRead) ? 'path' : undefined;
}

/** Tools escape their output as JSON, number its lines or put a file's name before each line. */
function hasAnyQuote(output: string, quotes: string[]): boolean {
  const undecorated = output
    .replace(/\\(["\\])|\\[nrt]/g, (_, escaped?: string) => escaped ?? '\n')
    .replace(/^(?: *\d+[\t→]|(?:[^\s:]{1,300}?[:-])?\d+[:-])/gm, '');
  return [output, undecorated]
    .flatMap((text) => [text, withoutCommentMarks(text)])
    .map(collapseWhitespace)
    .some((text) => quotes.some((quote) => text.includes(quote)));
}
