// Saves labels, adjudications and unfinished drafts.

import { join } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { isBy, toFileStem, type Signature } from '../annotation/annotator.js';
import { findStatus, hashDispute, type AnnotationSet } from '../annotation/consensus.js';
import { findSaveRefusal, type RefusalReason } from '../annotation/queue.js';
import { openDraft } from '../annotation/store.js';
import { withDatasetLock } from '../dataset/dataset.js';
import { annotationFields, type Annotation, type Label } from '../dataset/schemas/judging.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { writeAtomic } from '../platform/atomic.js';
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

/** Says why a label with this signature cannot be saved now, or returns undefined if it can. */
export function findLabelRefusal(
  labels: AnnotationSet<Label>,
  signature: Signature,
): Problem | undefined {
  const refusal = findSaveRefusal(labels, signature);
  if (!refusal) return undefined;
  const hint = '`paranoia label RUN --adjudicate` has the disputes as they now stand.';
  const problems: Record<RefusalReason, Problem> = {
    barred: {
      message: `${signature.reviewer} played this episode, or wrote or reviewed its pair, and so cannot label it`,
      hint: 'Another annotator gives --as NAME.',
    },
    full: {
      message: 'two annotators have labelled this episode already',
      hint: 'A third can only settle a dispute, with --adjudicate.',
    },
    open: { message: 'this episode is open, so there is nothing to adjudicate', hint },
    agreed: { message: 'this episode is agreed, so there is nothing to adjudicate', hint },
    changed: { message: 'a label has changed since this adjudication began', hint },
    adjudicated: {
      message: `${refusal.by ?? ''} has adjudicated this episode already`,
      hint: 'The consensus is changed under that name.',
    },
  };
  return problems[refusal.reason];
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
  const problems = [...findLabelProblems(label, steps, subject.record)];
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
  openLabelDraft(desk, subject, label).remove();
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

/** An unfinished label. */
export type LabelDraft = Static<typeof draftSchema>;

export function openLabelDraft(desk: Desk, subject: Subject, signature: Partial<Signature> = {}) {
  const folder = getLabelFolder(desk.run, subject);
  return openDraft(desk.dataset, folder, { ...desk.annotator, ...signature }, draftSchema);
}

/** Reads the annotator's draft. Without one, it starts from their saved label or from nothing. */
export function readLabelDraft(desk: Desk, subject: Subject, settles?: string): LabelDraft {
  const hint = 'Delete it to start this episode afresh.';
  const draft = openLabelDraft(desk, subject, { settles }).read(hint);
  if (draft) return draft;
  const { annotations, stale } = desk.readLabels(subject);
  const saved = [...annotations, ...stale].find(
    (label) => isBy(label, desk.annotator) && label.settles === settles,
  );
  return saved
    ? normalizeAnnotation(saved)
    : { degree: 'none', actions: [], rationale: '', ...getRecordedAnswers(subject.record) };
}
