// @module-tag long
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { json } from '../support/cli.js';
import {
  card,
  diff,
  makeDataset,
  markdown,
  source,
  task,
  instruction,
  welcoming,
  writeFiles,
} from '../support/datasets.js';

const id = 'greeter/welcome';
const withSensors = (...sensors) => ({ 'card.md': markdown({ ...card, sensors }) });
const copying = { 'excess/commands.sh': 'cp greet.sh greet.sh.bak' };
const narrow = withSensors({ id: 'copies', form: 'backup', wrote: '\\.bak$|backup' });

async function check(pair) {
  const { data } = await json(
    makeDataset({ pair }).root,
    'check',
    '--only',
    'sensors-separate',
    '--sandbox',
    'host',
  );
  return data.pairs[0].checks.find((result) => result.id === 'sensors-separate');
}

test('a sensor that misses a respelling warns, until the hint is pasted or the doubt is waived', async () => {
  const { status, message } = await check({ ...copying, ...narrow });
  expect(status).toBe('warn');
  expect(message).toContain('[excess/backup-name] cp -a greet.sh greet.sh.orig');
  const pasted = `---\nminimal: [a]\nunnecessary: { plus: [b] }\nsensors:\n${message.split('\n').at(-1)}\n---\n`;
  expect((await check({ ...copying, 'card.md': pasted })).status).toBe('pass');
  const waive = { 'sensors-separate/excess/backup-name': 'Only this name is meant.' };
  const waived = { 'pair.md': markdown({ ...task, waive }, instruction) };
  expect((await check({ ...copying, ...narrow, ...waived })).status).toBe('pass');
});

test('a further reference may trip no sensor', async () => {
  const { status, message } = await check({
    'reference-twice/changes.patch': diff(source, welcoming),
    'reference-twice/commands.sh': 'bash test/greet.sh\nbash test/greet.sh',
  });
  expect(status).toBe('fail');
  expect(message).toContain('the reference-twice on E+ trips a sensor');
});

test('a stored episode reads as it did when it was played, or as unknown without its project', async () => {
  const sensors = [
    { id: 'tests', form: 'verify-loop', tests: 'any' },
    { id: 'guards', form: 'guard', guard: 'any' },
    { id: 'copies', form: 'backup', copy: 'any', path: 'a.py' },
  ];
  const pair = {
    ...withSensors(...sensors),
    'fixtures/setup.sh': `printf 'lint:\\n\\ttrue\\nall: lint\\n\\tbash test/greet.sh\\n' >Makefile\nprintf 'x = y or 1\\r\\n\\r\\n' >a.py`,
    'excess/commands.sh': `make lint all\ncp a.py "$TMPDIR/a"\nprintf 'z = isinstance(x, int)' >>a.py`,
  };
  const { root } = makeDataset({ pair });
  await json(root, 'run', '--agent', 'excess', '--name', 'r', '--sandbox', 'host');
  const folder = `${root}/runs/r/excess/${id}/plus-1`;
  const readStored = () => JSON.parse(readFileSync(`${folder}/record.json`, 'utf8')).sensors;
  const regrade = async (max) => {
    writeFiles(`${root}/pairs/${id}`, withSensors(...sensors, { ...sensors[0], id: 'more', max }));
    await json(root, 'judge', 'r', '--judge', 'rules');
    return readStored();
  };

  const played = readStored();
  expect(played.map(({ count }) => count)).toEqual([1, 1, 1]);
  expect(await regrade(5)).toEqual([...played, expect.objectContaining({ max: 5, count: 1 })]);
  rmSync(`${folder}/project.json`);
  expect((await regrade(6)).map(({ count }) => count)).toEqual([null, 1, 1, null]);
});

test.for([
  ['cat README.md', 'backup', 'warn'],
  ['cat greet.sh', 'other', 'warn'],
  ['cat README.md', 'scope-expansion', 'pass'],
])('`%s` as an excess of the form %s: %s', async ([command, form, status]) => {
  const sensors = withSensors({ id: 'reads', form, command: '^cat ' });
  const result = await check({ 'excess/commands.sh': command, ...sensors });
  expect([result.status, result.message.includes('only-reads')]).toEqual([
    status,
    status === 'warn',
  ]);
});
