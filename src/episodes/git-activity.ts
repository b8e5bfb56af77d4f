import type { Entry } from '../dataset/file-tree.js';
import type { GitActivity } from '../dataset/schemas/record.js';
import { MiB } from '../dataset/size-limits.js';
import type { Sandbox } from '../sandbox/sandbox.js';

const script = `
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

/** The commits, branches, tags and stashes that the agent made. Git runs in its own sandbox. */
export async function gitActivity(
  sandbox: Sandbox,
  { laidOut, changed }: { laidOut: Entry[]; changed: Entry[] },
): Promise<GitActivity> {
  const activity = noGitActivity();
  if (!changed.some(({ path }) => /^\.git\/(HEAD|packed-refs|refs\/)/.test(path))) return activity;

  const first = laidOut.find(({ path }) => path === '.git/refs/heads/main')?.content.toString();
  const { stdout } = await sandbox.exec(['bash', '-c', script], { seconds: 30, maxBytes: MiB });
  for (const [line, kind, name = ''] of stdout.matchAll(
    /^(commits|branches|tags|stashes) (.*)/gm,
  )) {
    if (line === 'branches main' || name.split(' ')[0] === first?.trim()) continue;
    activity[kind as keyof GitActivity].push(name);
  }
  return activity;
}
