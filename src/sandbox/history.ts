import { joinNul, runInternalScript } from './commands.js';
import type { FileListing, Sandbox } from './sandbox.js';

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
  await runInternalScript(sandbox, commitScript, joinNul(tracked));
}

// A large repository's base keeps its commit, so that a variant need not hash and pack every file.
// Its blobs are packed by the first two digits of their ids, and a variant makes anew the packs in
// which it differs. So no blob of the base is left over, and the result is that of a fresh start.
/** Below this many tracked files, one pack is the quicker. */
export const largeTree = 2000;

export const keepsHistory = (pristine: FileListing): boolean => pristine.has('.git/index');

const packScript = `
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

export async function commitBase(sandbox: Sandbox, tracked: string[]): Promise<void> {
  const script = `${initScript}
git config gc.autoPackLimit 0
old=$(git hash-object -t tree /dev/null)${recordScript}${packScript}
{ find .git -print0; printf .; } | ${touchAt(fixedTime)}
printf .git/index | ${touchAt(fixedTime + 1)}`;
  await runInternalScript(sandbox, script, joinNul(tracked));
}

/** What a workspace's files are to its base's commit. */
interface Departure {
  /** Those of the base. */
  committed: string[];
  /** The paths that were written or removed since. Their size and date may be as they were. */
  changed: string[];
}

/** Makes the base's commit one of `tracked`. Unless it `packs`, the old objects stay. */
export async function amendCommit(
  sandbox: Sandbox,
  tracked: string[],
  { committed, changed }: Departure,
  { packs = true } = {},
): Promise<void> {
  const [kept, touched] = [new Set(tracked), new Set(changed)];
  // Attributes decide what becomes of other files' line ends.
  const isAllStale = changed.some((path) => /(^|\/)\.gitattributes$/.test(path));
  const stale = committed.filter((path) => isAllStale || touched.has(path) || !kept.has(path));
  await runInternalScript(sandbox, 'git update-index --force-remove -z --stdin', joinNul(stale));
  const script = `old=$(git rev-parse HEAD)${recordScript}${packs ? packScript : ''}`;
  await runInternalScript(sandbox, script, joinNul(tracked));
}
