import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import {
  browseSegments,
  listCandidates,
  toSearchText,
} from '../../../mining/screening/screenings.js';
import { inner, panel, wrap } from '../../../views/layout.js';
import { formatFlagForms, renderFlags } from '../../../views/segments.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useSize, useStudio, type Studio } from '../../studio.js';
import { readMined } from './read-mined.js';
import { showSegment } from './segment-page.js';
import { pairFromSegments } from './to-pair.js';

const detailHeight = 7;

function SegmentList({ dataset, hasFlags }: { dataset: Dataset; hasFlags: boolean }) {
  const studio = useStudio();
  const [all, setAll] = useState(!hasFlags);
  const segments = useMemo(() => browseSegments(dataset, { all }), [dataset, all]);
  const { width, height } = useSize();
  const list = useList(segments, {
    size: { width, height: height - detailHeight },
    row: ({ id, flags, request }) => [
      styled('dim', `${id.slice(0, 6)} `),
      styled('yellow', `${formatFlagForms(flags).padEnd(16)} `),
      request,
    ],
    text: toSearchText,
    empty: all ? 'No logs are imported.' : 'Nothing is flagged.',
  });
  const bindings = [
    ...list.on('enter l right', 'read', 'read it', ({ id }) => showSegment(studio, dataset, id)),
    ...list.on('n', 'new pair', 'start a pair from it', ({ id }) =>
      pairFromSegments(studio, { segments: [id] }),
    ),
    bind('a', all ? 'flagged' : 'all', 'every segment, or only the flagged', () => setAll(!all)),
  ];
  const below = { width, height: detailHeight };
  const { flags = [], source = '' } = list.current ?? {};
  const body = () => [
    ...list.draw(all ? 'Segments' : 'Candidates'),
    ...panel('', wrap([...renderFlags(flags), styled('dim', source)], inner(below).width), below),
  ];
  return <Frame title="Browse" body={body} controls={[{ bindings }, list.controls]} />;
}

export async function browse(studio: Studio): Promise<void> {
  const list = await readMined(studio, 'reading the segments', (dataset) => (
    <SegmentList dataset={dataset} hasFlags={listCandidates(dataset).length > 0} />
  ));
  if (list) studio.push(list);
}
