import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toEditCommand } from '../../src/code/edit-commands.js';
import { seededRandom } from '../../src/stats/random.js';
import { scratch, writeFiles } from '../support/datasets.js';

function apply(files, commands) {
  const cwd = writeFiles(scratch(), files);
  execFileSync('bash', ['-e'], { cwd, input: commands.join('\n') });
  return (path) => readFileSync(join(cwd, path), 'utf8');
}

test('the command turns each random text into its edited version', () => {
  const random = seededRandom(7);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const words = [
    'a',
    'size',
    'size2',
    ' ',
    '  ',
    '\t',
    '(',
    ')',
    '<',
    '<=',
    "'",
    '"',
    '\\',
    '/',
    '&',
    '$x',
    ';',
    '}',
    'é',
    '.',
    '1',
  ];
  const makeLine = () => Array.from({ length: random() * 9 }, () => pick(words));
  const editLine = (line) =>
    line.flatMap((word) => pick([word, word, word, word, [], [word, pick(words)], pick(words)]));
  const toText = (lines) => lines.map((line) => `${line.join('')}\n`).join('');
  const cases = Array.from({ length: 300 }, (_, index) => {
    const lines = Array.from({ length: 1 + random() * 7 }, makeLine);
    const edited = lines.flatMap((line) =>
      pick([[line], [line], [editLine(line)], [], [makeLine(), line], [line, makeLine()]]),
    );
    const [before, after] = [toText(lines), toText(edited)];
    return {
      path: `${index}.txt`,
      before,
      after,
      command: toEditCommand(`${index}.txt`, before, after),
    };
  });
  const read = apply(
    Object.fromEntries(cases.map(({ path, before }) => [path, before])),
    cases.map(({ command }) => command),
  );
  for (const each of cases) expect({ ...each, after: read(each.path) }).toEqual(each);
});

test('the command quotes little of the line, and still finds it after other lines have moved', () => {
  const before = 'def fits(size, limit):\n    return size + overhead(size) < limit\n';
  const after = before.replace(' < ', ' <= ');
  const command = toEditCommand('a.py', before, after);
  expect(command).not.toContain('overhead(size)');
  expect(apply({ 'a.py': `# New.\n${before}` }, [command])('a.py')).toBe(`# New.\n${after}`);
});

test('a new file is written with its folder', () => {
  const text = "it's 100%\n\n$(no)\n";
  expect(apply({}, [toEditCommand('a b/c.txt', undefined, text)])('a b/c.txt')).toBe(text);
});
