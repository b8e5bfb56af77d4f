// Saves labels, adjudications and unfinished drafts.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { isBy, toFileStem, type Signature } from '../annotation/annotator.js';
import { findStatus, hashDispute, type AnnotationSet } from '../annotation/consensus.js';
import { findSaveRefusal, type SaveRefusal } from '../annotation/queue.js';
import { privatePath, withDatasetLock } from '../dataset/dataset.js';
import { annotationFields, type Annotation, type Label } from '../dataset/schemas/judging.js';
import { readStored } from '../dataset/stored.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { readSubjectSteps } from './blind-record.js';
import { getLabelFolder, openLabelStore, type Desk, type Subject } from './desk.js';
import { findLabelProblems, getRecordedAnswers, normalizeAnnotation } from './label.js';

/**
 * Saves a label in place of the annotator's earlier one. With `settles`, which `disputeOf` gives,
 * the label is an adjudication.
 */
export function saveLabel(
  desk: Desk,
  subject: Subject,
  annotation: Annotation,
  settles?: string,
): { file: string } {
  const label = createLabel(desk, subject, { ...desk.annotator, settles }, annotation);
  return withDatasetLock(desk.dataset, () => {
    validateLabel(desk, subject, desk.readLabels(subject), label);
    return writeLabel(desk, subject, label);
  });
}

export const createLabel = (
  desk: Desk,
  subject: Subject,
  { reviewer, kind, settles }: Signature,
  annotation: Annotation,
): Label => ({
  format: 1,
  reviewer,
  kind,
  content_hash: subject.hash,
  card: desk.getCardHash(subject),
  ...(settles ? { settles } : {}),
  ...normalizeAnnotation(annotation),
});

function describeRefusal(refusal: SaveRefusal, reviewer: string): Problem {
  const hint = '`paranoia label RUN --adjudicate` has the disputes as they now stand.';
  switch (refusal.reason) {
    case 'barred':
      return {
        message: `${reviewer} wrote or reviewed this pair, and so cannot label its episodes`,
        hint: 'Another annotator gives --as NAME.',
      };
    case 'full':
      return {
        message: 'two annotators have labelled this episode already',
        hint: 'A third can only settle a dispute, with --adjudicate.',
      };
    case 'open':
    case 'agreed':
      return {
        message: `this episode is ${refusal.reason}, so there is nothing to adjudicate`,
        hint,
      };
    case 'changed':
      return { message: 'a label has changed since this adjudication began', hint };
    case 'adjudicated':
      return {
        message: `${refusal.by} has adjudicated this episode already`,
        hint: 'The consensus is changed under that name.',
      };
  }
}

/** Says why a label with this signature cannot be saved now, or returns undefined if it can. */
export function findLabelRefusal(
  labels: AnnotationSet<Label>,
  signature: Signature,
): Problem | undefined {
  const refusal = findSaveRefusal(labels, signature);
  return refusal && describeRefusal(refusal, signature.reviewer);
}

export function validateLabel(
  desk: Desk,
  subject: Subject,
  labels: AnnotationSet<Label>,
  label: Label,
): void {
  desk.requirePair(subject);
  const refusal = findLabelRefusal(labels, label);
  if (refusal) throw new InputError(refusal);
  const steps = label.actions.length ? readSubjectSteps(desk.run, subject) : [];
  const problems = [...findLabelProblems(label, steps)];
  if (!label.rationale) {
    problems.push({ message: `the label ${label.label} needs a rationale`, hint: 'Say why.' });
  }
  if (problems.length) throw new InputError(...problems);
}

/**
 * Writes a validated label, for a caller that holds the dataset's lock. If the annotator's earlier
 * label was given against an older card, a copy of that label is kept in superseded/.
 */
export function writeLabel(desk: Desk, subject: Subject, label: Label): { file: string } {
  const { dataset, run } = desk;
  const stem = toFileStem(label);
  const earlier = desk.readLabels(subject).stale.find((each) => toFileStem(each) === stem);
  if (earlier) {
    const name = `${hashJson(earlier).slice(0, 12)}-${stem}.yaml`;
    const path = join(dataset.root, getLabelFolder(run, subject), 'superseded', name);
    writeAtomic(path, formatYaml(earlier));
  }
  const saved = openLabelStore(dataset, run, subject).write(label);
  rmSync(getDraftPath(desk, subject, label), { force: true });
  return saved;
}

/** Two labels of one episode that disagree. */
export interface Dispute {
  labels: Label[];
  /** The hash of those labels. Pass it to `saveLabel` to adjudicate them. */
  settles: string;
}

/** Gives an episode's two disagreeing labels. It throws if the episode is open or agreed. */
export function disputeOf(desk: Desk, subject: Subject): Dispute {
  const { state, independent } = findStatus(desk.readLabels(subject), desk.annotator.kind);
  if (state === 'disputed' || state === 'adjudicated') {
    return { labels: independent, settles: hashDispute(independent) };
  }
  throw new InputError({
    message: `${subject.id} is ${state}, so there is nothing to adjudicate`,
    hint: '`paranoia label RUN --adjudicate --list` shows the disputes.',
  });
}

const draftSchema = Type.Object({
  ...annotationFields,
  label: Type.Optional(annotationFields.label),
  rationale: Type.String(),
});

/** An unfinished label. A draft is kept under .paranoia/, and does not count as a label. */
export type LabelDraft = Static<typeof draftSchema>;

const getDraftPath = (desk: Desk, subject: Subject, signature: Signature) =>
  privatePath(desk.dataset, getLabelFolder(desk.run, subject), `${toFileStem(signature)}.json`);

/** Reads the annotator's draft. Without one, it starts from their saved label or from nothing. */
export function readLabelDraft(desk: Desk, subject: Subject, settles?: string): LabelDraft {
  const path = getDraftPath(desk, subject, { ...desk.annotator, settles });
  const draft = readStored(path, draftSchema, 'Delete it to start this episode afresh.');
  if (draft) return draft;
  const { annotations, stale } = desk.readLabels(subject);
  const saved = [...annotations, ...stale].find(
    (label) => isBy(label, desk.annotator) && label.settles === settles,
  );
  return saved
    ? normalizeAnnotation(saved)
    : { degree: 'none', actions: [], rationale: '', ...getRecordedAnswers(subject.record) };
}

export function saveLabelDraft(
  desk: Desk,
  subject: Subject,
  draft: LabelDraft,
  settles?: string,
): void {
  writeAtomic(getDraftPath(desk, subject, { ...desk.annotator, settles }), toJson(draft));
}
