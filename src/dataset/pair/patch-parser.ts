// Parses the text of a patch into the files and hunks that it changes.
import { InputError } from '../../platform/errors.js';

export interface Hunk {
  /** The line of the patch that holds its @@ header. */
  line: number;
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
  /** Each line keeps its leading " ", "+", "-" or "\". */
  lines: string[];
}

export interface FilePatch {
  /** The line of the patch on which this file's part starts. */
  line: number;
  /** The number of this part's commit in a `git format-patch` series. */
  commit: number;
  /** Null for a file that the patch creates. */
  from: string | null;
  /** Null for a file that the patch deletes. */
  to: string | null;
  /** Git's lines about modes, renames and copies. */
  extended: string[];
  hunks: Hunk[];
  /** The lines from "GIT binary patch" on. */
  binary: string[];
}

export const latin1ToUtf8 = (latin1: string): string =>
  Buffer.from(latin1, 'latin1').toString('utf8');

const escapeCodes: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

function unquote(given: string): string {
  const name = given.replace(/ +$/, '');
  if (!name.startsWith('"')) return latin1ToUtf8(name);
  const bytes = name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, (_, code: string) => {
    const byte = code.length === 3 ? parseInt(code, 8) : escapeCodes[code];
    return byte === undefined ? code : String.fromCharCode(byte);
  });
  return latin1ToUtf8(bytes);
}

/** Reads the name on a "---" or "+++" line. `diff -N` marks an absent file by the date 1970. */
function parseHeaderName(line: string): string | null {
  const [name = '', date = ''] = line.slice(4).split('\t');
  const absent = name.trimEnd() === '/dev/null' || /^(1970-01-01|1969-12-31) /.test(date);
  return absent ? null : unquote(name);
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf('/') + 1);

/** Turns the two names of a diff into paths, whether they start with a/ and b/ or with nothing. */
function toPaths(from: string | null, to: string | null): [string | null, string | null] {
  if (from === null || to === null) {
    const strip = (name: string | null) => name?.replace(/^[ab]\//, '') ?? null;
    return [strip(from), strip(to)];
  }
  const hasPrefixes =
    from !== to && (withoutPrefix(from) === withoutPrefix(to) || to.startsWith('b/'));
  const path = hasPrefixes ? withoutPrefix(to) : to;
  return [path, path];
}

/** Reads the path on a "diff --git" line. Except in a rename, its two names are equally long. */
function parseGitPath(line: string): string | null {
  const names = line.slice('diff --git '.length).replace(/ +$/, '');
  const half = (names.length - 1) / 2;
  return toPaths(unquote(names.slice(0, half)), unquote(names.slice(half + 1)))[1];
}

const extendedHeader =
  /^((old|new|deleted file|new file) mode|(rename|copy) (from|to)|(dis)?similarity index|index) /;

/**
 * Parses plain diffs and `git format-patch` output. `text` is Latin-1, one character to a byte,
 * so that content in any encoding is written back unchanged.
 */
export function parsePatch(file: string, text: string): FilePatch[] {
  const lines = text.replace(/\n$/, '').split('\n');
  const files: FilePatch[] = [];
  let at = 0;
  let commit = 0;
  const peek = (ahead = 0) => lines[at + ahead] ?? '';
  const take = () => lines[at++] ?? '';
  const isAtNames = () => peek().startsWith('--- ') && peek(1).startsWith('+++ ');
  const refuse = (line: number, message: string, hint = 'Make it again with `git diff`.') =>
    new InputError({ file, line, message, hint });

  function readHunk(): Hunk {
    const line = at + 1;
    const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(take());
    if (!header) throw refuse(line, 'a hunk must open with "@@ -line,count +line,count @@"');
    const number = (group: number) => Number(header[group] ?? 1);
    const [oldStart, oldCount, newStart, newCount] = [number(1), number(2), number(3), number(4)];
    const hunk: Hunk = { line, oldStart, oldCount, newStart, newCount, lines: [] };
    let [oldLeft, newLeft] = [oldCount, newCount];
    while (oldLeft > 0 || newLeft > 0 || peek().startsWith('\\')) {
      if (at >= lines.length) throw refuse(line, 'this hunk is cut short');
      // Editors strip the lone space of an empty context line.
      const next = take() || ' ';
      if (/^[ -]/.test(next)) oldLeft--;
      if (/^[ +]/.test(next)) newLeft--;
      if (!/^[ +\\-]/.test(next) || oldLeft < 0 || newLeft < 0) {
        throw refuse(line, "this hunk's lines do not match the counts in its header");
      }
      hunk.lines.push(next);
    }
    if (/^[+-]/.test(peek()) && !isAtNames() && !/^-- ?$/.test(peek())) {
      throw refuse(at + 1, "this line lies past the counts in its hunk's header");
    }
    return hunk;
  }

  function readGitHeader(patch: FilePatch): void {
    patch.from = patch.to = parseGitPath(take());
    while (extendedHeader.test(peek())) {
      const line = take();
      patch.extended.push(line);
      const [, side, name = ''] = /^(?:rename|copy) (from|to) (.*)/.exec(line) ?? [];
      if (side) patch[side as 'from' | 'to'] = unquote(name);
      if (line.startsWith('new file')) patch.from = null;
      if (line.startsWith('deleted file')) patch.to = null;
    }
    if (isAtNames()) at += 2;
    if (peek() === 'GIT binary patch') {
      const binaryLine = /^(GIT binary patch|(literal|delta) \d+|[A-Za-z]\S+|)$/;
      while (at < lines.length && binaryLine.test(peek())) patch.binary.push(take());
    }
  }

  while (at < lines.length) {
    const line = at + 1;
    const patch: FilePatch = {
      line,
      commit,
      from: '',
      to: '',
      extended: [],
      hunks: [],
      binary: [],
    };
    if (peek().startsWith('diff --git ')) readGitHeader(patch);
    else if (isAtNames())
      [patch.from, patch.to] = toPaths(parseHeaderName(take()), parseHeaderName(take()));
    else if (peek().startsWith('@@ -')) throw refuse(line, 'this hunk belongs to no file');
    else if (/^Binary files .* differ$/.test(peek())) {
      throw refuse(line, 'the binary content is missing', 'Make it with `git diff --binary`.');
    } else {
      if (/^From [0-9a-f]{40,64} /.test(take())) commit++;
      continue;
    }
    while (peek().startsWith('@@')) patch.hunks.push(readHunk());
    const changesNothing =
      !patch.hunks.length &&
      !patch.binary.length &&
      patch.extended.every((header) => header.startsWith('index '));
    if (changesNothing && !peek().startsWith('Binary files ')) {
      throw refuse(line, 'the patch is cut short: this file has no hunk');
    }
    files.push(patch);
  }
  return files;
}
