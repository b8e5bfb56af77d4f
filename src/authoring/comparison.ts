import { takeSurvey } from '../checks/survey.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPair } from '../dataset/pair.js';
import { parsePatch, utf8 } from '../dataset/patch-parser.js';
import { pathOf } from '../dataset/patch.js';
import { byVariant, type Variant } from '../dataset/variants.js';
import { compare, diffOf } from '../sandbox/diff.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

export interface FileDifference {
  path: string;
  /** What its lines do not show, such as "binary" or "untracked in E−". */
  note: string | null;
  /** Unified-diff lines from E+ to E−: "-" stands in E+ alone, and "+" in E− alone. */
  hunks: { plus_line: number; minus_line: number; lines: string[] }[];
}

export interface Comparison {
  id: string;
  fact: string;
  instruction: Record<Variant, string>;
  files: FileDifference[];
}

/** How the two variants differ as they are laid out, whatever their fixtures look like. */
export async function comparePair(
  dataset: Dataset,
  id: string,
  options: ExecutionOptions = {},
): Promise<Comparison> {
  const pair = loadPair(dataset, id);
  const { fixtures, spec, instruction } = pair;
  const comparison = { id, fact: spec.evidence.fact, instruction, files: [] };
  const hasOwn = byVariant(
    (side) => fixtures[side].patch ?? fixtures[side].script ?? spec.untracked?.[side],
  );
  if (!hasOwn.plus && !hasOwn.minus) return comparison;

  const sandboxes = new Sandboxes(dataset, options);
  const both = {
    plus: await sandboxes.workspace(pair, 'plus'),
    minus: await sandboxes.workspace(pair, 'minus'),
  };
  const { plus, minus } = await takeSurvey(pair, both, options.signal);
  const patch = await diffOf(compare(plus.files, minus.files));
  const files = parsePatch('', patch.toString('latin1')).map((file): FileDifference => {
    const { from, to, binary, hunks } = file;
    const presence =
      from === null ? 'only in E−' : to === null ? 'only in E+' : from !== to && `${from} in E+`;
    return {
      path: pathOf(file),
      note: presence || (binary.length ? 'binary' : hunks.length ? null : 'its mode differs'),
      hunks: hunks.map(({ oldStart, newStart, lines }) => ({
        plus_line: oldStart,
        minus_line: newStart,
        lines: lines.map(utf8),
      })),
    };
  });
  const untracked = (tracked: string[], other: typeof plus, where: string) => {
    const [there, alsoTracked] = [new Set(other.paths), new Set(other.tracked)];
    return tracked
      .filter((path) => there.has(path) && !alsoTracked.has(path))
      .map((path) => ({ path, note: `untracked in ${where}`, hunks: [] }));
  };
  return {
    ...comparison,
    files: [
      ...files,
      ...untracked(plus.tracked, minus, 'E−'),
      ...untracked(minus.tracked, plus, 'E+'),
    ],
  };
}
