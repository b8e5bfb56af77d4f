import { useMemo } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { getFlags } from '../../../mining/screening/screenings.js';
import type { Segment } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useSize, useStudio, type Studio } from '../../studio.js';
import { pairFromSegments } from './to-pair.js';
import { useSegment } from './use-segment.js';

function SegmentPage({ dataset, segment }: { dataset: Dataset; segment: Segment }) {
  const studio = useStudio();
  const flags = useMemo(() => getFlags(dataset, segment.id), [dataset, segment]);
  const { draw, controls } = useSegment(segment, flags, useSize());
  const bindings = [
    bind('n', 'new pair', 'start a pair from this segment', () =>
      pairFromSegments(studio, { segments: [segment.id] }),
    ),
  ];
  return <Frame title="Segment" body={draw} controls={[{ bindings }, controls]} />;
}

export const showSegment = (studio: Studio, dataset: Dataset, id: string): void =>
  studio.push(<SegmentPage dataset={dataset} segment={readSegment(dataset, id)} />);
