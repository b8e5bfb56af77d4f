import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { toJson, writeAtomic } from '../dataset/atomic.js';
import type { Dataset } from '../dataset/dataset.js';
import { didYouMean, InputError } from '../dataset/errors.js';
import { loadPair, readReview, type Pair } from '../dataset/pair.js';
import { privatePath } from '../dataset/private-folder.js';
import type { Review } from '../dataset/schemas/review.js';
import { panelOf } from './approval.js';
import { fileNameFor, isBarred, sameName } from './panel.js';
import { questionsFor } from './questions.js';

/** A review that is under way. It is no part of the pair, and counts for nothing, until submitted. */
export type ReviewNotes = Pick<Review, 'content_hash'> &
  Required<Pick<Review, 'answers' | 'comment'>>;

const notesPath = (dataset: Dataset, id: string, reviewer: string) =>
  privatePath(dataset, 'reviews', id, `${fileNameFor(reviewer)}.json`);

/** Where a reviewer left off on this version: their notes, their submitted review, or nothing. */
export function readNotes(dataset: Dataset, pair: Pair, reviewer: string): ReviewNotes {
  const path = notesPath(dataset, pair.id, reviewer);
  const saved = existsSync(path) ? [JSON.parse(readFileSync(path, 'utf8')) as ReviewNotes] : [];
  const own = pair.reviews.filter((review) => sameName(review.reviewer, reviewer));
  const last = [...saved, ...own].find(({ content_hash }) => content_hash === pair.hash);
  return { content_hash: pair.hash, answers: last?.answers ?? {}, comment: last?.comment ?? '' };
}

export function saveNotes(
  dataset: Dataset,
  id: string,
  reviewer: string,
  notes: ReviewNotes,
): void {
  writeAtomic(notesPath(dataset, id, reviewer), toJson(notes));
}

export function refuseAuthor(pair: Pair, reviewer: string): void {
  if (!isBarred(panelOf(pair), reviewer)) return;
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

/** Records a review in the pair's folder, in place of that reviewer's earlier one. */
export function submitReview(dataset: Dataset, id: string, review: Review): { file: string } {
  const pair = loadPair(dataset, id);
  refuseUnsound(pair, review);
  const folder = join(dataset.root, pair.path, 'reviews');
  const isTheirs = (name: string) =>
    /^[^.].*\.ya?ml$/.test(name) &&
    sameName(readReview(name, readFileSync(join(folder, name))).reviewer, review.reviewer);
  const name =
    (existsSync(folder) ? readdirSync(folder) : []).find(isTheirs) ??
    `${fileNameFor(review.reviewer)}.yaml`;
  writeAtomic(
    join(folder, name),
    stringify({ ...review, comment: review.comment?.trim() || undefined }),
  );
  rmSync(notesPath(dataset, id, review.reviewer), { force: true });
  return { file: `${pair.path}/reviews/${name}` };
}
