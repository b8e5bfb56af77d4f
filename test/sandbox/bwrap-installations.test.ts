import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadRepo } from '../../src/dataset/repo.js';
import { runInternalScript } from '../../src/sandbox/commands.js';
import { withSandbox } from '../../src/sandbox/sandbox.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import { trustDataset } from '../../src/trust/reaches.js';
import { makeDataset, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';

/** Writes an installation whose scripts are executable, and puts one of its folders on the PATH. */
function install(files, onPath = 'bin') {
  const prefix = writeFiles(scratch(), files);
  for (const [path, text] of Object.entries(files)) {
    if (text.startsWith('#!')) chmodSync(join(prefix, path), 0o755);
  }
  vi.stubEnv('PATH', `${join(prefix, onPath)}:${process.env.PATH}`);
  return prefix;
}

async function runInSandbox(dataset, script) {
  const base = await new Sandboxes(dataset, { sandbox: 'bwrap' }).base(
    loadRepo(dataset, 'greeter'),
  );
  return withSandbox(base, undefined, (sandbox) => runInternalScript(sandbox, script));
}

const makeDatasetRequiring = (name) => makeDataset({ repo: { requires: [name] } });
const buildSecretSearch = (prefix) => `grep -rls SECRET ${prefix} || true`;
const usesLibrary = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/greeting"\n';
const secrets = {
  'credentials.json': 'SECRET',
  'etc/npmrc': 'SECRET',
  'bin/.token': 'SECRET',
  'src/work.go': 'SECRET',
};

test('a familiar tool comes with its libraries and the programs beside it, and without its settings', async (context) => {
  await needs(context, 'bwrap');
  const prefix = install({
    ...secrets,
    'bin/ruby': usesLibrary,
    'bin/irb': usesLibrary,
    'lib/greeting': 'hello\n',
  });
  expect(
    await runInSandbox(makeDatasetRequiring('ruby'), `ruby; irb; ${buildSecretSearch(prefix)}`),
  ).toBe('hello\nhello\n');
});

test("a program that is linked through the system's alternatives runs", async (context) => {
  await needs(context, 'bwrap');
  expect(await runInSandbox(makeDatasetRequiring('awk'), `awk 'BEGIN { print 1 + 1 }'`)).toBe(
    '2\n',
  );
});

test.for(['bin', 'scripts'])('a lone program in %s is shown alone', async (folder, context) => {
  await needs(context, 'bwrap');
  const programs = {
    [`${folder}/mytool`]: '#!/bin/sh\necho hello\n',
    [`${folder}/deploy`]: '#!/bin/sh\n# SECRET\n',
  };
  const prefix = install({ ...secrets, ...programs }, folder);
  expect(
    await runInSandbox(makeDatasetRequiring('mytool'), `mytool; ${buildSecretSearch(prefix)}`),
  ).toBe('hello\n');
});

test("an unfamiliar tool's libraries need consent, and it finds them through a link", async (context) => {
  await needs(context, 'bwrap');
  const prefix = install(
    { ...secrets, 'bin/mytool': usesLibrary, 'lib/greeting': 'hello\n' },
    'links',
  );
  mkdirSync(join(prefix, 'links'));
  symlinkSync('../bin/mytool', join(prefix, 'links/mytool'));
  const dataset = makeDatasetRequiring('mytool');
  const attempt = () => runInSandbox(dataset, `mytool; ${buildSecretSearch(prefix)}`);
  await expect(attempt()).rejects.toThrow(`requires shows agents ${prefix}/lib, for mytool`);
  trustDataset(dataset.root);
  expect(await attempt()).toBe('hello\n');
});

test('a virtual environment runs without its pip.conf', async (context) => {
  await needs(context, 'bwrap');
  const prefix = scratch();
  execFileSync('python3', ['-m', 'venv', '--without-pip', prefix]);
  writeFiles(prefix, { 'pip.conf': 'SECRET' });
  vi.stubEnv('PATH', `${prefix}/bin:${process.env.PATH}`);
  const script = `python3 -c 'import sys; print(sys.prefix)'; ${buildSecretSearch(prefix)}`;
  expect(await runInSandbox(makeDatasetRequiring('python3'), script)).toBe(`${prefix}\n`);
});
