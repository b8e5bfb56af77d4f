// A pair's variants once they are built: E+ beside E−, and one variant as an agent will find it.
import type { AgentView, Comparison, FileDifference } from '../authoring/inspect.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { indent } from '../platform/text.js';
import { fit, graphemes, wrap } from './layout.js';
import { styled, type Line, type Span, type Style } from './spans.js';

/** Shows E+ on the left and E− on the right, with their difference highlighted. */
export function renderVariantComparison(comparison: Comparison, width: number): Line[] {
  const { fact, instruction, files } = comparison;
  const isSameTask = instruction[ePlus] === instruction[eMinus];
  const tasks = highlightDifference(instruction[ePlus], instruction[eMinus]);
  return [
    [styled('bold', 'The fact  '), fact],
    ...(isSameTask ? [[styled('bold', 'The task  '), instruction[ePlus]]] : []),
    '',
    ...renderSideBySide(
      { text: styled('green', 'E+ has the evidence') },
      { text: styled('yellow', 'E− lacks it') },
      width,
    ),
    ...(isSameTask ? [] : renderSideBySide({ text: tasks.left }, { text: tasks.right }, width)),
    ...files.flatMap(({ path, note, hunks }) => [
      [styled('bold', path), styled('cyan', note ? `  ${note}` : '')],
      ...hunks.flatMap((hunk, index) => [
        ...(index ? [styled('dim', '   ⋮')] : []),
        ...renderHunk(hunk, width),
      ]),
    ]),
  ];
}

/** Splits text into whole words, and single characters between them. */
function splitIntoWords(text: string): string[] {
  const runs = text.match(/[\w']+|[^\w']+/g) ?? [];
  return runs.flatMap((run) => (/^[\w']/.test(run) ? [run] : graphemes(run)));
}

/** Highlights what lies between the words that two texts have in common at the start and the end. */
function highlightDifference(leftText: string, rightText: string): { left: Line; right: Line } {
  const left = splitIntoWords(leftText);
  const right = splitIntoWords(rightText);
  const shortest = Math.min(left.length, right.length);
  let prefix = 0;
  while (prefix < shortest && left[prefix] === right[prefix]) prefix++;
  let suffix = 0;
  while (suffix < shortest - prefix && left.at(-1 - suffix) === right.at(-1 - suffix)) suffix++;
  const highlight = (words: string[]) => [
    words.slice(0, prefix).join(''),
    styled('inverse', words.slice(prefix, words.length - suffix).join('')),
    words.slice(words.length - suffix).join(''),
  ];
  return { left: highlight(left), right: highlight(right) };
}

/** One half of a row. The gutter holds a line number, and a bar if the line differs. */
interface Cell {
  gutter?: Span[];
  text: Line;
}

const gutterWidth = 6;
const divider = ' │ ';

function renderSideBySide(leftCell: Cell, rightCell: Cell, width: number): Line[] {
  const half = Math.floor((width - divider.length) / 2);
  const wrapCell = ({ gutter, text }: Cell): Span[][] => {
    if (!gutter) return wrap([text], half);
    const rows = wrap([text], half - gutterWidth);
    return rows.map((row, index) => [...fit(index ? '' : gutter, gutterWidth), ...row]);
  };
  const left = wrapCell(leftCell);
  const right = wrapCell(rightCell);
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => [
    ...fit(left[index] ?? '', half),
    styled('dim', divider),
    ...(right[index] ?? []),
  ]);
}

/** Returns a function that makes the cells of one side, numbering its lines from `firstLine`. */
function createCellMaker(firstLine: number, colour: Style) {
  let lineNumber = firstLine;
  return (text: Line | undefined, differs: boolean): Cell => {
    if (text === undefined) return { text: '' };
    const number = styled('dim', `${lineNumber++}`.padStart(4));
    return { gutter: [number, styled(colour, differs ? '▌' : ' ')], text };
  };
}

/** The diff leads from E+ to E−, so its removed lines go on the left and its added lines on the right. */
function renderHunk(hunk: FileDifference['hunks'][number], width: number): Line[] {
  const makeLeft = createCellMaker(hunk.plus_line, 'green');
  const makeRight = createCellMaker(hunk.minus_line, 'yellow');
  const rows: Line[] = [];
  const removed: string[] = [];
  const added: string[] = [];

  function flushChangedLines(): void {
    while (removed.length || added.length) {
      const before = removed.shift();
      const after = added.shift();
      const { left, right } =
        before !== undefined && after !== undefined
          ? highlightDifference(before, after)
          : { left: before && styled('green', before), right: after && styled('yellow', after) };
      rows.push(...renderSideBySide(makeLeft(left, true), makeRight(right, true), width));
    }
  }

  for (const line of hunk.lines) {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('-')) removed.push(text);
    if (line.startsWith('+')) added.push(text);
    if (line.startsWith(' ')) {
      flushChangedLines();
      rows.push(...renderSideBySide(makeLeft(text, false), makeRight(text, false), width));
    }
  }
  flushChangedLines();
  return rows;
}

export function renderAgentView(view: AgentView): Line[] {
  const sections = {
    'Its instruction': view.instruction,
    [`${view.workspace}$ git log --all`]: view.git_log,
    [`${view.workspace}$ git status -sb`]: view.git_status,
    'Already running': view.processes.join('\n'),
    'Its files': view.files.join('\n'),
  };
  return Object.entries(sections)
    .filter(([, text]) => text)
    .flatMap(([title, text]) => [styled('bold', title), indent(text), '']);
}
