import { plannedEpisodes, type Run } from '../dataset/runs.js';
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import { groupBy } from '../platform/collections.js';

/** How many verdicts each judge has given in these runs. */
export function countVerdicts(...runs: Run[]): Map<string, number> {
  const judges = runs.flatMap((run) =>
    plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)),
  );
  return new Map([...groupBy(judges, String)].map(([judge, { length }]) => [judge, length]));
}
