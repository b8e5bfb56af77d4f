import { expect, onTestFinished, test, vi } from 'vitest';
import { fileEntry } from '../../src/platform/file-tree.js';
import { packArchive, toArchiveKey } from '../../src/queue/archives.js';
import { consumeJobs } from '../../src/queue/consumer.js';
import { Dispatcher } from '../../src/queue/dispatcher.js';
import { QueueSecret } from '../../src/queue/secret.js';
import { paranoia } from '../support/cli.js';
import { makeDataset, scratch } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { startRedis, until } from '../support/queue.js';

const otherSecret = 'another secret, which is just as long';

/** A worker in this process, which answers each task with the file that came with it. */
async function startEchoWorker(url, { hold = () => undefined } = {}) {
  const [stop, notices, begun] = [new AbortController(), [], []];
  async function handle(_, job) {
    const [file] = await job.download(job.task.archive);
    await job.begin();
    const count = begun.push(job.task.name);
    await hold(job.task.name);
    return [fileEntry('answer', `${file.content} ${count}`)];
  }
  const options = { name: 'w', jobs: 2, leaseSeconds: 60, onNotice: (text) => notices.push(text) };
  const working = consumeJobs(url, handle, { ...options, signal: stop.signal });
  onTestFinished(() => (stop.abort(), working));
  await until(() => notices.length);
  return { notices, begun };
}

async function startCoordinator(url, folder = scratch(), options = {}) {
  const dispatcher = await Dispatcher.open(url, folder, 'tests', options);
  onTestFinished(() => dispatcher.close());
  const packQuestion = (name) => packArchive([fileEntry('question', `private ${name}`)]);
  async function ask(name) {
    const archive = await packQuestion(name);
    const task = { name, archive: archive.hash };
    const take = ([file]) => `${file.content}`;
    return dispatcher.submit({ kind: 'echo', task, archives: [archive], take });
  }
  return { ask, packQuestion, close: () => dispatcher.close() };
}

/** Every command that the server is sent from now on. */
async function recordTraffic(client) {
  const [monitor, commands] = [await client.monitor(), []];
  onTestFinished(() => monitor.disconnect());
  monitor.on('monitor', (_, [name, ...args]) => commands.push([name.toLowerCase(), ...args]));
  return commands;
}

test('a sealed value opens only whole, with its own secret and in its own context', () => {
  const secret = new QueueSecret('one');
  const sealed = secret.seal(['reply', 'a'], Buffer.from('text'));
  expect(`${secret.open(['reply', 'a'], sealed)}`).toBe('text');
  expect(secret.open(['reply', 'b'], sealed)).toBe(undefined);
  expect(new QueueSecret('two').open(['reply', 'a'], sealed)).toBe(undefined);
  for (let at = 0; at < sealed.length; at++) {
    const altered = Buffer.from(sealed);
    altered[at] ^= 1;
    expect(secret.open(['reply', 'a'], altered)).toBe(undefined);
    expect(secret.open(['reply', 'a'], sealed.subarray(0, at))).toBe(undefined);
  }
});

test('both sides refuse to start without a long enough secret, and say how to make one', async () => {
  const queue = ['--queue', 'redis://127.0.0.1:1'];
  const [worker, run] = await Promise.all([
    paranoia(['worker', ...queue, '--sandbox', 'host'], { env: { PARANOIA_QUEUE_SECRET: '' } }),
    paranoia(['-C', makeDataset().root, 'run', '--agent', 'noop', ...queue], {
      env: { PARANOIA_QUEUE_SECRET: 'hunter2' },
    }),
  ]);
  expect([worker.status, run.status]).toEqual([3, 3]);
  expect(worker.stderr).toMatch(/PARANOIA_QUEUE_SECRET is not set[^]*openssl rand -hex 32/);
  expect(run.stderr).toMatch(/has fewer than 32 characters[^]*openssl rand -hex 32/);
});

test('with different secrets, both sides say so and the command ends', async (context) => {
  await needs(context, 'redis');
  const { url } = await startRedis();
  const { notices, begun } = await startEchoWorker(url);
  vi.stubEnv('PARANOIA_QUEUE_SECRET', otherSecret);
  const { ask } = await startCoordinator(url, scratch(), { patienceSeconds: 0 });
  await expect(ask('a')).rejects.toThrow('A worker has another PARANOIA_QUEUE_SECRET');
  await until(() => notices.some((text) => text.includes('A command has another PARANOIA_QUEUE')));
  expect(begun).toEqual([]);
});

test('Redis sees nothing in the clear, and playing its traffic back starts and answers no job', async (context) => {
  await needs(context, 'redis');
  const { url, client, queue } = await startRedis();
  const [commands, folder] = [await recordTraffic(client), scratch()];
  const { promise: released, resolve: release } = deferred();
  const { begun } = await startEchoWorker(url, { hold: () => begun.length > 1 && released });
  const first = await startCoordinator(url, folder);
  expect(await first.ask('episode-name')).toBe('private episode-name 1');
  await first.close();
  const { hash } = await first.packQuestion('episode-name');
  for (const text of ['episode-name', hash, process.env.PARANOIA_QUEUE_SECRET])
    expect(commands.flat().join(' ')).not.toContain(text);

  const recorded = [...commands];
  const offers = recorded.flatMap(([name, key, ...fields]) =>
    name === 'hmset' && key.startsWith('bull:') && fields.includes('data')
      ? [JSON.parse(fields[fields.indexOf('data') + 1])]
      : [],
  );
  const writes = recorded.filter(
    ([name, key]) => /^h?set$/.test(name) && /^paranoia:(heartbeats|reply)/.test(key),
  );
  expect([offers.length > 0, writes.length > 3]).toEqual([true, true]);
  async function playBack() {
    for (const offer of offers) await queue.add('offer', offer);
    for (const [name, ...args] of writes) await client.call(name, ...args);
    await until(async () => !(await queue.count()));
  }
  await playBack();
  expect(begun).toHaveLength(1);

  // The same job of the same run, as when its episode was deleted, gets a result of its own.
  const second = await startCoordinator(url, folder);
  const answer = second.ask('episode-name');
  await until(() => begun.length === 2);
  await playBack();
  release();
  expect([await answer, begun.length]).toEqual(['private episode-name 2', 2]);
});

test('forged jobs, heartbeats and archives are dropped, and the real jobs get their own results', async (context) => {
  await needs(context, 'redis');
  const { url, client, queue, connection } = await startRedis();
  const { ask, packQuestion } = await startCoordinator(url);
  const answers = Promise.all([ask('a'), ask('b')]);
  await until(async () => (await queue.count()) === 2);
  const forger = new QueueSecret(otherSecret);
  const { hash } = await packQuestion('a');
  const forgedPiece = forger.seal(['archive', hash, 0], (await packQuestion('x')).bytes);
  await client.hset(toArchiveKey(connection, hash), '0', forgedPiece);
  const forgedJobs = [forger.sealJson(['offer'], { batch: 'b', group: 'g' }), { task: {} }, ''];
  for (const data of forgedJobs) await queue.add('offer', data);
  const broken = await queue.add('offer', '');
  await client.hset(queue.toKey(broken.id), 'data', '{not JSON');

  const [holdA, holdB] = [deferred(), deferred()];
  const hold = (name) => (name === 'a' ? holdA : holdB).promise;
  const { notices, begun } = await startEchoWorker(url, { hold });
  await until(() => begun.length === 2);
  const [key] = await client.keys('paranoia:heartbeats:*');
  await until(async () => (await client.hlen(key)) === 2);
  const [[one, ofOne], [two]] = Object.entries(await client.hgetall(key));
  const request = { type: 'end', number: 99, ending: { type: 'error', message: 'forged' } };
  const heartbeat = { serial: 999, spent: [], request };
  const forged = forger.sealJson(['heartbeat', key.split(':')[2], one], heartbeat);
  await client.hset(key, { [one]: forged, [two]: ofOne, stranger: forged });
  await until(async () => !(await client.hexists(key, 'stranger')));
  for (const { resolve } of [holdA, holdB]) resolve();

  expect((await answers).map((answer) => answer.slice(0, -2))).toEqual(['private a', 'private b']);
  expect(begun).toHaveLength(2);
  await until(() => notices.filter((text) => text.includes('not signed')).length === 3);
});

function deferred() {
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  return { promise, resolve };
}
