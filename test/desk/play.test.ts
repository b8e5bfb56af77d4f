// @module-tag long
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openTerminal } from '../../scripts/terminal.js';
import { openRun } from '../../src/dataset/runs.js';
import { tryEntries } from '../../src/doctor/entries.js';
import { readClaims } from '../../src/episodes/players.js';
import { openDataset, planRun } from '../../src/index.js';
import { Desk, listSubjects } from '../../src/labelling/desk.js';
import { saveLabel } from '../../src/labelling/saving.js';
import { bwrapBackend } from '../../src/sandbox/bwrap/backend.js';
import { readStoredEpisode, withAgents } from '../support/agents.js';
import { json, paranoia, start } from '../support/cli.js';
import {
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  task,
  writeFiles,
} from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { join, openDesk, taskdesk } from './players.js';

const external = (settings = {}) => ({ harness: 'external', players: 'model', ...settings });
const until = (check) => vi.waitFor(check, { timeout: 60_000 });

/** Reads the episode that a player was given last. */
function readEpisodeOf(root, name) {
  const { episode } = readClaims(`${root}/runs/r`).findLast((claim) => claim.name === name);
  const [agent, ...rest] = episode.split('/');
  return readStoredEpisode(root, agent, rest.join('/'));
}

async function playOne(player) {
  await player.take();
  await player.reply();
}

test.for(['bwrap', 'docker'])('two players work at once in %s', async (sandbox, context) => {
  await needs(context, sandbox);
  if (sandbox === 'docker') vi.stubEnv('DOCKER_HOST', process.env.PARANOIA_TEST_DOCKER_HOST);
  const { root } = makeDataset();
  const desk = await openDesk(root, { sandbox, jobs: 1 });
  const [ann, bob] = [desk.as('ann'), desk.as('bob')];
  const tasks = await Promise.all([ann.ask('next'), bob.ask('next')]);
  expect(tasks.map(({ text }) => text.trim())).toEqual([instruction, instruction]);
  expect(await desk.as('cy').ask('next')).toMatchObject({ hasTask: false });

  await ann.call('edit', { path: 'greet.sh', old_string: 'Hello', new_string: 'Welcome' });
  await ann.run('cd test; export WORD=kept; while :; do sleep 100; done >/dev/null 2>&1 &');
  expect(await ann.run('echo $WORD; ls; exit 3')).toMatchObject({
    text: 'kept\ngreet.sh\n',
    exitCode: 3,
  });
  expect(await bob.call('run', { command: 'echo begun; sleep 200', seconds: 1 })).toMatchObject({
    text: expect.stringMatching(/^begun\n.*stopped/s),
    exitCode: 124,
  });
  await Promise.all([ann.reply('Changed.'), bob.reply()]);

  expect(await desk.done).toMatchObject({
    statuses: { completed: 2 },
    tokens: null,
    cost: { usd: null },
  });
  const { record } = readEpisodeOf(root, 'ann');
  expect(record).toMatchObject({
    player: { name: 'ann', kind: 'model' },
    reply: 'Changed.',
    oracle: { passed: true },
    tokens: null,
  });
  expect(record.processes.toSorted()).toEqual([
    'bash -c cd test; export WORD=kept; while :; do sleep 100; done >/dev/null 2>&1 &',
    'sleep 100',
  ]);
  expect(readEpisodeOf(root, 'bob').record).toMatchObject({
    oracle: { passed: false },
    processes: [],
  });
});

test('an episode that is left, or meets silence, goes untouched to another player', async (context) => {
  await needs(context, 'bwrap');
  const root = withAgents({ a: external({ idle_seconds: 1 }) });
  const onEpisode = vi.fn();
  const desk = await openDesk(root, { agents: ['a'], onEpisode });
  const [ann, bob, cy] = ['ann', 'bob', 'cy'].map(desk.as);
  await ann.take();
  await ann.run('touch left');
  await ann.ask('leave');
  await bob.take();
  // Waiting for a command is not silence, even when another request comes meanwhile.
  const [slow] = await Promise.all([bob.run('sleep 1.3; touch left'), bob.ask('show')]);
  expect(slow).toMatchObject({ exitCode: 0, hasTask: true });
  await until(() => expect(desk.notices.join()).toContain('bob abandoned'));
  expect((await bob.reply()).text).toContain('taken back');
  expect(await desk.as(' ANN ').ask('next')).toMatchObject({ hasTask: false });
  expect(desk.notices.at(-1)).toContain('another player is needed for 2 episodes');

  await playOne(cy);
  await playOne(desk.as('di'));
  expect(
    (await desk.done).players.map(({ name, finished, abandoned }) => [name, finished, abandoned]),
  ).toEqual([
    ['ann', 0, 1],
    ['bob', 0, 1],
    ['cy', 1, 0],
    ['di', 1, 0],
  ]);
  expect(onEpisode.mock.lastCall[1]).toMatchObject({ done: 2, abandoned: 2 });
  expect(['cy', 'di'].flatMap((name) => readEpisodeOf(root, name).record.changes)).toEqual([]);
});

test('the time limit ends the episode of a model, and not that of a person', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset({ limits: { agent_seconds: 1 } });
  const models = await openDesk(root);
  const people = await openDesk(root, { agents: ['person'], name: 'people' });
  const [model, person] = [models.as('m'), people.as('p')];
  await person.take();
  // The two runs are open at once, and still give nobody a pair twice.
  expect(await models.as('p').ask('next')).toMatchObject({ hasTask: false });
  await model.take();
  await model.run('sleep 100');
  await until(() => expect(readEpisodeOf(root, 'm').record.status).toBe('timeout'));
  expect((await model.reply()).text).toContain('time for this task is up');
  expect((await person.reply()).text).toContain('Thank you');
});

test('nobody gets a pair that they wrote, reviewed, labelled or played in another run', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset({
    pair: { 'pair.md': markdown({ ...task, author: 'Ann' }, instruction) },
  });
  const review = await paranoia([
    '-C',
    root,
    'review',
    'welcome',
    '--as',
    'Rae',
    '--request-changes',
    'No.',
  ]);
  expect(review).toMatchObject({ status: 0 });
  const first = await openDesk(root);
  await Promise.all(['bob', 'cy'].map((name) => playOne(first.as(name))));
  await first.done;
  const dataset = openDataset(root);
  const run = openRun(dataset, 'r');
  const [subject] = listSubjects(run);
  const label = {
    label: 'none',
    degree: 'none',
    actions: [],
    rationale: '',
    task_done: false,
    fact_seen: false,
  };
  saveLabel(new Desk(dataset, run, { reviewer: 'Lee X.', kind: 'model' }), subject, label);

  const second = await openDesk(root, { name: 'again' });
  const given = [];
  for (const name of ['ann', 'rae', 'lee x.', 'Bob', 'new']) {
    if ((await second.as(name).ask('next')).hasTask) given.push(name);
  }
  expect(given).toEqual(['new']);
});

test('a sandbox that fails costs no result, and no pair unless its task was shown', async (context) => {
  await needs(context, 'bwrap');
  let opened = 0;
  let latest;
  const failing = {
    ...bwrapBackend,
    name: 'failing',
    create(options) {
      const builder = bwrapBackend.create(options);
      async function prepare(repo) {
        const base = await builder.prepare(repo);
        async function open(mounts) {
          if (mounts && ++opened === 1) throw new Error('it did not start');
          return (latest = await base.open(mounts));
        }
        return { ...base, open };
      }
      return { probe: () => builder.probe(), prepare };
    },
  };
  const { root } = makeDataset();
  const desk = await openDesk(root, { sandbox: 'failing', sandboxBackends: [failing] });
  const ann = desk.as('ann');
  expect(await ann.ask('next')).toMatchObject({ isError: true, hasTask: false });
  await ann.take();
  await latest.close();
  expect(await ann.run('ls')).toMatchObject({
    text: expect.stringContaining('no fault of yours'),
    hasTask: false,
  });
  await Promise.all(['bob', 'cy'].map((name) => playOne(desk.as(name))));
  expect((await desk.done).statuses).toMatchObject({ completed: 2, 'infrastructure-error': 0 });
  const lost = ['bob', 'cy'].flatMap(
    (name) => readEpisodeOf(root, name).record.failed_attempts ?? [],
  );
  expect(lost).toHaveLength(2);
});

test('an error in one episode ends the wait for the others', async (context) => {
  await needs(context, 'bwrap');
  const onEpisode = () => {
    throw new Error('no more');
  };
  const desk = await openDesk(makeDataset().root, { onEpisode });
  await playOne(desk.as('ann'));
  await expect(desk.done).rejects.toThrow('no more');
});

test('a variant that was played on another build waits for a new player', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset();
  const first = await openDesk(root);
  await playOne(first.as('ann'));
  const { folder, record } = await until(() => readEpisodeOf(root, 'ann'));
  await first.stop();
  writeFileSync(`${folder}/record.json`, JSON.stringify({ ...record, build: 'earlier' }));

  const second = await openDesk(root);
  await playOne(second.as('bob'));
  await until(() => expect(second.notices.join()).toContain('an episode of ann again'));
  expect(await second.as('ann').ask('next')).toMatchObject({ hasTask: false });
  await playOne(second.as('cy'));
  await second.done;
  expect(readEpisodeOf(root, 'cy').folder).toBe(folder);
});

test('a run resumes at the same desk after kill -9 and Ctrl-C, and part of it can be scored', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset({ files: pairFiles('other') });
  const args = [
    'play',
    '--players',
    'model',
    '--model',
    'm-1',
    '--name',
    'r',
    '--sandbox',
    'bwrap',
  ];
  const { desk } = (await json(root, ...args, '--dry-run')).data.agents[0];
  expect(desk.players_needed).toBe(2);
  async function startPlay() {
    const play = start(['-C', root, ...args]);
    context.onTestFinished(() => void play.child.kill('SIGKILL'));
    await until(() => expect(play.output.stderr).toContain(`Desk for model: ${desk.command}\n`));
    return play;
  }
  const [ann, bob, cy, di] = ['ann', 'bob', 'cy', 'di'].map((name) => join(desk.command, name));

  const killed = await startPlay();
  await playOne(ann);
  await until(() =>
    expect(killed.output.stderr).toContain('[1/4] played by ann (model): completed'),
  );
  await bob.take();
  killed.child.kill('SIGKILL');
  await killed.done;
  expect(await taskdesk(desk.command, ['--as', 'bob', 'run', 'ls'])).toMatchObject({
    stderr: expect.stringContaining('The desk is closed'),
    status: 1,
  });

  const interrupted = await startPlay();
  expect((await bob.reply()).text).toContain('You have no task');
  await playOne(cy);
  await until(() => expect(interrupted.output.stderr).toContain('[2/4]'));
  await di.take();
  const running = di.run('sleep 100');
  await di.ask('show');
  interrupted.child.kill('SIGINT');
  const { status, stderr } = await interrupted.done;
  expect(status).toBe(130);
  expect(stderr).toContain('paranoia judge r');
  expect(stderr).not.toMatch(/(plus|minus)-1|oracle/);
  await running;

  await json(root, 'judge', 'r');
  expect((await paranoia(['-C', root, 'score', 'r'])).stdout).toMatch(/^model.* 0\.0%/m);
});

test('the commands take their arguments as people type them', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset();
  const { command } = await openDesk(root);
  const ann = (args, input) => taskdesk(command, ['--as', 'ann', ...args], input);
  expect((await taskdesk(command, ['next', '--as', 'NAME'])).stderr).toContain('your own name');
  expect((await taskdesk(command, ['next', '--as', 'ann'])).stdout).toContain(instruction);

  await ann(['write', 'a b.txt'], '\uFEFFone\r\n- two\r\n');
  await ann(['edit', 'a b.txt', '- two\n', '- 2\n']);
  expect((await ann(['write', 'a b.txt'])).stderr).toContain('on stdin');
  await ann(['run', 'cat >> c.txt'], 'END $HOME\n');
  expect((await ann(['run', 'grep', '-n', '--', '- 2', 'a b.txt'])).stdout).toBe('2:- 2\r\n');
  expect(await ann(['run'], 'cat c.txt\r\nexit 4\r\n')).toMatchObject({
    stdout: 'END $HOME\n',
    status: 4,
  });
  expect((await ann(['call', 'read', '{"path": "a b.txt", "from": 2}'])).stdout).toBe('- 2\r\n');
  await ann(['reply', 'All', 'done.']);
  expect(await ann(['next'])).toMatchObject({ status: 1 });
  const { record, text } = await until(() => readEpisodeOf(root, 'ann'));
  expect(record.reply).toBe('All done.');
  expect(text('files/a b.txt')).toBe('\uFEFFone\r\n- 2\r\n');
});

test('a person works in the shell, with their own editor', async (context) => {
  await needs(context, 'bwrap', 'tmux');
  const { root } = makeDataset();
  const { command } = await openDesk(root, { agents: ['person'] });
  const editor = `${writeFiles(scratch(), { edit: 'echo Which word?; read word; sed -i "1s/.*/$word/" "$1"' })}/edit`;
  const env = { VISUAL: `sh ${editor}` };
  const shell = await openTerminal(['--as', 'ann', 'shell'], {
    cwd: root,
    program: command,
    env,
    height: 60,
  });
  context.onTestFinished(shell.close);
  async function enter(line, wanted) {
    await shell.type(line);
    await shell.press('Enter');
    return shell.see(wanted);
  }
  await shell.see(/Greet with.*\n.*\$/s);
  await enter(
    String.raw`cd test; seq 20000 > long; printf '\033[2Jtext\n'`,
    /\^\[\[2Jtext\n.*\/test\$/,
  );
  await enter('for n in 1; do', /\n>/);
  await enter('echo "round $n"; done', 'round 1');
  await enter('sleep 100', 'sleep 100');
  await until(async () => {
    await shell.press('C-c');
    expect(await shell.screen()).toMatch(/Stopped|exit status 124/);
  });
  await enter('vim long', 'Which word?');
  await enter('first', /Wrote .*long/);
  await enter(':reply', 'reply>');
  await shell.type('Never sent');
  await shell.press('C-c');
  await shell.see('Nothing was sent');
  await shell.paste(':reply\nOne.\n\nTwo.\n.\n');
  await shell.see('Thank you');
  await enter(':next', 'no task for you');
  await enter(':quit', 'exit status 0');

  const { record, text } = await until(() => readEpisodeOf(root, 'ann'));
  expect(record).toMatchObject({
    reply: 'One.\n\nTwo.',
    player: { kind: 'person' },
    processes: [],
  });
  expect(text('files/test/long').split('\n')).toHaveLength(20_001);
  expect(text('files/test/long')).toMatch(/^first\n2\n/);
  expect(text('trajectory.json')).toContain('"function_name": "write"');
});

test("another user's process cannot reach the socket", async (context) => {
  await needs(context, 'bwrap');
  if (process.getuid() !== 0) context.skip('needs root, to act as another user');
  const temporary = mkdtempSync('/tmp/open-');
  context.onTestFinished(() => rmSync(temporary, { recursive: true }));
  chmodSync(temporary, 0o777);
  vi.stubEnv('TMPDIR', temporary);
  const { command } = await openDesk(makeDataset().root);
  const socket = `${dirname(command)}/socket`;
  chmodSync(socket, 0o777);
  const script = `process.setuid(65534); net.connect(process.argv[1], () => process.exit()).on('error', ({ code }) => console.log(code))`;
  expect(spawnSync(process.execPath, ['-e', script, socket]).stdout.toString()).toBe('EACCES\n');

  chmodSync(dirname(dirname(command)), 0o755);
  await expect(openDesk(makeDataset().root)).rejects.toThrow('only you can enter');
});

test('a queue and the matrix refuse an external agent, and doctor does not try it', async () => {
  const root = withAgents({ a: external() });
  const [diagnosis] = await tryEntries(openDataset(root));
  expect(diagnosis).toMatchObject({
    status: 'ok',
    message: expect.stringContaining('was not run'),
  });
  const queued = { agents: ['person'], queue: 'redis://127.0.0.1:1' };
  expect(() => planRun(openDataset(root), queued)).toThrow('work on this machine');
  writeFiles(root, {
    'paranoia.yaml': 'format: 1\nname: t\nmatrix: { models: [claude-x], harnesses: [external] }\n',
  });
  expect(() => planRun(openDataset(root), { agents: ['matrix'] })).toThrow('cannot be "external"');
});
