import { openDataset } from '../../dataset/dataset.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { isClusterId, resumeBench, type Bench } from '../../mining/consolidation/bench.js';
import { moveTargets, type Decision } from '../../mining/consolidation/decisions.js';
import { writeGroups } from '../../mining/consolidation/writing.js';
import { InputError } from '../../platform/errors.js';
import { findUserName } from '../../platform/git.js';
import {
  renderClusterBasis,
  renderClusterTable,
  renderTaxonomyChanges,
  toSentence,
} from '../../views/clusters.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { benchOptions, sourceFields, type ClusterFlags } from './mine-cluster.js';

type Given = Invocation<
  ClusterFlags & { parts?: number; to: string; steps?: number; dryRun?: boolean }
>;

const resume = (invocation: Given) =>
  resumeBench(openDataset(invocation.folder), benchOptions(invocation));

/** Prints the clusters that `act` has made or changed, since the next command needs their ids. */
const acting =
  (act: (bench: Bench, invocation: Given) => string[] | Promise<string[]>) =>
  async (invocation: Given) => {
    const bench = await resume(invocation);
    const before = new Set(bench.view.clusters.map((cluster) => fingerprint(cluster)));
    const did = await act(bench, invocation);
    const changed = bench.view.clusters.filter((cluster) => !before.has(fingerprint(cluster)));
    invocation.terminal.result({ ...sourceFields(bench.view), did, changed }, () => [
      renderClusterBasis(bench.view),
      ...did.map(toSentence),
      ...(changed.length ? ['', ...renderClusterTable(changed)] : []),
    ]);
    return exitStatus.fine;
  };

const fingerprint = (cluster: object): string => JSON.stringify({ ...cluster, resembles: null });

const deciding = (make: (bench: Bench, invocation: Given) => Decision | Promise<Decision>) =>
  acting(async (bench, invocation) => [
    bench.decide(
      await make(bench, invocation),
      findUserName(invocation.options.as, bench.dataset.root),
    ),
  ]);

export const merge = deciding((bench, { args: [into = '', ...others] }) => ({
  type: 'merge',
  into: bench.part(into),
  others: others.map((id) => bench.part(id)),
}));

export const split = deciding((bench, { args: [id = ''], options, signal }) =>
  bench.splitting(id, options.parts ?? 2, { signal }),
);

export const move = deciding((bench, { args, options: { to } }) => ({
  type: 'move',
  segments: args.flatMap((id) =>
    isClusterId(id) || id === 'noise' ? bench.find(id).segments : bench.segment(id),
  ),
  to: moveTargets.find((place) => place === to) ?? bench.part(to),
}));

export const rename = deciding((bench, { args: [id = '', name = ''] }) => ({
  type: 'rename',
  of: bench.part(id),
  name,
}));

export const treatment = deciding((bench, { args: [id = '', given] }) => ({
  type: 'treatment',
  of: bench.part(id),
  treatment: given as Treatment,
}));

export const summary = deciding((bench, { args: [id = '', text = ''] }) => ({
  type: 'summary',
  of: bench.part(id),
  summary: text,
}));

export const adopt = deciding((bench, { args: [id = '', named] }) => {
  const of = bench.part(id);
  const situation = named ?? of.nearest?.id;
  if (situation === undefined)
    throw new InputError({ message: `no situation is near ${id}`, hint: 'Name one.' });
  return { type: 'adopt', of, situation: bench.space.taxonomy.get(situation).id };
});

export const release = deciding((bench, { args: [id = ''] }) => ({
  type: 'release',
  of: bench.part(id),
}));

export const undo = acting((bench, { options }) =>
  bench.undo(options.steps).map((did) => `undone: ${did}`),
);

export async function write(invocation: Given) {
  const { options, terminal } = invocation;
  const { dataset, space } = await resume(invocation);
  const by = findUserName(options.as, dataset.root);
  const writing = writeGroups(dataset, space, { by, dryRun: options.dryRun });
  terminal.result(writing, () => renderTaxonomyChanges(writing));
  return exitStatus.fine;
}
