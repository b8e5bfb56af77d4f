import { escapeMarkdown } from '../../platform/text.js';
import { formatValue, type ResultTable } from '../../scoring/result-table.js';
import type { Contents } from '../contents.js';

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

export function renderMarkdown(contents: Contents, withFigures: boolean): Record<string, string> {
  const { title, fullProvenance, warnings, remarks, tables, figures, health, healthNotes } =
    contents;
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
    ...[contents.healthSummary, ...healthNotes].map(escapeMarkdown),
    ...health.flatMap(({ title: kind, advice, findings }) => [
      `### ${escapeMarkdown(kind)}`,
      escapeMarkdown(advice),
      renderList(findings.map(({ pair, message }) => `${pair}: ${message}`)),
    ]),
  ];
  return { 'report.md': `${paragraphs.join('\n\n')}\n` };
}
