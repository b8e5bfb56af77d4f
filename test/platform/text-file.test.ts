import { expect, test } from 'vitest';
import { decodeBlocks, decodeText, toText } from '../../src/platform/text-file.js';

const text = 'Grüße 😀 \uFFFD\n';

test.for([
  ['UTF-8', Buffer.from(text)],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('%s is read whole, and in blocks that split a character', ([, bytes]) => {
  const blocks = [bytes.subarray(0, 3), bytes.subarray(3, 9), bytes.subarray(9)];
  expect([toText(bytes), decodeText('f', bytes), [...decodeBlocks(blocks)].join('')]).toEqual([
    text,
    text,
    text,
  ]);
});

test('a character that is cut off at the end is marked, as it is in a whole file', () => {
  const bytes = Buffer.from('a😀').subarray(0, 3);
  expect([...decodeBlocks([bytes])].join('')).toBe('a\uFFFD');
});

test.for(['one\nGrüße', 'one\nt\0wo'])('%j in Latin-1 is refused with its line', (typed) => {
  expect(() => decodeText('f', Buffer.from(typed, 'latin1'))).toThrow(/^f:2: not UTF-8 text/);
});
