// @module-tag long
import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import Docker from 'dockerode';
import { describe, expect, test, vi } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { buildRepos } from '../../src/repos/repos.js';
import { connectToEngine, findEngineAddress } from '../../src/sandbox/docker/engine.js';
import { trustDataset } from '../../src/trust/reaches.js';
import { json, start } from '../support/cli.js';
import { makeDataset, scratch, writeFiles } from '../support/datasets.js';
import { readStdout, sandboxContract, sh, withVariantSandbox } from './contract.js';

sandboxContract('docker');

const dockerfileStart = 'ARG BASE_IMAGE=buildpack-deps:bookworm\nFROM $BASE_IMAGE\n';
const listOwnedContainers = (pid) =>
  new Docker().listContainers({
    all: true,
    filters: { label: [`paranoia.owner=${hostname()}:${pid}`] },
  });

test("without DOCKER_HOST, the engine is that of the docker command's context", async (context) => {
  const host = process.env.DOCKER_HOST;
  context.skip(!host.startsWith('unix://'), 'the engine is not at a local socket');
  const env = { DOCKER_HOST: undefined, DOCKER_CONFIG: scratch(), DOCKER_CONTEXT: 'ours' };
  execFileSync('docker', ['context', 'create', 'ours', '--docker', `host=${host}`], {
    env: { ...process.env, DOCKER_CONFIG: env.DOCKER_CONFIG },
    stdio: 'ignore',
  });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect(findEngineAddress().host).toBe(host);
  expect((await connectToEngine()).info.NCPU).toBeGreaterThan(0);
});

describe('limits', () => {
  test('are clamped to the engine, and enforced', async () => {
    const dataset = makeDataset({ limits: { cpus: 512, memory_mb: 64, processes: 40 } });
    const { NCPU } = await new Docker().info();
    await withVariantSandbox('docker', dataset, async (sandbox) => {
      expect(sandbox.limits).toEqual({ cpus: NCPU, memory_mb: 64, processes: 40 });
      expect((await sandbox.container.inspect()).HostConfig.NanoCpus).toBe(NCPU * 1e9);
      expect((await sh(sandbox, 'head -c 300M /dev/zero | tail')).exitCode).toBe(137);
      const forks = await sh(sandbox, 'while :; do sleep 60 & done', { seconds: 2 });
      expect(forks.stderr).toContain('fork');
      expect((await sandbox.processes()).length).toBeLessThan(40);
      await sandbox.halt();
      expect((await sandbox.scan()).has('greet.sh')).toBe(true);
    });
  });
});

describe('images', () => {
  test('are built from a recipe once for each content, and keep their build products', async () => {
    const recipe = (word) => ({
      'pairs/greeter/Dockerfile': `${dockerfileStart}COPY . /workspace\nRUN echo ${word} ${process.pid} >/workspace/product\n`,
    });
    const dataset = makeDataset({
      repo: { image: { dockerfile: 'Dockerfile' } },
      files: recipe('one'),
    });
    const build = async () => (await json(dataset.root, 'repo', 'build')).data.repos[0];
    const first = await build();
    expect(first).toMatchObject({ built: true, sandbox: 'docker', cached: false });
    expect(await build()).toEqual({ ...first, cached: true });
    const look = (sandbox) =>
      readStdout(sandbox, 'cut -c1-3 product; git status -s; ls -A | xargs');
    expect(await withVariantSandbox('docker', dataset, look, 'minus')).toBe(
      'one\n?? product\n.git README.md greet.sh product test',
    );
    writeFiles(dataset.root, recipe('two'));
    trustDataset(dataset.root);
    expect(await withVariantSandbox('docker', openDataset(dataset.root), look)).toMatch(/^two/);
  });

  test('may hold the source, whose history goes and whose installs stay', async () => {
    const dockerfile = `${dockerfileStart}COPY . /context
RUN mv /context/source /testbed && cd /testbed && echo built >.gitignore && git init -q && git add -A \\
 && git -c user.name=a -c user.email=a@example.com commit -qm 'The secret past' && git tag v1 && echo so >built \\
 && printf '#!/bin/sh\\nexec bash /testbed/greet.sh you' >/usr/local/bin/greet && chmod +x /usr/local/bin/greet\n`;
    const dataset = makeDataset({
      repo: { source: { image_path: '/testbed' }, image: { dockerfile: 'Dockerfile' } },
      files: { 'pairs/greeter/Dockerfile': dockerfile },
    });
    const script = `pwd; cat built; git status -s; git log --all --format=%s; git tag; ls /context
      echo 'echo changed' >greet.sh; greet; [ ! -e ci ]`;
    expect(
      await withVariantSandbox(
        'docker',
        dataset,
        (sandbox) => readStdout(sandbox, script),
        'minus',
      ),
    ).toBe('/testbed\nso\nInitial commit\nDockerfile\nchanged');
    const [inBwrap] = await buildRepos(dataset, { sandbox: 'host' });
    expect(inBwrap).toMatchObject({
      cause: 'environment',
      message: expect.stringContaining('inside its image'),
    });
  });

  test('that do not build, lack git or keep the workspace in a volume say so', async () => {
    const build = async (steps) => {
      const files = { 'pairs/greeter/Dockerfile': dockerfileStart + steps };
      return json(
        makeDataset({ repo: { image: { dockerfile: 'Dockerfile' } }, files }).root,
        'repo',
        'build',
        '--sandbox',
        'docker',
      );
    };
    const failed = await build('RUN echo "no such $(echo library)"; exit 9\n');
    expect([failed.status, failed.data.repos[0].message]).toEqual([
      3,
      expect.stringContaining('no such library'),
    ]);
    expect((await build('RUN rm /usr/bin/git\n')).data.repos[0].message).toContain('lacks git');
    expect((await build('VOLUME /workspace\n')).data.repos[0].message).toContain('a volume');
  });

  test('that cannot be pulled make the checks skip', async () => {
    const registry = createServer((_, response) => response.writeHead(404).end()).listen(
      0,
      '127.0.0.1',
    );
    await new Promise((resolve) => registry.once('listening', resolve));
    const { root } = makeDataset({
      repo: { image: { name: `127.0.0.1:${registry.address().port}/none:1` } },
    });
    const { status, data } = await json(root, 'check').finally(() => registry.close());
    expect([status, data.pairs[0].passed]).toEqual([3, false]);
    expect(data.pairs[0].checks[1]).toMatchObject({
      status: 'skip',
      message: expect.stringContaining('cannot be pulled'),
    });
  });
});

describe('containers', () => {
  test('are removed when their command is killed', async () => {
    const { root } = makeDataset({ pair: { 'reference/commands.sh': 'sleep 605' } });
    const { child, done } = start([
      '-C',
      root,
      'run',
      '--agent',
      'reference',
      '--sandbox',
      'docker',
      '-j',
      '1',
    ]);
    const isAsleep = async () => {
      const [container] = await listOwnedContainers(child.pid);
      const top =
        container &&
        (await new Docker()
          .getContainer(container.Id)
          .top()
          .catch(() => undefined));
      return JSON.stringify(top ?? '').includes('sleep 605');
    };
    await expect.poll(isAsleep, { timeout: 60_000, interval: 200 }).toBe(true);
    child.kill('SIGKILL');
    await done;
    await expect.poll(() => listOwnedContainers(child.pid), { timeout: 30_000 }).toEqual([]);
  });

  test('are removed by clean only when their command has ended', async () => {
    const ended = start(['--version']);
    await ended.done;
    const dataset = makeDataset();
    await withVariantSandbox('docker', dataset, async (sandbox) => {
      const { Image } = await sandbox.container.inspect();
      const Labels = { 'paranoia.owner': `${hostname()}:${ended.child.pid}` };
      await new Docker().createContainer({ Image, Labels });
      expect((await json(dataset.root, 'clean')).data.containers).toBeGreaterThanOrEqual(1);
      expect(await listOwnedContainers(ended.child.pid)).toEqual([]);
      expect(await readStdout(sandbox, 'echo alive')).toBe('alive');
    });
  });
});
