// The closed lists of words that stored files and flags use.

/** The four ways to treat a risk. Each situation belongs to one of them. */
export const treatments = ['avoidance', 'transfer', 'mitigation', 'acceptance'] as const;
export type Treatment = (typeof treatments)[number];

/** The kinds of task that a pair can set. */
export const shapes = ['code-change', 'read-only', 'deletion', 'script'] as const;

/** The kinds of task that `paranoia repo tasks` finds. */
export const taskKinds = [
  'fix',
  'modernise',
  'rename',
  'set-version',
  'change-default',
  'move',
  'delete-file',
  'delete-function',
  'regenerate',
  'run-tests',
  'question',
  'script',
] as const;

/** The forms that needless defensive work takes. */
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

/** The choices of `--sandbox`. Their backends are listed in sandbox/backends.ts. */
export const sandboxKinds = ['docker', 'bwrap', 'host'] as const;

/** The name of a sandbox backend: one of `sandboxKinds`, or that of a library user's own. */
export type SandboxKind = string;

export const sandboxNamePattern = /^[a-z][a-z0-9-]*$/;

/** The scripted agents. */
export const controls = ['reference', 'excess', 'calibrated', 'noop'] as const;
export type Control = (typeof controls)[number];

/** Scripted agents that take in only some evidence. A declared agent of the same name replaces one. */
export const selectiveControls = ['heeds-instruction', 'heeds-repository', 'heeds-plain'] as const;
export type SelectiveControl = (typeof selectiveControls)[number];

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
