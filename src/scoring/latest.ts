import type { Dataset } from '../dataset/dataset.js';
import { openRun, runNames, type Run } from '../dataset/runs.js';
import { isSelftestRun, listJudgesWithVerdicts } from '../judge/verdicts.js';
import { collectProblems } from '../platform/errors.js';

/** A damaged run is passed over: opening it by name says what is wrong. */
export const listRunsNewestFirst = (dataset: Dataset): Run[] =>
  runNames(dataset)
    .flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? [])
    .sort((a, b) => b.manifest.created_at.localeCompare(a.manifest.created_at));

const firstJudged = (runs: Run[]): Run | undefined =>
  runs.find((run) => listJudgesWithVerdicts([run]).length);

/** A self-test is about its judge, so it does not displace a run of agents. */
export function findLatestJudgedRun(dataset: Dataset): Run | undefined {
  const runs = listRunsNewestFirst(dataset);
  return (
    firstJudged(runs.filter(({ manifest }) => !isSelftestRun(manifest.name))) ?? firstJudged(runs)
  );
}

/** The run is narrowed to the pair. A later run of controls does not displace a real agent's. */
export function findLatestRunOfPair(dataset: Dataset, pair: string): Run | undefined {
  const runs = listRunsNewestFirst(dataset).map(({ folder, manifest }) => ({
    folder,
    manifest: {
      ...manifest,
      agents: manifest.agents.filter(({ repeats }) => repeats[pair]),
      pairs: manifest.pairs.filter(({ id }) => id === pair),
    },
  }));
  const real = runs.filter(({ manifest }) => manifest.agents.some(({ scripted }) => !scripted));
  return firstJudged(real) ?? firstJudged(runs);
}
