import { openDataset } from '../../dataset/dataset.js';
import { listRepos } from '../../repos/list.js';
import { renderTable } from '../../views/blocks.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function repoList({ folder, terminal }: Invocation) {
  const repos = listRepos(openDataset(folder));
  const rows = repos.map(({ name, source, pairs, tasks }) => [
    name,
    source,
    `${pairs}`,
    `${tasks}`,
  ]);
  terminal.result({ repos }, () => [
    ...(rows.length
      ? renderTable(['repository', 'source', 'pairs', 'base tasks'], rows, 2)
      : ['No repositories yet. `paranoia repo add` adds one.']),
    ...repos.flatMap(({ problem }) => (problem ? [styled('red', problem)] : [])),
  ]);
  return exitStatus.fine;
}
