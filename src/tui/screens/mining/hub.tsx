// The first screen of mining, and its first two steps: importing logs and screening them.
import { useMemo } from 'react';
import { funnelOf } from '../../../mining/funnel.js';
import { importLogs } from '../../../mining/importing/import-logs.js';
import { getSampleLogsFolder, refuseMissingPaths } from '../../../mining/importing/log-files.js';
import {
  listScreenerNames,
  planScreening,
  screenSegments,
} from '../../../mining/screening/screen.js';
import { readMiningSettings } from '../../../mining/store/state.js';
import { errorMessage } from '../../../platform/errors.js';
import { parseCount } from '../../../platform/text.js';
import {
  renderFunnel,
  renderLogImport,
  renderScreening,
  renderScreeningPlan,
  suggestMiningStep,
} from '../../../views/mining.js';
import { styled } from '../../../views/spans.js';
import { Panel, Split, useRegion, WrappedText } from '../../components/layout.js';
import { Table, useList, type Column } from '../../components/list.js';
import { pick } from '../../components/picker.js';
import { openPage, Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind, describeNextStep, type Binding } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { parseTypedPath } from '../../text-buffer.js';
import { openCoding } from '../annotation/coding.js';
import { openHoldout } from '../annotation/holdout.js';
import { openConsolidation } from './consolidation.js';
import { openSegmentList } from './segments.js';

const listSteps = (studio: Studio): Binding[] => [
  bind('i', 'import', 'store logs, de-identified', () => askForLogs(studio)),
  bind('s', 'screen', 'flag segments that may be over-defensive', () => askForScreeners(studio)),
  bind('b', 'browse', 'read the segments, and start a pair from one', () =>
    openSegmentList(studio),
  ),
  bind('c', 'code', 'keep or exclude each candidate, alone', () => openCoding(studio, false)),
  bind('d', 'discuss', 'settle what two reviewers differ on', () => openCoding(studio, true)),
  bind('o', 'hold out', 'set a sample aside, and later assign it', () => openHoldout(studio)),
  bind('m', 'cluster', 'merge, split and name situations', () => openConsolidation(studio)),
];

const stepColumns: Column<Binding>[] = [
  { width: 1, cell: ({ keys }) => styled('cyan', keys.join()) },
  { width: 9, cell: ({ hint }) => styled('bold', hint) },
  { cell: ({ help }) => help },
];

export function MiningHub() {
  const studio = useStudio();
  const steps = listSteps(studio);
  const list = useList(steps);
  const keys = [
    list.bind('enter l right', 'open', 'take this step', ({ run }) => run()),
    steps.map((step) => ({ ...step, hint: '' })),
    bind('D', '', 'settle the held-out segments that two reviewers differ on', () =>
      openHoldout(studio, true),
    ),
    bind('u', 'user', 'work under another name', () => studio.switchUser()),
    list.keys,
  ];
  return (
    <Screen title="Mine" keys={keys}>
      <Split width={64} height={steps.length + 2}>
        <Panel title="Steps">
          <Table items={steps} columns={stepColumns} cursor={list.index} />
        </Panel>
        <Panel title="Funnel">
          <FunnelSummary />
        </Panel>
      </Split>
    </Screen>
  );
}

/** A covered screen's children are unmounted, so the store is counted only while the hub is in view. */
function FunnelSummary() {
  const studio = useStudio();
  const { width } = useRegion();
  const lines = useMemo(() => {
    try {
      const funnel = funnelOf(studio.openDataset());
      return [...renderFunnel(funnel, width), '', describeNextStep(suggestMiningStep(funnel))];
    } catch (error) {
      return [styled('red', errorMessage(error))];
    }
  }, [studio.filesVersion, width]);
  return <WrappedText lines={lines} />;
}

async function askForLogs(studio: Studio): Promise<void> {
  const question = 'A file or folder of agent logs, or nothing for the bundled samples';
  const path = await studio.askUntilValid(question, '', (text) => {
    const typed = parseTypedPath(text);
    if (typed) refuseMissingPaths([typed]);
    return typed || getSampleLogsFolder();
  });
  if (!path) return;
  const imported = await studio.runJob('importing', (job) =>
    importLogs(studio.openDataset(), [path], {
      ...job,
      onProgress: ({ done, total }) => job.onStep(`${done} of ${total} files`),
    }),
  );
  if (!imported) return;
  const next = bind('s', 'screen', 'screen the segments', () => {
    studio.pop();
    return askForScreeners(studio);
  });
  openPage(studio, 'Import', renderLogImport(imported), next);
}

/** Screens the segments. If that would send them to a model, the user first sees what goes where. */
async function askForScreeners(studio: Studio): Promise<void> {
  const dataset = studio.openDataset();
  const { screeners: configured = [] } = readMiningSettings(dataset);
  const sets = listScreenerNames(dataset).map((name) => [name]);
  if (configured.length > 1) sets.unshift(configured);
  const choices = sets.map((names) => ({ value: names, row: names.join(', ') }));
  const screeners =
    sets.length > 1 ? await pick(studio, 'Screen', 'Which screener?', choices) : sets.flat();

  const plan = await studio.runJob('planning', (job) =>
    planScreening(dataset, { ...job, screeners }),
  );
  if (!plan) return;
  if (!plan.screeners.some(({ sends, pending }) => sends && pending))
    return runScreeners(studio, screeners);
  const send = bind('enter', 'send', 'set a budget, and send them', async () => {
    const question = 'A budget in tokens, or nothing for none';
    const budget = await studio.askUntilValid(question, '', parseBudget);
    if (budget === undefined) return;
    studio.pop();
    await runScreeners(studio, screeners, budget);
  });
  openPage(studio, 'Screen', renderScreeningPlan(plan), send);
}

function parseBudget(text: string): number {
  const tokens = text ? parseCount(text) : Infinity;
  if (!tokens) throw new Error('Give a number of tokens, such as 500k or 2.5M.');
  return tokens;
}

async function runScreeners(studio: Studio, screeners: string[], budget?: number): Promise<void> {
  const screened = await studio.runJob('screening', (job) =>
    screenSegments(studio.openDataset(), {
      ...job,
      screeners,
      budget,
      onProgress: ({ done, total }) => job.onStep(`${done} of ${total} screened`),
    }),
  );
  if (screened) openPage(studio, 'Screen', renderScreening(screened));
}
