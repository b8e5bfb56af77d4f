// Measures the time of an episode in bubblewrap, and the time and space of a large repository's variant.
import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeDataset, makeTrivialPair, paranoia, timed, write } from './datasets.js';
import { compareWithCheckout, timeEpisode } from './episodes.js';
import { formatRatio, median, mediansInTurn } from './measure.js';

/** Times the least that an episode needs: the reference and the oracle, each in a bare sandbox. */
function timeBareSandboxes(folder, pair) {
  const sandbox = `--unshare-all --ro-bind / / --dev /dev --proc /proc --bind ${folder} ${folder}`;
  const timeScript = (script) =>
    timed('bwrap', [...sandbox.split(' '), 'bash', join(pair, script)], { cwd: folder }).ms;
  const timeBoth = () => timeScript('reference/commands.sh') + timeScript('oracle/run.sh');
  return median(Array.from({ length: 21 }, timeBoth));
}

async function* measureOverhead(folder) {
  const dataset = makeDataset(join(folder, 'small'), {});
  const [episode, bare] = await mediansInTurn(
    () => timeEpisode(dataset, 'bwrap', 42),
    () => timeBareSandboxes(folder, join(dataset, 'pairs/repo-0/pair-0')),
  );
  yield `an episode in bwrap against its commands in two bare sandboxes: ${formatRatio(episode, bare)}`;
  yield* compareWithCheckout(dataset, 'bwrap', 42);
}

const countBytes = (folder) =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

function* measureLargeTree(folder) {
  const dataset = makeDataset(join(folder, 'large'), {});
  const repo = join(dataset, 'pairs/repo-0');
  const files = Array.from({ length: 20_000 }, (_, at) => [
    `lib/${at % 400}/${at}.txt`,
    randomBytes(1500).toString('base64'),
  ]);
  write(join(repo, 'source'), Object.fromEntries(files));
  const run = (pair) =>
    paranoia(
      dataset,
      ...`run --agent noop --sandbox bwrap -j 1 --pair ${pair} --name ${pair}`.split(' '),
    ).ms;
  const first = run('pair-0');
  const before = countBytes(join(dataset, 'cache/layers'));
  write(join(repo, 'pair-1'), makeTrivialPair('next'));
  const [next, again] = [run('pair-1'), run('pair-1')];
  const mb = (countBytes(join(dataset, 'cache/layers')) - before) / 2 ** 20;
  yield `on 20,000 files (38 MB), a further variant is laid out as ${mb.toFixed(1)} MB, in ${((next - again) / 1000).toFixed(1)} s with its two episodes; the first pair took ${(first / 1000).toFixed(1)} s`;
}

export default inScratch(async function* (folder) {
  yield* measureOverhead(folder);
  yield* measureLargeTree(folder);
});
