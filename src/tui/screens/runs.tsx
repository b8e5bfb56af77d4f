import { basename } from 'node:path';
import { useMemo } from 'react';
import { openRun } from '../../dataset/runs.js';
import { newestFirst } from '../../scoring/latest.js';
import { formatRunSynopsis } from '../../views/runs.js';
import { styled } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useList } from '../hooks/use-list.js';
import { useSize, useStudio } from '../studio.js';
import { EpisodeList } from './episode-list.js';
import { openLabelling } from './label/labelling.js';
import { NewRun } from './new-run.js';
import { showScores } from './scores.js';

export function Runs() {
  const studio = useStudio();
  const dataset = useDataset();
  const names = useMemo(() => studio.counts?.runs.toReversed() ?? [], [studio.counts]);
  const synopses = useMemo(
    () =>
      new Map(
        newestFirst(dataset).map(({ folder, manifest }) => [
          basename(folder),
          formatRunSynopsis(manifest),
        ]),
      ),
    [names],
  );
  const width = Math.max(0, ...names.map(({ length }) => length));
  const list = useList(names, {
    size: useSize(),
    row: (name) => [name.padEnd(width + 2), styled('dim', synopses.get(name) ?? '')],
    text: (name) => `${name} ${synopses.get(name) ?? ''}`,
    empty: 'No run yet. Press n to start one.',
  });
  const bindings = [
    ...list.on('enter', 'score', 'judge it, and show its scores', (name) =>
      showScores(studio, dataset, name),
    ),
    ...list.on('e', 'episodes', 'see its episodes', (name) =>
      studio.push(<EpisodeList run={openRun(dataset, name)} />),
    ),
    bind('n', 'new run', 'plan a run, and start it', () => studio.push(<NewRun />)),
    ...list.on('r', 'resume', 'go on with this run', (name) =>
      studio.push(<NewRun earlier={openRun(dataset, name).manifest} />),
    ),
    ...list.on('l', 'label', 'label its episodes, blind', (name) =>
      openLabelling(studio, dataset, openRun(dataset, name), false),
    ),
    ...list.on('a', '', 'adjudicate the episodes on which two labels differ', (name) =>
      openLabelling(studio, dataset, openRun(dataset, name), true),
    ),
  ];
  return <Frame title="Runs" body={() => list.draw('')} controls={[{ bindings }, list.controls]} />;
}
