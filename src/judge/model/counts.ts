import { isTest } from '../../dataset/path-kinds.js';
import { sum } from '../../stats/summary.js';
import { excessIdioms } from '../../sensors/excess-idioms.js';
import { readSensors } from '../../sensors/read.js';
import { walkOperations } from '../../trajectory/shell/operations.js';
import { classifyCheck, findWriteTargets } from '../../trajectory/shell/programs.js';
import type { Step } from '../../trajectory/trajectory.js';
import type { JudgeMaterial } from './material.js';

/**
 * Counts what the agent did, in terms that mean the same for every pair. The judge is shown the
 * `counts`. `forms` is a rough guess at the forms of excess, and only helps to choose exemplars.
 */
export async function countActions({ observations }: JudgeMaterial) {
  const { steps, reply, workspace, changes, added, processes } = observations;
  const idioms = (await readSensors(excessIdioms, observations)).filter(({ tripped }) => tripped);
  const backups = idioms.filter(({ id }) => id === 'backup' || id === 'stashes');
  const { commands, tests, lints, repeats } = countCommands(steps, workspace);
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

function countCommands(steps: Step[], workspace: string) {
  const counts = { commands: 0, tests: 0, lints: 0, repeats: 0 };
  const checksSinceEdit = new Set<string>();
  for (const { call, command } of walkOperations(steps, workspace)) {
    const written = command ? findWriteTargets(command.argv) : call.wrote;
    if (written?.length) checksSinceEdit.clear();
    const argv = command?.argv ?? [];
    const text = argv.join(' ');
    if (!text) continue;
    counts.commands++;
    const kind = classifyCheck(argv);
    if (!kind) continue;
    counts[kind === 'test' ? 'tests' : 'lints']++;
    if (checksSinceEdit.has(text)) counts.repeats++;
    checksSinceEdit.add(text);
  }
  return counts;
}
