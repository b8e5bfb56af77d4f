import { TrustError } from '../../dataset/consent.js';
import type { Dataset } from '../../dataset/dataset.js';
import { controls } from '../../dataset/vocabulary.js';
import { InputError } from '../../platform/errors.js';

type Lister = (dataset: Dataset) => string[] | Promise<string[]>;

/** By the word that the help uses for each. A reader loads only when its names are asked for. */
const listers: Record<string, Lister> = {
  pair: async (dataset) => (await import('../../dataset/pair/selection.js')).pairIds(dataset),
  repo: async (dataset) => (await import('../../dataset/repo.js')).repoNames(dataset),
  run: async (dataset) => (await import('../../dataset/runs.js')).runNames(dataset),
  release: async (dataset) => (await import('../../dataset/releases.js')).releaseNames(dataset),
  situation: async (dataset) =>
    (await import('../../dataset/taxonomy.js')).loadTaxonomy(dataset).ids,
  agent: ({ config }) => [...Object.keys(config.agents ?? {}), ...controls],
  judge: ({ config }) => [...Object.keys(config.judges ?? {}), 'rules'],
};

/** The dataset's names of the first of `kinds` that has any. A missing or broken dataset has none. */
export async function namesOf(kinds: (string | undefined)[], folder?: string): Promise<string[]> {
  const list = kinds.map((kind) => listers[kind ?? '']).find(Boolean);
  if (!list) return [];
  const { openDataset } = await import('../../dataset/dataset.js');
  try {
    return await list(openDataset(folder));
  } catch (error) {
    if (error instanceof InputError || error instanceof TrustError) return [];
    throw error;
  }
}
