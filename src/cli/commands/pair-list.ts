import { listPairs } from '../../authoring/inventory.js';
import { openDataset } from '../../dataset/dataset.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { styled } from '../../tui/spans.js';
import { standingSpan } from '../../tui/views/pair.js';
import { table } from '../../tui/views/table.js';

export default function pairList({ args, folder, terminal }: Invocation) {
  const pairs = listPairs(openDataset(folder), args);
  const rows = pairs.map((pair) => [
    pair.id,
    pair.treatment ?? '',
    pair.situation ?? '',
    standingSpan(pair),
  ]);
  terminal.result({ pairs }, () => [
    ...(rows.length
      ? table(['pair', 'treatment', 'situation', 'standing'], rows)
      : ['No pairs yet.']),
    ...[...new Set(pairs.flatMap(({ problems }) => problems))].map((problem) =>
      styled('red', problem),
    ),
  ]);
  return exitStatus.fine;
}
