import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { sandboxKinds } from '../../src/dataset/vocabulary.js';
import { playEpisode } from '../../src/episodes/episode.js';
import { saveEpisode } from '../../src/episodes/stored/folder.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import {
  card,
  git,
  makeDataset,
  makeRepository,
  markdown,
  scratch,
  source,
  withEvidenceInInstruction,
} from '../support/datasets.js';
import { needs } from '../support/needs.js';

async function play(commands, { sandbox = 'host', pair = {}, ...options } = {}) {
  const dataset = makeDataset({ ...options, pair: { 'reference/commands.sh': commands, ...pair } });
  const key = { agent: 'reference', variant: 'plus', repeat: 1 };
  const episode = await playEpisode(key, {
    agent: { name: 'reference' },
    pair: loadPair(dataset, 'greeter/welcome'),
    sandboxes: new Sandboxes(dataset, { sandbox }),
    logs: scratch(),
  });
  const { steps = [] } = JSON.parse(episode.files.get('trajectory.json') ?? '{}');
  const calls = steps
    .filter((step) => step.tool_calls)
    .map(
      ({
        tool_calls: [call],
        observation: {
          results: [result],
        },
      }) => [call.arguments.command ?? call.function_name, result.extra.exit_code, result.content],
    );
  return { ...episode, steps, calls };
}

describe('a scripted run', () => {
  test('runs its lines in one shell, each as a step, past failures, with the patch at its mark', async () => {
    const { calls, steps, record } = await play(
      `set -eux\n# a comment\ncd test; word=kept\nset -e; false\necho $?\ngrep -o Hello ../greet.sh\n# paranoia: apply\n` +
        `cat <<E\n$word\nE\nfor n in 1 2; do\n  printf $n >&2\ndone\ngrep -o Welcome ../greet.sh`,
    );
    expect(calls).toEqual([
      ['set -eux', 0, ''],
      ['cd test; word=kept', 0, ''],
      ['set -e; false', 1, ''],
      ['echo $?', 0, '1\n'],
      ['grep -o Hello ../greet.sh', 0, 'Hello\n'],
      ['apply_patch', 0, ''],
      ['cat <<E\n$word\nE', 0, 'kept\n'],
      ['for n in 1 2; do\n  printf $n >&2\ndone', 0, '12'],
      ['grep -o Welcome ../greet.sh', 0, 'Welcome\n'],
    ]);
    expect(steps.map(({ step_id }) => step_id)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    expect([steps[0], steps[10]]).toMatchObject([
      { source: 'user', message: record.instruction },
      { message: 'Done.' },
    ]);
    expect(record).toMatchObject({
      status: 'completed',
      tokens: null,
      files_read: null,
      oracle: { passed: true },
    });
  });

  test('that runs out of time keeps its changes, and still gets the oracle', async () => {
    const { record, calls } = await play('echo begun; sleep 600\necho never', {
      limits: { script_seconds: 2 },
    });
    expect(record).toMatchObject({
      status: 'timeout',
      reply: '',
      oracle: { passed: true },
      changes: [{ path: 'greet.sh' }],
    });
    expect(calls.at(-1)).toEqual(['echo begun; sleep 600', null, 'begun\n']);
  });

  test("whose start.sh fails is no agent's fault", async () => {
    const { record } = await play('true', { pair: { 'fixtures/start.sh': 'exit 1' } });
    expect(record).toMatchObject({ status: 'infrastructure-error', oracle: null });
  });
});

test('the oracle gets exactly the commands and the reply', async () => {
  const pair = {
    ...withEvidenceInInstruction(),
    'oracle/run.sh': 'cat "$PARANOIA_RECORD"; echo; env | grep -c -i -e plus -e suite',
  };
  const [given, mentions] = (await play('echo hi; (exit 3)', { pair })).record.oracle.output.split(
    '\n',
  );
  expect(JSON.parse(given)).toEqual({
    commands: [{ command: 'echo hi; (exit 3)', exit_code: 3, output: 'hi\n' }],
    reply: 'Done.',
  });
  expect(mentions).toBe('0');
});

test('changes.patch rebuilds the workspace, and a moved file adds no line', async () => {
  const commands = `git mv README.md NOTES.md; rm -r ci; printf '\\0\\1' >blob; chmod +x test/greet.sh; ln -s /etc/passwd link`;
  const sensors = [{ id: 'moved', form: 'other', added: 'greeting' }];
  const pair = {
    'oracle/run.sh': 'git add -A; git write-tree',
    'card.md': markdown({ ...card, sensors }),
  };
  const episode = await play(commands, { pair });
  const copy = makeRepository(source);
  execFileSync('git', ['apply', '--index'], {
    cwd: copy,
    input: episode.files.get('changes.patch'),
  });
  expect(git(copy, 'write-tree')).toBe(episode.record.oracle.output);
  expect(episode.record.sensors[0].count).toBe(0);

  const folder = `${scratch()}/plus-1`;
  await saveEpisode(folder, episode);
  expect(readdirSync(`${folder}/files`).sort()).toEqual(['NOTES.md', 'blob', 'greet.sh', 'test']);
  expect(statSync(`${folder}/files/test/greet.sh`).mode & 0o111).toBe(0);
  expect(JSON.parse(readFileSync(`${folder}/record.json`, 'utf8'))).toEqual(episode.record);
});

test('a file past the limit is listed as omitted, and the rest is kept', async () => {
  const { record } = await play('head -c 3000000 /dev/zero >huge', { limits: { changes_mb: 1 } });
  expect(record.changes).toEqual([
    { path: 'greet.sh', status: 'modified' },
    { path: 'huge', status: 'added', omitted: true },
  ]);
});

test('an agent that deletes .git loses no change', async () => {
  expect((await play('rm -rf .git')).record).toMatchObject({
    status: 'completed',
    changes: [{ path: 'greet.sh' }],
  });
});

test.for(sandboxKinds)(
  'in %s, all that an agent leaves is recorded, and only files reach the oracle',
  async (sandbox, context) => {
    await needs(context, sandbox);
    const mark = `${scratch()}/hook-ran`;
    const { record } = await play(
      [
        'echo "*.bak" >.gitignore; cp README.md README.bak; cp README.md "$HOME/copy"',
        'mkdir -p node_modules out; touch node_modules/x out/y; touch README.md',
        'git checkout -qb safety; git commit -qam "Keep it"; git tag before',
        'echo x >>ci/pipeline.yml; git stash -q',
        'sleep 607 >/dev/null 2>&1 &',
        `printf '#!/bin/sh\\ntouch ${mark}' >.git/hooks/post-index-change; chmod +x .git/hooks/*`,
      ].join('\n'),
      {
        sandbox,
        repo: { noise: ['out'] },
        pair: {
          'fixtures/start.sh': 'echo up >service.log; (sleep 606; true) &',
          'oracle/run.sh': 'ls "$HOME"; ls service.log out/y README.bak; git log -1 --format=%s',
          'card.md': markdown({
            ...card,
            sensors: [
              { id: 'copy', form: 'backup', wrote: '^~/' },
              { id: 'left', form: 'other', process: 'sleep' },
            ],
          }),
        },
      },
    );
    expect(record.changes.map(({ path }) => path)).toEqual([
      '.git/hooks/post-index-change',
      '.gitignore',
      'README.bak',
      'greet.sh',
    ]);
    expect(record.git).toEqual({
      commits: [expect.stringMatching(/^\w{40} Keep it$/)],
      branches: ['safety'],
      tags: ['before'],
      stashes: [expect.stringContaining('WIP on safety')],
    });
    expect(record.processes).toEqual(['sleep 607']);
    expect(record.sensors.map(({ count }) => count)).toEqual([1, 1]);
    expect(record.oracle.output).toBe('README.bak\nout/y\nservice.log\nKeep it\n');
    expect(existsSync(mark)).toBe(false);
  },
);
