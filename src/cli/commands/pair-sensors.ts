import { editSensors } from '../../authoring/fields.js';
import { addProposals, proposeSensors, replaceSensors } from '../../authoring/sensors.js';
import { readDraft } from '../../dataset/draft.js';
import { describeSensor, parseSensor } from '../../dataset/pair/card.js';
import { didYouMean, InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';
import { nextInPair } from '../next-in-pair.js';

export default async function pairSensors(
  invocation: Invocation<ExecutionFlags & { accept?: boolean; add?: string[]; remove?: string[] }>,
) {
  const { options, terminal } = invocation;
  const { accept, add = [], remove = [] } = options;
  const { dataset, id } = namedPair(invocation);
  const ids = (readDraft(dataset, id).card.sensors ?? []).map((sensor) => sensor.id);
  const unknown = remove.find((name) => !ids.includes(name));
  if (unknown)
    throw new InputError({
      message: `no sensor "${unknown}"`,
      hint: didYouMean(unknown, ids, `The card has ${ids.join(', ') || 'none'}.`),
    });

  const own = add.map((text) => parseSensor('--add', text));
  const proposals =
    accept || !(add.length + remove.length)
      ? await proposeSensors(dataset, id, execution(invocation))
      : undefined;
  const accepted = accept ? (proposals ?? []) : [];
  const sensors = editSensors(dataset, id, (present) =>
    replaceSensors(addProposals(present, accepted), own).filter(
      (sensor) => !remove.includes(sensor.id),
    ),
  );
  terminal.result({ id, proposals: proposals ?? [], sensors }, () => [
    ...(proposals ?? []).flatMap(({ sensor, because }) => [
      [styled('bold', sensor.id), ` ${describeSensor(sensor)}`],
      styled('dim', `  for: ${because}`),
    ]),
    ...(proposals?.length === 0
      ? ['No sensor tells the runs apart. Make the excess run do more than the reference.']
      : []),
    `The card has ${plural(sensors.length, 'sensor')}.${proposals?.length && !accept ? ' --accept adds these.' : ''}`,
    ...(accepted.length + own.length ? [nextInPair(dataset, id)] : []),
  ]);
  return proposals?.length === 0 ? exitStatus.failed : exitStatus.fine;
}
