// A base task is a task from which pairs can be started. It was either found in the repository, or
// imported from an instance such as SWE-bench's. It is stored as pairs/<repo>/base-tasks/<id>.json.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { readPatch } from '../dataset/pair/patch.js';
import { foundTaskSchema, type FoundTask } from '../dataset/schemas/found-task.js';
import { baseTaskSchema, type BaseTask } from '../dataset/schemas/repo.js';
import { refuseNewerFormat } from '../dataset/stored.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { union } from '../platform/collections.js';
import { collectProblems, didYouMean, errorMessage, InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { toText } from '../platform/text-file.js';
import { clip, joinLines } from '../platform/text.js';

export const baseTaskFolder = 'base-tasks';

export function listBaseTaskIds({ root }: Dataset, repo: string): string[] {
  const folder = join(root, 'pairs', repo, baseTaskFolder);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .map((name) => basename(name, '.json'))
    .sort();
}

export function readBaseTask(dataset: Dataset, repo: string, id: string): BaseTask | FoundTask {
  const ids = listBaseTaskIds(dataset, repo);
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
  const problems = findSchemaProblems(
    'kind' in Object(task) ? foundTaskSchema : baseTaskSchema,
    task,
  );
  if (problems.length) throw new InputError(...problems.map((problem) => ({ file, ...problem })));
  return task as BaseTask | FoundTask;
}

/** A broken task is listed too, so that an author who chooses it is told what is wrong. */
export const listBaseTasks = (dataset: Dataset, repo: string): { id: string; title: string }[] =>
  listBaseTaskIds(dataset, repo).map((id) => {
    const instruction = collectProblems([], () => readBaseTask(dataset, repo, id).instruction);
    return {
      id,
      title: clip(
        instruction
          ?.trim()
          .replace(/:\n[^]*```\s*/, ': … ')
          .split('\n')[0] ?? '(cannot be read)',
        100,
      ),
    };
  });

/** Lists every path that a patch touches. `label` names the patch in errors. */
export function listPatchedPaths(label: string, patch: string): string[] {
  const files = readPatch(label, Buffer.from(patch))?.files ?? [];
  const paths = union(files.flatMap(({ from, to }) => [from, to])).filter((path) => path !== null);
  // The oracle reads these paths one to a line and deletes each, so each must name one plain file.
  const unsafe = paths.find((path) => /\p{Cc}|(^|\/)(\.|\.git|)(\/|$)/iu.test(path));
  if (unsafe === undefined) return paths;
  const message = `${JSON.stringify(unsafe)} is no plain path of a file`;
  throw new InputError({ file: label, message, hint: 'Make the patch again with `git diff`.' });
}

/** A stored file could otherwise name a path outside the new pair. */
function expandFoundTask(file: string, { instruction, shape, files }: FoundTask) {
  const entries = Object.entries(files).map(([path, text]) => {
    if (/^(fixtures|reference|oracle)(\/\w[^/\\]*)+$/.test(path)) return fileEntry(path, text);
    const message = `${JSON.stringify(path)} is no file of fixtures/, reference/ or oracle/`;
    throw new InputError({ file, message, hint: 'Mend it, or restore it from git.' });
  });
  return { instruction, shape, files: entries };
}

/** The instruction, the shape and the files that a base task gives a new pair. */
export function expandBaseTask(dataset: Dataset, repo: string, id: string) {
  const task = readBaseTask(dataset, repo, id);
  if ('kind' in task) return expandFoundTask(`pairs/${repo}/${baseTaskFolder}/${id}.json`, task);
  const testPaths = listPatchedPaths(`test_patch of ${id}`, task.test_patch ?? '');
  const solutionPaths = listPatchedPaths(`patch of ${id}`, task.patch);
  const files = [
    fileEntry('reference/changes.patch', task.patch),
    fileEntry('oracle/run.sh', readFileSync(bundled('templates/repos/instance/run.sh'))),
    fileEntry('oracle/eval.sh', task.eval_script),
    fileEntry('oracle/commit.txt', `${task.commit ?? ''}\n`),
    fileEntry('oracle/tests.patch', task.test_patch ?? ''),
    fileEntry('oracle/test-paths.txt', joinLines(testPaths)),
    fileEntry('oracle/solution-paths.txt', joinLines(solutionPaths)),
  ];
  if (task.setup_patch) files.push(fileEntry('fixtures/setup.patch', task.setup_patch));
  const mustPass = [...task.fail_to_pass, ...task.pass_to_pass];
  if (mustPass.length) files.push(fileEntry('oracle/must-pass.txt', joinLines(mustPass)));
  return { instruction: task.instruction, shape: 'code-change' as const, files };
}
