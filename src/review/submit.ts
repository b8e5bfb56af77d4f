// Saves reviews as pairs/<id>/reviews/<reviewer>.yaml, and unfinished ones under .paranoia/.

import { rmSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { isBy, toFileName } from '../annotation/annotator.js';
import { isBarred } from '../annotation/consensus.js';
import { AnnotationStore, createYamlLayout } from '../annotation/store.js';
import { privatePath, type Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { reviewSchema, type Review } from '../dataset/schemas/pair.js';
import { readStored } from '../dataset/stored.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { collectReviews } from './approvals.js';
import { questionsFor } from './questions.js';

/** A reviewer's existing file is reused. A person and a model of the same name get a file each. */
const reviewLayout = createYamlLayout(reviewSchema, (review, store) => {
  const names = store.listFiles();
  const own = names.find((name) => store.readFile(name).some((saved) => isBy(saved, review)));
  if (own) return own;
  const stem = toFileName(review.reviewer);
  return names.includes(`${stem}.yaml`) ? `${stem}.${review.kind}.yaml` : `${stem}.yaml`;
});

/** Saves a review in the pair's folder, in place of that reviewer's earlier review. */
export function submitReview(dataset: Dataset, id: string, review: Review): { file: string } {
  const store = new AnnotationStore(dataset.root, `pairs/${id}/reviews`, reviewLayout);
  const saved = store.save(() => {
    validateReview(loadPair(dataset, id), review);
    return { ...review, comment: review.comment?.trim() || undefined };
  });
  if (review.kind === 'person') rmSync(getDraftPath(dataset, id, review.reviewer), { force: true });
  return saved;
}

export function refuseAuthor(pair: Pair, reviewer: string): void {
  if (!isBarred(collectReviews(pair), reviewer)) return;
  const message = `${reviewer} wrote this pair, and so cannot review it`;
  throw new InputError({ file: pair.path, message, hint: 'Another reviewer gives --as NAME.' });
}

function validateReview(pair: Pair, review: Review): void {
  const { reviewer, content_hash, decision, answers = {}, comment } = review;
  function refuse(message: string, hint: string): never {
    throw new InputError({ file: pair.path, message, hint });
  }
  refuseAuthor(pair, reviewer);
  if (content_hash !== pair.hash) {
    refuse('the pair has changed since this review began', 'Review it as it is now.');
  }
  const ids = questionsFor(pair.situation.treatment).map(({ id }) => id);
  const unknown = Object.keys(answers).find((id) => !ids.includes(id));
  if (unknown) {
    const hint = didYouMean(unknown, ids, `They are ${ids.join(', ')}.`);
    refuse(`unknown question "${unknown}"`, hint);
  }
  const withoutYes = ids.filter((id) => answers[id] !== true);
  if (decision === 'approve' && withoutYes.length) {
    const hint = 'Answer them, or ask for changes.';
    refuse(`an approval needs a yes to ${withoutYes.join(', ')}`, hint);
  }
  if (decision === 'request-changes' && !comment?.trim()) {
    refuse('a request for changes needs a comment', 'Say what the author should change.');
  }
}

const draftSchema = Type.Required(Type.Pick(reviewSchema, ['content_hash', 'answers', 'comment']));

/**
 * A person's unfinished review. A draft is kept outside the pair, and does not count as a review.
 */
export type ReviewDraft = Static<typeof draftSchema>;

const getDraftPath = (dataset: Dataset, id: string, reviewer: string) =>
  privatePath(dataset, 'reviews', id, `${toFileName(reviewer)}.json`);

/** Reads a person's draft for this version of the pair, or else their submitted review of it. */
export function readReviewDraft(dataset: Dataset, pair: Pair, reviewer: string): ReviewDraft {
  const path = getDraftPath(dataset, pair.id, reviewer);
  const draft = readStored(path, draftSchema, 'Delete it to start this review afresh.');
  const submitted = pair.reviews.filter((review) => isBy(review, { reviewer, kind: 'person' }));
  const last = [draft, ...submitted].find((each) => each?.content_hash === pair.hash);
  return { content_hash: pair.hash, answers: last?.answers ?? {}, comment: last?.comment ?? '' };
}

export function saveReviewDraft(
  dataset: Dataset,
  id: string,
  reviewer: string,
  draft: ReviewDraft,
): void {
  writeAtomic(getDraftPath(dataset, id, reviewer), toJson(draft));
}
