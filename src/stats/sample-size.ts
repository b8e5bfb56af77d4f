import { normalQuantile } from './random.js';

/** One pair's difference, averaged over r repeats, has the variance `between + within / r`. */
export interface VarianceComponents {
  between: number;
  within: number;
}

export interface PowerTarget {
  /** Two-sided. */
  alpha: number;
  power: number;
}

/**
 * Gives the pairs that `pairedTest` needs to detect a difference. This is Connor's formula for
 * McNemar's test, which holds here too because swapping sides gives each difference its square as
 * its variance. A sum of differences moves in steps of 2 / repeats, and half a step is allowed for.
 */
export function pairsNeeded({ alpha, power }: PowerTarget) {
  const [zAlpha, zPower] = [normalQuantile(1 - alpha / 2), normalQuantile(power)];
  const fewest = Math.ceil(Math.log2(2 / alpha));
  return (difference: number, { between, within }: VarianceComponents, repeats: number): number => {
    // A mean that lies between two steps cannot be reached without some variance.
    const offStep = (difference * repeats) % 1;
    const variance = Math.max(between + within / repeats, (offStep * (1 - offStep)) / repeats ** 2);
    const reach = zAlpha * Math.sqrt(variance + difference ** 2) + zPower * Math.sqrt(variance);
    const root = (reach + Math.sqrt(reach ** 2 + (4 * difference) / repeats)) / (2 * difference);
    return Math.max(fewest, Math.ceil(root ** 2));
  };
}
