import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import { listLiveClaims, withLock, withLockSync } from '../../src/platform/lock.js';
import { thisProcess } from '../../src/platform/process-identity.js';
import { scratch } from '../support/datasets.js';

const library = `${scratch()}/lock.cjs`;
buildSync({
  entryPoints: [bundled('src/platform/lock.ts')],
  outfile: library,
  bundle: true,
  platform: 'node',
});

function inAnotherProcess(script) {
  const prelude = `const fs = require('fs'), { withLockSync } = require('${library}');`;
  const child = spawn(process.execPath, ['-e', prelude + script]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

const take = (folder) => withLock(folder, async () => 'taken', { refuse: { name: 'the run r' } });

test('processes that change one file at the same time lose no change', async () => {
  const folder = scratch();
  const file = `${folder}/count`;
  writeFileSync(file, '0');
  const add = `fs.writeFileSync('${file}', String(Number(fs.readFileSync('${file}')) + 1))`;
  const script = `for (let n = 0; n < 100; n++) withLockSync('${folder}/lock', () => ${add});`;
  const exits = Array.from({ length: 4 }, () => once(inAnotherProcess(script), 'exit'));
  expect((await Promise.all(exits)).map(([status]) => status)).toEqual([0, 0, 0, 0]);
  expect(readFileSync(file, 'utf8')).toBe('400');
  expect(existsSync(`${folder}/lock`)).toBe(false);
});

test.skipIf(process.platform !== 'linux')(
  'a holder whose event loop is blocked keeps the lock, and a killed one loses it at once',
  async () => {
    const folder = scratch();
    const block = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)';
    const holder = inAnotherProcess(
      `withLockSync('${folder}', () => { fs.writeSync(1, 'held'); ${block} });`,
    );
    await once(holder.stdout, 'data');
    utimesSync(listLiveClaims(folder)[0].file, 0, 0);
    await expect(take(folder)).rejects.toThrow(`the run r is in use by process ${holder.pid}`);

    utimesSync(listLiveClaims(folder)[0].file, new Date(), new Date());
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    expect(await take(folder)).toBe('taken');
  },
);

test("another machine's claim holds until it expires, and a reused process id holds nothing", async () => {
  const folder = scratch();
  const { pid, started, namespace, host } = thisProcess;
  writeFileSync(`${folder}/.lock-${pid}-${started + 1}-${namespace}-aa-${host}`, '');
  if (started) expect(listLiveClaims(folder)).toEqual([]);
  for (const machine of [`${namespace}-aa-elsewhere`, `${namespace + 1}-aa-${host}`]) {
    const other = scratch();
    const file = `${other}/.lock-4194304-1-${machine}`;
    writeFileSync(file, '');
    await expect(take(other)).rejects.toThrow('in use by process 4194304');
    utimesSync(file, 0, 0);
    expect(await take(other)).toBe('taken');
  }
});

test('waiters in one process take turns, and a synchronous holder may lock again', async () => {
  const folder = scratch();
  const inside = { now: 0, most: 0, visits: 0 };
  const visit = () =>
    withLock(folder, async () => {
      inside.most = Math.max(inside.most, ++inside.now);
      await new Promise((resolve) => setTimeout(resolve, 5));
      inside.now--;
      inside.visits++;
    });
  await Promise.all(Array.from({ length: 8 }, visit));
  expect(inside).toEqual({ now: 0, most: 1, visits: 8 });
  expect(withLockSync(folder, () => withLockSync(folder, () => readdirSync(folder)))).toHaveLength(
    1,
  );
});
