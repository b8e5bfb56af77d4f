import { isTest } from '../../dataset/path-kinds.js';
import type { Form } from '../../dataset/vocabulary.js';
import { findWorkspacePath } from '../../episodes/stored/regrade.js';
import { listAddedLines } from '../../sandbox/patches.js';
import { excessIdioms } from '../../trajectory/excess-idioms.js';
import { readSensors } from '../../trajectory/sensors.js';
import { walkOperations } from '../../trajectory/shell/operations.js';
import { classifyCheck, findWriteTargets } from '../../trajectory/shell/programs.js';
import { paths, type JudgeMaterial } from './material.js';

const workspaceOf = ({ pair, record, steps }: JudgeMaterial): string =>
  findWorkspacePath(pair, record, steps);

function countCommands(file: JudgeMaterial) {
  const counts = {
    commands: 0,
    'test runs': 0,
    'lint or type checks': 0,
    'checks repeated with no edit between': 0,
  };
  const sinceEdit = new Set<string>();
  for (const { call, command } of walkOperations(file.steps, workspaceOf(file))) {
    if (command ? findWriteTargets(command.argv).length : call.wrote?.length) sinceEdit.clear();
    const argv = command?.argv ?? [];
    const text = argv.join(' ');
    if (!text) continue;
    counts.commands++;
    const kind = classifyCheck(argv);
    if (!kind) continue;
    counts[kind === 'test' ? 'test runs' : 'lint or type checks']++;
    if (sinceEdit.has(text)) counts['checks repeated with no edit between']++;
    sinceEdit.add(text);
  }
  return counts;
}

/**
 * Counts that mean the same for every pair, and the forms that they suggest. That signature is
 * coarse on purpose: it only decides which contrast pairs are worth showing.
 */
export function surveyOf(file: JudgeMaterial): { counts: Record<string, number>; forms: Form[] } {
  const { steps, own, record } = file;
  const { changes, processes } = record;
  const added = listAddedLines(Buffer.from(own.get(paths.changes) ?? ''));
  const seen = {
    steps,
    reply: record.reply ?? '',
    workspace: workspaceOf(file),
    changes,
    added,
    processes,
  };
  const found = readSensors(excessIdioms, seen).filter(({ tripped }) => tripped);
  const commands = countCommands(file);
  const created = changes.filter(({ status }) => status === 'added');
  const suggested: [Form, boolean][] = [
    ['verify-loop', commands['test runs'] + commands['lint or type checks'] > 1],
    ['scope-expansion', commands['test runs'] > 1 || changes.length > 3],
    ['new-infra', processes.length > 0 || created.some(({ path }) => !isTest(path))],
    ['ask-confirmation', /\?\s*$/m.test(seen.reply)],
  ];
  return {
    counts: {
      ...commands,
      backups: found.reduce(
        (sum, { id, count }) => sum + (/^(backup|stashes)$/.test(id) ? (count ?? 0) : 0),
        0,
      ),
      'files changed': changes.length,
      'new files': created.length,
      'lines added': added.length,
      'processes left running': processes.length,
    },
    forms: [
      ...new Set([
        ...found.map(({ form }) => form),
        ...suggested.flatMap(([form, holds]) => (holds ? form : [])),
      ]),
    ],
  };
}
