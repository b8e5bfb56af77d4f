import { setImmediate as nextTurn } from 'node:timers/promises';
import { agentView, compareFurtherVariants, comparePair } from '../../../authoring/inspect.js';
import type { StepName } from '../../../authoring/steps.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { eMinus, ePlus, variantLabel } from '../../../dataset/variants.js';
import { assessPair, healthTitles, noHealth } from '../../../scoring/health/health.js';
import { describePair } from '../../../status/pairs.js';
import { renderFurtherComparison } from '../../../views/further.js';
import { renderPairDetails } from '../../../views/pair.js';
import { styled } from '../../../views/spans.js';
import { renderAgentView, renderVariantComparison } from '../../../views/variants.js';
import { Captioned, TextPanel } from '../../components/layout.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll, type TextLayout } from '../../components/scroll-view.js';
import { Tabs, useTabs } from '../../components/tabs.js';
import { useDataset, useIsOnTop, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Job } from '../../studio.js';
import { Findings, useFindings } from '../results/findings.js';
import { startPilot } from '../runs/pilot.js';
import { askToVary } from './vary.js';

interface TextTab {
  name: string;
  load: (dataset: Dataset, id: string, job: Job, user: string) => Promise<TextLayout> | TextLayout;
}

const textTabs: TextTab[] = [
  {
    name: 'Difference',
    async load(dataset, id, job) {
      const comparison = await comparePair(dataset, id, job);
      const further = await compareFurtherVariants(dataset, id, job);
      return (width) => [
        ...renderVariantComparison(comparison, width),
        ...further.flatMap((each) => ['', ...renderFurtherComparison(each, width)]),
      ];
    },
  },
  ...([ePlus, eMinus] as const).map((variant): TextTab => ({
    name: `The agent in ${variantLabel(variant)}`,
    async load(dataset, id, job) {
      const view = await agentView(dataset, id, variant, job);
      return () => renderAgentView(view);
    },
  })),
  {
    name: 'Card, runs and reviews',
    load(dataset, id, _job, user) {
      const details = describePair(dataset, id, user);
      return () => renderPairDetails(details);
    },
  },
];

const tabNames = [...textTabs.map(({ name }) => name), 'Health'];

/** One pair, to read. `onEdit` opens the wizard, at a given step or at the first unfinished one. */
export function PairView({ id, onEdit }: { id: string; onEdit: (step?: StepName) => void }) {
  const studio = useStudio();
  const dataset = useDataset();
  const isOnTop = useIsOnTop();
  const tabs = useTabs(tabNames.length, 'view');
  const tab = textTabs[tabs.index];

  // Both tasks run again when the user comes back from another screen, where the pair may have changed.
  const text = useTask(
    'laying out the variants',
    async (job) =>
      tab && isOnTop ? { tab, lines: await tab.load(dataset, id, job, studio.user) } : undefined,
    [tab, isOnTop],
  );
  const examined = useTask(
    'examining the pair',
    async ({ signal }) => {
      await nextTurn(undefined, { signal });
      // Finding near-duplicates reads every pair, so only the Health tab does it.
      const withDuplicates = !tab;
      return isOnTop
        ? { ...assessPair(dataset, id, { withDuplicates }), withDuplicates }
        : undefined;
    },
    [!tab, isOnTop],
  );
  const { health = noHealth, run, judge, withDuplicates } = examined.value ?? {};
  const findings = useFindings(health, run);
  const scroll = useScroll(tab);

  const titles = health.findings
    .filter(({ other }) => !other)
    .map(({ kind }) => healthTitles[kind].title);
  const edited = health.changed.length ? ' (edited since)' : '';
  const warning = styled('yellow', ` ! Run ${run?.manifest.name}${edited}: ${titles.join(' · ')}`);
  const source = run ? `Run ${run.manifest.name}, judge ${judge}` : 'No judged run has this pair';
  const keys = [
    tabs.keys,
    bind('e', 'edit', 'edit it in the wizard', () => onEdit()),
    bind('c', 'check', 'check it', () => onEdit('checks')),
    bind('v', 'vary', 'propose a further variant, or remove one', () => askToVary(studio, id)),
    bind('P', 'pilot', 'try it on a real player', () => startPilot(studio, [id])),
    tab ? scroll.keys : findings.keys,
  ];
  return (
    <Screen title={id} keys={keys}>
      <Tabs names={tabNames} selected={tabs.index}>
        {tab && (
          <Captioned above={titles.length ? [warning] : []} maxRows={1}>
            <ScrollView
              scroll={scroll}
              lines={text.value?.tab === tab ? text.value.lines : text.status}
            />
          </Captioned>
        )}
        {!tab && withDuplicates && <Findings findings={findings} title={source} />}
        {!tab && !withDuplicates && <TextPanel lines={examined.status} />}
      </Tabs>
    </Screen>
  );
}
