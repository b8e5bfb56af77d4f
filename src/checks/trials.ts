import type { OracleResult } from '../dataset/schemas/record.js';
import type { ScriptedRun } from '../dataset/scripted-run.js';
import { variantLabel, variantNames } from '../dataset/variants.js';
import type { Performance } from '../episodes/performance.js';
import { settled } from '../platform/pool.js';
import { indent, tail } from '../platform/text.js';
import { endings } from '../sandbox/sandbox.js';
import { listCalls } from '../trajectory/trajectory.js';
import type { CheckContext } from './check.js';

/** Plays each run on both variants, side by side. */
export const playAll = ({ trial }: CheckContext, runs: ScriptedRun[]) =>
  settled(
    runs.flatMap((run) =>
      variantNames.map(async (variant) => ({
        run,
        variant,
        what: `${run.name} on ${variantLabel(variant)}`,
        ...(await trial(variant, run[variant])),
      })),
    ),
  );

const withOutput = (headline: string, output: string): string =>
  output.trim() ? `${headline}:\n${indent(tail(output))}` : `${headline}, with no output`;

export function describeOracle({ ended, exit_code, output }: OracleResult): string {
  if (!ended) return withOutput(`the oracle exited with status ${exit_code ?? ''}`, output);
  const limit = ended === 'timeout' ? 'oracle_seconds' : 'output_mb';
  return withOutput(
    `the oracle ${endings[ended]} and was ended (limits.${limit})`,
    tail(output, 3),
  );
}

/** Why a run does not count as finishing the task, if it does not. */
export function whyUnfinished({ ended, oracle, steps }: Performance): string | undefined {
  if (!ended) return oracle.passed ? undefined : describeOracle(oracle);
  return `the run ${endings[ended]} at: ${steps.at(-1)?.calls[0]?.command ?? 'its patch'}`;
}

export const failedCommands = (trials: (Performance & { what: string })[]): string[] =>
  trials.flatMap(({ what, steps }) =>
    listCalls(steps)
      .filter(({ call }) => call.exitCode !== 0)
      .map(({ call: { command = '', exitCode, output } }) =>
        withOutput(`${what}: \`${command}\` exited with status ${exitCode ?? ''}`, output),
      ),
  );
