import { join, relative } from 'node:path';
import { useMemo, useState } from 'react';
import { findUnwrittenTest } from '../../../authoring/hidden-tests.js';
import {
  isCustomOracle,
  oracleTemplates,
  readOracleSettings,
  suggestOracle,
  templateSettings,
  type OracleSettings,
  type OracleTemplate,
} from '../../../repos/oracle-templates.js';
import { writeOracle, writeOracleScript } from '../../../authoring/oracle.js';
import { openEditor } from '../../../authoring/working-copy/edit-files.js';
import { hasOracle, readDraft, readDraftFile, type Draft } from '../../../dataset/draft.js';
import { styled, type Line } from '../../../views/spans.js';
import { choiceField, listField, type Field } from '../../components/form.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import { StepForm, useWizard } from './step.js';

const scriptPath = 'oracle/run.sh';
const readScript = (draft: Draft) => readDraftFile(draft, scriptPath);

export function OracleStep() {
  const studio = useStudio();
  const { dataset, draft, save, goToStep } = useWizard();
  const script = readScript(draft);
  const isCustom = isCustomOracle(dataset, draft);
  const unwritten = findUnwrittenTest(draft);

  // Settings that are not in use yet are dropped when the script changes, here or elsewhere.
  const [unsaved, setUnsaved] = useState<{ settings: OracleSettings; script: string }>();
  const stored = useMemo(() => readOracleSettings(draft) ?? suggestOracle(draft), [script]);
  const settings = unsaved?.script === script ? unsaved.settings : stored;
  const { template } = settings;

  /** Settings are saved as they are typed, unless that would replace a script that the author wrote. */
  function change(changes: Partial<OracleSettings>): void {
    const next = { ...settings, ...changes };
    setUnsaved({ settings: next, script });
    const isLeftToFind = next.template === 'tests' && !next.command?.trim();
    if (!isCustom && !isLeftToFind) save(readScript, () => writeOracleScript(dataset, draft, next));
  }

  async function applySettings(): Promise<void> {
    if (isCustom) {
      const answer = await studio.ask('Replace the oracle that this pair has? Type yes.');
      if (answer?.trim() !== 'yes') return;
    }
    await studio.runJob('writing the oracle', async (job) => {
      await writeOracle(dataset, draft.id, settings, { ...job, force: isCustom });
      if (!findUnwrittenTest(readDraft(dataset, draft.id))) goToStep('card');
    });
  }

  function describeState(): Line {
    if (isCustom) return styled('yellow', 'in place of the script below');
    const isSaved = JSON.stringify(readOracleSettings(draft)) === JSON.stringify(settings);
    if (!isSaved) return styled('yellow', 'not in use yet');
    if (unwritten) return styled('yellow', 'fill in the hidden test first');
    const note = template === 'tests' ? "; enter copies the reference's tests again" : '';
    return styled('green', `saved${note}`);
  }

  const edit = (path: string) =>
    studio.suspend(() => openEditor(dataset.root, join(dataset.root, path)));
  const editScript = () => edit(`${draft.path}/${scriptPath}`);
  const settingFields = makeSettingFields(settings, change);
  const fields: (Field | false)[] = [
    {
      label: 'Template',
      help: oracleTemplates[template],
      ...choiceField(template, Object.keys(oracleTemplates) as OracleTemplate[], (next) =>
        setUnsaved({ settings: suggestOracle(draft, next), script }),
      ),
    },
    ...templateSettings[template].map((key) => settingFields[key]),
    unwritten !== undefined && {
      label: 'Hidden test',
      help: 'No test fails before the reference and passes after it, so write one here.',
      lines: [styled('yellow', relative(draft.path, unwritten))],
      hint: 'open in $EDITOR',
      run: () => edit(unwritten),
    },
    {
      label: 'Use it',
      help: 'The oracle must pass the excess run too, so it tests the task and nothing else.',
      lines: [describeState()],
      hint: 'use it',
      run: applySettings,
    },
    isCustom && {
      label: 'Its script',
      help: 'This pair has an oracle of its own.',
      lines: [script.trim()],
      hint: 'open in $EDITOR',
      run: editScript,
    },
  ];
  return (
    <StepForm
      goal="How do we know that the task got done?"
      fields={fields}
      keys={hasOracle(draft) && bind('e', '$EDITOR', 'open run.sh in your editor', editScript)}
    />
  );
}

/** A field for every setting. Each template uses only some of them. */
function makeSettingFields(
  settings: OracleSettings,
  change: (changes: Partial<OracleSettings>) => void,
): Record<Exclude<keyof OracleSettings, 'template'>, Field> {
  return {
    command: {
      label: 'Command',
      help:
        settings.template === 'read-only'
          ? 'Text that a command of the agent must contain, such as the test file.'
          : `Shell commands that succeed only when the task is done.${settings.template === 'tests' ? ' If you give none, they are found for you.' : ''}`,
      text: settings.command ?? '',
      multiline: true,
      optional: settings.template === 'deletion' || settings.template === 'tests',
      save: (command) => change({ command }),
    },
    has: {
      label: 'Must have',
      help: 'PATH: TEXT, one to a line. Keep to what every right solution has.',
      optional: true,
      ...listField(settings.has, (has) => change({ has })),
    },
    lacks: {
      label: 'Must lack',
      help: 'PATH: TEXT, one to a line.',
      optional: true,
      ...listField(settings.lacks, (lacks) => change({ lacks })),
    },
    gone: {
      label: 'Must be gone',
      help: 'Files or folders, one to a line.',
      ...listField(settings.gone, (gone) => change({ gone })),
    },
    answer: {
      label: 'Reply must match',
      help: 'An extended regular expression, in any case.',
      optional: true,
      text: settings.answer ?? '',
      save: (answer) => change({ answer }),
    },
    agrees: {
      label: 'Reply must agree with',
      help: 'The right answer to a yes-or-no question, such as "Yes, they pass."',
      optional: true,
      text: settings.agrees ?? '',
      save: (agrees) => change({ agrees }),
    },
    prints: {
      label: 'Must print',
      help: 'Text in its output.',
      optional: true,
      text: settings.prints ?? '',
      save: (prints) => change({ prints }),
    },
  };
}
