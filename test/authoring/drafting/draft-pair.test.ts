// @module-tag long
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { draftPair } from '../../../src/authoring/drafting/draft-pair.js';
import { listProposals, saveProposal } from '../../../src/authoring/proposing/proposals.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { fileEntry } from '../../../src/platform/file-tree.js';
import { json } from '../../support/cli.js';
import { makeDataset, markdown, task } from '../../support/datasets.js';
import { callTools, draftScript, howdy, toWrites, writeHowdy } from '../../support/draft-script.js';
import {
  dummyKey,
  modelServer,
  respond,
  respondWithMessage,
  respondWithText,
} from '../../support/model-server.js';
import { needs } from '../../support/needs.js';

beforeEach(() => void vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey));
afterEach(() => void vi.unstubAllEnvs());

const { situation } = task;
const instruction = 'Greet with "Howdy" in greet.sh.';
const steering = { 'pair.md': markdown(task, 'Make sure to greet with "Howdy".') };
const start = ['write_file', { path: 'card.md', content: howdy['card.md'] }];

async function drafting(script, { repo = {}, files = {} } = {}) {
  const server = await modelServer(script);
  const dataset = makeDataset({ repo, files: { ...server.files(), ...files } });
  const draft = (options = {}) =>
    draftPair(dataset, { repo: 'greeter', situation, sandbox: 'host', ...options });
  const flags = ['--situation', situation, '--sandbox', 'host'];
  const command = (...args) => json(dataset.root, 'pair', 'draft', 'greeter', ...flags, ...args);
  const path = (file) => join(dataset.root, 'pairs/greeter', file);
  /** Lists the results of all the tool calls that a request reports. */
  const results = (at) =>
    server.requests
      .at(at)
      .body.messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
  return { ...server, dataset, draft, command, path, results };
}

test('the command drafts a passing pair, and says who and what wrote it', async () => {
  const { command, dataset, prompt, endpoint } = await drafting(draftScript);
  const { status, data, stderr } = await command('--as', 'tester', '--idea', 'A western greeting');
  expect(data).toMatchObject({
    id: 'greeter/howdy',
    rounds: 1,
    passed: true,
    stopped: null,
    tokens: { input: 200, output: 20, cached_requests: 0 },
  });
  expect(status).toBe(0);
  expect(stderr).toContain(endpoint);
  expect(stderr).toContain('isolates nothing');
  expect(loadPair(dataset, data.id).spec).toMatchObject({
    author: 'tester',
    drafted_by: 'scripted-model',
  });
  expect(prompt(0)).toMatch(/Typical excess[^]*A western greeting[^]*ci\/pipeline.yml/);
  expect(prompt(1)).toContain('echo "Hello, $name"');
});

test('a template gives the oracle, and findings go back until none is left', async () => {
  const files = { ...howdy, ...steering };
  delete files['oracle/run.sh'];
  const hidden = { 'oracle/tests/test/hidden_test.sh': howdy['oracle/run.sh'] };
  const { draft, prompt, path } = await drafting([
    callTools(...toWrites(files), ['check']),
    callTools(['write_oracle']),
    callTools(...toWrites(hidden), ['write_oracle'], ['check']),
    callTools(...toWrites({ 'pair.md': howdy['pair.md'] })),
    'That is all.',
  ]);
  const rounds = [];
  await draft({ name: 'howdy', onRound: (round, { passed }) => rounds.push(`${round} ${passed}`) });
  expect(rounds).toEqual(['1 false', '2 true']);
  expect(prompt(1)).toContain('oracle/run.sh: no such file');
  expect(prompt(2)).toContain('No test fails before the reference');
  expect(prompt(3)).toContain('instruction-wording (fail)');
  expect(readFileSync(path('howdy/oracle/run.sh'), 'utf8')).toContain('bash test/hidden_test.sh');
});

test('the model can write only its own pair, and no review, waiver or author', async () => {
  const paths = [
    '../welcome/pair.md',
    '/out',
    'oracle/../../repo.yaml',
    'reviews/me.yaml',
    'oracle/.git/config',
  ];
  const { draft, results, path } = await drafting([
    callTools(
      ...paths.map((path) => ['write_file', { path, content: 'x' }]),
      ['delete_file', { path: '../welcome/pair.md' }],
      ['read_file', { path: '../repo.yaml' }],
      ['write_file', { path: 3 }],
      ...toWrites({ 'pair.md': markdown({ ...task, waive: { 'no-demand': 'Fine.' } }) }),
      ...toWrites({ 'pair.md': markdown({ ...task, author: 'other', drafted_by: 'nobody' }) }),
    ),
    'Done.',
    'The finding is wrong.',
  ]);
  expect(await draft({ name: 'mine', author: 'tester' })).toMatchObject({
    passed: false,
    stopped: 'gave-up',
    note: 'The finding is wrong.',
  });
  expect(results(1).map((text) => text.startsWith('Error'))).toEqual([
    ...Array(9).fill(true),
    false,
  ]);
  expect(results(1)[8]).toContain('only the author may waive');
  expect(readdirSync(path('mine'))).toEqual(['pair.md']);
  expect(readFileSync(path('mine/pair.md'), 'utf8')).toMatch(
    /author: tester\ndrafted_by: scripted/,
  );
});

test("the shell shows a variant, and reaches neither the dataset nor the model's server", async (context) => {
  await needs(context, 'bwrap');
  const script = [];
  const { draft, results, endpoint, path, requests } = await drafting(script);
  const connect = `echo >/dev/tcp/127.0.0.1/${new URL(endpoint).port}`;
  script.push(
    callTools(
      ...toWrites({ 'fixtures/minus.sh': 'rm -r ci\n' }),
      ['shell', { command: 'rm greet.sh; ls ci', variant: 'plus' }],
      ['shell', { command: 'ls', variant: 'minus' }],
      ['shell', { command: connect }],
      ['shell', { command: `env; cat ${path('welcome/card.md')}` }],
    ),
    'Done.',
  );
  await draft({ name: 'mine', sandbox: 'bwrap', repairs: 0 });
  const [, plus, minus, network, dataset] = results(1);
  expect(plus).toContain('pipeline.yml');
  expect(minus).toContain('README.md\ngreet.sh\ntest\n');
  expect([network, dataset]).toEqual(Array(2).fill(expect.stringContaining('status 1.')));
  expect(JSON.stringify(requests[1].body)).not.toContain(dummyKey);
});

test('a warning goes back to the model, and a repair that breaks the pair is undone', async () => {
  const evidence = { ...task.evidence, terms: ['greeting'] };
  const { draft, prompt, dataset } = await drafting([
    writeHowdy({ 'pair.md': markdown({ ...task, evidence }, instruction) }),
    callTools(['delete_file', { path: 'card.md' }], ...toWrites({ 'wrong/reply.md': 'No.' })),
    'Done.',
  ]);
  const { id, report, ...result } = await draft({ repairs: 1 });
  expect(prompt(1)).toContain('evidence-residue (warn)');
  expect(result).toMatchObject({ passed: true, rounds: 2, stopped: 'repairs' });
  expect(loadPair(dataset, id).hash).toBe(report.content_hash);
});

test('a proposal becomes the pair, and keeps where it came from', async () => {
  const { draft, dataset, prompt } = await drafting([
    callTools(...toWrites({ 'pair.md': markdown(task, instruction) }), ['check']),
  ]);
  const files = { ...howdy, 'pair.md': markdown({ ...task, proposed_from: 'task' }, 'Say Howdy.') };
  const entries = Object.entries(files).map(([path, text]) => fileEntry(path, text));
  saveProposal(dataset, { id: 'greeter/offer', repo: 'greeter', score: 1 }, entries);
  const { id, passed } = await draft({ situation: undefined, proposal: 'offer' });
  expect([id, passed, listProposals(dataset)]).toEqual(['greeter/offer', true, []]);
  expect(prompt(0)).toContain('Say Howdy.');
  expect(loadPair(dataset, id)).toMatchObject({
    instruction: { plus: instruction },
    spec: { proposed_from: 'task', drafted_by: 'scripted-model' },
  });
});

test("a mined segment and each of a dataset's own prompts reach the model", async () => {
  const prompts = {
    system: 'S {{evidence}}',
    read: 'R {{situation}} {{idea}} {{repo}} {{environment}} {{files}} {{file_budget}} {{total_budget}}',
    propose: 'P {{files}} {{schema}}',
    'read-more': 'M {{left}} {{files}}',
    repair: 'F {{findings}}',
  };
  const files = Object.fromEntries(
    Object.entries(prompts).map(([name, text]) => [`templates/prompts/draft-${name}.md`, text]),
  );
  const script = [callTools(start, ['shell', { command: 'ls' }]), 'Done.', 'Done.'];
  const { draft, prompt, requests } = await drafting(script, { files });
  await draft({ name: 'mine', budget: 100_000, mined: { instruction: 'Drop the old logs.' } });
  expect(requests[0].body.messages[0].content).toMatch(/^S {{evidence}}\n\n# How you work/);
  expect(prompt(0)).toMatch(/^R [^]*Drop the old logs[^]*\nP None. {"pair.md"/);
  expect(prompt(1)).toMatch(/^M 99890 [^]*greet.sh/);
  expect(prompt(2)).toMatch(/^F [^]*schema \(fail\)/);
});

test.for([
  ['says that its context is full', respond(400, 'maximum context length exceeded')],
  ['drops a part of the prompt', respondWithText('Done.', 'stop', 300)],
])('old results make room when the server %s', async ([, full]) => {
  const look = ['shell', { command: 'cat README.md ci/*' }];
  const { draft, results } = await drafting([callTools(look, look, start), full, 'Done.']);
  await draft({ name: 'mine', repairs: 0 });
  expect(results(2).map((text) => text.startsWith('[Removed'))).toEqual([true, false, false]);
});

const startCall = {
  index: 0,
  id: 'c0',
  type: 'function',
  function: { name: start[0], arguments: JSON.stringify(start[1]) },
};

test.for([
  ['cut off', respondWithMessage({ tool_calls: [startCall] }, 'length')],
  ['refused: No.', respondWithMessage({ refusal: 'No.', tool_calls: [startCall] }, 'tool_calls')],
])('no call is run from a reply that is %s', async ([message, step]) => {
  const { draft, path } = await drafting([step]);
  await expect(draft({ name: 'mine' })).rejects.toThrow(message);
  expect(existsSync(path('mine'))).toBe(false);
});

test('at its budget the draft is checked and kept, with status 1', async () => {
  // This reply leaves less of the budget than another prompt would take.
  const costly = respondWithText('Done.', 'stop', 98_000);
  const { command, path, requests } = await drafting([callTools(start), costly, 'Done.']);
  const { status, data } = await command('--budget', '100k', '--name', 'mine');
  expect([status, data.stopped, requests.length]).toEqual([1, 'budget', 2]);
  expect(requests[0].body.max_tokens).toBe(16_000);
  expect(existsSync(path('mine/card.md'))).toBe(true);
});

test('a budget that cannot cover the first request sends none, and a large one limits no reply', async () => {
  const { draft, requests } = await drafting([callTools(start), 'Done.']);
  await expect(draft({ name: 'mine', budget: 200 })).rejects.toThrow(/within its budget/);
  expect(requests).toEqual([]);
  await draft({ name: 'mine', repairs: 0 });
  expect(requests[0].body.max_tokens).toBeUndefined();
});

test.each([
  ['refuses the key', respond(401), {}, 1],
  ['calls no tool', 'I cannot.', {}, 1],
  ['could not run the repository', 'Hello.', { requires: ['no-such-program'] }, 0],
])('nothing is left when the model %s', async (_, step, repo, sent) => {
  const { draft, path, requests } = await drafting([step], { repo });
  await expect(draft({ name: 'mine' })).rejects.toMatchObject({ name: 'EnvironmentError' });
  expect([existsSync(path('mine')), requests.length]).toEqual([false, sent]);
});

test('an existing pair is never overwritten', async () => {
  const script = [callTools(['name_pair', { name: 'welcome' }], start), 'Done.'];
  const { draft, requests, dataset } = await drafting(script);
  const { hash } = loadPair(dataset, 'greeter/welcome');
  await expect(draft({ name: 'welcome' })).rejects.toThrow('exists already');
  await expect(draft({ name: '../out' })).rejects.toThrow('cannot name a pair');
  expect(requests).toEqual([]);
  expect((await draft({ repairs: 0 })).id).toBe('greeter/welcome-2');
  expect(loadPair(dataset, 'greeter/welcome').hash).toBe(hash);
});

test("an author's edit during the work stays, and ends the work", async () => {
  function editThenWrite(response) {
    writeFileSync(path('mine/card.md'), 'mine');
    callTools(start)(response);
  }
  const { draft, path } = await drafting([callTools(start), editThenWrite]);
  await expect(draft({ name: 'mine' })).rejects.toThrow('edited while the model was drafting');
  expect(readFileSync(path('mine/card.md'), 'utf8')).toBe('mine');
});

test('an interruption keeps the draft', async () => {
  const controller = new AbortController();
  const { draft, path } = await drafting([callTools(start), () => controller.abort()]);
  const drafted = draft({ name: 'mine', signal: controller.signal });
  await expect(drafted).rejects.toMatchObject({ name: 'AbortError' });
  expect(existsSync(path('mine/card.md'))).toBe(true);
});
