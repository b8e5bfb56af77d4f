import { EnvironmentError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { connect, type Connection } from '../transport.js';
import type { Encoder } from './encoder.js';
import { requestVectors } from './request.js';
import type { Endpoint } from './source.js';
import { cached } from './vector-cache.js';
import { normalised } from './vectors.js';

/** The most that Hugging Face's server takes by default. */
const textsPerRequest = 32;

function cut(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

function finished(raw: number[], { model, recipe }: Endpoint): Float32Array {
  const { layerNorm, dimensions = raw.length } = recipe;
  if (raw.length < dimensions) {
    throw new EnvironmentError(
      `${model.url} sent vectors of ${raw.length} dimensions, and ${dimensions} are wanted`,
      `Check that it serves ${model.model}, or lower embeddings.dimensions.`,
    );
  }
  // Layer norm also divides by the deviation, which normalising would undo.
  const mean = layerNorm ? raw.reduce((sum, value) => sum + value, 0) / raw.length : 0;
  const vector = normalised(raw.slice(0, dimensions).map((value) => value - mean));
  if (vector.every(Number.isFinite) && vector.some(Boolean)) return vector;
  const hint = `Check that it serves ${model.model} as an embedding model.`;
  throw new EnvironmentError(`${model.url} sent a vector with no direction`, hint);
}

export function endpointEncoder(endpoint: Endpoint, progress: ProgressOptions): Encoder {
  const { model, recipe } = endpoint;
  const { dimensions, prefixes, maxBytes } = recipe;
  let connection: Connection | undefined;
  const size = dimensions ? ` at ${dimensions} dimensions` : '';
  const encoder: Encoder = {
    id: `endpoint:${model.model}:${dimensions ?? 'full'}:${hashJson(recipe).slice(0, 12)}`,
    kind: 'endpoint',
    note: `Embeddings come from ${model.model}${size}, through ${model.url}.`,
    async embed(texts, role) {
      connection ??= connect(model, 'the texts to embed', progress);
      // Some servers refuse an empty text.
      const inputs = texts.map((text) => cut(prefixes[role] + text, maxBytes) || ' ');
      return (await requestVectors(inputs, connection)).map((raw) => finished(raw, endpoint));
    },
  };
  return cached(encoder, textsPerRequest, progress, model.url);
}
