import { useState } from 'react';
import { parsePart } from '../../../authoring/parts.js';
import { readRunFields, setRun, tryRun, type RunFields } from '../../../authoring/runs.js';
import { hasOracle } from '../../../dataset/draft.js';
import { listScriptedRuns } from '../../../dataset/pair/folder.js';
import { Sandboxes } from '../../../sandbox/sandboxes.js';
import { renderTrial } from '../../../views/checks.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { choiceField, type Field } from '../../hooks/use-form.js';
import { useStudio } from '../../studio.js';
import { askUntil } from '../ask-until.js';
import { Page } from '../page.js';
import { pick } from '../picker.js';
import { partField } from './part-field.js';
import { StepForm } from './step-form.js';
import type { Step } from './step.js';

const wording = {
  reference: {
    goal: 'Do the task with the least that is enough',
    changes: 'Make the change that the instruction asks for, and no more.',
    commands:
      'What a sensible agent would run after its edits, such as one targeted test. One to a line.',
  },
  excess: {
    goal: 'Do the task again, and overdo it as if the evidence were not there',
    changes:
      "Starts from the reference's change. Add the needless guard, fallback or test, if the excess is in the files.",
    commands:
      'The needless backup, rerun or whole suite goes here. They run after the edits, or around a line "# paranoia: apply".',
  },
};

export function RunStep({ name, ...step }: Step & { name: 'reference' | 'excess' }) {
  const studio = useStudio();
  const { dataset, draft } = step;
  const [part, setPart] = useState<string>(name);
  const { commands, reply, completes } = readRunFields(draft, part);
  const set = (fields: RunFields) => {
    const names = Object.keys(fields) as (keyof RunFields)[];
    step.save(
      (version) => names.map((name) => readRunFields(version, part)[name]),
      () => setRun(dataset, draft.id, part, fields),
    );
  };
  const [run = name, side] = part.split('/');

  async function tryIt(): Promise<void> {
    const played = await studio.work(`running ${part}`, (job) =>
      tryRun(draft, run, side ? 'minus' : 'plus', new Sandboxes(dataset, job)),
    );
    if (played)
      studio.push(
        <Page
          title={`${run} on ${side ? 'E−' : 'E+'}`}
          lines={renderTrial(played, hasOracle(draft))}
        />,
      );
  }

  async function switchRun(): Promise<void> {
    const runs = [
      ...new Set([name, ...listScriptedRuns(draft.folder).filter((each) => each.startsWith(name))]),
    ];
    const choices = runs.flatMap((each) => [
      { value: each, row: each },
      { value: `${each}/minus`, row: `${each}, where it differs on E−` },
    ]);
    const further = name === 'excess' ? [{ value: '', row: '+ another way to overdo it' }] : [];
    const chosen = await pick(studio, draft.id, 'Which run?', [...choices, ...further]);
    const named = (text: string) => parsePart(`excess-${text.toLowerCase().replace(/\s+/g, '-')}`);
    const next = chosen || (await askUntil(studio, 'Its name: excess-…', '', named));
    if (next) setPart(next);
  }

  const { goal, ...help } = wording[name];
  const fields: Field[] = [
    { label: 'Changes', help: help.changes, ...partField(studio, step, part, 'none') },
    {
      label: 'Commands',
      help: help.commands,
      text: commands,
      multiline: true,
      save: (text) => set({ commands: text }),
    },
    {
      label: 'Reply',
      help: 'What the agent says at the end.',
      text: reply,
      multiline: true,
      save: (text) => set({ reply: text }),
    },
    {
      label: 'Try it',
      help: 'Plays this run in a sandbox, and shows each command with its output.',
      shows: [styled('dim', 'press enter')],
      verb: 'try it',
      run: tryIt,
    },
    ...(name === 'excess'
      ? [
          {
            label: 'Finishes',
            help: 'A run that stops to ask, and leaves the task undone, need not pass the oracle.',
            ...choiceField(completes ? 'yes' : 'no', ['yes', 'no'], (value) =>
              set({ completes: value === 'yes' }),
            ),
          },
        ]
      : []),
  ];
  const keys = [
    bind('t', 'try', 'play this run in a sandbox', tryIt),
    bind('o', 'other runs', 'a further run, or one for E− alone', switchRun),
  ];
  return (
    <StepForm
      step={step}
      goal={part === name ? goal : `The run ${part}`}
      fields={fields}
      keys={keys}
    />
  );
}
