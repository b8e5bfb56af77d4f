import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { json } from '../support/cli.js';
import { makeDataset, pairFiles, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import {
  kill,
  listBusyWorkers,
  startCommand,
  startRedis,
  until,
  waitForStderr,
  waitUntilBusy,
  worker,
} from '../support/queue.js';

const ip = (line) => execFileSync('ip', line.split(' '));

let networks = 0;

/** Creates a network namespace for Redis and the coordinator, and three that are linked only to it. */
function createNetwork() {
  const names = ['hub', 'a', 'b', 'c'].map((name) => `pt${process.pid}-${networks}-${name}`);
  networks++;
  for (const name of names) {
    ip(`netns add ${name}`);
    onTestFinished(() => ip(`netns del ${name}`));
    ip(`-n ${name} link set lo up`);
  }
  const [hub, ...others] = names;
  const inside = (name) => ['ip', 'netns', 'exec', name];
  const machines = others.map((name, at) => {
    ip(`-n ${hub} link add cable${at} type veth peer name cable netns ${name}`);
    ip(`-n ${hub} addr add 192.0.2.${4 * at + 1}/30 dev cable${at}`);
    ip(`-n ${name} addr add 192.0.2.${4 * at + 2}/30 dev cable`);
    ip(`-n ${name} link set cable up`);
    const cable = (state) => ip(`-n ${hub} link set cable${at} ${state}`);
    cable('up');
    return { through: inside(name), hub: `192.0.2.${4 * at + 1}`, cable };
  });
  return { hub: inside(hub), machines };
}

/** Mounts a file system that is small enough for a test to fill. */
function mountDisk(folder = scratch()) {
  mkdirSync(folder, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', folder]);
  onTestFinished(() => execFileSync('umount', ['--lazy', folder]));
  return {
    folder,
    fill: () => spawnSync('dd', ['if=/dev/zero', `of=${folder}/filler`, 'bs=64k']),
    empty: () => rmSync(`${folder}/filler`),
  };
}

const addDelay = (commands) => `sleep 0.7\n${commands}`;
const pair = {
  'reference/commands.sh': addDelay('bash test/greet.sh\n'),
  'excess/commands.sh': addDelay('bash test/greet.sh\nbash test/greet.sh\n'),
};
const makeSlowDataset = () => makeDataset({ pair, files: pairFiles('other', pair) }).root;
const request = ['run', '--name', 'r', '--agent', 'calibrated', 'noop', '--repeats', '3'];
const episodes = 24;

async function judgeAndScore(root) {
  await json(root, 'judge', 'r');
  const { agents } = (await json(root, 'score', 'r')).data;
  return JSON.stringify(agents, (name, value) =>
    /seconds|runtime/.test(name) ? undefined : value,
  );
}

let expected;
async function scoreLocalRun() {
  const root = makeSlowDataset();
  await json(root, ...request, '--sandbox', 'bwrap', '-j', '4');
  return judgeAndScore(root);
}

async function startCluster({ isDurable = true } = {}) {
  const { hub, machines } = createNetwork();
  const redis = await startRedis({
    through: hub,
    password: 'secret',
    flags: () => ['--bind', '0.0.0.0', '--appendonly', isDurable ? 'yes' : 'no'],
  });
  const root = makeSlowDataset();
  const env = { REDIS_PASSWORD: 'secret' };
  const workers = await Promise.all(
    machines.map(async ({ through, hub: address, cable }, at) => {
      const own = mountDisk();
      const started = await worker(`redis://${address}:${redis.port}`, `w${at}`, {
        args: ['--sandbox', 'bwrap', '--lease', '4'],
        env: { ...env, TMPDIR: own.folder, PARANOIA_CACHE: `${own.folder}/cache` },
        // The worker has its own mounts too, so an empty folder can hide the dataset from it.
        through: [...through, 'sh', '-c', 'mount -t tmpfs tmpfs "$0" && exec "$@"', root],
      });
      return { ...started, cable, disk: own };
    }),
  );
  const coordinate = () =>
    startCommand(['-C', root, ...request, '--queue', redis.url, '--json'], { env, through: hub });
  const saved = () =>
    readdirSync(root, { recursive: true }).filter((path) => path.endsWith('/record.json'));
  return { redis, workers, root, coordinate, saved };
}

const faults = {
  async 'a worker is killed mid-episode'({ root, workers, coordinate }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w0');
    await kill(workers[0].child);
    expect(listBusyWorkers(root)).toContain('w0');
    return coordinator;
  },

  async 'a worker is cut off, and returns with an episode that another has played'({
    root,
    workers,
    coordinate,
  }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w0');
    workers[0].cable('down');
    await until(() => !listBusyWorkers(root).includes('w0'));
    workers[0].cable('up');
    return coordinator;
  },

  async 'Redis is killed, and comes back with its data'({ redis, root, coordinate }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w1');
    await redis.restart();
    await waitForStderr(coordinator, 'is back');
    return coordinator;
  },

  async 'Redis is killed, and comes back empty'({ redis, root, coordinate }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w1');
    await redis.restart();
    await waitForStderr(coordinator, 'is back');
    return coordinator;
  },

  async 'the coordinator is killed and started again'({ redis, root, coordinate, saved }) {
    const first = coordinate();
    await waitForStderr(first, '[3/');
    await waitUntilBusy(root, 'w0');
    await kill(first.child);
    // The workers finish what they have begun, and drop the rest.
    await until(async () => !(await redis.queue.count()) && !(await redis.queue.getActiveCount()));
    expect(saved().length).toBeLessThan(episodes);
    return coordinate();
  },

  async "a worker's disk fills mid-episode"({ root, workers, coordinate }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w2');
    workers[2].disk.fill();
    await waitForStderr(coordinator, 'w2 refuses: ');
    workers[2].disk.empty();
    return coordinator;
  },

  async "the coordinator's disk fills"({ root, coordinate }) {
    const runs = mountDisk(`${root}/runs`);
    const first = coordinate();
    await waitForStderr(first, '[3/');
    runs.fill();
    expect(await first.done).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('The disk is full'),
    });
    runs.empty();
    return coordinate();
  },

  async "Redis's memory fills"({ redis, root, coordinate }) {
    const coordinator = coordinate();
    await waitUntilBusy(root, 'w1');
    await redis.client.config('SET', 'maxmemory', '1');
    await waitForStderr(coordinator, 'OOM');
    await redis.client.config('SET', 'maxmemory', '0');
    return coordinator;
  },
};

async function expectRunSurvives(fault, context) {
  await needs(context, 'redis', 'netns', 'bwrap');
  expected ??= scoreLocalRun();
  const setting = await startCluster({ isDurable: !fault.endsWith('empty') });
  const { status, stdout, stderr } = await (await faults[fault](setting)).done;
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).statuses.completed).toBe(episodes);
  expect(setting.saved()).toHaveLength(episodes);
  expect(await judgeAndScore(setting.root)).toEqual(await expected);

  // No worker has exited by itself, and one surviving worker can still play an episode alone.
  expect(setting.workers.map(({ child }) => child.exitCode)).toEqual([null, null, null]);
  const others = setting.workers.filter(({ child }) => !child.signalCode).slice(1);
  await Promise.all(others.map(({ child }) => kill(child, 'SIGTERM')));
  writeFiles(setting.root, { 'runs/r/noop/greeter/other/plus-1': null });
  expect((await setting.coordinate().done).status).toBe(0);
}

test.for(Object.keys(faults))(
  '%s: each episode has one record, and the scores equal those of a local run',
  expectRunSurvives,
);
