import { InputError } from '../../platform/errors.js';

/** From -1 to 1, and 0 if either vector is all zeros. */
export function cosine(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) {
    const message = `vectors of ${a.length} and ${b.length} dimensions cannot be compared`;
    throw new InputError({ message, hint: embedAgain });
  }
  let [product, squaresA, squaresB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    product += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return product && product / Math.sqrt(squaresA * squaresB);
}

/** Whether one model made both, but for the rounding that differs between machines and batches. */
export const isSameVector = (a: Float32Array, b: Float32Array): boolean =>
  a.length === b.length && cosine(a, b) > 0.999;

export const embedAgain = '`paranoia memory freeze --replace` embeds the stored texts again.';

/** Scaled to length 1. Zeros have no direction, and come out as NaN. */
export function normalised(values: readonly number[]): Float32Array {
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return Float32Array.from(values, (value) => value / length);
}

/** Base64 of little-endian 32-bit floats. */
export function packVector(vector: Float32Array): string {
  const bytes = Buffer.alloc(vector.length * 4);
  vector.forEach((value, at) => bytes.writeFloatLE(value, at * 4));
  return bytes.toString('base64');
}

export function unpackVector(text: string): Float32Array {
  const bytes = Buffer.from(text, 'base64');
  const vector = new Float32Array(bytes.length >> 2).map((_, at) => bytes.readFloatLE(at * 4));
  // Node skips whatever is not base64, so only the way back shows that nothing was lost.
  const whole = vector.length * 4 === bytes.length && bytes.toString('base64') === text;
  if (text && whole && vector.every(Number.isFinite)) return vector;
  throw new InputError({ message: 'a stored vector is damaged', hint: embedAgain });
}
