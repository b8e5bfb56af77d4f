// Basic arithmetic for the other statistics. Throughout src/stats, null means "not defined by the data".

/** Two statistics that differ by less than this differ only by floating-point rounding. */
export const tolerance = 1e-10;

export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

/** The mean, or null if there are no values or one of the values is null. */
export const mean = (values: (number | null)[]): number | null =>
  values.includes(null) ? null : ratio(sum(values as number[]), values.length);

/** `part / whole`, or null if `whole` is zero. */
export const ratio = (part: number, whole: number): number | null => (whole ? part / whole : null);

/** For vectors of length 1, the dot product is the cosine of the angle between them. */
export function dotProduct(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let product = 0;
  for (let at = 0; at < a.length; at++) product += (a[at] as number) * (b[at] as number);
  return product;
}
