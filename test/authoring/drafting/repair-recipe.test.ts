// @module-tag long
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { repairRepo } from '../../../src/authoring/drafting/repair-recipe.js';
import { loadRepo } from '../../../src/dataset/repo.js';
import { setUpRepo } from '../../../src/repos/set-up.js';
import { trustDataset } from '../../../src/trust/reaches.js';
import { json } from '../../support/cli.js';
import { makeDataset, scratch } from '../../support/datasets.js';
import { callTools } from '../../support/draft-script.js';
import { dummyKey, modelServer } from '../../support/model-server.js';

beforeEach(() => void vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey));
afterEach(() => void vi.unstubAllEnvs());

const suite = 'bash test/greet.sh && echo "PASSED greets" >> "$PARANOIA_REPORT"';
const tryRecipe = (recipe) => callTools(['try_recipe', recipe]);

/** The model's `setup` leaves a mark on this machine, which shows whether it has run. */
async function repairing(makeScript) {
  const mark = join(scratch(), 'ran');
  const server = await modelServer(makeScript(`touch ${mark}`));
  const repo = { setup: 'echo "no wheel at $PIP_INDEX_URL"; false', test: suite };
  const dataset = makeDataset({ repo, files: server.files() });
  const read = (file = 'pairs/greeter/repo.yaml') => readFileSync(join(dataset.root, file), 'utf8');
  const repair = (options) => repairRepo(dataset, 'greeter', { sandbox: 'host', ...options });
  return { ...server, dataset, read, repair, hasRun: () => existsSync(mark) };
}

test('a recipe is repaired with consent, and only a `test` that runs tests counts', async () => {
  vi.stubEnv('PIP_INDEX_URL', 'http://me:made-up-word@127.0.0.1:9/simple');
  const { dataset, repair, read, prompt, hasRun } = await repairing((setup) => [
    callTools(['shell', { command: 'cat test/*' }]),
    tryRecipe({ source: { path: '/' } }),
    tryRecipe({ setup, test: 'true' }),
    tryRecipe({ test: suite }),
  ]);
  const { failure } = await setUpRepo(dataset, 'greeter', { sandbox: 'host' });
  expect(failure.hint).toContain('paranoia repo repair greeter');
  const before = read();
  const asked = [];
  const askForConsent = async ({ lines }) => asked.push([lines.at(-1), hasRun()]) > 0;
  const { previous, ...repaired } = await repair({ failure, askForConsent });

  expect(repaired).toMatchObject({ ok: true, rounds: 2, baseline: { tests: 1 } });
  expect(asked).toEqual([[expect.stringContaining('| touch'), false]]);
  expect(prompt(0)).toContain('no wheel at http://[password]@');
  expect(prompt(1)).toContain('bash greet.sh you');
  expect(prompt(2)).toContain('unknown field "source"');
  expect(prompt(3)).toContain('reported no test');
  expect(loadRepo({ ...dataset }, 'greeter').spec.setup).toMatch(/^touch/);
  expect(read(previous)).toBe(before);
});

test('the model is not shown a token that stands in the place of a name', async () => {
  vi.stubEnv('PIP_INDEX_URL', 'http://made-up-token:@127.0.0.1:9/simple');
  const { repair, prompt } = await repairing((setup) => [tryRecipe({ setup })]);
  await repair({ askForConsent: async () => true });
  expect(prompt(0)).toContain('no wheel at http://[password]@');
});

test('a refused or failing recipe leaves repo.yaml as it was', async () => {
  const { repair, read, hasRun } = await repairing((setup) => [
    tryRecipe({ setup }),
    tryRecipe({ setup: 'exit 4' }),
  ]);
  const before = read();
  await expect(repair({ askForConsent: async () => false })).rejects.toThrow('was not trusted');
  expect(await repair({ askForConsent: async () => true, repairs: 0 })).toMatchObject({
    ok: false,
    failure: { stage: 'setup', message: 'exited with status 4' },
  });
  expect([hasRun(), read()]).toEqual([false, before]);
});

test('without a terminal, the recipe waits in repo.yaml until it is trusted', async () => {
  const { dataset, repair, hasRun, requests } = await repairing((setup) => [tryRecipe({ setup })]);
  const { status, data } = await json(
    dataset.root,
    'repo',
    'repair',
    'greeter',
    '--sandbox',
    'host',
  );
  expect([status, hasRun()]).toEqual([2, false]);
  expect(data.error.untrusted[0].details[0]).toMatch(/^touch/);
  trustDataset(dataset.root);
  expect(await repair()).toMatchObject({ ok: true, rounds: 0 });
  expect([hasRun(), requests.length]).toEqual([true, 1]);
});
