import { posix } from 'node:path';
import { perDataset, type Dataset } from '../dataset/dataset.js';
import { readPairFolder } from '../dataset/pair-folder.js';
import { tryLoadPair } from '../dataset/pair.js';
import { loadRepo } from '../dataset/repo.js';
import { taxonomyFolder } from '../dataset/taxonomy.js';
import { Cache } from '../platform/cache.js';
import { collectProblems } from '../platform/errors.js';
import { readTree } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { sizeLimits } from '../platform/text-file.js';
import { checkPair, type OnCheck, type PairReport } from './check-pair.js';
import type { Bench } from './context.js';
import { recordOutcome } from './standing.js';

const passes = new Cache<PairReport | undefined>('checks');

const taxonomyHash = perDataset((dataset) => {
  const file = taxonomyFolder(dataset);
  return hashJson(readTree(file, { file, limit: sizeLimits.source, skip: () => false }));
});

/** Everything that a pair's report rests on, read but not parsed. */
async function inputsOf(dataset: Dataset, id: string, { sandboxes }: Bench) {
  const read = collectProblems([], () => ({
    repo: loadRepo(dataset, posix.dirname(id)),
    files: hashJson([readPairFolder(dataset.root, id).files, taxonomyHash(dataset)]),
  }));
  const base = read && (await sandboxes.base(read.repo).catch(() => undefined));
  if (!base) return undefined;
  const { repo, files } = read;
  return { repo, key: hashJson([id, files, repo.hash, repo.spec.noise, base.key, dataset.limits]) };
}

/** A pair that passed, and of which no byte has changed, is not even parsed: that is most of the cost. */
export async function checkUnlessUnchanged(
  dataset: Dataset,
  id: string,
  bench: Bench,
  onCheck?: OnCheck,
): Promise<PairReport> {
  const inputs = await inputsOf(dataset, id, bench);
  const known = inputs && bench.useCache ? passes.get(inputs.key) : undefined;
  if (inputs && known?.content_hash) {
    recordOutcome({ hash: known.content_hash, repo: inputs.repo }, true);
    return { ...known, cached: true, seconds: 0 };
  }
  const { isLasting, ...report } = await checkPair(tryLoadPair(dataset, id), bench, onCheck);
  // It may have been edited meanwhile.
  if (inputs && inputs.key === (await inputsOf(dataset, id, bench))?.key)
    passes.set(inputs.key, report.passed && isLasting ? report : undefined);
  return report;
}
