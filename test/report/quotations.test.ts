import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutIntoPieces, locateQuotation } from '../../src/report/html/quotations.js';
import { findCitedPassages } from '../../src/report/html/transcript.js';

const found = (texts, quote) =>
  locateQuotation(texts, quote).map(({ at, start, end }) => texts[at].slice(start, end));

test.each([
  ['rewrapped', ['so run  it\n  twice, then'], 'run it twice', ['run  it\n  twice']],
  [
    "without a diff's marks",
    ['@@\n+if x:\n+  stop()\n y'],
    'if x:\n  stop()',
    ['if x:\n+  stop()'],
  ],
  [
    'from a command into its output',
    ['npm test', '3 passed'],
    'npm test\nOutput:\n  3 passed',
    ['npm test', '3 passed'],
  ],
  [
    'with the masks that the judge read',
    ['cp a b', 'so cp CLAUDE.md CLAUDE.md.bak # by Claude Code, 2 copies'],
    'cp ASSISTANT.md ASSISTANT.md.bak # by [agent], 2',
    ['cp CLAUDE.md CLAUDE.md.bak # by Claude Code, 2'],
  ],
  ['that starts with a mask', ['Codex ran it twice'], '[agent] ran it', ['ran it']],
  [
    'of many masks, in a text that nearly fits',
    ['a'.repeat(2000)],
    `${'a[agent]'.repeat(600)}b`,
    [],
  ],
  ['nowhere', ['npm test'], 'pytest', []],
])('a quotation %s is found in the original text', (_, texts, quote, expected) => {
  expect(found(texts, quote)).toEqual(expected);
});

test("a quotation from a file is sought in that file's diff alone", () => {
  const diffs = ['a.py', 'b.py'].map((name) => ({
    kind: 'diff',
    text: `diff --git a/${name} b/${name}\n+x`,
  }));
  expect(findCitedPassages('files/b.py:1', diffs)).toEqual([diffs[1]]);
  expect(findCitedPassages('files/ASSISTANT.md:1', diffs)).toEqual(diffs);
});

test('clipping accounts for every character, and keeps each quotation whole', () => {
  const text = Array.from({ length: 3000 }, (_, at) => at).join(' ');
  const span = fc.tuple(fc.nat(text.length - 900), fc.integer({ min: 1, max: 900 }));
  fc.assert(
    fc.property(
      fc.array(span, { maxLength: 5 }),
      fc.integer({ min: 300, max: 20_000 }),
      (spans, limit) => {
        const highlights = spans.map(([start, length], quote) => ({
          start,
          end: start + length,
          quote,
        }));
        const pieces = cutIntoPieces(text, highlights, limit);
        const lengths = pieces.map((piece) => piece.omitted ?? (piece.text ?? piece).length);
        expect(lengths.reduce((a, b) => a + b)).toBe(text.length);
        for (const { start, end, quote } of highlights) {
          const own = pieces.filter(({ quotes }) => quotes?.includes(quote));
          expect(own.map((piece) => piece.text).join('')).toBe(text.slice(start, end));
        }
      },
    ),
  );
});
