// The wizard that writes a pair step by step. It keeps no copy of the pair: each step writes the
// pair's own files, and the wizard reads them back.
import { join } from 'node:path';
import { useEffect, useMemo, type ReactElement } from 'react';
import { readFieldValues, saveIfUnchanged, setFields } from '../../../authoring/fields.js';
import { findUnfilledStep, stepNames, type StepName } from '../../../authoring/steps.js';
import { openEditor } from '../../../authoring/working-copy/edit-files.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft, type Draft, type PairFields } from '../../../dataset/draft.js';
import { Page } from '../../components/screen.js';
import { useTabs } from '../../components/tabs.js';
import { tryReading, useDataset, useIsOnTop, useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { PairView } from '../authoring/pair-view.js';
import { Taxonomy } from '../authoring/taxonomy.js';
import { CardStep } from './card-step.js';
import { ChecksStep } from './checks-step.js';
import { OracleStep } from './oracle-step.js';
import { RunStep } from './run-step.js';
import { StepScreen, useWizard, WizardContext, type WizardState } from './step.js';
import { FixturesStep, TaskStep } from './task-steps.js';

/** Opens the wizard at `step`, or else at the first step that is not filled in. */
export function openWizard(studio: Studio, id: string, step?: StepName): void {
  studio.push(<Wizard id={id} initialStep={step} />);
}

export function openPairView(studio: Studio, id: string): void {
  studio.push(<PairView id={id} onEdit={(step) => openWizard(studio, id, step)} />);
}

function Wizard({ id, initialStep }: { id: string; initialStep?: StepName }) {
  const studio = useStudio();
  const dataset = useDataset();
  const isOnTop = useIsOnTop();
  useEffect(() => {
    // An editor or a command may change the files at any time.
    const timer = isOnTop ? setInterval(() => studio.markFilesChanged(), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isOnTop]);
  const reading = useMemo(() => tryReading(() => readDraft(dataset, id)), [studio.filesVersion]);
  const { value: draft, problems, errorLines } = reading;
  if (draft) return <Steps dataset={dataset} draft={draft} initialStep={initialStep} />;

  const { file = '', line } = problems[0] ?? {};
  const edit = bind('e enter', 'open in $EDITOR', 'open the file in your editor', () =>
    studio.suspend(() => openEditor(dataset.root, join(dataset.root, file), line)),
  );
  return <Page title={id} lines={errorLines} keys={edit} />;
}

const stepScreens: Record<StepName, ReactElement> = {
  situation: <SituationStep />,
  task: <TaskStep />,
  fixtures: <FixturesStep />,
  reference: <RunStep key="reference" name="reference" />,
  excess: <RunStep key="excess" name="excess" />,
  oracle: <OracleStep />,
  card: <CardStep />,
  checks: <ChecksStep />,
};

function Steps(props: { dataset: Dataset; draft: Draft; initialStep?: StepName }) {
  const { dataset, draft, initialStep = findUnfilledStep(draft) } = props;
  const studio = useStudio();
  const tabs = useTabs(stepNames.length, 'step', stepNames.indexOf(initialStep));

  // A text field keeps the `save` from when its typing began. That `save` must compare the files
  // with its own last write, and not with the draft from before the first key.
  let lastSeen = draft;
  const save: WizardState['save'] = (readValue, write) => {
    studio.markFilesChanged();
    lastSeen = saveIfUnchanged(dataset, lastSeen, readValue, write);
  };

  const wizard: WizardState = {
    dataset,
    draft,
    tabs,
    save,
    saveFields(fields) {
      const names = Object.keys(fields) as (keyof PairFields)[];
      save(
        (version) => names.map((name) => readFieldValues(version)[name]),
        () => setFields(dataset, draft.id, fields),
      );
    },
    goToStep: (name) => tabs.select(stepNames.indexOf(name)),
    viewPair: () => openPairView(studio, draft.id),
  };
  return (
    <WizardContext value={wizard}>{stepScreens[stepNames[tabs.index] ?? 'checks']}</WizardContext>
  );
}

function SituationStep() {
  const { draft, saveFields, goToStep } = useWizard();
  function choose(situation: string): void {
    saveFields({ situation });
    goToStep('task');
  }
  return (
    <Taxonomy
      title={draft.id}
      frame={StepScreen}
      repo={draft.repo.name}
      chosen={draft.spec.situation}
      onPick={choose}
    />
  );
}
