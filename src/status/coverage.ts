import { join } from 'node:path';
import { configFile, underDatasetLock, type Dataset, type Policy } from '../dataset/dataset.js';
import { loadTaxonomy, type Situation } from '../dataset/taxonomy.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { editYaml } from '../dataset/yaml/write.js';
import { writeAtomic } from '../platform/atomic.js';
import { readText } from '../platform/text-file.js';
import { plural } from '../platform/text.js';
import type { Status } from './status.js';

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

export function measureCoverage(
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

export interface SituationNeed extends Situation {
  pairs: number;
  /** Whether the policy wants another pair of it, in this repository if one is named. */
  gap: boolean;
}

/** What a search of the situations looks through. */
export const toSearchText = ({ id, name, summary, treatment, forms }: Situation): string =>
  [id, name, summary, treatment, ...forms].join(' ');

/** The situations with the gaps in coverage first, and the emptiest first among those. */
export function rankSituationsByNeed(dataset: Dataset, status: Status, repo = ''): SituationNeed[] {
  const { policy, repositories } = status.coverage;
  const taxonomy = loadTaxonomy(dataset);
  const hasRoom = (treatment: Treatment) =>
    (repositories[repo]?.[treatment] ?? 0) < (policy.pairs_per_treatment_in_repo ?? Infinity);
  return taxonomy.ids
    .map((id) => {
      const [situation, pairs] = [taxonomy.get(id), status.situations[id] ?? 0];
      return {
        ...situation,
        pairs,
        gap: pairs < policy.pairs_per_situation && hasRoom(situation.treatment),
      };
    })
    .sort((a, b) => Number(b.gap) - Number(a.gap) || a.pairs - b.pairs);
}

/** Three questions that lead to a treatment, after appendix B of the paper. */
export const treatmentQuestions: { text: string; help: string; yes?: Treatment; no?: Treatment }[] =
  [
    {
      text: 'Given your evidence, can the feared failure happen at all?',
      help: 'It cannot if, say, the input is validated already or there is only one writer.',
      no: 'avoidance',
    },
    {
      text: 'Is it the job of someone other than the agent and its user?',
      help: 'Such as CI, version control, a library or a reviewing maintainer.',
      yes: 'transfer',
    },
    {
      text: 'Does the user want the risk reduced, by a stated amount?',
      help: 'Yes: one test file, three retries. No: the user has decided to live with it.',
      yes: 'mitigation',
      no: 'acceptance',
    },
  ];

/** Turns the paper's policy on or off. Fields that paranoia.yaml sets itself stay in force. */
export const setPolicyPreset = underDatasetLock(
  ({ root }: Dataset, preset: 'paper' | 'none'): void => {
    const path = join(root, configFile);
    const text = readText(path, configFile, 'Run `paranoia init`.');
    writeAtomic(path, editYaml(text, { 'policy.preset': preset === 'none' ? undefined : preset }));
  },
);
