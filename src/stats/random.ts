/** A generator of numbers in [0, 1) that the seed fixes: a Weyl sequence through a 32-bit mixer. */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Puts `count` items from `start` on in an order that is as likely as any other. */
export function shuffle<T>(
  items: Record<number, T>,
  random: () => number,
  start: number,
  count: number,
): void {
  for (let at = count - 1; at > 0; at--) {
    const other = start + Math.floor(random() * (at + 1));
    const item = items[start + at] as T;
    items[start + at] = items[other] as T;
    items[other] = item;
  }
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  const result = [...items];
  shuffle(result, random, 0, result.length);
  return result;
}

export interface Resampling {
  /** By default 1. */
  seed?: number;
  /** By default 10,000. */
  resamples?: number;
}

export const withResamplingDefaults = ({
  seed = 1,
  resamples = 10_000,
}: Resampling = {}): Required<Resampling> => ({ seed, resamples });

/** By a series whose terms all have one sign, so that nothing cancels. */
function normalBelow(x: number): number {
  let series = 0;
  for (let term = x, odd = 3; series + term !== series; odd += 2) {
    series += term;
    term *= (x * x) / odd;
  }
  return 0.5 + (series * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

/** The value that a standard normal variable stays below with that probability. */
export function normalQuantile(probability: number): number {
  let [low, high] = [-8, 8];
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (normalBelow(middle) < probability) low = middle;
    else high = middle;
  }
  return low;
}

/** Marsaglia and Tsang's method. */
export function drawGamma(shape: number, random: () => number): number {
  if (shape < 1) return drawGamma(shape + 1, random) * (1 - random()) ** (1 / shape);
  const scale = shape - 1 / 3;
  for (;;) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const cube = (1 + normal / Math.sqrt(9 * scale)) ** 3;
    if (cube > 0 && Math.log(random()) < normal ** 2 / 2 + scale * (1 - cube + Math.log(cube)))
      return scale * cube;
  }
}

/** A share that the counts make plausible, by Jeffreys' prior. It varies even with no misses. */
export function drawShare(hits: number, misses: number, random: () => number): number {
  const part = drawGamma(hits + 0.5, random);
  return part / (part + drawGamma(misses + 0.5, random));
}
