import { openDataset } from '../../dataset/dataset.js';
import { listPairs } from '../../status/pairs.js';
import { renderTable } from '../../views/blocks.js';
import { renderStanding } from '../../views/pair.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function pairList({ args, folder, terminal }: Invocation) {
  const pairs = listPairs(openDataset(folder), args);
  const rows = pairs.map((pair) => [
    pair.id,
    pair.treatment ?? '',
    pair.situation ?? '',
    renderStanding(pair),
  ]);
  const unfinished = pairs.find(({ problems }) => problems.length);
  terminal.result({ pairs }, () => [
    ...(rows.length
      ? renderTable(['pair', 'treatment', 'situation', 'standing'], rows)
      : ['No pairs yet.']),
    ...(unfinished ? [`\`paranoia pair show ${unfinished.id}\` says what it lacks.`] : []),
  ]);
  return exitStatus.fine;
}
