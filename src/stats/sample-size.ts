// Works out how large an experiment must be for `pairedTest` to detect a given difference.

/** One unit's difference, averaged over r repeats, has the variance `between + within / r`. */
export interface VarianceComponents {
  /** How much the true difference varies from unit to unit. */
  between: number;
  /** How much the repeats of one unit vary. */
  within: number;
}

export interface PowerTarget {
  /** The accepted chance of reporting a difference, in either direction, where there is none. */
  alpha: number;
  /** The wanted chance of detecting a difference that is real. */
  power: number;
}

/** The chance that a standard normal variable is below `x`. The series' terms never cancel. */
function normalCdf(x: number): number {
  let series = 0;
  for (let term = x, odd = 3; series + term !== series; odd += 2) {
    series += term;
    term *= (x * x) / odd;
  }
  return 0.5 + (series * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

/** The value that a standard normal variable stays below with this probability, such as 1.96 for 0.975. */
export function normalQuantile(probability: number): number {
  let low = -8;
  let high = 8;
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (normalCdf(middle) < probability) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Returns a function that gives the number of units, each measured on both sides, that `pairedTest`
 * needs. It uses Connor's formula for McNemar's test, which applies because swapping a unit's sides
 * gives its difference a variance equal to its square. A sum of differences moves in steps of
 * 2 / repeats, so the formula allows for half a step.
 */
export function createSampleSizeFormula({ alpha, power }: PowerTarget) {
  const zAlpha = normalQuantile(1 - alpha / 2);
  const zPower = normalQuantile(power);
  // With fewer units than this, even unanimous differences cannot give a p below alpha.
  const fewestUnits = Math.ceil(Math.log2(2 / alpha));
  return (difference: number, { between, within }: VarianceComponents, repeats: number): number => {
    // A mean difference that lies between two steps cannot be reached without some variance.
    const offStep = (difference * repeats) % 1;
    const variance = Math.max(between + within / repeats, (offStep * (1 - offStep)) / repeats ** 2);
    const margin = zAlpha * Math.sqrt(variance + difference ** 2) + zPower * Math.sqrt(variance);
    const root = (margin + Math.sqrt(margin ** 2 + (4 * difference) / repeats)) / (2 * difference);
    return Math.max(fewestUnits, Math.ceil(root ** 2));
  };
}
