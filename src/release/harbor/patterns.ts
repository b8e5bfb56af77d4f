import { InputError } from '../../platform/errors.js';
import { withContents } from '../../platform/paths.js';

const token =
  /\\.|(?<=^|\/)\*\*\/|\/\*\*$|^\*\*$|\[(?:\[:\w+:\]|[^\]])+\]|[@?*+!]?\(|\{(?=.*,.*\})|\*+|./gsu;

const wildcards: Record<string, string | undefined> = {
  '**/': '(.*/)?',
  '/**': '(/.*)?',
  '?': '[^/]',
};

const escaped = (text: string): string => text.replace(/[$()*+.?[\\^{|}]/g, '\\$&');

function translate(glob: string): string {
  if (glob === '**') return '.*';
  const open: { closer: string; separator: string; repeat: string }[] = [];
  const parts = (glob.replace(/^\.\//, '').match(token) ?? []).map((part) => {
    const group = open.at(-1);
    if (part.startsWith('\\')) return escaped(part.slice(1));
    if (part === group?.separator) return '|';
    if (part === group?.closer) return `)${open.pop()?.repeat ?? ''}`;
    if (part === '{' && /,.*\}/.test(glob)) {
      open.push({ closer: '}', separator: ',', repeat: '' });
      return '(';
    }
    if (part.endsWith('(') && glob.includes(')')) {
      open.push({ closer: ')', separator: '|', repeat: part.replace(/[@(]/g, '') });
      return '(';
    }
    if (/^\*+$/.test(part)) return '[^/]*';
    return wildcards[part] ?? (/^\[.+\]$/.test(part) ? part : escaped(part));
  });
  // As in picomatch, a name with brackets in it also matches itself.
  return /[[({]/.test(glob) ? `${parts.join('')}|${escaped(glob)}` : parts.join('');
}

/** One pattern for `grep -E` that matches what `globMatcher` does. An image has no picomatch. */
export function grepPattern(globs: readonly string[], file: string): string {
  const beyond = globs.find((glob) => /^!|!\(|\[!|\{[^}]*\.\.|\n/.test(glob));
  if (beyond) {
    throw new InputError({
      file,
      message: `the glob "${beyond}" has a negation, a range or a line break, which cannot be exported`,
      hint: 'Name the paths that it should match.',
    });
  }
  return `^(${withContents(globs).map(translate).join('|')})$`;
}
