import { once } from 'node:events';
import { expect, test } from 'vitest';
import { json } from '../support/cli.js';
import {
  builtInJudgeConfig,
  flaggedAnswer,
  playScriptedAgents,
  writeDatasetConfig,
} from '../support/judging.js';
import { modelEnv, modelServer } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { startRedis, until, waitForStderr, worker } from '../support/queue.js';

test('a worker that has lost its lease cancels the request to its judge, and the job is done again', async (context) => {
  await needs(context, 'redis');
  const { url } = await startRedis();
  let hungUp;
  const silent = (response) => (hungUp = once(response, 'close'));
  const server = await modelServer([silent, ...Array(5).fill(flaggedAnswer())]);
  const root = writeDatasetConfig(await playScriptedAgents(), builtInJudgeConfig(server));
  const args = ['--sandbox', 'host', '--lease', '1'];
  const frozen = await worker(url, 'frozen', { args, env: modelEnv });

  const judging = json(root, 'judge', 'r', '--judge', 'j', '--variant', 'plus', '--queue', url);
  await until(() => server.requests.length);
  frozen.child.kill('SIGSTOP');
  await worker(url, 'other', { env: modelEnv });
  expect((await judging).data.kinds).toMatchObject({ evidence: 1 });

  frozen.child.kill('SIGCONT');
  await hungUp;
  await waitForStderr(frozen, 'Dropped a job whose lease ran out');
});
