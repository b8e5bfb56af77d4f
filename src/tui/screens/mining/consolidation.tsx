import { useLayoutEffect, useMemo } from 'react';
import { openDataset } from '../../../dataset/dataset.js';
import type { Cluster } from '../../../mining/clustering/clusters.js';
import { openBench, type Bench } from '../../../mining/consolidation/bench.js';
import { plural } from '../../../platform/text.js';
import {
  formatClusterCounts,
  formatClusteringTitle,
  formatClusterTitle,
  renderClusterDetails,
  renderClusterMark,
  renderClusterSource,
} from '../../../views/clusters.js';
import { fit, split, wrap } from '../../../views/layout.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useSize, useStudio, type Studio } from '../../studio.js';
import { ClusterActions } from './cluster-actions.js';
import { ClusterMembers } from './cluster-members.js';

function row(cluster: Cluster, width: number): Line {
  const remark = cluster.treatment ?? (cluster.resembles ? '≈ a group' : '');
  return [
    renderClusterMark(cluster),
    `${cluster.size}`.padStart(5),
    '  ',
    ...fit(formatClusterTitle(cluster), width - 19),
    styled('dim', remark.padStart(11)),
  ];
}

/** The hint line has room for few of the decisions, so they stand in a row of their own. */
const legend: Line =
  'm merge  s split  r name  t treatment  e evidence  a adopt  x noise  d release'
    .split('  ')
    .flatMap((hint) => [styled('cyan', ` ${hint.charAt(0)}`), `${hint.slice(1)} `]);

function Consolidation({ actions }: { actions: ClusterActions }) {
  const studio = useStudio();
  const { view } = actions.bench;
  const size = useSize();
  const top = wrap(renderClusterSource(view), size.width - 2)
    .slice(0, 3)
    .map((line) => [' ', ...line]);
  const height = size.height - top.length - 1;
  const { a, b, join } = split({ ...size, height }, { width: 64, height: Math.floor(height / 2) });
  const list = useList(view.clusters, {
    size: a,
    row,
    text: ({ id, name = '', terms, treatment = '' }) => [id, name, ...terms, treatment].join(' '),
  });
  const { current } = list;
  // A decision moves a cluster up among the groups, and the next key is most likely meant for it.
  useLayoutEffect(() => {
    const at = list.shown.findIndex(({ id }) => id === actions.focus);
    actions.focus = undefined;
    if (at >= 0) list.setCursor(at);
  }, [view]);
  const lines = useMemo(() => (current ? renderClusterDetails(current) : []), [current]);
  const text = useScroll(lines, b, current?.id);

  const on: typeof list.on = (...key) => (current?.state === 'noise' ? [] : list.on(...key));
  const bindings = [
    ...list.on('enter', 'members', 'its members, to read and move', ({ id }) =>
      studio.push(<ClusterMembers actions={actions} id={id} />),
    ),
    ...on('m', '', 'merge it into another', (one) => actions.merge(one)),
    ...on('s', '', 'split it in two', (one) => actions.split(one)),
    ...on('r', '', 'name or rename it', (one) => actions.rename(one)),
    ...on('t', '', 'assign its treatment', (one) => actions.treatment(one)),
    ...on('e', '', 'state the evidence that defines it', (one) => actions.summary(one)),
    ...on('a', '', 'adopt an existing situation', (one) => actions.adopt(one)),
    ...on('x', '', 'set it all aside as noise', ({ segments }) =>
      actions.decide({ type: 'move', segments, to: 'noise' }),
    ),
    ...on('d', '', 'drop the decisions on it', (of) => actions.decide({ type: 'release', of })),
    bind('+ =', 'finer', 'one undecided cluster more', () => actions.recut(1)),
    bind('-', 'coarser', 'one undecided cluster fewer', () => actions.recut(-1)),
    bind('u', 'undo', 'take back the last decision', () => actions.undo()),
    bind('w', 'write', 'write the groups to taxonomy/', () => actions.write()),
    ...on('n', 'pair', 'start a pair from it', (one) => actions.pair(one)),
  ];
  const body = () => [
    ...top,
    ...join(
      list.draw(`${plural(view.segments, 'segment')}: ${formatClusterCounts(view)}`),
      text.draw(current?.id ?? '', 'J/K'),
    ),
    legend,
  ];
  return (
    <Frame
      title={formatClusteringTitle('Consolidate', view)}
      body={body}
      controls={[{ bindings }, list.controls, text.aside]}
    />
  );
}

export const showBench = (studio: Studio, bench: Bench): void =>
  studio.push(<Consolidation actions={new ClusterActions(studio, bench)} />);

export async function openConsolidation(studio: Studio): Promise<void> {
  const bench = await studio.work('clustering', (job) => openBench(openDataset(studio.root), job));
  if (bench) showBench(studio, bench);
}
