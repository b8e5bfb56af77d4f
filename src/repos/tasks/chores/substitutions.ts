// Edits and searches that mean the same here and in a sandbox's `sed` and `grep`. They find their
// place by a pattern, so they hold none of the project's code and still work when a fixture moves lines.
import { escapeRegExp, quoteWord } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';

/** A file's text before and after a command. */
export interface FileEdit {
  path: string;
  before: string;
  after: string;
  command: string;
}

export interface Substitution {
  /** It matches within one line. POSIX has no lookarounds, lazy repeats or groups without a number. */
  pattern: RegExp;
  /** It may name groups as `$1`, or as `$01` before a digit. Without it, the whole line is deleted. */
  replacement?: string;
  /** Later lines are left alone. */
  lastLine?: number;
}

export const matchWord = (word: string): RegExp => new RegExp(`\\b${escapeRegExp(word)}\\b`);

/** Spells a pattern as an extended regular expression, in whose brackets a backslash escapes nothing. */
export const toPosix = ({ source }: RegExp): string =>
  source.replace(/\[(\^?)((?:\\.|[^\]])*)\]|\\./g, (whole, negation: string, members?: string) => {
    if (members === undefined) return { '\\d': '[0-9]', '\\/': '/' }[whole] ?? whole;
    const rest = members.replace('\\]', '').replace('\\w', 'A-Za-z0-9_').replace('\\d', '0-9');
    return `[${negation}${members.includes('\\]') ? ']' : ''}${rest.replaceAll('\\', '')}]`;
  });

function toSedScript({ pattern, replacement, lastLine }: Substitution): string {
  const posix = toPosix(pattern).replaceAll('~', '\\~');
  if (replacement === undefined) return `\\~${posix}~d`;
  const text = replacement
    .replace(/[\\&~]/g, '\\$&')
    .replaceAll('\n', '\\n')
    .replace(/\$0?(\d)/g, '\\$1');
  return `${lastLine ? `1,${lastLine}` : ''}s~${posix}~${text}~g`;
}

export function substitute(path: string, before: string, ...rules: Substitution[]): FileEdit {
  let lines = before.split('\n');
  const used = rules.filter(({ pattern, replacement, lastLine = Infinity }) => {
    const old = lines.join('\n');
    lines = lines.flatMap((line, index) => {
      if (index >= lastLine || !pattern.test(line)) return line;
      return replacement === undefined ? [] : line.replace(new RegExp(pattern, 'g'), replacement);
    });
    return lines.join('\n') !== old;
  });
  const scripts = used.map((rule) => `-e ${shellQuote(toSedScript(rule))}`).join(' ');
  return {
    path,
    before,
    after: lines.join('\n'),
    command: `sed -i -E ${scripts} ${quoteWord(path)}`,
  };
}

export const listMatchingLines = (text: string, pattern: RegExp): string[] =>
  text.split('\n').filter((line) => pattern.test(line));

/** Counts as `count` in templates/oracles/chore.sh does: in code, lines of comment are left out. */
export const countLines = (path: string, text: string, pattern: RegExp): number =>
  listMatchingLines(text, pattern).filter(
    (line) => /\.(md|markdown|rst|txt)$/.test(path) || !/^\s*(#|\/\/|\/?\*)/.test(line),
  ).length;

/** An oracle's line that requires at least `count` lines of the file to match. */
export const requireLines = (path: string, pattern: RegExp, count = 1): string =>
  `has ${count} ${shellQuote(toPosix(pattern))} ${quoteWord(path)}`;

export const forbidLines = (path: string, pattern: RegExp): string =>
  `lacks ${shellQuote(toPosix(pattern))} ${quoteWord(path)}`;
