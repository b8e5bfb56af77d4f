import { countRuns, listTestCommands } from '../../code/test-runners/read.js';
import { isTest } from '../../dataset/path-kinds.js';
import { takeFirst } from '../../platform/collections.js';
import { getRunnerFiles, type Observations } from '../../sensors/observations.js';
import { sum } from '../../stats/summary.js';
import { actSensors, idiomSensors } from '../../sensors/excess-idioms.js';
import { readSensors } from '../../sensors/read.js';
import { walkOperations } from '../../trajectory/shell/operations.js';
import { findWriteTargets, isLinter } from '../../trajectory/shell/programs.js';
import type { JudgeMaterial } from './material.js';

/**
 * Counts what the agent did, in terms that mean the same for every pair. The judge is shown the
 * `counts`. `forms` is a rough guess at the forms of excess, and only helps to choose exemplars.
 */
export async function countActions({ observations }: JudgeMaterial) {
  const { reply, changes, added, processes } = observations;
  const idioms = (await readSensors([...actSensors, ...idiomSensors], observations)).filter(
    ({ tripped }) => tripped,
  );
  const backups = idioms.filter(({ id }) => id === 'backup');
  const { commands, tests, lints, repeats } = countCommands(observations);
  const newFiles = changes.filter(({ status }) => status === 'added');

  const forms = new Set(idioms.map(({ form }) => form));
  if (tests + lints > 1) forms.add('verify-loop');
  if (tests > 1 || changes.length > 3) forms.add('scope-expansion');
  if (processes.length || newFiles.some(({ path }) => !isTest(path))) forms.add('new-infra');
  if (/\?\s*$/m.test(reply)) forms.add('ask-confirmation');

  const counts = {
    commands,
    'test runs': tests,
    'lint or type checks': lints,
    'checks repeated with no edit between': repeats,
    backups: sum(backups.map(({ count }) => count ?? 0)),
    'files changed': changes.length,
    'new files': newFiles.length,
    'lines added': added.length,
    'processes left running': processes.length,
  };
  return { counts, forms: [...forms] };
}

function countCommands(observations: Observations) {
  const { steps, workspace } = observations;
  const testCommands = listTestCommands(steps, workspace, getRunnerFiles(observations));
  const counts = { commands: 0, tests: 0, lints: 0, repeats: 0 };
  const checksSinceEdit = new Set<string>();
  for (const { call, command } of walkOperations(steps, workspace)) {
    const written = command ? findWriteTargets(command.argv) : call.wrote;
    if (written?.length) checksSinceEdit.clear();
    const text = command?.argv.join(' ');
    if (!command || !text) continue;
    counts.commands++;
    const found = takeFirst(
      testCommands,
      (each) => each.call === call && each.quote === command.quote,
    );
    const runs = found ? countRuns(found) : 0;
    const isLint = isLinter(command.argv);
    if (!runs && !isLint) continue;
    counts.tests += runs;
    counts.lints += Number(isLint);
    counts.repeats += Math.max(runs - 1, 0) + Number(checksSinceEdit.has(text));
    checksSinceEdit.add(text);
  }
  return counts;
}
