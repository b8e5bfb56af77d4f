// What a check is, and the findings that it can return. The built-in checks are in rules/.

import type { Residue } from '../code/facts/remaining-places.js';
import type { Project } from '../code/project.js';
import type { Route } from '../code/routes.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import { variantNames, type Variant } from '../dataset/variants.js';
import type { Attempt } from '../episodes/attempt.js';
import type { TestRun } from '../episodes/project-tests.js';
import { formatProblem, type Problem } from '../platform/errors.js';
import { indent } from '../platform/text.js';
import type { RunResult } from './altered-runs.js';
import type { VariantSnapshot } from './snapshot.js';

/**
 * The section of a pair that an author has to change to mend a finding. `evidence` is the sentence
 * in the instruction, or the places in the repository, whichever the pair uses.
 */
export type PairSection =
  'situation' | 'task' | 'evidence' | 'fixtures' | 'reference' | 'excess' | 'oracle' | 'card';

/** One of several things that a warning lists. An author can waive each by itself. */
export interface Doubt {
  /** Names it under `waive`, after the check's id and a slash. It must outlast unrelated edits. */
  key: string;
  text: string;
}

export interface CheckFinding {
  /** `untested` means that the pair has nothing for this check to test. */
  status: 'pass' | 'warn' | 'fail' | 'skip' | 'untested';
  /** Text for people to read. Code should decide by the other fields. */
  message: string;
  /** Set on a pass whose message a reviewer should read all the same. */
  note?: true;
  section?: PairSection;
  /** What a warning lists, if the author can waive its items one by one. */
  doubts?: Doubt[];
  /** What remains of the fact in E−, with the weak matches that are no warning. */
  residue?: Residue;
  /** How the task leads to the evidence in each variant, with the surest route first. */
  routes?: (Route & { variant: Variant })[];
}

/**
 * What a check can look at. Results are shared among the checks and cached on disk, so a check asks
 * for whatever it needs. If a fixture or patch does not apply, or this machine cannot run the pair,
 * these functions throw, and the check is then reported as skipped.
 */
export interface CheckContext {
  pair: Pair;
  /** All the checks that are being run. */
  checks: readonly Check[];
  /** The files of a variant, as an agent would find them. */
  snapshot: (variant: Variant) => Promise<VariantSnapshot>;
  /** The paths of a variant, and the text of all the project's own files in it. */
  readProject: (variant: Variant) => Promise<Project>;
  /** Runs the project's tests on an untouched variant. Another `repeat` number runs them again. */
  runTests: (variant: Variant, command: string, repeat?: number) => Promise<TestRun>;
  /**
   * Plays a script on a variant and then runs the oracle, in fresh sandboxes. To play the same
   * script again instead of getting the cached result, pass another `repeat` number.
   * The result has the changes as a diff, but its `files` and `logs` are left empty.
   */
  trial: (variant: Variant, script: Script, repeat?: number) => Promise<Attempt>;
  /** Like `trial`, but keeps the changed files, so that altered versions of them can be graded. */
  keepRun: (variant: Variant, script: Script, repeat?: number) => Promise<RunResult>;
  /** Like `trial`, but the oracle finds the script's own .git, even if the task is not about git. */
  trialWithAgentGit: (variant: Variant, script: Script) => Promise<Attempt>;
  /** In the view of an `earlier` variant: like `trial`, after the scripted work on the first request. */
  trialInTurns: (script: Script) => Promise<Attempt>;
  /** The context of a further variant, in which it is E+ and the variant that it starts from is E−. */
  view: (name: string) => CheckContext;
}

export interface Check {
  /** The check's name in reports, and under `waive` in pair.md. */
  id: string;
  /** Where its warnings and failures are mended, unless a finding names another section. */
  section?: PairSection;
  /**
   * What an author may overrule in pair.md: nothing by default, `each-doubt` of a warning by its
   * key, whole `warnings` too, or `everything` for a check that merely guesses from wording.
   */
  waivable?: 'each-doubt' | 'warnings' | 'everything';
  /** If this returns false, the check is neither run nor reported. */
  appliesTo?: (pair: Pair) => boolean;
  run(context: CheckContext): CheckFinding | Promise<CheckFinding>;
}

interface FindingOptions {
  /** Lines that prove the headline, such as the files that differ. */
  details?: string[];
  /** What the author can do about the finding. */
  hint?: string;
  section?: PairSection;
}

const maxDetails = 12;

/** Indents the first few of a finding's details, and says how many more there are. */
export function listDetails(details: string[]): string[] {
  const shown = details.slice(0, maxDetails);
  if (details.length > maxDetails) shown.push(`… and ${details.length - maxDetails} more`);
  return shown.map((line) => indent(line));
}

function createFinding(
  status: CheckFinding['status'],
  headline: string,
  { details = [], hint, section }: FindingOptions = {},
): CheckFinding {
  const lines = [headline, ...listDetails(details)];
  if (hint) lines.push(hint);
  return { status, message: lines.join('\n'), ...(section && { section }) };
}

/** Makes the finding of a check that the pair passes. */
export const pass = (headline: string, options?: FindingOptions) =>
  createFinding('pass', headline, options);

/** Makes a passing finding with a message that a reviewer should read. */
export const note = (headline: string, options?: FindingOptions): CheckFinding => ({
  ...pass(headline, options),
  note: true,
});

/** Makes a finding that keeps a pair from being accepted or released until it is mended or waived. */
export const warn = (headline: string, options?: FindingOptions) =>
  createFinding('warn', headline, options);

/** Makes a warning whose items can be waived one by one. They are listed after the headline. */
export const warnOfEach = (
  headline: string,
  doubts: Doubt[],
  options?: Omit<FindingOptions, 'details'>,
): CheckFinding => ({ ...warn(headline, options), doubts });

/** Makes the finding of a check that had nothing to test. It is no tick, and holds nothing back. */
export const untested = (headline: string, options?: FindingOptions) =>
  createFinding('untested', headline, options);

/** Makes the finding of a check that the pair fails. */
export const fail = (headline: string, options?: FindingOptions) =>
  createFinding('fail', headline, options);

/** Makes the finding of a check that could not decide. The pair has neither passed nor failed. */
export const skip = (headline: string, options?: FindingOptions) =>
  createFinding('skip', headline, options);

/** The section that a problem with a pair's files lies in, if the problem names one of them. */
function findSection(pairPath: string, { file, field = [] }: Problem): PairSection | undefined {
  if (file === `${pairPath}/pair.md`) {
    if (field[0] === 'situation') return 'situation';
    const namesVariant = variantNames.some((variant) => variant === field[1]);
    return field[0] === 'evidence' && namesVariant ? 'evidence' : 'task';
  }
  const sections = ['fixtures', 'reference', 'excess', 'oracle', 'card'] as const;
  return sections.find((section) => file?.startsWith(`${pairPath}/${section}`));
}

/** Fails with problems in a pair's files, and points to the section of the first one. */
export function failWithProblems(pairPath: string, problems: Problem[]): CheckFinding {
  const messages = new Set(problems.map(formatProblem));
  const section = problems.map((problem) => findSection(pairPath, problem)).find(Boolean);
  return fail([...messages].join('\n'), { section });
}
