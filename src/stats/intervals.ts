/** A 95% confidence interval: a range that holds the true value in 95% of experiments. */
export type Interval = [low: number, high: number];

/** A normal variable lies within this many standard deviations of its mean 95% of the time. */
const z = 1.959963984540054;

/**
 * Wilson's interval for a share that was seen in independent trials. Unlike the usual "share ± two
 * standard errors", it stays between 0 and 1, and it still has width when the share is 0 or 1.
 */
export function wilsonInterval(share: number, trials: number): Interval {
  const pull = z ** 2 / trials;
  const centre = (share + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return [share === 0 ? 0 : centre - margin, share === 1 ? 1 : centre + margin];
}

/**
 * Reorders the values so that those up to index `rank` are the lowest, by Hoare's quickselect.
 * Sorting all the values would take most of a bootstrap's time.
 */
function moveLowestToFront(values: Float64Array, rank: number): void {
  let low = 0;
  let high = values.length - 1;
  while (low < high) {
    const pivot = values[rank] as number;
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] as number) < pivot) left++;
      while ((values[right] as number) > pivot) right--;
      if (left > right) break;
      const swapped = values[left] as number;
      values[left++] = values[right] as number;
      values[right--] = swapped;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
}

/** The value that cuts off the lowest or highest 2.5%, interpolated as numpy's `percentile` does. */
function findTailCutoff(values: Float64Array, tail: 'low' | 'high'): number {
  const copy = values.slice();
  const position = 0.025 * (values.length - 1);
  const rank = tail === 'low' ? Math.ceil(position) : values.length - 1 - Math.ceil(position);
  moveLowestToFront(copy, rank);
  const outermostFirst =
    tail === 'low' ? copy.subarray(0, rank + 1).sort() : copy.subarray(rank).sort().reverse();
  const outer = outermostFirst[Math.floor(position)] as number;
  return outer + (position % 1) * ((outermostFirst.at(-1) as number) - outer);
}

/** The range of the middle 95% of the values. If `upperValues` is given, it supplies the upper end. */
export function percentileInterval(values: Float64Array, upperValues = values): Interval | null {
  if (!values.length || !upperValues.length) return null;
  return [findTailCutoff(values, 'low'), findTailCutoff(upperValues, 'high')];
}
