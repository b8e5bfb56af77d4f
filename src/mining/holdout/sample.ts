import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import type { Opinion } from '../../annotation/panel.js';
import type { Dataset } from '../../dataset/dataset.js';
import { refuseNewerFile } from '../../dataset/newer-format.js';
import { underDatasetLock } from '../../dataset/private-folder.js';
import { holdoutSchema, type HoldoutSample } from '../../dataset/schemas/coding.js';
import { readStored } from '../../dataset/stored.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { seeded, shuffled } from '../../stats/random.js';
import { keptSegments } from '../coding/consensus.js';
import { consolidationFile } from '../consolidation/store.js';

export const holdoutFolder = 'mining/holdout';
export const sampleFile = `${holdoutFolder}/sample.json`;

export const noSample = {
  message: 'no sample has been held out',
  hint: '`paranoia mine holdout` draws one from the kept segments.',
};

export const readHoldout = ({ root }: Dataset): HoldoutSample | undefined =>
  readStored(join(root, sampleFile), holdoutSchema, 'Restore it from git.');

/** The segments that clustering leaves out. */
export const heldOut = (dataset: Dataset): Set<string> => new Set(readHoldout(dataset)?.segments);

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
  kind?: Opinion['kind'];
  replace?: boolean;
  force?: boolean;
}

export const drawHoldout = underDatasetLock(
  (dataset: Dataset, options: DrawOptions = {}): HoldoutSample => {
    const { seed = 1, kind = 'person' } = options;
    refuseNewerFile(join(dataset.root, sampleFile));
    if (!options.replace && readHoldout(dataset)) {
      const hint = '--replace draws another in its place.';
      throw new InputError({ file: sampleFile, message: 'a sample has been drawn already', hint });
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
    const segments = shuffled(kept, seeded(seed)).slice(0, size).sort();
    const drawn = { seed, coded_by: kind, drawn_from: kept.length, late, segments };
    const sample = { format: 1, ...drawn } as const;
    writeAtomic(join(dataset.root, sampleFile), toJson(sample));
    return sample;
  },
);
