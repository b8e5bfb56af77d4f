import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { browseSegments, readScreenings } from '../../mining/screening/screenings.js';
import { listSegments } from '../../mining/store/segments.js';
import { clip, plural } from '../../platform/text.js';
import { renderTable } from '../../views/blocks.js';
import { formatFlagForms, noCandidatesMessage } from '../../views/segments.js';
import { exitStatus, type Invocation } from '../invocation.js';

function closing(dataset: Dataset, count: number, all?: boolean): string {
  if (!listSegments(dataset).length)
    return 'No logs are imported yet. Run `paranoia mine import PATH`, or try `--samples`.';
  if (all) return `${plural(count, 'segment')}.`;
  const found = readScreenings(dataset).length
    ? `${plural(count, 'candidate')}.`
    : noCandidatesMessage;
  return `${found} --all lists the segments with no flag too.`;
}

export default async function mineList({
  options,
  folder,
  terminal,
  signal,
}: Invocation<{ all?: boolean; search?: string }>) {
  const dataset = await openScrubbedDataset(openDataset(folder), { signal });
  const segments = browseSegments(dataset, options);
  const rows = segments.map(({ id, flags, request }) => [
    id,
    formatFlagForms(flags),
    clip(request, 60),
  ]);
  terminal.result({ segments }, () => [
    ...(rows.length ? renderTable(['segment', 'flags', 'request'], rows) : []),
    closing(dataset, rows.length, options.all),
    ...(rows.length
      ? ['Next: paranoia mine show SEGMENT, or paranoia pair new REPO/NAME --from SEGMENT']
      : []),
  ]);
  return exitStatus.fine;
}
