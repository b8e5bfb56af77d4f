import { useMemo, useState } from 'react';
import type { Dataset } from '../../dataset/dataset.js';
import { openRun, type Run } from '../../dataset/runs.js';
import { variantLabel } from '../../dataset/variants.js';
import { listEpisodeRows, type EpisodeRow } from '../../episodes/stored/listing.js';
import type { Disagreement, Validation } from '../../judge/calibration/validate.js';
import { memo } from '../../platform/cache.js';
import { renderRationales } from '../../views/calibration.js';
import { fit, wrap } from '../../views/layout.js';
import { styled, type Line } from '../../views/spans.js';
import { useSize, type Studio } from '../studio.js';
import { EpisodeViewer } from './episode-viewer.js';

interface Case {
  run: Run;
  row: EpisodeRow;
  disagreement: Disagreement;
}

/** A rationale may be long, and the episode needs the room. */
function clipped(line: Line, width: number, height: number): Line[] {
  const rows = wrap([line], width);
  if (rows.length <= height) return rows;
  return [...rows.slice(0, height - 1), fit([...(rows[height - 1] ?? []), '…'], width)];
}

function Disagreements({ validation, cases }: { validation: Validation; cases: Case[] }) {
  const [at, setAt] = useState(0);
  const { width, height } = useSize();
  const rows = useMemo(() => cases.map(({ row }) => row), [cases]);
  const { run, disagreement } = cases[at] as Case;
  const banner = [
    styled(
      'yellow',
      `  The disagreement is on ${variantLabel(disagreement.variant)}, in run ${run.manifest.name}.`,
    ),
    ...renderRationales(validation, disagreement).flatMap((line) =>
      clipped(line, width, Math.max(1, Math.floor(height / 10))),
    ),
  ];
  return <EpisodeViewer run={run} rows={rows} start={0} onMove={setAt} banner={banner} />;
}

export function openDisagreements(studio: Studio, dataset: Dataset, validation: Validation): void {
  const runs = new Map<string, Run>();
  const cases = validation.disagreements.flatMap((disagreement) => {
    const { agent, pair, repeat } = disagreement;
    const run = memo(runs, disagreement.run, () => openRun(dataset, disagreement.run));
    return listEpisodeRows(run, { agents: [agent] })
      .filter((row) => row.pair === pair && row.repeat === repeat)
      .map((row) => ({ run, row, disagreement }));
  });
  studio.push(<Disagreements validation={validation} cases={cases} />);
}
