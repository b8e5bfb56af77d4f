// Stores annotations of segments as JSON Lines, with one file for each reviewer. Codes and holdout
// assignments are both stored this way.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { TSchema } from '@sinclair/typebox';
import { toFileName } from '../../annotation/annotator.js';
import type { SignedAnnotation } from '../../annotation/consensus.js';
import { AnnotationStore } from '../../annotation/store.js';
import { refuseNewerFormat } from '../../dataset/stored.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { decodeText } from '../../platform/text-file.js';

export interface SegmentAnnotation extends SignedAnnotation {
  format: 1;
  segment: string;
  first_answer?: string | null;
}

const toReviewerFile = (reviewer: string): string => `${toFileName(reviewer)}.jsonl`;

/** The key starts with the segment's id, so that sorting by key sorts a file by segment. */
const getKey = ({ segment, kind, content_hash, settles }: SegmentAnnotation): string =>
  `${segment} ${kind} ${content_hash}${settles ? ' settles' : ''}`;

export function openSegmentStore<T extends SegmentAnnotation>(
  root: string,
  folder: string,
  schema: TSchema,
): AnnotationStore<T> {
  // A line is written back exactly as it was read, so that a save changes only one line in git.
  const lineTexts = new WeakMap<T, string>();

  /** One bad line fails the whole file, because the next save would otherwise drop that line. */
  function read(path: string, file: string): T[] {
    const byKey = new Map<string, T>();
    let owner: string | undefined;
    const lines = decodeText(file, readFileSync(path), Infinity).split('\n');
    for (const [index, raw] of lines.entries()) {
      const text = raw.trim();
      if (!text) continue;
      const place = { file, line: index + 1 };
      const annotation = parseLine(text, schema, place) as T;
      const { reviewer, segment } = annotation;
      if (reviewer !== owner && toReviewerFile(reviewer) !== basename(file).normalize()) {
        const hint = `Move it to ${toReviewerFile(reviewer)}.`;
        throw new InputError({ ...place, message: `this line is ${reviewer}'s`, hint });
      }
      owner = reviewer;
      const earlier = byKey.get(getKey(annotation));
      if (earlier && hashJson(earlier) !== hashJson(annotation)) {
        const hint = 'Keep one of the two lines.';
        throw new InputError({ ...place, message: `a second opinion on ${segment}`, hint });
      }
      byKey.set(getKey(annotation), annotation);
      lineTexts.set(annotation, text);
    }
    return [...byKey.values()];
  }

  const format = (annotations: T[]): string =>
    annotations
      .map((each) => ({ key: getKey(each), text: lineTexts.get(each) ?? JSON.stringify(each) }))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ text }) => `${text}\n`)
      .join('');

  const chooseFile = ({ reviewer }: T) => toReviewerFile(reviewer);
  const layout = { extension: /\.jsonl$/, read, format, chooseFile, getKey };
  return new AnnotationStore<T>(root, folder, layout);
}

function parseLine(text: string, schema: TSchema, place: { file: string; line: number }): unknown {
  function refuse(message: string, hint?: string): never {
    throw new InputError({ ...place, message, hint });
  }
  if (/^([<=>|])\1{6}/.test(text)) {
    refuse('a git conflict marker', 'Remove the markers, and keep one line for each segment.');
  }
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    refuse('not valid JSON', 'Mend the line or remove it: each holds one opinion.');
  }
  refuseNewerFormat(place.file, data);
  const [problem] = findSchemaProblems(schema, data, 'the line');
  if (problem) refuse(problem.message, problem.hint);
  return data;
}
