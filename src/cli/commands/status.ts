import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { datasetStatus, readOverview, type DatasetCounts } from '../../status/status.js';
import { renderTable } from '../../views/blocks.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

function nextStep({ pairs, passed, awaiting, runs }: DatasetCounts): string {
  if (!pairs) return 'write a pair in the studio: paranoia';
  if (passed < pairs) return 'paranoia check';
  const run = runs.length
    ? `paranoia score ${runs.at(-1) ?? ''}`
    : 'paranoia run --agent calibrated';
  return awaiting ? `paranoia review, or ${run}` : run;
}

export default function status({ folder, terminal }: Invocation) {
  const dataset = openDataset(folder);
  const { counts, pairs: summaries } = readOverview(dataset);
  const found = datasetStatus(dataset, summaries);
  const { unfinished, awaiting, objected } = counts;
  const also = (count: number, what: string) => (count ? `, ${count} ${what}` : '');
  const { pairs, passed, failed, unchecked, accepted, treatments, runs } = found;
  const situations = Object.values(found.situations);
  terminal.result(found, () => [
    [styled('bold', found.name), styled('dim', `  ${found.root}`)],
    ...renderTable(
      [],
      [
        [
          'pairs',
          `${pairs} in ${plural(found.repositories, 'repository', 'repositories')}${also(unfinished, 'unfinished')}`,
        ],
        [
          'checks',
          `${passed} passed, ${failed - unfinished} failed, ${unchecked} not checked on this machine`,
        ],
        [
          'accepted',
          `${accepted}${also(awaiting, 'waiting for review')}${also(objected, 'sent back')}`,
        ],
        [
          'treatments',
          Object.entries(treatments)
            .map(([name, count]) => `${name} ${count}`)
            .join(', '),
        ],
        ['situations', `${situations.filter(Boolean).length} of ${situations.length} have a pair`],
        ['runs', runs.join(', ') || 'none'],
      ],
    ),
    ...found.problems.map((problem) => styled('red', problem)),
    `Next: ${nextStep(counts)}`,
  ]);
  return exitStatus.fine;
}
