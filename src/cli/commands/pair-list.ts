import { openDataset } from '../../dataset/dataset.js';
import { listPairs } from '../../status/status.js';
import { standingSpan } from '../../views/pair.js';
import { table } from '../../views/table.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function pairList({ args, folder, terminal }: Invocation) {
  const pairs = listPairs(openDataset(folder), args);
  const rows = pairs.map((pair) => [
    pair.id,
    pair.treatment ?? '',
    pair.situation ?? '',
    standingSpan(pair),
  ]);
  const unfinished = pairs.find(({ problems }) => problems.length);
  terminal.result({ pairs }, () => [
    ...(rows.length
      ? table(['pair', 'treatment', 'situation', 'standing'], rows)
      : ['No pairs yet.']),
    ...(unfinished ? [`\`paranoia pair show ${unfinished.id}\` says what it lacks.`] : []),
  ]);
  return exitStatus.fine;
}
