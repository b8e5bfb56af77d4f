import { plainPath } from '../../platform/paths.js';
import { noSuchFile, textIn, type Tree } from './edits.js';

/** How much of a repository a model is shown, in characters. docs/models.md lists them. */
export const budget = { list: 30_000, file: 30_000, total: 120_000 };

/** Paths and sizes. When not all fit, those nearest the root stay. */
export function fileList(tree: Tree): string {
  const depth = (path: string) => path.split('/').length;
  let left = budget.list;
  const lines = [...tree.values()]
    .sort((a, b) => depth(a.path) - depth(b.path))
    .map(({ path, content }) => `${path} (${content.length})`)
    .filter((line) => (left -= line.length + 1) >= 0)
    .sort();
  const cut = tree.size - lines.length;
  return [...lines, ...(cut ? [`[cut: ${cut} more files are not listed]`] : [])].join('\n');
}

/** Hands out a repository's files until the budget is spent. */
export class Excerpts {
  left = budget.total;
  private readonly shown = new Set<string>();

  constructor(private readonly tree: Tree) {}

  of(paths: string[]): string {
    const parts = paths.map(
      (path) => `<file path=${JSON.stringify(path)}>\n${this.body(plainPath(path))}</file>`,
    );
    return parts.join('\n\n');
  }

  private body(path: string): string {
    const entry = this.tree.get(path);
    if (!entry) return `[not shown: ${noSuchFile(this.tree, path)}]\n`;
    if (this.shown.has(path)) return '[shown above]\n';
    const text = textIn(entry)?.replaceAll('\r\n', '\n');
    if (text === undefined) return '[not shown: a link, or not text]\n';
    this.shown.add(path);
    const kept = text.slice(0, Math.min(budget.file, this.left));
    this.left -= kept.length;
    const cut = text.length - kept.length;
    return cut ? `${kept}\n[cut: ${cut} more characters are not shown]\n` : kept;
  }
}
