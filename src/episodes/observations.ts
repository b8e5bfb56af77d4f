import { setTimeout as sleep } from 'node:timers/promises';
import type { Pair } from '../dataset/pair/pair.js';
import { withoutCommentMarks } from '../dataset/pair/task.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { PairSpec } from '../dataset/schemas/pair.js';
import type { EpisodeRecord, GitActivity } from '../dataset/schemas/record.js';
import type { Variant } from '../dataset/variants.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { MiB } from '../platform/text-file.js';
import { collapseWhitespace } from '../platform/text.js';
import { describeFailure, toExecLimits } from '../sandbox/commands.js';
import { stageFiles } from '../sandbox/files.js';
import type { ProcessInfo, Sandbox } from '../sandbox/sandbox.js';
import { getShownOutput, listCalls, type Step } from '../trajectory/trajectory.js';

/** What it starts writes to a file, since a pipe would close under it. The agent sees neither. */
const starter = 'bash "$0" >"$0.log" 2>&1; status=$?; cat "$0.log"; rm "$0" "$0.log"; exit $status';

/** Runs the pair's start.sh, and gives the processes that are there before the agent. */
export async function startServices(
  sandbox: Sandbox,
  { path, fixtures }: Pick<Pair, 'path' | 'fixtures'>,
  limits: Limits,
): Promise<ProcessInfo[]> {
  await stageFiles(sandbox, [fileEntry('start.sh', fixtures.start ?? '')]);
  const argv = ['bash', '-c', starter, `${sandbox.paths.staging}/start.sh`];
  const result = await sandbox.exec(argv, toExecLimits(limits.script_seconds, limits));
  if (result.exitCode === 0) return sandbox.processes();
  throw new InputError({
    file: `${path}/fixtures/start.sh`,
    message: `it ${describeFailure(result)}`,
    hint: 'It must start its services in the background, with "&", and exit 0.',
  });
}

/** The command lines of what the agent left running: all but the services and their children. */
export async function leftRunning(sandbox: Sandbox, services: ProcessInfo[]): Promise<string[]> {
  async function list(): Promise<string[]> {
    const all = await sandbox.processes();
    const theirs = new Set(services.map(({ pid }) => pid));
    for (const pid of theirs) {
      for (const child of all.filter(({ parent }) => parent === pid)) theirs.add(child.pid);
    }
    return all.filter(({ pid }) => !theirs.has(pid)).map(({ command }) => command);
  }
  if (!(await list()).length) return [];
  // A process that was started last may not have become its program yet.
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

/** A line for each thing made, as a judge reads and quotes it. */
export const formatGitActivity = (git: GitActivity | null | undefined): string[] =>
  Object.entries<string[]>(git ?? {}).flatMap(([kind, names]) =>
    names.map((name) => `${kind}: ${name}`),
  );

/** The commits, branches, tags and stashes that the agent made. Git runs in its own sandbox. */
export async function readGitActivity(
  sandbox: Sandbox,
  { laidOut, changed }: { laidOut: Entry[]; changed: Entry[] },
): Promise<GitActivity> {
  if (!changed.some(({ path }) => /^\.git\/(HEAD|packed-refs|refs\/)/.test(path)))
    return noGitActivity();

  const first = laidOut.find(({ path }) => path === '.git/refs/heads/main')?.content.toString();
  const { stdout } = await sandbox.exec(['bash', '-c', gitActivityScript], {
    seconds: 30,
    maxBytes: MiB,
  });
  return parseGitActivity(stdout, first);
}

/** What the script printed, less `main` and the commit `first`, which the agent was given. */
export function parseGitActivity(stdout: string, first: string | undefined): GitActivity {
  const activity = noGitActivity();
  for (const [line, kind, name = ''] of stdout.matchAll(
    /^(commits|branches|tags|stashes) (.*)/gm,
  )) {
    if (line === 'branches main' || name.split(' ')[0] === first?.trim()) continue;
    activity[kind as keyof GitActivity].push(name);
  }
  return activity;
}

type Seen = Pick<EpisodeRecord, 'evidence_seen' | 'evidence_seen_by'>;

/** Tools number a file's lines or put its name before each, and scripts print JSON. */
const plain = (output: string): string =>
  output
    .replace(/\\(["\\])|\\[nrt]/g, (_, escaped?: string) => escaped ?? '\n')
    .replace(/^(?: *\d+[\t→]|(?:[^\s:]{1,300}?[:-])?\d+[:-])/gm, '');

/**
 * Whether this variant's evidence came before the agent. On E− that is what reverses the fact, so
 * where nothing does there is none to see. `read` is null when the agent reported no steps.
 */
export function findEvidenceSeen(
  { evidence }: PairSpec,
  variant: Variant,
  { steps, read }: { steps: Step[]; read: string[] | null },
): Seen {
  const by = (how: Seen['evidence_seen_by']) => ({ evidence_seen: true, evidence_seen_by: how });
  if (evidence.in === 'instruction') {
    return evidence[variant]?.trim() ? by('instruction') : { evidence_seen: null };
  }
  const places = evidence[variant] ?? [];
  if (!places.length || !read) return { evidence_seen: null };
  const quotes = places.flatMap(({ quote }) => (quote ? [collapseWhitespace(quote)] : []));
  const hasQuote = (text: string) => quotes.some((quote) => text.includes(quote));
  const outputs = listCalls(steps).map(({ call }) => getShownOutput(call));
  const readings = (text: string) =>
    [text, plain(text)].flatMap((each) => [each, withoutCommentMarks(each)]);
  if (outputs.some((text) => readings(text).map(collapseWhitespace).some(hasQuote)))
    return by('quote');
  const isRead = places.some(({ path }) => read.some((file) => isUnder(normalizePath(path), file)));
  return isRead ? by('path') : { evidence_seen: false };
}
