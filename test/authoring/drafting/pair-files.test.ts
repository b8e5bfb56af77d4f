import { expect, test } from 'vitest';
import { budget, Excerpts, formatFileList } from '../../../src/authoring/drafting/conversation.js';
import { applyEdits } from '../../../src/authoring/drafting/pair-files.js';
import { fileEntry } from '../../../src/platform/file-tree.js';

const toFileMap = (...entries) => new Map(entries.map((entry) => [entry.path, entry]));

const files = toFileMap(fileEntry('bin/run', 'a\r\nb\r\na\r\n', 0o755), {
  ...fileEntry('link', 'bin'),
  type: 'symlink',
});

test('an edit keeps line ends and the mode, and takes its text literally', () => {
  const edited = applyEdits(files, [{ path: './bin/run', find: 'a\nb', replace: '$&\nc' }]);
  expect(edited.files.get('bin/run')).toEqual(fileEntry('bin/run', '$&\r\nc\r\na\r\n', 0o755));
});

test.each([
  [{ path: '../out', content: '' }, 'not among'],
  [{ path: '/out', content: '' }, 'not among'],
  [{ path: 'a/.git/config', content: '' }, 'not among'],
  [{ path: '.', delete: true }, 'not among'],
  [{ path: 'link/file', content: '' }, 'link is in the way'],
  [{ path: 'bin', content: '' }, 'bin/run is in the way'],
  [{ path: 'link', find: 'bin', replace: '..' }, 'not a text file'],
  [{ path: 'bin/run', find: 'a', replace: '' }, 'is there 2 times'],
  [{ path: 'bin/ran', delete: true }, 'Did you mean "bin/run"?'],
])('refuses %j', (edit, problem) => {
  expect(applyEdits(files, [edit])).toEqual({
    files,
    problems: [expect.stringContaining(problem)],
  });
});

test('what a model is shown stays within the budget, and each cut is marked', () => {
  const long = 'x'.repeat(budget.file + 5);
  const paths = ['a', 'b', 'c', 'd', 'e'];
  const many = Array.from({ length: 5000 }, (_, at) => fileEntry(`deep/${at}`, ''));
  const large = toFileMap(...many, ...paths.map((path) => fileEntry(path, long)));
  const shown = new Excerpts(large).show(paths);
  expect(shown.match(/x/g)).toHaveLength(budget.total);
  expect(shown).toContain('[cut: 5 more characters');
  expect(shown).toContain(`[cut: ${long.length} more characters`);
  expect(formatFileList(large)).toMatch(/\ne \(\d+\)\n\[cut: \d+ more files are not listed]$/);
});
