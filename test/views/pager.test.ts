import { expect, test } from 'vitest';
import { Pager, sectionStart } from '../../src/views/pager.js';
import { toPlainText } from '../../src/views/spans.js';

test('paging through a very long line loses none of it', { tags: 'long' }, () => {
  const text = `x${'挨拶👍'.repeat(1500)}`;
  const pager = new Pager([() => [text], () => ['end']], { width: 30, height: 1 });
  let [top, seen] = [sectionStart(0), ''];
  for (; pager.getPage(top).hasMore; top = pager.move(top, 1)) {
    const row = toPlainText(pager.getPage(top).rows[0]);
    seen += row.isWellFormed() ? row : '?';
  }
  expect([seen, top]).toEqual([text, sectionStart(1)]);
});

test('a position from a narrower or longer text moves to the nearest row that exists', () => {
  const pager = new Pager([() => ['a'], () => ['b', 'c']], { width: 30, height: 1 });
  expect(pager.limit({ section: 5, line: 9, row: 3 })).toEqual({ section: 1, line: 1, row: 0 });
});
