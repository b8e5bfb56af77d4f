// What the five commands for annotators share: review, mine code, mine holdout, label and study rate.
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Dataset } from '../dataset/dataset.js';
import { outputFile } from '../dataset/outputs.js';
import { findUserName } from '../platform/git.js';
import { plural } from '../platform/text.js';
import { flag, type CommandResult, type Invocation, type Values } from './command.js';
import { asFlag, readNamedFile } from './flags.js';

/** `--as` and `--model`, worded for a role and its work, such as "rater" and "rating". */
export const annotatorFlags = (role: string, work: string) => ({
  as: asFlag,
  model: flag('--model', `the ${role} is a model, whose ${work} never counts as a person's`),
});

export const listFlag = (what: string) =>
  flag('--list', `list ${what}, as happens with no terminal`);

type AnnotatorOptions = Values<ReturnType<typeof annotatorFlags>>;

export function identifyAnnotator({ as, model }: AnnotatorOptions, dataset?: Dataset) {
  return { reviewer: findUserName(as, dataset?.root), kind: model ? 'model' : 'person' } as const;
}

/** The full-screen queue opens only for a person at a terminal who has not asked for a list. */
export function shouldOpenScreen(invocation: Invocation<AnnotatorOptions & { list?: boolean }>) {
  const { options, terminal } = invocation;
  return terminal.isInteractive && !options.model && !options.list;
}

/** The result of `--export -`. A pipe gets the exact text; a terminal gets it with controls escaped. */
export function exportToStdout(text: string, data: object): CommandResult {
  return {
    data,
    render() {
      if (process.stdout.isTTY) return [text];
      process.stdout.write(text);
      return [];
    },
  };
}

export function exportToFile(file: string, text: string, format: 'csv' | 'jsonl', force?: boolean) {
  // Excel reads CSV as UTF-8 only if it starts with a byte-order mark.
  outputFile(file, { force }).write(format === 'csv' ? `\uFEFF${text}` : text);
}

/** Reads the file of `--import`, or stdin for `-`. `name` is what error messages call it. */
export async function readImport(file: string, hint: string, signal: AbortSignal) {
  if (file !== '-') return { name: file, bytes: readNamedFile(file, hint) };
  return { name: 'stdin', bytes: await buffer(addAbortSignal(signal, process.stdin)) };
}

export function reportImport(
  counts: Record<'added' | 'changed' | 'unchanged' | 'unfilled', number>,
  noun: string,
): CommandResult {
  const { added, changed, unchanged, unfilled } = counts;
  const summary = `${plural(added, noun)} added, ${changed} changed, ${unchanged} unchanged; ${plural(unfilled, 'unfilled row')} skipped.`;
  return { data: counts, render: () => [summary] };
}
