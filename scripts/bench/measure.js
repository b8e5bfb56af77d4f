import { spawnSync } from 'node:child_process';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Extra certificates slow every Node start alike, which would flatter each ratio. */
export const plainEnvironment = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

export function timeNode(...args) {
  const began = performance.now();
  const { status } = spawnSync(process.execPath, args, { env: plainEnvironment, stdio: 'ignore' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with status ${status}`);
  return performance.now() - began;
}

/** Takes the two in turns, so that a busy moment falls on both, and gives their medians. */
export async function sideBySide(rounds, subject, baseline) {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await subject());
    theirs.push(await baseline());
  }
  const [a, b] = [median(ours), median(theirs)];
  return `${(a / b).toFixed(2)}× (${a.toFixed(0)} ms against ${b.toFixed(0)} ms)`;
}
