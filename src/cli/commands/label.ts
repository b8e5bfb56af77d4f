import { openDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { blindRecord } from '../../labelling/blind-record.js';
import { Desk, type Subject } from '../../labelling/desk.js';
import { labellingRule } from '../../labelling/label.js';
import { labelQueue, type Queue, type QueueOptions } from '../../labelling/queue.js';
import { disputeOf, findLabelRefusal } from '../../labelling/saving.js';
import { InputError } from '../../platform/errors.js';
import { findUserName } from '../../platform/git.js';
import {
  describeLabelQueue,
  renderBlindRecord,
  renderLabel,
  renderLabelQueue,
} from '../../views/labels.js';
import { exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { exportFile, importFile, type ExportFlags } from '../label-files.js';

interface Flags extends ExecutionFlags, QueueOptions, ExportFlags {
  as?: string;
  model?: boolean;
  list?: boolean;
  show?: string;
  edit?: string;
  export?: string;
  import?: string;
}

function list({ terminal }: Invocation<Flags>, { run, annotator }: Desk, queue: Queue): number {
  const { waiting, ...rest } = queue;
  const data = {
    run: run.manifest.name,
    annotator: annotator.reviewer,
    kind: annotator.kind,
    ...rest,
    queue: waiting.map(({ subject, needs }) => ({ id: subject.id, pair: subject.key.pair, needs })),
  };
  terminal.result(data, () => renderLabelQueue(queue, annotator));
  return exitStatus.fine;
}

function show({ options, terminal }: Invocation<Flags>, desk: Desk, subject: Subject): number {
  const record = blindRecord(desk, subject);
  const dispute = options.adjudicate ? disputeOf(desk, subject) : undefined;
  terminal.result({ ...record, rule: labellingRule, ...dispute }, () => [
    ...renderBlindRecord(record),
    ...(dispute?.labels.flatMap((label) => [
      '',
      `Label by ${label.reviewer}`,
      ...renderLabel(label),
    ]) ?? []),
  ]);
  return exitStatus.fine;
}

async function open(
  invocation: Invocation<Flags>,
  desk: Desk,
  subjects: Subject[],
  notes: string[],
) {
  const [{ default: studio }, { openEpisodes }] = await Promise.all([
    import('./studio.js'),
    import('../../tui/screens/annotation/labelling.js'),
  ]);
  const { adjudicate } = invocation.options;
  return studio(invocation, (opened) =>
    openEpisodes(opened, { desk, subjects, adjudicate }, notes),
  );
}

function edit(invocation: Invocation<Flags>, desk: Desk, subject: Subject): Promise<number> {
  const { options, terminal } = invocation;
  if (options.model || !terminal.isInteractive) {
    const message = '--edit needs a person at a terminal';
    throw new InputError({ message, hint: '--import changes a label without one.' });
  }
  desk.requirePair(subject);
  const settles = options.adjudicate ? disputeOf(desk, subject).settles : undefined;
  const refused = findLabelRefusal(desk.readLabels(subject), { ...desk.annotator, settles });
  if (refused) throw new InputError(refused);
  return open(invocation, desk, [subject], []);
}

export default function label(invocation: Invocation<Flags>): number | Promise<number> {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const desk = new Desk(dataset, openRun(dataset, args[0] ?? ''), {
    reviewer: findUserName(options.as, dataset.root),
    kind: options.model ? 'model' : 'person',
  });
  if (options.export !== undefined) return exportFile(invocation, desk, options.export);
  if (options.blank ?? options.format ?? options.force) {
    const message = '--blank, --format and --force belong to an export';
    throw new InputError({ message, hint: 'Add --export FILE.' });
  }
  if (options.import !== undefined) return importFile(invocation, desk, options.import);
  if (options.show !== undefined) return show(invocation, desk, desk.find(options.show));
  if (options.edit !== undefined) return edit(invocation, desk, desk.find(options.edit));
  terminal.progress('reading the episodes…', { frequent: true });
  const queue = labelQueue(desk, options);
  terminal.clearProgress();
  const subjects = queue.waiting.map(({ subject }) => subject);
  return options.list || options.model || !terminal.isInteractive || !subjects.length
    ? list(invocation, desk, queue)
    : open(invocation, desk, subjects, describeLabelQueue(queue, desk.annotator));
}
