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

/** Alternates the two timers, so that a busy moment slows both, and compares their medians. */
export async function sideBySide(rounds, subject, baseline) {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await subject());
    theirs.push(await baseline());
  }
  return formatRatio(median(ours), median(theirs));
}

export const formatRatio = (ours, theirs) =>
  `${(ours / theirs).toFixed(2)}× (${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms)`;

/** Runs each timer in turn for PARANOIA_BENCH_ROUNDS rounds, and gives the median of each. */
export async function mediansInTurn(...timers) {
  const times = timers.map(() => []);
  for (let round = 0; round < Number(process.env.PARANOIA_BENCH_ROUNDS ?? 3); round++) {
    for (const [at, timer] of timers.entries()) times[at].push(await timer());
  }
  return times.map(median);
}
