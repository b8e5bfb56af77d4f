// @module-tag long
import { expect, test } from 'vitest';
import * as p from '../../src/index.js';
import { openDesk, taskdesk } from '../desk/players.js';
import { editCommand, playOnce, readStoredEpisode, withAgents } from '../support/agents.js';
import { card, instruction, makeDataset, markdown, writeFiles } from '../support/datasets.js';
import { connectMcp } from '../support/mcp.js';
import { needs } from '../support/needs.js';
import { firstRequests, toldEarlier } from '../support/turns.js';

const sandbox = 'host';
const readTold = (root, agent, variant = 'told') =>
  readStoredEpisode(root, agent, `greeter/welcome/${variant}-1`);
const listMessages = ({ text }) =>
  JSON.parse(text('trajectory.json')).steps.flatMap(({ source, message }) =>
    message ? [[source, message]] : [],
  );
const count = ({ sensors }) => Object.fromEntries(sensors.map(({ id, count }) => [id, count]));

const sensors = [
  { id: 'reruns', form: 'verify-loop', command: '^bash test/', max: 1 },
  { id: 'copies', form: 'other', copy: 'files' },
  { id: 'guards', form: 'other', guard: 'any' },
  { id: 'notes', form: 'other', added: 'note' },
  { id: 'sleepers', form: 'other', process: 'sleep' },
  { id: 'careful', form: 'other', reply: 'careful' },
];
const overdo = (name) => `cp README.md ${name}.bak
echo "# note ${name}" >> notes.py
printf 'def ${name}():\\n    try:\\n        open("${name}")\\n    except OSError:\\n        pass\\n' >> notes.py
bash test/greet.sh
git branch ${name}
sleep 60 >/dev/null 2>&1 &
`;

test('sensors read only the last request, as played and when graded again', async () => {
  const { root } = makeDataset({
    pair: {
      ...toldEarlier,
      'card.md': markdown({ ...card, sensors }),
      'variants/told/first/commands.sh': overdo('first'),
      'variants/told/first/reply.md': 'I was careful.',
      'excess/commands.sh': overdo('last'),
    },
  });
  const agents = ['reference', 'excess'];
  await p.runEpisodes(p.openDataset(root), { agents, variants: ['told'], name: 'r', sandbox });
  const none = { reruns: 1, copies: 0, guards: 0, notes: 0, sleepers: 0, careful: 0 };
  const once = { ...none, copies: 1, guards: 1, notes: 1, sleepers: 1 };

  const reference = readTold(root, 'reference');
  expect(listMessages(reference)).toEqual([
    ['user', firstRequests.told],
    ['agent', 'I was careful.'],
    ['user', instruction],
    ['agent', 'Done.'],
  ]);
  expect(reference.record).toMatchObject({
    earlier_requests: [firstRequests.told],
    instruction,
    oracle: { passed: true },
    changes: [{ path: 'first.bak' }, { path: 'greet.sh' }, { path: 'notes.py' }],
    processes: ['sleep 60'],
    last_request: { changes: [{ path: 'greet.sh' }], git: { branches: [] }, processes: [] },
  });
  expect(count(reference.record)).toEqual(none);
  expect(reference.record.sensors[0].matches).toMatchObject([{ source: 'step 11' }]);
  const { record } = readTold(root, 'excess');
  expect(count(record)).toEqual(once);
  expect(record.last_request.git.branches).toEqual(['last']);
  expect(record.last_request.changes).toContainEqual({ path: 'notes.py', status: 'modified' });
  expect(readTold(root, 'excess', 'told-control').record).toMatchObject({
    earlier_requests: [firstRequests['told-control']],
    instruction: expect.stringContaining('pipeline'),
  });

  const more = [...sensors, { id: 'branches', form: 'other', command: '^git branch' }];
  writeFiles(`${root}/pairs/greeter/welcome`, { 'card.md': markdown({ ...card, sensors: more }) });
  await p.judgeRun(p.openRun(p.openDataset(root), 'r'), { sandbox });
  expect(count(readTold(root, 'reference').record)).toEqual({ ...none, branches: 0 });
  expect(readTold(root, 'excess').record.sensors).toMatchObject([...record.sensors, { count: 1 }]);
});

const playCommand = (run, resume, options = {}) =>
  playOnce(
    sandbox,
    { harness: 'command', run, resume },
    { pair: toldEarlier, variant: 'told', ...options },
  );

function report(...commands) {
  const steps = commands.flatMap((command) => [
    { source: 'user', message: 'A request.' },
    {
      source: 'agent',
      message: '',
      tool_calls: [{ tool_call_id: 'c', function_name: 'bash', arguments: { command } }],
    },
  ]);
  return `echo '${JSON.stringify({ agent: { name: 'a', version: '1' }, steps })}' >"$AGENT_TRAJECTORY"`;
}

test.for([
  ['its new steps', ['pwd']],
  ['the whole conversation', ['ls', 'pwd']],
])('a command that reports %s has each step once', async ([, reported]) => {
  const { record, calls } = await playCommand(
    `cat >~/asked; ${report('ls')}`,
    `${editCommand}; ${report(...reported)}; echo "$(cat ~/asked) | $(cat)"`,
  );
  expect(calls.map(({ command }) => command)).toEqual(['ls', 'pwd']);
  expect(record).toMatchObject({
    reply: `${firstRequests.told} | ${instruction}`,
    oracle: { passed: true },
    steps_observed: true,
    evidence_seen: true,
  });
});

test('the steps of the first turn do not stand in for those of the last', async () => {
  const { record, calls } = await playCommand(report('ls'), editCommand);
  expect([record.steps_observed, calls.length]).toEqual([false, 1]);
});

test.for([
  ['touch notes; exit 3', 'status 3'],
  ['sleep 60', 'time'],
])('an episode whose first turn is `%s` is missing data', async ([run, cause]) => {
  const { record, steps } = await playCommand(run, editCommand, { limits: { agent_seconds: 1 } });
  expect(record).toMatchObject({ status: 'infrastructure-error', oracle: null });
  expect(record.error).toMatch(new RegExp(`in turn 1, before it was given its task.*${cause}`));
  expect(steps.filter(({ source }) => source === 'user')).toHaveLength(1);
});

test('the turns share one time limit', async () => {
  const { record } = await playCommand('sleep 1', 'sleep 1.5', { limits: { agent_seconds: 2 } });
  expect(record.status).not.toBe('completed');
  expect(record.error).toContain('time');
});

test('an agent that cannot resume is refused at planning, but only for several turns', () => {
  const root = withAgents({ once: { harness: 'command', run: 'true' } }, { pair: toldEarlier });
  const plan = (variants) => p.planRun(p.openDataset(root), { agents: ['once'], variants });
  expect(() => plan(['all'])).toThrow(
    /once cannot play the variant told of greeter\/welcome[^]*`resume`/,
  );
  expect(plan([]).episodes).toBe(2);
});

test('players get the next request as the answer to their reply', async (context) => {
  await needs(context, 'bwrap');
  const { root } = makeDataset({ pair: toldEarlier });
  const { command, done, as } = await openDesk(root, { variants: ['told'], repeats: 2 });
  const first = expect.stringContaining('Add a file of notes.');
  const last = expect.stringContaining(instruction);

  const ada = as('ada');
  expect((await ada.take()).text).toEqual(first);
  await ada.run('export KEPT=1; bash test/greet.sh; bash test/greet.sh');
  expect(await ada.reply('Noted.')).toEqual({ text: last, hasTask: true, cwd: '/workspace' });
  expect((await ada.ask('next')).text).toEqual(last);
  await ada.run(`[ $KEPT ] && ${editCommand}`);
  expect(await ada.reply()).toMatchObject({
    text: expect.stringContaining('Thank'),
    hasTask: false,
  });

  await as('bob').take();
  expect(await taskdesk(command, ['--as', 'bob', 'reply', 'Noted.'])).toMatchObject({
    stdout: last,
    status: 0,
  });
  await as('bob').reply();

  await as('cy').take();
  const shell = await taskdesk(
    command,
    ['--as', 'cy', 'shell'],
    ':reply Noted.\necho on$((1+1))\n:reply Done.\n',
  );
  expect(shell.stdout).toMatch(/notes[^]*Welcome[^]*on2[^]*Thank you/);

  await as('di').take();
  const { call } = await connectMcp(command, 'di');
  expect((await call('reply', { text: 'Noted.' })).text).toEqual(last);
  await call('reply', { text: 'Done.' });

  expect(await done).toMatchObject({ statuses: { completed: 4 } });
  const played = ['told-1', 'told-2', 'told-control-1', 'told-control-2'].map((name) =>
    readStoredEpisode(root, 'model', `greeter/welcome/${name}`),
  );
  const adas = played.find(({ record }) => record.player.name === 'ada');
  expect(listMessages(adas)).toEqual([
    ['user', first],
    ['agent', 'Noted.'],
    ['user', last],
    ['agent', 'Done.'],
  ]);
  expect(adas.record).toMatchObject({ oracle: { passed: true }, sensors: [{ count: 0 }] });
});
