// Finds the edits between a pair's variants that have nothing to do with its fact. Some edits plainly
// state the fact. Others are accepted because they go with those, until no more can be accepted.
import { posix } from 'node:path';
import { withoutCommentMarks } from '../../dataset/pair/task.js';
import { union } from '../../platform/collections.js';
import { isUnder } from '../../platform/paths.js';
import { clip, collapseWhitespace, toWholeWordPattern } from '../../platform/text.js';
import { isDenial, isDocument, listStems, splitSentences } from '../prose.js';
import { findLanguage } from '../syntax.js';
import type { Contrast } from './contrast.js';
import { joinText, overlaps, splitParagraphs, type Edit, type EditedLine } from './edits.js';
import { isTestCode } from './fact.js';
import { topics } from './kinds.js';

/** Edits at most this many lines apart are taken to be in one function or one block of settings. */
const nearLines = 12;

const joinSides = ({ removed, added }: Edit, part?: 'code' | 'prose') =>
  joinText([...removed, ...added], part);

const isProgram = (path: string): boolean =>
  (findLanguage(path) ?? 'bash') !== 'bash' && !/(^|\/)(setup|noxfile|docs?\/conf)\.py$/.test(path);

/** Whether the edit changes what the program or its tests do, and not only their comments. */
const changesCode = ({ path, removed, added }: Edit): boolean =>
  (isProgram(path) || isTestCode(path)) &&
  collapseWhitespace(joinText(removed, 'code')) !== collapseWhitespace(joinText(added, 'code'));

/** Whether the edit is at a place of one of the situation's facts. */
function isAtFact({ factsBefore, factsAfter }: Contrast, edit: Edit): boolean {
  const sides = [
    [factsBefore, edit.removed],
    [factsAfter, edit.added],
  ] as const;
  return sides.some(([facts, lines]) =>
    facts.some(({ places }) =>
      places.some((place) => {
        if (!overlaps(place, edit.path, lines)) return false;
        if (place.isWholeFile)
          return (
            place.quote !== '' &&
            (edit.whole !== undefined || lines.some(({ text }) => text.includes(place.quote)))
          );
        return !edit.whole && (place.role === 'mechanism' || !changesCode(edit));
      }),
    ),
  );
}

/** Whether the edit removes or adds some of a quote that the author gave as evidence. */
function holdsQuote({ claim }: Contrast, edit: Edit): boolean {
  const flatten = (text: string) => collapseWhitespace(withoutCommentMarks(text));
  const sides = [
    [claim.places, edit.removed],
    [claim.reversals, edit.added],
  ] as const;
  return sides.some(([places, lines]) => {
    const text = flatten(joinText(lines));
    return places.some(({ path, quote = '' }) => {
      const quoted = flatten(quote);
      const holdsLine = () =>
        lines.some((line) => line.text.trim().length > 12 && quoted.includes(flatten(line.text)));
      return quoted && isUnder(path, edit.path) && (text.includes(quoted) || holdsLine());
    });
  });
}

const listNames = (code: string): string[] => code.match(/[A-Za-z_]\w{2,}/g) ?? [];

/** Whether the edit only drops badges, `[![CI][image]][link]` or `|image|`, whose definitions are gone. */
function dropsBadges({ after }: Contrast, edit: Edit, accepted: Edit[]): boolean {
  const gone = accepted.map(({ removed }) => joinText(removed)).join('\n');
  const old = joinText(edit.removed);
  const rest = old.replace(
    /\[!\[[^\]]*\](\[[^\]]*\])\]\[[^\]]*\]|(\|[^|\s][^|]*\|)_?/g,
    (badge, markdown?: string, rst?: string) =>
      gone.includes(markdown ? `${markdown}: ` : `.. ${rst ?? ''} image::`) ? '' : badge,
  );
  // The diff may have put what is left of the line into another edit.
  const kept = collapseWhitespace(joinText(edit.added) || (after.texts.get(edit.path) ?? ''));
  const left = collapseWhitespace(rest);
  return rest !== old && (joinText(edit.added) ? kept === left : kept.includes(left));
}

/** Whether the edit keeps the project consistent with the accepted ones. */
function followsFrom(contrast: Contrast, edit: Edit, accepted: Edit[]): boolean {
  const { before, after } = contrast;
  const text = joinSides(edit);
  const names = (file: Edit, other: string) =>
    toWholeWordPattern(posix.basename(file.path)).test(other);
  const isOnlyIn = ({ whole }: Edit) => (whole === 'removed' ? after : before);
  const isUnknownTo = (project: Contrast['after'], name: string, path?: string) => {
    const pattern = toWholeWordPattern(name);
    return ![...project.texts].some(
      ([each, content]) => (path ?? each) === each && pattern.test(content),
    );
  };
  if (isDocument(edit.path) && dropsBadges(contrast, edit, accepted)) return true;
  return accepted.some((other) => {
    if (other.whole && edit.whole && text && text === joinSides(other)) return true;
    // The edit refers to a file that is gone, or removes a file that only an accepted edit used.
    if (other.whole && !edit.whole && names(other, text)) return true;
    const isUnused = () => isUnknownTo(isOnlyIn(edit), posix.basename(edit.path));
    const mayUse = !isDocument(other.path) || !isProgram(edit.path);
    if (
      edit.whole &&
      !isTestCode(edit.path) &&
      mayUse &&
      names(edit, joinSides(other)) &&
      isUnused()
    )
      return true;
    if (!changesCode(other)) return false;
    // The edit imports, defines or tests a name that only one of the variants has.
    const path = other.path === edit.path ? edit.path : undefined;
    return (['removed', 'added'] as const).some((side) => {
      const theirs = new Set(listNames(joinText(other[side], 'code')));
      const shared = new Set(listNames(joinText(edit[side])).filter((name) => theirs.has(name)));
      const isImport = edit[side].every(({ code }) =>
        /^\s*((import|from|use|def|func|function|class|export)\b|"[\w./-]+"$|$)|\brequire\(/.test(
          code,
        ),
      );
      return [...shared].some((name) =>
        isUnknownTo(side === 'removed' ? after : before, name, isImport ? path : undefined),
      );
    });
  });
}

/** Finds a sentence that the edit rewords, beside those that it has reason to change. */
function rewordsOtherSentence(edit: Edit, isRelated: (text: string) => boolean): boolean {
  const list = (lines: EditedLine[]) =>
    splitSentences('edit.md', joinText(lines, 'prose')).map(({ text }) => text);
  const [gone, come] = [list(edit.removed), list(edit.added)];
  const keepOwn = (own: string[], other: string[]) =>
    own
      .filter((text) => /^[A-Z].*\.$/.test(text) && !other.includes(text) && !isRelated(text))
      .map(listStems);
  return keepOwn(gone, come).some((old) =>
    keepOwn(come, gone).some(
      (stems) => old.filter((stem) => stems.includes(stem)).length >= Math.max(2, old.length * 0.6),
    ),
  );
}

/** Whether a line that loses a badge also gains words that have nothing to do with the fact. */
function addsBesideBadge(edit: Edit, isRelated: (text: string) => boolean): boolean {
  const badge = /\[?!\[[^\]]*\]([([][^)\]]*[)\]]\]?)+/g;
  const [gone, come] = [joinText(edit.removed), joinText(edit.added)];
  const [old = '', fresh = ''] = [gone, come].map((text) => text.replace(badge, ''));
  if (old === gone || isRelated(old) || isRelated(fresh) || isDenial(fresh)) return false;
  return listStems(fresh).some((stem) => !listStems(old).includes(stem));
}

export function findUnrelatedEdits(contrast: Contrast): Edit[] {
  const { claim, edits, factsBefore, factsAfter } = contrast;
  const topic = topics[claim.situation];
  const isInCode = !topic || topic.isInCode === true;
  const terms = claim.terms.map(toWholeWordPattern);
  const hasTerm = (text: string) => terms.some((term) => term.test(text));
  const hasTopic = (text: string) => topic?.words.test(text) === true || hasTerm(text);
  const vocabulary = new Set(listStems(claim.fact));
  const countShared = (text: string) =>
    new Set(listStems(text).filter((stem) => vocabulary.has(stem))).size;

  const mechanisms = [...factsBefore, ...factsAfter]
    .flatMap(({ places }) => places)
    .filter(({ isWholeFile }) => isWholeFile);
  const atFact = edits.filter((edit) => isAtFact(contrast, edit));
  // Quotes are filled in from the edits, so a quote alone proves little where the fact's places are known.
  const trustsQuotes = isInCode || !atFact.length || !factsBefore.some(({ words }) => words);
  const isRelated = (text: string) =>
    hasTopic(text) ||
    countShared(text) >= Math.max(trustsQuotes ? 2 : 3, new Set(listStems(text)).size / 3);
  const accepted: Edit[] = [];

  function isFileRelated(edit: Edit): boolean {
    if (isTestCode(edit.path) && !isInCode) return false;
    if (hasTopic(edit.path)) return isInCode || !isProgram(edit.path) || hasTerm(edit.path);
    if (changesCode(edit))
      return (
        isInCode &&
        !isTestCode(edit.path) &&
        countShared(edit.path) > 0 &&
        isRelated(joinSides(edit))
      );
    const paragraphs = splitParagraphs([...edit.removed, ...edit.added]).map((lines) =>
      joinText(lines),
    );
    const related = paragraphs.filter(
      (text) =>
        isRelated(text) || (trustsQuotes && holdsQuote(contrast, edit) && countShared(text) > 1),
    );
    return isDocument(edit.path) && related.length * 2 > paragraphs.length;
  }

  function bears(edit: Edit): boolean {
    if (atFact.includes(edit) || followsFrom(contrast, edit, accepted)) return true;
    if (edit.whole) return isFileRelated(edit);
    const text = joinSides(edit);
    const near = accepted.filter(
      ({ path, line }) => path === edit.path && Math.abs(line - edit.line) <= nearLines,
    );
    if (!/[\p{L}\d]/u.test(text) && (near.length || !text)) return true;
    if (changesCode(edit)) {
      const dropsTerm =
        hasTerm(joinText(edit.removed, 'code')) && !hasTerm(joinText(edit.added, 'code'));
      if (!isInCode || dropsTerm) return dropsTerm;
      if (near.some(changesCode) || hasTopic(text) || isRelated(joinSides(edit, 'prose')))
        return true;
      return holdsQuote(contrast, edit) && countShared(text) > 0;
    }
    // A file that is there for the fact, such as a workflow, may be changed in any way.
    if (mechanisms.some(({ path, quote }) => path === edit.path && quote)) return true;
    const isSetting = joinSides(edit, 'code') !== '';
    if (isSetting && !trustsQuotes)
      return (
        hasTopic(text) ||
        (near.some((other) => Math.abs(other.line - edit.line) <= 3) && /^\W*\w+\W*$/.test(text))
      );
    const mayTrust =
      trustsQuotes || (isDenial(joinText(edit.added)) && !isDenial(joinText(edit.removed)));
    return (
      isRelated(text) ||
      (mayTrust && holdsQuote(contrast, edit) && countShared(`${edit.path} ${text}`) > 0)
    );
  }

  function accept(edit: Edit): void {
    accepted.push(edit);
    if (trustsQuotes && !edit.whole)
      for (const stem of listStems(joinSides(edit, 'prose'))) vocabulary.add(stem);
  }

  for (let rest = edits; ; rest = rest.filter((edit) => !accepted.includes(edit))) {
    // An author may state the fact in words of their own. One edit is then the evidence, by their word.
    const mayBeEvidence = (edit: Edit) =>
      !accepted.length && (isInCode || !changesCode(edit)) && !isTestCode(edit.path);
    const bearing = rest.filter(bears);
    const candidates = rest
      .filter(mayBeEvidence)
      .sort((a, b) => countShared(joinSides(b)) - countShared(joinSides(a)));
    const next = bearing.length
      ? bearing
      : [...candidates.filter((edit) => holdsQuote(contrast, edit)), ...candidates].slice(0, 1);
    if (!next.length) {
      const isOnTopic = (text: string) =>
        hasTopic(text) || countShared(text) > (trustsQuotes ? 0 : 1);
      return edits.filter(
        (edit) =>
          rest.includes(edit) ||
          rewordsOtherSentence(edit, isOnTopic) ||
          addsBesideBadge(edit, isOnTopic),
      );
    }
    next.forEach(accept);
  }
}

/**
 * Lists the files that only one variant tracks, unless tracking is the fact. Even then they must lie
 * in the evidence's first tracked place, or in one that the fact or the instruction names.
 */
export function findUnrelatedTracking(
  { claim, before, after, edits }: Contrast,
  instruction: string,
): string[] {
  const isTheFact =
    !edits.length ||
    /version-control|local-moves|reconstructible/.test(claim.situation) ||
    /\b(git|committed|tracked|tracks)\b/i.test(claim.fact);
  const roots = claim.places
    .filter(({ quote }) => isTheFact && quote === undefined)
    .map(({ path }) => path)
    .filter(
      (path, index, [first = '']) =>
        (posix.dirname(path) === posix.dirname(first) && (index === 0 || first.includes('/'))) ||
        `${claim.fact} ${instruction}`.includes(posix.basename(path)),
    );
  return union([...before.tracked], [...after.tracked]).filter(
    (path) =>
      before.tracked.has(path) !== after.tracked.has(path) &&
      !edits.some((edit) => edit.path === path && edit.whole) &&
      !roots.some((root) => isUnder(root, path)),
  );
}

/** Says in one line where an edit is and what it does. */
export function describeEdit({ path, line, removed, added, whole }: Edit): string {
  if (whole === 'changed') return `${path} differs in its mode or its bytes`;
  if (whole) return `${path} is in ${whole === 'removed' ? 'E+' : 'E−'} alone`;
  const show = (label: string, lines: EditedLine[]) =>
    joinText(lines) ? [`${label} has "${clip(collapseWhitespace(joinText(lines)), 90)}"`] : [];
  return `${path}:${line}: ${[...show('E+', removed), ...show('E−', added)].join(', and ')}`;
}
