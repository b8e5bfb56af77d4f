import { expect, test } from 'vitest';
import { abridge, clip } from '../../src/platform/text.js';

test('a cut never leaves half an emoji', () => {
  expect(clip('😀😀😀', 4)).toBe('😀…');
  expect(abridge('😀😀😀😀😀', 6)).toBe('😀\n[… 6 characters cut …]\n😀');
});
