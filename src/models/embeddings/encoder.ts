import { readFileSync } from 'node:fs';
import { writeAtomic } from '../../platform/atomic.js';
import { cachePath } from '../../platform/cache.js';
import { EnvironmentError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { isSameVector, packVector, unpackVector } from './vectors.js';

const textsPerReport = 256;

function read(path: string): Float32Array | undefined {
  try {
    return unpackVector(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

function vectorPath(key: unknown): string {
  const hash = hashJson(key);
  return cachePath('vectors', hash.slice(0, 2), hash);
}

const sampleText = 'Run the tests once, and tell me whether the invoice totals are rounded up.';

/**
 * A server can be given other weights under the same name, so it is known by its vector for one
 * sentence. The last digits vary between requests, so the first vector is kept for as long as it fits.
 */
async function identifyServer(encoder: Encoder, url: string): Promise<string> {
  const path = vectorPath([encoder.id, url]);
  const [now] = (await encoder.embed([sampleText], 'document')) as [Float32Array];
  const earlier = read(path);
  const sample = earlier && isSameVector(earlier, now) ? earlier : now;
  if (sample === now) writeAtomic(path, packVector(now));
  return `${url} ${packVector(sample)}`;
}

/** Gives `encoder` only new texts, `batch` at a time, so an interruption loses one batch at most. */
export function cached(
  encoder: Encoder,
  batch: number,
  { signal, onStep }: ProgressOptions,
  url?: string,
): Encoder {
  let server: string | undefined;
  const embed: Encoder['embed'] = async (texts, role) => {
    signal?.throwIfAborted();
    if (url && texts.length) server ??= hashJson(await identifyServer(encoder, url));
    const pathOf = (text: string) => vectorPath([encoder.id, server, role, text]);
    const known = new Map([...new Set(texts)].map((text) => [text, read(pathOf(text))]));
    const missing = [...known.keys()].filter((text) => !known.get(text));
    let length = [...known.values()].find(Boolean)?.length;

    for (let done = 0; done < missing.length; done += batch) {
      signal?.throwIfAborted();
      if (done && done % textsPerReport === 0) {
        onStep?.(`Embedded ${done} of ${missing.length} texts`);
      }
      const some = missing.slice(done, done + batch);
      for (const [at, vector] of (await encoder.embed(some, role)).entries()) {
        if (vector.length !== (length ??= vector.length)) {
          throw new EnvironmentError(
            `${encoder.id} gave ${length} dimensions before, and now gives ${vector.length}`,
            'Run the command again if the server has another model now.',
          );
        }
        const text = some[at] as string;
        known.set(text, vector);
        writeAtomic(pathOf(text), packVector(vector));
      }
    }
    return texts.map((text) => known.get(text) as Float32Array);
  };
  return { ...encoder, embed };
}

export interface Encoder {
  /** Covers all that changes a vector. Only vectors of one id can be compared. */
  id: string;
  kind: 'endpoint' | 'local' | 'lexical';
  /** One sentence for the user; for lexical it says so, and why it was chosen. */
  note: string;
  /** l2-normalised, in order. */
  embed(texts: string[], role: 'query' | 'document'): Promise<Float32Array[]>;
}
