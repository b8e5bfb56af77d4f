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
