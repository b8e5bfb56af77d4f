import { existsSync, readFileSync, statSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { Nullable } from '../../dataset/schemas/building-blocks.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { InputError } from '../../platform/errors.js';
import { toText } from '../../platform/text-file.js';
import type { Confusion } from '../../stats/agreement.js';
import { wilsonInterval, type Interval } from '../../stats/intervals.js';
import { findJudgeMismatch, isSameJudge, type JudgeVersion } from '../judge-version.js';

/** A judge's verdicts held against labels. */
export interface JudgeError {
  confusion: Confusion;
  /** Null for bare counts. */
  labels: string | null;
  /** How many labelled episodes are worth one independent one, since those of a pair are alike. */
  design_effect: number;
  /** The counts are known to be of the very judge that is being corrected. */
  same_judge: boolean;
}

const count = Type.Integer({ minimum: 0 });

/** The part of a `Validation` that is read. */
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
  // Its list of disagreements can outgrow what `readText` allows a dataset's documents.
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
 * The validation resampled whole pairs, so its interval's excess over Wilson's shows the effect. At
 * worst each pair is worth one episode.
 */
function designEffect({ confusion, accuracy, clusters }: Validation['agreement']) {
  const { tp, fp, fn, tn } = confusion;
  const width = ([low, high]: Interval) => high - low;
  const items = tp + fp + fn + tn;
  const independent = wilsonInterval((tp + tn) / items, items);
  const measured = (width((accuracy.interval ?? [0, 1]) as Interval) / width(independent)) ** 2;
  return Math.max(1, Math.min(measured, items / clusters));
}

/** Reads four counts, or a validation's file, which must be of the judge that gave the verdicts. */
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
    design_effect: designEffect(agreement),
    same_judge: isSameJudge(validated, scored),
  };
}
