import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { fit, wrap, wrapToFit } from '../../src/views/layout.js';
import { paint, styled } from '../../src/views/spans.js';
import { renderVariantComparison } from '../../src/views/variants.js';

const unit = fc.constantFrom(...'ab  \t\n\u001b\u0007\u202e漢─✓é', '👍🏽', 'e\u0301');
const line = fc
  .array(fc.tuple(fc.constantFrom('bold', 'red'), fc.string({ unit, maxLength: 40 })), {
    maxLength: 4,
  })
  .map((spans) => spans.map(([style, text]) => styled(style, text)));
const columns = (row) => stringWidth(paint(row));
const visibleText = (text) => paint(text, false).replace(/\s/g, '');

test('any text fits its row, and wraps with nothing lost', () => {
  const property = fc.property(line, fc.integer({ min: 12, max: 60 }), (text, width) => {
    expect(columns(fit(text, width))).toBe(width);
    const clipped = wrapToFit([text], { width, height: 2 });
    expect(clipped.length).toBeLessThanOrEqual(2);
    expect(Math.max(...clipped.map(columns))).toBeLessThanOrEqual(width);
    const rows = wrap([text], width);
    expect(Math.max(...rows.map(columns))).toBeLessThanOrEqual(width);
    expect(rows.map(visibleText).join('')).toBe(visibleText(text));
    expect(rows.map((row) => paint(row, false)).join('')).not.toMatch(/\p{Cc}/u);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test('the one difference is what is highlighted', () => {
  const instruction = { plus: 'Fix it. The tests are mine. Thanks.', minus: 'Fix it. Thanks.' };
  const files = [
    {
      path: 'f',
      note: null,
      hunks: [
        { plus_line: 1, minus_line: 1, lines: [' a', '-needs 3.10 here', '+needs 3.8 here'] },
      ],
    },
  ];
  const marked = renderVariantComparison({ fact: '', instruction, files }, 120)
    .flat()
    .filter((span) => span.style === 'inverse' && span.text);
  expect(marked.map(({ text }) => text)).toEqual(['The tests are mine. ', '10', '8']);
});
