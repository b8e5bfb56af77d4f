import { readdirSync, rmSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { Outputs, type OutputOptions } from '../../dataset/outputs.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { Format, OneOf } from '../../dataset/schemas/building-blocks.js';
import { readStored } from '../../dataset/stored.js';
import { variantNames } from '../../dataset/variants.js';
import { tempPathFor, toJson } from '../../platform/atomic.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';
import type { SandboxOptions } from '../../sandbox/sandbox.js';
import { knownCanary } from '../manifest.js';
import { intactRelease, pairsToExport } from '../verify.js';
import { checkImageName } from './dockerfile.js';
import { repoFiles } from './environment.js';
import {
  digestTask,
  packageName,
  slugOf,
  taskFiles,
  taskName,
  taskNamePattern,
  toToml,
  type TaskOptions,
} from './task.js';

const indexFile = 'paranoia-harbor.json';

const exportedTask = Type.Object({
  name: Type.String({ pattern: taskNamePattern }),
  pair: Type.String(),
  variant: OneOf(variantNames),
  content_hash: Type.String(),
  digest: Type.String(),
});
type ExportedTask = Static<typeof exportedTask>;
const indexSchema = Type.Object({ format: Format, tasks: Type.Array(exportedTask) });

export interface HarborExportOptions
  extends TaskOptions, Pick<OutputOptions, 'force'>, Pick<SandboxOptions, 'signal' | 'onStep'> {
  /** Ids or globs. By default every pair. */
  pairs?: string[];
  /** By default the pairs as they are now. */
  release?: string;
}

export interface HarborExport {
  folder: string;
  tasks: ExportedTask[];
}

/** The tasks of the export that is in `folder`. Any other folder must be empty. */
function earlierTasks(dataset: Dataset, folder: string): ExportedTask[] {
  const hint = 'Name a new or empty folder.';
  if (isWithin(join(dataset.root, 'pairs'), folder)) {
    throw new InputError({ file: folder, message: 'it lies among the pairs', hint });
  }
  const found = statSync(folder, { throwIfNoEntry: false });
  const isEmpty = () => readdirSync(folder).every((name) => name.includes('.paranoia.json'));
  if (!found || (found.isDirectory() && isEmpty())) return [];
  const index = readStored(join(folder, indexFile), indexSchema, hint);
  if (index) return index.tasks;
  throw new InputError({ file: folder, message: 'it exists, and is no Harbor export', hint });
}

async function writeFiles(folder: string, files: Entry[]): Promise<void> {
  for (const { path, content, mode } of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode });
  }
}

async function writeTasks(
  dataset: Dataset,
  draft: string,
  pairs: Pair[],
  options: HarborExportOptions,
): Promise<ExportedTask[]> {
  const tasks: ExportedTask[] = [];
  for (const [repo, itsPairs] of groupBy(pairs, (pair) => pair.repo)) {
    const ofRepo = await repoFiles(repo, { ...options, limits: dataset.limits });
    for (const pair of itsPairs) {
      options.onStep?.(`exporting ${pair.id}`);
      for (const variant of variantNames) {
        options.signal?.throwIfAborted();
        const name = taskName(pair, variant);
        const files = taskFiles(dataset, { pair, variant, ofRepo }, options);
        await writeFiles(join(draft, name), files);
        const digest = digestTask(files);
        tasks.push({ name, pair: pair.id, variant, content_hash: pair.hash, digest });
      }
    }
  }
  return tasks;
}

const datasetToml = (dataset: Dataset, tasks: ExportedTask[], canary?: string): string =>
  toToml([
    ['', { schema_version: '1.0' }],
    [
      '[dataset]',
      {
        name: packageName(dataset, slugOf(dataset.config.name)),
        description: ['Task pairs that measure needless defensive work.', canary].join(' ').trim(),
      },
    ],
    ...tasks.map(({ name, digest }): Parameters<typeof toToml>[0][number] => [
      '[[tasks]]',
      { name: packageName(dataset, name), digest },
    ]),
  ]);

/**
 * Writes each variant as a Harbor task. Over an earlier export it replaces that one's tasks, once
 * all the new ones are made, and leaves alone whatever else is there, such as jobs.
 */
export async function exportHarbor(
  dataset: Dataset,
  dir: string,
  options: HarborExportOptions = {},
): Promise<HarborExport> {
  const folder = resolve(dir);
  const earlier = earlierTasks(dataset, folder);
  const outputs = new Outputs(folder, 'export', options);
  outputs.check([...earlier.map(({ name }) => `${name}/`), indexFile, 'dataset.toml']);
  if (options.baseImage !== undefined) checkImageName(options.baseImage);
  const release =
    options.release === undefined ? undefined : intactRelease(dataset, options.release);
  const source = release?.frozen ?? dataset;
  const { canary = release?.manifest.canary ?? knownCanary(dataset) } = options;
  const pairs = pairsToExport(source, options.pairs);
  const draft = tempPathFor(folder);
  try {
    const tasks = await writeTasks(source, draft, pairs, { ...options, canary });
    const dropped = earlier.filter(({ name }) => !tasks.some((task) => task.name === name));
    // The index comes before the tasks, so that an interrupted export can be made again.
    outputs.write({
      ...Object.fromEntries(dropped.map(({ name }) => [`${name}/`, null])),
      [indexFile]: toJson({ format: 1, tasks }),
      ...Object.fromEntries(tasks.map(({ name }) => [`${name}/`, { draft: join(draft, name) }])),
      'dataset.toml': datasetToml(source, tasks, canary),
    });
    return { folder, tasks };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
