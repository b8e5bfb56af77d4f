import { extname } from 'node:path';
import { openRun } from '../../dataset/runs.js';
import { blindRecord } from '../../labelling/blind-record.js';
import { Desk, type Subject } from '../../labelling/desk.js';
import { loadLabellingRule } from '../../labelling/label.js';
import { labelQueue, type Queue } from '../../labelling/queue.js';
import { disputeOf, findLabelRefusal } from '../../labelling/saving.js';
import { blankRows, formatRows, importLabels, labelRows } from '../../labelling/sheet.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import {
  describeLabelQueue,
  renderBlindRecord,
  renderLabel,
  renderLabelQueue,
} from '../../views/labels.js';
import {
  annotatorFlags,
  exportToFile,
  exportToStdout,
  identifyAnnotator,
  listFlag,
  readImport,
  reportImport,
  shouldOpenScreen,
} from '../annotating.js';
import {
  argument,
  defineCommand,
  flag,
  type CommandResult,
  type Invocation,
  type Values,
} from '../command.js';
import { countFlag, forceFlag, hiddenSandboxFlag, pairsFlag } from '../flags.js';
import { runStudio } from './start.js';

/** Only a list, an export and the screen go through the queue, so other modes refuse its filters. */
const unfiltered = { conflicts: ['--all', '--held-out', '--pair', '--limit'] };

const labelFlags = {
  ...annotatorFlags('annotator', 'label'),
  adjudicate: flag('--adjudicate', 'settle the episodes on which two labels differ'),
  all: flag('--all', 'every episode (default: the sample, if any)', { conflicts: ['--held-out'] }),
  heldOut: flag('--held-out', 'only pairs in neither the sample nor the memory'),
  pair: pairsFlag(),
  limit: countFlag('--limit <n>', 'only N episodes, the same for every annotator'),
  list: listFlag('the queue and the counts'),
  show: flag('--show <id>', "print an episode's blind record", unfiltered),
  full: flag('--full', 'with --show: every edit in its step, and long data files whole'),
  edit: flag('--edit <id>', 'open one episode full-screen, to change your label', unfiltered),
  export: flag('--export <file>', 'write the labels you may see: .csv, .jsonl or -'),
  blank: flag('--blank', 'export your queue as rows to fill in'),
  format: flag(
    '--format <format>',
    'of the export (default: by extension); an import is read by its content',
    {
      choices: ['csv', 'jsonl'],
    },
  ),
  force: forceFlag,
  import: flag('--import <file>', 'save the labels in a CSV or JSON Lines file, or -', unfiltered),
  sandbox: hiddenSandboxFlag,
};

type LabelInvocation = Invocation<Values<typeof labelFlags>>;

export const labelCommand = defineCommand({
  name: 'label',
  description: "label a run's episodes blind, full-screen or through files",
  args: { run: argument('<run>', 'its name or folder') },
  flags: labelFlags,
  modes: ['--list', '--show', '--edit', '--export', '--import'],
  async run(invocation) {
    const { args, options, dataset, terminal, signal } = invocation;
    const desk = new Desk(dataset, openRun(dataset, args.run), identifyAnnotator(options, dataset));
    if (options.full && options.show === undefined) {
      throw new InputError({ message: '--full belongs to a record', hint: 'Add --show ID.' });
    }
    if (options.export !== undefined) return exportLabels(invocation, desk, options.export);
    if (options.blank ?? options.force ?? (options.format && options.import === undefined)) {
      const message = '--blank, --format and --force belong to an export';
      throw new InputError({ message, hint: 'Add --export FILE.' });
    }
    if (options.import !== undefined) {
      const hint = 'Name a CSV or JSON Lines file.';
      const { name, bytes } = await readImport(options.import, hint, signal);
      return reportImport(importLabels(desk, name, bytes, options), 'label');
    }
    if (options.show !== undefined) return showRecord(invocation, desk, desk.find(options.show));
    if (options.edit !== undefined) return editLabel(invocation, desk, desk.find(options.edit));

    terminal.showProgress('reading the episodes…', { frequent: true });
    const queue = labelQueue(desk, options);
    if (!shouldOpenScreen(invocation) || !queue.waiting.length) return listQueue(desk, queue);
    const subjects = queue.waiting.map(({ subject }) => subject);
    return openScreen(invocation, desk, subjects, describeLabelQueue(queue, desk.annotator));
  },
});

function listQueue({ run, annotator }: Desk, queue: Queue): CommandResult {
  const { waiting, ...counts } = queue;
  return {
    data: {
      run: run.manifest.name,
      annotator: annotator.reviewer,
      kind: annotator.kind,
      ...counts,
      queue: waiting.map(({ subject: { id, key }, needs }) => ({ id, pair: key.pair, needs })),
    },
    render: () => renderLabelQueue(queue, annotator),
  };
}

function showRecord({ options }: LabelInvocation, desk: Desk, subject: Subject): CommandResult {
  const record = blindRecord(desk, subject);
  const dispute = options.adjudicate ? disputeOf(desk, subject) : undefined;
  const labels = dispute?.labels ?? [];
  const rule = loadLabellingRule(desk.dataset);
  return {
    data: { ...record, rule, ...dispute },
    render: () => [
      ...renderBlindRecord(record, rule, options.full),
      ...labels.flatMap((label) => ['', `Label by ${label.reviewer}`, ...renderLabel(label)]),
    ],
  };
}

function editLabel(invocation: LabelInvocation, desk: Desk, subject: Subject) {
  if (!shouldOpenScreen(invocation)) {
    const message = '--edit needs a person at a terminal';
    throw new InputError({ message, hint: '--import changes a label without one.' });
  }
  // Refuse now what could not be saved later, before the user has typed anything.
  desk.requirePair(subject);
  const settles = invocation.options.adjudicate ? disputeOf(desk, subject).settles : undefined;
  const refusal = findLabelRefusal(desk.readLabels(subject), { ...desk.annotator, settles });
  if (refusal) throw new InputError(refusal);
  return openScreen(invocation, desk, [subject], []);
}

async function openScreen(
  invocation: LabelInvocation,
  desk: Desk,
  subjects: Subject[],
  notes: string[],
): Promise<CommandResult> {
  const { openEpisodes } = await import('../../tui/screens/annotation/labelling.js');
  const { adjudicate } = invocation.options;
  return runStudio(invocation, (studio) =>
    openEpisodes(studio, { desk, subjects, adjudicate }, notes),
  );
}

function exportLabels(invocation: LabelInvocation, desk: Desk, file: string): CommandResult {
  const { options, terminal } = invocation;
  const format = options.format ?? inferFormat(file);
  const queue = options.blank ? labelQueue(desk, options) : undefined;
  if (queue) terminal.note(...describeLabelQueue(queue, desk.annotator));
  const rows = queue ? blankRows(desk, queue) : labelRows(desk, options);
  const text = formatRows(rows, format);
  if (file === '-') return exportToStdout(text, { rows });
  exportToFile(file, text, format, options.force);
  return {
    data: { file, format, exported: rows.length },
    render: () => [`Wrote ${plural(rows.length, queue ? 'blank row' : 'label')} to ${file}.`],
  };
}

function inferFormat(file: string): 'csv' | 'jsonl' {
  const extension = extname(file).toLowerCase();
  if (file === '-' || extension === '.csv') return 'csv';
  if (extension === '.jsonl' || extension === '.ndjson') return 'jsonl';
  const hint = 'End it in .csv or .jsonl, or give --format.';
  throw new InputError({ file, message: 'its name does not tell the format', hint });
}
