// The screens on which clusters of segments are merged, split and named until they are situations.
import { useLayoutEffect, useMemo } from 'react';
import { listMembers, type Cluster } from '../../../mining/clustering/clusters.js';
import { openBench, type Bench } from '../../../mining/consolidation/bench.js';
import { plural } from '../../../platform/text.js';
import {
  formatClusterCounts,
  formatClusteringTitle,
  formatClusterTitle,
  renderClusterDetails,
  renderClusterMark,
  renderClusterMember,
  renderClusterSource,
} from '../../../views/clusters.js';
import { styled } from '../../../views/spans.js';
import { Captioned, Rows, Split, useRegion } from '../../components/layout.js';
import { List, useList, type Column } from '../../components/list.js';
import { HintLine, ListScreen, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio } from '../../hooks.js';
import { bind, listHints } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { ClusterActions } from './cluster-actions.js';
import { openSegment } from './segments.js';

export async function openConsolidation(studio: Studio): Promise<void> {
  const bench = await studio.runJob('clustering', (job) => openBench(studio.openDataset(), job));
  if (bench) showConsolidation(studio, bench);
}

export function showConsolidation(studio: Studio, bench: Bench): void {
  studio.push(<ClusterList actions={new ClusterActions(studio, bench)} />);
}

const clusterColumns: Column<Cluster>[] = [
  { width: 1, cell: renderClusterMark },
  { width: 4, alignRight: true, cell: ({ size }) => `${size}` },
  { cell: formatClusterTitle },
  {
    width: 10,
    alignRight: true,
    cell: ({ treatment, resembles }) => styled('dim', treatment ?? (resembles ? '≈ a group' : '')),
  },
];

function ClusterList({ actions }: { actions: ClusterActions }) {
  const studio = useStudio();
  const { height } = useRegion();
  const { view } = actions.bench;
  const list = useList(view.clusters, {
    searchText: ({ id, name, terms, treatment }) => [id, name, ...terms, treatment].join(' '),
  });
  const { selected } = list;
  const scroll = useScroll(selected?.id);
  // A decision can move its cluster up the list, and the next key is most likely meant for that cluster.
  useLayoutEffect(() => {
    const index = list.items.findIndex(({ id }) => id === actions.focusedId);
    actions.focusedId = undefined;
    if (index >= 0) list.select(index);
  }, [view]);

  const isNoise = selected?.state === 'noise';
  const decisions = selected && !isNoise ? actions.bindDecisions(selected) : [];
  const keys = [
    list.bind('enter', 'members', 'its members, to read and move', ({ id }) =>
      studio.push(<MemberList actions={actions} id={id} />),
    ),
    // The hint line has no room for the decisions, so they get a row of their own below.
    decisions.map((decision) => ({ ...decision, hint: '' })),
    bind('+ =', 'finer', 'one undecided cluster more', () => actions.recut(1)),
    bind('-', 'coarser', 'one undecided cluster fewer', () => actions.recut(-1)),
    actions.bindUndo(),
    bind('w', 'write', 'write the groups to taxonomy/', () => actions.write()),
    !isNoise &&
      list.bind('n', 'pair', 'start a pair from it', (cluster) => actions.startPair(cluster)),
    list.keys,
    scroll.secondPaneKeys,
  ];
  return (
    <Screen title={formatClusteringTitle('Consolidate', view)} keys={keys}>
      <Rows sizes={['fill', 1]}>
        <Captioned above={renderClusterSource(view).map((line) => [' ', line].flat())} maxRows={3}>
          <Split width={64} height={Math.floor(height / 2) - 1}>
            <List
              list={list}
              title={`${plural(view.segments, 'segment')}: ${formatClusterCounts(view)}`}
              columns={clusterColumns}
            />
            <ScrollView
              scroll={scroll}
              title={selected?.id}
              lines={selected && renderClusterDetails(selected)}
              isSecondPane
            />
          </Split>
        </Captioned>
        <HintLine hints={listHints(decisions)} />
      </Rows>
    </Screen>
  );
}

/** One cluster's members, with the most typical first. */
function MemberList({ actions, id }: { actions: ClusterActions; id: string }) {
  const studio = useStudio();
  const { height } = useRegion();
  const { view, space, dataset } = actions.bench;
  // The cluster disappears when its last member is moved away, and an undo brings it back.
  const cluster = view.clusters.find((each) => each.id === id);
  const members = useMemo(() => listMembers(space, cluster?.segments ?? []), [cluster]);
  const list = useList(members, {
    searchText: (member) => [member.id, ...member.labels, ...member.reasons].join(' '),
  });

  const isNoise = cluster?.state === 'noise';
  function toggleNoise(member: { id: string }): void {
    actions.decide(
      { type: 'move', segments: [member.id], to: isNoise ? 'undecided' : 'noise' },
      id,
    );
  }
  const keys = [
    cluster && [
      list.bind('enter', 'read', 'read the segment', (member) =>
        openSegment(studio, dataset, member.id),
      ),
      list.bind('m', 'move', 'move it to another cluster', (member) =>
        actions.moveSegment(member.id, cluster),
      ),
      list.bind('x', isNoise ? 'restore' : 'noise', 'set it aside, or take it back', toggleNoise),
      list.bind('n', 'new pair', 'start a pair from it', (member) =>
        actions.startPair(cluster, member.id),
      ),
    ],
    actions.bindUndo(),
  ];
  const lines = list.selected && renderClusterMember(list.selected);
  return (
    <ListScreen
      title={formatClusteringTitle('Members', view)}
      heading={`${id}  ${cluster ? formatClusterTitle(cluster) : ''}`}
      keys={keys}
      list={list}
      empty="No members are left."
      columns={[
        { width: 5, cell: ({ similarity }) => styled('dim', similarity.toFixed(2)) },
        { cell: ({ labels }) => labels.join(' / ') },
      ]}
      text={{ lines, subject: list.selected, listSize: { width: 76, height: height - 7 } }}
    />
  );
}
