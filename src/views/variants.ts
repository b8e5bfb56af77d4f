// A pair's variants once they are built: E+ beside E−, and one variant as an agent will find it.
import type { AgentView, Comparison, FileDifference } from '../authoring/inspect.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { indent } from '../platform/text.js';
import { divideWidth, fit, graphemes, joinColumns, wrap } from './layout.js';
import { keepLines, styled, type Line, type Span, type Style } from './spans.js';

/** Shows E+ on the left and E− on the right, with their difference highlighted. */
export function renderVariantComparison(comparison: Comparison, width: number): Line[] {
  const { fact, instruction } = comparison;
  return keepLines([
    [styled('bold', 'The fact  '), fact],
    instruction[ePlus] === instruction[eMinus] && [
      styled('bold', 'The task  '),
      instruction[ePlus],
    ],
    '',
    ...renderDifference(comparison, width),
  ]);
}

/** The two columns alone, without the fact and the task above them. */
export function renderDifference({ instruction, files }: Comparison, width: number): Line[] {
  const isSameTask = instruction[ePlus] === instruction[eMinus];
  const requests = isSameTask ? [] : [instruction];
  return renderColumns(['E+ has the evidence', 'E− lacks it'], requests, files, width);
}

/** Sets two variants side by side. `plus` is on the left, and each request has a row of its own. */
export function renderColumns(
  [leftTitle, rightTitle]: readonly [string, string],
  requests: Comparison['instruction'][],
  files: FileDifference[],
  width: number,
): Line[] {
  const half = divideWidth(width, 2);
  const renderBoth = (...sides: Line[]) =>
    joinColumns(
      sides.map((side) => wrap([side], half)),
      half,
    );
  return keepLines([
    ...renderBoth(styled('green', leftTitle), styled('yellow', rightTitle)),
    ...requests.flatMap((request, index) => {
      const { left, right } = highlightDifference(request[ePlus], request[eMinus]);
      const title = requests.length > 1 && styled('bold', `Request ${index + 1}`);
      return [title, ...renderBoth(left, right)];
    }),
    ...files.flatMap(({ path, note, hunks }) => [
      [styled('bold', path), styled('cyan', note ? `  ${note}` : '')],
      ...hunks.flatMap((hunk, index) => [
        index > 0 && styled('dim', '   ⋮'),
        ...renderHunk(hunk, half),
      ]),
    ]),
  ]);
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

const gutterWidth = 6;

/**
 * Returns a function that wraps the next line of one side, beside a gutter with the line's number and,
 * if the line differs, a bar. Where only the other side has a line, the function is given undefined.
 */
function createLineNumberer(firstLine: number, colour: Style, width: number) {
  let lineNumber = firstLine;
  return (text: Line | undefined, differs: boolean): Span[][] => {
    if (text === undefined) return [];
    const gutter = [
      styled('dim', `${lineNumber++}`.padStart(4)),
      styled(colour, differs ? '▌' : ' '),
    ];
    const rows = wrap([text], width - gutterWidth);
    return rows.map((row, index) => [...fit(index ? '' : gutter, gutterWidth), ...row]);
  };
}

/** The diff leads from E+ to E−, so its removed lines go on the left and its added lines on the right. */
function renderHunk(hunk: FileDifference['hunks'][number], half: number): Line[] {
  const numberLeft = createLineNumberer(hunk.plus_line, 'green', half);
  const numberRight = createLineNumberer(hunk.minus_line, 'yellow', half);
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
      rows.push(...joinColumns([numberLeft(left, true), numberRight(right, true)], half));
    }
  }

  for (const line of hunk.lines) {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('-')) removed.push(text);
    if (line.startsWith('+')) added.push(text);
    if (line.startsWith(' ')) {
      flushChangedLines();
      rows.push(...joinColumns([numberLeft(text, false), numberRight(text, false)], half));
    }
  }
  flushChangedLines();
  return rows;
}

export function renderAgentView(view: AgentView): Line[] {
  const sections = {
    'Its earlier request': view.earlier_requests.join('\n\n'),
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
