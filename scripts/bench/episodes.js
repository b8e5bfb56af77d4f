// Times scripted episodes, for the Docker and bubblewrap benchmarks.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../fingerprint.js';
import { timed } from './datasets.js';
import { formatRatio, median, mediansInTurn, plainEnvironment } from './measure.js';

let runCount = 0;

/**
 * Plays the reference's episodes one at a time, and gives the median time between two records being
 * saved. That leaves out the program's start-up and the first build, without subtracting one noisy
 * total from another.
 */
export function timeEpisode(dataset, sandbox, episodes, checkout = root) {
  const name = `run-${runCount++}`;
  const args = `run --name ${name} --agent reference --sandbox ${sandbox} -j 1 --json --repeats ${episodes / 2}`;
  const { stdout } = timed(
    process.execPath,
    [join(checkout, 'dist/paranoia.cjs'), ...args.split(' ')],
    { cwd: dataset, env: { ...plainEnvironment, PARANOIA_CACHE: join(dataset, 'cache') } },
  );
  if (JSON.parse(stdout).statuses.completed !== episodes) throw new Error(stdout);
  const folder = join(dataset, 'runs', name);
  const savedAt = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith('record.json'))
    .map((path) => statSync(join(folder, path)).mtimeMs)
    .sort((a, b) => a - b);
  return median(savedAt.slice(1).map((time, at) => time - savedAt[at]));
}

/** Compares an episode with that of the built checkout in PARANOIA_BENCH_AGAINST, if one is named. */
export async function* compareWithCheckout(dataset, sandbox, episodes) {
  const other = process.env.PARANOIA_BENCH_AGAINST;
  if (!other) return;
  const [ours, theirs] = await mediansInTurn(
    () => timeEpisode(dataset, sandbox, episodes),
    () => timeEpisode(dataset, sandbox, episodes, other),
  );
  yield `  against the same episode in the other checkout: ${formatRatio(ours, theirs)}`;
}
