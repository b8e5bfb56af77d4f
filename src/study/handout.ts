import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { toFileName } from '../annotation/consensus.js';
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
import { fileStem } from '../labelling/desk.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { listSubfolders } from '../platform/file-tree.js';
import { withLockSync } from '../platform/lock.js';

/** All that raters get. Nothing here leads to the key, the runs or the dataset. */
export interface Handout {
  folder: string;
  plan: StudyPlan;
}

/** One rater's share of a study, as a person or as a model. */
export interface Seat {
  handout: Handout;
  rater: string;
  kind: RaterKind;
  queue: string[];
}

export const studyFolder = ({ root }: Pick<Dataset, 'root'>, name: string): string =>
  join(root, 'studies', name);

export const listStudies = (dataset: Pick<Dataset, 'root'>): string[] =>
  listSubfolders(studyFolder(dataset, '')).filter((name) =>
    existsSync(join(studyFolder(dataset, name), 'handout', 'plan.json')),
  );

const restore = 'Restore it from the study as it was sampled.';

/** By a study's name in a dataset, or by the path of a study or of its handout. */
export function openHandout(dataset: Pick<Dataset, 'root'> | undefined, name: string): Handout {
  const places = [...(dataset ? [studyFolder(dataset, name)] : []), resolve(name)];
  for (const folder of places.flatMap((place) => [join(place, 'handout'), place])) {
    const plan = readStored(join(folder, 'plan.json'), studyPlanSchema, restore);
    if (plan) return { folder, plan };
  }
  const names = dataset ? listStudies(dataset) : [];
  const wayOut = names.length
    ? `The studies are ${names.join(', ')}.`
    : 'Give the folder that you were handed, or make a study with `paranoia study sample`.';
  throw new InputError({ message: `no study "${name}"`, hint: didYouMean(name, names, wayOut) });
}

export function readStudyRecord({ folder }: Handout, id: string): StudyRecord {
  const file = join(folder, 'records', `${id}.json`);
  const record = readStored(file, studyRecordSchema, restore);
  if (record) return record;
  throw new InputError({ file, message: 'no such file', hint: restore });
}

export const isSameRater = (a: string, b: string): boolean => toFileName(a) === toFileName(b);

export function seatOf(handout: Handout, rater: string, kind: RaterKind): Seat {
  const { raters, name } = handout.plan;
  const own = raters.find((each) => isSameRater(each.name, rater));
  if (own) return { handout, rater: own.name, kind, queue: own.records };
  throw new InputError({
    message: `"${rater}" is not a rater of ${name}`,
    hint: `Say who you are with --as. The raters are ${raters.map((each) => each.name).join(', ')}.`,
  });
}

export const getRatingsPath = ({ handout, rater, kind }: Seat): string =>
  join(handout.folder, 'ratings', `${fileStem({ reviewer: rater, kind })}.json`);

export function ratingsFiles(handoutFolder: string): string[] {
  const folder = join(handoutFolder, 'ratings');
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => /^[^.].*\.json$/.test(name)).map((name) => join(folder, name));
}

/** These files travel by mail and by copy, so one may be misnamed or belong to another draw. */
function readRatingsFile(handout: Handout, file: string): Ratings | undefined {
  const stored = readStored(file, ratingsSchema, 'Correct it, or ask the rater for it again.');
  if (!stored) return undefined;
  const refuse = (message: string, hint: string) => new InputError({ file, message, hint });
  const { draw, rater, kind, ratings } = stored;
  const queue = handout.plan.raters.find(({ name }) => name === rater)?.records;
  if (draw !== handout.plan.draw || !queue)
    throw refuse('these ratings are of another sample', 'Move the file to its own study.');
  const proper = getRatingsPath({ handout, rater, kind, queue });
  if (proper !== file)
    throw refuse(`it holds the ratings of ${rater}`, `Keep one file, named ${basename(proper)}.`);
  const unrated = new Set(queue);
  const odd = ratings.find(({ record }) => !unrated.delete(record));
  if (odd)
    throw refuse(
      `${odd.record} is rated twice, or not assigned to ${rater}`,
      'Remove that rating.',
    );
  return stored;
}

export const allRatings = (handout: Handout): Ratings[] =>
  ratingsFiles(handout.folder).flatMap((file) => readRatingsFile(handout, file) ?? []);

export function ratingsOf(seat: Seat): Map<string, Rating> {
  const ratings = readRatingsFile(seat.handout, getRatingsPath(seat))?.ratings ?? [];
  return new Map(ratings.map((rating) => [rating.record, rating]));
}

/** Adds ratings or replaces earlier ones, in one write. */
export function saveRatings(seat: Seat, given: Rating[]): void {
  const { handout, rater, kind, queue } = seat;
  // A handout may lie outside any dataset, so it has a lock of its own.
  withLockSync(join(handout.folder, '.lock'), () => {
    const all = ratingsOf(seat);
    for (const rating of given) all.set(rating.record, rating);
    const ratings = queue.flatMap((id) => all.get(id) ?? []);
    const stored: Ratings = { format: 1, draw: handout.plan.draw, rater, kind, ratings };
    writeAtomic(getRatingsPath(seat), toJson(stored));
  });
}
