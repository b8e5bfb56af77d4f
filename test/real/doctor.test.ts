import { expect, test, vi } from 'vitest';
import { openDataset, tryEntries } from '../../src/index.js';
import { withProvider } from '../support/agents.js';
import { scratch } from '../support/datasets.js';
import { writeDatasetConfig } from '../support/judging.js';
import { dummyKey, respond } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

test.for(['docker', 'bwrap'])(
  "with no repository, a CLI is tried in %s, and a judge's request has tools and the verdict's schema",
  { timeout: 400_000 },
  async (sandbox, context) => {
    await needs(context, sandbox);
    vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
    const working = await providerServer([{ say: 'OK' }]);
    const unknown = respond(404, '{"error":{"message":"The model does not exist"}}');
    const lacking = await providerServer([], { fault: () => unknown });
    const codex = { harness: 'codex', model: 'gpt-5.5', effort: 'low' };
    const root = writeDatasetConfig(scratch(), {
      judges: { j: withProvider(working, codex) },
      agents: { a: withProvider(lacking, codex) },
    });
    expect(await tryEntries(openDataset(root), { sandbox })).toEqual([
      { id: 'judges.j', status: 'ok', message: expect.stringContaining(`the ${sandbox} sandbox`) },
      { id: 'agents.a', status: 'fail', message: expect.stringContaining('Set agents.a.model') },
    ]);
    expect(working.requests).toHaveLength(1);
    expect(working.requests[0].raw).toMatch(/exec_command[^]*beyond_minimal/);
  },
);
