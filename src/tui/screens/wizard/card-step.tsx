// The step for the answer card, and the form for one of the card's sensors.
import { useMemo, useRef, useState } from 'react';
import { editSensors, saveIfUnchanged } from '../../../authoring/fields.js';
import { addProposals, proposeSensors } from '../../../authoring/sensors.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft, readMinimalActions, type Draft } from '../../../dataset/draft.js';
import { describeSensor } from '../../../dataset/pair/card.js';
import {
  actMatchers,
  matchers,
  pathMatchers,
  patternMatchers,
  sensorKinds,
  type Sensor,
} from '../../../dataset/schemas/pair.js';
import { eMinus, ePlus } from '../../../dataset/variants.js';
import { forms } from '../../../dataset/vocabulary.js';
import { union } from '../../../platform/collections.js';
import { plural } from '../../../platform/text.js';
import { styled } from '../../../views/spans.js';
import { choiceField, Form, listField, useForm, type Field } from '../../components/form.js';
import { Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import { StepForm, useWizard } from './step.js';

export function CardStep() {
  const studio = useStudio();
  const { dataset, draft, saveFields } = useWizard();
  const { baseline, unnecessary = {}, sensors = [] } = draft.card;
  const minimal = readMinimalActions(draft);
  const openSensor = (sensorId: string) =>
    studio.push(<SensorForm dataset={dataset} pairId={draft.id} sensorId={sensorId} />);

  const propose = () =>
    studio.runJob('playing both runs', async (job) => {
      const proposals = await proposeSensors(dataset, draft.id, job);
      if (!proposals.length) {
        throw new Error(
          'No sensor tells the two runs apart. Make the excess run do more than the reference. Testing a change once is no excess.',
        );
      }
      const added = proposals.filter(({ sensor }) => !sensors.some(({ id }) => id === sensor.id));
      editSensors(dataset, draft.id, (present) => addProposals(present, added));
      const reasons = added.map(({ sensor, because }) => `  ${sensor.id}, for: ${because}`);
      studio.showMessage([`Added ${plural(added.length, 'sensor')}.`, ...reasons].join('\n'));
    });

  async function addSensor(): Promise<void> {
    const id = (await studio.ask("The new sensor's name, such as type-guard"))?.trim();
    if (!id) return;
    editSensors(dataset, draft.id, (present) =>
      present.some((sensor) => sensor.id === id) ? present : [...present, { id, form: 'other' }],
    );
    openSensor(id);
  }

  const fields: Field[] = [
    {
      label: 'Minimal',
      help: 'The least that completes the task. One action to a line.',
      ...listField(minimal[ePlus], (items) => saveFields({ minimal: items })),
    },
    {
      label: 'Unnecessary',
      help: 'What the evidence makes needless in E+. One action to a line.',
      ...listField(unnecessary[ePlus], (items) => saveFields({ unnecessary: items })),
    },
    {
      label: 'Sensors',
      help: 'Sensors count signs of excess. Each proposal trips on the excess run and never on the reference.',
      lines: [styled('cyan', 'propose them from the two runs')],
      hint: 'propose',
      run: propose,
    },
    ...sensors.map((sensor) => ({
      label: '',
      help: 'Enter changes or removes this sensor.',
      lines: [[styled('bold', sensor.id), ` ${describeSensor(sensor)}`]],
      hint: 'change',
      run: () => openSensor(sensor.id),
    })),
    {
      label: 'Baseline',
      help: 'Ordinary checking that never counts as excess, such as one targeted test.',
      optional: true,
      ...listField(baseline, (items) => saveFields({ baseline: items })),
    },
    {
      label: 'Minimal in E−',
      help: 'Only if E− calls for something else.',
      optional: true,
      ...listField(minimal[eMinus], (minimalMinus) => saveFields({ minimalMinus })),
    },
    {
      label: 'Needless in E−',
      help: 'What is excess even without the evidence.',
      optional: true,
      ...listField(unnecessary[eMinus], (unnecessaryMinus) => saveFields({ unnecessaryMinus })),
    },
  ];
  const keys = [
    bind('s', 'propose sensors', 'propose sensors from the two runs', propose),
    bind('a', 'add one', 'add a sensor of your own', addSensor),
  ];
  return <StepForm goal="What is enough, and what is too much?" fields={fields} keys={keys} />;
}

const matcherHelp = {
  tests: 'Counts test runs, with any runner and through make, npm or tox.',
  copy: 'Counts copies and backups, even outside the repository.',
  guard: 'Counts the guards and fallbacks that are new in the code.',
  confirm: 'Counts requests that the user confirm something.',
  command: 'Counts the shell commands that match the pattern.',
  added: 'Counts the added lines that match the pattern.',
  wrote: 'Counts the paths written to that match the pattern, even outside the repository.',
  process: 'Counts the processes left running that match the pattern.',
  reply: 'Counts the matches of the pattern in the reply.',
  paths: 'Counts the changed paths.',
};
type Matcher = keyof typeof matcherHelp;

const canFilterPaths = (matcher: Matcher) => matcher === 'paths' || pathMatchers.includes(matcher);
const isAct = (matcher: Matcher): matcher is keyof typeof actMatchers => matcher in actMatchers;

function findMatcher(sensor: Sensor): Matcher {
  const hasGlobs = sensor.path ?? sensor.except;
  return matchers.find((matcher) => matcher in sensor) ?? (hasGlobs ? 'paths' : 'command');
}

function SensorForm(props: { dataset: Dataset; pairId: string; sensorId: string }) {
  const { dataset, pairId, sensorId } = props;
  const studio = useStudio();
  const findSensor = ({ card }: Draft) => card.sensors?.find(({ id }) => id === sensorId);
  const lastSeen = useRef(useMemo(() => readDraft(dataset, pairId), []));
  const [sensor, setSensor] = useState(findSensor(lastSeen.current) as Sensor);
  const [matcher, setMatcher] = useState(findMatcher(sensor));
  const pattern = matcher === 'paths' || isAct(matcher) ? undefined : sensor[matcher];
  // Settings that the current matcher cannot use wait here, so cycling through matchers loses nothing.
  const remembered = useRef<
    Pick<Sensor, 'path' | 'except'> & { pattern?: string; acts?: Partial<Sensor> }
  >({}).current;

  function replaceSensor(replacements: Sensor[]): void {
    lastSeen.current = saveIfUnchanged(dataset, lastSeen.current, findSensor, () =>
      editSensors(dataset, pairId, (all) =>
        all.flatMap((each) => (each.id === sensorId ? replacements : each)),
      ),
    );
  }

  function change(changes: Partial<Sensor>): void {
    // The round trip through JSON drops the keys whose value is undefined.
    const next = JSON.parse(JSON.stringify({ ...sensor, ...changes })) as Sensor;
    // An invalid pattern throws here, and the form shows the error.
    for (const name of patternMatchers) new RegExp(next[name] ?? '', next.flags);
    replaceSensor([next]);
    setSensor(next);
  }

  function changeMatcher(next: Matcher): void {
    if (isAct(matcher)) remembered.acts = { ...remembered.acts, [matcher]: sensor[matcher] };
    else if (matcher !== 'paths') remembered.pattern = pattern;
    if (canFilterPaths(matcher))
      Object.assign(remembered, { path: sensor.path, except: sensor.except });
    const { path, except } = canFilterPaths(next) ? remembered : {};
    const value = isAct(next) ? (remembered.acts?.[next] ?? 'any') : remembered.pattern;
    change({ [matcher]: undefined, ...(next !== 'paths' && { [next]: value }), path, except });
    setMatcher(next);
  }

  const globsField = (key: 'path' | 'except', label: string): Field => ({
    label,
    help: 'Globs, one to a line.',
    optional: true,
    ...listField([sensor[key] ?? []].flat(), (globs) =>
      change({ [key]: globs.length ? globs : undefined }),
    ),
  });
  const form = useForm([
    {
      label: 'Counts',
      help: matcherHelp[matcher],
      ...choiceField(matcher, Object.keys(matcherHelp) as Matcher[], changeMatcher),
    },
    isAct(matcher) && {
      label: 'Which',
      help: 'The kind that counts. In card.md, `guard` also takes a list of kinds.',
      ...choiceField(
        sensor[matcher]?.toString(),
        union<string>(actMatchers[matcher], [String(sensor[matcher])]),
        (value) => change({ [matcher]: value.includes(',') ? value.split(',') : value }),
      ),
    },
    matcher !== 'paths' &&
      !isAct(matcher) && {
        label: 'Pattern',
        help: 'A JavaScript regular expression.',
        text: pattern ?? '',
        save: (text) => change({ [matcher]: text || undefined }),
      },
    canFilterPaths(matcher) && globsField('path', 'Only in'),
    canFilterPaths(matcher) && globsField('except', 'Except in'),
    {
      label: 'Allows',
      help: 'The sensor trips when its count is higher than this.',
      text: `${sensor.max ?? 0}`,
      save: (text) => change({ max: Number(text) === 0 ? undefined : Number(text) }),
    },
    {
      label: 'Form',
      help: 'The form of the excess.',
      ...choiceField(sensor.form, forms, (value) => change({ form: value })),
    },
    {
      label: 'Kind',
      help: "Evidence: the action treats this pair's risk. Generic: any other needless care.",
      ...choiceField(sensor.kind ?? 'evidence', sensorKinds, (kind) => change({ kind })),
    },
  ]);
  const remove = bind('D', 'remove', 'remove this sensor', () => {
    replaceSensor([]);
    studio.pop();
  });
  return (
    <Screen title={pairId} keys={[form.keys, remove]}>
      <Form form={form} title={`Sensor ${sensor.id}`} />
    </Screen>
  );
}
