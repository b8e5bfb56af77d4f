// The interface of every encoder, and the cache that spares an encoder the texts it has seen.
import { Cache } from '../../platform/cache.js';
import { EnvironmentError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { isSameVector, packVector, unpackVector } from './vectors.js';

export interface Encoder {
  /** Covers everything that affects a vector. Only vectors with the same id can be compared. */
  id: string;
  kind: 'endpoint' | 'local' | 'lexical';
  /** One sentence that tells the user where the embeddings come from. */
  note: string;
  /** Returns a vector of length 1 for each text, in order. */
  embed(texts: string[], role: 'query' | 'document'): Promise<Float32Array[]>;
}

/** Vectors take time or money, so their keys leave out the build, and they outlast an upgrade. */
const vectors = new Cache<Float32Array>('vectors', {
  toPath(key) {
    const hash = hashJson(key);
    return `${hash.slice(0, 2)}/${hash}`;
  },
  encode: packVector,
  decode: (bytes) => unpackVector(bytes.toString()),
});

const sampleText = 'Run the tests once, and tell me whether the invoice totals are rounded up.';

/**
 * A server can load other weights under the same name, so it is identified by its vector for one
 * sentence. The last digits vary between requests, so the first vector is kept while it still matches.
 */
async function identifyServer(encoder: Encoder, url: string): Promise<string> {
  const [current] = (await encoder.embed([sampleText], 'document')) as [Float32Array];
  const earlier = vectors.get([encoder.id, url]);
  const sample = earlier && isSameVector(earlier, current) ? earlier : current;
  if (sample === current) vectors.set([encoder.id, url], current);
  return hashJson(`${url} ${packVector(sample)}`);
}

const textsPerReport = 256;

/** Gives `encoder` only new texts, a batch at a time, so that an interruption loses only one batch. */
export function withVectorCache(
  encoder: Encoder,
  batchSize: number,
  { signal, onStep }: ProgressOptions,
  url?: string,
): Encoder {
  let server: string | undefined;
  const embed: Encoder['embed'] = async (texts, role) => {
    signal?.throwIfAborted();
    if (url && texts.length) server ??= await identifyServer(encoder, url);
    const toKey = (text: string) => [encoder.id, server, role, text];
    const known = new Map([...new Set(texts)].map((text) => [text, vectors.get(toKey(text))]));
    const missing = [...known.keys()].filter((text) => !known.get(text));
    let dimensions = [...known.values()].find(Boolean)?.length;

    for (let done = 0; done < missing.length; done += batchSize) {
      signal?.throwIfAborted();
      if (done && done % textsPerReport === 0) {
        onStep?.(`Embedded ${done} of ${missing.length} texts`);
      }
      const batch = missing.slice(done, done + batchSize);
      for (const [at, vector] of (await encoder.embed(batch, role)).entries()) {
        dimensions ??= vector.length;
        if (vector.length !== dimensions) {
          throw new EnvironmentError(
            `${encoder.id} gave ${dimensions} dimensions before, and now gives ${vector.length}`,
            'Run the command again if the server has another model now.',
          );
        }
        const text = batch[at] as string;
        known.set(text, vector);
        vectors.set(toKey(text), vector);
      }
    }
    return texts.map((text) => known.get(text) as Float32Array);
  };
  return { ...encoder, embed };
}
