import { openDataset } from '../../dataset/dataset.js';
import { openRelease, releaseNames } from '../../dataset/releases.js';
import { renderTable } from '../../views/blocks.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function releaseList({ folder, terminal }: Invocation) {
  const dataset = openDataset(folder);
  const releases = releaseNames(dataset).map((name) => {
    const { created_at, hash, pairs, policy } = openRelease(dataset, name).manifest;
    const accepted = pairs.filter((pair) => pair.accepted).length;
    return { name, created_at, hash, pairs: pairs.length, accepted, policy_met: policy.met };
  });
  releases.sort((a, b) => (a.created_at < b.created_at ? -1 : 1));
  const rows = releases.map(({ name, created_at, hash, pairs, accepted, policy_met }) => [
    ...[name, created_at.slice(0, 10), hash.slice(0, 12), policy_met ? 'met' : 'not met'],
    ...[pairs, accepted].map(String),
  ]);
  terminal.result({ releases }, () =>
    rows.length
      ? renderTable(['release', 'made', 'hash', 'policy', 'pairs', 'accepted'], rows, 4)
      : ['There is no release yet. `paranoia release` makes one.'],
  );
  return exitStatus.fine;
}
