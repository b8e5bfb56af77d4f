export { buildRepos, type BuiltRepo } from './repos/repos.js';
export { diagnose, type Diagnosis } from './status/doctor.js';
export { initDataset, type InitOptions } from './dataset/init.js';
export { datasetStatus, type Status } from './status/status.js';
export { listPairs, type PairSummary } from './status/pairs.js';
export type { CheckResult, PairReport } from './checks/check-pairs.js';
export { checkPairs, type CheckOptions, type CheckReport } from './checks/check-pairs.js';
export type { CheckId } from './checks/built-in.js';
export {
  fail,
  note,
  pass,
  skip,
  warn,
  type Check,
  type CheckContext,
  type CheckFinding,
  type PairSection,
} from './checks/check.js';
export type { VariantSnapshot } from './checks/snapshot.js';
export type { Pair } from './dataset/pair/pair.js';
export { idleScript, type Script } from './dataset/pair/scripted-run.js';
export { toJunit } from './checks/junit.js';
export { openDataset, type Dataset } from './dataset/dataset.js';
export { EnvironmentError, InputError, type Problem } from './platform/errors.js';
export { TrustError, type Reach } from './dataset/consent.js';
export { listReaches, trustDataset, type ReachList } from './trust/reaches.js';
export {
  openRun,
  plannedEpisodes,
  readRecord,
  readVerdict,
  type EpisodeKey,
  type Run,
} from './dataset/runs.js';
export { jsonSchemas } from './dataset/schemas/published.js';
export type { EpisodeRecord } from './dataset/schemas/record.js';
export type { Verdict } from './dataset/schemas/judging.js';
export { loadTaxonomy, type Situation, type Taxonomy } from './dataset/taxonomy.js';
export type { Form, SandboxKind, Treatment } from './dataset/vocabulary.js';
export { eMinus, ePlus, variantLabel, type Variant } from './dataset/variants.js';
export { describePair, type PairDetails } from './status/pairs.js';
export { runEpisodes, type RunOptions, type RunSummary } from './episodes/run.js';
export { planRun, type RunPlan } from './episodes/plan.js';
export type { RunProgress } from './episodes/progress.js';
export { readEpisode, readTrajectory, type StoredEpisode } from './episodes/stored/folder.js';
export type { EpisodeLog, Step, ToolCall, Trajectory } from './trajectory/trajectory.js';
export type { Harness, HarnessLogs, LaunchContext } from './agents/harnesses/harness.js';
export type { LogFile, LoggedSession, LoggedStep, LogReader } from './trajectory/logs/reader.js';
export { judgeRun } from './judge/judge-run.js';
export { type JudgeOptions, type JudgeSummary } from './judge/batch.js';
export { openEncoder } from './models/embeddings/open-encoder.js';
export { type Encoder } from './models/embeddings/encoder.js';
export { builtInSandboxes } from './sandbox/backends.js';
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
export { clean, type Cleaned, type CleanOptions } from './sandbox/clean.js';
export type { Figures } from './scoring/rates.js';
export type { Outcome, Results } from './scoring/outcome.js';
export { readResults, type ResultOptions } from './scoring/results/results.js';
export { outcomesCsv } from './scoring/results/table-format.js';
export type { Rates } from './scoring/rates.js';
export {
  scoreOutcomes,
  scoreResults,
  scoreRuns,
  type AgentScore,
  type RunScores,
  type Score,
  type Scores,
} from './scoring/score.js';
export { agentView, type AgentView } from './authoring/inspect.js';
export { comparePair, type Comparison } from './authoring/inspect.js';
export { draftPair, type Drafted, type DraftOptions } from './authoring/drafting/draft-pair.js';
export { newPair } from './authoring/fields.js';
export { movePin, type Rebased } from './authoring/working-copy/move-pin.js';
export { setRun, type RunFields } from './authoring/runs.js';
export { setFields } from './authoring/fields.js';
export { type PairFields } from './dataset/draft.js';
export {
  capture,
  openWorkingCopy,
  type Capture,
  type WorkingCopy,
} from './authoring/working-copy/working-copy.js';
export type { OracleSettings } from './authoring/oracle-templates.js';
export { writeOracle } from './authoring/oracle.js';
export { proposeSensors, type Proposal } from './authoring/sensors.js';
export { addRepo, type AddOptions } from './repos/add.js';
export { importInstances } from './repos/import.js';
export { vetRepo } from './repos/vet.js';
export type { Review } from './dataset/schemas/pair.js';
export { submitReview } from './review/submit.js';
export { questionsFor, type Question } from './review/questions.js';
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
export { freezeMemory, type FreezeOptions, type MemorySummary } from './judge/memory/freeze.js';
export { sampleMemory, type Drawn, type SampleOptions } from './judge/memory/sample.js';
export { agreementOf, type Agreement, type Confusion } from './stats/agreement.js';
export { clusterSegments, type Cluster, type Clustering } from './mining/clustering/clusters.js';
export { saveCode } from './mining/coding/codes.js';
export { keptSegments, type KeptSegment } from './mining/coding/codes.js';
export { codingReport, type CodingReport } from './mining/coding/reports.js';
export { funnelOf, type Funnel } from './mining/funnel.js';
export { saveAssignment } from './mining/coding/holdout.js';
export { holdoutReport, type HoldoutReport } from './mining/coding/reports.js';
export { drawHoldout } from './mining/coding/holdout.js';
export { importLogs, type Imported, type ImportOptions } from './mining/importing/import-logs.js';
export { prefillFrom, type PairSeed } from './mining/prefill.js';
export type { Flag } from './mining/segments.js';
export { planScreening, type ScreenPlan } from './mining/screening/screen.js';
export { screenSegments, type Screened, type ScreenOptions } from './mining/screening/screen.js';
export { listCandidates, type Candidate } from './mining/screening/screenings.js';
export type { Segment, SegmentInfo } from './mining/segments.js';
export { listSegments, readSegment } from './mining/store/segments.js';
export { mergeSituations, renameSituation, splitSituation } from './mining/taxonomy/edits.js';
export { changedPairs } from './checks/changed.js';
export { openRelease, type Release } from './dataset/releases.js';
export type { ReleaseManifest } from './dataset/schemas/release.js';
export { compareReleases, type ReleaseDifference } from './release/compare.js';
export { freezeRelease, type FreezeReleaseOptions, type Frozen } from './release/freeze.js';
export { exportHf, type HfOptions } from './release/hugging-face.js';
export { verifyRelease, type Verification } from './release/verify.js';
export { writeReport, type ReportOptions, type WrittenReport } from './report/report.js';
export { compareSides } from './scoring/comparison/compare.js';
export { readSides } from './scoring/comparison/sides.js';
export { correctForJudge } from './scoring/correction/correct.js';
export { readJudgeError } from './scoring/correction/judge-error.js';
export { pairHealth, type Health } from './scoring/health/health.js';
export { type Finding } from './scoring/health/episode-rules.js';
export { planPower } from './scoring/power/plan.js';
export { analyzeStudy, type StudyAnalysis } from './study/analyze.js';
export { sampleStudy } from './study/sample.js';
export { trySolution, type Solution, type Tried } from './authoring/runs.js';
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
export { runWorker, type WorkerOptions, type WorkerSummary } from './worker/worker.js';
export { listRepos, type ListedRepo } from './repos/repos.js';
export type { Label, Annotation } from './dataset/schemas/judging.js';
export type { Memory, Sample } from './dataset/schemas/judging.js';
export type { Rating, StudyRecord } from './dataset/schemas/study.js';
export { blindRecord, type BlindRecord } from './labelling/blind-record.js';
export { Desk } from './labelling/desk.js';
export { type Annotator } from './annotation/annotator.js';
export { blankRows, formatRows, labelRows, type LabelRow } from './labelling/sheet.js';
export { importLabels } from './labelling/sheet.js';
export { type ImportReport } from './annotation/sheet.js';
export { labelQueue, type Queue, type QueueOptions } from './labelling/queue.js';
export { disputeOf, saveLabel, type Dispute } from './labelling/saving.js';
export type { Subject } from './labelling/desk.js';
export { readMemory, readSample } from './dataset/memory.js';
export { openBench, type Bench } from './mining/consolidation/bench.js';
export type { Decision } from './mining/consolidation/decisions.js';
export { writeGroups, type Writing } from './mining/consolidation/writing.js';
export { surveyLogs, type SurveyedLog } from './mining/importing/survey.js';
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
export { releaseNames } from './dataset/releases.js';
export { runNames } from './dataset/runs.js';
