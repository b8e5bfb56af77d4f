// The findings on the health of pairs, as both a run's results and a pair's view show them.
import type { Run } from '../../../dataset/runs.js';
import type { Finding } from '../../../scoring/health/episode-rules.js';
import { healthTitles, summarizeHealth, type Health } from '../../../scoring/health/health.js';
import { clamp } from '../../../views/layout.js';
import { renderHealthCaveats, renderHealthFinding } from '../../../views/scores.js';
import { styled } from '../../../views/spans.js';
import { Rows, useRegion } from '../../components/layout.js';
import { fitColumn, List, useList, type Column } from '../../components/list.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio } from '../../hooks.js';
import { findRowsWith } from '../runs/episode-list.js';
import { EpisodeViewer } from '../runs/episode-viewer.js';

const getTitle = ({ kind }: Finding) => healthTitles[kind].title;

export function useFindings(health: Health, run: Run | undefined) {
  const studio = useStudio();
  const list = useList(health.findings, {
    searchText: (finding) =>
      [finding.kind, getTitle(finding), finding.pair, finding.other].join(' '),
  });
  const scroll = useScroll(list.selected);
  const keys = [
    run &&
      Boolean(list.selected?.episodes.length) &&
      list.bind('enter', 'episodes', 'see its episodes, the most telling first', (finding) => {
        const banner = [styled('yellow', ` ${getTitle(finding)}. ${finding.message}`)];
        studio.push(
          <EpisodeViewer run={run} rows={findRowsWith(run, finding.episodes)} banner={banner} />,
        );
      }),
    list.keys,
    scroll.secondPaneKeys,
  ];
  return { health, list, scroll, keys };
}

/** The list of findings, above the selected one in full and what could not be assessed. */
export function Findings(props: { findings: ReturnType<typeof useFindings>; title: string }) {
  const { health, list, scroll } = props.findings;
  const { height } = useRegion();
  const columns: Column<Finding>[] = [
    { width: fitColumn(health.findings, getTitle), cell: getTitle },
    { width: fitColumn(health.findings, ({ pair }) => pair), cell: ({ pair }) => pair },
    { cell: ({ message }) => styled('dim', message) },
  ];
  const details = list.selected ? [...renderHealthFinding(list.selected), ''] : [];
  const lines = [...details, ...renderHealthCaveats(health)];
  const empty = summarizeHealth(health);
  return (
    <Rows sizes={[clamp(health.findings.length + 3, 4, height - 9), 'fill']}>
      <List list={list} title={props.title} columns={columns} empty={empty} />
      <ScrollView scroll={scroll} lines={lines} isSecondPane />
    </Rows>
  );
}
