// Compares two versions of a text file, and finds the separate changes that make up the difference.
import { diffArrays } from 'diff';
import {
  applyEdits,
  blankComments,
  findCommentMark,
  isFunction,
  type LineRange,
  type Span,
} from './edits.js';
import { parseSource, type SourceTree, type SyntaxNode } from './syntax.js';

/** A change that does more than edit comments or spacing, or drop an import. */
export interface Hunk {
  /** Its place in the old text. */
  old: Span;
  /** Its place in the new text. */
  span: Span;
  /** The runs of lines that it wrote. Unchanged lines can stand between them. */
  lines: LineRange[];
  /** The runs of words and signs that are new in those lines, apart from comments. */
  fresh: Span[];
  /** The line of the new text at which it starts. */
  line: number;
  /** Its first line of code, after a plus sign, or after a minus sign if it only removes lines. */
  summary: string;
}

export interface TextChange {
  before: string;
  after: string;
  /** The new text, if it is source code. */
  tree?: SourceTree;
  hunks: Hunk[];
}

/** Splits code or prose into words, operators and single signs. */
export const splitTokens = (text: string): RegExpExecArray[] => [
  ...text.matchAll(/\w+|[<>=!&|]+|\S/g),
];

/** Finds the runs of items that differ, as spans of indexes. Very unlike lists count as one run. */
function findDifferences(before: string[], after: string[]): { old: Span; span: Span }[] {
  const parts = diffArrays(before, after, { maxEditLength: 2000 });
  const whole = { old: { start: 0, end: before.length }, span: { start: 0, end: after.length } };
  if (!parts) return [whole];
  const runs: (typeof whole)[] = [];
  let [oldAt, newAt] = [0, 0];
  let run: typeof whole | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) run = undefined;
    else if (!run) {
      run = { old: { start: oldAt, end: oldAt }, span: { start: newAt, end: newAt } };
      runs.push(run);
    }
    if (!added) oldAt += count;
    if (!removed) newAt += count;
    if (run) [run.old.end, run.span.end] = [oldAt, newAt];
  }
  return runs;
}

function findFreshSpans(before: string, after: string, offset: number): Span[] {
  const tokens = splitTokens(after);
  const toWords = (matches: RegExpExecArray[]) => matches.map(([word]) => word);
  return findDifferences(toWords(splitTokens(before)), toWords(tokens)).flatMap(({ span }) => {
    const [first, last] = [tokens[span.start], tokens[span.end - 1]];
    if (!first || !last || span.start === span.end) return [];
    return [{ start: offset + first.index, end: offset + last.index + last[0].length }];
  });
}

/** Lists the nodes around an offset, from the outermost inwards. */
function listEnclosing(tree: SourceTree | undefined, offset: number): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const encloses = ({ start, end }: SyntaxNode) => start <= offset && offset < end;
  for (let node = tree?.root; node; node = node.children.find(encloses)) nodes.push(node);
  return nodes;
}

/** Reads one version of a file. `code` is its text with the comments blanked. */
async function readVersion(path: string, text: string) {
  const tree = await parseSource(path, text);
  const blank = (comment: string) => ' '.repeat(comment.length);
  const settings = findCommentMark(path) ? text.replace(/^[ \t]*#.*/gm, blank) : text;
  const code = tree ? blankComments(tree) : settings;
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) ?? 0) + line.length);
  const toOffsets = ({ start, end }: Span) => ({
    start: offsets[start] ?? 0,
    end: offsets[end] ?? 0,
  });
  const readCode = ({ start, end }: Span) => code.slice(start, end);
  return { tree, lines, toOffsets, readCode };
}

/** Changes to one function that are at most this many lines apart form one hunk, as in git. */
const maxGap = 6;

export async function compareTexts(
  path: string,
  before: string,
  after: string,
): Promise<TextChange> {
  const [older, newer] = [await readVersion(path, before), await readVersion(path, after)];
  const { tree } = newer;
  // Indentation has a meaning in Python, and can have one in a file that is not code.
  const isIndented = !tree || tree.language === 'python';
  const listCodeLines = (code: string) =>
    code.split('\n').flatMap((line) => (isIndented ? line.trimEnd() : line.trim()) || []);

  const hunks: Hunk[] = [];
  let previous: { end: number; owner?: SyntaxNode } | undefined;
  for (const run of findDifferences(older.lines, newer.lines)) {
    const [old, span] = [older.toOffsets(run.old), newer.toOffsets(run.span)];
    const [oldCode, newCode] = [older.readCode(old), newer.readCode(span)];
    const [removed, added] = [listCodeLines(oldCode), listCodeLines(newCode)];
    if (removed.join('\n') === added.join('\n')) continue;
    const fresh = findFreshSpans(oldCode, newCode, span.start);
    const isImport = listEnclosing(older.tree, old.start + oldCode.search(/\S/)).some(
      ({ type, end }) =>
        /^(import|use_decl)/.test(type) && end >= old.start + oldCode.trimEnd().length,
    );
    if (isImport && !fresh.length) continue;

    const line = run.span.start + 1;
    const lines = added.length ? [{ first: line, last: run.span.end }] : [];
    const owner = listEnclosing(tree, span.start + Math.max(0, newCode.search(/\S/))).find(
      isFunction,
    );
    const last = hunks.at(-1);
    const gap = previous && previous.owner === owner ? run.span.start - previous.end : Infinity;
    if (last && gap <= (tree ? maxGap : 1)) {
      [last.old.end, last.span.end] = [old.end, span.end];
      last.lines.push(...lines);
      last.fresh = last.fresh.concat(fresh);
    } else {
      const summary = added[0] ? `+${added[0].trim()}` : `-${removed[0]?.trim() ?? ''}`;
      hunks.push({ old, span, lines, fresh, line, summary });
    }
    previous = { end: run.span.end, owner };
  }
  return { before, after, tree, hunks };
}

/** Returns the new text with one hunk undone. */
export function undoHunk({ before, after }: TextChange, { old, span }: Hunk): string {
  return applyEdits(after, [
    { replacements: [{ ...span, text: before.slice(old.start, old.end) }] },
  ]);
}
