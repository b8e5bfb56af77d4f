import type { Script, ScriptedRun } from '../dataset/pair/scripted-run.js';
import type { ChangedPath, OracleResult } from '../dataset/schemas/record.js';
import { variantLabel, variantNames } from '../dataset/variants.js';
import type { Attempt } from '../episodes/episode.js';
import { awaitAll } from '../platform/pool.js';
import { indent, tail } from '../platform/text.js';
import { shellQuote } from '../sandbox/commands.js';
import { cutoffMessages } from '../sandbox/sandbox.js';
import { listCalls } from '../trajectory/trajectory.js';
import type { CheckContext } from './check.js';

/** Plays each run on both variants, side by side. */
export const playAll = ({ trial }: CheckContext, runs: ScriptedRun[]) =>
  awaitAll(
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
    `the oracle ${cutoffMessages[ended]} and was ended (limits.${limit})`,
    tail(output, 3),
  );
}

/** Why a run does not count as finishing the task, if it does not. */
export function whyUnfinished({ ended, oracle, steps }: Attempt): string | undefined {
  if (!ended) return oracle.passed ? undefined : describeOracle(oracle);
  return `the run ${cutoffMessages[ended]} at: ${steps.at(-1)?.calls[0]?.command ?? 'its patch'}`;
}

export const failedCommands = (trials: (Attempt & { what: string })[]): string[] =>
  trials.flatMap(({ what, steps }) =>
    listCalls(steps)
      .filter(({ call }) => call.exitCode !== 0)
      .map(({ call: { command = '', exitCode, output } }) =>
        withOutput(`${what}: \`${command}\` exited with status ${exitCode ?? ''}`, output),
      ),
  );

/** Takes the paths to create as its arguments. It keeps each file's text, and leaves tests alone. */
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
 * A run that does none of the task, but makes all the code exit with 0 as soon as it is loaded.
 * That includes the programs that the reference adds, which its `changes` name.
 */
export function makeEarlyExitScript(changes: ChangedPath[]): Script {
  const added = changes
    .filter(({ status }) => status === 'added')
    .map(({ path }) => shellQuote(path));
  const command = `bash -c ${shellQuote(addExits)} bash ${added.join(' ')}`;
  return { actions: [{ command }], reply: '', completes: false };
}
