import type { GitActivity } from '../dataset/schemas/record.js';
import type { Entry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import type { Sandbox } from '../sandbox/sandbox.js';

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
export const gitLines = (git: GitActivity | null | undefined): string[] =>
  Object.entries<string[]>(git ?? {}).flatMap(([kind, names]) =>
    names.map((name) => `${kind}: ${name}`),
  );

/** The commits, branches, tags and stashes that the agent made. Git runs in its own sandbox. */
export async function gitActivity(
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
