import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { tryLoadPair } from '../../../dataset/pair/pair.js';
import { pairIds } from '../../../dataset/pair/selection.js';
import type { Run } from '../../../dataset/runs.js';
import { writeReport } from '../../../report/report.js';
import { pairHealth, type Health } from '../../../scoring/health/health.js';
import { listScoreWarnings } from '../../../scoring/notes.js';
import { selectInScope, type Results } from '../../../scoring/outcome.js';
import { formatValue, type ResultTable } from '../../../scoring/result-table.js';
import { readResults } from '../../../scoring/results/results.js';
import { buildScoreTables } from '../../../scoring/score-tables.js';
import type { RunScores } from '../../../scoring/score.js';
import { restyle } from '../../../views/layout.js';
import { paginateColumns } from '../../../views/result-table.js';
import { renderScores } from '../../../views/scores.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { Captioned, panelMargin, useRegion } from '../../components/layout.js';
import { cursorWidth, List, useList, type Column } from '../../components/list.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { Tabs, useTabs } from '../../components/tabs.js';
import { useIsOnTop, useStudio } from '../../hooks.js';
import { bind, type Keys } from '../../keys.js';
import { EpisodeList, findRowsWith } from '../runs/episode-list.js';
import { openPairView, openWizard } from '../wizard/wizard.js';
import { Findings, useFindings } from './findings.js';

interface ScoredRun {
  dataset: Dataset;
  run: Run;
  results: Results;
  scores: RunScores;
  health: Health;
  /** What the judging just before has to say, such as which episodes it could not judge. */
  judgingNotes: Line[];
}

/** A run's results, with a tab for each score table, one for the pairs' health and one for the notes. */
export function ResultsScreen({ scored }: { scored: ScoredRun }) {
  const { run, results, scores, judgingNotes } = scored;
  const studio = useStudio();
  const { health, openPair } = useHealthAfterEdits(scored);
  const tables = useMemo(() => buildScoreTables(scores), [scores]);
  const notes = useMemo(
    () => [...judgingNotes, ...renderScores(scores, results.outcomes, [])],
    [scores],
  );
  const warningCount = listScoreWarnings(scores).length;

  // Health and notes are the second and third tabs, so that a narrow terminal shows their counts.
  const names = tables.map(({ id }) => id.replace('rates-repeat-', 'repeat '));
  const notesName = warningCount ? `notes (${warningCount})` : 'notes';
  names.splice(1, 0, `health (${health.findings.length + health.hints.length})`, notesName);
  const tabs = useTabs(names.length, 'tab');
  const scoreTable = useScoreTable(tables[Math.max(0, tabs.index - 2)] as ResultTable);
  const findings = useFindings(health, run);
  const notesScroll = useScroll();

  function listEpisodes({ cells, scope = {} }: ResultTable['rows'][number]): void {
    const rows = findRowsWith(run, selectInScope(results.outcomes, scope));
    studio.push(<EpisodeList run={run} subset={{ name: formatValue(cells[0], 'text'), rows }} />);
  }

  async function saveReport(): Promise<void> {
    const report = await studio.runJob('writing the report', ({ signal }) => {
      // A pair may have been mended since this screen read its results.
      const dataset = studio.openDataset();
      const current = readResults(dataset, [run.folder], { judge: scores.judge });
      return writeReport(current, { dataset, signal });
    });
    if (report) studio.showMessage(`Wrote ${report.files[0]?.path ?? ''}`);
  }

  function chooseTab(): { keys: Keys; content: ReactNode } {
    if (tabs.index === 1) {
      const { pair, other } = findings.list.selected ?? {};
      const keys = [
        pair !== undefined && bind('p', 'pair', 'open the pair, to mend it', () => openPair(pair)),
        other !== undefined &&
          bind('P', 'twin', 'open the pair that it resembles', () => openPair(other)),
        findings.keys,
      ];
      return { keys, content: <Findings findings={findings} title="Pair health" /> };
    }
    if (tabs.index === 2) {
      const content = <ScrollView scroll={notesScroll} title="Notes" lines={notes} />;
      return { keys: notesScroll.keys, content };
    }
    // A contrast of two models or harnesses has no episodes of its own.
    const open =
      scoreTable.list.selected?.scope &&
      scoreTable.list.bind('enter', 'episodes', "this row's episodes", listEpisodes);
    return { keys: [open, scoreTable.keys], content: <ScoreTable state={scoreTable} /> };
  }

  const { keys, content } = chooseTab();
  const judge = `judge ${scores.judge}${scores.baseline ? ' (baseline)' : ''}`;
  const age = health === scored.health ? '' : ' · from before your edit';
  return (
    <Screen
      title={`Results of ${run.manifest.name} · ${judge}${age}`}
      keys={[bind('w', 'report', 'write the HTML report', saveReport), tabs.keys, keys]}
    >
      <Tabs names={names} selected={tabs.index}>
        {content}
      </Tabs>
    </Screen>
  );
}

/** `openPair` opens a pair for mending. If the pair comes back changed, the health is worked out again. */
function useHealthAfterEdits({ dataset, results, health: initialHealth }: ScoredRun) {
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  const [health, setHealth] = useState(initialHealth);
  const opened = useRef<{ id: string; hash?: string }>(undefined);
  useEffect(() => {
    if (!isOnTop || !opened.current) return;
    const { id, hash } = opened.current;
    opened.current = undefined;
    void studio.runJob('examining the pairs', () => {
      const current = studio.openDataset();
      if (tryLoadPair(current, id).pair?.hash !== hash) setHealth(pairHealth(results, current));
    });
  }, [isOnTop]);

  function openPair(id: string): void {
    if (!pairIds(dataset).includes(id)) throw new Error(`${id} is no longer in the dataset.`);
    const { pair } = tryLoadPair(dataset, id);
    opened.current = { id, hash: pair?.hash };
    if (pair) openPairView(studio, id);
    else openWizard(studio, id);
  }
  return { health, openPair };
}

/** A cut figure would mislead, so a table that is too wide is split into pages of whole columns. */
function useScoreTable(source: ResultTable) {
  const width = useRegion().width - panelMargin - cursorWidth;
  const pages = useMemo(() => paginateColumns(source, width), [source, width]);
  const [turned, setTurned] = useState({ source, count: 0 });
  const pageIndex = turned.source === source ? turned.count % pages.length : 0;
  const turnPage = (by: number) => setTurned({ source, count: pageIndex + pages.length + by });

  const list = useList(source.rows, { searchText: ({ cells }) => formatValue(cells[0], 'text') });
  // Tables with the same first column have the same rows, so the cursor stays from one to the next.
  useEffect(() => list.select(0), [source.columns[0]?.title]);

  const keys = [
    pages.length > 1 && [
      bind(']', 'more columns', 'the next columns', () => turnPage(1)),
      bind('[', '', 'the columns before', () => turnPage(-1)),
    ],
    list.keys,
  ];
  return { source, pages, pageIndex, list, keys };
}

function ScoreTable({ state }: { state: ReturnType<typeof useScoreTable> }) {
  const { source, pages, pageIndex, list } = state;
  const page = pages[pageIndex] as (typeof pages)[number];
  const position = pages.length > 1 ? ` · columns ${pageIndex + 1}/${pages.length}` : '';
  const column: Column<ResultTable['rows'][number]> = {
    title: toPlainText(page.head),
    cell: (row) => (row.isTotal ? restyle('bold', page.row(row)) : page.row(row)),
  };
  return (
    <Captioned below={[styled('dim', ` ${source.caption}`)]}>
      <List list={list} title={source.title + position} columns={[column]} />
    </Captioned>
  );
}
