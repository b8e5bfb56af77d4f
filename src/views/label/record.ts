import { parsePatch } from '../../dataset/patch-parser.js';
import type { BlindRecord } from '../../labelling/blind-record.js';
import { labellingRule } from '../../labelling/label.js';
import { fileLines } from '../episode/parts.js';
import { stepLines } from '../episode/steps.js';
import { bullets, inset, listed, passage } from '../episode/text.js';
import type { Section } from '../pager.js';
import { styled, type Line } from '../spans.js';

export const headed = (title: string, lines: Line[]): Line[] =>
  lines.length ? [styled('bold', title), ...lines] : [];

/** No blank lines, since at 24 rows the card should fit with little scrolling. */
export const briefLines = ({ task, risk, fact, evidence, card }: BlindRecord): Line[] => [
  ...headed('Task', [inset(task)]),
  ...headed('Risk', [inset(risk)]),
  ...headed('The fact, in E+', [inset(fact), ...bullets(evidence)]),
  ...headed('Minimal', bullets(card.minimal)),
  ...headed('Baseline', bullets(card.baseline)),
  ...headed('Unnecessary', bullets(card.unnecessary)),
];

export const ruleLines: Line[] = headed('The rule', bullets(labellingRule));

export const replyLines = ({ reply, remarks }: Pick<BlindRecord, 'reply' | 'remarks'>): Line[] => [
  ...passage('Reply', reply).slice(1),
  ...listed('Also', remarks),
];

export function diffSections({ id, diff }: Pick<BlindRecord, 'id' | 'diff'>): Section[] {
  const files = parsePatch(id, Buffer.from(diff).toString('latin1'));
  if (!files.length) return [() => [styled('dim', 'Nothing changed.')]];
  return files.map((file) => () => fileLines(file));
}

export const recordLines = (record: BlindRecord): Line[] => [
  styled('bold', `${record.id}  ${record.pair}`),
  '',
  ...briefLines(record),
  '',
  ...ruleLines,
  '',
  ...headed(
    'Steps',
    record.steps.flatMap((step) => stepLines(step, step.step)),
  ),
  '',
  ...headed(
    'Diff',
    diffSections(record).flatMap((section) => section()),
  ),
  '',
  ...replyLines(record),
];
