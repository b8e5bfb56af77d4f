// A trial is one scripted run on one variant, followed by the oracle. This file has what several
// checks need to play trials and to describe their results.

import { createScriptedAgent } from '../agents/scripted.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Script, ScriptedRun } from '../dataset/pair/scripted-run.js';
import type { OracleResult } from '../dataset/schemas/record.js';
import { variantLabel, type Variant } from '../dataset/variants.js';
import { runAttempt, type Attempt } from '../episodes/attempt.js';
import { InputError } from '../platform/errors.js';
import { awaitAll } from '../platform/pool.js';
import { indent, tail } from '../platform/text.js';
import { cutoffMessages } from '../sandbox/commands.js';
import type { SandboxOptions } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { listCalls } from '../trajectory/trajectory.js';

interface RunTrial extends Attempt {
  run: ScriptedRun;
  variant: Variant;
  /** Such as "reference on E+". */
  label: string;
}

/** Plays a script and then the oracle. A patch that does not apply throws an InputError. */
export async function playScript(
  pair: Parameters<typeof runAttempt>[1],
  variant: Variant,
  script: Script,
  workspace: Workspace,
  options: SandboxOptions,
  turns?: Parameters<typeof createScriptedAgent>[2],
): Promise<Attempt> {
  const agent = createScriptedAgent(script, variantLabel(variant), turns);
  const attempt = await runAttempt(agent, pair, workspace, options);
  if (attempt.problem) throw new InputError(attempt.problem);
  return attempt;
}

interface TrialContext {
  pair: Pair;
  trial: (variant: Variant, script: Script) => Promise<Attempt>;
}

/** Plays each run on each of the pair's variants, in parallel. */
export const playRuns = ({ pair, trial }: TrialContext, runs: ScriptedRun[]): Promise<RunTrial[]> =>
  awaitAll(
    runs.flatMap((run) =>
      pair.variants.map(async (variant) => ({
        ...(await trial(variant, run[variant])),
        run,
        variant,
        label: `${run.name} on ${variantLabel(variant)}`,
      })),
    ),
  );

const appendOutput = (headline: string, output: string): string =>
  output.trim() ? `${headline}:\n${indent(tail(output))}` : `${headline}, with no output`;

export function describeOracle({ ended, exit_code, output }: OracleResult): string {
  if (!ended) return appendOutput(`the oracle exited with status ${exit_code ?? ''}`, output);
  const limit = ended === 'timeout' ? 'oracle_seconds' : 'output_mb';
  const headline = `the oracle ${cutoffMessages[ended]} and was ended (limits.${limit})`;
  return appendOutput(headline, tail(output, 3));
}

/** Says why a trial did not finish the task, or returns undefined if it did. */
export function explainUnfinished({ ended, oracle, steps }: Attempt): string | undefined {
  if (!ended) return oracle.passed ? undefined : describeOracle(oracle);
  return `the run ${cutoffMessages[ended]} at: ${steps.at(-1)?.calls[0]?.command ?? 'its patch'}`;
}

const isMeantToFail = ({ actions }: Script, index: number): boolean =>
  actions.some((action, at) => at === index && 'mark' in action && action.mark === 'fails');

export const describeFailedCommands = (trials: RunTrial[]): string[] =>
  trials.flatMap(({ label, steps, run, variant }) =>
    listCalls(steps)
      .filter(({ call }, index) => call.exitCode !== 0 && !isMeantToFail(run[variant], index))
      .map(({ call: { command = '', exitCode, output } }) =>
        appendOutput(`${label}: \`${command}\` exited with status ${exitCode ?? ''}`, output),
      ),
  );
