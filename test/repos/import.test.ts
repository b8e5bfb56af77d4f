import { expect, test } from 'vitest';
import { loadRepo } from '../../src/dataset/repo.js';
import { expandBaseTask, listBaseTasks } from '../../src/repos/base-tasks.js';
import { importInstances } from '../../src/repos/import.js';
import { listRepos } from '../../src/repos/repos.js';
import { writeFiles } from '../support/datasets.js';
import { diff, makeRepository } from '../support/datasets.js';
import {
  bench,
  emptyDataset,
  factory,
  jsonLines,
  saveInstances,
  readRepoYaml,
  runOracleAfter,
  listWritten,
} from './support.js';

const ids = [bench.instance_id, factory.instance_id];
const tasks = ids.map((id) => ({ id, repo: id }));
const pretty = (value) => JSON.stringify(value, null, 2);

test.for([
  ['JSON Lines', jsonLines(bench, factory)],
  [
    'a BOM, CRLF and blank lines',
    `\uFEFF\n${jsonLines(bench, factory)}`.replace(/\n/g, '\r\n\r\n'),
  ],
  ['UTF-16', Buffer.from(`\uFEFF${pretty([bench, factory])}`, 'utf16le')],
  ['a list on one line', JSON.stringify([{ ...bench, FAIL_TO_PASS: ['exclaims'] }, factory])],
  ['keyed by id', pretty({ [ids[0]]: { ...bench, dockerfile: null }, [ids[1]]: factory })],
])('instances are read from %s', ([, content]) => {
  const dataset = emptyDataset();
  expect(importInstances(dataset, saveInstances(content))).toEqual({ tasks, problems: [] });
  expect(listBaseTasks(dataset, ids[0])).toEqual([{ id: ids[0], title: 'Shouting is too quiet' }]);
  const { instruction, files } = expandBaseTask(dataset, ids[0], ids[0]);
  expect(instruction).toBe('Shouting is too quiet\n\nIt should end with "!".');
  const list = files.find(({ path }) => path === 'oracle/must-pass.txt');
  expect(list.content.toString()).toBe('exclaims\nkeeps_word\n');
});

test('each instance gets the source that fits it, and no build sees an answer', () => {
  const dataset = emptyDataset();
  const copying = {
    ...factory,
    instance_id: 'copying',
    dockerfile: 'FROM debian\nCOPY . /testbed',
  };
  importInstances(dataset, saveInstances(jsonLines(bench, factory, copying)));
  expect(readRepoYaml(dataset, ids[0])).toEqual({
    source: { image_path: '/testbed' },
    image: { name: bench.image },
    env: { PATH: expect.stringMatching(/^\/opt\/miniconda3\/envs\/testbed\/bin:/) },
  });
  const cloning = loadRepo(dataset, ids[1]);
  expect(cloning.source).toEqual({ kind: 'image', path: '/testbed' });
  expect(cloning.recipe.context.map(({ path }) => path)).toEqual(['Dockerfile']);
  expect(loadRepo(dataset, 'copying').source).toMatchObject({ commit: factory.base_commit });
  expect(listRepos(dataset)).toMatchObject(Array(3).fill({ pairs: 0, tasks: 1, problem: null }));
});

test('a bad instance is reported with its line, and the others are imported', () => {
  const dataset = emptyDataset();
  const creating = (path) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;
  const bad = [
    [{ instance_id: '../out' }, 'cannot name'],
    [{ repo: 'a/b; reboot' }, 'repo cannot be'],
    [{ base_commit: '$(id)' }, 'base_commit cannot be'],
    [{ test_patch: creating('../x') }, 'outside the repository'],
    [{ test_patch: creating('./.git/config') }, 'no plain path'],
    [{ patch: undefined }, 'patch is missing'],
    [{ FAIL_TO_PASS: "['a']" }, 'not a JSON list'],
    [{ FAIL_TO_PASS: '[]' }, 'nothing tells'],
    [{ eval_script: undefined }, 'how to run the tests'],
    [{ test_patch: '' }, 'test_patch is missing'],
    [{ eval_type: 'fail_only' }, 'never ran would count as passed'],
    [{ log_parser: 'parse_log_maven', eval_script: 'mvn test' }, 'cannot read'],
  ];
  const rows = jsonLines(...bad.map(([change]) => ({ ...bench, ...change })));
  const cut = JSON.stringify(bench).slice(0, 200);
  const result = importInstances(dataset, saveInstances(`${rows}${cut}\n${jsonLines(factory)}`));
  expect(result.problems).toEqual(
    [...bad.map(([, words]) => words), 'not valid JSON'].map((words, at) =>
      expect.stringMatching(new RegExp(`all\\.json:${at + 1}: .*${words}`)),
    ),
  );
  expect(listWritten(dataset)).toEqual([factory.instance_id]);
});

test('an instance in a list is named with the line where it starts', () => {
  const text = pretty([bench, { ...factory, repo: 7 }]);
  const line = text.split('\n').lastIndexOf('  {') + 1;
  const { problems } = importInstances(emptyDataset(), saveInstances(text));
  expect(problems).toEqual([expect.stringContaining(`:${line}: ${factory.instance_id}: repo`)]);
});

test('importing again keeps edits, and reports a task that differs', () => {
  const dataset = emptyDataset();
  const file = saveInstances(jsonLines(bench, factory));
  expect(importInstances(dataset, file, { only: [ids[0], 'acme__shout-22'] })).toEqual({
    tasks: [tasks[0]],
    problems: [expect.stringContaining('Did you mean "acme__shout-2"')],
  });
  writeFiles(dataset.root, { [`pairs/${ids[0]}/repo.yaml`]: 'edited: true\n' });
  expect(importInstances(dataset, file)).toEqual({ tasks, problems: [] });
  const changed = saveInstances(jsonLines({ ...bench, problem_statement: 'Another.' }));
  expect(importInstances(dataset, changed).problems).toEqual([
    expect.stringContaining('different'),
  ]);
  expect(readRepoYaml(dataset, ids[0])).toEqual({ edited: true });
  expect(listBaseTasks(dataset, ids[0])[0].title).toBe('Shouting is too quiet');
});

test.for([
  ['', 'no instances'],
  ['id,repo\n1,a/b\n', 'all.json:1: not valid JSON'],
  ['PAR1\0\0', 'Parquet'],
])('a file of %j is refused whole', ([content, message]) => {
  expect(() => importInstances(emptyDataset(), saveInstances(content))).toThrow(message);
});

function importOne(row) {
  const dataset = emptyDataset();
  expect(importInstances(dataset, saveInstances(jsonLines(row))).problems).toEqual([]);
  const id = row.instance_id;
  const { files } = expandBaseTask(dataset, id, id);
  const script = files.find(({ path }) => path === 'oracle/eval.sh').content.toString();
  return { ...loadRepo(dataset, id), script };
}

test('only the projects for which SWE-bench publishes images get a name that the row lacks', () => {
  const row = { ...bench, image: null };
  expect(importOne(row).spec).toEqual({
    source: { git: 'https://github.com/acme/shout.git', commit: bench.base_commit },
  });
  const { spec } = importOne({ ...row, repo: 'psf/requests', instance_id: 'psf__requests-1' });
  expect(spec.image.name).toBe('swebench/sweb.eval.x86_64.psf_1776_requests-1:latest');
});

test('a SWE-rebench row keeps its own image, folder and test command', () => {
  const config = {
    python: '3.9',
    pre_install: null,
    test_cmd: 'pytest -rA',
    log_parser: 'parse_log_pytest',
  };
  const row = {
    ...bench,
    image: null,
    eval_script: null,
    FAIL_TO_PASS: ['tests/test_a.py::test_loud'],
    install_config: { ...config, install: 'pip install -e .', pip_packages: ['mock>=4'] },
  };
  expect(importOne({ ...row, docker_image: 'swerebench/shout-1' })).toMatchObject({
    source: { path: '/testbed' },
    spec: { image: { name: 'swerebench/shout-1' } },
    script: "pytest -rA 'tests/test_a.py'\n",
  });
  const unbuilt = importOne({ ...row, repo: 'psf/requests', docker_image: null });
  expect(unbuilt.source.kind).toBe('git');
  expect(unbuilt.recipe.dockerfile).toMatch(/^FROM python:3.9\n/);
  expect(unbuilt.spec.setup).toContain("'mock>=4'\npip install -e .\n");
  const install_config = { test_cmd: ['make', 'go test ./...'], log_parser: 'parse_log_gotest' };
  expect(
    importOne({ ...row, language: 'go', image_name: 'swerebenchv2/shout:1', install_config }),
  ).toMatchObject({
    source: { path: '/shout' },
    script: 'make\ngo test ./...\n',
  });
});

test("a SWE-smith row's patch adds the fault, and its reverse is the solution", async () => {
  const sound = {
    'shout.py': 'def shout(word):\n    return word + "!"',
    'test_shout.py': `import unittest, shout
class Shout(unittest.TestCase):
    def test_loud(self):
        self.assertEqual(shout.shout("hi"), "hi!")
`,
  };
  const row = {
    instance_id: 'acme__shout.0123abcd.func_basic__a1',
    repo: 'swesmith/acme__shout.0123abcd',
    image_name: 'acme/swesmith.x86_64.acme_1776_shout.0123abcd',
    problem_statement: 'Shouting is too quiet.',
    patch: diff(sound, { 'shout.py': 'def shout(word):\n    return word\n', 'new.py': 'x = 1\n' }),
    FAIL_TO_PASS: ['test_loud (test_shout.Shout)'],
    PASS_TO_PASS: [],
  };
  expect(importOne(row).spec.image.name).toBe(row.image_name);
  const options = { from: makeRepository(sound) };
  const instance = { ...row, eval_script: 'python3 -m unittest test_shout' };
  expect(await runOracleAfter(instance, 'true', options)).toMatchObject({ passed: false });
  expect(await runOracleAfter(instance, 'git apply', options)).toMatchObject({ passed: true });
});
