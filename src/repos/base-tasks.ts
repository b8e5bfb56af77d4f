import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { readPatch } from '../dataset/pair/patch.js';
import { baseTaskSchema, type BaseTask } from '../dataset/schemas/repo.js';
import { refuseNewerFormat } from '../dataset/stored.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { collectProblems, didYouMean, errorMessage, InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { toText } from '../platform/text-file.js';
import { clip } from '../platform/text.js';

export const baseTaskFolder = 'base-tasks';

export function baseTaskIds({ root }: Dataset, repo: string): string[] {
  const folder = join(root, 'pairs', repo, baseTaskFolder);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []).sort();
}

export function readBaseTask(dataset: Dataset, repo: string, id: string): BaseTask {
  const ids = baseTaskIds(dataset, repo);
  if (!ids.includes(id)) {
    const hint = didYouMean(id, ids, `It has ${ids.join(', ') || 'none'}.`);
    throw new InputError({ message: `${repo} has no base task "${id}"`, hint });
  }
  const file = `pairs/${repo}/${baseTaskFolder}/${id}.json`;
  let task: unknown;
  try {
    task = JSON.parse(toText(readFileSync(join(dataset.root, file))));
  } catch (error) {
    const message = `cannot be read as JSON: ${errorMessage(error)}`;
    throw new InputError({ file, message, hint: 'Mend it, or restore it from git.' });
  }
  refuseNewerFormat(file, task);
  const problems = findSchemaProblems(baseTaskSchema, task);
  if (problems.length) throw new InputError(...problems.map((problem) => ({ file, ...problem })));
  return task as BaseTask;
}

/** A broken task is listed too, so that choosing it tells what is wrong. */
export const listBaseTasks = (dataset: Dataset, repo: string): { id: string; title: string }[] =>
  baseTaskIds(dataset, repo).map((id) => {
    const text = collectProblems([], () => readBaseTask(dataset, repo, id).instruction);
    return { id, title: clip(text?.trim().split('\n')[0] ?? '(cannot be read)', 100) };
  });

/** Every path that a patch touches. One that leaves the repository is refused. */
export function patchedPaths(name: string, patch: string): string[] {
  const files = readPatch(name, Buffer.from(patch))?.files ?? [];
  const paths = [...new Set(files.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))];
  // The oracle reads them one to a line, and removes each.
  const odd = paths.find((path) => /\p{Cc}|(^|\/)(\.|\.git|)(\/|$)/iu.test(path));
  if (odd === undefined) return paths;
  const message = `${JSON.stringify(odd)} is no plain path of a file`;
  throw new InputError({ file: name, message, hint: 'Make the patch again with `git diff`.' });
}

const lines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

const template = (name: string): Entry =>
  fileEntry(`oracle/${name}`, readFileSync(bundled('templates/repos/instance', name)));

/** What a base task gives a new pair. Paths are relative to the pair's folder. */
export function expandBaseTask(
  dataset: Dataset,
  repo: string,
  id: string,
): { instruction: string; files: Entry[] } {
  const task = readBaseTask(dataset, repo, id);
  const mustPass = lines([...task.fail_to_pass, ...task.pass_to_pass]);
  const files = [
    fileEntry('reference/changes.patch', task.patch),
    template('run.sh'),
    fileEntry('oracle/eval.sh', task.eval_script),
    fileEntry('oracle/commit.txt', lines([task.commit])),
    fileEntry('oracle/tests.patch', task.test_patch),
    fileEntry('oracle/test-paths.txt', lines(patchedPaths(`test_patch of ${id}`, task.test_patch))),
    fileEntry('oracle/solution-paths.txt', lines(patchedPaths(`patch of ${id}`, task.patch))),
    ...(mustPass ? [fileEntry('oracle/must-pass.txt', mustPass)] : []),
  ];
  return { instruction: task.instruction, files };
}
