// Finds secrets that have no name and no known prefix, by how random they look. Hexadecimal text
// and UUIDs are left alone, because they are nearly always hashes and ids that a reader needs to
// follow.
import { isStandIn } from '../secret-names.js';
import {
  createSpan,
  findMatches,
  findMatchesAt,
  hasPlaceholder,
  matchAt,
  trimEscapeTail,
  type Span,
} from '../spans.js';

const minKeyLength = 16;
const base64Character = String.raw`[\w+/-]`;
/** V8 matches the repeated class several times faster than `{16,}`, and keeps no backtracking state. */
const base64Run = new RegExp(`${base64Character.repeat(minKeyLength)}+`, 'g');

const wordPieces = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const unpronounceable =
  /^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyptcm]|[^aeiounbdrsy][jxz]|[jv]$/i;
const isPronounceable = (piece: string) => piece.length >= 3 && !unpronounceable.test(piece);

/** Whether the text switches between digits, small letters and capitals as often as random text does. */
function isRandom(text: string): boolean {
  const sample = text.slice(0, 200);
  if (sample.length < minKeyLength || /^(?:0x)?[\da-f_/-]+$/i.test(sample)) return false;
  const parts = sample.match(wordPieces) ?? [];
  const digitRuns = parts.filter((part) => /^\d/.test(part)).length;
  const signs = sample.replace(/[A-Za-z\d]/g, '').length;
  if (signs > 1 + sample.length / 8) return false;
  if (!/[a-z]/.test(sample) || !/[A-Z]/.test(sample))
    return (
      !signs && sample.length >= 20 && digitRuns >= 3 && !/[\da-f]{12}|[g-z]{12}/i.test(sample)
    );
  const inWords = parts.filter(
    (part) => isPronounceable(part) && (/[a-z]/.test(part) || part.length > 4),
  );
  const share = inWords.join('').length / sample.length;
  const isShort = sample.length < 20;
  return (
    parts.length >= sample.length * 0.3 &&
    share < (isShort ? 0.3 : 0.45) &&
    (digitRuns > 0 || !isShort) &&
    !/[\da-f]{16}|\d{8}/.test(sample)
  );
}

/** Checksums, the ids that model APIs give to calls and messages, pictures and public keys. */
const harmless =
  /^(?:sha\d{1,3}-|(?:srv)?toolu_|(?:call|msg|req|resp|rs|fc|ctc|ws|ses|prt|run|thread|gen)[_-]|chatcmpl-|iVBOR|\/9j\/|R0lGOD|UklGR|JVBER|AAAA[BCE])/;
const afterHarmlessLabel = /(?<=;base64,|\bh1:|SHA256:|sha\d{3}[=:])/y;
/** A folder, a vendor's prefix or a version that stands beside the random part. */
const plainPart = /^(?:[A-Z]?[a-z]{3,}\d{0,2}|[A-Z]{4,}|v\d|\d{4,})$/;

/** Base64 of readable text does not look random, but it can hide any secret. */
const isEncodedText = (run: string): boolean =>
  run.length % 4 !== 1 &&
  /^[A-Za-z\d+/]+$/.test(run) &&
  /^[ -~\n\r\t]+$/.test(Buffer.from(run.slice(0, 200), 'base64').toString('latin1'));

/** Finds the random ranges of a run of base64 characters, as offsets in that run. */
function findRandomRanges(run: string): [start: number, end: number][] {
  if (isEncodedText(run)) return [[0, run.length]];
  if (run.length > 400) return isRandom(run) ? [[0, run.length]] : [];
  const parts = [...run.matchAll(/[A-Za-z\d]+/g)];
  const others = parts.filter(([part]) => !plainPart.test(part) || !isPronounceable(part));
  const [first, last] = [others[0], others.at(-1)];
  if (!first || !last) return [];
  const start = first === parts[0] ? 0 : first.index;
  const end = last === parts.at(-1) ? run.length : last.index + last[0].length;
  const isPath = parts.filter(([part]) => /^[a-z]{3,}$/.test(part)).length > 1 + run.length / 100;
  if (!isPath && isRandom(run.slice(start, end))) return [[start, end]];
  return others
    .filter(([part]) => isRandom(part))
    .map(({ index, 0: part }) => [index, index + part.length]);
}

export function* findRandomText(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(base64Run, text)) {
    const to = index + found.length;
    // A diff sign or the flag `-p` may come directly before the secret.
    const run = trimEscapeTail(text, found, to).replace(/^(?:-p|[+-])/, '');
    const start = to - run.length;
    // Most runs are paths and names, and a key nearly always has a digit or a capital after a capital.
    if (!/[A-Za-z]\d+[A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]/.test(run.slice(0, 400))) continue;
    if (harmless.test(run) || hasPlaceholder(run) || matchAt(afterHarmlessLabel, text, start))
      continue;
    for (const [first, last] of findRandomRanges(run)) {
      const padding = last === run.length ? (matchAt(/={0,2}/y, text, to)?.[0] ?? '') : '';
      yield createSpan(start + first, run.slice(first, last) + padding, 'secret');
    }
  }
}

const aroundSign =
  /(?<=(?:^|[\s"'`=:>,(%→]|\\[nt])([A-Za-z\d][\w^&*?-]{0,30}))[!@#$][\w!@#$%^&*?-]{0,30}(?=$|[\s"'`\\<,;)]|\.(?!\w))/y;
/** Code that has such a sign: `Repo#12`, `Class#method`, `Outer$Inner`, `Object@1b6d3586`, `Sheet1!A1`. */
const signInCode =
  /^[\w-]+(?:#\d{1,5}|#[A-Za-z_]{3}[\w?!]*|(?:\$\w+)?@[\da-f]{6,8}|(?:\$[A-Z_a-z]{3}\w*|\$\d\d?)+|\$|![A-Z]\d+)$/;

/** Finds words that follow the usual password rules, such as `Summer2024!`. */
export function* findPasswordShapes(text: string): Generator<Span> {
  for (const sign of '!@#$')
    for (const { index, 0: rest, 1: before = '' } of findMatchesAt(sign, aroundSign, text)) {
      const word = trimEscapeTail(text, before, index) + rest;
      if (word.length < 9 || ![/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(word))) continue;
      if (!signInCode.test(word) && !isStandIn(word) && !hasPlaceholder(word))
        yield createSpan(index + rest.length - word.length, word, 'secret');
    }
}
