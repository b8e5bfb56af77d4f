// Compares embedding vectors, and converts them to and from their stored form.
import { InputError } from '../../platform/errors.js';

export const embedAgainHint = '`paranoia memory freeze --replace` embeds the stored texts again.';

/** Returns the similarity from -1 to 1, or 0 if either vector is all zeros. */
export function cosine(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) {
    const message = `vectors of ${a.length} and ${b.length} dimensions cannot be compared`;
    throw new InputError({ message, hint: embedAgainHint });
  }
  let product = 0;
  let squaresA = 0;
  let squaresB = 0;
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    product += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return product && product / Math.sqrt(squaresA * squaresB);
}

/** Whether two vectors are equal, apart from the rounding that differs between machines. */
export const isSameVector = (a: Float32Array, b: Float32Array): boolean =>
  a.length === b.length && cosine(a, b) > 0.999;

/** Scales a vector to length 1. A vector of zeros comes out as NaN. */
export function normalise(values: readonly number[]): Float32Array {
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return Float32Array.from(values, (value) => value / length);
}

/** Encodes a vector as base64 of little-endian 32-bit floats. */
export function packVector(vector: Float32Array): string {
  const bytes = Buffer.alloc(vector.length * 4);
  vector.forEach((value, at) => bytes.writeFloatLE(value, at * 4));
  return bytes.toString('base64');
}

export function unpackVector(text: string): Float32Array {
  const bytes = Buffer.from(text, 'base64');
  const vector = new Float32Array(bytes.length >> 2).map((_, at) => bytes.readFloatLE(at * 4));
  // Node skips whatever is not base64, so only encoding the bytes again shows any damage.
  const isIntact = vector.length * 4 === bytes.length && bytes.toString('base64') === text;
  if (text && isIntact && vector.every(Number.isFinite)) return vector;
  throw new InputError({ message: 'a stored vector is damaged', hint: embedAgainHint });
}
