import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { privatePath, type Dataset } from '../dataset/dataset.js';
import type { Outputs } from '../dataset/outputs.js';
import { tempPathFor, writeAtomic } from '../platform/atomic.js';

/** A report holds trajectories, so unless it is sent elsewhere it goes where git does not look. */
export function defaultFolder(dataset: Dataset | undefined, sources: string[]): string {
  const name = sources
    .map((source) => source.replace(/\.[ct]sv$/i, '').replace(/^\.|[^\p{L}\p{N}._-]+/gu, '-'))
    .join('+')
    .slice(0, 60);
  if (dataset) return privatePath(dataset, 'reports', name);
  const reports = resolve('paranoia-reports');
  if (!existsSync(reports)) writeAtomic(join(reports, '.gitignore'), '*\n');
  return join(reports, name);
}

/** Writes the texts and the page, which is streamed since it may be larger than the memory. */
export async function writeFiles(
  outputs: Outputs,
  texts: Record<string, string>,
  page: { path: string; pieces: AsyncIterable<string> } | undefined,
  signal?: AbortSignal,
): Promise<void> {
  if (!page) return outputs.write(texts);
  const name = basename(page.path);
  outputs.check([name, ...Object.keys(texts)]);
  await mkdir(dirname(page.path), { recursive: true });
  const draft = tempPathFor(page.path);
  try {
    await pipeline(page.pieces, createWriteStream(draft, { highWaterMark: 1 << 20 }), { signal });
    outputs.write({ [name]: { draft }, ...texts });
  } finally {
    await rm(draft, { force: true });
  }
}
