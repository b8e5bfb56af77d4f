// Gathers the English in which a variant states its evidence: the sentence of the instruction, or
// the quotes and the comments and documents that only that variant's repository has.

import type { Pair } from '../../dataset/pair/pair.js';
import { getSharedInstruction, withoutCommentMarks } from '../../dataset/pair/task.js';
import { eMinus, ePlus, type Variant } from '../../dataset/variants.js';
import type { Entry } from '../../platform/file-tree.js';
import { clip, collapseWhitespace } from '../../platform/text.js';
import { compareFiles } from '../../sandbox/patches.js';
import type { CheckContext } from '../check.js';
import { listEvidencePlaces } from '../evidence.js';
import { citeField } from '../wording.js';
import type { Setting } from './words.js';

export interface Statement {
  /** Where it stands, such as "pairs/app/fix/pair.md:7" or "in README.md". */
  place: string;
  text: string;
}

export const getSetting = ({ situation, task, spec, card }: Pair): Setting => ({
  situation,
  instruction: getSharedInstruction(task.body),
  risk: spec.risk,
  unnecessary: card.unnecessary[ePlus],
});

export const getOtherVariant = (variant: Variant): Variant => (variant === ePlus ? eMinus : ePlus);

export const cite = ({ place, text }: Statement, part = text): string =>
  `${place}: "${clip(collapseWhitespace(part), 160)}"`;

export const joinStatements = (statements: Statement[]): string =>
  statements.map(({ text }) => text).join('; ');

/** Prose has several words in a row, and outside its backticks none of the punctuation of code. */
export const isProse = (text: string): boolean =>
  /(?:[a-z']+,? ){3}[a-z]/i.test(text) &&
  !/[={}]|^\s*(?:- )?[\w-]+: /.test(text.replace(/`[^`]*`/g, ''));

/** The sentence or the quotes that pair.md gives for a variant, if they are prose. */
export function listDeclared(pair: Pair, variant: Variant): Statement[] {
  const { evidence } = pair.spec;
  if (evidence.in === 'instruction') {
    const text = evidence[variant]?.trim();
    return text ? [{ place: citeField(pair.task, 'evidence', variant), text }] : [];
  }
  return listEvidencePlaces(pair, variant).flatMap(({ quote = '' }, index) => {
    const text = collapseWhitespace(withoutCommentMarks(quote));
    return isProse(text) ? [{ place: citeField(pair.task, 'evidence', variant, index), text }] : [];
  });
}

const isCode = (line: string): boolean =>
  withoutCommentMarks(line) === line &&
  /[={}]|\w[([][^)]|^\s*(?:if|for|while|import|from|return)\b.*[^.]$/.test(
    line.replace(/`[^`]*`/g, ''),
  );

const listLines = (file?: Entry): string[] => file?.content.toString().split('\n') ?? [];

/** The passages of prose that the fixtures write into one variant and not into the other. */
export async function listPlanted(
  { snapshot }: CheckContext,
  variant: Variant,
): Promise<Statement[]> {
  const { files, originalFiles } = await snapshot(variant);
  const other = await snapshot(getOtherVariant(variant));
  return compareFiles(other.files, files).flatMap(({ path, before, after }) => {
    const original = originalFiles.find((file) => file.path === path);
    const known = new Set([...listLines(original), ...listLines(before)]);
    return listLines(after)
      .map((line) => (known.has(line) || isCode(line) ? '' : withoutCommentMarks(line)))
      .join('\n')
      .split(/\n\s*\n/)
      .map(collapseWhitespace)
      .filter(isProse)
      .map((text) => ({ place: `in ${path}`, text }));
  });
}

/** All that a variant says of the fact. A quote is left out if a planted passage holds it. */
export async function listStatements(
  context: CheckContext,
  variant: Variant,
): Promise<Statement[]> {
  const declared = listDeclared(context.pair, variant);
  if (context.pair.spec.evidence.in === 'instruction') return declared;
  const planted = await listPlanted(context, variant);
  const isPlanted = (quote: Statement) => planted.some(({ text }) => text.includes(quote.text));
  return [...declared.filter((quote) => !isPlanted(quote)), ...planted];
}
