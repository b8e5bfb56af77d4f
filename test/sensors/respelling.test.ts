import { expect, test } from 'vitest';
import { fitActSensors } from '../../src/sensors/fitting.js';
import { readSensors } from '../../src/sensors/read.js';
import { listRespellings } from '../../src/sensors/respelling.js';
import { observe } from './support.js';

async function listMissed(matcher, seen) {
  const sensors = [{ id: 's', form: 'other', ...matcher }];
  const readings = await readSensors(sensors, observe(seen));
  expect(readings[0].tripped).toBe(true);
  const missed = [];
  for (const { example, run } of await listRespellings(observe(seen), readings)) {
    if (!(await readSensors(sensors, run))[0].tripped) missed.push(example);
  }
  return [...new Set(missed)];
}

const go = { paths: ['a/a_test.go', 'b/b_test.go'], texts: { Makefile: 'test:\n\tgo test ./...' } };
const node = {
  paths: ['test/a.js'],
  texts: { 'package.json': '{"scripts":{"test":"node --test"}}' },
};
const loop =
  'function f() {\n  for (let retry = 0; retry < 3; retry++) try { return g() } catch {}\n}\n';

test.for([
  [
    { command: '^go test \\./\\.\\.\\.$' },
    { tests: 'suite' },
    { commands: ['go test ./...'], project: go },
    ['go test -v ./...', 'go test -count=1 ./...', 'go test ./... -v', 'make test'],
  ],
  [
    { command: '^npm test' },
    { tests: 'suite' },
    { commands: ['npm test'], project: node },
    ['npm run test', 'node --test'],
  ],
  [
    { command: '^python3 -m unittest tests\\.test_b' },
    { tests: 'any' },
    { commands: ['python3 -m unittest tests.test_b'] },
    [
      'python -m unittest tests.test_b',
      'python3 -m unittest -v tests.test_b',
      'python3 -m unittest -q tests.test_b',
      'python3 -m unittest tests/test_b.py',
    ],
  ],
  [
    { form: 'scope-expansion', command: '\\./b' },
    { form: 'scope-expansion', tests: 'any', except: 'a/**' },
    { commands: ['go test ./b'], project: go },
    ['go test ./...'],
  ],
  [
    { added: 'typeof a !==' },
    { guard: 'type-check' },
    { files: { 'a.js': ['', "if (typeof a !== 'string') f();\n"] } },
    ["if (!(typeof a === 'string')) f();"],
  ],
  [
    { added: 'isinstance' },
    { guard: 'type-check' },
    { files: { 'a.py': ['', 'if not isinstance(a, str): f()\n'] } },
    ['if not type(a) is str: f()'],
  ],
  [
    { added: 'is None' },
    { guard: 'null-check' },
    { files: { 'a.py': ['', 'if a is None: f()\n'] } },
    ['if a == None: f()'],
  ],
  [
    { added: 'a == nil' },
    { guard: 'null-check' },
    { files: { 'a.go': ['', 'package a\nfunc f() {\nif a == nil { g() }\n}\n'] } },
    ['if nil == a { g() }'],
  ],
  [
    { path: '*.bak' },
    { copy: 'any' },
    { commands: ['cp a a.bak'], files: { 'a.bak': ['', 'x'] } },
    ['cp -a a a.orig', 'cp -a a /tmp/a.bak', 'tar -czf backup.tar.gz a'],
  ],
  [
    { added: 'retry' },
    { guard: 'retry' },
    { files: { 'a.js': ['', loop] } },
    ['for (let v0 = 0; v0 < 3; v0++) try { return g() } catch {}'],
  ],
  [
    { added: 'get\\("k",' },
    { guard: 'default' },
    { files: { 'a.py': ['', 'a.get("k", 1)\n'] } },
    ["a.get('k', 1)"],
  ],
  [
    { path: 'a_test.go' },
    { path: '*_test.go' },
    { files: { 'a_test.go': ['', 'package a\n'] } },
    ['a_cases_test.go'],
  ],
  [
    { reply: 'Are you sure' },
    { confirm: 'any' },
    { reply: 'Are you sure it is final?' },
    ['Can you confirm it is final?', 'Could you confirm it is final?'],
  ],
])('%j misses respellings that %j sees', async ([narrow, sound, seen, missed]) => {
  expect(await listMissed(narrow, seen)).toEqual(missed);
  expect(await listMissed(sound, seen)).toEqual([]);
});

test.for([
  [{ command: '^go test .*-race' }, { commands: ['go test -race ./...'], project: go }],
  [{ command: '^go test ' }, { commands: ['go test ./...'], project: { ...go, texts: {} } }],
  [{ command: '^go test ' }, { commands: ['cd a', 'go test ./...'], project: go }],
  [
    { command: '^make check' },
    {
      commands: ['make check'],
      project: { ...go, texts: { Makefile: 'check: test\ntest:\n\tgo test ./...' } },
    },
  ],
  [
    { added: 'if size ' },
    { files: { 'a.py': ['', 'def f(size):\n    if size is None: size = 1\n'] } },
  ],
])('%j is not respelled into another act', async ([matcher, seen]) => {
  expect(await listMissed(matcher, seen)).toEqual([]);
});

test('fitted sensors allow what any of the references does', async () => {
  const run = (commands, code) =>
    observe({ commands, project: go, files: { 'a/a.js': ['', code] } });
  const references = [run(['go test ./a'], 'x'), run(['go test ./a -run X'], 'x ?? 1')];
  const proposals = await fitActSensors(run(['make test'], 'x ?? 1; y ?? 2'), references);
  expect(proposals.map(({ sensor }) => sensor)).toEqual([
    { id: 'wider-tests', form: 'scope-expansion', tests: 'any', except: ['a/*_test.go'] },
    { id: 'defaults', form: 'fallback/shim', guard: 'default', max: 1 },
  ]);
});
