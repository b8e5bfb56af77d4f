// What the steps of the wizard share: their state, their screen, and the field for a patch.
import { createContext, useContext } from 'react';
import { toPatchPath, type Part } from '../../../authoring/parts.js';
import { isFilled, stepNames, type StepName } from '../../../authoring/steps.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Draft, PairFields } from '../../../dataset/draft.js';
import { readPatch } from '../../../dataset/pair/patch.js';
import { renderPatchSummary } from '../../../views/patch.js';
import { styled } from '../../../views/spans.js';
import { Form, useForm, type Field } from '../../components/form.js';
import { Screen, type ScreenProps } from '../../components/screen.js';
import { Tabs, useTabs } from '../../components/tabs.js';
import { tryReading, useStudio } from '../../hooks.js';
import type { Keys } from '../../keys.js';
import { openPartEditor } from '../editing/files.js';

export interface WizardState {
  dataset: Dataset;
  draft: Draft;
  tabs: ReturnType<typeof useTabs>;
  saveFields: (fields: PairFields) => void;
  /** Runs `write`, unless a command or an editor has changed the value since it was shown. */
  save: (readValue: (draft: Draft) => unknown, write: () => void) => void;
  goToStep: (step: StepName) => void;
  viewPair: () => void;
}

/** The wizard provides this around every step. */
export const WizardContext = createContext({} as WizardState);

export const useWizard = (): WizardState => useContext(WizardContext);

/** A screen with the wizard's steps as its tabs. */
export function StepScreen({ title, keys, children }: ScreenProps) {
  const { draft, tabs } = useWizard();
  const names = stepNames.map((name) => `${isFilled(draft, name) ? '✓' : ''}${name}`);
  return (
    <Screen title={title} keys={[keys, tabs.keys]}>
      <Tabs names={names} selected={tabs.index}>
        {children}
      </Tabs>
    </Screen>
  );
}

export function StepForm(props: { goal: string; fields: (Field | false)[]; keys?: Keys }) {
  const { draft } = useWizard();
  const form = useForm(props.fields);
  return (
    <StepScreen title={draft.id} keys={[form.keys, props.keys]}>
      <Form form={form} title={props.goal} />
    </StepScreen>
  );
}

/** Makes all but the label and help of a field that sums up a part's patch and opens its files. */
export function usePatchField() {
  const studio = useStudio();
  const { dataset, draft } = useWizard();
  return (part: Part, placeholder: string) => {
    const { value: patch, errorLines } = tryReading(() =>
      draft.folder.read(toPatchPath(part), readPatch),
    );
    const hasScript = draft.folder.files.some(({ path }) => path === `fixtures/${part}.sh`);
    const lines = [
      ...(patch ? renderPatchSummary(patch) : []),
      ...(hasScript ? [`then runs ${part}.sh`] : []),
      ...errorLines,
    ];
    return {
      hint: 'edit the files',
      lines: lines.length ? lines : [styled('dim', placeholder)],
      run: () => openPartEditor(studio, dataset, draft.id, part),
    };
  };
}
