// Seeded random numbers. Every statistic that uses chance takes a seed, so its result can be reproduced.

/** Returns the next random number in [0, 1), like `Math.random`. */
export type Random = () => number;

/** The options of every method that repeats a calculation on randomly redrawn data. */
export interface Resampling {
  /** The default is 1. */
  seed?: number;
  /** How many times the data is redrawn. The default is 10,000. */
  resamples?: number;
}

export const withResamplingDefaults = ({
  seed = 1,
  resamples = 10_000,
}: Resampling = {}): Required<Resampling> => ({ seed, resamples });

/** The SplitMix32 generator: a counter whose bits are scrambled. */
export function seededRandom(seed: number): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Shuffles an array or a typed array in place, by the Fisher-Yates method. */
export function shuffle<T>(items: Record<number, T> & { length: number }, random: Random): void {
  for (let at = items.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    const item = items[at] as T;
    items[at] = items[other] as T;
    items[other] = item;
  }
}

/** Returns a shuffled copy. */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const copy = [...items];
  shuffle(copy, random);
  return copy;
}

/**
 * Draws from the gamma distribution, by Marsaglia and Tsang's method. For a whole `shape`, this is
 * the distribution of the sum of that many exponential draws.
 */
export function drawGamma(shape: number, random: Random): number {
  if (shape < 1) return drawGamma(shape + 1, random) * (1 - random()) ** (1 / shape);
  const scale = shape - 1 / 3;
  for (;;) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const cube = (1 + normal / Math.sqrt(9 * scale)) ** 3;
    if (cube > 0 && Math.log(random()) < normal ** 2 / 2 + scale * (1 - cube + Math.log(cube)))
      return scale * cube;
  }
}

/**
 * Draws a true hit rate that could have produced these counts. Half a hit and half a miss are added
 * (Jeffreys' prior), so 10 hits out of 10 give rates near 1 rather than always exactly 1.
 */
export function drawShare(hits: number, misses: number, random: Random): number {
  const hitWeight = drawGamma(hits + 0.5, random);
  return hitWeight / (hitWeight + drawGamma(misses + 0.5, random));
}
