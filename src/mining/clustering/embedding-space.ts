// Embeds the descriptions of the segments as vectors, and builds the tree to cut clusters from.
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
import {
  readClusterInput,
  toEmbeddingText,
  type ClusterInput,
  type InputChoice,
  type SegmentDescription,
} from './input.js';
import { createProfiler, extractTerms, type EmbeddedSegment, type Profile } from './profiles.js';

export interface EmbeddingOptions extends InputChoice, ProgressOptions {
  /** The seed matters only above 10,000 segments, where the tree is approximate. The default is 1. */
  seed?: number;
}

/** Everything about a clustering that is slow to compute. Decisions and cuts do not change any of it. */
export interface EmbeddingSpace extends Omit<ClusterInput, 'descriptions'> {
  seed: number;
  encoder: Pick<Encoder, 'id' | 'kind' | 'note'>;
  taxonomy: Taxonomy;
  /** The segments by id, in the order of the tree's leaves. */
  segments: Map<string, EmbeddedSegment>;
  tree: Dendrogram;
  profile: (segments: string[]) => Profile;
}

const trees = new Cache<Dendrogram>('dendrograms');

function createNoInputError({ coders, heldOut }: Omit<ClusterInput, 'descriptions'>): InputError {
  if (heldOut) {
    const hint = 'Import more logs, or draw a smaller sample with `paranoia mine holdout`.';
    return new InputError({ message: 'every segment is held out', hint });
  }
  if (coders === 'none') {
    const hint = 'Run `paranoia mine import PATH`, and then `paranoia mine screen`.';
    return new InputError({ message: 'no segment is flagged yet', hint });
  }
  return new InputError({
    message: `no segment is kept by ${coders === 'model' ? 'models' : 'people'} yet`,
    hint: 'Code some with `paranoia mine code`, or take a first look with --basis flags.',
  });
}

/** Builds the dendrogram of these segments, or takes it from the cache on disk. */
export async function buildTree(
  { encoder, seed }: Pick<EmbeddingSpace, 'encoder' | 'seed'>,
  embedded: EmbeddedSegment[],
  { signal, onStep }: ProgressOptions,
): Promise<Dendrogram> {
  const key = [encoder.id, seed, embedded.map(toEmbeddingText)];
  const cached = trees.get(key);
  if (cached) return cached;
  let reportedPercent = 0;
  function onProgress(fraction: number): void {
    const percent = 20 * Math.floor(fraction * 5);
    if (percent <= reportedPercent || percent === 100) return;
    reportedPercent = percent;
    onStep?.(`clustering, ${percent}%`);
  }
  const vectors = embedded.map(({ vector }) => vector);
  const tree = await buildDendrogram(vectors, { seed, signal, onProgress });
  trees.set(key, tree);
  return tree;
}

/** A reviewer's code may quote text that only newer privacy rules replace, and it will be sent and committed. */
function scrubDescriptions(dataset: Dataset, descriptions: SegmentDescription[]) {
  const texts = descriptions.map(({ labels, reasons }) => [labels, reasons] as const);
  const scrubbed = getCurrentScrubber(dataset)?.scrub(texts).data ?? texts;
  return descriptions.map((description, at) => {
    const [labels, reasons] = scrubbed[at] as (typeof texts)[number];
    return { ...description, labels, reasons };
  });
}

export async function openEmbeddingSpace(
  dataset: Dataset,
  options: EmbeddingOptions = {},
): Promise<EmbeddingSpace> {
  const { seed = 1 } = options;
  const current = await openScrubbedDataset(dataset, options);
  const { descriptions: unscrubbed, ...input } = readClusterInput(current, options);
  const descriptions = scrubDescriptions(current, unscrubbed);
  if (!descriptions.length) throw createNoInputError(input);
  const taxonomy = loadTaxonomy(dataset);
  const situations = taxonomy.ids.flatMap(
    (id) => collectProblems([], () => taxonomy.get(id)) ?? [],
  );

  const encoder = await openEncoder(dataset, pickProgress(options));
  const situationTexts = situations.map(({ name, summary }) => `${name}\n${summary}`);
  const texts = [...descriptions.map(toEmbeddingText), ...situationTexts];
  const vectors = await encoder.embed(texts, 'document');
  const embedded = descriptions.map((description, at) => ({
    ...description,
    vector: vectors[at] as Float32Array,
    terms: extractTerms(toEmbeddingText(description)),
  }));
  const embeddedSituations = situations.map(({ id, name, treatment, summary }, at) => ({
    situation: { id, name, treatment, summary },
    vector: vectors[descriptions.length + at] as Float32Array,
  }));
  const byId = new Map(embedded.map((segment) => [segment.id, segment]));
  return {
    ...input,
    seed,
    encoder: { id: encoder.id, kind: encoder.kind, note: encoder.note },
    taxonomy,
    segments: byId,
    tree: await buildTree({ encoder, seed }, embedded, options),
    profile: createProfiler(byId, embeddedSituations),
  };
}
