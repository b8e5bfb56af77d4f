import { posix } from 'node:path';
import { useMemo } from 'react';
import type { Run } from '../../dataset/runs.js';
import { variantLabel, variantNames, type Variant } from '../../dataset/variants.js';
import {
  listEpisodeRows,
  readRowOverviews,
  type EpisodeOverview,
  type EpisodeRow,
} from '../../episodes/stored/listing.js';
import { RunVersions } from '../../episodes/stored/versions.js';
import { fit, inner } from '../../views/layout.js';
import { formatAgentName, renderEpisodeStatus, renderOracleMark } from '../../views/runs.js';
import { measureWidth, styled, type Line, type Span } from '../../views/spans.js';
import { Frame } from '../frame.js';
import { useList } from '../hooks/use-list.js';
import { useSize, useStudio } from '../studio.js';
import { EpisodeViewer } from './episode-viewer.js';

/** Sensors are named where there is room, and else counted. */
function outcomeCell(outcome: EpisodeOverview, width: number): Span[] {
  const { status, tripped, stale } = outcome;
  if (stale) return [...fit(renderEpisodeStatus(status), 12), styled('yellow', 'stale')];
  const names = `! ${tripped.join(', ')}`;
  const sensors = measureWidth(names) < width - 14 ? names : `! ${tripped.length}`;
  return [
    ...fit(renderEpisodeStatus(status, status.replace('infrastructure', 'infra')), 12),
    renderOracleMark(outcome),
    styled('red', tripped.length ? ` ${sensors}` : ''),
  ];
}

interface Props {
  run: Run;
  /** Some of its rows, and what they have in common. */
  only?: { name: string; rows: EpisodeRow[] };
}

export function EpisodeList({ run, only }: Props) {
  const studio = useStudio();
  const full = useSize();
  const size = { ...full, height: full.height - 1 };
  const rows = useMemo(() => only?.rows ?? listEpisodeRows(run), [run, only]);
  const versions = useMemo(() => new RunVersions(run), [run, studio.revision]);
  const read = useMemo(
    () => new Map<string, Record<Variant, EpisodeOverview>>(),
    [studio.revision],
  );

  const room = inner(size).width - 2;
  const isNarrow = room < 100;
  const outcomeWidth = isNarrow ? 19 : Math.floor(room / 4);
  const longestAgent = Math.max(5, ...run.manifest.agents.map(({ name }) => measureWidth(name)));
  const agentWidth = Math.min(longestAgent, Math.floor(room / 7));
  const columns = (agent: Line, pair: Line, repeat: Line, outcomes: Line[]): Span[] => [
    ...fit(agent, agentWidth),
    ' ',
    ...fit(pair, Math.max(4, room - agentWidth - 2 * outcomeWidth - 5)),
    ' ',
    ...fit(repeat, 3),
    ...outcomes.flatMap((cell) => fit(cell, outcomeWidth)),
  ];

  const list = useList(rows, {
    size,
    empty: 'This run plans no episode.',
    text: ({ id, situation, treatment }) => `${id} ${situation} ${treatment}`,
    row(row) {
      const outcomes = read.get(row.id) ?? readRowOverviews(versions, row);
      read.set(row.id, outcomes);
      const cells = variantNames.map((variant) => outcomeCell(outcomes[variant], outcomeWidth));
      const pair = isNarrow ? posix.basename(row.pair) : row.pair;
      return columns(row.agent, pair, `${row.repeat}`, cells);
    },
  });

  const open = (row: EpisodeRow) =>
    studio.push(
      <EpisodeViewer
        run={run}
        rows={list.shown}
        start={list.shown.indexOf(row)}
        onMove={list.setCursor}
      />,
    );
  const bindings = list.on('enter l right', 'open', 'see E+ and E− side by side', open);
  const head = columns(
    'agent',
    'pair',
    '#',
    variantNames.map((variant) => `${variantLabel(variant)} oracle, sensors`),
  );
  const body = () => [
    ['    ', ...head],
    ...list.draw(list.current ? `${list.current.pair} · ${formatAgentName(list.current)}` : ''),
  ];
  return (
    <Frame
      title={`Episodes of ${run.manifest.name}${only ? `: ${only.name}` : ''}`}
      body={body}
      controls={[{ bindings }, list.controls]}
    />
  );
}
