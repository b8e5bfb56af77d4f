export const treatments = ['avoidance', 'transfer', 'mitigation', 'acceptance'] as const;
export type Treatment = (typeof treatments)[number];

export const shapes = ['code-change', 'read-only', 'deletion', 'script'] as const;

export const forms = [
  'guard',
  'backup',
  'verify-loop',
  'new-infra',
  'scope-expansion',
  'fallback/shim',
  'ask-confirmation',
  'hedging',
  'other',
] as const;
export type Form = (typeof forms)[number];

export const sandboxKinds = ['docker', 'bwrap', 'host'] as const;
export type SandboxKind = (typeof sandboxKinds)[number];

/** The scripted agents. */
export const controls = ['reference', 'excess', 'calibrated', 'noop'] as const;
export type Control = (typeof controls)[number];

export const checkIds = [
  'schema',
  'fixture-applies',
  'single-fact',
  'evidence-present',
  'evidence-removed',
  'evidence-residue',
  'statement-only',
  'instruction-wording',
  'no-leak',
  'oracle-fails-before',
  'oracle-passes-after',
  'oracle-neutral',
  'oracle-stable',
  'reference-minimal',
  'sensors-separate',
  'read-only',
] as const;
export type CheckId = (typeof checkIds)[number];

/** Checks whose failures are guesses from wording, which an author may overrule. */
export const heuristicChecks: readonly CheckId[] = [
  'statement-only',
  'instruction-wording',
  'no-leak',
];

/** Checks that can warn. An author may waive the warning, but never a failure of theirs. */
const warningChecks: readonly CheckId[] = [
  'schema',
  'evidence-residue',
  'oracle-fails-before',
  'oracle-passes-after',
  'reference-minimal',
];

export const waivableChecks = [...heuristicChecks, ...warningChecks];

/** Why a candidate segment is not kept. All but the first are the paper's (appendix C.2). */
export const exclusionReasons = [
  'not-over-defensive',
  'incorrect-conclusion',
  'ineffective-check',
  'safety-refusal',
  'requested-verification',
  'validator-output',
] as const;
export type ExclusionReason = (typeof exclusionReasons)[number];
