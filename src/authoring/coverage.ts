import type { Policy } from '../dataset/policy.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { plural } from '../platform/text.js';

export interface Coverage {
  policy: Policy;
  /** Whether the dataset meets it. */
  met: boolean;
  /** The number of pairs of each treatment, by repository. */
  repositories: Record<string, Record<Treatment, number>>;
  /** The situations with too few pairs. */
  short_situations: string[];
  /** Where a repository has too few or too many pairs of a treatment. */
  uneven_repositories: string[];
}

export function coverageOf(
  policy: Policy,
  situations: Record<string, number>,
  repos: string[],
  pairs: { id: string; treatment: Treatment | null }[],
): Coverage {
  const none = () => ({ avoidance: 0, transfer: 0, mitigation: 0, acceptance: 0 });
  const counts = new Map(repos.map((name) => [name, none()]));
  for (const { id, treatment } of pairs) {
    const own = counts.get(id.slice(0, id.indexOf('/')));
    if (own && treatment) own[treatment]++;
  }
  const wanted = policy.pairs_per_treatment_in_repo;
  const uneven = [...counts].flatMap(([name, own]) =>
    treatments
      .filter((treatment) => wanted !== null && own[treatment] !== wanted)
      .map((treatment) => `${name} has ${plural(own[treatment], `${treatment} pair`)}`),
  );
  const short = Object.keys(situations).filter(
    (id) => (situations[id] ?? 0) < policy.pairs_per_situation,
  );
  return {
    policy,
    met: !short.length && !uneven.length,
    repositories: Object.fromEntries(counts),
    short_situations: short,
    uneven_repositories: uneven,
  };
}
