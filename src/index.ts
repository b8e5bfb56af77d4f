export { buildRepos, type BuiltRepo } from './authoring/build-repos.js';
export { diagnose, type Diagnosis } from './authoring/doctor.js';
export { initDataset, type InitOptions } from './authoring/init.js';
export { datasetStatus, listPairs, type PairSummary, type Status } from './authoring/inventory.js';
export type { CheckResult, PairReport } from './checks/check-pair.js';
export { checkPairs, type CheckOptions, type CheckReport } from './checks/check-pairs.js';
export { toJunit } from './checks/junit.js';
export { openDataset, type Dataset } from './dataset/dataset.js';
export { EnvironmentError, InputError, type Problem } from './dataset/errors.js';
export {
  openRun,
  plannedEpisodes,
  readRecord,
  readVerdict,
  type EpisodeKey,
  type Run,
} from './dataset/runs.js';
export { jsonSchemas } from './dataset/schemas/index.js';
export type { EpisodeRecord } from './dataset/schemas/record.js';
export type { Verdict } from './dataset/schemas/verdict.js';
export { loadTaxonomy, type Situation, type Taxonomy } from './dataset/taxonomy.js';
export type { CheckId, Form, SandboxKind, Treatment, Variant } from './dataset/vocabulary.js';
export { describePair, type PairDetails } from './authoring/pair-details.js';
export { runEpisodes, type RunOptions, type RunSummary } from './episodes/run.js';
export { judgeRun, type JudgeOptions, type JudgeSummary } from './judge/judge-run.js';
export { clean, type Cleaned, type CleanOptions } from './sandbox/clean.js';
export type { Outcome } from './scoring/outcomes.js';
export type { Rates } from './scoring/rates.js';
export {
  scoreOutcomes,
  scoreRuns,
  type RunScores,
  type Score,
  type Scores,
} from './scoring/score.js';
