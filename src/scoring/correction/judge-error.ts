// Reads the value of --judge-error, which says how often the judge is wrong.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { Nullable } from '../../dataset/schemas/building-blocks.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { InputError } from '../../platform/errors.js';
import { toText } from '../../platform/text-file.js';
import type { Confusion } from '../../stats/agreement.js';
import { wilsonInterval, type Interval } from '../../stats/intervals.js';
import { findJudgeMismatch, isSameJudge, type JudgeVersion } from '../outcome.js';

/** How a judge's verdicts compare with labels. */
export interface JudgeError {
  confusion: Confusion;
  /** Who made the labels. Null when only the four counts were given. */
  labels: string | null;
  /** Episodes of one pair are alike, so it takes this many labels to equal one independent label. */
  design_effect: number;
  /** True if the counts are known to come from the same version of the judge as the verdicts. */
  same_judge: boolean;
}

const count = Type.Integer({ minimum: 0 });

/** These are the fields of a validation's report that the correction needs. */
const validationSchema = Type.Object({
  judge: Type.String(),
  setup: Nullable(Type.Object({ fingerprint: Type.String() })),
  labels: Type.String(),
  agreement: Type.Object({
    clusters: Type.Integer({ minimum: 1 }),
    confusion: Type.Object({ tp: count, fp: count, fn: count, tn: count }),
    accuracy: Type.Object({
      interval: Nullable(Type.Array(Type.Number(), { minItems: 2, maxItems: 2 })),
    }),
  }),
});
type Validation = Static<typeof validationSchema>;

const hint =
  '--judge-error takes the output of `paranoia calibrate validate --json`, or four counts: TP,FP,FN,TN.';

function readValidation(file: string): Validation {
  if (!existsSync(file) || statSync(file).isDirectory())
    throw new InputError({ file, message: 'no such file', hint });
  // The file lists every disagreement, so it can exceed the size limit of `readText`.
  const text = toText(readFileSync(file));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new InputError({ file, message: 'not JSON', hint });
  }
  const [problem] = findSchemaProblems(validationSchema, value);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return value as Validation;
}

/**
 * The validation's interval resamples whole pairs, while Wilson's takes episodes to be independent.
 * The squared ratio of their widths is the design effect. At worst, a pair is worth one episode.
 */
function estimateDesignEffect({ confusion, accuracy, clusters }: Validation['agreement']) {
  const { tp, fp, fn, tn } = confusion;
  const width = ([low, high]: Interval) => high - low;
  const items = tp + fp + fn + tn;
  const independent = wilsonInterval((tp + tn) / items, items);
  const measured = (width((accuracy.interval ?? [0, 1]) as Interval) / width(independent)) ** 2;
  return Math.max(1, Math.min(measured, items / clusters));
}

/** Reads how often a judge is wrong, from the counts "TP,FP,FN,TN" or from a validation's file. */
export function readJudgeError(source: string, scored: JudgeVersion): JudgeError {
  if (/^[-\d\s.,]+$/.test(source)) {
    if (!/^\d{1,9}(,\d{1,9}){3}$/.test(source.replace(/\s*,\s*/g, ',').trim()))
      throw new InputError({ message: `"${source}" is not four whole numbers`, hint });
    const [tp, fp, fn, tn] = source.split(',').map(Number) as [number, number, number, number];
    return { confusion: { tp, fp, fn, tn }, labels: null, design_effect: 1, same_judge: false };
  }
  const { judge, setup, labels, agreement } = readValidation(source);
  const validated = { judge, fingerprint: setup?.fingerprint ?? null };
  const mismatch = findJudgeMismatch(validated, scored);
  if (mismatch) {
    throw new InputError({
      file: source,
      message: `this measures ${mismatch[0]}, but the verdicts are by ${mismatch[1]}`,
      hint:
        scored.judge === 'unknown'
          ? 'Give the table a judge column, or give the four counts TP,FP,FN,TN.'
          : `Measure that one: \`paranoia calibrate validate RUN --judge ${scored.judge} --json\`.`,
    });
  }
  return {
    confusion: agreement.confusion,
    labels,
    design_effect: estimateDesignEffect(agreement),
    same_judge: isSameJudge(validated, scored),
  };
}
