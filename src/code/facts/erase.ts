// Takes sentences, badges and entries out of a file, and closes the gaps so that it reads as before.
import { groupBy } from '../../platform/collections.js';
import { escapeRegExp } from '../../platform/text.js';
import type { Project } from '../project.js';
import { isDocument, splitSentences } from '../prose.js';
import type { Texts } from './finder.js';

/** Stands in for each erased character, so that offsets and lines hold until the gaps are closed. */
const gap = '\0';

const blank = (text: string) => text.replace(/[^\n]/g, gap);

const image = String.raw`!\[[^\]\n]*\](?:\([^)]*\)|\[[^\]\n]*\])`;

/** Badges in Markdown, HTML and reStructuredText, and the definitions of links. */
const badges = new RegExp(
  [
    String.raw`\[${image}\](?:\([^)]*\)|\[[^\]\n]*\])?`,
    image,
    String.raw`<a\s[^>]*>\s*<img\s[^>]*>\s*</a>`,
    String.raw`<img\s[^>]*>`,
    String.raw`^ *\.\. (?:\|[^|\n]+\| )?(?:image|figure)::.*(?:\n +(?:http|:\w+:).*)*`,
    String.raw`^ *\[[^\]\n]+\]: .*`,
    String.raw`^\.\. _[^:\n]+: .*`,
  ].join('|'),
  'gm',
);

/** Matches a sentence however it is wrapped, even across comment lines. */
export const toWrappedPattern = (sentence: string): RegExp =>
  new RegExp(
    sentence
      .split(' ')
      .map(escapeRegExp)
      .join(String.raw`\s+(?:(?:#+|//+|\*)\s+)?`),
  );

/** A line of a file. If `quote` is one of its sentences, the other sentences on the line stay. */
export interface Passage {
  path: string;
  line: number;
  quote?: string;
}

function erasePassages(path: string, original: string, passages: Passage[]): string {
  const starts = [0, ...[...original.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const sentences = splitSentences(path, original);
  const links = isDocument(path) ? [...original.matchAll(badges)] : [];
  const labels = new Set<string>();
  let text = original;
  function erase(start: number, { length }: string): void {
    text =
      text.slice(0, start) + blank(text.slice(start, start + length)) + text.slice(start + length);
  }
  function eraseSentences(line: number, isWanted: (sentence: string) => boolean): boolean {
    const found = sentences.filter(
      (each) => each.line <= line && line <= each.endLine && isWanted(each.text),
    );
    for (const sentence of found) {
      const start = starts[sentence.line - 1] ?? 0;
      // A sentence that ends with a colon takes the list or the code that it introduces with it.
      const block = /:$/.test(sentence.text) && isDocument(path) ? introducedBlock : '';
      const pattern = new RegExp(toWrappedPattern(sentence.text).source + block);
      const match = pattern.exec(original.slice(start));
      if (match) erase(start + match.index, match[0]);
    }
    return found.length > 0;
  }

  for (const { line, quote = '' } of passages) {
    const [start = 0, end = original.length] = [starts[line - 1], starts[line]];
    const onLine = links.filter(({ index, 0: link }) => index < end && index + link.length > start);
    const named = onLine.filter(([link]) => link.includes(quote));
    for (const { index, 0: link } of named) {
      erase(index, link);
      const label = /^ *(?:\[([^\]]+)\]: |\.\. \|([^|]+)\||\.\. _([^:]+):)/.exec(link);
      if (label) labels.add(label[1] ?? label[2] ?? label[3] ?? '');
    }
    if (!named.length && !eraseSentences(line, (sentence) => sentence.includes(quote)))
      erase(start, original.slice(start, end));
  }

  // Whatever used an erased definition goes too, and then the definitions that nothing uses any more.
  for (const label of labels) {
    const use = new RegExp(`\\[${escapeRegExp(label)}\\]|\\|${escapeRegExp(label)}\\|_?`, 'gi');
    for (const { index, 0: link } of links) if (link.search(use) >= 0) erase(index, link);
    for (const { index, 0: found } of text.matchAll(use)) {
      if (found.startsWith('|')) erase(index, found);
      else
        eraseSentences(starts.findLastIndex((start) => start <= index) + 1, (each) =>
          each.includes(found),
        );
    }
  }
  for (const { index, 0: link } of links) {
    const label = /^ *(\[[^\]]+\]): /.exec(link)?.[1]?.toLowerCase();
    const count = (within: string) => within.toLowerCase().split(label ?? '').length - 1;
    if (label && count(original) > 1 && count(text) === 1) erase(index, link);
  }
  return closeGaps(text, isDocument(path));
}

const introducedBlock = '(?:\\s*```[^]*?```|(?:\\n+(?: {2,}|[-*] |\\d\\. ).*)*)';

/** A heading, other than a title, that has only gaps before the next one of its level or the end. */
const emptyHeadings = [
  /^(##+) .*\n(?=\s*\0[\s\0]*(?:\1 |(?![^])))/gm,
  /(?<=\n\n)\w.*\n([-=~^])\1{2,}\n(?=\s*\0[\s\0]*(?:.+\n\1{3}|(?![^])))/g,
];

function closeGaps(marked: string, isProse: boolean): string {
  // A line with nothing left but its bullet, its comment mark or an empty table row becomes one gap.
  let text = marked.replace(/^(?=.*\0)[ \t\0#/*|+.,-]*$/gm, gap);
  for (const heading of isProse ? emptyHeadings : []) text = text.replace(heading, `${gap}\n`);
  return text
    .replace(/(^|\n\n)\0(?:\n+\0)*\n\n/g, '$1')
    .replace(/\n(\n\0)+\n*$/, '\n')
    .replace(/^\0(\n|(?![^]))/gm, '')
    .replace(/ *\0[\0 ]*$/gm, '')
    .replace(/\0[\0 ]*/g, '');
}

/** Returns the new text of each file that has one of the passages. */
export function erase({ texts }: Project, passages: Passage[]): Texts {
  const byPath = [...groupBy(passages, ({ path }) => path)];
  return new Map(
    byPath.map(([path, own]) => [path, erasePassages(path, texts.get(path) ?? '', own)]),
  );
}

export const deleteFiles = (paths: string[]): Texts =>
  new Map(paths.map((path) => [path, undefined]));

/** Rewrites the given lines of a project. */
export function rewriteLines<T extends { path: string; line: number; endLine: number }>(
  { texts }: Project,
  places: T[],
  rewrite: (text: string, place: T) => string,
): Texts {
  const rewritten = new Map<string, string>();
  for (const place of places.toSorted((a, b) => b.line - a.line)) {
    const { path, line, endLine } = place;
    const lines = (rewritten.get(path) ?? texts.get(path) ?? '').split('\n');
    const text = rewrite(lines.slice(line - 1, endLine).join('\n'), place);
    rewritten.set(path, lines.toSpliced(line - 1, endLine - line + 1, text).join('\n'));
  }
  return rewritten;
}
