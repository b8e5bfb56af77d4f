// A dataset's policy says how many pairs it wants in each situation and each repository. Coverage
// is how far the pairs meet that policy.

import { join } from 'node:path';
import { configFile, getPolicy, underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { loadTaxonomy, type Situation } from '../dataset/taxonomy.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { editYaml } from '../dataset/yaml/write.js';
import { writeAtomic } from '../platform/atomic.js';
import { readText } from '../platform/text-file.js';
import { plural } from '../platform/text.js';

export type Coverage = ReturnType<typeof measureCoverage>;

export function measureCoverage(
  dataset: Dataset,
  repos: string[],
  pairs: { id: string; situation: string | null; treatment: Treatment | null }[],
) {
  const policy = getPolicy(dataset.config);
  const wanted = policy.pairs_per_treatment_in_repo;
  const repositories: Record<string, Record<Treatment, number>> = {};
  const uneven: string[] = [];
  for (const repo of repos) {
    const counts = { avoidance: 0, transfer: 0, mitigation: 0, acceptance: 0 };
    for (const { id, treatment } of pairs) {
      if (treatment && id.startsWith(`${repo}/`)) counts[treatment]++;
    }
    repositories[repo] = counts;
    for (const treatment of treatments) {
      if (wanted === null || counts[treatment] === wanted) continue;
      uneven.push(`${repo} has ${plural(counts[treatment], `${treatment} pair`)}`);
    }
  }
  const short = loadTaxonomy(dataset).ids.filter(
    (id) => pairs.filter(({ situation }) => situation === id).length < policy.pairs_per_situation,
  );
  return {
    policy,
    met: !short.length && !uneven.length,
    /** The number of pairs of each treatment, by repository. */
    repositories,
    /** The situations with too few pairs. */
    short_situations: short,
    /** A sentence for each repository that has too few or too many pairs of a treatment. */
    uneven_repositories: uneven,
  };
}

export type SituationNeed = ReturnType<typeof rankSituationsByNeed>[number];

/**
 * Lists the situations for an author to choose from. Those in which the policy wants another pair
 * (`gap`) come first, and then those with the fewest pairs. If `repo` is given, its limits count too.
 */
export function rankSituationsByNeed(
  dataset: Dataset,
  { coverage, situations }: { coverage: Coverage; situations: Record<string, number> },
  repo = '',
) {
  const { policy, repositories } = coverage;
  const taxonomy = loadTaxonomy(dataset);
  const hasRoom = (treatment: Treatment) =>
    (repositories[repo]?.[treatment] ?? 0) < (policy.pairs_per_treatment_in_repo ?? Infinity);
  return taxonomy.ids
    .map((id) => {
      const situation = taxonomy.get(id);
      const pairs = situations[id] ?? 0;
      const gap = pairs < policy.pairs_per_situation && hasRoom(situation.treatment);
      return { ...situation, pairs, gap };
    })
    .sort((a, b) => Number(b.gap) - Number(a.gap) || a.pairs - b.pairs);
}

/** The text that a search among the situations looks through. */
export const toSearchText = ({ id, name, summary, treatment, forms }: Situation): string =>
  [id, name, summary, treatment, ...forms].join(' ');

/** Turns the paper's policy on or off. Fields that paranoia.yaml sets itself stay in force. */
export const setPolicyPreset = underDatasetLock(
  ({ root }: Dataset, preset: 'paper' | 'none'): void => {
    const path = join(root, configFile);
    const text = readText(path, configFile, 'Run `paranoia init`.');
    writeAtomic(path, editYaml(text, { 'policy.preset': preset === 'none' ? undefined : preset }));
  },
);
