// Writes each table as a LaTeX file that a paper can include, and one document that shows them all.
import { collapseWhitespace } from '../../platform/text.js';
import { formatValue, type ResultTable } from '../../scoring/result-table.js';
import type { Contents } from '../contents.js';

const symbols: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '^': '\\textasciicircum{}',
  '~': '\\textasciitilde{}',
  '<': '\\ensuremath{<}',
  '>': '\\ensuremath{>}',
  '|': '\\textbar{}',
  '`': '\\textasciigrave{}',
  '"': '\\texttt{"}',
  '–': '--',
  '—': '---',
  '…': '\\dots{}',
  '‘': '`',
  '’': "'",
  '“': '``',
  '”': "''",
  ß: '\\ss{}',
  ø: '\\o{}',
  '−': '\\ensuremath{-}',
  '±': '\\ensuremath{\\pm}',
  '×': '\\ensuremath{\\times}',
  '·': '\\ensuremath{\\cdot}',
  Δ: '\\ensuremath{\\Delta}',
  α: '\\ensuremath{\\alpha}',
  κ: '\\ensuremath{\\kappa}',
  μ: '\\ensuremath{\\mu}',
  ρ: '\\ensuremath{\\rho}',
};

const accents: Record<string, string> = {
  '\u0300': '`',
  '\u0301': "'",
  '\u0302': '^',
  '\u0303': '~',
  '\u0308': '"',
  '\u030a': 'r',
  '\u030c': 'v',
  '\u0327': 'c',
};

function escapeCharacter(character: string): string {
  const symbol = symbols[character];
  if (symbol) return symbol;
  if ('#$%&_{}'.includes(character)) return `\\${character}`;
  // The `\\` that ends a row would take a following `[` or `*` as its argument, and `--` is a dash.
  if ('[]*-'.includes(character)) return `{${character}}`;
  const [, letter, mark = ''] = /^([a-z])(.)$/i.exec(character.normalize('NFD')) ?? [];
  if (letter && accents[mark]) return `\\${accents[mark]}{${letter}}`;
  const code = (character.codePointAt(0) as number).toString(16).toUpperCase();
  return `{[U+${code.padStart(4, '0')}]}`;
}

/** Gives ASCII that pdflatex prints as this text. A character that its fonts lack becomes [U+XXXX]. */
export const escapeLatex = (text: string): string =>
  collapseWhitespace(text.normalize()).replace(
    /[^ -~]|[\\^~<>|`"#$%&_{}]|^[[*]|-(?=-)/gu,
    escapeCharacter,
  );

/** A float cannot break across pages, so a longer table becomes several. */
const rowsOnPage = 32;

function renderFloat(table: ResultTable, page: number, provenance: string[]): string {
  const { id, title, caption, columns } = table;
  const rows = table.rows.slice(page * rowsOnPage, (page + 1) * rowsOnPage);
  const renderRow = (cells: string[]) => `${cells.map(escapeLatex).join(' & ')} \\\\`;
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
    renderRow(columns.map((column) => column.title)),
    ...rows.flatMap(({ cells, isTotal }, at) => [
      ...(at === 0 || (isTotal && !rows[at - 1]?.isTotal) ? ['\\midrule'] : []),
      renderRow(columns.map(({ kind }, place) => formatValue(cells[place], kind))),
    ]),
    '\\bottomrule',
    '\\end{tabular}}',
    `\\par\\smallskip\\parbox{\\linewidth}{\\footnotesize ${escapeLatex(provenance.join(' '))}}`,
    '\\end{table}\n',
  ].join('\n');
}

export function renderLatex(contents: Contents): Record<string, string> {
  const { title, tables, provenance, warnings, remarks } = contents;
  const floats = tables.map((table): [string, string] => {
    const length = Math.ceil(table.rows.length / rowsOnPage);
    const pages = Array.from({ length }, (_, page) =>
      renderFloat(table, page, table.study?.provenance ?? provenance),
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
    // LaTeX fails when too many floats are waiting, so every sixth table ends a page.
    ...floats.map(([file], at) => `\\input{${file}}${at % 6 === 5 ? '\\clearpage' : ''}`),
    '\\end{document}\n',
  ];
  return { ...Object.fromEntries(floats), 'report.tex': document.join('\n') };
}
