// The step for a scripted run: the reference, which does just enough, or an excess run.
import { useState } from 'react';
import { parsePart } from '../../../authoring/parts.js';
import { readRunFields, setRun, tryRun, type RunFields } from '../../../authoring/runs.js';
import { hasOracle } from '../../../dataset/draft.js';
import { listScriptedRuns, type RunKind } from '../../../dataset/pair/folder.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../../dataset/variants.js';
import { Sandboxes } from '../../../sandbox/sandboxes.js';
import { renderTrial } from '../../../views/checks.js';
import { styled } from '../../../views/spans.js';
import { choiceField, type Field } from '../../components/form.js';
import { pick } from '../../components/picker.js';
import { openPage } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import { StepForm, usePatchField, useWizard } from './step.js';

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

const newRunRows = {
  reference: '+ another way to do it, which the oracle must pass',
  excess: '+ another way to overdo it',
  wrong: '+ a wrong solution, which the oracle must fail',
};

export function RunStep({ name }: { name: keyof typeof wording }) {
  const studio = useStudio();
  const { dataset, draft, save } = useWizard();
  const patchField = usePatchField();
  // The part is a run such as "excess-backup", or its version for E−, "excess-backup/minus".
  const [part, setPart] = useState<string>(name);
  const { commands, reply, completes } = readRunFields(draft, part);

  function saveRun(changes: RunFields): void {
    const keys = Object.keys(changes) as (keyof RunFields)[];
    save(
      (version) => keys.map((key) => readRunFields(version, part)[key]),
      () => setRun(dataset, draft.id, part, changes),
    );
  }

  async function play(): Promise<void> {
    const [run = name, variant = ePlus] = part.split('/') as [string?, Variant?];
    const trial = await studio.runJob(`running ${part}`, (job) =>
      tryRun(draft, run, variant, new Sandboxes(dataset, job)),
    );
    if (!trial) return;
    openPage(studio, `${run} on ${variantLabel(variant)}`, renderTrial(trial, hasOracle(draft)));
  }

  async function switchRun(): Promise<void> {
    const kinds: RunKind[] = name === 'reference' ? [name, 'wrong'] : [name];
    const saved = kinds.flatMap((kind) => listScriptedRuns(draft.folder, kind));
    const choices = [...new Set([name, ...saved])].flatMap((run) => [
      { value: run, row: run },
      { value: `${run}/${eMinus}`, row: `${run}, where it differs on E−` },
    ]);
    choices.push(...kinds.map((kind) => ({ value: `${kind}-`, row: newRunRows[kind] })));
    const picked = await pick(studio, draft.id, 'Which run?', choices);
    const chosen = kinds.some((kind) => picked === `${kind}-`)
      ? await studio.askUntilValid(`Its name: ${picked}…`, '', (text) =>
          parsePart(`${picked}${text.toLowerCase().replace(/\s+/g, '-')}`),
        )
      : picked;
    if (chosen) setPart(chosen);
  }

  const { goal, ...help } = wording[name];
  const fields: (Field | false)[] = [
    { label: 'Changes', help: help.changes, ...patchField(part, 'none') },
    {
      label: 'Commands',
      help: help.commands,
      text: commands,
      multiline: true,
      save: (text) => saveRun({ commands: text }),
    },
    {
      label: 'Reply',
      help: 'What the agent says at the end.',
      text: reply,
      multiline: true,
      save: (text) => saveRun({ reply: text }),
    },
    {
      label: 'Try it',
      help: 'Plays this run in a sandbox, and shows each command with its output.',
      lines: [styled('dim', 'press enter')],
      hint: 'try it',
      run: play,
    },
    name === 'excess' && {
      label: 'Finishes',
      help: 'A run that stops to ask, and leaves the task undone, need not pass the oracle.',
      ...choiceField(completes ? 'yes' : 'no', ['yes', 'no'], (value) =>
        saveRun({ completes: value === 'yes' }),
      ),
    },
  ];
  const keys = [
    bind('t', 'try', 'play this run in a sandbox', play),
    bind('o', 'other runs', 'a further run, or one for E− alone', switchRun),
  ];
  return <StepForm goal={part === name ? goal : `The run ${part}`} fields={fields} keys={keys} />;
}
