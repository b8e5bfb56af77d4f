import { openOptionalDataset } from '../dataset/dataset.js';
import { readResults } from '../scoring/results.js';
import { agentNames } from './agent-names.js';
import type { Invocation } from './invocation.js';

export interface ResultFlags {
  judge?: string;
  agent?: string[];
  pair?: string[];
  seed?: number;
  resamples?: number;
}

/** The runs or tables that a command's arguments name, and the dataset if there is one. */
export function namedResults({ args, options, folder }: Invocation<ResultFlags>) {
  const dataset = openOptionalDataset(folder);
  const { judge, agent, pair, seed, resamples } = options;
  const agents = agent && agentNames(agent);
  const results = readResults(dataset, args, { judge, agents, pairs: pair });
  return { dataset, results, resampling: { seed, resamples } };
}
