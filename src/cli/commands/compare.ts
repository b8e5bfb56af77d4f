import { openOptionalDataset } from '../../dataset/dataset.js';
import { InputError } from '../../platform/errors.js';
import { compareSides } from '../../scoring/comparison/compare.js';
import type { GateMetric } from '../../scoring/comparison/gate-metrics.js';
import type { GateOptions } from '../../scoring/comparison/gate.js';
import { readSides } from '../../scoring/comparison/sides.js';
import { provenanceOf } from '../../scoring/notes.js';
import { scoreResults } from '../../scoring/score.js';
import type { Resampling } from '../../stats/random.js';
import { renderAgentComparison } from '../../views/scores.js';
import { exitStatus, type Invocation } from '../invocation.js';

interface Flags extends Resampling, Pick<GateOptions, 'margin' | 'alpha' | 'strict'> {
  baseline?: string;
  candidate?: string;
  agent?: string;
  judge?: string;
  pair?: string[];
  gate?: (GateMetric | 'none')[];
  minCoverage?: number;
}

const statuses = { pass: exitStatus.fine, fail: exitStatus.failed, undecided: exitStatus.input };

export default function compare({ args, options, folder, terminal }: Invocation<Flags>) {
  const { agent, baseline = agent, candidate = agent, judge, pair: pairs, gate } = options;
  const metrics = gate?.filter((metric) => metric !== 'none');
  if (gate?.includes('none') && metrics?.length)
    throw new InputError({ message: '--gate has none and a metric', hint: 'Leave one out.' });
  const dataset = openOptionalDataset(folder);
  const sides = readSides(dataset, args, { baseline, candidate, judge, pairs });
  const comparison = compareSides(sides, {
    ...options,
    metrics,
    min_coverage: options.minCoverage,
  });
  const { seed, resamples } = comparison;
  terminal.result(comparison, () => {
    // The provenance needs the scores' counts, and none of their intervals.
    const scores = scoreResults(sides, { resamples: 1 });
    return renderAgentComparison(comparison, provenanceOf({ ...scores, seed, resamples }));
  });
  return statuses[comparison.gate?.status ?? 'pass'];
}
