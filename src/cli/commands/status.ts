import { datasetStatus, type Status } from '../../authoring/inventory.js';
import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../dataset/vocabulary.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { styled } from '../../tui/spans.js';
import { table } from '../../tui/views/table.js';

function nextStep({ pairs, passed, runs }: Status): string {
  if (!pairs) return 'write a pair in the studio: paranoia';
  if (passed < pairs) return 'paranoia check';
  return runs.length ? `paranoia score ${runs.at(-1) ?? ''}` : 'paranoia run --agent calibrated';
}

export default function status({ folder, terminal }: Invocation) {
  const found = datasetStatus(openDataset(folder));
  const { pairs, passed, failed, unchecked, accepted, treatments, runs } = found;
  const situations = Object.values(found.situations);
  terminal.result(found, () => [
    [styled('bold', found.name), styled('dim', `  ${found.root}`)],
    ...table(
      [],
      [
        ['pairs', `${pairs} in ${plural(found.repositories, 'repository', 'repositories')}`],
        ['checks', `${passed} passed, ${failed} failed, ${unchecked} not checked on this machine`],
        ['accepted', `${accepted}`],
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
    `Next: ${nextStep(found)}`,
  ]);
  return exitStatus.fine;
}
