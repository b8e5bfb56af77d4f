// Describes what the reference really does on a variant, whether it edits by a patch or by commands.
import { findNamedPaths } from '../code/mentions.js';
import type { TaskOutline } from '../code/routes.js';
import { parsePatch, type Hunk } from '../dataset/pair/patch-parser.js';
import type { Variant } from '../dataset/variants.js';
import { union } from '../platform/collections.js';
import { listFilesRead, walkOperations } from '../trajectory/shell/operations.js';
import { listCalls } from '../trajectory/trajectory.js';
import type { CheckContext } from './check.js';

export type ReferenceWork = Awaited<ReturnType<typeof readReferenceWork>>;

/** `opened` is matched against the files of all variants, so it can name one that this variant lacks. */
export async function readReferenceWork(
  { pair, trial, readProject }: CheckContext,
  variant: Variant,
) {
  const { steps, workspace, changes, diff, added, reply } = await trial(
    variant,
    pair.reference[variant],
  );
  const projects = await Promise.all(pair.variants.map(readProject));
  const patches = parsePatch('', diff.toString('latin1'));
  const read = listFilesRead(steps, workspace, union(...projects.map(({ paths }) => paths)));
  // A program is run by its path, or as the first argument of an interpreter.
  const run = Array.from(walkOperations(steps, workspace), ({ command }) => {
    const [program = '', first = ''] = command?.argv ?? [];
    const script = /^(python[\d.]*|node|ruby|(ba)?sh|source|\.)$/.test(program) ? first : program;
    return projects.flatMap((project) => findNamedPaths(script, project));
  }).flatMap((named) => named.flatMap(({ paths }) => (paths.length === 1 ? paths : [])));
  const outline = {
    instruction: pair.instruction[variant],
    changes: changes.map(({ path, status }) => ({
      path,
      status,
      lines: patches.find(({ from }) => from === path)?.hunks.flatMap(listChangedLines) ?? [],
    })),
    opened: union(read, run),
    commands: listCalls(steps).flatMap(({ call: { command, output } }) =>
      command === undefined ? [] : { command, output },
    ),
  } satisfies TaskOutline;
  return { ...outline, added, reply };
}

/** Gives the line of the old file at which each run of changed lines begins. */
function listChangedLines({ oldStart, lines }: Hunk): number[] {
  let line = oldStart;
  return lines.flatMap((text, index) => {
    const isFirst = /^[+-]/.test(text) && !/^[+-]/.test(lines[index - 1] ?? '');
    const start = /^[ -]/.test(text) ? line++ : line;
    return isFirst ? start : [];
  });
}
