// The holdout tests whether the taxonomy is complete. Some kept segments are set aside before
// clustering. Later, two reviewers who had no part in the taxonomy assign each to a situation.

import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import type { AnnotatorKind } from '../../annotation/annotator.js';
import { underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import {
  assignmentSchema,
  holdoutSchema,
  type Assignment,
  type HoldoutSample,
} from '../../dataset/schemas/mining.js';
import { readStored, refuseNewerFile } from '../../dataset/stored.js';
import {
  describeUnknownSituation,
  findCurrentSituation,
  loadTaxonomy,
} from '../../dataset/taxonomy.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { consolidationFile } from '../consolidation/store.js';
import type { SegmentInfo } from '../segments.js';
import { findSegment, getListedId, listSegments } from '../store/segments.js';
import { keptSegments } from './codes.js';
import { SegmentQueue, type Signer } from './segment-queue.js';
import { openSegmentStore } from './segment-store.js';

const holdoutFolder = 'mining/holdout';
export const holdoutSampleFile = `${holdoutFolder}/sample.json`;

export const noHoldoutProblem = {
  message: 'no sample has been held out',
  hint: '`paranoia mine holdout` draws one from the kept segments.',
};

export const readHoldout = ({ root }: Dataset): HoldoutSample | undefined =>
  readStored(join(root, holdoutSampleFile), holdoutSchema, 'Restore it from git.');

/** Reads the ids of the segments that clustering must leave out. */
export const readHeldOutIds = (dataset: Dataset): Set<string> =>
  new Set(readHoldout(dataset)?.segments.map((id) => getListedId(dataset, id)));

const consolidationFields = Type.Object({
  basis: Type.Optional(Type.String()),
  builders: Type.Optional(Type.Array(Type.String())),
});

/** Reads whether the clusters were made from codes or from flags, and who has decided on them. */
const readConsolidationOrigin = ({ root }: Dataset) =>
  readStored(join(root, consolidationFile), consolidationFields, 'Restore it.') ?? {};

/** True once the kept segments have shaped the taxonomy, so that none of them is still unseen. */
export function isLateToDraw(dataset: Dataset): boolean {
  const { basis, builders = [] } = readConsolidationOrigin(dataset);
  return basis === 'codes' && builders.length > 0;
}

interface DrawOptions {
  /** The default is 100, or a fifth of the kept segments if that is less. */
  size?: number;
  seed?: number;
  /** Says whether people's or models' codes decide which segments are kept. */
  kind?: AnnotatorKind;
  /** Replaces an earlier sample. */
  replace?: boolean;
  /** Draws even though the kept segments have already shaped the taxonomy. */
  force?: boolean;
}

/** Sets a random sample of the kept segments aside, and saves it. */
export const drawHoldout = underDatasetLock(
  (dataset: Dataset, options: DrawOptions = {}): HoldoutSample => {
    const { seed = 1, kind = 'person' } = options;
    const path = join(dataset.root, holdoutSampleFile);
    refuseNewerFile(path);
    if (!options.replace && readHoldout(dataset)) {
      const message = 'a sample has been drawn already';
      const hint = '--replace draws another in its place.';
      throw new InputError({ file: holdoutSampleFile, message, hint });
    }
    const late = isLateToDraw(dataset);
    if (late && !options.force) {
      throw new InputError({
        file: consolidationFile,
        message: 'the kept segments have shaped the taxonomy already, so none is unseen',
        hint: '--force draws all the same, and the report then says that it was not held out from the start.',
      });
    }
    const kept = keptSegments(dataset, kind).map(({ id }) => id);
    const size = options.size ?? Math.min(100, Math.ceil(kept.length / 5));
    if (size >= kept.length) {
      const count = `${kind === 'model' ? 'models' : 'people'} have kept ${plural(kept.length, 'segment')}`;
      throw new InputError({
        message: kept.length ? `${count}, so holding out ${size} leaves none to cluster` : count,
        hint: kept.length > 1 ? 'Give a smaller --size.' : 'Run `paranoia mine code` first.',
      });
    }
    const sample: HoldoutSample = {
      format: 1,
      seed,
      coded_by: kind,
      drawn_from: kept.length,
      late,
      segments: shuffled(kept, seededRandom(seed)).slice(0, size).sort(),
    };
    writeAtomic(path, toJson(sample));
    return sample;
  },
);

/** Lists everybody who shaped the taxonomy, by consolidating clusters or by keeping segments. */
function listTaxonomyBuilders(dataset: Dataset): string[] {
  const taxonomy = loadTaxonomy(dataset);
  const kept = [...keptSegments(dataset, 'person'), ...keptSegments(dataset, 'model')];
  return union(
    readConsolidationOrigin(dataset).builders,
    ...taxonomy.ids.map((id) => taxonomy.get(id).provenance?.built_by),
    kept.flatMap(({ reviewers }) => reviewers),
  );
}

/**
 * Follows renames and merges to an assignment's current situation. Null means that the reviewer
 * found no situation that fits, and undefined means that the situation no longer exists.
 */
export const resolveSituation = (dataset: Dataset, { situation }: Pick<Assignment, 'situation'>) =>
  situation === null ? null : findCurrentSituation(dataset, situation);

export function openHoldoutQueue(dataset: Dataset): SegmentQueue<Assignment> {
  const store = openSegmentStore<Assignment>(dataset.root, holdoutFolder, assignmentSchema);
  const ids = readHeldOutIds(dataset);
  const segments = listSegments(dataset).filter(({ id }) => ids.has(id));
  return new SegmentQueue(dataset, store, segments, {
    barred: listTaxonomyBuilders(dataset),
    pickAnswer: (assignment) => resolveSituation(dataset, assignment),
    isValid: (assignment) => resolveSituation(dataset, assignment) !== undefined,
  });
}

/** Finds a held-out segment by its id, or by the start of its id. */
export function findHeldOut(dataset: Dataset, idPrefix: string): SegmentInfo {
  const segment = findSegment(dataset, getListedId(dataset, findSegment(dataset, idPrefix).id));
  if (readHeldOutIds(dataset).has(segment.id)) return segment;
  const hint = '`paranoia mine holdout --next` shows what waits for you.';
  throw new InputError({ message: `${segment.id} is not held out`, hint });
}

/**
 * Assigns a held-out segment to a situation, or to none if `situationId` is null. Opening the queue
 * reads every code, so a caller that saves many assignments should pass its own `queue`.
 */
export function saveAssignment(
  dataset: Dataset,
  idPrefix: string,
  signer: Signer,
  situationId: string | null,
  queue = openHoldoutQueue(dataset),
): { file: string } {
  const segment = findHeldOut(dataset, idPrefix);
  queue.refuseBarred(signer.reviewer);
  const situation = resolveSituation(dataset, { situation: situationId });
  if (situation === undefined) {
    throw new InputError(describeUnknownSituation(situationId ?? '', loadTaxonomy(dataset)));
  }
  return queue.save(segment, signer, (signed) => ({ ...signed, situation }));
}
