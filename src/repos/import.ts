// Imports a file of instances, such as SWE-bench's. A broken instance spoils none of the others.

import { readFileSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Dataset } from '../dataset/dataset.js';
import { toJson } from '../platform/atomic.js';
import {
  collectProblems,
  didYouMean,
  errorCode,
  errorMessage,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { asString, type Fields } from '../platform/json-lines.js';
import { findBinaryLine, MiB, refuseLarger, toText } from '../platform/text-file.js';
import { clip, lineAt } from '../platform/text.js';
import { refuseExistingRepo, writeRepoFolder } from './add.js';
import { baseTaskFolder, listBaseTaskIds, readBaseTask } from './base-tasks.js';
import { convertInstance } from './instance.js';

/**
 * Adds a repository and a base task for each SWE-bench, SWE-rebench, SWE-smith or SWE-Factory
 * instance in a file. Nothing is fetched. `tasks` includes those that an earlier import had made.
 */
export function importInstances(
  dataset: Dataset,
  file: string,
  { only = [] }: { only?: string[] } = {},
) {
  const imported = new Set<string>();
  const seen = new Set<string>();
  const problems: Problem[] = [];
  for (const row of readRows(file)) {
    const { line } = row;
    if ('error' in row) {
      const hint = 'Mend it, and import the file again.';
      problems.push({ file, line, message: row.error, hint });
      continue;
    }
    const name = asString(row.fields.instance_id) ?? 'instance';
    seen.add(name);
    if (only.length && !only.includes(name)) continue;
    const rowProblems: Problem[] = [];
    collectProblems(rowProblems, () => imported.add(importInstance(dataset, row.fields)));
    for (const { hint, ...problem } of rowProblems) {
      problems.push({ file, line, message: `${clip(name, 100)}: ${formatProblem(problem)}`, hint });
    }
  }
  for (const id of only.filter((id) => !seen.has(id))) {
    const hint = didYouMean(id, seen, 'Give an instance_id of this file.');
    problems.push({ file, message: `no instance "${id}"`, hint });
  }
  const tasks = [...imported].map((id) => ({ id, repo: id }));
  return { tasks, problems: problems.map(formatProblem) };
}

/** Returns the instance's id, which names both its repository and its base task. */
function importInstance(dataset: Dataset, fields: Fields): string {
  const { id, task, repoFiles } = convertInstance(fields);
  const hint = 'It was left as it is. To import this one, move that folder away.';
  if (!listBaseTaskIds(dataset, id).includes(id)) {
    refuseExistingRepo(dataset, id, hint);
    const taskFile = fileEntry(`${baseTaskFolder}/${id}.json`, toJson(task));
    writeRepoFolder(dataset, id, [...repoFiles, taskFile]);
  } else if (!isDeepStrictEqual(readBaseTask(dataset, id, id), task)) {
    throw new InputError({ message: `pairs/${id} has a different task of this name`, hint });
  }
  return id;
}

/** An instance and the line on which it starts, or what is wrong with the text on that line. */
type Row = { line: number; fields: Fields } | { line: number; error: string };

function readRows(file: string): Row[] {
  const bytes = readInstanceFile(file);
  if (bytes.subarray(0, 4).toString() === 'PAR1') {
    throw new InputError({ file, message: 'this is Parquet', hint: 'Export it as JSON Lines.' });
  }
  const hasBadBytes = Boolean(findBinaryLine(bytes));
  const text = toText(bytes).replace(/\r\n?/g, '\n');
  const rows = [...splitObjects(text)].flatMap(({ line, json }): Row[] =>
    hasBadBytes && json.includes('\uFFFD')
      ? [{ line, error: 'not UTF-8 text' }]
      : parseRows(json, line),
  );
  if (!rows.some((row) => 'fields' in row)) {
    const [first] = rows;
    const message = first && 'error' in first ? first.error : 'no instances';
    const hint = 'It takes instances such as those of SWE-bench, as a JSON list or one to a line.';
    throw new InputError({ file, line: first?.line, message, hint });
  }
  const isCutShort = text.trimStart().startsWith('[') && /[},]$/.test(text.trimEnd());
  if (isCutShort) rows.push({ line: lineAt(text, text.length), error: 'the list is cut short' });
  return rows;
}

function readInstanceFile(file: string): Buffer {
  try {
    refuseLarger(file, statSync(file).size, 500 * MiB, 'Split it, or keep the instances you need.');
    return readFileSync(file);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const message =
      errorCode(error) === 'ENOENT' ? 'no such file' : `cannot be read: ${errorMessage(error)}`;
    throw new InputError({ file, message, hint: 'Name a JSON or JSON Lines file of instances.' });
  }
}

/** Cuts text into its outermost objects, so that a JSON list and JSON Lines are read alike. */
function* splitObjects(text: string): Generator<{ line: number; json: string }> {
  let line = 1;
  let offset = 0;
  while (offset < text.length) {
    const isSeparator = /[\s[\],]/.test(text.charAt(offset));
    const end = isSeparator ? offset + 1 : findObjectEnd(text, offset);
    const piece = text.slice(offset, end);
    if (!isSeparator) yield { line, json: piece };
    line += piece.split('\n').length - 1;
    offset = end;
  }
}

/**
 * Finds the end of the object that opens at `start`. To keep a broken object from swallowing the
 * next one, a string ends with its line, and a "{" in the first column always starts a new object.
 * Text that does not open with "{" ends with its line.
 */
function findObjectEnd(text: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let offset = start; offset < text.length; offset++) {
    const character = text[offset];
    const next = text[offset + 1];
    if (character === '\n') {
      if (text[start] !== '{' || next === '{') return offset;
      isInString = false;
    } else if (character === '"') {
      isInString = !isInString;
    } else if (isInString) {
      if (character === '\\' && next !== '\n') offset++;
    } else if (character === '{') {
      depth++;
    } else if (character === '}') {
      depth--;
      if (depth === 0) return offset + 1;
    }
  }
  return text.length;
}

function parseRows(json: string, firstLine: number): Row[] {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return [{ line: firstLine, error: `not valid JSON: ${errorMessage(error)}` }];
  }
  const instances = findInstances(value);
  if (!instances.length)
    return [{ line: firstLine, error: 'not an instance: it has no instance_id' }];

  // The line of an instance inside a larger object is taken to be the next one that has its id.
  let offset = 0;
  let line = firstLine;
  return instances.map((fields) => {
    if (fields === value) return { line, fields };
    const idOffset = Math.max(offset, json.indexOf(JSON.stringify(fields.instance_id), offset));
    line += json.slice(offset, idOffset).split('\n').length - 1;
    offset = idOffset;
    return { line, fields };
  });
}

/** Instances also come keyed by their ids, or as a list in a field of a larger object. */
function findInstances(value: unknown, depth = 3): Fields[] {
  if (typeof value !== 'object' || value === null || depth < 0) return [];
  if ('instance_id' in value || 'base_commit' in value) return [value];
  return Object.values(value).flatMap((inner) => findInstances(inner, depth - 1));
}
