// Finds the sentences in documents and comments, and the words that tell what they are about. It
// goes by lines and parses nothing, so it is quick and works in any language.
import { collapseWhitespace, lineAt } from '../platform/text.js';

export const isDocument = (path: string): boolean =>
  /\.(md|mdx|markdown|rst|adoc|txt)$|(^|\/)(PKG-INFO|README|CONTRIBUTING|INSTALL|HACKING|NOTES|CHANGES|CHANGELOG|HISTORY|NEWS)$/i.test(
    path,
  ) && !/(requirements|constraints|CMakeLists|SOURCES)[^/]*\.txt$|requirements\//.test(path);

const isChangelog = (path: string): boolean =>
  /(^|\/)(change(s|log)|history|news|release[-_ ]?notes|releases|whats_?new|\.changeset)(\W|$)/i.test(
    path,
  );

/** A heading such as "## 1.4.0 (2024-05-01)", which shows that a document goes on as a changelog. */
const releaseHeading =
  /^(#+ \[?(v|version )?\d+\.\d+\.\d|(v|version )?\d+\.\d+\.\d.*\n[-=~^]{3})/im;

/** The line from which a file tells of the past. It is Infinity for a file that never does. */
export function findHistoryLine(path: string, text = ''): number {
  if (isChangelog(path)) return 0;
  const offset = isDocument(path) ? text.search(releaseHeading) : -1;
  return offset < 0 ? Infinity : lineAt(text, offset);
}

export interface SplitLine {
  code: string;
  /** The line's comment without its marks, or the whole line in a document. */
  prose: string;
}

const wholeComment =
  /^\s*(?:#+(?![!\w[])|\/\/[/!]?(?!go:)|\/\*+|\*+(?=\s|\/|$)\/?|--(?=\s)|;+(?=\s)|<!--)(.*)/;
const trailingComment = /^(.*?)\s(?:#|\/\/)\s([^'"]*|.*[^'",;)])$/;

/** Splits each line of a file into its code and its prose. Python's docstrings count as prose. */
export function splitLines(path: string, text: string): SplitLine[] {
  const lines = text.split('\n');
  if (isDocument(path)) return lines.map((prose) => ({ code: '', prose }));
  let open: 'docstring' | 'string' | 'comment' | undefined;
  return lines.map((line) => {
    const quotes = path.endsWith('.py') ? line.split('"""').length - 1 : 0;
    const isDocstring = open ? open === 'docstring' : quotes > 0 && /^\s*r?"""/.test(line);
    if (quotes % 2) open = open ? undefined : isDocstring ? 'docstring' : 'string';
    if (isDocstring) return { code: '', prose: line.replace(/r?"""/g, '').trim() };

    const comment = wholeComment.exec(line)?.[1] ?? (open === 'comment' ? line : undefined);
    if (comment !== undefined) {
      if (/^\s*(\/\*(\s|\*|!|$)|<!--)/.test(line)) open ??= 'comment';
      if (open === 'comment' && /\*\/|-->/.test(line)) open = undefined;
      return { code: '', prose: comment.replace(/\*\/|-->/, '').trim() };
    }
    const [, code = line, prose = ''] = (line.length < 400 && trailingComment.exec(line)) || [];
    return { code, prose };
  });
}

export interface Sentence {
  path: string;
  line: number;
  endLine: number;
  text: string;
  /** True in a changelog, which says what once was and need not hold any more. */
  isHistory: boolean;
}

/** A list item, a table row, a heading, a badge or a header field does not go on from the line above. */
const startsParagraph = /^\s*([-*+] |\d+\. |\||#|\.\. |\[?!\[|\[.*\]: |:?[A-Z][\w-]*: |:\w+: )/;

export function splitSentences(path: string, text: string): Sentence[] {
  const paragraphs: { line: number; text: string }[] = [];
  let isOpen = false;
  splitLines(path, text).forEach(({ code, prose }, index) => {
    const hasWords = /\p{L}|\d/u.test(prose);
    const last = paragraphs.at(-1);
    if (hasWords && last && isOpen && !startsParagraph.test(prose)) last.text += `\n${prose}`;
    else if (hasWords) paragraphs.push({ line: index + 1, text: prose });
    isOpen = hasWords && !code && !prose.startsWith('#');
  });

  const historyLine = findHistoryLine(path, text);
  const countBreaks = (part: string) => part.split('\n').length - 1;
  return paragraphs.flatMap((paragraph) => {
    let next = paragraph.line;
    return paragraph.text.split(/(?<=[.!?]\s)(?=\s*[A-Z`])/).map((part) => {
      const line = next;
      next += countBreaks(part);
      const endLine = line + countBreaks(part.trimEnd());
      return {
        path,
        line,
        endLine,
        text: collapseWhitespace(part),
        isHistory: line >= historyLine,
      };
    });
  });
}

/** "No other", "no older than" and their like state a limit, and deny nothing. */
export const isDenial = (text: string): boolean =>
  /\b(not?|never|nothing|nobody|none|neither|without|cannot|unreviewed|disabled)\b(?! (other|older|else|only))|n['’]t\b/i.test(
    text,
  );

/** A sentence that asks the reader to do something does not say that it is done. */
export const isRequest = (text: string): boolean =>
  /\b(please|make sure|should|locally|TODO)\b|^\W*(run|add|write|include|check|use|to run) |\brun:+$/i.test(
    text,
  );

const commonWords = new Set(
  `a about after all also an and any are as at be because been before being both but by can could did do
  does each either every for from had has have here how if in into is it its itself just may me more most
  must my no nor not of on or other our out over own same should so some such than that the their them
  then there these they this those to too under up us very was we were what when where which while who
  will with would you your com org www http https def self return const let var func function`.split(
    /\s+/,
  ),
);

/** Each word's index is its value. */
export const numberWords =
  'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');

/** Lists the words that carry meaning, in order, cut so that "checks" and "checked" are the same. */
export function listStems(text: string): string[] {
  const spaced = text
    .replace(/\w+:\/\/\S*/g, '')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
  return (spaced.match(/\d+(\.\d+)*|\p{L}{2,}/gu) ?? [])
    .filter((word) => !commonWords.has(word))
    .map((word) => {
      if (numberWords.includes(word)) return String(numberWords.indexOf(word));
      const stem = word.replace(/(?<=\p{L}{3})(ie[sd]|ing|e[sdr]s?|ions?|ly|(?<!s)s|e|y)$/u, '');
      return /^\d/.test(word) ? word : stem.replace(/(.)\1$/, '$1').slice(0, 6);
    });
}
