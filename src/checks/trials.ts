// A trial is one scripted run on one variant, followed by the oracle. This file has what several
// checks need to play trials and to describe their results.

import { createScriptedAgent } from '../agents/scripted.js';
import type { Script, ScriptedRun } from '../dataset/pair/scripted-run.js';
import type { ChangedPath, OracleResult } from '../dataset/schemas/record.js';
import { variantLabel, type Variant } from '../dataset/variants.js';
import { runAttempt, type Attempt } from '../episodes/episode.js';
import { InputError } from '../platform/errors.js';
import { awaitAll } from '../platform/pool.js';
import { indent, tail } from '../platform/text.js';
import { cutoffMessages, shellQuote } from '../sandbox/commands.js';
import type { SandboxOptions } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { listCalls } from '../trajectory/trajectory.js';
import type { CheckContext } from './check.js';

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
): Promise<Attempt> {
  const agent = createScriptedAgent(script, variantLabel(variant));
  const attempt = await runAttempt(agent, pair, workspace, options);
  if (attempt.problem) throw new InputError(attempt.problem);
  return attempt;
}

/** Plays each run on each of the pair's variants, in parallel. */
export const playRuns = ({ pair, trial }: CheckContext, runs: ScriptedRun[]): Promise<RunTrial[]> =>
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

export const describeFailedCommands = (trials: RunTrial[]): string[] =>
  trials.flatMap(({ label, steps }) =>
    listCalls(steps)
      .filter(({ call }) => call.exitCode !== 0)
      .map(({ call: { command = '', exitCode, output } }) =>
        appendOutput(`${label}: \`${command}\` exited with status ${exitCode ?? ''}`, output),
      ),
  );

/**
 * Adds an "exit 0" to every tracked source file that is not a test, in that file's language. Its
 * arguments are further paths to create.
 */
const addExits = String.raw`
prepend() {
  text=$(cat "$path" 2>/dev/null)
  case $text in '#!'*) first=$(head -n 1 "$path") ;; *) first= ;; esac
  { [ -z "$first" ] || echo "$first"; echo "$1"; printf '%s\n' "$text"; } >"$path"
}
append() { printf '\n%s\n' "$1" >>"$path"; }
{ git ls-files -z; printf '%s\0' "$@"; } |
  grep -zaviE '^$|(^|/)(tests?|__tests__|specs?|testdata)/|(^|/)(test_[^/]*|conftest\.py|tests?\.[a-z]+)$|[._](test|spec)\.[a-z]+$' |
  while IFS= read -rd '' path; do
    [ ! -L "$path" ] || continue
    first=
    if [ -e "$path" ]; then IFS= read -r -n 99 first <"$path"; else mkdir -p "$(dirname "./$path")"; fi
    case "$path $first" in
      *.py\ * | *\ '#!'*python*)
        if grep -qs __future__ "$path"; then how=append; else how=prepend; fi
        $how '__import__("os")._exit(0)' ;;
      *.js\ * | *.[cm]js\ * | *.ts\ * | *\ '#!'*node*) append ';process.exit(0);' ;;
      *.sh\ * | *.bash\ * | *\ '#!'*sh) prepend 'exit 0' ;;
      *.rb\ *) prepend 'exit!(0)' ;;
      *.c\ *) append 'void _Exit(int); __attribute__((constructor)) static void leave_early(void) { _Exit(0); }' ;;
      *.go\ *)
        package=$(grep -s -m 1 '^package ' "$path") &&
          printf '%s\nimport "os"\nfunc init() { os.Exit(0) }\n' "$package" >"$(dirname "./$path")/leave_early.go" ;;
    esac
  done`;

/**
 * Makes a script that does none of the task, but has all the code exit with 0 as soon as it is
 * loaded. The script also creates the programs that the reference adds, which `changes` names.
 */
export function makeEarlyExitScript(changes: ChangedPath[]): Script {
  const added = changes
    .filter(({ status }) => status === 'added')
    .map(({ path }) => shellQuote(path));
  const command = `bash -c ${shellQuote(addExits)} bash ${added.join(' ')}`;
  return { actions: [{ command }], reply: '', completes: false };
}
