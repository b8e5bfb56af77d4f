import type { Sandbox } from './sandbox.js';
import { joinNul, runOwn } from './scripts.js';

/** The date of the one commit and of every file, so that no time points at a fixture. */
export const fixedTime = Date.UTC(2025, 0, 1) / 1000;

/** The date of source files that must be newer than the workspace's build products. */
export const laterTime = fixedTime + 1;

/** A command that gives this time to the paths on its stdin, which NULs separate. */
export const touchAt = (seconds: number): string => {
  const date = new Date(seconds * 1000).toISOString().replace(/\D/g, '');
  return `TZ=UTC xargs -0 touch -h -t ${date.slice(0, 12)}.${date.slice(12, 14)}`;
};

/**
 * Git 3 is to change both defaults. A binary patch names its blobs by SHA-1, and the scripts here
 * write refs as files. Variables serve, since a git that lacks the choice would refuse a flag.
 */
export const gitInit = 'GIT_DEFAULT_HASH=sha1 GIT_DEFAULT_REF_FORMAT=files git init -q';

/**
 * Stat data is trusted only as far as size and modification time, since every sandbox has its own
 * copy of each file. Anything more would make the first `git status` hash the whole tree.
 */
export const initScript = `
rm -rf .git
${gitInit} --template=
mkdir -p .git/hooks .git/info
echo 'ref: refs/heads/main' >.git/HEAD
printf '%s\\n' '[core]' '\tcheckStat = minimal' '\ttrustctime = false' \\
  '[user]' '\tname = Developer' '\temail = developer@example.com' >>.git/config`;

export const recordScript = `
git -c core.looseCompression=1 update-index --add -z --stdin
export GIT_AUTHOR_DATE='${fixedTime} +0000' GIT_COMMITTER_DATE='${fixedTime} +0000'
git commit-tree -m 'Initial commit' "$(git write-tree)" >.git/main
mv .git/main .git/refs/heads/main`;

export const commitScript = `${initScript}${recordScript}
git repack -adqn --window=0
`;

/** Replaces the workspace's history with one commit of `tracked`, with no reflog or other object. */
export async function commitOnce(sandbox: Sandbox, tracked: string[]): Promise<void> {
  await runOwn(sandbox, commitScript, joinNul(tracked));
}
