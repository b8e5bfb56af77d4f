// A workspace's history is a single commit, and its files have a fixed date, so that neither git
// nor a timestamp tells an agent which files a fixture changed.
//
// Making that commit is slow in a large repository. So a large base keeps its own commit, with its
// blobs packed by the first two digits of their ids. A variant then rebuilds only the packs in
// which it differs. No blob of the base is left over, and the result is that of a fresh commit.
import { joinNul, runInternalScript, shellQuote } from './commands.js';
import type { FileListing, Sandbox } from './sandbox.js';

/** The date of the commit and of every file, in seconds since 1970. */
export const fixedTime = Date.UTC(2025, 0, 1) / 1000;

/** The date of source files that must be newer than the workspace's build products. */
export const laterTime = fixedTime + 1;

/** A base with this many tracked files keeps its commit. Below that, a fresh commit is quicker. */
export const largeTree = 2000;

export const hasBaseCommit = (baseListing: FileListing): boolean => baseListing.has('.git/index');

/**
 * Git 3 will change both defaults, but a binary patch names its blobs by SHA-1, and these scripts
 * write refs as files. Variables are used because an older git would refuse the flags.
 */
export const gitInit = 'GIT_DEFAULT_HASH=sha1 GIT_DEFAULT_REF_FORMAT=files git init -q';

/**
 * Every sandbox has its own copy of each file, so git is told to compare only size and modification
 * time. Otherwise the first `git status` would hash the whole tree.
 */
const initScript = `
rm -rf .git
${gitInit} --template=
mkdir -p .git/hooks .git/info
echo 'ref: refs/heads/main' >.git/HEAD
printf '%s\\n' '[core]' '\tcheckStat = minimal' '\ttrustctime = false' \\
  '[user]' '\tname = Developer' '\temail = developer@example.com' >>.git/config`;

/** Commits the paths on stdin, without a reflog. */
const recordScript = `
git -c core.looseCompression=1 update-index --add -z --stdin
export GIT_AUTHOR_DATE='${fixedTime} +0000' GIT_COMMITTER_DATE='${fixedTime} +0000'
git commit-tree -m 'Initial commit' "$(git write-tree)" >.git/main
mv .git/main .git/refs/heads/main`;

export const commitScript = `${initScript}${recordScript}
git repack -adqn --window=0
`;

/** Rebuilds the packs whose blobs differ between the tree $old and HEAD. */
const repackScript = `
mkdir .git/fresh
pack() { git pack-objects -q --window=0 --non-empty .git/fresh/pack-$1 >/dev/null; }
git ls-files -s | cut -d' ' -f2 | sort -u >.git/blobs
digits=$(git diff-tree -r $old HEAD | cut -d' ' -f3,4 | tr ' ' '\\n' | grep -v '^0*$' | cut -c1-2 | sort -u)
for part in $digits; do grep ^$part .git/blobs | pack $part; done
{ git rev-parse HEAD 'HEAD^{tree}'; git ls-tree -rd HEAD | cut -c13- | cut -f1; } | pack trees
stale=; for part in $digits trees; do stale="$stale .git/objects/pack/pack-$part-*"; done
rm -rf $stale .git/objects/?? .git/blobs
mv .git/fresh/* .git/objects/pack
rmdir .git/fresh`;

/** Returns a command that gives this time to the NUL-separated paths on its stdin. */
function buildTouchCommand(seconds: number): string {
  const digits = new Date(seconds * 1000).toISOString().replace(/\D/g, '');
  return `TZ=UTC xargs -0 touch -h -t ${digits.slice(0, 12)}.${digits.slice(12, 14)}`;
}

export async function setFileTimes(sandbox: Sandbox, paths: string[], seconds: number) {
  const stdin = joinNul(paths.map((path) => `./${path}`));
  await runInternalScript(sandbox, buildTouchCommand(seconds), stdin);
}

/** Replaces the workspace's history with one commit of the `tracked` paths. */
export async function commitAfresh(sandbox: Sandbox, tracked: string[]): Promise<void> {
  await runInternalScript(sandbox, commitScript, joinNul(tracked));
}

/** The tag is annotated, since `git describe` ignores other tags by default. */
export function buildTagScript(tag: string | undefined): string {
  if (tag === undefined) return '';
  return `GIT_COMMITTER_DATE='${fixedTime} +0000' git tag -fam Release ${shellQuote(tag)} >/dev/null\n`;
}

export async function tagCommit(sandbox: Sandbox, tag: string | undefined): Promise<void> {
  if (tag !== undefined) await runInternalScript(sandbox, buildTagScript(tag));
}

/** Makes the commit that a large base keeps. */
export async function commitBase(sandbox: Sandbox, tracked: string[]): Promise<void> {
  const script = `${initScript}
git config gc.autoPackLimit 0
old=$(git hash-object -t tree /dev/null)${recordScript}${repackScript}
{ find .git -print0; printf .; } | ${buildTouchCommand(fixedTime)}
printf .git/index | ${buildTouchCommand(fixedTime + 1)}`;
  await runInternalScript(sandbox, script, joinNul(tracked));
}

interface AmendOptions {
  /** The paths in the base's commit. */
  committed: string[];
  /** The paths that were written or removed since. Their size and date may be unchanged. */
  changed: string[];
  /** Without repacking, the objects of the base's commit stay in .git. */
  repack: boolean;
}

/** Replaces a large base's commit with a commit of the `tracked` paths. */
export async function amendBaseCommit(
  sandbox: Sandbox,
  tracked: string[],
  { committed, changed, repack }: AmendOptions,
): Promise<void> {
  const trackedPaths = new Set(tracked);
  const changedPaths = new Set(changed);
  // Attributes decide how git stores the line ends of other files.
  const isAllStale = changed.some((path) => /(^|\/)\.gitattributes$/.test(path));
  const stale = committed.filter(
    (path) => isAllStale || changedPaths.has(path) || !trackedPaths.has(path),
  );
  await runInternalScript(sandbox, 'git update-index --force-remove -z --stdin', joinNul(stale));
  const script = `old=$(git rev-parse HEAD)${recordScript}${repack ? repackScript : ''}`;
  await runInternalScript(sandbox, script, joinNul(tracked));
}
