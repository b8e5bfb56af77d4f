import { hashJson } from '../../platform/hash.js';

/** Marks text as material. The tag holds a hash of the text, which so cannot close it. */
export function asData(text: string): string {
  const tag = `data-${hashJson(text).slice(0, 12)}`;
  return `<${tag}>\n${text.replace(/\n$/, '')}\n</${tag}>`;
}

export interface Page {
  text: string;
  from: number;
  to: number;
}

/** Up to `size` characters from `offset`, to a line's end where it can. It says how to go on. */
export function pageOf(whole: string, offset: number, size: number, name: string): Page {
  if (!whole) return { text: '(empty)', from: 0, to: 0 };
  const from = Math.min(offset, whole.length);
  const lineEnd = whole.lastIndexOf('\n', from + size - 1) + 1;
  const to =
    from + size >= whole.length ? whole.length : lineEnd > from + size / 2 ? lineEnd : from + size;
  const rest =
    to < whole.length
      ? `\nThat is characters ${from} to ${to} of ${whole.length}. ${name} goes on at offset ${to}.`
      : '';
  // A page may begin or end inside a character, and servers refuse half of one.
  return { text: asData(Buffer.from(whole.slice(from, to)).toString()) + rest, from, to };
}
