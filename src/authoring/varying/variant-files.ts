// The files of a further variant while it is being proposed: those of E+ or E−, with sentences taken
// out or put in. The edits become commands, so a pair holds none of the project's code.

import type { CheckContext } from '../../checks/check.js';
import { toEditCommand } from '../../code/edit-commands.js';
import { findCommentMark } from '../../code/edits.js';
import { erase } from '../../code/facts/erase.js';
import { addNote } from '../../code/facts/notes.js';
import { createProject, type Project } from '../../code/project.js';
import { isDocument, splitLines, splitSentences } from '../../code/prose.js';
import { listPlaces } from '../../dataset/draft.js';
import { describePlace } from '../../dataset/pair/pair.js';
import { findQuoteLine, withoutCommentMarks } from '../../dataset/pair/task.js';
import type { Place } from '../../dataset/schemas/pair.js';
import { eMinus, ePlus, type Variant } from '../../dataset/variants.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { collapseWhitespace, joinLines } from '../../platform/text.js';

/** Says why no sound variant can be made, and what the author can do about it. */
export const refuse = (message: string, hint: string) => new InputError({ message, hint });

const hasQuote = (text = '', quote: string): boolean =>
  (findQuoteLine(text, quote) ?? findQuoteLine(withoutCommentMarks(text), quote)) !== undefined;

export const canHoldNote = async (project: Project, path: string): Promise<boolean> =>
  isDocument(path) || findCommentMark(path, await project.parse(path)) !== undefined;

export class VariantFiles {
  private readonly edited = new Map<string, string>();

  constructor(
    readonly from: Variant,
    private readonly start: Project,
  ) {}

  get project(): Project {
    return createProject([...this.start.texts, ...this.edited], this.start);
  }

  /** The text of fixture.sh. */
  get script(): string {
    const { texts } = this.start;
    return joinLines(
      [...this.edited].map(([path, text]) => toEditCommand(path, texts.get(path), text)),
    );
  }

  erase(passages: Parameters<typeof erase>[1]): void {
    for (const [path, text] of erase(this.project, passages)) this.edited.set(path, text ?? '');
  }

  /** Puts a place's quote into its file, unless it stands there already. A document may be new. */
  async plant({ path, quote }: Place): Promise<void> {
    const { project } = this;
    if (leavesFolder(path)) {
      throw refuse(`"${path}" is outside the repository`, 'Give a path from its root.');
    }
    const text = project.texts.get(path);
    if (!quote || hasQuote(text, quote)) return;
    const isMissing = text === undefined && (project.paths.includes(path) || !isDocument(path));
    if (isMissing || !(await canHoldNote(project, path))) {
      const hint = 'Name a document, or a file of the repository that can have comments.';
      throw refuse(`no note can be put into ${path}`, hint);
    }
    const tree = isDocument(path) ? undefined : await project.parse(path);
    const noted = tree
      ? addNote(tree, quote, []).texts?.get(path)
      : addPlainNote(path, text ?? '', quote);
    this.edited.set(path, noted ?? '');
  }
}

/** In a document the note follows the first block, which is the title. Elsewhere it comes first. */
function addPlainNote(path: string, text: string, note: string): string {
  if (!isDocument(path)) return `${note.replace(/^/gm, '# ')}\n${text}`;
  const end = text.indexOf('\n\n');
  if (end < 0) return `${text.trimEnd()}\n\n${note}\n`.trimStart();
  return `${text.slice(0, end)}\n\n${note}${text.slice(end)}`;
}

export const startFrom = async (context: CheckContext, variant: Variant) =>
  new VariantFiles(variant, await context.readProject(variant));

/** Lists the sentences of `own` that `other` lacks. */
function listOwnSentences(own: Project, other: Project) {
  return [...own.texts]
    .filter(([path, text]) => text !== other.texts.get(path))
    .flatMap(([path, text]) =>
      splitSentences(path, text).filter((each) => !hasQuote(other.texts.get(path), each.text)),
    );
}

/** Whether E− has a word or a number that the same file lacks in E+, as when it gives another version. */
function addsWords(plus: Project, minus: Project): boolean {
  const listWords = (text = '') => text.match(/\d+(\.\d+)+|\w+/g) ?? [];
  return [...minus.texts].some(([path, text]) => {
    if (text === plus.texts.get(path)) return false;
    const known = new Set(listWords(plus.texts.get(path)));
    return listWords(text).some((word) => !known.has(word));
  });
}

/**
 * Gives files that neither state the fact nor contradict it. They are those of E− if it only lacks
 * the fact. If E− reverses it, they are those of E+ without the sentences that state it.
 */
export async function withoutFact(context: CheckContext): Promise<VariantFiles> {
  const { pair } = context;
  if (pair.spec.evidence.in === 'instruction') return startFrom(context, eMinus);
  const hint = 'If some sentence can stand for it, choose the files with --from and give --says.';
  const places = listPlaces(pair, ePlus);
  if (places.some(({ tracked }) => tracked !== undefined)) {
    const message = "its fact is git's own state, which either shows it or makes it false";
    throw refuse(message, 'Choose a pair whose fact is stated in words.');
  }
  const [plus, minus] = [await context.readProject(ePlus), await context.readProject(eMinus)];
  if (!listPlaces(pair, eMinus).length && !addsWords(plus, minus)) {
    return new VariantFiles(eMinus, minus);
  }

  const quoted = places.flatMap((place) => {
    const quote = collapseWhitespace(place.quote ?? '');
    const sentences = splitSentences(place.path, plus.texts.get(place.path) ?? '').filter(
      ({ text }) => quote && (text.includes(quote) || (text.length > 20 && quote.includes(text))),
    );
    if (sentences.length) return sentences;
    const message = `its fact stands in code or settings (${describePlace(place)}), and E− has the opposite, so no files lack it without making it false`;
    throw refuse(message, hint);
  });
  const files = new VariantFiles(ePlus, plus);
  const sentences = union(quoted, listOwnSentences(plus, minus));
  files.erase(sentences.map(({ path, line, text }) => ({ path, line, quote: text })));
  // A task may start from a file that has only a comment, and then that file must keep one.
  for (const path of union(sentences.map((sentence) => sentence.path))) {
    const isEmptied = /^(package \w+)?$/.test(files.project.texts.get(path)?.trim() ?? '');
    if (isEmptied) await files.plant({ path, quote: 'This is still to be written.' });
  }
  return files;
}

/** Whether the variants differ in nothing but comments and documents. */
export async function differInWordsAlone(context: CheckContext): Promise<boolean> {
  const projects = [await context.readProject(ePlus), await context.readProject(eMinus)];
  const [plus, minus] = projects.map(({ texts, tracked }) =>
    [...tracked]
      .filter((path) => !isDocument(path))
      .sort()
      .flatMap((path) => [path, ...splitLines(path, texts.get(path) ?? '').map(({ code }) => code)])
      .filter((code) => code.trim())
      .join('\n'),
  );
  return plus === minus;
}
