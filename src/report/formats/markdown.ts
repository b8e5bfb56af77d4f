import { escapeMarkdown } from '../../platform/text.js';
import { formatValue, type ResultTable } from '../../scoring/result-table.js';
import type { Contents } from '../contents.js';
import { groupByMessage, type HealthList } from '../health.js';

const renderList = (items: string[]) => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');

function renderTable({ title, caption, columns, rows }: ResultTable): string[] {
  const lines = [
    columns.map((column) => escapeMarkdown(column.title)),
    columns.map(({ kind }) => (kind === 'text' ? '---' : '---:')),
    ...rows.map(({ cells, isTotal }) =>
      columns.map(({ kind }, at) => {
        const text = formatValue(cells[at], kind);
        const cell = kind === 'text' ? escapeMarkdown(text) : text;
        return isTotal && at === 0 ? `**${cell}**` : cell;
      }),
    ),
  ];
  const table = lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
  return [`## ${escapeMarkdown(title)}`, table, escapeMarkdown(caption)];
}

const renderHealthList = ({ title, caption, groups }: HealthList): string[] => [
  `### ${title}`,
  caption,
  ...groups.flatMap(({ title: kind, advice, items }) => [
    `#### ${escapeMarkdown(kind)}`,
    ...(advice ? [escapeMarkdown(advice)] : []),
    renderList(
      groupByMessage(items).map(
        ([message, own]) => `${own.map(({ pair }) => pair).join(', ')}: ${message}`,
      ),
    ),
  ]),
];

export function renderMarkdown(contents: Contents, withFigures: boolean): Record<string, string> {
  const { title, fullProvenance, warnings, remarks, tables, figures, health } = contents;
  const images = figures.map((figure) =>
    figure.drawing
      ? `![${figure.title}](figures/${figure.id}.svg)`
      : escapeMarkdown(`${figure.title} is not drawn. ${figure.caption}`),
  );
  const paragraphs = [
    `# ${escapeMarkdown(title)}`,
    renderList(fullProvenance),
    ...(warnings.length ? ['Read with care:', renderList(warnings)] : []),
    ...remarks.map(escapeMarkdown),
    ...(withFigures ? ['## Figures', ...images] : []),
    ...tables.flatMap(renderTable),
    '## Pair health',
    escapeMarkdown(health.summary),
    ...(health.gaps.length ? ['Checks that could not run:', renderList(health.gaps)] : []),
    ...health.notes.map(escapeMarkdown),
    ...health.lists.flatMap(renderHealthList),
  ];
  return { 'report.md': `${paragraphs.join('\n\n')}\n` };
}
