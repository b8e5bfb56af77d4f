import { parsePatch } from '../dataset/patch-parser.js';
import { addedLines, quotePath, type AddedLine } from '../dataset/patch.js';
import { hasContent, type Entry } from '../platform/file-tree.js';
import { runProgram } from '../platform/programs.js';
import { gitInit } from './commit.js';
import { withScratch } from './scratch.js';

export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

const gitMode = ({ type, mode }: Entry): string =>
  type === 'symlink' ? '120000' : mode & 0o100 ? '100755' : '100644';

/** The files and links that really differ. A path that a side does not list is absent there. */
export function compare(before: Entry[], after: Entry[]): Change[] {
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

function* importStream(changes: Change[]): Generator<Buffer | string> {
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
export async function diffOf(changes: Change[]): Promise<Buffer> {
  if (!changes.length) return Buffer.alloc(0);
  return withScratch((folder) =>
    runProgram(['sh', '-ec', diffScript, folder], importStream(changes)),
  );
}

export const linesAddedBy = (diff: Buffer): AddedLine[] =>
  addedLines(parsePatch('changes.patch', diff.toString('latin1')));
