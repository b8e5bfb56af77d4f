import { join } from 'node:path';
import { useEffect, useMemo } from 'react';
import { readFieldValues, saveIfUnchanged, setFields } from '../../../authoring/fields.js';
import { findUnfilledStep, isFilled, stepNames, type StepName } from '../../../authoring/steps.js';
import { openEditor } from '../../../authoring/working-copy/edit-files.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft, type Draft, type PairFields } from '../../../dataset/draft.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import { styled } from '../../../views/spans.js';
import { tabLine } from '../../../views/tabs.js';
import { bind } from '../../bindings.js';
import { useDataset } from '../../hooks/use-dataset.js';
import { useTabs } from '../../hooks/use-tabs.js';
import { useScreen, useSize, useStudio } from '../../studio.js';
import { Page } from '../page.js';
import { Situations } from '../situations.js';
import { CardStep } from './card-step.js';
import { ChecksStep } from './checks-step.js';
import { FixturesStep } from './fixtures-step.js';
import { OracleStep } from './oracle-step.js';
import { RunStep } from './run-step.js';
import type { Step } from './step.js';
import { TaskStep } from './task-step.js';

function Steps({ dataset, draft, start }: { dataset: Dataset; draft: Draft; start?: StepName }) {
  const studio = useStudio();
  const size = useSize();
  const first = start ?? findUnfilledStep(draft);
  const tabs = useTabs(stepNames.length, 'step', stepNames.indexOf(first));
  let seen = draft;
  const save: Step['save'] = (replaced, write) => {
    studio.revision++;
    seen = saveIfUnchanged(dataset, seen, replaced, write);
  };
  const step: Step = {
    dataset,
    draft,
    save,
    set(fields) {
      const names = Object.keys(fields) as (keyof PairFields)[];
      const replaced = (version: Draft) => names.map((name) => readFieldValues(version)[name]);
      save(replaced, () => setFields(dataset, draft.id, fields));
    },
    goTo: (name) => tabs.setAt(stepNames.indexOf(name)),
    top: [
      tabLine(
        stepNames.map((name) => `${isFilled(draft, name) ? '✓' : ''}${name}`),
        tabs.at,
      ),
    ],
    size: { ...size, height: size.height - 1 },
    bindings: tabs.bindings,
  };
  const onPick = (situation: string) => {
    step.set({ situation });
    step.goTo('task');
  };
  const { id, repo, spec } = draft;
  return {
    situation: (
      <Situations
        title={id}
        top={step.top}
        bindings={step.bindings}
        repo={repo.name}
        chosen={spec.situation}
        onPick={onPick}
      />
    ),
    task: <TaskStep {...step} />,
    fixtures: <FixturesStep {...step} />,
    reference: <RunStep key="reference" name="reference" {...step} />,
    excess: <RunStep key="excess" name="excess" {...step} />,
    oracle: <OracleStep {...step} />,
    card: <CardStep {...step} />,
    checks: <ChecksStep {...step} />,
  }[stepNames[tabs.at] ?? 'checks'];
}

/** The wizard holds nothing: each step writes the pair's own files, and reads them back. */
export function Wizard({ id, start }: { id: string; start?: StepName }) {
  const { studio, isOnTop } = useScreen();
  useEffect(() => {
    // The files may also change in an editor or by a command.
    const timer = isOnTop ? setInterval(() => studio.changed(), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isOnTop]);
  const dataset = useDataset();
  const { draft, problems } = useMemo(() => {
    const found: Problem[] = [];
    return { draft: collectProblems(found, () => readDraft(dataset, id)), problems: found };
  }, [studio.revision]);
  if (draft) return <Steps dataset={dataset} draft={draft} start={start} />;

  const [{ file = '', line } = {}] = problems;
  const mend = () => studio.suspend(() => openEditor(dataset.root, join(dataset.root, file), line));
  const lines = problems.map((problem) => styled('red', formatProblem(problem)));
  return (
    <Page
      title={id}
      lines={lines}
      bindings={[bind('e enter', 'open in $EDITOR', 'open the file in your editor', mend)]}
    />
  );
}
