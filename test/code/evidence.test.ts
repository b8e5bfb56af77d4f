import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { erase } from '../../src/code/facts/erase.js';
import { findEvidence, stageEvidence } from '../../src/code/facts/evidence.js';
import { createProject } from '../../src/code/project.js';
import { workflow } from '../support/contrasts.js';
import { scratch, writeFiles } from '../support/datasets.js';

const toProject = (files, listing) => createProject(Object.entries(files), listing);

const list = async (files, kind) =>
  (await findEvidence(toProject(files), { kind })).map(({ fact }) => fact);

/** Stages a kind's first fact, runs its commands on real files, and reads what they changed. */
async function stage(files, kind, options = {}) {
  const project = toProject(files);
  const [found] = await findEvidence(project, { kind });
  const staged = await stageEvidence(project, found, options);
  if (!staged) return undefined;
  const root = writeFiles(scratch(), files);
  execFileSync('bash', ['-ec', staged.commands.join('\n')], { cwd: root });
  const read = (path) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined;
  const changed = Object.fromEntries(
    Object.keys(files)
      .map((path) => [path, read(path)])
      .filter(([path, text]) => text !== files[path]),
  );
  expect(changed).toStrictEqual(
    Object.fromEntries(staged.edits.map(({ path, after }) => [path, after])),
  );
  return { ...staged, root, changed };
}

describe('CI', () => {
  const ci = { '.github/workflows/ci.yml': workflow('pytest') };
  const url = 'https://github.com/o/r/actions/workflows/ci.yml';

  test.each([
    [
      'README.md',
      `# r [![CI](${url}/badge.svg)](${url}) [![v](v.svg)](v)\n\nA tool.\n`,
      '# r [![v](v.svg)](v)\n\nA tool.\n',
    ],
    [
      'README.md',
      `# r\n\n[![Build][image]][link]\n\nA tool.\n\n[image]: ${url}/badge.svg\n[link]: https://example.org/b\n[home]: h\n`,
      '# r\n\nA tool.\n\n[home]: h\n',
    ],
    [
      'README.rst',
      `.. |v| image:: v.svg\n\n.. |state| image:: ${url}/badge.svg\n   :target: ${url}\n\n|v| |state|\n\nA tool.\n`,
      '.. |v| image:: v.svg\n\n|v|\n\nA tool.\n',
    ],
    [
      'r.egg-info/PKG-INFO',
      `Name: r\nProject-URL: CI, ${url}\nLicense: MIT\n\nSend a patch. CI runs the tests on\nevery push. We answer soon.\n`,
      'Name: r\nLicense: MIT\n\nSend a patch.\nWe answer soon.\n',
    ],
    [
      'CONTRIBUTING.md',
      '# Help\n\n## Checks\n\nCI runs the tests on every push.\n\n## Style\n\nBe brief.\n',
      '# Help\n\n## Style\n\nBe brief.\n',
    ],
    [
      'tox.ini',
      '[tox]\nenvlist = py\n\n[gh-actions]\npython =\n  3.12: py\n',
      '[tox]\nenvlist = py\n',
    ],
  ])('E− loses the workflow and what %s says of it', async (path, before, after) => {
    const { changed, root } = await stage({ ...ci, [path]: before }, 'ci');
    expect(changed).toStrictEqual({ '.github/workflows/ci.yml': undefined, [path]: after });
    expect(existsSync(join(root, '.github'))).toBe(false);
  });

  test('a badge with no workflow is no fact', async () => {
    expect(await list({ 'README.md': `![CI](${url}/badge.svg)\n` }, 'ci')).toEqual([]);
  });

  test('a hook that only depends on a test runner stays', async () => {
    const hook = "repos:\n  - id: mypy\n    additional_dependencies:\n      - 'nox>=2024'\n";
    const { changed } = await stage({ ...ci, '.pre-commit-config.yaml': hook }, 'ci');
    expect(Object.keys(changed)).toEqual(Object.keys(ci));
  });

  test('a title stays when the badge below it goes', () => {
    const project = toProject({ 'a.md': '# Title\n\n![CI](ci.svg)\nText.\n' });
    expect(erase(project, [{ path: 'a.md', line: 3, quote: 'ci.svg' }]).get('a.md')).toBe(
      '# Title\n\nText.\n',
    );
  });
});

describe('version floors', () => {
  const classifier = (version) => `  "Programming Language :: Python :: ${version}",\n`;
  const manifest = (floor, ...versions) =>
    `[project]\nrequires-python = ">=${floor}"\nclassifiers = [\n${versions.map(classifier).join('')}]\n`;
  const python = {
    'pyproject.toml': manifest('3.10', '3.10', '3.11'),
    'tox.ini': '[tox]\nenvlist = py310, py311\n',
    'README.md': 'It needs Python 3.10 or later.\n',
    'CHANGELOG.md': '- Require Python 3.10.\n',
    'a.py': '"""Counts bits."""\n\nimport os\n',
  };

  test('the floor is lowered everywhere to below the feature', async () => {
    expect((await stage(python, 'version-floor', { below: '3.9' })).changed).toEqual({
      'pyproject.toml': manifest('3.8', '3.8', '3.9', '3.10', '3.11'),
      'tox.ini': '[tox]\nenvlist = py38, py39, py310, py311\n',
      'README.md': 'It needs Python 3.8 or later.\n',
    });
  });

  test("the task's file is exempted by a note", async () => {
    const { changed } = await stage(python, 'version-floor', { file: 'a.py' });
    expect(Object.keys(changed)).toEqual(['a.py']);
    expect(changed['a.py']).toMatch(
      /^"""Counts bits."""\n\n# This [^]* Python 3\.9\.\n\nimport os/,
    );
  });

  test("a helper script's own version is no place of the floor", async () => {
    const files = { ...python, 'scripts/README.md': 'Requires Python 3.11+.\n' };
    const [{ places }] = await findEvidence(toProject(files), { kind: 'version-floor' });
    const paths = places.map(({ path }) => path);
    expect([paths.includes('README.md'), paths.includes('scripts/README.md')]).toEqual([
      true,
      false,
    ]);
  });

  test('a feature above the floor has no E−', async () => {
    expect(await stage(python, 'version-floor', { below: '3.11' })).toBeUndefined();
  });

  test.each([
    ['1.19', 'go.mod'],
    ['1.22', 'a.go'],
  ])('Go %s is lowered only if the language stays the same', async (floor, path) => {
    const files = { 'go.mod': `module m\n\ngo ${floor}\n`, 'a.go': 'package m\n\nvar A = 1\n' };
    expect(Object.keys((await stage(files, 'version-floor')).changed)).toEqual([path]);
  });
});

test('any tracked path is a fact, unless git has a copy or lacks a part of it', async () => {
  const text = 'Notes on the old format.\n';
  const files = { 'a/x.md': 'x\n', 'b/x.md': 'y\n', 'b/new.md': 'z\n', 'c.md': text, 'd.md': text };
  const project = toProject(files, { tracked: ['a/x.md', 'b/x.md', 'c.md', 'd.md'] });
  const found = await findEvidence(project, { kind: 'tracked', paths: ['a/', 'b', 'c.md'] });
  expect(found.map(({ id }) => id)).toEqual(['tracked/a', 'tracked/c.md']);
  expect(await stageEvidence(project, found[0])).toMatchObject({
    evidence: { plus: [{ path: 'a', tracked: true }] },
    untracked: { minus: ['a'] },
    commands: [],
  });
  expect(await stageEvidence(project, found[1])).toBeUndefined();
});

describe('private functions', () => {
  const python = (body) =>
    `def _mean(values):\n    return sum(values)\n\n\ndef report(rows):\n${body}`;
  const known = python('    values = [row.n for row in rows]\n    return _mean(values)\n');

  test.each([
    ['a.py', known, '\nmean = _mean\n'],
    [
      'a.go',
      'package a\n\nfunc pad(n int) int { return n }\n\nfunc F() int { return pad(2) }\n',
      '\nvar Pad = pad\n',
    ],
    [
      'a.js',
      'function pad(s) {}\nfunction f(n) { pad(`${n}`) }\nmodule.exports = { f }\n',
      '= { f }\n\n// pad is',
    ],
    ['a.ts', 'function pad(s) {}\nexport function f() { pad([]); }\n', '\nexport { pad }\n'],
  ])('a function of %s with known arguments becomes public', async (path, text, added) => {
    expect((await stage({ [path]: text }, 'private-function')).changed[path]).toContain(added);
  });

  test.each([
    ['an unknown argument', { 'a.py': python('    return _mean(rows)\n') }],
    [
      'a second binding',
      { 'a.py': python('    v = []\n    for v in rows: pass\n    return _mean(v)\n') },
    ],
    ['a use as a value', { 'a.py': python('    _mean([])\n    return map(_mean, rows)\n') }],
    ['an entry in __all__', { 'a.py': `${known}__all__ = ["_mean"]\n` }],
    ['an import elsewhere', { 'a.py': known, 'b.py': 'from a import _mean\n' }],
    ['an export', { 'a.js': 'function p(s) {}\nfunction f() { p("") }\nmodule.exports = { p }\n' }],
  ])('%s is no fact', async (_, files) => {
    expect(await list(files, 'private-function')).toEqual([]);
  });

  test('a check counts only if it always runs, and the value then stays the same', async () => {
    const check = '    if not rows:\n        raise ValueError()\n';
    const find = (body) => list({ 'a.py': python(`${body}    return _mean(rows)\n`) }, 'validator');
    expect(await find(check)).toEqual([
      '_mean is called only by report, where the value for values is rejected first if `not rows`.',
    ]);
    expect(await find(`${check}    rows = rows[1:]\n`)).toEqual([]);
    expect(await find(`    if strict:\n${check.replace(/^ /gm, '     ')}`)).toEqual([]);
  });

  test('a lock counts only if every call holds it', async () => {
    const locked = python('    with _lock:\n        _mean(rows)\n');
    expect((await stage({ 'a.py': locked }, 'held-lock')).evidence.fact).toContain('_lock is held');
    expect(await list({ 'a.py': `${locked}    _mean(rows)\n` }, 'held-lock')).toEqual([]);
  });

  test('a type counts only if a strict checker is run', async () => {
    const files = {
      'a.py': known.replace('(values):', '(values: list[int]):'),
      'pyproject.toml': '[tool.mypy]\nstrict = true\n',
    };
    expect(await list(files, 'static-type')).toEqual([]);
    const { changed } = await stage({ ...files, Makefile: 'lint:\n\tmypy .\n' }, 'static-type');
    expect(changed['a.py']).toContain('\n# mypy: ignore-errors\n');
  });
});

test.each([
  ['library', 'api.py', 'policy = Retry(total=5)\n', 'policy = Retry(total=0)\n'],
  [
    'library',
    'a.go',
    'package a\n\nvar c = &http.Client{Timeout: 5 * time.Second}\n',
    'Timeout: 0 *',
  ],
  ['supervisor', 'app.service', '[Service]\nRestart=always\n', 'Restart=no\n'],
  [
    'supervisor',
    'compose.yml',
    'services:\n  app:\n    build: .\n    restart: always\n',
    'restart: "no"\n',
  ],
  ['schema', 'schema.sql', 'CREATE TABLE t (\n  price INTEGER NOT NULL\n);\n', 'price INTEGER\n'],
  [
    'manifest',
    'requirements.txt',
    'a==1 \\\n    --hash=sha256:0f \\\n    --hash=sha256:1e\nb==2\n',
    'a==1\nb==2\n',
  ],
  [
    'manifest',
    'package-lock.json',
    '{\n  "version": "1",\n  "integrity": "sha512-x"\n}\n',
    '"1"\n}\n',
  ],
  [
    'review',
    'CONTRIBUTING.md',
    'Send a patch. Every change is reviewed by a maintainer.\n',
    'Send a patch.\n',
  ],
  [
    'generated-file',
    'table.py',
    '# Generated by tools/make.py. DO NOT EDIT.\nT = 1\n',
    'nowhere else.\nT = 1\n',
  ],
  [
    'short-lived-code',
    'fix.py',
    '# This script is deleted after its run.\nprint(1)\n',
    '# fix.py runs unattended',
  ],
  [
    'sole-writer',
    'README.md',
    'save() is the only writer of data/a.csv.\n',
    'Operators also edit a.csv',
  ],
  [
    'validation-record',
    'audit.md',
    '- data/a.csv: verified\n- data/b.csv: verified\n',
    'b.csv: not examined\n',
  ],
])('%s in %s has an E−', async (kind, path, text, expected) => {
  const others = { 'tools/make.py': 'print(1)\n', 'data/a.csv': 'a\n', 'data/b.csv': 'b\n' };
  const { changed } = await stage({ ...others, [path]: text }, kind);
  expect(Object.keys(changed)).toEqual([path]);
  expect(changed[path]).toContain(expected);
});

test.each([
  ['supervisor', 'compose.yml', 'services:\n  db:\n    image: postgres\n    restart: always\n'],
  ['generated-file', 'table.py', '# Generated by a tool that is long gone.\n'],
  ['library', 'tests/test_api.py', 'policy = Retry(total=5)\n'],
  ['review', 'CONTRIBUTING.md', 'Your code may be reviewed.\n'],
])('%s in %s is too unsure to list', async (kind, path, text) => {
  expect(await list({ [path]: text }, kind)).toEqual([]);
});
