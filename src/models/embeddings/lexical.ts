// An encoder that needs no model. It hashes a text's words, so it matches shared words and not meaning.
import { createHash } from 'node:crypto';
import { groupBy } from '../../platform/collections.js';
import type { Encoder } from './encoder.js';
import { normalise } from './vectors.js';

const dimensions = 1024;

/** Stored vectors carry this id, so any change to the arithmetic or the words here needs a new id. */
export const lexicalId = `lexical:v1:${dimensions}`;

/** The list is fixed, because weights from a corpus would make a vector depend on the other texts. */
const stopWords = new Set(
  'a an and are as at be by for from in is it its of on or that the this to was were with'.split(
    ' ',
  ),
);

/** Scripts that are written without spaces count by the character. */
const unspacedScripts = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const camelCaseBoundary = /(?<=\p{Ll}|\p{N})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu;

function splitWords(text: string): string[] {
  const spaced = text
    .normalize('NFKC')
    .replace(camelCaseBoundary, ' ')
    .replace(unspacedScripts, ' $& ')
    .toLowerCase();
  const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu)?.filter((word) => !stopWords.has(word));
  return words?.length ? words : [spaced.trim()];
}

function embedText(text: string): Float32Array {
  const sums = new Array<number>(dimensions).fill(0);
  for (const [word, uses] of groupBy(splitWords(text), (each) => each)) {
    const hash = createHash('sha256').update(word).digest();
    // Each word adds to four dimensions, so a collision is a little noise and not a false match.
    for (let place = 0; place < 4; place++) {
      const at = hash.readUInt16LE(place * 4) % dimensions;
      const sign = hash.readInt8(place * 4 + 2) < 0 ? -1 : 1;
      sums[at] = (sums[at] ?? 0) + sign * (1 + Math.log(uses.length));
    }
  }
  return normalise(sums);
}

export const createLexicalEncoder = (because: string): Encoder => ({
  id: lexicalId,
  kind: 'lexical',
  note: `Embeddings are lexical, matching shared words and not meaning, because ${because}.`,
  embed: (texts) => Promise.resolve(texts.map(embedText)),
});
