import { isDeepStrictEqual } from 'node:util';
import type { Dataset } from '../dataset/dataset.js';
import { toJson } from '../platform/atomic.js';
import {
  collectProblems,
  didYouMean,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { clip } from '../platform/text.js';
import { baseTaskFolder, baseTaskIds, readBaseTask } from './base-tasks.js';
import { readRows, type Fields } from './instance-file.js';
import { readInstance } from './instance.js';
import { refuseTaken, writeRepo } from './write-repo.js';

export interface Imported {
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
): Imported {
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
