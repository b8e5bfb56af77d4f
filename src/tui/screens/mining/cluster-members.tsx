import { useMemo } from 'react';
import { listMembers } from '../../../mining/clustering/clusters.js';
import {
  formatClusteringTitle,
  formatClusterTitle,
  renderClusterMember,
} from '../../../views/clusters.js';
import { split } from '../../../views/layout.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useSize, useStudio } from '../../studio.js';
import type { ClusterActions } from './cluster-actions.js';
import { showSegment } from './segment-page.js';

/** One cluster's members, the most typical first. */
export function ClusterMembers({ actions, id }: { actions: ClusterActions; id: string }) {
  const studio = useStudio();
  const { view, space, dataset } = actions.bench;
  // Its last member may be moved away while this is open, and an undo brings it back.
  const cluster = view.clusters.find((each) => each.id === id);
  const members = useMemo(() => listMembers(space, cluster?.segments ?? []), [cluster]);
  const size = useSize();
  const { a, b, join } = split(size, { width: 80, height: size.height - 7 });
  const list = useList(members, {
    size: a,
    empty: 'No members are left.',
    text: (member) => [member.id, ...member.labels, ...member.reasons].join(' '),
    row: ({ similarity, labels }) => [
      styled('dim', `${similarity.toFixed(2)}  `),
      labels.join(' / '),
    ],
  });
  const lines = useMemo(
    () => (list.current ? renderClusterMember(list.current) : []),
    [list.current],
  );
  const text = useScroll(lines, b, list.current);
  const isNoise = cluster?.state === 'noise';
  const bindings = cluster
    ? [
        ...list.on('enter', 'read', 'read the segment', (one) =>
          showSegment(studio, dataset, one.id),
        ),
        ...list.on('m', 'move', 'move it to another cluster', (one) =>
          actions.move(one.id, cluster),
        ),
        ...list.on(
          'x',
          isNoise ? 'restore' : 'noise',
          'set it aside as noise, or take it back',
          (one) =>
            actions.decide(
              { type: 'move', segments: [one.id], to: isNoise ? 'undecided' : 'noise' },
              id,
            ),
        ),
        ...list.on('n', 'new pair', 'start a pair from it', (one) => actions.pair(cluster, one.id)),
      ]
    : [];
  const undo = bind('u', 'undo', 'take back the last decision', () => actions.undo());
  return (
    <Frame
      title={formatClusteringTitle('Members', view)}
      body={() =>
        join(
          list.draw(`${id}  ${cluster ? formatClusterTitle(cluster) : ''}`),
          text.draw('', 'J/K'),
        )
      }
      controls={[{ bindings: [...bindings, undo] }, list.controls, text.aside]}
    />
  );
}
