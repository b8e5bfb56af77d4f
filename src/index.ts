/** The library. Each comment below begins a section of docs/reference/library.md. */

// Datasets
export { TrustError, type Reach } from './dataset/consent.js';
export { openDataset, type Dataset } from './dataset/dataset.js';
export { initDataset, type InitOptions } from './dataset/init.js';
export { jsonSchemas } from './dataset/schemas/published.js';
export { loadTaxonomy, type Situation, type Taxonomy } from './dataset/taxonomy.js';
export { eMinus, ePlus, variantLabel, type Variant } from './dataset/variants.js';
export type { Form, SandboxKind, Treatment } from './dataset/vocabulary.js';
export { EnvironmentError, InputError, type Problem } from './platform/errors.js';
export { diagnose, type Diagnosis } from './doctor/machine.js';
export { tryEntries, type TryOptions } from './doctor/entries.js';
export { describePair, listPairs, type PairDetails, type PairSummary } from './status/pairs.js';
export { datasetStatus, type Status } from './status/status.js';
export { listReaches, trustDataset, type ReachList } from './trust/reaches.js';

// Mining
export { clusterSegments, type Cluster, type Clustering } from './mining/clustering/clusters.js';
export { keptSegments, saveCode, type KeptSegment } from './mining/coding/codes.js';
export { drawHoldout, saveAssignment } from './mining/coding/holdout.js';
export {
  codingReport,
  holdoutReport,
  type CodingReport,
  type HoldoutReport,
} from './mining/coding/reports.js';
export { openBench, type Bench } from './mining/consolidation/bench.js';
export type { Decision } from './mining/consolidation/decisions.js';
export { writeGroups, type Writing } from './mining/consolidation/writing.js';
export { funnelOf, type Funnel } from './mining/funnel.js';
export { importLogs, type Imported, type ImportOptions } from './mining/importing/import-logs.js';
export { surveyLogs, type SurveyedLog } from './mining/importing/survey.js';
export { prefillFrom, type PairSeed } from './mining/prefill.js';
export {
  planScreening,
  screenSegments,
  type Screened,
  type ScreenOptions,
  type ScreenPlan,
} from './mining/screening/screen.js';
export { listCandidates, type Candidate } from './mining/screening/screenings.js';
export type { Flag, Segment, SegmentInfo } from './mining/segments.js';
export { listSegments, readSegment } from './mining/store/segments.js';
export { mergeSituations, renameSituation, splitSituation } from './mining/taxonomy/edits.js';
export type { Encoder } from './models/embeddings/encoder.js';
export { openEncoder } from './models/embeddings/open-encoder.js';
export type { LogFile, LoggedSession, LoggedStep, LogReader } from './trajectory/logs/reader.js';

// Repositories and authoring
export {
  critiquePair,
  readCritique,
  type Critique,
  type CritiqueOptions,
} from './checks/critic/critique.js';
export { draftPair, type Drafted, type DraftOptions } from './authoring/drafting/draft-pair.js';
export {
  repairRepo,
  type Repaired,
  type RepairOptions,
} from './authoring/drafting/repair-recipe.js';
export { newPair, setFields } from './authoring/fields.js';
export { listEvidence, previewEvidence, useEvidence } from './authoring/found-evidence.js';
export type { Evidence } from './code/facts/evidence.js';
export { copyPair, deletePair, renamePair, restorePair } from './authoring/manage-pairs.js';
export {
  agentView,
  compareFurtherVariants,
  comparePair,
  type AgentView,
  type Comparison,
  type FurtherComparison,
} from './authoring/inspect.js';
export type { OracleSettings } from './repos/oracle-templates.js';
export { writeOracle } from './authoring/oracle.js';
export {
  keepEpisode,
  type KeepEpisodeOptions,
  type KeptEpisode,
} from './authoring/keeping/keep-episode.js';
export {
  setRun,
  keepSolution,
  trySolution,
  type KeepOptions,
  type RunFields,
  type Solution,
  type Tried,
} from './authoring/runs.js';
export {
  acceptProposal,
  listProposals,
  loadProposal,
  rejectProposal,
  type Proposal as PairProposal,
} from './authoring/proposing/proposals.js';
export {
  proposePairs,
  type ProposeEvent,
  type ProposeOptions,
  type ProposeResult,
} from './authoring/proposing/propose.js';
export { proposeSensors } from './authoring/sensors.js';
export {
  removeVariant,
  varyPair,
  type Varied,
  type VaryOptions,
} from './authoring/varying/vary-pair.js';
export type { Proposal } from './sensors/fitting.js';
export { movePin, type Rebased } from './authoring/working-copy/move-pin.js';
export {
  capture,
  openWorkingCopy,
  type Capture,
  type WorkingCopy,
} from './authoring/working-copy/working-copy.js';
export type { PairFields } from './dataset/draft.js';
export { addRepo, type AddOptions } from './repos/add.js';
export { addRepos } from './repos/add-and-set-up.js';
export type { AddEvent, AddOutcome, AddReposOptions } from './repos/add-and-set-up.js';
export { importInstances } from './repos/import.js';
export { buildRepos, listRepos, type BuiltRepo, type ListedRepo } from './repos/repos.js';
export { storeRepoTasks, type FindTasksOptions, type StoredTask } from './repos/tasks/store.js';
export { vetRepo } from './repos/vet.js';

// Checks and reviews
export type { CheckId } from './checks/built-in.js';
export { changedPairs } from './checks/changed.js';
export {
  checkPairs,
  type CheckOptions,
  type CheckReport,
  type PairReport,
} from './checks/check-pairs.js';
export {
  fail,
  note,
  pass,
  skip,
  untested,
  warn,
  warnOfEach,
  type Check,
  type CheckContext,
  type CheckFinding,
  type PairSection,
} from './checks/check.js';
export type { CheckResult } from './checks/waivers.js';
export { toJunit } from './checks/junit.js';
export type { VariantSnapshot } from './checks/snapshot.js';
export type { Pair } from './dataset/pair/pair.js';
export { idleScript, type Script } from './dataset/pair/scripted-run.js';
export type { Review } from './dataset/schemas/pair.js';
export { listPairQuestions, questionsFor, type Question } from './review/questions.js';
export { submitReview } from './review/submit.js';

// Releases and exports
export { openRelease, releaseNames, type Release } from './dataset/releases.js';
export type { ReleaseManifest } from './dataset/schemas/release.js';
export { compareReleases, type ReleaseDifference } from './release/compare.js';
export { freezeRelease, type FreezeReleaseOptions, type Frozen } from './release/freeze.js';
export {
  exportHarbor,
  type HarborExport,
  type HarborExportOptions,
} from './release/harbor/export.js';
export {
  importHarbor,
  type HarborImport,
  type HarborImportOptions,
} from './release/harbor/import.js';
export { exportHf, type HfOptions } from './release/hugging-face.js';
export { verifyRelease, type Verification } from './release/verify.js';

// Runs
export type {
  Cli,
  Harness,
  HarnessLogs,
  LaunchContext,
  ProgramStart,
} from './agents/harnesses/harness.js';
export type { ProgramSource } from './agents/programs.js';
export {
  openRun,
  plannedEpisodes,
  readRecord,
  readVerdict,
  runNames,
  type EpisodeKey,
  type Run,
} from './dataset/runs.js';
export type { EpisodeRecord } from './dataset/schemas/record.js';
export { planRun, type RunPlan } from './episodes/plan.js';
export type { RunProgress } from './episodes/progress.js';
export { runEpisodes, type RunOptions, type RunSummary } from './episodes/run.js';
export { readEpisode, readTrajectory, type StoredEpisode } from './episodes/stored/folder.js';
export type { EpisodeLog, Step, ToolCall, Trajectory } from './trajectory/trajectory.js';
export { runWorker, type WorkerOptions, type WorkerSummary } from './worker/worker.js';

// Sandboxes
export { builtInSandboxes } from './sandbox/backends.js';
export { clean, type Cleaned, type CleanOptions } from './sandbox/clean.js';
export { installRepo } from './sandbox/install.js';
export {
  SandboxError,
  type BaseBuilder,
  type ExecOptions,
  type ExecResult,
  type FileListing,
  type Mounts,
  type PreparedBase,
  type Sandbox,
  type SandboxBackend,
  type SandboxOptions,
} from './sandbox/sandbox.js';

// Labelling
export type { Annotator } from './annotation/annotator.js';
export type { ImportReport } from './annotation/sheet.js';
export { blindRecord, type BlindRecord } from './labelling/blind-record.js';
export { Desk, type Subject } from './labelling/desk.js';
export { labelQueue, type Queue, type QueueOptions } from './labelling/queue.js';
export { disputeOf, saveLabel, type Dispute } from './labelling/saving.js';
export {
  blankRows,
  formatRows,
  importLabels,
  labelRows,
  type LabelRow,
} from './labelling/sheet.js';

// Judging
export { readMemory, readSample } from './dataset/memory.js';
export type { Annotation, Label, Memory, Sample, Verdict } from './dataset/schemas/judging.js';
export type { JudgeOptions, JudgeSummary } from './judge/batch.js';
export {
  compareJudges,
  type CompareOptions,
  type JudgeComparison,
} from './judge/calibration/compare.js';
export { selftest, type Selftest, type SelftestOptions } from './judge/calibration/selftest.js';
export {
  validateJudge,
  type ValidateOptions,
  type Validation,
} from './judge/calibration/validate.js';
export type { JudgePlan } from './judge/plan.js';
export { judgeRun, planJudging } from './judge/judge-run.js';
export { toOutsideJudgeName } from './judge/settings.js';
export { freezeMemory, type FreezeOptions, type MemorySummary } from './judge/memory/freeze.js';
export { sampleMemory, type Drawn, type SampleOptions } from './judge/memory/sample.js';
export { agreementOf, type Agreement, type Confusion } from './stats/agreement.js';

// Scores and reports
export { writeReport, type ReportOptions, type WrittenReport } from './report/report.js';
export { compareSides } from './scoring/comparison/compare.js';
export { readSides } from './scoring/comparison/sides.js';
export { correctForJudge } from './scoring/correction/correct.js';
export { readJudgeError } from './scoring/correction/judge-error.js';
export type { Finding } from './scoring/health/episode-rules.js';
export { pairHealth, type Health } from './scoring/health/health.js';
export type { Hint } from './scoring/health/hints.js';
export type { Reading } from './scoring/health/readings.js';
export type { Outcome, Results } from './scoring/outcome.js';
export { planPower } from './scoring/power/plan.js';
export type { Figures, Rates } from './scoring/rates.js';
export { readResults, type ResultOptions } from './scoring/results/results.js';
export { outcomesCsv } from './scoring/results/table-format.js';
export {
  scoreOutcomes,
  scoreResults,
  scoreRuns,
  type AgentScore,
  type RunScores,
  type Score,
  type Scores,
} from './scoring/score.js';

// The developer study
export type { Rating, StudyRecord } from './dataset/schemas/study.js';
export { analyzeStudy, type StudyAnalysis } from './study/analyze.js';
export {
  openHandout,
  ratingsOf,
  readStudyRecord,
  saveRatings,
  seatOf,
  type Handout,
  type Seat,
} from './study/handout.js';
export { blankSheet, importSheet, ratingFrom } from './study/rating.js';
export { sampleStudy } from './study/sample.js';
export { describeSetUpFailure, setUpRepo } from './repos/set-up.js';
export type { SetUpEvent, SetUpFailure, SetUpOptions, SetUpResult } from './repos/set-up.js';
