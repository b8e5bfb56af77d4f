import { useMemo } from 'react';
import { agentView, comparePair } from '../../authoring/inspect.js';
import { describePair } from '../../status/pairs.js';
import { inner } from '../../views/layout.js';
import { renderPairDetails } from '../../views/pair.js';
import type { Line } from '../../views/spans.js';
import { tabLine } from '../../views/tabs.js';
import { renderAgentView, renderVariantComparison } from '../../views/variants.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useTabs } from '../hooks/use-tabs.js';
import { useTask } from '../hooks/use-task.js';
import { useScreen, useSize, type Job } from '../studio.js';
import { useOwnHealth } from './results/use-own-health.js';
import { Wizard } from './wizard/wizard.js';

const names = [
  'Difference',
  'The agent in E+',
  'The agent in E−',
  'Card, runs and reviews',
  'Health',
];

export function PairView({ id }: { id: string }) {
  const { studio, isOnTop } = useScreen();
  const dataset = useDataset();
  const tabs = useTabs(names.length, 'view');
  const full = useSize();
  const isHealth = names[tabs.at] === 'Health';
  const health = useOwnHealth(dataset, id, isHealth, { ...full, height: full.height - 1 });
  const size = { ...full, height: full.height - 1 - health.banner.length };
  const { width } = inner(size);

  async function load(job: Job): Promise<{ at: number; draw: (columns: number) => Line[] }> {
    const { at } = tabs;
    if (!isOnTop || isHealth) return { at, draw: () => [] };
    if (at === 3) {
      const details = describePair(dataset, id, studio.user);
      return { at, draw: () => renderPairDetails(details) };
    }
    if (at === 0) {
      const comparison = await comparePair(dataset, id, job);
      return { at, draw: (columns) => renderVariantComparison(comparison, columns) };
    }
    const view = await agentView(dataset, id, at === 1 ? 'plus' : 'minus', job);
    return { at, draw: () => renderAgentView(view) };
  }

  const { value, pending } = useTask('laying out the variants', load, [tabs.at, isOnTop]);
  const lines = useMemo(
    () => (value?.at === tabs.at ? value.draw(width) : pending),
    [value, pending, width, tabs.at],
  );
  const text = useScroll(lines, size, tabs.at);
  const bindings = [
    ...tabs.bindings,
    bind('e', 'edit', 'edit it in the wizard', () => studio.push(<Wizard id={id} />)),
    bind('c', 'check', 'check it', () => studio.push(<Wizard id={id} start="checks" />)),
  ];
  return (
    <Frame
      title={id}
      body={() => [
        tabLine(names, tabs.at),
        ...(isHealth ? health.draw() : [...health.banner, ...text.draw('')]),
      ]}
      controls={[{ bindings }, ...(isHealth ? health.controls : [text.controls])]}
    />
  );
}
