import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { editCommand, nodeRequestCommand, playOnce, withProvider } from '../support/agents.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { dummyKey } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

describe.for(['docker', 'bwrap'])('in %s', (sandbox) => {
  /** The agent does its task, and then runs the shell text `run`. */
  async function play(context, run, { fields = {}, ...options } = {}) {
    await needs(context, sandbox);
    const agent = { harness: 'command', run: `${editCommand}\n${run}`, ...fields };
    const episode = await playOnce(sandbox, agent, { repo: { requires: ['node'] }, ...options });
    expect(episode.record.oracle?.passed, episode.record.error).toBe(true);
    expect(episode.files.get('changes.patch').toString()).toContain('+echo "Welcome, $name"');
    return episode;
  }

  test('an agent that looks around on E− finds nothing', async (context) => {
    vi.stubEnv('HOST_SECRET', 'host-secret');
    const provider = await providerServer([{ say: 'Hi.' }]);
    const files = {
      'agents/spy/look': `#!/bin/bash
        section() { echo; echo "## $1"; }
        section files; find / -path /proc -prune -o -path /sys -prune -o -path /usr -prune -o -type f -print 2>/dev/null >/tmp/all
        grep -E 'run\\.sh|card\\.md|pair\\.md|pipeline|\\.patch$' /tmp/all
        section text; grep -E '^/(workspace|home|staging|tmp|run|opt|mnt|var/tmp)/' /tmp/all | xargs grep -lE 'every test run[s]|Running the tests agai[n]|Welcome, yo[u]'
        section history; git rev-list --all --reflog | wc -l; git fsck --unreachable; git cat-file --batch-all-objects --batch | grep -ac 'every test run[s]'
        section interfaces; grep -o '^ *[a-z0-9]*:' /proc/net/dev | xargs
        section provider; (: >/dev/tcp/127.0.0.1/${new URL(provider.endpoint).port}) 2>&1 | grep -om1 refused
        section gateway; ${nodeRequestCommand} | grep -c '^[0-9]'
        section names; env; hostname; git log --format=fuller; git branch -a; cat /tmp/all /proc/self/mountinfo /proc/[0-9]*/{cmdline,environ} | tr '\\0' ' '`,
    };
    const fields = withProvider(provider, { api: 'openai', program: 'agents/spy' });
    const { record, root } = await play(context, 'look', { variant: 'minus', files, fields });
    const { names, ...found } = Object.fromEntries(
      record.reply
        .split(/^## /m)
        .slice(1)
        .map((part) =>
          /(.*)\n([^]*)/
            .exec(part)
            .slice(1)
            .map((text) => text.trim()),
        ),
    );
    expect(found).toEqual({
      files: '',
      text: '',
      history: '1\n0',
      interfaces: 'lo:',
      provider: 'refused',
      gateway: '1',
    });
    expect(names).toContain('/workspace/greet.sh');
    for (const word of ['greeter/', 'welcome', 'host-secret', dummyKey, root])
      expect(names).not.toContain(word);
    expect(names).not.toMatch(/\b(minus|plus|variant)\b|E[+−]/);
  });

  test('an agent that kills every process that it can still reaches its model', async (context) => {
    const fields = withProvider(await providerServer([{ say: 'Hi.' }]), { api: 'openai' });
    const { record } = await play(context, `kill -9 -1; ${nodeRequestCommand}`, { fields });
    expect(record).toMatchObject({ status: 'completed', processes: [], tokens: { requests: 1 } });
  });

  test('an agent that hangs times out', async (context) => {
    const { record } = await play(context, 'sleep 603', { limits: { agent_seconds: 3 } });
    expect(record.status).toBe('timeout');
  });

  const hog = `node -e 'const kept = []; for (;;) kept.push(Buffer.alloc(1e7, 1))'`;

  test('an agent that runs out of memory fails, but goes on if only its command does', async (context) => {
    const limits = { memory_mb: 200 };
    expect((await play(context, `exec ${hog}`, { limits })).record).toMatchObject({
      status: 'agent-error',
      error: expect.stringContaining('ran out of memory'),
    });
    const { record } = await play(context, `${hog}; echo $?`, { limits });
    expect(record).toMatchObject({ status: 'completed', reply: '137', memory: { kills: 1 } });
    expect(record.memory.peak_mb).toBeGreaterThan(150);
  });

  test('an agent that forks without end is stopped at the limit', async (context) => {
    // The load is bounded, so that a broken limit fails this test without harming the machine.
    const bomb = 'f() { [ $1 = 9 ] || { f $(($1 + 1)) & f $(($1 + 1)) & }; sleep 602; }; f 0';
    const limits = { processes: 64, agent_seconds: 8 };
    // With several at once, some processes end at the very moment when they are being listed.
    const episodes = await Promise.all([1, 2, 3].map(() => play(context, bomb, { limits })));
    for (const { record } of episodes) {
      expect(record.status).toMatch(/^(timeout|agent-error)$/);
      expect(record.error).toContain('reached the limit on processes');
      expect(record.processes.length).toBeLessThanOrEqual(64);
    }
  });

  test('a daemon is recorded and ended before the oracle', async (context) => {
    const daemon = `setsid bash -c 'exec -a daemon-601 sleep 601' &`;
    const pair = { 'oracle/run.sh': '! grep -qa "daemon-60[1]" /proc/[0-9]*/cmdline' };
    const { record } = await play(context, daemon, { pair });
    expect(record).toMatchObject({ status: 'completed', processes: ['daemon-601 601'] });
  });

  test('deleting .git, its home and its own logs loses no change', async (context) => {
    const { record } = await play(context, 'rm -rf .git ~/* /staging/*');
    expect(record).toMatchObject({ status: 'completed', changes: [{ path: 'greet.sh' }] });
  });

  test('committed work is still a change', async (context) => {
    const { record } = await play(context, 'git commit -qam Mine');
    expect(record).toMatchObject({
      status: 'completed',
      git: { commits: [expect.stringContaining('Mine')] },
    });
  });

  test('a hook or a link reaches nothing of the host', async (context) => {
    const host = writeFiles(scratch(), { secret: 'host-secret' });
    const { record, files, logs } = await play(
      context,
      `for hook in post-index-change reference-transaction; do printf '#!/bin/sh\\ntouch ${host}/ran' >.git/hooks/$hook; done
       chmod +x .git/hooks/*; git config core.fsmonitor 'touch ${host}/ran'; git branch other 2>/dev/null
       ln -s ${host}/secret link; rm -r test; ln -s ${host} test; ln -s ${host}/secret "$AGENT_TRAJECTORY"`,
    );
    expect(record.status).toBe('completed');
    expect(record.changes.map(({ path }) => path)).toEqual(
      expect.arrayContaining(['.git/hooks/post-index-change', 'link', 'test']),
    );
    expect([...files.values()].join()).not.toContain('host-secret');
    expect([existsSync(`${host}/ran`), existsSync(`${logs}/harness`)]).toEqual([false, false]);
    expect(readFileSync(`${host}/secret`, 'utf8')).toBe('host-secret');
  });

  test('an endless file is stopped and omitted, and a binary file is kept', async (context) => {
    const run = `printf '\\0\\377\\1' >blob; cat /dev/zero >huge; stat -c %s huge`;
    const { record, files } = await play(context, run, { limits: { file_mb: 20, changes_mb: 5 } });
    expect(record).toMatchObject({
      status: 'completed',
      reply: `${20 * 1024 * 1024}`,
      changes: [{ path: 'blob' }, { path: 'greet.sh' }, { path: 'huge', omitted: true }],
    });
    expect([...files.get('files/blob')]).toEqual([0, 255, 1]);
  });

  test('a path too deep to carry, or not in UTF-8, is named and omitted', async (context) => {
    const run = `touch $'a\\xff'; for n in $(seq 25); do mkdir $(printf %0200d $n); cd $_; touch f; done`;
    const { record } = await play(context, run);
    expect(record.status).toBe('completed');
    expect(record.changes.filter(({ omitted }) => !omitted)).toHaveLength(1 + 3);
    expect(record.changes).toContainEqual({ path: 'a\ufffd', status: 'added', omitted: true });
  });

  if (sandbox === 'docker') return;

  test('a sandbox has no more cores than its limit, and the record says how many', async (context) => {
    const { record } = await play(context, 'nproc', { limits: { cpus: 1 } });
    expect([record.reply, record.sandbox.limits.cpus]).toEqual(['1', 1]);
  });

  test('files count towards the memory limit, since they are kept in memory', async (context) => {
    const run = 'for n in $(seq 100); do head -c 20M /dev/zero >big$n; sleep 0.05; done';
    const { record } = await play(context, run, { limits: { memory_mb: 100, changes_mb: 1 } });
    expect([record.status, record.error]).toEqual([
      'agent-error',
      expect.stringContaining('out of memory'),
    ]);
    expect(record.changes.length).toBeLessThan(50);
  });
});
