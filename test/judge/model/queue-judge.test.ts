import { rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { git, makeRepository, scratch, source } from '../../support/datasets.js';
import {
  builtInJudgeConfig,
  judgeWithModel,
  playScriptedAgents,
  writeDatasetConfig,
} from '../../support/judging.js';
import { modelServer } from '../../support/model-server.js';
import { needs } from '../../support/needs.js';
import { startRedis } from '../../support/queue.js';

test('a source that cannot be packed leaves its episodes unjudged, as without a queue', async (context) => {
  await needs(context, 'redis');
  const clone = makeRepository(source);
  const repo = { source: { git: clone, commit: git(clone, 'rev-parse', 'HEAD').trim() } };
  const root = writeDatasetConfig(
    await playScriptedAgents({ repo }),
    builtInJudgeConfig(await modelServer([])),
  );
  rmSync(clone, { recursive: true });
  vi.stubEnv('PARANOIA_CACHE', scratch());

  const { url } = await startRedis();
  const { reason } = await judgeWithModel(root, { queue: url });
  expect(reason).toContain(clone);
  expect(reason).toBe((await judgeWithModel(root)).reason);
});
