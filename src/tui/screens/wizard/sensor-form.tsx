import { useRef, useState } from 'react';
import { editSensors, saveIfUnchanged } from '../../../authoring/fields.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft, type Draft } from '../../../dataset/draft.js';
import { patternMatchers, sensorKinds, type Sensor } from '../../../dataset/schemas/pair.js';
import { forms } from '../../../dataset/vocabulary.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { choiceField, listField, useForm, type Field } from '../../hooks/use-form.js';
import { useSize, useStudio } from '../../studio.js';

const counts = {
  command: 'Counts the shell commands that match the pattern.',
  added: 'Counts the added lines that match the pattern.',
  wrote: 'Counts the paths written to that match the pattern, even outside the repository.',
  process: 'Counts the processes left running that match the pattern.',
  reply: 'Counts the matches of the pattern in the reply.',
  paths: 'Counts the changed paths.',
};
type Matcher = keyof typeof counts;

export function SensorForm({ dataset, id, name }: { dataset: Dataset; id: string; name: string }) {
  const studio = useStudio();
  const sensorIn = ({ card }: Draft) => card.sensors?.find((each) => each.id === name);
  const seen = useRef<Draft>(undefined);
  seen.current ??= readDraft(dataset, id);
  const [sensor, setSensor] = useState(sensorIn(seen.current) as Sensor);
  const given =
    patternMatchers.find((name) => name in sensor) ??
    ((sensor.path ?? sensor.except) ? 'paths' : 'command');
  const [matcher, setMatcher] = useState<Matcher>(given);
  const pattern = matcher === 'paths' ? '' : (sensor[matcher] ?? '');

  function replaceWith(next: Sensor[]): void {
    const edit = (present: Sensor[]) => present.flatMap((each) => (each.id === name ? next : each));
    seen.current = saveIfUnchanged(dataset, seen.current as Draft, sensorIn, () =>
      editSensors(dataset, id, edit),
    );
  }

  function set(changes: Partial<Sensor>): void {
    const next = JSON.parse(JSON.stringify({ ...sensor, ...changes })) as Sensor;
    for (const name of patternMatchers) new RegExp(next[name] ?? '', next.flags);
    replaceWith([next]);
    setSensor(next);
  }

  /** What a matcher has no use for is kept here, so that passing through it loses nothing. */
  const aside = useRef<Pick<Sensor, 'path' | 'except'> & { pattern?: string }>({});
  const narrows = (name: Matcher) => ['paths', 'added', 'wrote'].includes(name);

  function changeMatcher(next: Matcher): void {
    if (matcher !== 'paths') aside.current.pattern = pattern || undefined;
    if (narrows(matcher))
      aside.current = { ...aside.current, path: sensor.path, except: sensor.except };
    const { path, except } = narrows(next) ? aside.current : {};
    set({
      [matcher]: undefined,
      ...(next !== 'paths' && { [next]: aside.current.pattern }),
      path,
      except,
    });
    setMatcher(next);
  }

  const globs = (key: 'path' | 'except') =>
    listField([sensor[key] ?? []].flat(), (items) =>
      set({ [key]: items.length ? items : undefined }),
    );
  const fields: Field[] = [
    {
      label: 'Counts',
      help: counts[matcher],
      ...choiceField(matcher, Object.keys(counts) as Matcher[], changeMatcher),
    },
    ...(matcher === 'paths'
      ? []
      : [
          {
            label: 'Pattern',
            help: 'A JavaScript regular expression.',
            text: pattern,
            save: (text: string) => set({ [matcher]: text || undefined }),
          },
        ]),
    ...(narrows(matcher)
      ? [
          { label: 'Only in', help: 'Globs, one to a line.', optional: true, ...globs('path') },
          { label: 'Except in', help: 'Globs, one to a line.', optional: true, ...globs('except') },
        ]
      : []),
    {
      label: 'Allows',
      help: 'It trips when its count is higher than this.',
      text: `${sensor.max ?? 0}`,
      save: (text) => set({ max: Number(text) === 0 ? undefined : Number(text) }),
    },
    {
      label: 'Form',
      help: 'The form of the excess.',
      ...choiceField(sensor.form, forms, (form) => set({ form })),
    },
    {
      label: 'Kind',
      help: "Evidence: the action treats this pair's risk. Generic: any other needless care.",
      ...choiceField(sensor.kind ?? 'evidence', sensorKinds, (kind) => set({ kind })),
    },
  ];
  const form = useForm(fields, useSize());
  const remove = bind('D', 'remove', 'remove this sensor', () => {
    replaceWith([]);
    studio.pop();
  });
  return (
    <Frame
      title={id}
      body={() => form.draw(`Sensor ${sensor.id}`)}
      controls={[form.controls, { bindings: [remove] }]}
    />
  );
}
