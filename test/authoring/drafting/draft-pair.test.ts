// @module-tag long
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { draftPair } from '../../../src/authoring/drafting/draft-pair.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { json } from '../../support/cli.js';
import { makeDataset, task } from '../../support/datasets.js';
import { draftScript, proposal, reading } from '../../support/draft-script.js';
import { dummyKey, modelServer, respond } from '../../support/model-server.js';

beforeEach(() => void vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey));
afterEach(() => void vi.unstubAllEnvs());

const { situation } = task;
const mismatched = {
  ...proposal,
  reference: { edits: [{ path: 'greet.sh', find: 'Hi', replace: 'Howdy' }], reply: 'Done.' },
};

async function drafting(script, repo = {}) {
  const server = await modelServer(script);
  const dataset = makeDataset({ repo, files: server.files() });
  const draft = (options = {}) =>
    draftPair(dataset, { repo: 'greeter', situation, sandbox: 'host', ...options });
  const command = (...args) =>
    json(dataset.root, 'pair', 'draft', 'greeter', '--situation', situation, ...args);
  const path = (file) => join(dataset.root, 'pairs/greeter', file);
  return { ...server, dataset, draft, command, path };
}

test('the command drafts a passing pair, and says who and what wrote it', async () => {
  const { command, dataset, prompt, endpoint } = await drafting(draftScript);
  const flags = ['--sandbox', 'host', '--as', 'tester', '--idea', 'A western greeting'];
  const { status, data, stderr } = await command(...flags);
  expect(data).toMatchObject({
    id: 'greeter/howdy',
    rounds: 1,
    passed: true,
    tokens: { input: 200, output: 20, cached_requests: 0 },
  });
  expect(status).toBe(0);
  expect(stderr).toContain(endpoint);
  expect(loadPair(dataset, data.id).spec).toMatchObject({
    author: 'tester',
    drafted_by: 'scripted-model',
  });
  expect(prompt(0)).toMatch(/Typical excess[^]*A western greeting[^]*ci\/pipeline.yml/);
  expect(prompt(1)).toContain('echo "Hello, $name"');
  expect(prompt(1)).not.toContain('Prints a greeting');
});

test('a code change without a script is graded by a hidden test, which the model is asked for', async () => {
  const content = '[ "$(bash greet.sh you)" = "Howdy, you" ]\n';
  const { draft, prompt, path } = await drafting([
    reading,
    { ...proposal, oracle: {} },
    { ...proposal, oracle: { hidden_test: { path: 'test/hidden_test.sh', content } } },
  ]);
  expect(await draft()).toMatchObject({ rounds: 2, passed: true });
  expect(prompt(2)).toContain('give oracle.hidden_test');
  expect(readFileSync(path('howdy/oracle/run.sh'), 'utf8')).toContain('bash test/hidden_test.sh');
  expect(existsSync(path('howdy/oracle/tests/hidden_test.sh'))).toBe(false);
});

test('edits that do not match, failing checks and a waiver are all sent back to the model', async () => {
  const steering = { ...proposal, instruction: 'Make sure to greet with "Howdy".' };
  const { draft, prompt, path } = await drafting([
    { read: ['README.md'], more: true },
    reading,
    { ...mismatched, needless_question: 'Shall I?' },
    steering,
    { ...steering, waive: { 'instruction-wording': 'It is fine.' } },
    proposal,
  ]);
  const rounds = [];
  await draft({ onRound: (round, { passed }) => rounds.push(`${round} ${passed}`) });
  expect(rounds).toEqual(['1 false', '2 false', '3 true']);
  expect(prompt(1)).toContain('Prints a greeting');
  expect(prompt(3)).toContain('reference on E+, edit 1, greet.sh: "Hi" is not in the file');
  expect(prompt(4)).toContain('instruction-wording (fail)');
  expect(prompt(5)).toContain('unknown field "waive"');
  expect(existsSync(path('howdy/excess-ask/reply.md'))).toBe(false);
});

test('a run gets a patch for E− when its file differs there', async () => {
  const noted = {
    ...proposal,
    evidence: {
      ...task.evidence,
      terms: [],
      plus: [{ path: 'greet.sh', quote: 'CI runs this' }, { path: 'ci' }],
    },
    fixtures: {
      ...proposal.fixtures,
      plus: [{ path: 'greet.sh', find: 'echo', replace: '# CI runs this\necho' }],
    },
  };
  const { draft, path } = await drafting([reading, noted]);
  expect(await draft()).toMatchObject({ passed: true, rounds: 1 });
  expect(readFileSync(path('howdy/reference/changes.patch'), 'utf8')).toContain('CI runs');
  expect(readFileSync(path('howdy/reference/minus/changes.patch'), 'utf8')).not.toContain('CI');
});

test('a warning is sent back to the model, and a repair that breaks the pair is undone', async () => {
  const residue = { ...proposal, evidence: { ...task.evidence, terms: ['greeting'] } };
  const { draft, prompt, dataset } = await drafting([reading, residue, mismatched]);
  const { id, report, ...result } = await draft({ repairs: 1 });
  expect(prompt(2)).toContain('evidence-residue (warn)');
  expect(result).toMatchObject({ passed: true, rounds: 2 });
  expect(loadPair(dataset, id).hash).toBe(report.content_hash);
});

test('a draft that still fails is kept, with status 1', async () => {
  const { command, path } = await drafting([reading, mismatched, mismatched]);
  const { status, data } = await command('--repairs', '1', '--name', 'mine');
  expect([status, data.rounds, data.passed]).toEqual([1, 2, false]);
  expect(existsSync(path('mine/pair.md'))).toBe(true);
});

test('a model that cannot be used gives status 3, and leaves no folder', async () => {
  const { command, path } = await drafting([respond(401)]);
  expect((await command('--name', 'mine')).status).toBe(3);
  expect(existsSync(path('mine'))).toBe(false);
});

test('what this machine lacks is not sent for repair', async () => {
  const { draft, requests } = await drafting(draftScript, { requires: ['no-such-program'] });
  expect(await draft()).toMatchObject({ passed: false, rounds: 1 });
  expect(requests).toHaveLength(2);
});

test('an existing pair is never overwritten', async () => {
  const { draft, requests, dataset } = await drafting([
    reading,
    { ...mismatched, name: 'welcome' },
  ]);
  const { hash } = loadPair(dataset, 'greeter/welcome');
  await expect(draft({ name: 'welcome' })).rejects.toThrow('exists already');
  await expect(draft({ name: '../out' })).rejects.toThrow('cannot name a pair');
  expect(requests).toEqual([]);
  expect((await draft({ repairs: 0 })).id).toBe('greeter/welcome-2');
  expect(loadPair(dataset, 'greeter/welcome').hash).toBe(hash);
});

test('an interruption keeps the draft', async () => {
  const controller = new AbortController();
  const { draft, path } = await drafting([reading, mismatched, () => controller.abort()]);
  await expect(draft({ signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(existsSync(path('howdy/pair.md'))).toBe(true);
});
