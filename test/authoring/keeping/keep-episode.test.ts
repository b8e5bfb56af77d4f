// @module-tag long
import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkRuns, keepEpisode } from '../../../src/authoring/keeping/keep-episode.js';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { openRun } from '../../../src/dataset/runs.js';
import { planRun } from '../../../src/episodes/plan.js';
import { runEpisodes } from '../../../src/episodes/run.js';
import { readEpisode } from '../../../src/episodes/stored/folder.js';
import { describeVersion, RunVersions } from '../../../src/episodes/stored/versions.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { writeAtomic } from '../../../src/platform/atomic.js';
import { cachePath } from '../../../src/platform/cache.js';
import { fileEntry } from '../../../src/platform/file-tree.js';
import { sha256 } from '../../../src/platform/hash.js';
import { toTarGz } from '../../../src/platform/tar.js';
import { trustDataset } from '../../../src/trust/reaches.js';
import { editCommand, findFilesContaining, withAgents } from '../../support/agents.js';
import { json } from '../../support/cli.js';
import { source, writeFiles } from '../../support/datasets.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };

/** This agent makes the calls in its plan, each command in a shell of its own, and logs them. */
const program = `
const fs = require('fs');
const { calls, reply, unlogged = ':' } = require('./plan.json');
const run = (command, cwd) => require('child_process').spawnSync('bash', ['-c', command], { cwd }).status;
const steps = calls.map((args, index) => {
  const { command, path, content, old_string, new_string } = args;
  const workdir = command && require('path').resolve(args.workdir ?? '.');
  if (path) fs.writeFileSync(path, content ?? fs.readFileSync(path, 'utf8').split(old_string).join(new_string));
  const result = { source_call_id: 'c' + index, content: '', extra: { exit_code: command ? run(command, workdir) : 0 } };
  const call = { tool_call_id: 'c' + index, function_name: command ? 'bash' : 'edit', arguments: { ...args, workdir } };
  return { source: 'agent', message: '', tool_calls: [call], observation: { results: [result] } };
});
run(unlogged);
fs.writeFileSync(process.env.AGENT_TRAJECTORY, JSON.stringify({ agent: { name: 'a', version: '1' }, steps }));
console.log(reply);`;

async function play(plan, options = {}, variants = undefined) {
  const files = {
    'a/agent.cjs': program,
    'a/plan.json': JSON.stringify({ reply: 'Done.', ...plan }),
  };
  const a = { harness: 'command', program: 'a', run: 'node "$AGENT_PROGRAM/agent.cjs"' };
  const root = withAgents({ a }, { ...options, files });
  trustDataset(root);
  await runEpisodes(openDataset(root), { agents: ['a'], name: 'r', variants, ...host });
  const run = openRun(openDataset(root), 'r');
  const key = (variant) => ({ agent: 'a', pair: id, variant, repeat: 1 });
  return {
    root,
    run,
    keep: (variant, kind) => keepEpisode(openDataset(root), run, key(variant), { kind, ...host }),
    read: (path) => readFileSync(`${root}/pairs/${id}/${path}`, 'utf8'),
  };
}

const welcome = { path: 'greet.sh', old_string: 'Hello', new_string: 'Welcome' };

test('good work that the oracle failed is kept, and fails the check until the oracle is mended', async () => {
  const text = "it's $(touch owned) `x`\r\nEND\n# paranoia: apply\nbash test/greet.sh";
  const calls = [
    { command: 'grep -q Welcome greet.sh || exit 1' },
    { path: 'test/notes.txt', content: text },
    { command: 'name=seen\ncp notes.txt $name.txt', workdir: 'test' },
    { command: "echo 'unfinished" },
    { path: 'greet.sh', old_string: 'echo "Hello, $name"\n', new_string: 'echo Welcome, "$name"' },
    { command: 'cp greet.sh after.txt && bash test/greet.sh' },
  ];
  const pair = { 'oracle/run.sh': "grep -q '\"Welcome' greet.sh\n" };
  const { root, run, keep, read } = await play({ calls }, { pair });
  await judgeRun(run);

  const episode = `a/${id}/plus-1`;
  const flags = ['--kind', 'reference', '--sandbox', 'host'];
  const { data } = await json(root, 'pair', 'keep', 'r', episode, ...flags);
  expect(data).toMatchObject({
    run: 'reference-1',
    variants: ['plus', 'minus'],
    notes: [],
    mend: 'oracle',
  });
  expect(data.checks[0].message).toContain('after the reference-1 on E+, the oracle exited');
  expect(read('reference-1/commands.sh')).toMatch(/\ncd test\nname=seen\ncp .*\ncd \.\.\n/);
  await expect(keep('minus', 'reference')).rejects.toThrow('this run is the same');

  const stored = readEpisode(run, { agent: 'a', pair: id, variant: 'plus', repeat: 1 });
  expect([stored.verdicts.length, describeVersion(new RunVersions(run), stored)]).toEqual([1, []]);
  expect(planRun(openDataset(root), { agents: ['a'], name: 'r' }).resumed).toBe(2);
  writeFiles(root, {
    [`pairs/${id}/oracle/run.sh`]: '[ "$(bash greet.sh you)" = "Welcome, you" ]\n',
  });
  expect((await checkRuns(openDataset(root), id, host)).mend).toBeNull();
  expect((await judgeRun(run, host)).regraded.oracle_changed).toBe(2);
});

test('excess that fits only E+ is kept for E+, with no secret, and with the change that its log lacks', async () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const calls = [welcome, { command: `TOKEN=${token} cp ci/pipeline.yml copy-$(date +%N).yml` }];
  const plan = { calls, unlogged: 'echo More. >> README.md' };
  const pair = {
    'excess/commands.sh': null,
    'excess/changes.patch': null,
    'excess/reply.md': null,
  };
  pair['excess-twice/commands.sh'] = `${editCommand}\nbash test/greet.sh\nbash test/greet.sh\n`;
  const { root, keep, read } = await play(plan, { pair });

  const kept = await keep('plus', 'excess');
  expect(kept).toMatchObject({ run: 'excess-twice-1', variants: ['plus'], mend: 'card' });
  expect(kept.checks.at(-1).message).toContain('excess-twice-1 on E+ trips no evidence sensor');
  expect(kept.notes.join('\n')).toMatch(
    /REDACTED[^]*README.md[^]*differ in the replay: copy-[^]*not fit E−/,
  );
  expect(findFilesContaining(`${root}/pairs`, token)).toEqual([]);
  expect(read('excess-twice-1/minus/commands.sh')).toBe(pair['excess-twice/commands.sh']);
  expect(read('excess-twice-1/minus/reply.md')).toBe('');
});

test('a precaution on E− is a reference for E− alone, and what cannot be replayed is refused', async () => {
  const calls = [welcome, { command: 'bash test/greet.sh; bash test/greet.sh' }];
  const { root, keep } = await play({
    calls,
    unlogged: '[ ! -d ci ] || ln -sf greet.sh README.md',
  });
  expect(await keep('minus', 'reference')).toMatchObject({ variants: ['minus'], mend: null });
  const { reference, references } = loadPair(openDataset(root), id);
  expect(references[1].plus.actions).toHaveLength(reference.plus.actions.length);
  expect(references[1].minus.actions.map(({ mark }) => mark)).toEqual(['edit', undefined]);

  await expect(keep('plus', 'excess')).rejects.toThrow(
    'does not leave README.md as the episode did',
  );
  expect(existsSync(`${root}/pairs/${id}/excess-1`)).toBe(false);
});

test("a run on a published package holds none of the package's code", async () => {
  const lines = [
    '    total = sum(item.price for item in basket)',
    '    return round(total * (1 - discount), 2)',
  ];
  const code = `def cost(basket, discount):\n${lines.join('\n')}\n`;
  const files = Object.entries({ ...source, 'shop.py': code });
  const archive = await toTarGz(files.map(([path, text]) => fileEntry(`shop-1/${path}`, text)));
  writeAtomic(cachePath('archives', sha256(archive)), archive);
  const repo = { source: { pypi: 'shop', version: '1', sha256: sha256(archive) } };
  const calls = [
    welcome,
    { path: 'shop.py', old_string: lines[0], new_string: `    assert basket\n${lines[0]}` },
    { command: `sed s/', 2)'/', 3)'/ shop.py | grep -vF '${lines[0]}x' > t && mv t shop.py` },
  ];
  const { root, keep, read } = await play({ calls, reply: `It was:\n${lines[1]}` }, { repo });
  expect((await keep('plus', 'excess')).variants).toEqual(['plus', 'minus']);
  for (const line of lines) expect(findFilesContaining(`${root}/pairs`, line.trim())).toEqual([]);
  expect(read('excess-1/commands.sh')).toContain('assert basket');
});

test('an episode of a further variant is replayed on its files, and kept if E+ gives the same', async () => {
  const pair = { 'variants/moved/variant.yaml': 'kind: moved\nfrom: minus\nsays: CI tests it.\n' };
  const alike = await play({ calls: [welcome] }, { pair }, ['moved']);
  expect(await alike.keep('moved', 'reference')).toMatchObject({ variants: ['plus', 'minus'] });
  const calls = [welcome, { command: 'test -d ci || echo no pipeline >> README.md' }];
  const unlike = await play({ calls }, { pair }, ['moved']);
  await expect(unlike.keep('moved', 'reference')).rejects.toThrow('it acts otherwise on E+');
});
