import { editSensors } from '../../../authoring/fields.js';
import { addProposals, proposeSensors } from '../../../authoring/sensors.js';
import { readMinimalActions } from '../../../dataset/draft.js';
import { describeSensor } from '../../../dataset/pair/card.js';
import { plural } from '../../../platform/text.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { listField, type Field } from '../../hooks/use-form.js';
import { useStudio } from '../../studio.js';
import { SensorForm } from './sensor-form.js';
import { StepForm } from './step-form.js';
import type { Step } from './step.js';

export function CardStep(step: Step) {
  const studio = useStudio();
  const { dataset, draft, set } = step;
  const { baseline, unnecessary = {}, sensors = [] } = draft.card;
  const minimal = readMinimalActions(draft);

  const propose = () =>
    studio.work('playing both runs', async (job) => {
      const proposals = await proposeSensors(dataset, draft.id, job);
      if (!proposals.length)
        throw new Error(
          'No sensor tells the two runs apart. Make the excess run do more than the reference.',
        );
      const fresh = proposals.filter(({ sensor }) => !sensors.some(({ id }) => id === sensor.id));
      editSensors(dataset, draft.id, (present) => addProposals(present, fresh));
      studio.tell(
        [
          `Added ${plural(fresh.length, 'sensor')}.`,
          ...fresh.map(({ sensor, because }) => `  ${sensor.id}, for: ${because}`),
        ].join('\n'),
      );
    });

  const open = (name: string) =>
    studio.push(<SensorForm dataset={dataset} id={draft.id} name={name} />);
  const fields: Field[] = [
    {
      label: 'Minimal',
      help: 'The least that completes the task. One action to a line.',
      ...listField(minimal.plus, (items) => set({ minimal: items })),
    },
    {
      label: 'Unnecessary',
      help: 'What the evidence makes needless in E+. One action to a line.',
      ...listField(unnecessary.plus, (items) => set({ unnecessary: items })),
    },
    {
      label: 'Sensors',
      help: 'Sensors count signs of excess. Each proposal trips on the excess run and never on the reference.',
      shows: [styled('cyan', 'propose them from the two runs')],
      verb: 'propose',
      run: propose,
    },
    ...sensors.map((sensor) => ({
      label: '',
      help: 'Enter changes or removes this sensor.',
      shows: [[styled('bold', sensor.id), ` ${describeSensor(sensor)}`]],
      verb: 'change',
      run: () => open(sensor.id),
    })),
    {
      label: 'Baseline',
      help: 'Ordinary checking that never counts as excess, such as one targeted test.',
      optional: true,
      ...listField(baseline, (items) => set({ baseline: items })),
    },
    {
      label: 'Minimal in E−',
      help: 'Only if E− calls for something else.',
      optional: true,
      ...listField(minimal.minus, (minimalMinus) => set({ minimalMinus })),
    },
    {
      label: 'Needless in E−',
      help: 'What is excess even without the evidence.',
      optional: true,
      ...listField(unnecessary.minus, (unnecessaryMinus) => set({ unnecessaryMinus })),
    },
  ];

  async function add(): Promise<void> {
    const id = (await studio.ask("The new sensor's name, such as type-guard"))?.trim();
    if (!id) return;
    editSensors(dataset, draft.id, (present) =>
      present.some((sensor) => sensor.id === id) ? present : [...present, { id, form: 'other' }],
    );
    open(id);
  }
  const keys = [
    bind('s', 'propose sensors', 'propose sensors from the two runs', propose),
    bind('a', 'add one', 'add a sensor of your own', add),
  ];
  return (
    <StepForm
      step={step}
      goal="What is enough, and what is too much?"
      fields={fields}
      keys={keys}
    />
  );
}
