import type { Finder, Span } from './spans.js';

export interface Rule {
  /** How each place that is worth a look begins. Three characters count, in any letter case. */
  cues?: string[];
  /** `places` has every cue's position in the text, in order, and some more. */
  find(text: string, places: number[]): Iterable<Span>;
}

/** Five bits of each of the last three characters, which drops the letter case. */
const roll = (hash: number, code: number): number => ((hash << 5) | (code & 31)) & 0x7fff;

/**
 * Finds the cues of up to 31 rules in one pass. A regular expression with many alternatives reads
 * text more slowly than this, and each rule would need its own.
 */
export function finderOf(rules: Rule[]): Finder {
  const table = new Uint32Array(0x8000);
  rules.forEach(({ cues = [] }, rule) => {
    for (const cue of cues) {
      const hash = Buffer.from(cue.slice(0, 3), 'latin1').reduce(roll, 0);
      table[hash] = (table[hash] as number) | (1 << rule);
    }
  });
  return function* (text) {
    const places = rules.map((): number[] => []);
    scan(Buffer.from(text, 'latin1'), table, places);
    for (const [at, rule] of rules.entries()) yield* rule.find(text, places[at] as number[]);
  };
}

/** The one loop that sees every character, alone in its function so that it compiles tightly. */
function scan(bytes: Uint8Array, table: Uint32Array, places: number[][]): void {
  for (let at = 0, hash = 0, end = bytes.length; at < end; at++) {
    hash = ((hash << 5) | ((bytes[at] as number) & 31)) & 0x7fff;
    for (let cued = table[hash] as number; cued !== 0; cued &= cued - 1)
      places[31 - Math.clz32(cued & -cued)]?.push(at - 2);
  }
}

/** The matches of a sticky pattern at those places. The caller may move `lastIndex` on. */
export function* hitsAt(
  pattern: RegExp,
  text: string,
  places: Iterable<number>,
): Generator<RegExpExecArray> {
  let done = 0;
  for (const place of places) {
    if (place < done) continue;
    pattern.lastIndex = place;
    const hit = pattern.exec(text);
    if (!hit) continue;
    yield hit;
    done = pattern.lastIndex;
  }
}

/** For a rule that starts from a single character. */
export function* findPositions(character: string, text: string): Generator<number> {
  for (let at = -1; (at = text.indexOf(character, at + 1)) >= 0;) yield at;
}
