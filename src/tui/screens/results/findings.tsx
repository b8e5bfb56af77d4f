// The health of pairs, as both a run's results and a pair's view show it.
import { useMemo } from 'react';
import type { EpisodeKey, Run } from '../../../dataset/runs.js';
import type { Finding } from '../../../scoring/health/episode-rules.js';
import {
  healthTitles,
  summarizeHealth,
  type Health,
  type RuleKind,
} from '../../../scoring/health/health.js';
import { readingTitles } from '../../../scoring/health/readings.js';
import {
  renderHealthCaveats,
  renderHealthFinding,
  renderPaperRanges,
  renderReading,
} from '../../../views/health.js';
import { clamp } from '../../../views/layout.js';
import { styled, type Line, type Span } from '../../../views/spans.js';
import { Captioned, Rows, useRegion } from '../../components/layout.js';
import { fitColumn, List, useList, type Column } from '../../components/list.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio } from '../../hooks.js';
import { findRowsWith } from '../runs/episode-list.js';
import { EpisodeViewer } from '../runs/episode-viewer.js';

/** A row of the list: a finding, a hint, a pair's reading, or the rates beside the paper's. */
interface Entry {
  label: Span;
  kind: string;
  title: string;
  pair?: string;
  other?: string;
  message: string;
  episodes: EpisodeKey[];
  details: Line[];
}

function listEntries(health: Health): Entry[] {
  const toEntry = (label: Span) => (finding: Finding<RuleKind>) => ({
    ...finding,
    label,
    title: healthTitles[finding.kind].title,
    details: [...renderHealthFinding(finding), ''],
  });
  const rates = {
    label: styled('dim', 'context'),
    kind: 'rates',
    title: "Rates beside the paper's",
    message: '',
    episodes: [],
    details: renderPaperRanges(health),
  };
  return [
    ...health.findings.map(toEntry(styled('red', 'finding'))),
    ...health.hints.map(toEntry(styled('yellow', 'hint'))),
    ...health.readings.map((reading) => ({
      ...reading,
      label: styled('dim', 'shows'),
      title: readingTitles[reading.kind],
      details: [...renderReading(reading), ''],
    })),
    // One pair's rates are no match for those of a dataset.
    ...(health.readings.length > 1 && health.rates.length ? [rates] : []),
  ];
}

export function useFindings(health: Health, run: Run | undefined) {
  const studio = useStudio();
  const entries = useMemo(() => listEntries(health), [health]);
  const list = useList(entries, {
    searchText: ({ kind, title, pair, other }) => [kind, title, pair, other].join(' '),
  });
  const scroll = useScroll(list.selected);
  const keys = [
    run &&
      Boolean(list.selected?.episodes.length) &&
      list.bind('enter', 'episodes', 'see its episodes, the most telling first', (entry) => {
        const banner = [styled('yellow', ` ${entry.title}. ${entry.message}`)];
        studio.push(
          <EpisodeViewer run={run} rows={findRowsWith(run, entry.episodes)} banner={banner} />,
        );
      }),
    list.keys,
    scroll.secondPaneKeys,
  ];
  return { health, entries, list, scroll, keys };
}

/** The list, between the summary and a pane with the selected row in full and what could not be assessed. */
export function Findings(props: { findings: ReturnType<typeof useFindings>; title: string }) {
  const { health, entries, list, scroll } = props.findings;
  const { height } = useRegion();
  const columns: Column<Entry>[] = [
    { width: 7, cell: ({ label }) => label },
    { width: fitColumn(entries, ({ title }) => title), cell: ({ title }) => title },
    { cell: ({ pair = '', message }) => [pair, styled('dim', `  ${message}`)] },
  ];
  const lines = [...(list.selected?.details ?? []), ...renderHealthCaveats(health)];
  return (
    <Captioned above={[` ${summarizeHealth(health)}`]} maxRows={2}>
      <Rows sizes={[clamp(entries.length + 3, 4, Math.max(4, Math.floor(height / 2))), 'fill']}>
        <List list={list} title={props.title} columns={columns} empty="Nothing to list." />
        <ScrollView scroll={scroll} lines={lines} isSecondPane />
      </Rows>
    </Captioned>
  );
}
