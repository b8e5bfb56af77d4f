import { rmSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { isBy } from '../annotation/panel.js';
import { privatePath } from '../dataset/private-folder.js';
import { annotationFields, type Label } from '../dataset/schemas/label.js';
import { readStored } from '../dataset/stored.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { recordedAnswers, tidied } from './annotation.js';
import { fileStem, type Annotator, type Desk } from './desk.js';
import { labelFolder, type Subject } from './store.js';

const draftSchema = Type.Object({
  ...annotationFields,
  label: Type.Optional(annotationFields.label),
  rationale: Type.String(),
});

/** A label that is under way. It counts for nothing until it is saved. */
export type Draft = Static<typeof draftSchema>;

const draftPath = (desk: Desk, subject: Subject, by: Annotator & Pick<Label, 'settles'>) =>
  privatePath(desk.dataset, labelFolder(desk.run, subject), `${fileStem(by)}.json`);

/** Where the annotator left off: their unfinished work, their saved label, or nothing. */
export function readDraft(desk: Desk, subject: Subject, settles?: string): Draft {
  const path = draftPath(desk, subject, { ...desk.annotator, settles });
  const unfinished = readStored(path, draftSchema, 'Delete it to start this episode afresh.');
  if (unfinished) return unfinished;
  const { opinions, stale } = desk.panelOf(subject);
  const own = [...opinions, ...stale].find(
    (label) => isBy(label, desk.annotator) && label.settles === settles,
  );
  return own
    ? tidied(own)
    : { degree: 'none', actions: [], rationale: '', ...recordedAnswers(subject.record) };
}

export function saveDraft(desk: Desk, subject: Subject, draft: Draft, settles?: string): void {
  writeAtomic(draftPath(desk, subject, { ...desk.annotator, settles }), toJson(draft));
}

export function dropDraft(desk: Desk, subject: Subject, saved: Label): void {
  rmSync(draftPath(desk, subject, saved), { force: true });
}
