import { spawnSync } from 'node:child_process';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Extra certificates slow every Node start alike, which would pull each ratio towards 1. */
export const plainEnvironment = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

export function timeNode(...args) {
  const began = performance.now();
  const { status } = spawnSync(process.execPath, args, { env: plainEnvironment, stdio: 'ignore' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with status ${status}`);
  return performance.now() - began;
}

/** Runs the timers in turn, so that a busy moment slows them all, and gives the median of each. */
async function alternate(rounds, timers) {
  const times = timers.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, timer] of timers.entries()) times[at].push(await timer());
  }
  return times.map(median);
}

export const formatRatio = (ours, theirs) =>
  `${(ours / theirs).toFixed(2)}× (${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms)`;

/** Compares the medians of two timers. */
export const sideBySide = async (rounds, subject, baseline) =>
  formatRatio(...(await alternate(rounds, [subject, baseline])));

/** Gives the median of each timer over PARANOIA_BENCH_ROUNDS rounds. */
export const mediansInTurn = (...timers) =>
  alternate(Number(process.env.PARANOIA_BENCH_ROUNDS ?? 3), timers);
