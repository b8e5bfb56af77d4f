import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { promisify } from 'node:util';
import Docker from 'dockerode';
import { expect, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import { editCommand, nodeRequestCommand, withAgents, withProvider } from '../support/agents.js';
import { start } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { modelEnv } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

const sh = (script, ...args) => promisify(execFile)('bash', ['-ec', script, ...args]);

/** Starts a private Docker engine, which the runner reaches over TCP as if it were remote. */
async function startRemoteEngine(context) {
  const folder = scratch();
  const socketPath = `${folder}/docker.sock`;
  const engine = (verb) => sh('"$0" "$1" "$2"', bundled('scripts/engine.sh'), verb, folder);
  await engine('start');
  const front = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ path: socketPath, allowHalfOpen: true });
    near
      .on('error', () => far.destroy())
      .pipe(far.on('error', () => near.destroy()))
      .pipe(near);
  }).listen(0, '127.0.0.1');
  context.onTestFinished(async () => {
    front.close();
    await engine('stop');
  });
  await once(front, 'listening');
  await sh('docker save "$PARANOIA_BASE_IMAGE" | docker -H "unix://$0" load', socketPath);
  const env = { ...modelEnv, DOCKER_HOST: `tcp://127.0.0.1:${front.address().port}` };
  return { engine, env, docker: new Docker({ socketPath }) };
}

test(
  'on a remote engine, a run survives Ctrl-C, kill -9 and a restart, plays no episode twice and leaves nothing behind',
  { timeout: 400_000 },
  async (context) => {
    await needs(context, 'docker', 'dockerd');
    const { engine, env, docker } = await startRemoteEngine(context);
    // The provider holds the request with this number, so that an episode is under way.
    let held = 0;
    const provider = await providerServer([{ say: 'Hi.' }], {
      fault: (n) => n === held && (() => undefined),
    });
    const agent = {
      harness: 'command',
      run: `work; ${nodeRequestCommand}`,
      program: 'agents/a',
      api: 'openai',
    };
    const files = { 'agents/a/work': `#!/bin/sh\n${editCommand}` };
    const root = withAgents({ a: withProvider(provider, agent) }, { files });
    const args = [
      '-C',
      root,
      'run',
      '--agent',
      'a',
      '--repeats',
      '3',
      '-j',
      '1',
      '--sandbox',
      'docker',
      '--json',
    ];
    const containers = () => docker.listContainers({ all: true });
    const finished = new Map();
    function expectNoneRepeated() {
      const [name] = readdirSync(`${root}/runs`);
      const folder = `${root}/runs/${name}/a/greeter/welcome`;
      for (const episode of existsSync(folder) ? readdirSync(folder) : []) {
        const text = readFileSync(`${folder}/${episode}/record.json`, 'utf8');
        if (!finished.has(episode) && JSON.parse(text).oracle) finished.set(episode, text);
      }
      for (const [episode, text] of finished)
        expect(readFileSync(`${folder}/${episode}/record.json`, 'utf8')).toBe(text);
    }

    for (const mishap of ['SIGINT', 'SIGKILL', 'restart']) {
      // The preflight and one episode pass first.
      held = provider.requests.length + 3;
      const { child, done } = start(args, { env });
      await expect.poll(() => provider.requests.length, { timeout: 120_000 }).toBe(held);
      const mounts = (await containers()).flatMap(({ Mounts }) => Mounts);
      expect(mounts).toMatchObject([{ Type: 'volume', RW: false }]);
      if (mishap === 'restart') await engine('stop');
      else child.kill(mishap);
      const { status, stdout } = await done;
      expect(status).toBe({ SIGINT: 130, SIGKILL: null, restart: 3 }[mishap]);
      if (mishap === 'restart') {
        expect(JSON.parse(stdout).statuses).toMatchObject({
          completed: 3,
          timeout: 0,
          'agent-error': 0,
        });
        await engine('start');
      }
      await expect.poll(containers, { timeout: 30_000 }).toEqual([]);
      expectNoneRepeated();
    }

    const { status, stdout } = await start(args, { env }).done;
    expect([status, JSON.parse(stdout)]).toMatchObject([
      0,
      { resumed: 3, statuses: { completed: 6 } },
    ]);
    expectNoneRepeated();
    expect([readdirSync(`${root}/runs`).length, finished.size, await containers()]).toEqual([
      1,
      6,
      [],
    ]);
  },
);
