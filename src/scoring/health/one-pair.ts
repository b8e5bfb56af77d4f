import type { Dataset } from '../../dataset/dataset.js';
import type { Run } from '../../dataset/runs.js';
import { findLatestRunOfPair } from '../latest.js';
import { readRunResults } from '../run-outcomes.js';
import { countVerdicts } from '../verdict-counts.js';
import {
  assessDataset,
  episodeHealth,
  noHealth,
  pairHealth,
  withChanges,
  type Health,
} from './health.js';
import { wordingOf } from './present.js';

export interface OwnHealth {
  health: Health;
  run?: Run;
  judge?: string;
}

/** One pair's findings in its latest judged run. Finding its twins reads every other pair. */
export function assessPair(dataset: Dataset, id: string, { twins = true } = {}): OwnHealth {
  const latest = findLatestRunOfPair(dataset, id);
  if (!latest) {
    const health = twins ? assessDataset(dataset) : noHealth;
    const findings = health.findings.filter(({ pair, other }) => pair === id || other === id);
    return { health: { ...health, findings } };
  }
  // Nobody can be asked here, so several model judges give way to the one with the most verdicts.
  const counts = [...countVerdicts(latest)].filter(([name]) => name !== 'rules');
  const [judge = 'rules'] = counts.sort((a, b) => b[1] - a[1])[0] ?? [];
  const results = readRunResults([latest], judge, dataset);
  const health = twins
    ? pairHealth(results, dataset)
    : withChanges(episodeHealth(results), results, new Map([[id, wordingOf(dataset, id)]]));
  return {
    run: latest,
    judge,
    health: { ...health, notes: [...health.notes, ...results.problems] },
  };
}
