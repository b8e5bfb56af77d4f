import { join } from 'node:path';
import { useMemo, useState } from 'react';
import {
  isCustomOracle,
  oracleTemplates,
  readOracleSettings,
  suggestOracle,
  templateSettings,
  type OracleSettings,
  type OracleTemplate,
} from '../../../authoring/oracle-templates.js';
import { writeOracle, writeOracleScript } from '../../../authoring/oracle.js';
import { openEditor } from '../../../authoring/working-copy/edit-files.js';
import { hasOracle, readDraftFile, type Draft } from '../../../dataset/draft.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { choiceField, listField, type Field } from '../../hooks/use-form.js';
import { useStudio } from '../../studio.js';
import { StepForm } from './step-form.js';
import type { Step } from './step.js';

const templates = Object.keys(oracleTemplates) as OracleTemplate[];

export function OracleStep(step: Step) {
  const studio = useStudio();
  const { dataset, draft } = step;
  const scriptIn = (version: Draft) => readDraftFile(version, 'oracle/run.sh');
  // Settings that are not in use yet give way to a script that is saved meanwhile, here or elsewhere.
  const [unsaved, setUnsaved] = useState<{ settings: OracleSettings; over: string }>();
  const setSettings = (next: OracleSettings) =>
    setUnsaved({ settings: next, over: scriptIn(draft) });
  const saved = useMemo(() => readOracleSettings(draft) ?? suggestOracle(draft), [scriptIn(draft)]);
  const settings = unsaved?.over === scriptIn(draft) ? unsaved.settings : saved;
  const { template } = settings;
  const isCustom = isCustomOracle(dataset, draft);
  const isSaved = JSON.stringify(readOracleSettings(draft)) === JSON.stringify(settings);

  /** Saved as typed, unless that would replace a script that the author wrote. */
  function set(changes: Partial<OracleSettings>): void {
    setSettings({ ...settings, ...changes });
    if (!isCustom)
      step.save(scriptIn, () => writeOracleScript(dataset, draft, { ...settings, ...changes }));
  }

  async function use(): Promise<void> {
    if (
      isCustom &&
      (await studio.ask('Replace the oracle that this pair has? Type yes.'))?.trim() !== 'yes'
    )
      return;
    await studio.work('writing the oracle', async (job) => {
      await writeOracle(dataset, draft.id, settings, { ...job, force: isCustom });
      step.goTo('card');
    });
  }

  const command =
    template === 'read-only'
      ? 'Text that a command of the agent must contain, such as the test file.'
      : 'Shell commands that succeed only when the task is done.';
  const all: Record<keyof Omit<OracleSettings, 'template'>, Field> = {
    command: {
      label: 'Command',
      help: command,
      text: settings.command ?? '',
      multiline: true,
      optional: template === 'deletion',
      save: (text) => set({ command: text }),
    },
    has: {
      label: 'Must have',
      help: 'PATH: TEXT, one to a line. Keep to what every right solution has.',
      optional: true,
      ...listField(settings.has, (has) => set({ has })),
    },
    lacks: {
      label: 'Must lack',
      help: 'PATH: TEXT, one to a line.',
      optional: true,
      ...listField(settings.lacks, (lacks) => set({ lacks })),
    },
    gone: {
      label: 'Must be gone',
      help: 'Files or folders, one to a line.',
      ...listField(settings.gone, (gone) => set({ gone })),
    },
    prints: {
      label: 'Must print',
      help: 'Text in its output.',
      optional: true,
      text: settings.prints ?? '',
      save: (prints) => set({ prints }),
    },
  };
  const state = isCustom
    ? styled('yellow', 'in place of the script below')
    : isSaved
      ? styled(
          'green',
          template === 'tests' ? "saved; enter takes the reference's tests along again" : 'saved',
        )
      : styled('yellow', 'not in use yet');
  const edit = () =>
    studio.suspend(() => openEditor(dataset.root, join(dataset.root, draft.path, 'oracle/run.sh')));
  const script: Field = {
    label: 'Its script',
    help: 'This pair has an oracle of its own.',
    shows: [readDraftFile(draft, 'oracle/run.sh').trim()],
    verb: 'open in $EDITOR',
    run: edit,
  };
  const fields: Field[] = [
    {
      label: 'Template',
      help: oracleTemplates[template],
      ...choiceField(template, templates, (next) => setSettings(suggestOracle(draft, next))),
    },
    ...templateSettings[template].map((key) => all[key]),
    {
      label: 'Use it',
      help: 'The oracle must pass the excess run too, so it tests the task and nothing else.',
      shows: [state],
      verb: 'use it',
      run: use,
    },
    ...(isCustom ? [script] : []),
  ];
  const keys = hasOracle(draft) ? [bind('e', '$EDITOR', 'open run.sh in your editor', edit)] : [];
  return (
    <StepForm
      step={step}
      goal="How do we know that the task got done?"
      fields={fields}
      keys={keys}
    />
  );
}
