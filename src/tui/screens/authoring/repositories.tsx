import { useMemo } from 'react';
import { movePin } from '../../../authoring/working-copy/move-pin.js';
import { plural } from '../../../platform/text.js';
import { importInstances } from '../../../repos/import.js';
import { listRepos } from '../../../repos/repos.js';
import { vetRepo } from '../../../repos/vet.js';
import { joinParts } from '../../../views/amounts.js';
import { renderRebasedPatches, renderVetReport } from '../../../views/repos.js';
import { styled } from '../../../views/spans.js';
import { fitColumn, useList, type Column } from '../../components/list.js';
import { ListScreen, openPage, Page } from '../../components/screen.js';
import { useDataset, useIsOnTop, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { parseTypedPath } from '../../text-buffer.js';
import { AddRepository, startNewPair } from './new-pair.js';
import { addRepositories, Preparing } from './preparing.js';
import { startPreparing } from './proposals.js';

export function RepositoryList() {
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  const repositories = useMemo(() => listRepos(studio.openDataset()), [isOnTop, studio.counts]);
  const list = useList(repositories, { searchText: ({ name, source }) => `${name} ${source}` });
  const vet = (name: string) => studio.push(<VetReport name={name} />);
  async function prepare(action: 'set up' | 'propose', name: string): Promise<void> {
    await startPreparing(studio, action, name);
    studio.push(<Preparing />);
  }
  const keys = [
    bind('a', 'add', 'add repositories, and have pairs proposed', () => addRepositories(studio)),
    bind('A', '', 'add one with a commit, an image or a name of your choice', () =>
      studio.push(<AddRepository onAdded={(name) => void prepare('set up', name)} />),
    ),
    list.bind('p', 'propose', 'search it for proposals', ({ name }) => prepare('propose', name)),
    list.bind('s', 'set up', 'set it up again, and search it', ({ name }) =>
      prepare('set up', name),
    ),
    list.bind('enter', 'vet', 'build it, run its tests, and show the report', ({ name }) =>
      vet(name),
    ),
    list.bind('n', 'new pair', 'write a pair on it', ({ name }) => startNewPair(studio, name)),
    bind('i', 'import', 'import SWE-bench or SWE-Factory instances', () => importTasks(studio)),
    list.bind('P', 'move pin', 'move its pin, and rebase its patches', ({ name }) =>
      askForNewPin(studio, name),
    ),
  ];
  const columns: Column<(typeof repositories)[number]>[] = [
    { width: fitColumn(repositories, ({ name }) => name), cell: ({ name }) => name },
    {
      width: 19,
      cell: ({ pairs, tasks }) => joinParts(plural(pairs, 'pair'), tasks && plural(tasks, 'task')),
    },
    { cell: ({ source, problem }) => (problem ? styled('red', problem) : styled('dim', source)) },
  ];
  const empty = 'No repository yet. Press a to add one.';
  return (
    <ListScreen title="Repositories" keys={keys} list={list} columns={columns} empty={empty} />
  );
}

function VetReport({ name }: { name: string }) {
  const studio = useStudio();
  const dataset = useDataset();
  const { value: report, status } = useTask(
    'building it and running its tests',
    (job) => vetRepo(dataset, name, job),
    [],
  );
  return (
    <Page
      title={`Vetting ${name}`}
      lines={report ? renderVetReport(report) : status}
      keys={bind('n', 'new pair', 'write a pair on it', () => startNewPair(studio, name))}
    />
  );
}

async function importTasks(studio: Studio): Promise<void> {
  const file = await studio.ask('A JSON or JSON Lines file of SWE-bench or SWE-Factory instances');
  if (!file) return;
  const imported = await studio.runJob('importing', () =>
    importInstances(studio.openDataset(), parseTypedPath(file)),
  );
  if (!imported) return;
  openPage(studio, 'Import', [
    `Imported ${plural(imported.tasks.length, 'base task')}. A new pair can start from one.`,
    ...imported.problems.map((problem) => styled('red', problem)),
  ]);
}

async function askForNewPin(studio: Studio, name: string): Promise<void> {
  const pin = await studio.ask(`The new commit, folder or image of ${name}`);
  if (!pin) return;
  const rebased = await studio.runJob('rebasing', (job) =>
    movePin(studio.openDataset(), name, parseTypedPath(pin), job),
  );
  if (rebased) openPage(studio, `The pin of ${name} has moved`, renderRebasedPatches(rebased));
}
