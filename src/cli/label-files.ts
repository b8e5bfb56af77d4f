import { extname } from 'node:path';
import { outputFile } from '../dataset/outputs.js';
import type { Desk } from '../labelling/desk.js';
import { labelQueue, type QueueOptions } from '../labelling/queue.js';
import { blankRows, formatRows, importLabels, labelRows } from '../labelling/sheet.js';
import { InputError } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { describeLabelQueue } from '../views/labels.js';
import { givenInput } from './given-file.js';
import { exitStatus, type Invocation } from './invocation.js';

export interface ExportFlags extends QueueOptions {
  blank?: boolean;
  format?: 'csv' | 'jsonl';
  force?: boolean;
}

function formatOf(file: string): 'csv' | 'jsonl' {
  const extension = extname(file).toLowerCase();
  if (file === '-' || extension === '.csv') return 'csv';
  if (extension === '.jsonl' || extension === '.ndjson') return 'jsonl';
  const hint = 'End it in .csv or .jsonl, or give --format.';
  throw new InputError({ file, message: 'its name does not tell the format', hint });
}

export function exportFile(
  { options, terminal }: Invocation<ExportFlags>,
  desk: Desk,
  file: string,
): number {
  const format = options.format ?? formatOf(file);
  const queue = options.blank ? labelQueue(desk, options) : undefined;
  if (queue) terminal.note(...describeLabelQueue(queue, desk.annotator));
  const rows = queue ? blankRows(desk, queue) : labelRows(desk, options);
  const text = formatRows(rows, format);
  if (file === '-') {
    // A pipe gets the exact text. A terminal gets its control characters made visible.
    terminal.result({ rows }, () => {
      if (process.stdout.isTTY) return [text];
      process.stdout.write(text);
      return [];
    });
    return exitStatus.fine;
  }
  // Without the byte-order mark, Excel does not take CSV for UTF-8.
  outputFile(file, options).write(format === 'csv' ? `\uFEFF${text}` : text);
  terminal.result({ file, format, exported: rows.length }, () => [
    `Wrote ${plural(rows.length, queue ? 'blank row' : 'label')} to ${file}.`,
  ]);
  return exitStatus.fine;
}

export async function importFile(
  { options, terminal, signal }: Invocation<QueueOptions>,
  desk: Desk,
  file: string,
): Promise<number> {
  const { name, bytes } = await givenInput(file, 'Name a CSV or JSON Lines file.', signal);
  const report = importLabels(desk, name, bytes, options);
  const { added, changed, unchanged, unfilled } = report;
  terminal.result(report, () => [
    `${plural(added, 'label')} added, ${changed} changed, ${unchanged} unchanged; ${plural(unfilled, 'unfilled row')} skipped.`,
  ]);
  return exitStatus.fine;
}
