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
import { findBinaryLine, MiB, refuseLarger, toText } from '../platform/text-file.js';
import { clip, lineAt } from '../platform/text.js';
import { refuseTaken, writeRepo } from './add.js';
import { baseTaskFolder, baseTaskIds, readBaseTask } from './base-tasks.js';
import { readInstance } from './instance.js';

export type Fields = Record<string, unknown>;

/** One instance of a file, or what stood in its place. */
export type Row = { line: number; fields: Fields } | { line: number; broken: string };

function readBytes(file: string): Buffer {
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

/**
 * Cuts text into its outermost objects, so that a list and JSON Lines read alike and a broken
 * object spoils no other. A string ends with its line, and "{" in the first column starts afresh.
 */
function* pieces(text: string): Generator<{ line: number; text: string }> {
  let line = 1;
  for (let at = 0; at < text.length;) {
    if (/[\s[\],]/.test(text.charAt(at))) {
      if (text[at++] === '\n') line++;
      continue;
    }
    const [start, first] = [at, line];
    let depth = 0;
    let inString = false;
    for (; at < text.length; at++) {
      const character = text[at];
      if (character === '\n') {
        if (text[start] !== '{' || text[at + 1] === '{') break;
        line++;
        inString = false;
      } else if (character === '"') inString = !inString;
      else if (inString) at += Number(character === '\\' && text[at + 1] !== '\n');
      else if (character === '{') depth++;
      else if (character === '}' && --depth === 0) {
        at++;
        break;
      }
    }
    yield { line: first, text: text.slice(start, at) };
  }
}

const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** Instances also come keyed by their ids, or as a list in some field. */
const instancesIn = (value: unknown, depth = 3): Fields[] => {
  if (!isObject(value) || depth < 0) return [];
  if ('instance_id' in value || 'base_commit' in value) return [value];
  return Object.values(value).flatMap((inner) => instancesIn(inner, depth - 1));
};

export function readRows(file: string): Row[] {
  const bytes = readBytes(file);
  if (bytes.subarray(0, 4).toString() === 'PAR1') {
    throw new InputError({ file, message: 'this is Parquet', hint: 'Export it as JSON Lines.' });
  }
  const isSound = !findBinaryLine(bytes);
  const all = toText(bytes).replace(/\r\n?/g, '\n');
  const rows = [...pieces(all)].flatMap(({ line, text }): Row[] => {
    if (!isSound && text.includes('\uFFFD')) return [{ line, broken: 'not UTF-8 text' }];
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      return [{ line, broken: `not valid JSON: ${errorMessage(error)}` }];
    }
    const found = instancesIn(value);
    if (!found.length) return [{ line, broken: 'not an instance: it has no instance_id' }];
    let [offset, reached] = [0, line];
    return found.map((fields) => {
      if (fields === value) return { line, fields };
      const gap = Math.max(0, text.indexOf(JSON.stringify(fields.instance_id), offset) - offset);
      reached += lineAt(text.slice(offset), gap) - 1;
      offset += gap;
      return { line: reached, fields };
    });
  });
  const [first] = rows;
  if (!rows.some((row) => 'fields' in row)) {
    const message = first && 'broken' in first ? first.broken : 'no instances';
    const hint = 'It takes SWE-bench or SWE-Factory instances, as a JSON list or one to a line.';
    throw new InputError({ file, line: first?.line, message, hint });
  }
  const isCutShort = all.trimStart().startsWith('[') && /[},]$/.test(all.trimEnd());
  if (isCutShort) rows.push({ line: lineAt(all, all.length), broken: 'the list is cut short' });
  return rows;
}

export interface ImportedInstances {
  /** Those that an earlier import made are included. */
  tasks: { id: string; repo: string }[];
  problems: string[];
}

function importInstance(dataset: Dataset, fields: Fields): string {
  const { id, task, files } = readInstance(fields);
  const hint = 'It was left as it is. To import this one, move that folder away.';
  if (!baseTaskIds(dataset, id).includes(id)) {
    refuseTaken(dataset, id, hint);
    writeRepo(dataset, id, [...files, fileEntry(`${baseTaskFolder}/${id}.json`, toJson(task))]);
  } else if (!isDeepStrictEqual(readBaseTask(dataset, id, id), task)) {
    throw new InputError({ message: `pairs/${id} has a different task of this name`, hint });
  }
  return id;
}

/** Makes a repository and a base task of each SWE-bench or SWE-Factory instance. Fetches nothing. */
export function importInstances(
  dataset: Dataset,
  file: string,
  { only = [] }: { only?: string[] } = {},
): ImportedInstances {
  const imported = new Set<string>();
  const seen = new Set<string>();
  const problems: Problem[] = [];
  for (const row of readRows(file)) {
    const { line } = row;
    if ('broken' in row) {
      problems.push({
        file,
        line,
        message: row.broken,
        hint: 'Mend it, and import the file again.',
      });
      continue;
    }
    const name = typeof row.fields.instance_id === 'string' ? row.fields.instance_id : 'instance';
    seen.add(name);
    if (only.length && !only.includes(name)) continue;
    const own: Problem[] = [];
    collectProblems(own, () => imported.add(importInstance(dataset, row.fields)));
    for (const { hint, ...problem } of own) {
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
