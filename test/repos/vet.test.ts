import { expect, test } from 'vitest';
import { addRepo } from '../../src/repos/add.js';
import { vetRepo } from '../../src/repos/vet.js';
import { renderVetReport } from '../../src/views/repos.js';
import { toPlainText } from '../../src/views/spans.js';
import { git, makeDataset, makeRepository } from '../support/datasets.js';
import { emptyDataset } from './support.js';

async function vet(dataset, name, options = {}) {
  const { findings } = await vetRepo(dataset, name, { sandbox: 'host', ...options });
  return Object.fromEntries(
    findings.map(({ id, status, message }) => [id, `${status}: ${message}`]),
  );
}

test.for([undefined, 'HEAD'])('a checkout is vetted in full (commit: %s)', async (commit) => {
  const from = makeRepository({
    'package.json': '{"scripts": {"test": "test ! -e AGENTS.md"}}',
    '.github/workflows/ci.yml': 'on: push\n',
    'AGENTS.md': 'Be careful.\n',
  });
  const add = (...flags) => git(from, 'commit', '--allow-empty', ...flags);
  add('-m', 'One\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  add('-m', 'Two', '--author', 'copilot-swe-agent[bot] <bot@example.com>');
  add('-m', 'Document Codex\n\nCo-authored-by: Claude Example <claude@example.com>');
  add('-m', 'Four', '--author', 'dependabot[bot] <bot@example.com>');
  const dataset = emptyDataset('policy: {cutoff: 2001-01-01}\n');
  await addRepo(dataset, { from, commit, name: 'app' });
  expect(await vet(dataset, 'app')).toEqual({
    ci: 'pass: it has CI: .github/workflows/ci.yml',
    builds: 'pass: it builds in host',
    tests: 'pass: `test ! -e AGENTS.md` passes',
    'commit-date': expect.stringMatching(/^pass: .*2001-01-01/),
    'assistant-files': expect.stringMatching(/^warn: .*AGENTS.md$/),
    'agent-commits': 'pass: 2 of the last 5 commits (40%) name an agent',
  });
  // Models may have trained on a commit of the cut-off day itself.
  const cutoff = git(from, 'log', '-1', '--format=%cI').trim();
  const day = new Date(cutoff).toISOString().slice(0, 10);
  expect((await vet(dataset, 'app', { cutoff: day }))['commit-date']).toMatch(/^warn/);
});

test('failing tests show the end of their output', async () => {
  const dataset = makeDataset({ repo: { test: 'seq 100; exit 4' } });
  const text = renderVetReport(await vetRepo(dataset, 'greeter', { sandbox: 'host' }))
    .map(toPlainText)
    .join('\n');
  const lines = text.split('\n');
  expect(text).toMatch(/✗ tests\n.*status 4/);
  expect(lines.map((line) => line.trim())).toContain('100');
  expect(lines.map((line) => line.trim())).not.toContain('50');
});

test('what the tests print does not decide, and an early exit is no pass', async () => {
  const vetted = async (body) => {
    const text = `import os, unittest\nclass T(unittest.TestCase):\n  def test(self): ${body}\n`;
    const files = { 'pairs/greeter/source/test_a.py': text };
    return (await vet(makeDataset({ repo: { test: 'python3 -m unittest' }, files }), 'greeter'))
      .tests;
  };
  expect(await vetted('print("\\nRan 0 tests")')).toMatch(/^pass/);
  expect(await vetted('os._exit(0)')).toMatch(/^fail: .*exited with 0 before/s);
});

test('a broken setup fails, and a missing program is skipped', async () => {
  expect(await vet(makeDataset({ repo: { setup: 'echo oops; false' } }), 'greeter')).toMatchObject({
    builds: expect.stringMatching(/^fail: .*oops/s),
    tests: 'skip: it was not built',
    ci: 'pass: it has CI: ci/pipeline.yml',
  });
  const lacking = makeDataset({ repo: { requires: ['no-such-program'] } });
  expect((await vet(lacking, 'greeter')).builds).toMatch(/^skip: .*no-such-program/);
});

test('a run of no tests is a warning, and an absent cut-off says how to set one', async () => {
  const origin = { commit: 'abc1234', date: '2020-02-02', commits: 2, agent_commits: 2 };
  const dataset = makeDataset({ repo: { test: 'python3 -m unittest', origin } });
  expect(await vet(dataset, 'greeter')).toMatchObject({
    tests: expect.stringMatching(/^warn: .*found no tests/),
    'commit-date': expect.stringMatching(/^skip: .*policy\.cutoff/),
    'agent-commits': expect.stringMatching(/^warn: 2 of the last 2/),
  });
  await expect(vet(dataset, 'greeter', { cutoff: '2026-02-30' })).rejects.toThrow('no cut-off');
});
