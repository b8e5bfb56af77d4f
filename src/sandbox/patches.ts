// Turns changed files into a git patch, and applies a patch inside a sandbox.
import { parsePatch } from '../dataset/pair/patch-parser.js';
import {
  findAddedLines,
  formatFilePatch,
  getPatchedPath,
  lacksContext,
  quotePath,
  type AddedLine,
  type Patch,
} from '../dataset/pair/patch.js';
import type { Limits } from '../dataset/schemas/config.js';
import { groupBy } from '../platform/collections.js';
import type { Problem } from '../platform/errors.js';
import { fileEntry, hasContent, type Entry } from '../platform/file-tree.js';
import { runProgram } from '../platform/programs.js';
import { indent, tail } from '../platform/text.js';
import { shellQuote, toExecLimits } from './commands.js';
import { stageFiles } from './files.js';
import { gitInit } from './history.js';
import type { Sandbox } from './sandbox.js';
import { withScratch } from './scratch.js';

export interface FileChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** Lists the files and links that differ. A path that one side does not list is absent there. */
export function compareFiles(before: Entry[], after: Entry[]): FileChange[] {
  const indexByPath = (entries: Entry[]) =>
    new Map(entries.filter(hasContent).map((entry) => [entry.path, entry]));
  const oldFiles = indexByPath(before);
  const newFiles = indexByPath(after);
  return [...new Set([...oldFiles.keys(), ...newFiles.keys()])]
    .sort()
    .map((path) => ({ path, before: oldFiles.get(path), after: newFiles.get(path) }))
    .filter(
      ({ before: a, after: b }) => !a || !b || a.mode !== b.mode || !a.content.equals(b.content),
    );
}

/** The three git commands share one shell, since starting a program blocks Node's thread. */
const diffScript = `
export GIT_DIR="$0"
${gitInit} --bare --template=
git -c core.bigFileThreshold=4m -c fastimport.unpackLimit=0 -c core.fsync=none fast-import --quiet
exec git -c core.bigFileThreshold=4m diff-tree -p -M --binary before after --`;

/**
 * Formats changes as a git patch. The contents reach git as blobs in a new bare repository, so git
 * never sees a setting, hook or link that an agent wrote.
 */
export async function formatDiff(changes: FileChange[]): Promise<Buffer> {
  if (!changes.length) return Buffer.alloc(0);
  const sides = ['before', 'after'] as const;
  const input = Buffer.concat(sides.flatMap((side) => toImportCommit(side, changes)));
  return withScratch((folder) => runProgram(['sh', '-ec', diffScript, folder], { input }));
}

/** Returns the input with which `git fast-import` commits one side of the changes. */
function toImportCommit(side: 'before' | 'after', changes: FileChange[]): Buffer[] {
  const start = `commit refs/heads/${side}\ncommitter - <-> 0 +0000\ndata 0\n`;
  const entries = changes.flatMap((change) => change[side] ?? []);
  const files = entries.flatMap((entry) => {
    const header = `M ${toGitMode(entry)} inline ${quotePath(entry.path)}\ndata ${entry.content.length}\n`;
    return [Buffer.from(header), entry.content];
  });
  return [Buffer.from(start), ...files, Buffer.from('\n')];
}

function toGitMode({ type, mode }: Entry): string {
  if (type === 'symlink') return '120000';
  return mode & 0o100 ? '100755' : '100644';
}

export const listAddedLines = (diff: Buffer): AddedLine[] =>
  findAddedLines(parsePatch('changes.patch', diff.toString('latin1')));

/**
 * Returns the files to stage, and a command that then applies the patch. A series is applied commit
 * by commit, since within one patch git renames a file as it was before any edit. If a commit does
 * not apply, each file's part is tried alone, and again with CRLF in case its target has those ends.
 */
export function buildPatchCommand({ paths }: Pick<Sandbox, 'paths'>, { files }: Patch) {
  const parts = files.map((file, index) => ({ file, name: `${index}` }));
  const commits = [...groupBy(parts, ({ file }) => file.commit).values()];
  const steps = commits.map(
    (commit, index) =>
      `apply commit${index} 2>/dev/null || apply_each ${commit.map(({ name }) => name).join(' ')}`,
  );
  const script = `
cd ${shellQuote(paths.workspace)}
apply() {
  git apply --whitespace=nowarn ${files.some(lacksContext) ? '--unidiff-zero' : ''} - \\
    <${shellQuote(paths.staging)}/patch/"$1"
}
apply_each() {
  for part; do
    error=$(apply $part 2>&1) || apply $part.crlf 2>/dev/null || { echo "$error"; exit 1; }
  done
}
${steps.join('\n')}`;

  const staged = [fileEntry('patch/apply.sh', script)];
  for (const [index, commit] of commits.entries()) {
    const content = Buffer.concat(commit.map(({ file }) => formatFilePatch(file)));
    staged.push(fileEntry(`patch/commit${index}`, content));
  }
  for (const { file, name } of parts) {
    staged.push(fileEntry(`patch/${name}`, formatFilePatch(file)));
    staged.push(fileEntry(`patch/${name}.crlf`, formatFilePatch(file, true)));
  }
  return { staged, command: `bash ${shellQuote(`${paths.staging}/patch/apply.sh`)}` };
}

/** Applies a patch to the workspace, which need not be a git repository yet. */
export async function applyPatch(sandbox: Sandbox, patch: Patch, limits: Limits) {
  const { staged, command } = buildPatchCommand(sandbox, patch);
  await stageFiles(sandbox, staged);
  const argv = ['bash', '-c', `[ -d .git ] || ${gitInit}; ${command}`];
  return sandbox.exec(argv, toExecLimits(limits.script_seconds, limits));
}

/** Turns git's output for a patch that did not apply into a problem at the failing hunk's line. */
export function toPatchProblem(patch: Patch, target: string, output: string): Problem {
  const start = /patch failed: .*:(\d+)/.exec(output)?.[1];
  const file = patch.files.find((part) => output.includes(` ${getPatchedPath(part)}:`));
  const hunk = file?.hunks.find(({ oldStart }) => oldStart === Number(start));
  return {
    file: patch.file,
    line: (hunk ?? file)?.line,
    message: `does not apply to ${target}:\n${indent(tail(output))}`,
    hint: 'Make it again on top of the fixtures before it, in the studio or with `paranoia pair edit`. A run that needs another patch on E− gets it with `--part RUN/minus`, and on a further variant as variants/NAME/RUN/changes.patch.',
  };
}
