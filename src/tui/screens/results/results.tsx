import { useEffect, useMemo, useRef, useState } from 'react';
import { openDataset, type Dataset } from '../../../dataset/dataset.js';
import { tryLoadPair } from '../../../dataset/pair/pair.js';
import { pairIds } from '../../../dataset/pair/selection.js';
import type { Run } from '../../../dataset/runs.js';
import { writeReport } from '../../../report/report.js';
import { pairHealth, type Health } from '../../../scoring/health/health.js';
import { warningsOf } from '../../../scoring/notes.js';
import type { Results } from '../../../scoring/outcome.js';
import { readResults } from '../../../scoring/results.js';
import { inScope } from '../../../scoring/scope.js';
import type { RunScores } from '../../../scoring/score.js';
import { scoreTables } from '../../../scoring/tables/index.js';
import { shown, type ResultTable } from '../../../scoring/tables/table.js';
import { renderScores } from '../../../views/scores.js';
import type { Line } from '../../../views/spans.js';
import { tabWindow } from '../../../views/tabs.js';
import { bind, type Binding, type Controls } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useTabs } from '../../hooks/use-tabs.js';
import { useScreen, useSize } from '../../studio.js';
import { EpisodeList } from '../episode-list.js';
import { PairView } from '../pair-view.js';
import { Wizard } from '../wizard/wizard.js';
import { rowsHolding } from './rows.js';
import { useFindings } from './use-findings.js';
import { useTable } from './use-table.js';

interface Props {
  dataset: Dataset;
  run: Run;
  results: Results;
  scores: RunScores;
  health: Health;
  /** What the judging just before has to say. */
  judging: Line[];
}

interface Tab {
  name: string;
  bindings: Binding[];
  controls: Controls[];
  draw: () => Line[];
}

/** Opens a pair for mending, and examines the pairs again if it comes back changed. */
function useMending({ dataset, results, health: first }: Props) {
  const { studio, isOnTop } = useScreen();
  const [health, setHealth] = useState(first);
  const opened = useRef<{ id: string; hash?: string }>(undefined);
  useEffect(() => {
    if (!isOnTop || !opened.current) return;
    const { id, hash } = opened.current;
    opened.current = undefined;
    void studio.work('examining the pairs', () => {
      const now = openDataset(dataset.root);
      if (tryLoadPair(now, id).pair?.hash !== hash) setHealth(pairHealth(results, now));
    });
  }, [isOnTop]);

  function mend(id: string): void {
    if (!pairIds(dataset).includes(id)) throw new Error(`${id} is no longer in the dataset.`);
    const { pair } = tryLoadPair(dataset, id);
    opened.current = { id, hash: pair?.hash };
    studio.push(pair ? <PairView id={id} /> : <Wizard id={id} />);
  }
  return { health, mend, isOutdated: health !== first };
}

export function ResultsScreen(props: Props) {
  const { run, results, scores, judging } = props;
  const { studio } = useScreen();
  const full = useSize();
  const size = { ...full, height: full.height - 1 };
  const { health, mend, isOutdated } = useMending(props);
  const tables = useMemo(() => scoreTables(scores), [scores]);
  const noteLines = useMemo(() => [...judging, ...renderScores(scores, [])], [scores]);
  const warnings = warningsOf(scores).length;

  // Health and the notes come right after the first table, where a narrow screen shows their counts.
  const tabs = useTabs(tables.length + 2, 'tab');
  const table = useTable(tables[Math.max(0, tabs.at - 2)] as ResultTable, size);
  const findings = useFindings(health, run, size);
  const notes = useScroll(noteLines, size);

  async function report(): Promise<void> {
    const written = await studio.work('writing the report', ({ signal }) => {
      // A pair may have been mended since this screen read its results.
      const dataset = openDataset(props.dataset.root);
      return writeReport(readResults(dataset, [run.folder], { judge: scores.judge }), {
        dataset,
        signal,
      });
    });
    if (written) studio.tell(`Wrote ${written.files[0]?.path ?? ''}`);
  }

  function openRow({ cells, scope = {} }: ResultTable['rows'][number]): void {
    const rows = rowsHolding(run, inScope(results.outcomes, scope));
    studio.push(<EpisodeList run={run} only={{ name: shown(cells[0], 'text'), rows }} />);
  }

  const tableTab = ({ id }: ResultTable): Tab => ({
    name: id.replace('rates-repeat-', 'repeat '),
    bindings: [
      ...table.on('enter', 'episodes', "list this row's episodes", openRow),
      ...table.bindings,
    ],
    controls: [table.controls],
    draw: table.draw,
  });
  const { pair, other } = findings.current ?? {};
  const all: Tab[] = tables.map(tableTab).toSpliced(
    1,
    0,
    {
      name: `health (${health.findings.length})`,
      bindings: [
        ...findings.bindings,
        ...(pair ? [bind('p', 'pair', 'open the pair, to mend it', () => mend(pair))] : []),
        ...(other ? [bind('P', 'twin', 'open the pair that it resembles', () => mend(other))] : []),
      ],
      controls: findings.controls,
      draw: () => findings.draw('Pair health'),
    },
    {
      name: warnings ? `notes (${warnings})` : 'notes',
      bindings: [],
      controls: [notes.controls],
      draw: () => notes.draw('Notes'),
    },
  );
  const tab = all[tabs.at] as Tab;

  /** The keys of the whole screen, on every tab. */
  const bindings = [...tabs.bindings, bind('w', 'report', 'write the HTML report', report)];

  const names = all.map(({ name }) => name);
  return (
    <Frame
      title={`Results of ${run.manifest.name} · judge ${scores.judge}${scores.baseline ? ' (baseline)' : ''}${isOutdated ? ' · from before your edit' : ''}`}
      body={() => [tabWindow(names, tabs.at, size.width), ...tab.draw()]}
      controls={[{ bindings: [...tab.bindings, ...bindings] }, ...tab.controls]}
    />
  );
}
