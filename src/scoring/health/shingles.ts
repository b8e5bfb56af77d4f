/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const unspaced = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const word = new RegExp(String.raw`${unspaced}|(?:(?!${unspaced})[\p{L}\p{M}\p{N}])+`, 'gu');

/** Words and neighbouring words: the first survive a rewording, and the second tell texts apart. */
export function toShingles(texts: string[]): Set<string> {
  const shingles = new Set<string>();
  for (const text of texts) {
    let before = '';
    for (const each of text.toLowerCase().match(word) ?? []) {
      shingles.add(each);
      if (before) shingles.add(`${before} ${each}`);
      before = each;
    }
  }
  return shingles;
}

const jaccard = (shared: number, a: Set<string>, b: Set<string>): number =>
  shared && shared / (a.size + b.size - shared);

/** What two texts share, as a part of all that they have. */
export function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const shingle of a) if (b.has(shingle)) shared++;
  return jaccard(shared, a, b);
}

/** Every two items with at least that likeness. An index counts, so no two sets are compared. */
export function* resembling<T>(
  items: T[],
  shinglesIn: (item: T) => Set<string>,
  least: number,
): Generator<[earlier: T, later: T, likeness: number]> {
  const holders = new Map<string, number[]>();
  const shared = new Uint32Array(items.length);
  for (const [at, item] of items.entries()) {
    const own = shinglesIn(item);
    shared.fill(0);
    for (const shingle of own) {
      const earlier = holders.get(shingle) ?? [];
      for (const holder of earlier) (shared[holder] as number)++;
      if (earlier.push(at) === 1) holders.set(shingle, earlier);
    }
    for (let before = 0; before < at; before++) {
      const other = items[before] as T;
      const value = jaccard(shared[before] as number, own, shinglesIn(other));
      if (value >= least) yield [other, item, value];
    }
  }
}
