import { openDataset } from '../../dataset/dataset.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { getFlags } from '../../mining/screening/screenings.js';
import { readSegment } from '../../mining/store/segments.js';
import { renderFlags, renderSegmentContext, renderSegmentSteps } from '../../views/segments.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function mineShow({
  args: [id = ''],
  options,
  folder,
  terminal,
  signal,
}: Invocation<{ full?: boolean }>) {
  const dataset = await openScrubbedDataset(openDataset(folder), { signal });
  const segment = readSegment(dataset, id);
  const flags = getFlags(dataset, segment.id);
  const folding = options.full ? undefined : '--full shows all';
  terminal.result({ ...segment, flags }, () => [
    [styled('bold', segment.id), `  ${segment.format}  ${segment.source}`],
    ...renderFlags(flags),
    '',
    ...[
      ...renderSegmentContext(segment, folding),
      ...renderSegmentSteps(segment, flags, folding),
    ].flatMap((section) => section()),
  ]);
  return exitStatus.fine;
}
