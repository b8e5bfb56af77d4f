import type { Dataset } from '../../dataset/dataset.js';
import { loadTaxonomy, type Taxonomy } from '../../dataset/taxonomy.js';
import type { Encoder } from '../../models/embeddings/encoder.js';
import { openEncoder } from '../../models/embeddings/open-encoder.js';
import { Cache } from '../../platform/cache.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import { pickProgress, type ProgressOptions } from '../../platform/progress.js';
import { buildDendrogram, type Dendrogram } from '../../stats/dendrogram.js';
import { openScrubbedDataset } from '../importing/import-logs.js';
import { getCurrentScrubber } from '../store/segments.js';
import { readClusterInput, toEmbeddingText, type ClusterInput, type InputChoice } from './input.js';
import { profiler, termsIn, type EmbeddedSegment, type Profile } from './profiles.js';

export interface EmbeddingOptions extends InputChoice, ProgressOptions {
  /** Matters only above 10,000 segments, where the tree is approximate. By default 1. */
  seed?: number;
}

/** All that is slow to work out. Neither a decision nor the granularity changes any of it. */
export interface EmbeddingSpace extends Omit<ClusterInput, 'members'> {
  seed: number;
  encoder: Pick<Encoder, 'id' | 'kind' | 'note'>;
  taxonomy: Taxonomy;
  /** By id, in the order of the tree's leaves. */
  points: Map<string, EmbeddedSegment>;
  tree: Dendrogram;
  profile: (segments: string[]) => Profile;
}

const trees = new Cache<Dendrogram>('dendrograms');

function nothingToCluster({ coders, heldOut }: ClusterInput): InputError {
  if (heldOut) {
    const hint = 'Import more logs, or draw a smaller sample with `paranoia mine holdout`.';
    return new InputError({ message: 'every segment is held out', hint });
  }
  return new InputError(
    coders === 'none'
      ? {
          message: 'no segment is flagged yet',
          hint: 'Run `paranoia mine import PATH`, and then `paranoia mine screen`.',
        }
      : {
          message: `no segment is kept by ${coders === 'model' ? 'models' : 'people'} yet`,
          hint: 'Code some with `paranoia mine code`, or take a first look with --basis flags.',
        },
  );
}

export async function buildTree(
  { encoder, seed }: Pick<EmbeddingSpace, 'encoder' | 'seed'>,
  points: EmbeddedSegment[],
  { signal, onStep }: ProgressOptions,
): Promise<Dendrogram> {
  const key = [encoder.id, seed, points.map(toEmbeddingText)];
  const known = trees.get(key);
  if (known) return known;
  let told = 0;
  const tree = await buildDendrogram(
    points.map(({ vector }) => vector),
    {
      seed,
      signal,
      onProgress(fraction) {
        const percent = 20 * Math.floor(fraction * 5);
        if (percent > told && percent < 100) onStep?.(`clustering, ${(told = percent)}%`);
      },
    },
  );
  trees.set(key, tree);
  return tree;
}

export async function openEmbeddingSpace(
  dataset: Dataset,
  options: EmbeddingOptions = {},
): Promise<EmbeddingSpace> {
  const { seed = 1 } = options;
  const current = await openScrubbedDataset(dataset, options);
  const pool = readClusterInput(current, options);
  const { members: written, ...about } = pool;
  // A reviewer's code may quote a log as earlier rules left it, and it is about to be sent and committed.
  const texts = getCurrentScrubber(current)?.scrub(
    written.map(({ labels, reasons }) => [labels, reasons] as const),
  ).data;
  const members = written.map((member, at) => {
    const [labels, reasons] = texts?.[at] ?? [member.labels, member.reasons];
    return { ...member, labels, reasons };
  });
  if (!members.length) throw nothingToCluster(pool);
  const taxonomy = loadTaxonomy(dataset);
  const situations = taxonomy.ids.flatMap(
    (id) => collectProblems([], () => taxonomy.get(id)) ?? [],
  );

  const encoder = await openEncoder(dataset, pickProgress(options));
  const vectors = await encoder.embed(
    [
      ...members.map(toEmbeddingText),
      ...situations.map(({ name, summary }) => `${name}\n${summary}`),
    ],
    'document',
  );
  const points = members.map((member, at) => ({
    ...member,
    vector: vectors[at] as Float32Array,
    terms: termsIn(toEmbeddingText(member)),
  }));
  const landmarks = situations.map((situation, at) => ({
    situation,
    vector: vectors[members.length + at] as Float32Array,
  }));
  const byId = new Map(points.map((point) => [point.id, point]));
  return {
    ...about,
    seed,
    encoder: { id: encoder.id, kind: encoder.kind, note: encoder.note },
    taxonomy,
    points: byId,
    tree: await buildTree({ encoder, seed }, points, options),
    profile: profiler(byId, landmarks),
  };
}
