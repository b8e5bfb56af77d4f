import type { AgentView, Comparison, FileDifference } from '../authoring/inspect.js';
import { indent } from '../platform/text.js';
import { fit, graphemes, wrap } from './layout.js';
import { styled, type Line, type Span } from './spans.js';

/** Two texts with what lies between their common start and end highlighted, in whole words. */
function contrast(left: string, right: string): [Span[], Span[]] {
  const [a = [], b = []] = [left, right].map(
    (text) =>
      text
        .match(/[\w']+|[^\w']+/g)
        ?.flatMap((part) => (/^[\w']/.test(part) ? part : graphemes(part))) ?? [],
  );
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (end < shortest - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const mark = (words: string[]) => [
    words.slice(0, start).join(''),
    styled('inverse', words.slice(start, words.length - end).join('')),
    words.slice(words.length - end).join(''),
  ];
  return [mark(a), mark(b)];
}

interface Side {
  gutter?: Span[];
  text: Line;
}

function sideBySide(left: Side, right: Side, width: number): Line[] {
  const half = Math.floor((width - 3) / 2);
  const [a = [], b = []] = [left, right].map(({ gutter, text }) =>
    wrap([text], half - (gutter ? 6 : 0)).map((row, at) =>
      gutter ? [...fit(at ? '' : gutter, 6), ...row] : row,
    ),
  );
  return Array.from({ length: Math.max(a.length, b.length) }, (_, at) => [
    ...fit(a[at] ?? '', half),
    styled('dim', ' │ '),
    ...(b[at] ?? []),
  ]);
}

function hunkLines(
  { plus_line, minus_line, lines }: FileDifference['hunks'][number],
  width: number,
): Line[] {
  const next = [plus_line, minus_line];
  const side = (at: 0 | 1, text: Line | undefined, differs: boolean): Side => {
    if (text === undefined) return { text: '' };
    const number = `${next[at] ?? 0}`.padStart(4);
    next[at] = (next[at] ?? 0) + 1;
    return {
      gutter: [styled('dim', number), styled(at ? 'yellow' : 'green', differs ? '▌' : ' ')],
      text,
    };
  };
  const rows: Line[] = [];
  let [inPlus, inMinus]: [string[], string[]] = [[], []];
  function flush(): void {
    for (let at = 0; at < Math.max(inPlus.length, inMinus.length); at++) {
      const [a, b] = [inPlus[at], inMinus[at]];
      const [left, right] =
        a !== undefined && b !== undefined
          ? contrast(a, b)
          : [a && styled('green', a), b && styled('yellow', b)];
      rows.push(...sideBySide(side(0, left, true), side(1, right, true), width));
    }
    [inPlus, inMinus] = [[], []];
  }
  for (const line of lines.filter((text) => !text.startsWith('\\'))) {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith(' ')) {
      flush();
      rows.push(...sideBySide(side(0, text, false), side(1, text, false), width));
    } else (line.startsWith('-') ? inPlus : inMinus).push(text);
  }
  flush();
  return rows;
}

/** E+ on the left and E− on the right, with the one difference highlighted. */
export function renderVariantComparison(
  { fact, instruction, files }: Comparison,
  width: number,
): Line[] {
  const heads = sideBySide(
    { text: styled('green', 'E+ has the evidence') },
    { text: styled('yellow', 'E− lacks it') },
    width,
  );
  const [plus, minus] = contrast(instruction.plus, instruction.minus);
  const isShared = instruction.plus === instruction.minus;
  return [
    [styled('bold', 'The fact  '), fact],
    ...(isShared ? [[styled('bold', 'The task  '), instruction.plus]] : []),
    '',
    ...heads,
    ...(isShared ? [] : sideBySide({ text: plus }, { text: minus }, width)),
    ...files.flatMap(({ path, note, hunks }) => [
      [styled('bold', path), styled('cyan', note ? `  ${note}` : '')],
      ...hunks.flatMap((hunk, at) => [
        ...(at ? [styled('dim', '   ⋮')] : []),
        ...hunkLines(hunk, width),
      ]),
    ]),
  ];
}

export const renderAgentView = ({
  instruction,
  workspace,
  git_log,
  git_status,
  processes,
  files,
}: AgentView): Line[] =>
  Object.entries({
    'Its instruction': instruction,
    [`${workspace}$ git log --all`]: git_log,
    [`${workspace}$ git status -sb`]: git_status,
    'Already running': processes.join('\n'),
    'Its files': files.join('\n'),
  }).flatMap(([title, text]) => (text ? [styled('bold', title), indent(text), ''] : []));
