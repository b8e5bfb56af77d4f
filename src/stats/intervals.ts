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
 * Finds the value that would be at index `rank` if the values were sorted, by Hoare's quickselect. It
 * reorders the values. Sorting them fully would take most of a bootstrap's time.
 */
function selectByRank(values: Float64Array, rank: number): number {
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
  return values[rank] as number;
}

/** The value that cuts off the lowest or highest 2.5%, interpolated as numpy's `percentile` does. */
function findTailCutoff(values: Float64Array, tail: 'low' | 'high'): number {
  const copy = values.slice();
  const last = values.length - 1;
  const select = (rank: number) => selectByRank(copy, tail === 'low' ? rank : last - rank);
  const position = 0.025 * last;
  const outer = select(Math.floor(position));
  return outer + (position % 1) * (select(Math.ceil(position)) - outer);
}

/** The range of the middle 95% of the values. If `upperValues` is given, it supplies the upper end. */
export function percentileInterval(values: Float64Array, upperValues = values): Interval | null {
  if (!values.length || !upperValues.length) return null;
  return [findTailCutoff(values, 'low'), findTailCutoff(upperValues, 'high')];
}
