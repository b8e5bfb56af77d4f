import { formatValue, type ResultTable } from '../../scoring/result-table.js';
import type { Contents } from '../contents.js';
import { escapeLatex } from './latex-text.js';

/** A float cannot break across pages, so a longer table becomes several. */
const rowsOnPage = 32;

function floatOf(table: ResultTable, page: number, provenance: string[]): string {
  const { id, title, caption, columns } = table;
  const rows = table.rows.slice(page * rowsOnPage, (page + 1) * rowsOnPage);
  const line = (cells: string[]) => `${cells.map(escapeLatex).join(' & ')} \\\\`;
  return [
    '\\begin{table}[htbp]',
    '\\centering\\small',
    page
      ? `\\caption{${escapeLatex(title)}, continued.}`
      : `\\caption{${escapeLatex(`${title}. ${caption}`)}}\\label{tab:${id}}`,
    '\\smallskip',
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${columns.map(({ kind }) => (kind === 'text' ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    line(columns.map((column) => column.title)),
    ...rows.flatMap(({ cells, isTotal }, at) => [
      ...(at === 0 || (isTotal && !rows[at - 1]?.isTotal) ? ['\\midrule'] : []),
      line(columns.map(({ kind }, place) => formatValue(cells[place], kind))),
    ]),
    '\\bottomrule',
    '\\end{tabular}}',
    `\\par\\smallskip\\parbox{\\linewidth}{\\footnotesize ${escapeLatex(provenance.join(' '))}}`,
    '\\end{table}\n',
  ].join('\n');
}

/** A file for each table, to be put into a paper, and a document that shows them all. */
export function latexFiles(contents: Contents): Record<string, string> {
  const { title, tables, provenance, warnings, remarks } = contents;
  const floats = tables.map((table): [string, string] => {
    const length = Math.ceil(table.rows.length / rowsOnPage);
    const pages = Array.from({ length }, (_, page) =>
      floatOf(table, page, table.study?.provenance ?? provenance),
    );
    return [`tables/${table.id}.tex`, `% Needs booktabs and graphicx.\n${pages.join('\n')}`];
  });
  const document = [
    '\\documentclass{article}',
    '\\usepackage[margin=2cm]{geometry}',
    '\\usepackage{booktabs,graphicx}',
    '\\begin{document}',
    `\\section*{${escapeLatex(title)}}`,
    '\\begin{itemize}',
    ...[...provenance, ...warnings, ...remarks].map((note) => `\\item ${escapeLatex(note)}`),
    '\\end{itemize}',
    // LaTeX holds only so many floats at once.
    ...floats.map(([file], at) => `\\input{${file}}${at % 6 === 5 ? '\\clearpage' : ''}`),
    '\\end{document}\n',
  ];
  return { ...Object.fromEntries(floats), 'report.tex': document.join('\n') };
}
