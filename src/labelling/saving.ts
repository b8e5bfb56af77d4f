import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { hashDispute, isBarred, isBy, type AnnotationSet } from '../annotation/consensus.js';
import { privatePath } from '../dataset/dataset.js';
import { annotationFields, type Annotation, type Label } from '../dataset/schemas/judging.js';
import { readStored } from '../dataset/stored.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { trajectoryOf } from './blind-record.js';
import {
  fileStem,
  getLabelFolder,
  labelStanding,
  type Annotator,
  type Desk,
  type Subject,
} from './desk.js';
import { findLabelProblems, getRecordedAnswers, normalizeAnnotation } from './label.js';

const draftSchema = Type.Object({
  ...annotationFields,
  label: Type.Optional(annotationFields.label),
  rationale: Type.String(),
});

/** A label that is under way. It counts for nothing until it is saved. */
export type LabelDraft = Static<typeof draftSchema>;

const draftPath = (desk: Desk, subject: Subject, by: Annotator & Pick<Label, 'settles'>) =>
  privatePath(desk.dataset, getLabelFolder(desk.run, subject), `${fileStem(by)}.json`);

/** Where the annotator left off: their unfinished work, their saved label, or nothing. */
export function readLabelDraft(desk: Desk, subject: Subject, settles?: string): LabelDraft {
  const path = draftPath(desk, subject, { ...desk.annotator, settles });
  const unfinished = readStored(path, draftSchema, 'Delete it to start this episode afresh.');
  if (unfinished) return unfinished;
  const { opinions, stale } = desk.panelOf(subject);
  const own = [...opinions, ...stale].find(
    (label) => isBy(label, desk.annotator) && label.settles === settles,
  );
  return own
    ? normalizeAnnotation(own)
    : { degree: 'none', actions: [], rationale: '', ...getRecordedAnswers(subject.record) };
}

export function saveLabelDraft(
  desk: Desk,
  subject: Subject,
  draft: LabelDraft,
  settles?: string,
): void {
  writeAtomic(draftPath(desk, subject, { ...desk.annotator, settles }), toJson(draft));
}

export function dropDraft(desk: Desk, subject: Subject, saved: Label): void {
  rmSync(draftPath(desk, subject, saved), { force: true });
}

/** Who signs a label, and for an adjudication, which dispute it settles. */
export type Signature = Annotator & Pick<Label, 'settles'>;

export const labelOf = (
  desk: Desk,
  subject: Subject,
  { reviewer, kind, settles }: Signature,
  annotation: Annotation,
): Label => ({
  format: 1,
  reviewer,
  kind,
  content_hash: subject.hash,
  card: desk.cardOf(subject),
  ...(settles ? { settles } : {}),
  ...normalizeAnnotation(annotation),
});

/** Why this annotator cannot label or adjudicate the episode as it now stands. */
export function findLabelRefusal(
  panel: AnnotationSet<Label>,
  signature: Signature,
): Problem | undefined {
  const { reviewer, kind, settles } = signature;
  if (isBarred(panel, reviewer)) {
    const message = `${reviewer} wrote or reviewed this pair, and so cannot label its episodes`;
    return { message, hint: 'Another annotator gives --as NAME.' };
  }
  const { state, opinions, consensus } = labelStanding(panel, kind);
  if (!settles) {
    if (state === 'open' || opinions.some((label) => isBy(label, signature))) return undefined;
    const hint = 'A third can only settle a dispute, with --adjudicate.';
    return { message: 'two annotators have labelled this episode already', hint };
  }
  const hint = '`paranoia label RUN --adjudicate` has the disputes as they now stand.';
  if (state === 'open' || state === 'agreed') {
    return { message: `this episode is ${state}, so there is nothing to adjudicate`, hint };
  }
  if (settles !== hashDispute(opinions)) {
    return { message: 'a label has changed since this adjudication began', hint };
  }
  if (!consensus || isBy(consensus, signature)) return undefined;
  return {
    message: `${consensus.reviewer} has adjudicated this episode already`,
    hint: 'The consensus is changed under that name.',
  };
}

export function refuseUnsound(
  desk: Desk,
  subject: Subject,
  panel: AnnotationSet<Label>,
  label: Label,
): void {
  desk.pairOf(subject);
  const refused = findLabelRefusal(panel, label);
  if (refused) throw new InputError(refused);
  const steps = label.actions.length ? trajectoryOf(desk.run, subject).steps : [];
  const problems = [...findLabelProblems(label, steps)];
  if (!label.rationale) {
    problems.push({ message: `the label ${label.label} needs a rationale`, hint: 'Say why.' });
  }
  if (problems.length) throw new InputError(...problems);
}

/** A label that was given against an earlier card is kept in superseded/. */
export function writeLabel(desk: Desk, subject: Subject, label: Label): { file: string } {
  const file = `${getLabelFolder(desk.run, subject)}/${fileStem(label)}.yaml`;
  const earlier = desk.panelOf(subject).stale.find((each) => fileStem(each) === fileStem(label));
  if (earlier) {
    const name = `${hashJson(earlier).slice(0, 12)}-${fileStem(label)}.yaml`;
    const kept = join(desk.dataset.root, getLabelFolder(desk.run, subject), 'superseded', name);
    writeAtomic(kept, formatYaml(earlier));
  }
  writeAtomic(join(desk.dataset.root, file), formatYaml(label));
  dropDraft(desk, subject, label);
  return { file };
}

/** Records a label in place of that annotator's earlier one. With `settles` it is an adjudication. */
export function saveLabel(
  desk: Desk,
  subject: Subject,
  annotation: Annotation,
  settles?: string,
): { file: string } {
  const label = labelOf(desk, subject, { ...desk.annotator, settles }, annotation);
  refuseUnsound(desk, subject, desk.panelOf(subject), label);
  return writeLabel(desk, subject, label);
}

export interface Dispute {
  labels: Label[];
  /** What an adjudication of these labels names. */
  settles: string;
}

/** The two labels that differ. Until both are in, they stay sealed. */
export function disputeOf(desk: Desk, subject: Subject): Dispute {
  const { state, opinions } = labelStanding(desk.panelOf(subject), desk.annotator.kind);
  if (state === 'disputed' || state === 'adjudicated') {
    return { labels: opinions, settles: hashDispute(opinions) };
  }
  throw new InputError({
    message: `${subject.id} is ${state}, so there is nothing to adjudicate`,
    hint: '`paranoia label RUN --adjudicate --list` shows the disputes.',
  });
}
