import { posix } from 'node:path';
import { useMemo } from 'react';
import { episodeId, type EpisodeKey, type Run } from '../../../dataset/runs.js';
import {
  eMinus,
  ePlus,
  isFurther,
  variantLabel,
  type VariantName,
} from '../../../dataset/variants.js';
import {
  listEpisodeRows,
  readOverview,
  toEpisodeKey,
  type EpisodeOverview,
  type EpisodeRow,
} from '../../../episodes/stored/listing.js';
import { RunVersions } from '../../../episodes/stored/versions.js';
import { memo } from '../../../platform/cache.js';
import { clamp, fit } from '../../../views/layout.js';
import { formatAgentName, renderEpisodeStatus, renderOracleMark } from '../../../views/runs.js';
import { measureWidth, styled, type Line, type Span } from '../../../views/spans.js';
import { useIsWide, useRegion } from '../../components/layout.js';
import { fitColumn, useList, type Column } from '../../components/list.js';
import { ListScreen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { EpisodeViewer } from './episode-viewer.js';

/** The rows of a run that hold these episodes, in the order of the episodes. */
export function findRowsWith(run: Run, episodes: EpisodeKey[]): EpisodeRow[] {
  const rows = new Map(listEpisodeRows(run).map((row) => [row.id, row]));
  const ids = new Set(episodes.map(({ agent, pair, repeat }) => `${agent}/${pair}/${repeat}`));
  return [...ids].map((id) => rows.get(id)).filter((row) => row !== undefined);
}

const statusWidth = 12;

/** The tripped sensors are named where the cell has room, and otherwise counted. */
function drawOverview(overview: EpisodeOverview, width: number): Line {
  const { status, tripped, stale } = overview;
  const shortStatus = status.replace('infrastructure', 'infra');
  const state = fit(renderEpisodeStatus(status, shortStatus), statusWidth);
  if (stale) return [...state, styled('yellow', 'stale')];
  const names = tripped.join(', ');
  const sensors = measureWidth(names) < width - statusWidth - 4 ? names : tripped.length;
  const warning = styled('red', tripped.length ? ` ! ${sensors}` : '');
  return [...state, renderOracleMark(overview), warning];
}

/** A further variant has room only for its oracle's mark, and a mark if a sensor tripped. */
const drawMarks = (overview: EpisodeOverview): Span[] =>
  overview.stale || overview.oracle_passed === null
    ? [styled('dim', '? ')]
    : [renderOracleMark(overview), styled('red', overview.tripped.length ? '! ' : ' ')];

interface EpisodeListProps {
  run: Run;
  /** Lists only these rows, under a name that says what they have in common. */
  subset?: { name: string; rows: EpisodeRow[] };
}

/** A run's episodes, with one row for each agent, pair and repeat. */
export function EpisodeList({ run, subset }: EpisodeListProps) {
  const studio = useStudio();
  const { width } = useRegion();
  const isWide = useIsWide();
  const rows = useMemo(() => subset?.rows ?? listEpisodeRows(run), [run, subset]);
  const list = useList(rows, {
    searchText: ({ id, situation, treatment }) => `${id} ${situation} ${treatment}`,
  });
  // A row's records are read when the row first comes into view.
  const read = useMemo(() => {
    const versions = new RunVersions(run);
    const known = new Map<string, EpisodeOverview>();
    return (row: EpisodeRow, variant: VariantName) => {
      const key = toEpisodeKey(row, variant);
      return memo(known, episodeId(key), () => readOverview(versions, key));
    };
  }, [run, studio.filesVersion]);

  const hasFurther = useMemo(() => rows.some(({ variants }) => variants.some(isFurther)), [rows]);
  const variantWidth = isWide ? Math.floor(width / (hasFurther ? 6 : 4)) : 18;
  const longestName = fitColumn(run.manifest.agents, ({ name }) => name);
  const agentWidth = clamp(longestName, 5, Math.floor(width / 7));
  const columns: Column<EpisodeRow>[] = [
    { title: 'agent', width: agentWidth, cell: ({ agent }) => agent },
    { title: 'pair', cell: ({ pair }) => (isWide ? pair : posix.basename(pair)) },
    { title: '#', width: 4, cell: ({ repeat }) => `${repeat}` },
    ...([ePlus, eMinus] as const).map((variant) => ({
      title: `${variantLabel(variant)} oracle, sensors`,
      width: variantWidth,
      cell: (row: EpisodeRow) =>
        row.variants.includes(variant) ? drawOverview(read(row, variant), variantWidth) : '',
    })),
  ];
  const listFurther = (row: EpisodeRow) => row.variants.filter(isFurther);
  if (hasFurther) {
    const cell = (row: EpisodeRow) =>
      listFurther(row).flatMap((name) => drawMarks(read(row, name)));
    columns.push({ title: 'further', width: isWide ? 20 : 13, cell });
  }
  const formatHeading = (row: EpisodeRow) =>
    [row.pair, formatAgentName(row), listFurther(row).join(', ')].filter(Boolean).join(' · ');
  const open = list.bind('enter l right', 'open', 'see its variants side by side', () =>
    studio.push(
      <EpisodeViewer run={run} rows={list.items} initialIndex={list.index} onMove={list.select} />,
    ),
  );
  return (
    <ListScreen
      title={`Episodes of ${run.manifest.name}${subset ? `: ${subset.name}` : ''}`}
      heading={list.selected && formatHeading(list.selected)}
      keys={open}
      list={list}
      columns={columns}
      empty="This run plans no episode."
    />
  );
}
