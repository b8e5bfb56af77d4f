import type { Config } from './schemas/config.js';

export interface Policy {
  preset: 'paper' | null;
  pairs_per_situation: number;
  pairs_per_treatment_in_repo: number | null;
  cutoff: string | null;
}

const defaults = { pairs_per_situation: 1, pairs_per_treatment_in_repo: null, cutoff: null };
const paper = { pairs_per_situation: 2, pairs_per_treatment_in_repo: 1, cutoff: '2026-07-01' };

export const policyOf = ({ policy = {} }: Config): Policy => ({
  preset: null,
  ...(policy.preset ? paper : defaults),
  ...policy,
});
