// Finds the run to show when the user has not named one.
import type { Dataset } from '../../dataset/dataset.js';
import { openRun, plannedEpisodes, runNames, type Run } from '../../dataset/runs.js';
import { listEpisodeJudges } from '../../episodes/stored/folder.js';
import { findConsensusJudge, isSelftestRun, listJudgesWithVerdicts } from '../../judge/verdicts.js';
import { groupBy } from '../../platform/collections.js';
import { collectProblems } from '../../platform/errors.js';

/** Skips damaged runs. Opening such a run by its name reports what is wrong. */
export const listRunsNewestFirst = (dataset: Dataset): Run[] =>
  runNames(dataset)
    .flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? [])
    .sort((a, b) => b.manifest.created_at.localeCompare(a.manifest.created_at));

const isJudged = (run: Run) => listJudgesWithVerdicts([run]).length > 0;

/** A self-test only measures its judge, so any judged run of agents is preferred to it. */
export function findLatestJudgedRun(dataset: Dataset): Run | undefined {
  const runs = listRunsNewestFirst(dataset);
  const hasResults = (run: Run) => isJudged(run) || findConsensusJudge([run], dataset);
  return (
    runs.find((run) => !isSelftestRun(run.manifest.name) && hasResults(run)) ?? runs.find(isJudged)
  );
}

/** Gives a judged or labelled run narrowed to one pair. A run of a real agent is preferred to one of controls. */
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
  const hasResults = (run: Run) => isJudged(run) || findConsensusJudge([run], dataset);
  return real.find(hasResults) ?? runs.find(hasResults);
}

/** Counts the verdicts that each judge has given in these runs. */
export function countVerdicts(...runs: Run[]): Map<string, number> {
  const judges = runs.flatMap((run) =>
    plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)),
  );
  return new Map([...groupBy(judges, String)].map(([judge, { length }]) => [judge, length]));
}
