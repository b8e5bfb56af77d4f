// The list of pairs, and the screen that checks them all.
import { posix } from 'node:path';
import { useMemo, useState } from 'react';
import {
  copyPair,
  deletePair,
  listDeletedPairs,
  renamePair,
  restorePair,
} from '../../../authoring/manage-pairs.js';
import { checkPairs, type PairReport } from '../../../checks/check-pairs.js';
import { pairIds } from '../../../dataset/pair/selection.js';
import type { PairSummary } from '../../../status/pairs.js';
import { renderCheckSummary, renderPairChecks } from '../../../views/checks.js';
import { describeRunsOfOldId, listFurtherNames, renderStanding } from '../../../views/pair.js';
import { styled, toPlainText } from '../../../views/spans.js';
import { useIsWide } from '../../components/layout.js';
import { useList } from '../../components/list.js';
import { pick, toChoices } from '../../components/picker.js';
import { ListScreen, type ListScreenProps } from '../../components/screen.js';
import { useDataset, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { startPilot } from '../runs/pilot.js';
import { openPairView, openWizard } from '../wizard/wizard.js';
import { startNewPair } from './new-pair.js';

const noPairs: PairSummary[] = [];

/** The state of a `PairListScreen`. `pairs` is undefined until the dataset has been counted. */
export function usePairList(pairs = noPairs) {
  return useList(pairs, {
    searchText: (pair) =>
      [pair.id, pair.situation, pair.treatment, toPlainText(renderStanding(pair))].join(' '),
  });
}

interface PairListProps extends Omit<ListScreenProps<PairSummary>, 'columns'> {
  marked?: string[];
}

export function PairListScreen({ marked = [], ...props }: PairListProps) {
  const { pairs, datasetError } = useStudio();
  const isWide = useIsWide();
  const describe = ({ treatment, situation }: PairSummary) =>
    isWide && situation ? `${treatment ?? ''}: ${situation}` : (treatment ?? '');
  return (
    <ListScreen
      {...props}
      empty={datasetError ?? (pairs ? props.empty : 'Reading the pairs…')}
      columns={[
        {
          cell: (pair) => [
            styled('cyan', marked.includes(pair.id) ? '● ' : ''),
            pair.id,
            styled('dim', pair.drafted_by ? ' (model-drafted)' : ''),
            styled('dim', listFurtherNames(pair)),
          ],
        },
        { width: isWide ? 48 : 10, cell: (pair) => styled('dim', describe(pair)) },
        { width: 19, cell: renderStanding },
      ]}
    />
  );
}

export function PairList() {
  const studio = useStudio();
  const list = usePairList(studio.pairs);
  const [marks, setMarks] = useState<string[]>([]);
  const marked = marks.filter((mark) => studio.pairs?.some(({ id }) => id === mark));
  const filtered = list.filterLine ? list.items : list.items.slice(list.index, list.index + 1);
  const batch = marked.length ? marked : filtered.map(({ id }) => id);
  const keys = [
    list.bind('enter l right', 'open', 'see it, or go on writing it', ({ id, problems }) =>
      problems.length ? openWizard(studio, id) : openPairView(studio, id),
    ),
    list.bind('e', 'edit', 'edit it in the wizard', ({ id }) => openWizard(studio, id)),
    list.bind('c', '', 'check it', ({ id }) => openWizard(studio, id, 'checks')),
    batch.length > 0 &&
      bind(
        'P',
        batch.length > 1 ? `pilot ${batch.length}` : 'pilot',
        'try the marked or filtered pairs, or else this one, on a real player',
        () => startPilot(studio, batch),
      ),
    list.bind('space', 'mark', 'mark it for a pilot, or unmark it', ({ id }) => {
      setMarks(marked.includes(id) ? marked.filter((mark) => mark !== id) : [...marked, id]);
      list.select(list.index + 1);
    }),
    bind('n', 'new', 'write a new pair', () => startNewPair(studio)),
    list.bind('r', 'rename', 'rename it', ({ id }) => askToRename(studio, id)),
    list.bind('y', 'copy', 'copy it, without its reviews', ({ id }) => askToCopy(studio, id)),
    list.bind('D', 'delete', 'delete it, and keep it under .paranoia/', ({ id }) => {
      const { runs } = deletePair(studio.openDataset(), id);
      report(studio, `Deleted ${id}. Press U to get it back. ${describeRunsOfOldId(id, runs)}`);
    }),
    bind('U', '', 'restore a deleted pair', () => askToRestore(studio)),
  ];
  const empty = 'No pair yet. Press n to write one, or P on the home screen for proposals.';
  return <PairListScreen title="Pairs" keys={keys} list={list} empty={empty} marked={marked} />;
}

function report(studio: Studio, message: string): void {
  studio.recount();
  studio.showMessage(message);
}

async function askToRename(studio: Studio, id: string): Promise<void> {
  const renamed = await studio.askUntilValid(`A new name for ${id}`, posix.basename(id), (name) =>
    renamePair(studio.openDataset(), id, name),
  );
  if (renamed) report(studio, `It is now ${renamed.id}. ${describeRunsOfOldId(id, renamed.runs)}`);
}

async function askToCopy(studio: Studio, id: string): Promise<void> {
  const copied = await studio.askUntilValid(`A name for the copy of ${id}`, '', (name) =>
    copyPair(studio.openDataset(), id, name),
  );
  if (copied) report(studio, `Copied it to ${copied.id}, without its reviews.`);
}

async function askToRestore(studio: Studio): Promise<void> {
  const deleted = listDeletedPairs(studio.openDataset());
  if (!deleted.length) throw new Error('No pair has been deleted.');
  const id = await pick(studio, 'Restore', 'Which deleted pair?', toChoices(deleted));
  const restored = await studio.askUntilValid('Restore it as', posix.basename(id), (name) =>
    restorePair(studio.openDataset(), id, name),
  );
  if (restored) report(studio, `Restored ${restored.id}.`);
}

/** Checks every pair, and lists the results as they come, with the failures first. */
export function CheckAll() {
  const studio = useStudio();
  const dataset = useDataset();
  const total = useMemo(() => pairIds(dataset).length, []);
  const [reports, setReports] = useState<PairReport[]>([]);
  const onPair = (report: PairReport) =>
    setReports((earlier) => (report.passed ? [...earlier, report] : [report, ...earlier]));
  const { value: summary, status } = useTask(
    'checking',
    (job) => checkPairs(dataset, { ...job, onPair }),
    [],
  );

  const list = useList(reports, { searchText: ({ id }) => id });
  const { selected } = list;
  const mend = list.bind('enter', 'mend', 'open its checks in the wizard', ({ id }) =>
    openWizard(studio, id, 'checks'),
  );
  const progress = summary
    ? renderCheckSummary(summary)
    : [`${reports.length} of ${total}: `, ...status.flat()];
  const lines = selected ? renderPairChecks(selected, selected.passed).slice(1) : status;
  return (
    <ListScreen
      title="Check"
      heading={toPlainText(progress)}
      keys={mend}
      list={list}
      columns={[{ cell: (report) => renderPairChecks(report)[0] ?? '' }]}
      empty=""
      text={{ lines, subject: selected, listSize: { width: 58, height: 9 } }}
    />
  );
}
