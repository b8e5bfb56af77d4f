import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { isBarred, type SignedAnnotation } from '../../annotation/consensus.js';
import { perDataset, underDatasetLock, type Dataset } from '../../dataset/dataset.js';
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
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { consolidationFile } from '../consolidation/store.js';
import type { SegmentInfo } from '../segments.js';
import { findSegment, listSegments } from '../store/segments.js';
import { keptSegments } from './codes.js';
import { Ledger } from './segment-files.js';
import { findSegmentStatus, signSegment, type SegmentQueue, type Signer } from './segment-queue.js';

export const holdoutFolder = 'mining/holdout';
export const holdoutSampleFile = `${holdoutFolder}/sample.json`;

export const noHoldoutProblem = {
  message: 'no sample has been held out',
  hint: '`paranoia mine holdout` draws one from the kept segments.',
};

export const readHoldout = ({ root }: Dataset): HoldoutSample | undefined =>
  readStored(join(root, holdoutSampleFile), holdoutSchema, 'Restore it from git.');

/** The segments that clustering leaves out. */
export const readHeldOutIds = (dataset: Dataset): Set<string> =>
  new Set(readHoldout(dataset)?.segments);

const consolidationFields = Type.Object({
  basis: Type.Optional(Type.String()),
  builders: Type.Optional(Type.Array(Type.String())),
});

/** What the consolidation rests on, and who has worked on it. */
export function consolidationSoFar({ root }: Dataset): { basis?: string; builders: string[] } {
  const path = join(root, consolidationFile);
  const { basis, builders = [] } = readStored(path, consolidationFields, 'Restore it.') ?? {};
  return { basis, builders };
}

/** Whether the kept segments have shaped the taxonomy, so that none is unseen. */
export function isLateToDraw(dataset: Dataset): boolean {
  const { basis, builders } = consolidationSoFar(dataset);
  return basis === 'codes' && builders.length > 0;
}

export interface DrawOptions {
  /** By default 100, or a fifth of the kept segments if that is less. */
  size?: number;
  seed?: number;
  /** Whose codes say what is kept. */
  kind?: SignedAnnotation['kind'];
  replace?: boolean;
  force?: boolean;
}

export const drawHoldout = underDatasetLock(
  (dataset: Dataset, options: DrawOptions = {}): HoldoutSample => {
    const { seed = 1, kind = 'person' } = options;
    refuseNewerFile(join(dataset.root, holdoutSampleFile));
    if (!options.replace && readHoldout(dataset)) {
      const hint = '--replace draws another in its place.';
      throw new InputError({
        file: holdoutSampleFile,
        message: 'a sample has been drawn already',
        hint,
      });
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
      const have = `${kind === 'model' ? 'models' : 'people'} have kept ${plural(kept.length, 'segment')}`;
      throw new InputError({
        message: kept.length ? `${have}, so holding out ${size} leaves none to cluster` : have,
        hint: kept.length > 1 ? 'Give a smaller --size.' : 'Run `paranoia mine code` first.',
      });
    }
    const segments = shuffled(kept, seededRandom(seed)).slice(0, size).sort();
    const drawn = { seed, coded_by: kind, drawn_from: kept.length, late, segments };
    const sample = { format: 1, ...drawn } as const;
    writeAtomic(join(dataset.root, holdoutSampleFile), toJson(sample));
    return sample;
  },
);

/** Those who shaped the taxonomy: by consolidating it, or by coding what it was built from. */
function builders(dataset: Dataset): string[] {
  const taxonomy = loadTaxonomy(dataset);
  const kept = [...keptSegments(dataset, 'person'), ...keptSegments(dataset, 'model')];
  return [
    ...new Set([
      ...consolidationSoFar(dataset).builders,
      ...taxonomy.ids.flatMap((id) => taxonomy.get(id).provenance?.built_by ?? []),
      ...kept.flatMap(({ reviewers }) => reviewers),
    ]),
  ];
}

/** Where an assignment points after renames and merges. Undefined if that situation is gone. */
export const resolveSituation = (dataset: Dataset, { situation }: Pick<Assignment, 'situation'>) =>
  situation === null ? null : findCurrentSituation(dataset, situation);

const ledgerOf = perDataset(
  ({ root }) => new Ledger<Assignment>(root, holdoutFolder, assignmentSchema),
);

export function openHoldoutQueue(dataset: Dataset): SegmentQueue<Assignment> {
  const ids = readHeldOutIds(dataset);
  return {
    ledger: ledgerOf(dataset),
    segments: listSegments(dataset).filter(({ id }) => ids.has(id)),
    barred: builders(dataset),
    essence: (assignment) => resolveSituation(dataset, assignment),
    holds: (assignment) => resolveSituation(dataset, assignment) !== undefined,
  };
}

export function findHeldOut(dataset: Dataset, start: string): SegmentInfo {
  const segment = findSegment(dataset, start);
  if (readHeldOutIds(dataset).has(segment.id)) return segment;
  const hint = '`paranoia mine holdout --next` shows what waits for you.';
  throw new InputError({ message: `${segment.id} is not held out`, hint });
}

export function refuseBuilder(round: SegmentQueue<Assignment>, reviewer: string): void {
  if (!isBarred(round, reviewer)) return;
  throw new InputError({
    message: `${reviewer} coded the kept segments or built the taxonomy, and so cannot test it`,
    hint: 'Another reviewer gives --as NAME.',
  });
}

/**
 * Assigns a held-out segment to a situation, or with null to none. Working out who is barred reads
 * every code, so a caller that saves many passes its `round`.
 */
export function saveAssignment(
  dataset: Dataset,
  start: string,
  signer: Signer,
  given: string | null,
  round = openHoldoutQueue(dataset),
): { file: string } {
  const segment = findHeldOut(dataset, start);
  refuseBuilder(round, signer.reviewer);
  const situation = resolveSituation(dataset, { situation: given });
  if (situation === undefined) {
    throw new InputError(describeUnknownSituation(given ?? '', loadTaxonomy(dataset)));
  }
  return round.ledger.save(() => {
    const signed = signSegment(round, segment, signer);
    if (signer.settling && findSegmentStatus(round, segment, signer.kind).state === 'agreed') {
      throw new InputError({ message: `both agree on ${segment.id}, so it needs no settling` });
    }
    return { ...signed, situation };
  });
}
