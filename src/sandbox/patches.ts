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
import { groupBy } from '../platform/collections.js';
import { fileEntry, hasContent, type Entry } from '../platform/file-tree.js';
import { runProgram } from '../platform/programs.js';
import { indent, tail } from '../platform/text.js';
import { shellQuote } from './commands.js';
import { gitInit } from './history.js';
import type { Sandbox } from './sandbox.js';
import { withScratch } from './scratch.js';

export interface FileChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

const gitMode = ({ type, mode }: Entry): string =>
  type === 'symlink' ? '120000' : mode & 0o100 ? '100755' : '100644';

/** The files and links that really differ. A path that a side does not list is absent there. */
export function compareFiles(before: Entry[], after: Entry[]): FileChange[] {
  const index = (entries: Entry[]) =>
    new Map(entries.filter(hasContent).map((entry) => [entry.path, entry]));
  const [old, current] = [index(before), index(after)];
  return [...new Set([...old.keys(), ...current.keys()])]
    .sort()
    .map((path) => ({ path, before: old.get(path), after: current.get(path) }))
    .filter(
      ({ before: a, after: b }) => !a || !b || a.mode !== b.mode || !a.content.equals(b.content),
    );
}

function* importStream(changes: FileChange[]): Generator<Buffer | string> {
  for (const side of ['before', 'after'] as const) {
    yield `commit refs/heads/${side}\ncommitter - <-> 0 +0000\ndata 0\n`;
    for (const entry of changes.flatMap((change) => change[side] ?? [])) {
      yield `M ${gitMode(entry)} inline ${quotePath(entry.path)}\ndata ${entry.content.length}\n`;
      yield entry.content;
    }
    yield '\n';
  }
}

/** One shell, since each program that Node starts holds up its thread. */
const diffScript = `
export GIT_DIR="$0"
${gitInit} --bare --template=
git -c core.bigFileThreshold=4m -c fastimport.unpackLimit=0 -c core.fsync=none fast-import --quiet
exec git -c core.bigFileThreshold=4m diff-tree -p -M --binary before after --`;

/**
 * Changes as a git patch. The contents reach git as blobs in a bare repository of our own, so it
 * never sees a setting, hook or link that an agent wrote.
 */
export async function formatDiff(changes: FileChange[]): Promise<Buffer> {
  if (!changes.length) return Buffer.alloc(0);
  const input = Buffer.concat([...importStream(changes)].map((part) => Buffer.from(part)));
  return withScratch((folder) => runProgram(['sh', '-ec', diffScript, folder], { input }));
}

export const listAddedLines = (diff: Buffer): AddedLine[] =>
  findAddedLines(parsePatch('changes.patch', diff.toString('latin1')));

/**
 * The files to stage, and a command that then applies the patch. A series goes commit by commit,
 * since within one patch git renames a file as it was before any edit. Where a commit does not
 * apply, each file's part is tried alone and again with CRLF, in case that is how its target ends.
 */
export function buildPatchCommand(
  { paths }: { paths: Pick<Sandbox['paths'], 'workspace' | 'staging'> },
  { files }: Patch,
): { staged: Entry[]; command: string } {
  const commits = [...groupBy(files.entries(), ([, file]) => file.commit).values()];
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
${commits.map((parts, at) => `apply commit${at} 2>/dev/null || apply_each ${parts.map(([part]) => part).join(' ')}`).join('\n')}`;
  return {
    command: `bash ${shellQuote(`${paths.staging}/patch/apply.sh`)}`,
    staged: [
      fileEntry('patch/apply.sh', script),
      ...commits.map((parts, at) =>
        fileEntry(
          `patch/commit${at}`,
          Buffer.concat(parts.map(([, file]) => formatFilePatch(file))),
        ),
      ),
      ...files.flatMap((file, part) => [
        fileEntry(`patch/${part}`, formatFilePatch(file)),
        fileEntry(`patch/${part}.crlf`, formatFilePatch(file, true)),
      ]),
    ],
  };
}

/** A patch's failure, at the line of the hunk that git names. */
export function toPatchProblem(patch: Patch, where: string, output: string) {
  const start = /patch failed: .*:(\d+)/.exec(output)?.[1];
  const file = patch.files.find((part) => output.includes(` ${getPatchedPath(part)}:`));
  const hunk = file?.hunks.find(({ oldStart }) => oldStart === Number(start));
  return {
    file: patch.file,
    line: (hunk ?? file)?.line,
    message: `does not apply to ${where}:\n${indent(tail(output))}`,
    hint: 'Make it again on top of the fixtures before it, in the studio or with `paranoia pair edit`. A run that needs another patch on E− gets it with `--part RUN/minus`.',
  };
}
