import { changedPairs, watchDataset } from '../../checks/changed.js';
import { checkPairs, type CheckOptions, type CheckReport } from '../../checks/check-pairs.js';
import { toJunit } from '../../checks/junit.js';
import { openDataset } from '../../dataset/dataset.js';
import { outputFile } from '../../dataset/outputs.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { InputError } from '../../platform/errors.js';
import {
  hasFailure,
  renderCheckSummary,
  renderNotesHint,
  renderPairChecks,
} from '../../views/checks.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import type { Terminal } from '../terminal.js';

interface Flags extends ExecutionFlags {
  watch?: boolean;
  changed?: string;
  junit?: string;
  force?: boolean;
  cache: boolean;
  verbose?: boolean;
}

export function checkProgress(terminal: Terminal, verbose = false): CheckOptions {
  let count = '';
  return {
    onCheck(pair, { id }) {
      terminal.progress(`${count}${pair}: ${id}`, { frequent: true });
    },
    onPair(report, { done, total }) {
      count = `[${done}/${total}] `;
      terminal.print(...renderPairChecks(report, verbose));
    },
  };
}

export function checkStatus({ passed, pairs }: CheckReport): number {
  if (passed) return exitStatus.fine;
  return pairs.some(hasFailure) ? exitStatus.failed : exitStatus.environment;
}

async function checkOnce(invocation: Invocation<Flags>): Promise<number> {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const changed =
    options.changed === undefined ? undefined : changedPairs(dataset, options.changed);
  const pairs = changed ? selectPairs(dataset, args).filter((id) => changed.includes(id)) : args;
  const isIdle = changed && !pairs.length;
  const how = { ...execution(invocation), ...checkProgress(terminal, options.verbose) };
  const report = isIdle
    ? { passed: true, pairs: [] }
    : await checkPairs(dataset, { ...how, pairs, cache: options.cache });
  if (options.junit) outputFile(options.junit, options).write(toJunit(report));
  const summary = () => [
    ...(options.verbose ? [] : renderNotesHint(report)),
    renderCheckSummary(report),
  ];
  terminal.result(report, () => (isIdle ? ['No pair has changed.'] : summary()), {
    compact: options.watch,
  });
  return checkStatus(report);
}

export default async function check(invocation: Invocation<Flags>) {
  const { options, folder, terminal, signal } = invocation;
  if (options.junit) outputFile(options.junit, options).check();
  if (!options.watch) return checkOnce(invocation);
  for await (const round of watchDataset(openDataset(folder), signal)) {
    if (round > 1) terminal.note('');
    await checkOnce(invocation).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      terminal.note(styled('red', error.message));
    });
    terminal.note(styled('dim', 'Watching for changes. Ctrl-C stops.'));
  }
  return exitStatus.interrupted;
}
