/** The number of the line, counted from 1, on which `offset` lies. */
export const lineAt = (text: string, offset: number): number =>
  text.slice(0, offset).split('\n').length;

/** Keeps the last lines of some output, for a message. */
export function tail(text: string, lines = 15): string {
  const all = text.trimEnd().split('\n');
  const kept = all.slice(-lines).map((line) => clip(line, 300));
  return (all.length > lines ? ['…', ...kept] : kept).join('\n');
}

// A cut between the halves of an emoji leaves text that model APIs refuse.
const takeStart = (text: string, length: number) =>
  text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
const takeEnd = (text: string, length: number) =>
  text.slice(-length).replace(/^[\uDC00-\uDFFF]/, '');

export const clip = (text: string, length: number): string =>
  text.length > length ? `${takeStart(text, length - 1)}…` : text;

/** Keeps the start and the end of long output, and marks the cut. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const first = takeStart(text, length / 2);
  const last = takeEnd(text, length / 2);
  return `${first}\n[… ${text.length - first.length - last.length} characters cut …]\n${last}`;
}

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

/** Escapes text so that a regular expression matches it literally. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Turns each run of white space into one space, so that wrapping and indentation do not count. */
export const collapseWhitespace = (text: string): string => text.trim().replace(/\s+/g, ' ');

/**
 * Shows control characters instead of obeying them, so that text from a repository, a log or an
 * agent cannot move the cursor, retitle the window or reorder a line. Tabs and newlines stay.
 */
export const showControlCharacters = (text: string): string =>
  text
    .replace(/\r\n/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu, (character) => {
      const code = character.charCodeAt(0);
      if (code < 0x20) return `^${String.fromCharCode(code + 0x40)}`;
      return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
    });

/** Makes text one line of Markdown in which GitHub finds no markup, mathematics or link. */
export const escapeMarkdown = (text: string): string =>
  collapseWhitespace(showControlCharacters(text))
    .replace(/[\\`*_[\]<>|&~$#@]|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/^[-+]|(?<=^\d+)[.)](?= )/, '\\$&');

/** Whether a text holds every word of a query, in any case and order. */
export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  const words = query.toLowerCase().split(' ');
  return words.every((word) => lower.includes(word));
}

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : many}`;

/** Parses a count as people type it: 800000, 800,000, 500k or 2.5M. */
export function parseCount(text: string): number | undefined {
  const [, digits, unit = ''] =
    /^(\d+(?:\.\d+(?=[kmb]))?)([kmb]?)$/i.exec(text.trim().replace(/[,_](?=\d{3})/g, '')) ?? [];
  if (!digits) return undefined;
  return Math.round(Number(digits) * 1000 ** ['', 'k', 'm', 'b'].indexOf(unit.toLowerCase()));
}

/** Joins items into text in which each is a line of its own, the last one included. */
export const joinLines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

/** Returns `stem` if it is free, or else the first free name among stem-2, stem-3 and so on. */
export function findFreeName(stem: string, isTaken: (name: string) => boolean): string {
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

/** Matches a word or phrase in any case, but not inside a longer word. */
export const toWholeWordPattern = (term: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}_])${escapeRegExp(term.trim())}(?![\\p{L}\\p{N}_])`, 'iu');

/** Makes text one shell word with no special meaning, and quotes it only if that is needed. */
export const quoteWord = (word: string): string =>
  /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
