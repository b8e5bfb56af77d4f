/** The ends of a 95% interval. */
export type Interval = [low: number, high: number];

const z = 1.959963984540054;

/** Wilson's score interval for a share that was seen in `trials` independent trials. */
export function wilsonInterval(share: number, trials: number): Interval {
  const pull = z ** 2 / trials;
  const centre = (share + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return [share === 0 ? 0 : centre - reach, share === 1 ? 1 : centre + reach];
}

/** Copies the values that lie beyond a cut, and counts them and those that equal it. */
function beyond(values: Float64Array, sign: number, cut: number, into: Float64Array) {
  let length = 0;
  let ties = 0;
  for (let at = 0; at < values.length; at++) {
    const value = sign * (values[at] as number);
    if (value > cut) continue;
    if (value < cut) into[length++] = value;
    else ties++;
  }
  return { length, ties };
}

/**
 * The `count` smallest in order, and perhaps more. Sorting all would take most of a bootstrap's
 * time, so a sample gives a cut below which they most likely lie.
 */
function smallest(values: Float64Array, count: number, sign: 1 | -1): Float64Array {
  const low = new Float64Array(values.length);
  beyond(values.subarray(0, 256), sign, Infinity, low);
  const cut = low.subarray(0, 256).sort()[13] ?? Infinity;
  const { length, ties } = beyond(values, sign, cut, low);
  if (length + ties < count) return values.map((value) => sign * value).sort();
  return low.fill(cut, length, count).subarray(0, Math.max(length, count)).sort();
}

/** The value that 2.5% lie below (sign 1) or above (−1), interpolated as numpy's `percentile` does. */
function tailEnd(values: Float64Array, sign: 1 | -1): number {
  const place = 0.025 * (values.length - 1);
  const sorted = smallest(values, Math.ceil(place) + 1, sign);
  const outer = sorted[Math.floor(place)] as number;
  return sign * (outer + (place % 1) * ((sorted[Math.ceil(place)] as number) - outer)) + 0;
}

/** The middle 95% of some values. With `upper`, the upper end is taken from those values. */
export const percentileInterval = (lower: Float64Array, upper = lower): Interval | null =>
  lower.length && upper.length ? [tailEnd(lower, 1), tailEnd(upper, -1)] : null;
