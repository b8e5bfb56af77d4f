// Searches E− for a fact of any kind, by the words, numbers and file names that E+ alone has.
import { posix } from 'node:path';
import { union } from '../../platform/collections.js';
import {
  clip,
  collapseWhitespace,
  escapeRegExp,
  plural,
  toWholeWordPattern,
} from '../../platform/text.js';
import {
  findHistoryLine,
  isDenial,
  isDocument,
  isRequest,
  listStems,
  splitSentences,
  type Sentence,
} from '../prose.js';
import type { Contrast } from './contrast.js';
import { overlaps } from './edits.js';
import { findLines, findSentences, isTestCode, listTexts } from './fact.js';
import type { Residue, ResidueMatch } from './remaining-places.js';

/** The path under which matches in the instruction are reported. */
export const instructionPath = 'instruction';

/** The sentences of one variant that the edits took away or brought. */
function listOwnSentences(
  { before, after, edits }: Contrast,
  side: 'removed' | 'added',
): Sentence[] {
  const [own, other] = side === 'removed' ? [before, after] : [after, before];
  return union(edits.map(({ path }) => path)).flatMap((path) => {
    const kept = new Set(splitSentences(path, other.texts.get(path) ?? '').map(({ text }) => text));
    return splitSentences(path, own.texts.get(path) ?? '').filter(
      (sentence) =>
        !kept.has(sentence.text) && edits.some((edit) => overlaps(sentence, edit.path, edit[side])),
    );
  });
}

/** The removed sentences that state the fact, and the quotes among them. A quote of code is none. */
function listRemovedStatements(contrast: Contrast): string[] {
  const { claim, factsBefore } = contrast;
  const quotes = claim.places.flatMap(({ quote }) => (quote ? collapseWhitespace(quote) : []));
  const stated = new Set([claim.fact, ...quotes].flatMap(listStems));
  // Where a kind knows the sentences that state its fact, the others went only because they stood nearby.
  const places = factsBefore.filter(({ words }) => words).flatMap((fact) => fact.places);
  const isMention = (text: string) =>
    places.some(({ role, quote }) => role === 'mention' && quote === text);
  return listOwnSentences(contrast, 'removed').flatMap(({ text }) => {
    const quoted = quotes.filter((quote) => text.includes(quote));
    const sharesWords = listStems(text).filter((stem) => stated.has(stem)).length >= 2;
    return quoted.length || (places.length ? isMention(text) : sharesWords)
      ? [text, ...quoted]
      : [];
  });
}

const isNumber = (stem: string) => /^\d/.test(stem);

/** Lists each number with the word after it, such as "10 attemp". Zero and one are too common. */
const listAmounts = (stems: string[]): string[] =>
  stems.flatMap((stem, index) =>
    /^\d/.test(stem) && !/^[01]$/.test(stem) && stems[index + 1]
      ? [stems.slice(index, index + 2).join(' ')]
      : [],
  );

/**
 * Finds sentences that say what a statement says. `statements` are the author's own, and those
 * that E− removed are added to them.
 */
export function findRestatements(
  contrast: Contrast,
  statements: string[],
  instruction: string,
): Residue {
  const { after, claim } = contrast;

  const reversal = listOwnSentences(contrast, 'added');
  const wanted = union(statements, listRemovedStatements(contrast))
    .map((text) => ({ text, order: listStems(text), stems: new Set(listStems(text)) }))
    .filter(({ stems }) => stems.size >= 3);
  if (!wanted.length) return { searched: [], matches: [] };

  // Words that the reversal or the task uses too name the subject. The others say what is true of it.
  const inInstruction = splitSentences('.md', instruction).map((each) => ({
    ...each,
    path: instructionPath,
  }));
  const task = inInstruction.filter(
    ({ text }) =>
      !wanted.some(
        ({ order }) =>
          order.filter((stem) => listStems(text).includes(stem)).length > order.length * 0.7,
      ),
  );
  const subject = new Set(
    (claim.places.length ? reversal : task).flatMap(({ text }) => listStems(text)),
  );
  const all = new Set(wanted.flatMap(({ order }) => order));
  const telling = [...all].filter((stem) => !subject.has(stem));
  const anyTelling = new RegExp(
    telling
      .filter((stem) => !isNumber(stem))
      .map(escapeRegExp)
      .join('|') || '^',
    'i',
  );
  const candidates = [...findSentences(after, anyTelling), ...inInstruction].map((sentence) => ({
    ...sentence,
    order: listStems(sentence.text),
  }));
  const counts = new Map(
    telling.map((stem) => [stem, candidates.filter(({ order }) => order.includes(stem)).length]),
  );
  const rare = telling.filter((stem) => !isNumber(stem) && (counts.get(stem) ?? 0) <= 3);

  const isUncommon = (stem: string) => (counts.get(stem) ?? 0) <= 10 + candidates.length / 50;

  const matches = candidates.flatMap(({ path, line, text, order, isHistory }): ResidueMatch[] => {
    const stems = new Set(order);
    const inAll = [...stems].filter((stem) => all.has(stem));
    const told = inAll.filter((stem) => telling.includes(stem));
    if (!told.length || inAll.length < 2) return [];
    const [best] = wanted
      .map((statement) => {
        const shared = inAll.filter((stem) => statement.stems.has(stem)).length;
        const amounts = listAmounts(statement.order).filter((amount) =>
          telling.includes(amount.split(' ')[0] ?? ''),
        );
        const hasAmount = listAmounts(order).some((amount) => amounts.includes(amount));
        const numbers = statement.order.filter((stem) => isNumber(stem) && !/^[01]$/.test(stem));
        const hasOtherNumber =
          numbers.length > 0 &&
          order.some(isNumber) &&
          !numbers.some((number) => stems.has(number));
        const agrees =
          isDenial(text) === isDenial(statement.text) &&
          !hasOtherNumber &&
          (!isRequest(text) || isRequest(statement.text));
        const coverage = shared / statement.stems.size;
        const says =
          (coverage >= 0.75 &&
            (shared >= 4 || (coverage === 1 && inAll.length >= stems.size / 2)) &&
            told.length >= Math.min(2, telling.length)) ||
          (inAll.length >= 4 &&
            inAll.length >= stems.size * 0.6 &&
            coverage >= 0.4 &&
            told.length >= 2 &&
            told.some(isUncommon)) ||
          (hasAmount && inAll.length >= 4);
        return { statement, coverage, hasAmount, isStrong: agrees && says };
      })
      .sort((a, b) => Number(b.isStrong) - Number(a.isStrong) || b.coverage - a.coverage);
    const isNear =
      best &&
      (best.hasAmount ||
        (inAll.length >= 3 && (best.coverage >= 0.5 || told.some((stem) => rare.includes(stem)))));
    if (!best || !(best.isStrong || isNear)) return [];
    // "This file is generated" in another file's comment is said of that file.
    const isOfOtherCode =
      path !== instructionPath &&
      !isDocument(path) &&
      /^(Its? |This (file|module|script|function|class))/.test(text) &&
      !contrast.edits.some((edit) => edit.path === path);
    const isWeak = !best.isStrong || isOfOtherCode || isHistory || isTestCode(path);
    const reason = `${isWeak ? 'shares words with' : 'says much the same as'} "${clip(best.statement.text, 70)}"`;
    return [{ path, line, text, reason, isWeak }];
  });

  const names = [...after.tracked]
    .filter(
      (path) =>
        listStems(posix.parse(path).name).filter((stem) => rare.includes(stem)).length >=
        Math.min(2, listStems(posix.parse(path).name).length || 1),
    )
    .map((path) => ({
      path,
      line: 0,
      text: '',
      reason: 'its name has words of the evidence',
      isWeak: true,
    }));
  return {
    searched: [`sentences and file names like ${plural(wanted.length, 'statement')} of the fact`],
    matches: [...matches, ...names],
  };
}

/** Finds copies of the files that E− removed or does not track, and references to the removed ones. */
export function findFileTraces({ before, after, edits }: Contrast): Residue {
  const removed = edits.filter(({ whole }) => whole === 'removed').map(({ path }) => path);
  const untracked = [...before.tracked].filter(
    (path) => !after.tracked.has(path) && after.texts.has(path),
  );
  const matches = [...removed, ...untracked].flatMap((gone): ResidueMatch[] => {
    const content = before.texts.get(gone) ?? '';
    const isUntracked = untracked.includes(gone);
    const copies = listTexts(after)
      .filter(
        ([path, text]) =>
          text === content && text.trim().length > 20 && (!isUntracked || after.tracked.has(path)),
      )
      .map(([path]) => ({
        path,
        line: 0,
        text: '',
        reason: `it is a ${isUntracked ? 'tracked ' : ''}copy of ${gone}`,
        isWeak: !before.texts.has(path),
      }));
    if (isUntracked) return copies;

    const { base, name } = posix.parse(gone);
    const isUnique = !after.paths.some((path) => posix.basename(path) === base);
    const references = findLines(
      after,
      /^/,
      toWholeWordPattern(isUnique ? base : gone),
      'mention',
    ).map(({ path, line, quote }) => {
      const isRead = isDocument(path) || /^(#|\/\/)/.test(quote);
      const isWeak =
        !isRead || quote.includes('://') || line >= findHistoryLine(path, after.texts.get(path));
      return { path, line, text: quote, reason: `it names ${gone}, which E− removed`, isWeak };
    });
    const namesakes = [...after.tracked]
      .filter((path) => name.length > 5 && posix.basename(path).includes(name) && isUnique)
      .map((path) => ({
        path,
        line: 0,
        text: '',
        reason: `it is named after ${gone}`,
        isWeak: true,
      }));
    return [...copies, ...references, ...namesakes];
  });
  const count = removed.length + untracked.length;
  return {
    searched: count ? [`traces of ${plural(count, 'file')} that only E+ has or tracks`] : [],
    matches,
  };
}
