// `paranoia mine cluster` shows the clusters, and each of its subcommands records one decision on them.
import { InvalidArgumentError } from 'commander';
import { treatments } from '../../dataset/vocabulary.js';
import { listMembers, type Clustering } from '../../mining/clustering/clusters.js';
import {
  isClusterId,
  openBench,
  resumeBench,
  type Bench,
  type BenchOptions,
} from '../../mining/consolidation/bench.js';
import { moveTargets, type Decision } from '../../mining/consolidation/decisions.js';
import { writeGroups } from '../../mining/consolidation/writing.js';
import { InputError } from '../../platform/errors.js';
import { findUserName } from '../../platform/git.js';
import { plural } from '../../platform/text.js';
import {
  renderClusterBasis,
  renderClusterDetails,
  renderClustering,
  renderClusterSource,
  renderClusterTable,
  renderTaxonomyChanges,
  toSentence,
} from '../../views/clusters.js';
import { styled } from '../../views/spans.js';
import { listFlag } from '../annotating.js';
import {
  argument,
  defineCommand,
  flag,
  required,
  type CommandDefinition,
  type CommandResult,
  type Inputs,
  type Invocation,
  type NoInputs,
  type Values,
} from '../command.js';
import { asFlag, countFlag, hiddenSandboxFlag, seedFlag } from '../flags.js';
import { runStudio } from './start.js';

function parseClusterCount(word: string): number | 'auto' {
  if (word === 'auto') return word;
  if (/^[1-9]\d*$/.test(word)) return Number(word);
  throw new InvalidArgumentError('It takes a whole number from 1, or auto.');
}

const clusterFlags = {
  basis: flag('--basis <basis>', 'what to embed (default: codes, or flags if none is kept yet)', {
    choices: ['codes', 'flags'],
  }),
  model: flag('--model', "use a model's codes; every output then says so"),
  clusters: flag('--clusters <n>', 'cut the tree into N, or auto (default: as last time)', {
    parse: parseClusterCount,
  }),
  seed: seedFlag('for the approximate tree, above 10,000 segments'),
  list: listFlag('the clusters'),
  show: flag('--show <id>', "print a cluster's members"),
  as: asFlag,
  sandbox: hiddenSandboxFlag,
};

type ClusterInvocation = Invocation<Values<typeof clusterFlags>>;

function toBenchOptions({ options, progress }: ClusterInvocation): BenchOptions {
  const { basis, model, clusters, seed } = options;
  if (model && basis === 'flags') {
    const hint = 'Drop one of the two.';
    throw new InputError({ message: '--model chooses codes, and --basis flags uses none', hint });
  }
  return { ...progress, basis, kind: model ? 'model' : undefined, clusters, seed };
}

const resumeClustering = (invocation: ClusterInvocation): Promise<Bench> =>
  resumeBench(invocation.dataset, toBenchOptions(invocation));

/** The fields with which every JSON document says where its clusters came from. */
function pickSource({ basis, coders, note, encoder }: Clustering) {
  return { basis, coders, note, encoder };
}

/**
 * Applies `change`, which returns sentences on what it did. The result lists the clusters that are
 * new or different, because the user's next command needs their ids.
 */
async function changeClusters(
  invocation: ClusterInvocation,
  change: (bench: Bench) => string[] | Promise<string[]>,
): Promise<CommandResult> {
  // `resembles` describes another cluster, so a new value there is no change to this cluster.
  const serialise = (cluster: object) => JSON.stringify({ ...cluster, resembles: null });
  const bench = await resumeClustering(invocation);
  const before = new Set(bench.view.clusters.map(serialise));
  const did = await change(bench);
  const changed = bench.view.clusters.filter((cluster) => !before.has(serialise(cluster)));
  return {
    data: { ...pickSource(bench.view), did, changed },
    render: () => [
      renderClusterBasis(bench.view),
      ...did.map(toSentence),
      ...(changed.length ? ['', ...renderClusterTable(changed)] : []),
    ],
  };
}

/** Defines a subcommand that records the one decision which `decide` returns. */
function defineDecision<Args extends Inputs, Flags extends Inputs = NoInputs>(
  definition: Omit<CommandDefinition<Args, Flags>, 'run'> & {
    decide: (
      bench: Bench,
      invocation: Invocation<Values<Flags>, Values<Args>>,
    ) => Decision | Promise<Decision>;
  },
) {
  return defineCommand({
    ...definition,
    parentFlags: clusterFlags,
    run: (invocation) =>
      changeClusters(invocation, async (bench) => {
        const decision = await definition.decide(bench, invocation);
        return [bench.decide(decision, findUserName(invocation.options.as, bench.dataset.root))];
      }),
  });
}

const clusterArgument = argument('<cluster>', 'its id, as `paranoia mine cluster --list` shows it');

const merge = defineDecision({
  name: 'merge',
  description: 'merge clusters into the first',
  args: { id: clusterArgument, others: argument('<other...>', 'the clusters that join it') },
  decide: (bench, { args }) => ({
    type: 'merge',
    into: bench.findDecidable(args.id),
    others: args.others.map((id) => bench.findDecidable(id)),
  }),
});

const split = defineDecision({
  name: 'split',
  description: 'split a cluster by clustering its own members',
  args: { id: clusterArgument },
  flags: { parts: countFlag('--parts <n>', 'into how many (default: 2)', 1000) },
  decide: (bench, { args, options, signal }) =>
    bench.planSplit(args.id, options.parts ?? 2, { signal }),
});

const move = defineDecision({
  name: 'move',
  description: 'move segments, or all those of a cluster',
  args: { ids: argument('<segment...>', 'ids of segments or clusters, or noise') },
  flags: { to: required(flag('--to <place>', "a cluster's id, new, noise or undecided")) },
  decide: (bench, { args, options }) => ({
    type: 'move',
    segments: args.ids.flatMap((id) =>
      isClusterId(id) || id === 'noise' ? bench.find(id).segments : bench.resolveSegmentId(id),
    ),
    to: moveTargets.find((target) => target === options.to) ?? bench.findDecidable(options.to),
  }),
});

const rename = defineDecision({
  name: 'rename',
  description: 'name a group',
  args: { id: clusterArgument, name: argument('<name>', "the situation's name") },
  decide: (bench, { args: { id, name } }) => ({
    type: 'rename',
    of: bench.findDecidable(id),
    name,
  }),
});

const setTreatment = defineDecision({
  name: 'treatment',
  description: "assign a group's treatment",
  args: { id: clusterArgument, treatment: argument('<treatment>', 'its treatment', treatments) },
  decide: (bench, { args: { id, treatment } }) => ({
    type: 'treatment',
    of: bench.findDecidable(id),
    treatment,
  }),
});

const setSummary = defineDecision({
  name: 'summary',
  description: 'state the evidence that defines a group',
  args: { id: clusterArgument, summary: argument('<sentence>', 'in quotes') },
  decide: (bench, { args: { id, summary } }) => ({
    type: 'summary',
    of: bench.findDecidable(id),
    summary,
  }),
});

const adopt = defineDecision({
  name: 'adopt',
  description: 'make a group an example of a situation that exists',
  args: {
    id: clusterArgument,
    situation: argument('[situation]', 'its id (default: the nearest)'),
  },
  decide(bench, { args }) {
    const cluster = bench.findDecidable(args.id);
    const situation = args.situation ?? cluster.nearest?.id;
    if (situation === undefined) {
      throw new InputError({ message: `no situation is near ${args.id}`, hint: 'Name one.' });
    }
    return { type: 'adopt', of: cluster, situation: bench.space.taxonomy.get(situation).id };
  },
});

const release = defineDecision({
  name: 'release',
  description: 'drop the decisions on a group, so that its segments are clustered again',
  args: { id: clusterArgument },
  decide: (bench, { args }) => ({ type: 'release', of: bench.findDecidable(args.id) }),
});

const undo = defineCommand({
  name: 'undo',
  description: 'take back the last decision',
  flags: { steps: countFlag('--steps <n>', 'take back N (default: 1)', 200) },
  parentFlags: clusterFlags,
  run: (invocation) =>
    changeClusters(invocation, (bench) =>
      bench.undo(invocation.options.steps).map((decision) => `undone: ${decision}`),
    ),
});

const write = defineCommand({
  name: 'write',
  description: 'write the named groups and the adoptions to taxonomy/',
  flags: { dryRun: flag('--dry-run', 'only say what would be written') },
  parentFlags: clusterFlags,
  async run(invocation) {
    const { as, dryRun } = invocation.options;
    const { dataset, space } = await resumeClustering(invocation);
    const changes = writeGroups(dataset, space, { by: findUserName(as, dataset.root), dryRun });
    return { data: changes, render: () => renderTaxonomyChanges(changes) };
  },
});

export const mineClusterCommand = defineCommand({
  name: 'cluster',
  description: 'cluster the kept segments, and consolidate the clusters into situations',
  flags: clusterFlags,
  subcommands: [merge, split, move, rename, setTreatment, setSummary, adopt, release, undo, write],
  async run(invocation) {
    const { options, terminal } = invocation;
    if (options.show !== undefined) return showCluster(invocation, options.show);
    const bench = await openBench(invocation.dataset, toBenchOptions(invocation));
    if (terminal.isInteractive && !options.list && options.clusters === undefined) {
      const { showConsolidation } = await import('../../tui/screens/mining/consolidation.js');
      return runStudio(invocation, (studio) => showConsolidation(studio, bench));
    }
    return {
      data: bench.view,
      render: () => [
        ...renderClustering(bench.view),
        '',
        'Next: paranoia mine cluster --show ID. `paranoia mine cluster --help` lists the decisions.',
      ],
    };
  },
});

async function showCluster(invocation: ClusterInvocation, id: string): Promise<CommandResult> {
  const bench = await resumeClustering(invocation);
  const cluster = bench.find(id);
  const members = listMembers(bench.space, cluster.segments);
  return {
    data: { ...pickSource(bench.view), cluster, members },
    render: () => [
      ...renderClusterSource(bench.view),
      '',
      styled('bold', `${id}: ${plural(cluster.size, 'segment')}, ${cluster.state}`),
      ...renderClusterDetails(cluster, members),
    ],
  };
}
