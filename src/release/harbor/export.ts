// Exports pairs as a dataset for Harbor, the agent evaluation framework, with a task for each variant.

import { readdirSync, rmSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { Outputs, type OutputOptions } from '../../dataset/outputs.js';
import { viewPair } from '../../dataset/pair/view.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { Format } from '../../dataset/schemas/building-blocks.js';
import { readStored } from '../../dataset/stored.js';
import type { VariantName } from '../../dataset/variants.js';
import { chooseVariants, explainUnknownVariant } from '../../episodes/variant-choice.js';
import { tempPathFor, toJson } from '../../platform/atomic.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { isWithin } from '../../platform/locations.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { findCanary } from '../manifest.js';
import { loadPairsToExport, openIntactRelease } from '../verify.js';
import { validateImageName } from './dockerfile.js';
import { buildRepoEnvironment } from './environment.js';
import {
  buildTaskFiles,
  digestTask,
  formatTomlTable,
  taskNamePattern,
  toHarborName,
  toPackageName,
  toTaskName,
  type TaskOptions,
} from './task.js';

export interface HarborExportOptions
  extends TaskOptions, Pick<OutputOptions, 'force'>, ProgressOptions {
  /** Ids or globs. By default every pair is exported. */
  pairs?: string[];
  /** Names or kinds, as for a run. By default every variant of one turn is exported. */
  variants?: string[];
  /** By default the pairs are exported as they are now. */
  release?: string;
}

export type HarborExport = Awaited<ReturnType<typeof exportHarbor>>;

/** This file says which variant each task is, since the tasks' names do not. */
const indexFile = 'paranoia-harbor.json';

const exportedTaskSchema = Type.Object({
  name: Type.String({ pattern: taskNamePattern }),
  pair: Type.String(),
  variant: Type.String(),
  content_hash: Type.String(),
  digest: Type.String(),
});
type ExportedTask = Static<typeof exportedTaskSchema>;

const indexSchema = Type.Object({ format: Format, tasks: Type.Array(exportedTaskSchema) });

/**
 * Harbor's tasks of several steps leave it to each job whether the agent remembers an earlier step,
 * so they cannot promise the one conversation that a variant of several turns measures.
 */
const hasOneTurn = (pair: Pair, variant: VariantName): boolean =>
  !viewPair(pair, variant).standsFor?.earlierRequests.length;

/**
 * Writes each variant of one turn as a Harbor task, and names the others in `left_out`. The tasks
 * of an earlier export in the same folder are replaced once all the new ones have been made.
 * Anything else there, such as jobs, is left alone.
 */
export async function exportHarbor(
  dataset: Dataset,
  dir: string,
  options: HarborExportOptions = {},
) {
  const folder = resolve(dir);
  const oldTasks = readOldTasks(dataset, folder);
  const outputs = new Outputs(folder, 'export', options);
  outputs.check([...oldTasks.map(({ name }) => `${name}/`), indexFile, 'dataset.toml']);
  if (options.baseImage !== undefined) validateImageName(options.baseImage);

  const release =
    options.release === undefined ? undefined : openIntactRelease(dataset, options.release);
  const source = release?.frozen ?? dataset;
  const canary = options.canary ?? release?.manifest.canary ?? findCanary(dataset);
  const pairs = loadPairsToExport(source, options.pairs);
  const words = options.variants?.length ? options.variants : ['all'];
  const unknown = explainUnknownVariant(pairs, words);
  if (unknown) throw unknown;
  const chosen = pairs.flatMap((pair) =>
    chooseVariants(pair, words).map((variant) => ({ pair, variant })),
  );
  const exported = chosen.filter(({ pair, variant }) => hasOneTurn(pair, variant));
  if (!exported.length) {
    const hint = '`paranoia run` plays them.';
    throw new InputError({
      message: 'variants of several turns cannot be exported to Harbor',
      hint,
    });
  }
  const left_out = chosen
    .filter(({ pair, variant }) => !hasOneTurn(pair, variant))
    .map(({ pair, variant }) => `${pair.id}/${variant}`);
  const tempFolder = tempPathFor(folder);
  try {
    const tasks = await writeTasks(source, tempFolder, exported, { ...options, canary });
    const dropped = oldTasks.filter(({ name }) => !tasks.some((task) => task.name === name));
    // The index is written before the tasks, so that an interrupted export can be run again.
    outputs.write({
      ...Object.fromEntries(dropped.map(({ name }) => [`${name}/`, null])),
      [indexFile]: toJson({ format: 1, tasks }),
      ...Object.fromEntries(
        tasks.map(({ name }) => [`${name}/`, { draft: join(tempFolder, name) }]),
      ),
      'dataset.toml': formatDatasetToml(source, tasks, canary),
    });
    return { folder, tasks, left_out };
  } finally {
    rmSync(tempFolder, { recursive: true, force: true });
  }
}

/** Lists the tasks of an earlier export in `folder`. A folder that holds no export must be empty. */
function readOldTasks(dataset: Dataset, folder: string): ExportedTask[] {
  const hint = 'Name a new or empty folder.';
  if (isWithin(join(dataset.root, 'pairs'), folder)) {
    throw new InputError({ file: folder, message: 'it lies among the pairs', hint });
  }
  const stat = statSync(folder, { throwIfNoEntry: false });
  const isEmpty = () => readdirSync(folder).every((name) => name.includes('.paranoia.json'));
  if (!stat || (stat.isDirectory() && isEmpty())) return [];
  const index = readStored(join(folder, indexFile), indexSchema, hint);
  if (index) return index.tasks;
  throw new InputError({ file: folder, message: 'it exists, and is no Harbor export', hint });
}

/** Writes the tasks into `folder`, and returns their entries for the index. */
async function writeTasks(
  dataset: Dataset,
  folder: string,
  variants: { pair: Pair; variant: VariantName }[],
  options: HarborExportOptions,
): Promise<ExportedTask[]> {
  const tasks: ExportedTask[] = [];
  const { limits } = dataset;
  for (const [repo, inRepo] of groupBy(variants, ({ pair }) => pair.repo)) {
    const repoFiles = await buildRepoEnvironment(repo, { ...options, limits });
    for (const [pair, own] of groupBy(inRepo, (each) => each.pair)) {
      options.onStep?.(`exporting ${pair.id}`);
      for (const { variant } of own) {
        options.signal?.throwIfAborted();
        const name = toTaskName(pair, variant);
        const files = [...repoFiles, ...(await buildTaskFiles(dataset, pair, variant, options))];
        for (const { path, content, mode } of files) {
          await mkdir(dirname(join(folder, name, path)), { recursive: true });
          await writeFile(join(folder, name, path), content, { mode });
        }
        const digest = digestTask(files);
        tasks.push({ name, pair: pair.id, variant, content_hash: pair.hash, digest });
      }
    }
  }
  return tasks;
}

const formatDatasetToml = (dataset: Dataset, tasks: ExportedTask[], canary = ''): string =>
  [
    formatTomlTable('', { schema_version: '1.0' }),
    formatTomlTable('[dataset]', {
      name: toPackageName(dataset, toHarborName(dataset.config.name)),
      description: `Task pairs that measure needless defensive work. ${canary}`.trim(),
    }),
    ...tasks.map(({ name, digest }) =>
      formatTomlTable('[[tasks]]', { name: toPackageName(dataset, name), digest }),
    ),
  ].join('\n');
