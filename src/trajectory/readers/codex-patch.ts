import { posix } from 'node:path';
import { asFields, asString, type Fields } from '../../platform/json-lines.js';
import { couldBe } from './codex-values.js';

/** A patch that passed verification. One that does not leaves no event. */
export interface Patch {
  paths: string[];
  /** Its diffs, and the content of the files that it adds. */
  text: string;
  applied: boolean;
  output: string;
}

export function patchOf({ changes, status, success, stdout, stderr }: Fields): Patch {
  return {
    paths: Object.entries(asFields(changes)).flatMap(([path, change]) => {
      const moved = asString(asFields(change).move_path);
      return moved ? [path, moved] : [path];
    }),
    text: Object.values(asFields(changes))
      .map(asFields)
      .map(({ unified_diff, content }) => asString(unified_diff ?? content))
      .join('\n'),
    applied: success === true || status === 'completed',
    output: (asString(stdout) ?? '') + (asString(stderr) ?? ''),
  };
}

/** Whether the files that a patch's text names are among those of the event. */
export function couldMake(text: string, { paths }: Patch): boolean {
  const named = [...text.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.*)/gm)];
  return named.every(([, name = '']) =>
    paths.some((path) => couldBe(posix.basename(name.trim()), posix.basename(path))),
  );
}

/** Whether its lines are the event's too, which tells apart two patches of one file. */
export const sharesLines = (text: string, patch: Patch) =>
  [...text.matchAll(/^[+-](.*)/gm)].every(([, line = '']) => patch.text.includes(line));

/** Of the cells that were running, the first that names these files and has a patch yet to make. */
export function likeliestMaker<Cell extends { input: Fields; patches: Patch[] }>(
  cells: Cell[],
  { paths }: Patch,
): Cell | undefined {
  const named = cells.find(({ input, patches }) => {
    const source = asString(input.input) ?? '';
    const hasRoom = source.split('apply_patch').length - 1 > patches.length;
    return hasRoom && paths.every((path) => source.includes(posix.basename(path)));
  });
  return named ?? cells[0];
}
