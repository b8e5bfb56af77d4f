import { changedPairs, watchDataset } from '../../checks/changed.js';
import { checkPairs, type CheckOptions, type CheckReport } from '../../checks/check-pairs.js';
import { toJunit } from '../../checks/junit.js';
import { outputFile } from '../../dataset/outputs.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { InputError } from '../../platform/errors.js';
import {
  hasFailure,
  hasWarning,
  renderCheckSummary,
  renderNotesHint,
  renderPairChecks,
} from '../../views/checks.js';
import { styled } from '../../views/spans.js';
import {
  argument,
  defineCommand,
  flag,
  type CommandResult,
  type Invocation,
  type Status,
  type Values,
} from '../command.js';
import { forceFlag, jobsFlag, sandboxFlag } from '../flags.js';
import type { Terminal } from '../terminal.js';

const checkFlags = {
  sandbox: sandboxFlag,
  jobs: jobsFlag,
  watch: flag('-w, --watch', 'check again whenever a file changes'),
  changed: flag(
    '--changed <ref>',
    'only those that depend on what changed since that git branch or commit',
  ),
  only: flag('--only <check...>', 'run these checks alone, and leave the standing as it is'),
  strict: flag('--strict', 'count a warning as a failure in the exit status'),
  junit: flag('--junit <file>', 'also write the results as JUnit XML'),
  force: forceFlag,
  cache: flag('--no-cache', 'run every script and oracle again'),
  verbose: flag('-v, --verbose', 'show the checks that pass too'),
};

export const checkCommand = defineCommand({
  name: 'check',
  description: 'prove that pairs are sound',
  args: { patterns: argument('[pair...]', 'ids, globs or paths (default: all)') },
  flags: checkFlags,
  async run(invocation) {
    const { options, terminal, signal } = invocation;
    // Refuse a file that cannot be written now, and not after minutes of checking.
    if (options.junit) outputFile(options.junit, options).check();
    if (!options.watch) return checkOnce(invocation);

    for await (const round of watchDataset(invocation.dataset, signal)) {
      if (round > 1) terminal.note('');
      try {
        terminal.printResult(await checkOnce(invocation), { compact: true });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        terminal.note(styled('red', error.message));
      }
      terminal.note(styled('dim', 'Watching for changes. Ctrl-C stops.'));
    }
    return { status: 'interrupted' };
  },
});

async function checkOnce(
  invocation: Invocation<Values<typeof checkFlags>, { patterns: string[] }>,
): Promise<CommandResult> {
  const { args, options, dataset, terminal, progress } = invocation;
  const { sandbox, jobs, cache, only, verbose } = options;
  let pairs = args.patterns;
  if (options.changed !== undefined) {
    const changed = changedPairs(dataset, options.changed);
    pairs = selectPairs(dataset, pairs).filter((id) => changed.includes(id));
  }
  // To checkPairs, an empty list would mean every pair.
  const isUnchanged = options.changed !== undefined && !pairs.length;
  const callbacks = { ...progress, ...printCheckProgress(terminal, verbose) };
  const report = isUnchanged
    ? { passed: true, pairs: [] }
    : await checkPairs(dataset, { ...callbacks, pairs, sandbox, jobs, cache, only });
  if (options.junit) outputFile(options.junit, options).write(toJunit(report));
  return {
    data: report,
    render: () => [
      ...(verbose ? [] : renderNotesHint(report)),
      isUnchanged ? 'No pair has changed.' : renderCheckSummary(report),
    ],
    status: options.strict && report.pairs.some(hasWarning) ? 'failed' : getCheckStatus(report),
  };
}

/** Returns the callbacks that print each pair's findings as soon as the pair is checked. */
export function printCheckProgress(terminal: Terminal, verbose = false): CheckOptions {
  let counter = '';
  return {
    onCheck(pair, { id }) {
      terminal.showProgress(`${counter}${pair}: ${id}`, { frequent: true });
    },
    onPair(report, { done, total }) {
      counter = `[${done}/${total}] `;
      terminal.print(...renderPairChecks(report, verbose));
    },
  };
}

/** A pair that has no failure and yet did not pass could not be checked on this machine. */
export function getCheckStatus({ passed, pairs }: CheckReport): Status {
  if (passed) return 'fine';
  return pairs.some(hasFailure) ? 'failed' : 'environment';
}
