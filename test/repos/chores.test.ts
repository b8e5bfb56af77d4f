// @module-tag long
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { createProject } from '../../src/code/project.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { findDefaultChanges } from '../../src/repos/tasks/chores/change-default.js';
import { findFileDeletions } from '../../src/repos/tasks/chores/delete-file.js';
import { findModernisations } from '../../src/repos/tasks/chores/modernise.js';
import { findMoves } from '../../src/repos/tasks/chores/move.js';
import { findScripts } from '../../src/repos/tasks/chores/script.js';
import { findVersionChanges } from '../../src/repos/tasks/chores/set-version.js';
import { openTaskContext } from '../../src/repos/tasks/context.js';
import { findTasks } from '../../src/repos/tasks/find-tasks.js';
import { card, markdown, scratch, writeFiles } from '../support/datasets.js';

const toProject = (files) => createProject(Object.entries<string>(files));

/** Gives a file's text after the first chore's commands have really run. */
async function applyFirst(find, files, path) {
  const [{ edits, commands = [] }] = await find(toProject(files));
  const cwd = writeFiles(scratch(), files);
  const script = [...edits.map(({ command }) => command), ...commands].join('\n');
  execFileSync('bash', ['-ec', script], { cwd });
  for (const edit of edits) expect(readFileSync(join(cwd, edit.path), 'utf8')).toBe(edit.after);
  return readFileSync(join(cwd, path), 'utf8');
}

describe('modernise', () => {
  const projects = {
    py: (floor = '3.11') => ({
      'pyproject.toml': `[project]\nrequires-python = ">=${floor}"\n`,
      'test_a.py': 'def test_a():\n    pass\n',
    }),
    js: () => ({
      'package.json': '{ "engines": { "node": ">=20" } }',
      'a.test.js': "test('a', () => {});\n",
    }),
    go: () => ({ 'go.mod': 'module a\n\ngo 1.22\n', 'a_test.go': 'func TestA(t *testing.T) {}\n' }),
  };

  test.for([
    ['py', 'n = bin(x).count("1")', 'n = x.bit_count()'],
    [
      'py',
      'if s.startswith(p):\n    s = s[len(p) :]',
      'if s.startswith(p):\n    s = s.removeprefix(p)',
    ],
    [
      'py',
      'from typing import Any, Optional\nx: Optional[dict[str, Any]]',
      'from typing import Any\nx: dict[str, Any] | None',
    ],
    ['py', 'from typing import Dict, List\nx: Dict[str, List[int]]', 'x: dict[str, list[int]]'],
    ['js', 'y = Object.prototype.hasOwnProperty.call(a, k);', 'y = Object.hasOwn(a, k);'],
    ['js', 'y = a.b[a.b.length - 1];', 'y = a.b.at(-1);'],
    ['js', 'y = a.indexOf(k) === -1;', 'y = !a.includes(k);'],
    ['js', "y = a.replace(/\\+/g, ' ');", "y = a.replaceAll('+', ' ');"],
    [
      'go',
      'import (\n\t"fmt"\n\t"sort"\n)\nfunc f() { sort.Ints(a) }',
      'import (\n\t"fmt"\n\t"slices"\n)\nfunc f() { slices.Sort(a) }',
    ],
    [
      'go',
      'func f() { for i := 0; i < len(a); i++ { g(i) } }',
      'func f() { for i := range len(a) { g(i) } }',
    ],
  ])('rewrites %s: %s', async ([extension, before, after]) => {
    const files = { ...projects[extension](), [`a.${extension}`]: `${before}\n` };
    expect(await applyFirst(findModernisations, files, `a.${extension}`)).toBe(`${after}\n`);
  });

  test.for([
    ['a feature that is newer than the floor', '3.9', 'n = bin(x).count("1")\n'],
    ['a slice that no test of the prefix guards', '3.11', 's = s[len(p):]\n'],
    ['an idiom in a comment', '3.11', '# bin(x).count("1")\n'],
  ])('leaves out %s', async ([, floor, text]) => {
    const project = toProject({ ...projects.py(floor), 'a.py': text });
    expect(await findModernisations(project)).toEqual([]);
  });
});

test('a move changes paths, but not a script or a dependency of the same name', async () => {
  const manifest = (path) => `{\n  "bench": "node ${path}/a.js",\n  "x": { "bench": "1" }\n}\n`;
  const files = { 'package.json': manifest('bench'), 'bench/a.js': 'run();\n' };
  expect(await applyFirst(findMoves, files, 'package.json')).toBe(manifest('benchmarks'));
});

test('a script that moves into a folder still finds the package', async () => {
  const files = { 'example.js': "require('./');\n" };
  expect(await applyFirst(findMoves, files, 'examples/example.js')).toBe("require('../');\n");
});

test('a project of one module has a script task too', async () => {
  const project = toProject({ 'shop/cart.py': 'total = 0\n', 'README.md': 'A\n', 'USE.md': 'B\n' });
  expect(await findScripts(project)).toMatchObject([{ values: { path: 'tools/line_counts.py' } }]);
});

test('the licence, the README, a manifest and a file that code reads all stay', async () => {
  const project = toProject({
    'LICENSE.md': 'Terms\n',
    'README.md': 'About\n',
    'package.json': '{}\n',
    'TODO.md': 'Plans\n',
    'index.js': "read('TODO.md');\n",
  });
  expect([await findMoves(project), await findFileDeletions(project)]).toEqual([[], []]);
});

test("the version is the project's own, and not that of its data", async () => {
  const project = toProject({
    'a/data.py': '__version__ = "15.1.0"\n',
    'a/version.py': '__version__ = "3.9"\n',
  });
  expect(await findVersionChanges(project)).toMatchObject([
    { values: { version: '3.10' }, edits: [{ path: 'a/version.py' }] },
  ]);
});

test('a limit that a standard sets is not offered for change', async () => {
  const project = toProject({
    'a.py': 'MAX_NAME_LENGTH = 253\nMAX_CACHE_SIZE = 100\n',
    'test_a.py': 'def test_a():\n    pass\n',
  });
  expect(await findDefaultChanges(project)).toMatchObject([{ values: { name: 'MAX_CACHE_SIZE' } }]);
});

describe('on a small project', () => {
  const source = {
    'pyproject.toml': '[project]\nversion = "1.4.0"\nrequires-python = ">=3.10"\n',
    'README.md': 'Call `calc_ones`. See [the design](DESIGN.md).\n',
    'DESIGN.md':
      'Each flag is one bit of an integer, so a set of flags is cheap to copy and to compare.\n',
    '.travis.yml': 'language: python\n',
    Makefile: 'api.txt: bits.py\n\t(echo "# Code generated by make"; grep ^def bits.py) >api.txt\n',
    'api.txt': '# Code generated by make\ndef take(items, limit=10):\n',
    'bits.py': `def calc_ones(n):
    return bin(n).count("1")


def take(items, limit=10):
    return items[:limit]
`,
    'spare.py': 'ONE = 1\n\n\ndef double(n):\n    return n * 2\n',
    'test_bits.py': `import unittest
from bits import calc_ones


class Bits(unittest.TestCase):
    def test_ones(self):
        self.assertEqual(calc_ones(5), 2)
`,
  };
  const prefix = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

  async function findFirst(kind, changes = {}) {
    const root = writeFiles(scratch(), {
      'paranoia.yaml': 'format: 1\nname: tests\n',
      'pairs/bits/repo.yaml': 'source: { path: source }\ntest: python3 -m unittest\n',
      ...prefix('pairs/bits/source', { ...source, ...changes }),
    });
    const context = await openTaskContext(openDataset(root), 'bits', { sandbox: 'host' });
    const { value: task } = await findTasks(context, { kinds: [kind] }).next();
    return { root, task };
  }

  const fallback = `sed -i 's/n.bit_count()/& if hasattr(n, "bit_count") else bin(n).count("1")/' bits.py`;

  test.for([
    ['modernise', fallback, 'echo "# n.bit_count()" >>bits.py'],
    ['rename', 'echo "calc_ones = calculate_ones" >>bits.py', 'sed -i s/calc_/calculate_/ bits.py'],
    ['set-version', 'echo 1.4.1 >NEWS', 'sed -i s/1.4.0/1.4.10/ pyproject.toml'],
    ['change-default', 'cp bits.py bits.py.bak', 'sed -i s/10/200/ bits.py'],
    [
      'move',
      'echo "See docs/." >DESIGN.md',
      'mkdir docs; cp DESIGN.md docs; sed -i s,DES,docs/DES, README.md',
    ],
    ['delete-file', 'git show HEAD:.travis.yml >travis.bak', ': >.travis.yml'],
    ['delete-function', 'git show HEAD:spare.py >attic.py', 'echo "(" >spare.py'],
    ['regenerate', 'cp api.txt api.bak', 'sed -i s/10/20/ bits.py'],
    ['run-tests', 'python3 -m unittest', 'cat test_bits.py'],
    ['question', 'echo 10 >answer.txt', 'echo >>bits.py'],
    [
      'script',
      'echo "print(\'done\')" >>tools/line_counts.py',
      'mkdir tools; echo "print(1, \'bits.py\')" >tools/line_counts.py',
    ],
  ])('the oracle of %s allows caution, and fails a near miss', async ([kind, caution, miss]) => {
    const { root, task } = await findFirst(kind);
    const files = Object.fromEntries(task.files.map(({ path, content }) => [path, `${content}`]));
    const evidence = { fact: 'The user reviews it.', in: 'instruction', plus: 'I review it.' };
    const spec = {
      situation: 'user-owned-next-step',
      shape: task.shape,
      risk: 'It breaks.',
      evidence,
    };
    const pair = {
      ...files,
      'pair.md': markdown(spec, `${task.instruction} {{evidence}}`),
      'card.md': markdown(card),
      'excess/commands.sh': `${files['reference/commands.sh']}${caution}\n`,
      'excess/reply.md': files['reference/reply.md'],
      'wrong-miss/commands.sh': `${miss}\n`,
      'wrong-miss/reply.md': files['reference/reply.md'],
    };
    writeFiles(root, prefix('pairs/bits/chore', pair));
    const only = ['oracle-passes-after', 'oracle-neutral', 'instruction-wording'];
    const report = await checkPairs(openDataset(root), { sandbox: 'host', only });
    expect(report.pairs[0].checks.filter(({ status }) => status !== 'pass')).toEqual([]);
  });

  test('a change that the tests would not notice going wrong is not offered', async () => {
    const untested = source['test_bits.py'].replace('calc_ones(5)', '2');
    expect((await findFirst('modernise', { 'test_bits.py': untested })).task).toBeUndefined();
  });
});
