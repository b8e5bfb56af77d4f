import { join } from 'node:path';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import { plannedEpisodes, readManifest, readRecord, runNames } from '../dataset/runs.js';
import type { EpisodeRecord, Tokens } from '../dataset/schemas/record.js';
import { collectProblems } from '../platform/errors.js';
import { plural } from '../platform/text.js';

/** What one episode is likely to take. */
export interface Estimate {
  seconds: number;
  tokens: number;
  basis: string;
}

/** Table 19, over its 9,600 episodes. */
const paper: Estimate = { seconds: 80, tokens: 257_000, basis: "the paper's mean" };

const sampleSize = 50;

export const totalOf = (tokens: Tokens | null | undefined): number =>
  tokens ? tokens.input + tokens.output : 0;

function* earlierRecords(
  dataset: Dataset,
  { name, settings }: ResolvedAgent,
): Generator<EpisodeRecord> {
  for (const runName of runNames(dataset).reverse()) {
    const folder = join(dataset.root, 'runs', runName);
    const manifest = collectProblems([], () => readManifest(folder));
    if (!manifest) continue;
    const agents = manifest.agents.filter(
      (agent) => agent.name === name && agent.settings?.model === settings?.model,
    );
    for (const key of plannedEpisodes({ ...manifest, agents })) {
      const record = collectProblems([], () => readRecord({ folder }, key));
      if (record?.oracle) yield record;
    }
  }
}

/** From the agent's earlier episodes in this dataset; for a maker's CLI with none, from the paper. */
export function estimateFor(dataset: Dataset, player: ResolvedAgent): Estimate | null {
  let [count, seconds, tokens] = [0, 0, 0];
  for (const record of earlierRecords(dataset, player)) {
    seconds += record.time.total_seconds;
    tokens += totalOf(record.tokens);
    if (++count === sampleSize) break;
  }
  if (!count) return player.declared?.harness.cli ? paper : null;
  return {
    seconds: Math.round((seconds / count) * 10) / 10,
    tokens: Math.round(tokens / count),
    basis: plural(count, 'earlier episode'),
  };
}
