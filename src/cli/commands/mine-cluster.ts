import { openDataset } from '../../dataset/dataset.js';
import { listMembers, type Clustering } from '../../mining/clustering/clusters.js';
import type { Basis } from '../../mining/clustering/input.js';
import { openBench, resumeBench, type BenchOptions } from '../../mining/consolidation/bench.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import {
  renderClusterDetails,
  renderClustering,
  renderClusterSource,
} from '../../views/clusters.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export interface ClusterFlags extends ExecutionFlags, Pick<BenchOptions, 'clusters' | 'seed'> {
  basis?: Basis;
  model?: boolean;
  list?: boolean;
  show?: string;
  as?: string;
}

export function benchOptions(invocation: Invocation<ClusterFlags>): BenchOptions {
  const { basis, model, clusters, seed } = invocation.options;
  if (model && basis === 'flags') {
    const hint = 'Drop one of the two.';
    throw new InputError({ message: '--model chooses codes, and --basis flags uses none', hint });
  }
  return { ...execution(invocation), basis, kind: model ? 'model' : undefined, clusters, seed };
}

/** What every JSON document says of where its clusters came from. */
export const sourceFields = ({ basis, coders, note, encoder }: Clustering) => ({
  basis,
  coders,
  note,
  encoder,
});

async function show(invocation: Invocation<ClusterFlags>, id: string) {
  const bench = await resumeBench(openDataset(invocation.folder), benchOptions(invocation));
  const cluster = bench.find(id);
  const members = listMembers(bench.space, cluster.segments);
  invocation.terminal.result({ ...sourceFields(bench.view), cluster, members }, () => [
    ...renderClusterSource(bench.view),
    '',
    styled('bold', `${id}: ${plural(cluster.size, 'segment')}, ${cluster.state}`),
    ...renderClusterDetails(cluster, members),
  ]);
  return exitStatus.fine;
}

export default async function mineCluster(invocation: Invocation<ClusterFlags>) {
  const { options, folder, terminal } = invocation;
  if (options.show !== undefined) return show(invocation, options.show);
  const bench = await openBench(openDataset(folder), benchOptions(invocation));
  if (terminal.isInteractive && !options.list && options.clusters === undefined) {
    terminal.clearProgress();
    const [{ default: studio }, { showConsolidation }] = await Promise.all([
      import('./studio.js'),
      import('../../tui/screens/mining/consolidation.js'),
    ]);
    return studio(invocation, (opened) => showConsolidation(opened, bench));
  }
  terminal.result(bench.view, () => [
    ...renderClustering(bench.view),
    '',
    'Next: paranoia mine cluster --show ID. `paranoia mine cluster --help` lists the decisions.',
  ]);
  return exitStatus.fine;
}
