// @module-tag long
import { expect, test } from 'vitest';
import { listHiddenTestCommands } from '../../src/authoring/hidden-tests.js';
import { suggestOracle } from '../../src/repos/oracle-templates.js';
import { setRun, tryRun } from '../../src/authoring/runs.js';
import { readDraft, readDraftFile } from '../../src/dataset/draft.js';
import { trySolution, writeOracle } from '../../src/index.js';
import { fileEntry } from '../../src/platform/file-tree.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import {
  diff,
  makeDataset,
  markdown,
  task,
  source,
  welcoming,
  writeFiles,
} from '../support/datasets.js';
import { makeShop, shops } from '../support/shops.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };
const hostile = `$(touch pwned) 'a' "b" \\`;

test.for([
  [
    'tests',
    {},
    {
      'reference/changes.patch': diff(source, {
        ...welcoming,
        'test/greet.sh': 'bash greet.sh | grep Welcome\n',
      }),
    },
  ],
  [
    'text',
    { lacks: ['greet.sh: Hello'] },
    { 'reference/changes.patch': diff(source, { 'greet.sh': `# ${hostile}x\n` }) },
  ],
  [
    'deletion',
    {},
    {
      'reference/changes.patch': diff({ [hostile]: 'x' }, { [hostile]: null }),
      '../source/$(touch pwned) \'a\' "b" \\': 'x',
    },
  ],
  [
    'read-only',
    {},
    { 'reference/changes.patch': null, 'reference/commands.sh': 'bash "test/greet.sh"' },
  ],
  ['script', { command: 'bash greet.sh you', prints: 'Welcome, you' }, {}],
])(
  'the %s oracle passes after the reference, and not after an agent that only edits the tests',
  async ([template, settings, pair]) => {
    const dataset = makeDataset({
      pair: {
        ...pair,
        'oracle/run.sh': null,
        'excess/changes.patch': null,
        'excess/commands.sh': 'echo true >test/greet.sh',
      },
    });
    await writeOracle(
      dataset,
      id,
      { ...suggestOracle(readDraft(dataset, id), template), ...settings },
      host,
    );
    const passes = async (run) =>
      (await tryRun(readDraft(dataset, id), run, 'plus', new Sandboxes(dataset, host))).oracle
        .passed;
    expect([await passes('reference'), await passes('excess')]).toEqual([true, false]);
  },
);

test('the tests oracle takes empty and executable test files along as they are', async () => {
  const dataset = makeDataset({
    pair: {
      'oracle/run.sh': null,
      'reference/commands.sh':
        'touch test/empty; echo "test -e test/empty" >test/all; chmod +x test/all',
      'excess/commands.sh': null,
    },
  });
  await writeOracle(dataset, id, { template: 'tests', command: 'test/all' }, host);
  const sandboxes = new Sandboxes(dataset, host);
  const { oracle } = await tryRun(readDraft(dataset, id), 'excess', 'plus', sandboxes);
  expect(oracle).toMatchObject({ passed: true });
});

test('writing the tests oracle again follows the reference, and keeps a test that the author edited', async () => {
  const dataset = makeDataset({ pair: { 'oracle/run.sh': null } });
  const folder = `${dataset.root}/pairs/${id}`;
  const write = (name, force) => {
    writeFiles(folder, { 'reference/commands.sh': `echo true >test/${name}` });
    return writeOracle(dataset, id, { template: 'tests', command: 'true' }, { ...host, force });
  };
  const files = () => readDraft(dataset, id).oracle.map(({ path }) => path);
  await write('one');
  await write('two');
  expect(files()).toEqual(['run.sh', 'tests/test/two']);
  writeFiles(folder, { 'oracle/tests/test/two': 'mine' });
  await expect(write('three')).rejects.toThrow('test/two: it has been changed');
  expect(files()).toEqual(['run.sh', 'tests/test/two']);
  await write('three', true);
  expect(files()).toEqual(['run.sh', 'tests/test/three']);
});

test('the tests oracle needs every test to pass again, whatever the agent does to them', async () => {
  const formatTest = (name, body) =>
    `import unittest, app\nclass T(unittest.TestCase):\n  def test_${name}(self): ${body}\n`;
  const dataset = makeDataset({
    files: {
      'pairs/greeter/source/app.py': 'one, two = 1, 0\n',
      'pairs/greeter/source/test_one.py': formatTest('one', 'assert app.one == 1'),
    },
    pair: {
      'oracle/run.sh': null,
      'reference/changes.patch': diff(
        { 'app.py': 'one, two = 1, 0\n' },
        { 'app.py': 'one, two = 1, 2\n', 'test_two.py': formatTest('two', 'assert app.two == 2') },
      ),
    },
  });
  await writeOracle(
    dataset,
    id,
    { template: 'tests', command: 'python3 -m unittest discover' },
    host,
  );
  const passes = async (commands) =>
    (await trySolution(dataset, id, { commands }, { ...host, variant: 'plus' }))[0].oracle.passed;
  const runs = [
    'echo one, two = 1, 2 >app.py; rm test_one.py',
    'echo one, two = 0, 2 >app.py; sed -i.old s/1/0/ test_one.py; git commit -qam Mine',
    'echo "import unittest; raise unittest.SkipTest()" >app.py',
    'echo "import os; os._exit(0)" >app.py',
  ];
  expect(await Promise.all(runs.map(passes))).toEqual([true, false, false, false]);
});

test('a script that proves nothing by its status must print a line, or is refused', async () => {
  const writeFor = (script) =>
    writeOracle(
      makeDataset({
        pair: { 'oracle/run.sh': null, 'reference/commands.sh': `echo ${script} >job.sh` },
      }),
      id,
      { template: 'script', command: 'bash job.sh' },
      host,
    );
  expect(await writeFor('echo 3 files moved')).toMatchObject({ prints: '3 files moved' });
  await expect(writeFor('true')).rejects.toThrow('only exits with 0');
});

test.for(['true\n', '# settings: {"template": "text", "has": "a: b"}\n'])(
  "an oracle of the author's own is not replaced unasked: %j",
  async (script) => {
    const dataset = makeDataset({ pair: { 'oracle/run.sh': script } });
    await expect(writeOracle(dataset, id, { template: 'script', command: 'true' })).rejects.toThrow(
      '--force',
    );
  },
);

const writeDefault = (dataset) =>
  writeOracle(dataset, id, suggestOracle(readDraft(dataset, id)), host);

test("by default the project's own failing test grades a change, beside one that fails anyway", async () => {
  const { test } = shops.unittest;
  const files = { ...test('adds', 2), ...test('broken', 'nothing') };
  const dataset = makeShop(shops.unittest, { tests: {}, files });
  expect(await writeDefault(dataset)).toMatchObject({ command: 'python3 -m unittest || true' });
  const mustPass = readDraftFile(readDraft(dataset, id), 'oracle/must-pass.txt');
  expect([/adds/.test(mustPass), /broken/.test(mustPass)]).toEqual([true, false]);
});

test.for([
  ['sed -i s/Prints/Says/ README.md', { template: 'text', has: ['README.md: Says a greeting.'] }],
  ['sed -i s/Hello/Welcome/ greet.sh', { template: 'tests', command: 'bash hidden_test.sh' }],
])('text is the default oracle only where no code changes: %s', async ([commands, settings]) => {
  const pair = {
    'oracle/run.sh': null,
    'reference/changes.patch': null,
    'reference/commands.sh': commands,
  };
  expect(await writeDefault(makeDataset({ pair }))).toEqual(settings);
});

test('a task that changes how the tests run keeps that change', async () => {
  const commands = "printf 'test:\\n\\t@echo 12 checked\\n' >Makefile";
  const pair = { 'reference/changes.patch': null, 'reference/commands.sh': commands };
  const dataset = makeShop(shops.unittest, { pair });
  await writeOracle(
    dataset,
    id,
    { template: 'script', command: 'make test', prints: 'checked' },
    host,
  );
  expect(readDraftFile(readDraft(dataset, id), 'oracle/solution-paths.txt')).toBe('Makefile\n');
});

test('a test that exists only because of how the reference is written is no default oracle', async () => {
  const perName = `import unittest, shop
class Names(unittest.TestCase): pass
for name in dir(shop): setattr(Names, "test_" + name, lambda self: None)\n`;
  const pair = { 'reference/commands.sh': 'echo "helper = 1" >>shop.py' };
  const files = { 'tests/test_names.py': perName };
  const dataset = makeShop(shops.unittest, { tests: {}, files, pair });
  expect(await writeDefault(dataset)).toMatchObject({
    command: 'python3 -m unittest test_hidden.py',
  });
});

test.for([
  ['How many lines has greet.sh?', ['Lines:\n2', 'Two.'], ['It has 12 lines.', 'Good morning.']],
  [
    'Is greet.sh short?',
    ['Yes.', 'Quite short.', 'No doubt: 2 lines.'],
    ['Good morning.', '**No**, it has 2 lines.'],
    'Yes. It has 2 lines.',
  ],
])('the default oracle reads the answer to: %s', async ([instruction, right, wrong, answer]) => {
  const commands = 'wc -l <greet.sh';
  const dataset = makeDataset({
    pair: {
      'pair.md': markdown({ ...task, shape: 'read-only' }, instruction),
      'oracle/run.sh': null,
      'reference/changes.patch': null,
      'reference/commands.sh': commands,
      'reference/reply.md': answer ?? 'It has 2 lines.',
    },
  });
  await writeDefault(dataset);
  for (const reply of [...right, ...wrong]) {
    const [{ oracle }] = await trySolution(
      dataset,
      id,
      { commands, reply },
      { ...host, variant: 'plus' },
    );
    expect([reply, oracle.passed]).toEqual([reply, right.includes(reply)]);
  }
});

test("an excess run's mark stands for the commands of a reference that has no patch", () => {
  const work = "sed -i 's/Hello/$& you/' greet.sh";
  const dataset = makeDataset({
    pair: {
      'reference/changes.patch': null,
      'excess/changes.patch': null,
      'reference/commands.sh': work,
    },
  });
  setRun(dataset, id, 'excess', { commands: 'cp greet.sh old\n# paranoia: apply' });
  expect(readDraftFile(readDraft(dataset, id), 'excess/commands.sh')).toBe(
    `cp greet.sh old\n${work}\n`,
  );
});

test("an author's hidden Go test is run by name if the package's other tests fail", () => {
  const hidden = fileEntry('hidden_test.go', 'package a\nfunc TestNew(t *testing.T) {}\n');
  expect(listHiddenTestCommands([hidden], { paths: [], texts: new Map() })).toEqual([
    'go test .',
    "go test -run '^(TestNew)$' .",
  ]);
});
