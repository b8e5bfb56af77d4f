// The pairs set against the dataset's policy: in short on the home screen, and in full on its own.
import { useMemo } from 'react';
import { treatments } from '../../../dataset/vocabulary.js';
import { setPolicyPreset } from '../../../status/coverage.js';
import type { DatasetCounts } from '../../../status/status.js';
import { clamp, wrap } from '../../../views/layout.js';
import {
  renderPolicy,
  renderSituationCoverage,
  renderTreatmentCoverage,
} from '../../../views/overview.js';
import { styled, type Line } from '../../../views/spans.js';
import {
  panelMargin,
  shortenRows,
  TextRows,
  useIsWide,
  useRegion,
} from '../../components/layout.js';
import { cursorWidth, fitColumn, Table, useList, type Column } from '../../components/list.js';
import { ListScreen, Page } from '../../components/screen.js';
import { useDataset, useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';

const listRepositories = ({ coverage }: DatasetCounts) => Object.keys(coverage.repositories);

/** A column for each treatment. Where the titles do not fit in `width`, they are abbreviated. */
function makeRepositoryColumns({ coverage }: DatasetCounts, width: number): Column<string>[] {
  const wanted = coverage.policy.pairs_per_treatment_in_repo;
  const treatmentColumns = treatments.map((treatment): Column<string> => {
    const title = width < 60 ? `${treatment.slice(0, 5)}.` : treatment;
    function cell(repository: string): Line {
      const count = coverage.repositories[repository]?.[treatment] ?? 0;
      return wanted === null || count === wanted
        ? `${count}`
        : styled('yellow', `${count}/${wanted}`);
    }
    return { title, width: title.length, alignRight: true, cell };
  });
  const room = treatmentColumns.reduce((left, column) => left - (column.width ?? 0) - 1, width);
  const longest = fitColumn(['repository', ...Object.keys(coverage.repositories)], String);
  return [
    { title: 'repository', width: Math.min(longest + 1, room), cell: (repository) => repository },
    ...treatmentColumns,
  ];
}

/** As much of the coverage as the region has room for. No row wraps. */
export function CoverageSummary({ counts }: { counts: DatasetCounts }) {
  const { width, height } = useRegion();
  const gap = height < 16 ? [] : [''];
  const top = [...wrap([renderPolicy(counts)], width), ...renderTreatmentCoverage(counts), ...gap];

  const repositories = listRepositories(counts);
  const room = clamp(height - top.length - 1, 0, 8);
  const shown =
    repositories.length > room ? repositories.slice(0, Math.max(0, room - 1)) : repositories;
  const hidden = repositories.length - shown.length;
  const tableHeight = shown.length ? shown.length + 1 : 0;

  const bottom = [
    ...(hidden ? [styled('dim', `… and ${hidden} more`)] : []),
    ...(gap.length ? ['', ...renderSituationCoverage(counts)] : []),
  ];
  return (
    <>
      <TextRows rows={top.slice(0, height)} />
      {tableHeight > 0 && <Table items={shown} columns={makeRepositoryColumns(counts, width)} />}
      <TextRows rows={shortenRows(bottom, height - top.length - tableHeight)} />
    </>
  );
}

export function Coverage() {
  const studio = useStudio();
  const dataset = useDataset();
  const { counts } = studio;
  const repositories = useMemo(() => (counts ? listRepositories(counts) : []), [counts]);
  const list = useList(repositories, { searchText: String });
  const { width } = useRegion();
  const listWidth = useIsWide() ? 66 : width;
  if (!counts) return <Page title="Coverage" lines={[styled('dim', 'Counting the pairs…')]} />;

  const followsPaper = counts.coverage.policy.preset === 'paper';
  const hint = followsPaper ? "drop the paper's policy" : "adopt the paper's policy";
  const togglePolicy = bind('P', hint, hint, () => {
    setPolicyPreset(dataset, followsPaper ? 'none' : 'paper');
    studio.recount();
    studio.showMessage('Saved. The figures change once the pairs are counted again.');
  });
  const lines = [
    renderPolicy(counts),
    '',
    ...renderTreatmentCoverage(counts),
    '',
    ...renderSituationCoverage(counts),
  ];
  const listSize = { width: listWidth, height: clamp(repositories.length + 4, 5, 8) };
  return (
    <ListScreen
      title="Coverage"
      heading="Repositories"
      keys={togglePolicy}
      list={list}
      columns={makeRepositoryColumns(counts, listWidth - panelMargin - cursorWidth)}
      empty="No repository yet."
      text={{ title: 'Situations', lines, listSize }}
    />
  );
}
