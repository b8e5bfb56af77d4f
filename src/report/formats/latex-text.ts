import { collapseWhitespace } from '../../platform/text.js';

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

function written(character: string): string {
  const symbol = symbols[character];
  if (symbol) return symbol;
  if ('#$%&_{}'.includes(character)) return `\\${character}`;
  // At the start of a row, the `\\` before would take `[` or `*` for its own. Hyphens would join.
  if ('[]*-'.includes(character)) return `{${character}}`;
  const [, letter, mark = ''] = /^([a-z])(.)$/i.exec(character.normalize('NFD')) ?? [];
  if (letter && accents[mark]) return `\\${accents[mark]}{${letter}}`;
  const code = (character.codePointAt(0) as number).toString(16).toUpperCase();
  return `{[U+${code.padStart(4, '0')}]}`;
}

/** ASCII that pdflatex sets as this text. A character that its fonts lack is shown by its number. */
export const escapeLatex = (text: string): string =>
  collapseWhitespace(text.normalize()).replace(/[^ -~]|[\\^~<>|`"#$%&_{}]|^[[*]|-(?=-)/gu, written);
