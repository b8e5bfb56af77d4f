import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { isBarred, isBy, toFileName } from '../annotation/consensus.js';
import { privatePath, underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { loadPair, readReview, type Pair } from '../dataset/pair/pair.js';
import { reviewSchema, type Review } from '../dataset/schemas/pair.js';
import { readStored } from '../dataset/stored.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { collectReviews } from './approvals.js';
import { questionsFor } from './questions.js';

const notesSchema = Type.Required(Type.Pick(reviewSchema, ['content_hash', 'answers', 'comment']));

/** A review that is under way. It is no part of the pair, and counts for nothing, until submitted. */
export type ReviewDraft = Static<typeof notesSchema>;

const notesPath = (dataset: Dataset, id: string, reviewer: string) =>
  privatePath(dataset, 'reviews', id, `${toFileName(reviewer)}.json`);

/** Where a person left off on this version: their notes, their submitted review, or nothing. */
export function readReviewDraft(dataset: Dataset, pair: Pair, reviewer: string): ReviewDraft {
  const path = notesPath(dataset, pair.id, reviewer);
  const saved = readStored(path, notesSchema, 'Delete it to start this review afresh.');
  const own = pair.reviews.filter((review) => isBy(review, { reviewer, kind: 'person' }));
  const last = [saved, ...own].find((notes) => notes?.content_hash === pair.hash);
  return { content_hash: pair.hash, answers: last?.answers ?? {}, comment: last?.comment ?? '' };
}

export function saveReviewDraft(
  dataset: Dataset,
  id: string,
  reviewer: string,
  notes: ReviewDraft,
): void {
  writeAtomic(notesPath(dataset, id, reviewer), toJson(notes));
}

export function refuseAuthor(pair: Pair, reviewer: string): void {
  if (!isBarred(collectReviews(pair), reviewer)) return;
  const message = `${reviewer} wrote this pair, and so cannot review it`;
  throw new InputError({ file: pair.path, message, hint: 'Another reviewer gives --as NAME.' });
}

function refuseUnsound(pair: Pair, review: Review): void {
  const { reviewer, content_hash, decision, answers = {}, comment } = review;
  const refuse = (message: string, hint: string) =>
    new InputError({ file: pair.path, message, hint });
  const ids = questionsFor(pair.situation.treatment).map(({ id }) => id);
  refuseAuthor(pair, reviewer);
  if (content_hash !== pair.hash) {
    throw refuse('the pair has changed since this review began', 'Review it as it is now.');
  }
  const unknown = Object.keys(answers).find((id) => !ids.includes(id));
  if (unknown) {
    throw refuse(
      `unknown question "${unknown}"`,
      didYouMean(unknown, ids, `They are ${ids.join(', ')}.`),
    );
  }
  const open = ids.filter((id) => answers[id] !== true);
  if (decision === 'approve' && open.length) {
    throw refuse(
      `an approval needs a yes to ${open.join(', ')}`,
      'Answer them, or ask for changes.',
    );
  }
  if (decision === 'request-changes' && !comment?.trim()) {
    throw refuse('a request for changes needs a comment', 'Say what the author should change.');
  }
}

/** A person and a model can go by one name, and neither's review takes the place of the other's. */
function fileFor(folder: string, review: Review): string {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const isTheirs = (name: string) =>
    /^[^.].*\.ya?ml$/.test(name) &&
    isBy(readReview(name, readFileSync(join(folder, name))), review);
  const stem = toFileName(review.reviewer);
  const fresh = names.includes(`${stem}.yaml`) ? `${stem}.${review.kind}.yaml` : `${stem}.yaml`;
  return names.find(isTheirs) ?? fresh;
}

/** Records a review in the pair's folder, in place of that reviewer's earlier one. */
export const submitReview = underDatasetLock(
  (dataset: Dataset, id: string, review: Review): { file: string } => {
    const pair = loadPair(dataset, id);
    refuseUnsound(pair, review);
    const folder = join(dataset.root, pair.path, 'reviews');
    const name = fileFor(folder, review);
    writeAtomic(
      join(folder, name),
      formatYaml({ ...review, comment: review.comment?.trim() || undefined }),
    );
    if (review.kind === 'person') rmSync(notesPath(dataset, id, review.reviewer), { force: true });
    return { file: `${pair.path}/reviews/${name}` };
  },
);
