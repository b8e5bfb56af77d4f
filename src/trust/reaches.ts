// Gathers what a dataset reaches outside itself from every stage, for `paranoia trust`. The consent
// itself is stored and checked in dataset/consent.ts.
import { listDeclaredNames, readAgent, type HarnessOptions } from '../agents/settings.js';
import {
  isTrusted,
  listLinkReaches,
  recordConsent,
  uniqueReaches,
  type Reach,
} from '../dataset/consent.js';
import { locateDataset, readDataset, type Dataset } from '../dataset/dataset.js';
import { releaseNames } from '../dataset/releases.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { chooseJudge } from '../judge/settings.js';
import { readEmbeddingSource } from '../models/embeddings/endpoint.js';
import { chooseModel } from '../models/model.js';
import { collectProblems, type Problem } from '../platform/errors.js';
import { listRepoReaches } from '../sandbox/backends.js';

export interface ReachList {
  root: string;
  reaches: (Reach & { trusted: boolean })[];
  /** Settings that could not be read. What they reach is not listed, and stays untrusted. */
  problems: Problem[];
}

/** Returns a reader for each repository and each setting, so that a broken one fails alone. */
function listReachReaders(dataset: Dataset, options?: HarnessOptions) {
  const { judges = {}, models = {}, embeddings } = dataset.config;
  return [
    () => listLinkReaches(dataset.root),
    ...repoNames(dataset).map((name) => () => listRepoReaches(loadRepo(dataset, name))),
    ...Object.keys(models).map((name) => () => chooseModel(dataset, name).reaches),
    ...listDeclaredNames(dataset, options).map(
      (name) => () => readAgent(dataset, name, options).provider?.reaches,
    ),
    ...Object.keys(judges).map(
      (name) => () => chooseJudge(dataset, name).engine.cli?.provider?.reaches,
    ),
    () => {
      if (typeof embeddings !== 'object') return [];
      const source = readEmbeddingSource(dataset, embeddings);
      return 'model' in source ? source.model.reaches : [];
    },
  ];
}

/** Lists everything that a dataset and its releases reach outside themselves, and runs nothing. */
export function listReaches(folder?: string, options?: HarnessOptions): ReachList {
  const dataset = readDataset(locateDataset(folder));
  const problems: Problem[] = [];
  const releases = releaseNames(dataset).flatMap(
    (name) =>
      collectProblems(problems, () => readDataset(`${dataset.root}/releases/${name}`)) ?? [],
  );
  const reaches = [dataset, ...releases]
    .flatMap((each) => listReachReaders(each, options))
    .flatMap((read) => collectProblems(problems, read) ?? []);
  return {
    root: dataset.root,
    reaches: uniqueReaches(reaches).map((reach) => ({ ...reach, trusted: isTrusted(reach) })),
    problems,
  };
}

/** Consents to everything that the dataset in `folder` reaches now, as `paranoia trust --yes` does. */
export function trustDataset(folder?: string, options?: HarnessOptions): void {
  recordConsent(listReaches(folder, options).reaches);
}
