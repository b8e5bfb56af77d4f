import { useMemo } from 'react';
import { movePin } from '../../authoring/working-copy/move-pin.js';
import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { importInstances } from '../../repos/import.js';
import { listRepos } from '../../repos/list.js';
import { vetRepo } from '../../repos/vet.js';
import { fit } from '../../views/layout.js';
import { renderRebasedPatches, renderVetReport } from '../../views/repos.js';
import { styled } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useList } from '../hooks/use-list.js';
import { useTask } from '../hooks/use-task.js';
import { useSize, useStudio } from '../studio.js';
import { AddRepository } from './add-repository.js';
import { newPair } from './new-pair.js';
import { Page } from './page.js';
import { typedPath } from './typed-path.js';

function Vetting({ name }: { name: string }) {
  const studio = useStudio();
  const dataset = useDataset();
  const { value, pending } = useTask(
    'building it and running its tests',
    (job) => vetRepo(dataset, name, job),
    [],
  );
  const bindings = [bind('n', 'new pair', 'write a pair on it', () => newPair(studio, name))];
  return (
    <Page
      title={`Vetting ${name}`}
      lines={value ? renderVetReport(value) : pending}
      bindings={bindings}
    />
  );
}

export function Repositories() {
  const studio = useStudio();
  const dataset = () => openDataset(studio.root);
  const repos = useMemo(() => listRepos(dataset()), [studio.counts]);
  const list = useList(repos, {
    size: useSize(),
    text: ({ name, source }) => `${name} ${source}`,
    empty: 'No repository yet. Press a to add one.',
    row: ({ name, source, pairs, tasks, problem }, width) => [
      ...fit(name, Math.floor(width / 3)),
      ...fit(` ${plural(pairs, 'pair')}${tasks ? `, ${plural(tasks, 'task')}` : ''}`, 20),
      problem ? styled('red', problem) : styled('dim', source),
    ],
  });
  const vet = (name: string) => studio.push(<Vetting name={name} />);

  async function importTasks(): Promise<void> {
    const file = await studio.ask(
      'A JSON or JSON Lines file of SWE-bench or SWE-Factory instances',
    );
    const result = file
      ? await studio.work('importing', () => importInstances(dataset(), typedPath(file)))
      : undefined;
    if (!result) return;
    const lines = [
      `Imported ${plural(result.tasks.length, 'base task')}. A new pair can start from one.`,
      ...result.problems.map((problem) => styled('red', problem)),
    ];
    studio.push(<Page title="Import" lines={lines} />);
  }

  async function repin(name: string): Promise<void> {
    const to = await studio.ask(`The new commit, folder or image of ${name}`);
    const rebased = to
      ? await studio.work('rebasing', (job) => movePin(dataset(), name, typedPath(to), job))
      : undefined;
    if (rebased)
      studio.push(
        <Page title={`The pin of ${name} has moved`} lines={renderRebasedPatches(rebased)} />,
      );
  }

  const bindings = [
    bind('a', 'add', 'add a repository', () => studio.push(<AddRepository onAdded={vet} />)),
    ...list.on('enter', 'vet', 'build it, run its tests, and show the report', ({ name }) =>
      vet(name),
    ),
    ...list.on('n', 'new pair', 'write a pair on it', ({ name }) => newPair(studio, name)),
    bind('i', 'import', 'import SWE-bench or SWE-Factory instances', importTasks),
    ...list.on('P', 'move pin', 'move its pin, and rebase its patches', ({ name }) => repin(name)),
  ];
  return (
    <Frame
      title="Repositories"
      body={() => list.draw('')}
      controls={[{ bindings }, list.controls]}
    />
  );
}
