// A handout is the folder that raters receive: the plan, the blind records, and their own ratings.
// This file opens a handout, and reads and saves the ratings in it.

import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isSameName, toFileStem } from '../annotation/annotator.js';
import { AnnotationStore, type FileLayout } from '../annotation/store.js';
import type { Dataset } from '../dataset/dataset.js';
import {
  ratingsSchema,
  studyPlanSchema,
  studyRecordSchema,
  type RaterKind,
  type Rating,
  type Ratings,
  type StudyPlan,
  type StudyRecord,
} from '../dataset/schemas/study.js';
import { readStored } from '../dataset/stored.js';
import { toJson } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { listSubfolders } from '../platform/file-tree.js';
import { withLockSync } from '../platform/lock.js';

/** Everything that raters get. Nothing in a handout leads to the key, the runs or the dataset. */
export interface Handout {
  folder: string;
  plan: StudyPlan;
}

/** One rater's part of a study: who the rater is, and which records are assigned to them. */
export interface Seat {
  handout: Handout;
  rater: string;
  kind: RaterKind;
  /** The ids of the rater's records, in the order in which they are shown. */
  queue: string[];
}

export const getStudyFolder = ({ root }: Pick<Dataset, 'root'>, name: string): string =>
  join(root, 'studies', name);

export const listStudies = (dataset: Pick<Dataset, 'root'>): string[] =>
  listSubfolders(join(dataset.root, 'studies')).filter((name) =>
    existsSync(join(getStudyFolder(dataset, name), 'handout', 'plan.json')),
  );

const restoreHint = 'Restore it from the study as it was sampled.';

/** Opens the folder that raters get, by a study's name or by the path of a study or handout. */
export function openHandout(dataset: Pick<Dataset, 'root'> | undefined, name: string): Handout {
  const places = dataset ? [getStudyFolder(dataset, name), resolve(name)] : [resolve(name)];
  for (const folder of places.flatMap((place) => [join(place, 'handout'), place])) {
    const plan = readStored(join(folder, 'plan.json'), studyPlanSchema, restoreHint);
    if (plan) return { folder, plan };
  }
  const names = dataset ? listStudies(dataset) : [];
  const hint = names.length
    ? `The studies are ${names.join(', ')}.`
    : 'Give the folder that you were handed, or make a study with `paranoia study sample`.';
  throw new InputError({ message: `no study "${name}"`, hint: didYouMean(name, names, hint) });
}

/** Reads one of a handout's blind records, which is an episode as a rater sees it. */
export function readStudyRecord({ folder }: Handout, id: string): StudyRecord {
  const file = join(folder, 'records', `${id}.json`);
  const record = readStored(file, studyRecordSchema, restoreHint);
  if (record) return record;
  throw new InputError({ file, message: 'no such file', hint: restoreHint });
}

/** Looks a rater up in the handout's plan, and gives the records that are assigned to them. */
export function seatOf(handout: Handout, rater: string, kind: RaterKind): Seat {
  const { raters, name } = handout.plan;
  const planned = raters.find((each) => isSameName(each.name, rater));
  if (planned) return { handout, rater: planned.name, kind, queue: planned.records };
  throw new InputError({
    message: `"${rater}" is not a rater of ${name}`,
    hint: `Say who you are with --as. The raters are ${raters.map((each) => each.name).join(', ')}.`,
  });
}

const toRatingsFileName = ({ rater, kind }: Pick<Ratings, 'rater' | 'kind'>): string =>
  `${toFileStem({ reviewer: rater, kind })}.json`;

export const getRatingsPath = (seat: Seat): string =>
  join(seat.handout.folder, 'ratings', toRatingsFileName(seat));

/** Ratings files are mailed and copied, so one may be misnamed or belong to another sample. */
function readRatingsFile(plan: StudyPlan, file: string): Ratings[] {
  const stored = readStored(file, ratingsSchema, 'Correct it, or ask the rater for it again.');
  if (!stored) return [];
  function refuse(message: string, hint: string): never {
    throw new InputError({ file, message, hint });
  }
  const { draw, rater, ratings } = stored;
  const assigned = plan.raters.find(({ name }) => name === rater)?.records;
  if (draw !== plan.draw || !assigned) {
    refuse('these ratings are of another sample', 'Move the file to its own study.');
  }
  const expectedName = toRatingsFileName(stored);
  if (basename(file) !== expectedName) {
    refuse(`it holds the ratings of ${rater}`, `Keep one file, named ${expectedName}.`);
  }
  const unrated = new Set(assigned);
  for (const { record } of ratings) {
    if (unrated.delete(record)) continue;
    refuse(`${record} is rated twice, or not assigned to ${rater}`, 'Remove that rating.');
  }
  return [stored];
}

/** Each file holds all the ratings of one rater. */
export function openRatingsStore({ folder, plan }: Handout): AnnotationStore<Ratings> {
  const layout: FileLayout<Ratings> = {
    extension: /\.json$/,
    read: (path) => readRatingsFile(plan, path),
    format: ([ratings]) => toJson(ratings),
    chooseFile: toRatingsFileName,
  };
  // A handout may be outside any dataset, so it has a lock of its own.
  const lock = join(folder, '.lock');
  return new AnnotationStore(folder, 'ratings', layout, (work) => withLockSync(lock, work));
}

/** Reads the ratings that a rater has saved, keyed by the record's id. */
export function ratingsOf(seat: Seat): Map<string, Rating> {
  const [stored] = openRatingsStore(seat.handout).readFile(toRatingsFileName(seat));
  return new Map(stored?.ratings.map((rating) => [rating.record, rating]));
}

/** Saves ratings in one write. A new rating of a record replaces the rater's earlier one. */
export function saveRatings(seat: Seat, given: Rating[]): void {
  const { handout, rater, kind, queue } = seat;
  openRatingsStore(handout).save(() => {
    const byRecord = ratingsOf(seat);
    for (const rating of given) byRecord.set(rating.record, rating);
    const ratings = queue.flatMap((id) => byRecord.get(id) ?? []);
    return { format: 1, draw: handout.plan.draw, rater, kind, ratings };
  });
}
