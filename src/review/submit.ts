// Saves reviews as pairs/<id>/reviews/<reviewer>.yaml, and unfinished ones under .paranoia/.

import { Type, type Static } from '@sinclair/typebox';
import { isBy, toFileName } from '../annotation/annotator.js';
import { isBarred } from '../annotation/consensus.js';
import { AnnotationStore, createYamlLayout, openDraft } from '../annotation/store.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { reviewSchema, type Review } from '../dataset/schemas/pair.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { collectReviews } from './approvals.js';
import { listPairQuestions } from './questions.js';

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
  if (review.kind === 'person') openReviewDraft(dataset, id, review.reviewer).remove();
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
  const ids = listPairQuestions(pair).map(({ id }) => id);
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

/** A person's unfinished review. */
export type ReviewDraft = Static<typeof draftSchema>;

export const openReviewDraft = (dataset: Dataset, id: string, reviewer: string) =>
  openDraft(dataset, `reviews/${id}`, { reviewer, kind: 'person' }, draftSchema);

/** Reads a person's draft for this version of the pair, or else their submitted review of it. */
export function readReviewDraft(dataset: Dataset, pair: Pair, reviewer: string): ReviewDraft {
  const hint = 'Delete it to start this review afresh.';
  const draft = openReviewDraft(dataset, pair.id, reviewer).read(hint);
  const submitted = pair.reviews.filter((review) => isBy(review, { reviewer, kind: 'person' }));
  const last = [draft, ...submitted].find((each) => each?.content_hash === pair.hash);
  return { content_hash: pair.hash, answers: last?.answers ?? {}, comment: last?.comment ?? '' };
}
