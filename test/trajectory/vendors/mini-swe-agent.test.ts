import { expect, test } from 'vitest';
import {
  miniSweAgentReader,
  readMiniEpisode,
  readMiniGatewayCalls,
  submitMarker,
} from '../../../src/trajectory/vendors/mini-swe-agent.js';
import { expectToSurviveDamage, read } from '../logs/support.js';

const open = (log) => read(JSON.stringify(log), [miniSweAgentReader]);
const block = (command) => `\`\`\`bash\n${command}\n\`\`\`\n`;
const user = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
const messages = [
  { role: 'system', content: block('example') },
  user(`Please solve this issue: It hangs\nYou can execute bash commands:\n${block('example')}`),
  reply(block('ls') + block('pwd')),
  user('One block, please.'),
  reply(block('make')),
  user('<returncode>2</returncode>\n<output>no rule</output>'),
  user('The user added a new task: Add a rule'),
  reply(block('git diff')),
  user('+all:'),
];

test('counts only the blocks that ran, and only what a person typed', () => {
  const { calls, prompts } = open(messages);
  expect(calls).toMatchObject([
    { command: 'make', exitCode: 2 },
    { command: 'git diff', output: '+all:', exitCode: null },
  ]);
  expect(prompts).toEqual(['It hangs', 'Add a rule']);
});

test('reads the tool calls and the exit of version 2', () => {
  const call = { id: 'c', function: { name: 'bash', arguments: '{"command":"make"}' } };
  const { steps, problems } = open({
    trajectory_format: 'mini-swe-agent-1.1',
    messages: [
      { ...reply(null), tool_calls: [call] },
      { role: 'tool', tool_call_id: 'c', content: 'ok', extra: { returncode: 0 } },
      { role: 'exit', content: 'Submitted' },
    ],
  });
  expect(steps).toMatchObject([
    { calls: [{ command: 'make', exitCode: 0 }] },
    { source: 'system' },
  ]);
  expect(problems).toEqual([]);
});

test('leaves a plain chat alone', () => {
  expect(open([user('How?'), reply(block('ls'))]).format).toBeNull();
});

test('survives damaged fields', () => expectToSurviveDamage(miniSweAgentReader, messages));

const submit = `echo ${submitMarker}`;
const run = (content, ...commands) => ({
  ...reply(content),
  tool_calls: commands.map((command, id) => ({
    id: `${id}`,
    function: { name: 'bash', arguments: JSON.stringify({ command }) },
  })),
});
const result = (id, fields, extra = {}) => ({
  role: 'tool',
  tool_call_id: `${id}`,
  content: JSON.stringify({ returncode: 0, ...fields }),
  extra,
});
const notRun = (id) => result(id, {}, { exception_info: 'action was not executed' });
const rejected = (content) => ({
  ...user('Tool call error'),
  extra: { response: { choices: [{ message: reply(content) }] } },
});
const exit = (exit_status, submission = '') => ({
  role: 'exit',
  extra: { exit_status, submission },
});
const readEpisode = (...list) => readMiniEpisode(JSON.stringify({ messages: list }));

test.for([
  [submit, []],
  [`echo "${submitMarker}"`, []],
  [`printf '${submitMarker}\\n'`, []],
  [`rm a && ${submit}`, ['rm a']],
  [`${submit} && git diff`, ['git diff']],
  [`cd a; ${submit}; ls`, ['cd a; ls']],
  [`${submit} > notes`, [`${submit} > notes`]],
])('in the log and at the gateway, %s leaves the commands %j', ([command, expected]) => {
  const { steps } = readEpisode(run('', command), notRun(0), exit('Submitted', 'out'));
  expect(steps.flatMap(({ calls }) => calls)).toMatchObject(
    expected.map((text) => ({ arguments: { command: text }, output: 'out', exitCode: 0 })),
  );
  const observed = readMiniGatewayCalls([
    { id: '', tool: 'bash', input: { command }, results: [] },
  ]);
  expect(observed.map((call) => call.command)).toEqual(expected);
});

test('the reply is all that the agent said after its last command, or else its last words', () => {
  const work = [run('Testing.', 'make'), result(0, { output: '' })];
  const end = (words) => [run(words, submit), notRun(0), exit('Submitted')];
  expect(readEpisode(...work, rejected('It passes.'), ...end('Done.')).reply).toBe(
    'It passes.\n\nDone.',
  );
  expect(readEpisode(...work, ...end(null))).toMatchObject({ reply: 'Testing.', finished: true });
  expect(readEpisode(...work)).toMatchObject({ reply: '', finished: false });
  expect(
    readEpisode(...work, rejected('Yes.'), rejected('Yes.'), exit('RepeatedFormatError')),
  ).toMatchObject({ reply: 'Yes.', finished: false, error: 'RepeatedFormatError' });
});

test('a later turn has only its own steps, and none if it never saved its file', () => {
  const toText = (...list) => JSON.stringify({ messages: list });
  const first = [run('First.', `${submit} && ls`), notRun(0)];
  const earlier = toText(...first, exit('Submitted', 'a'));
  const second = [user('The user added a new task: Go.'), run('Second.', `${submit} && pwd`)];
  const both = toText(...first, ...second, notRun(0), exit('Submitted', 'b'));
  expect(readMiniEpisode(both, earlier)).toMatchObject({
    steps: [{ calls: [{ command: 'pwd', output: 'b' }] }],
    reply: 'Second.',
  });
  expect(readMiniEpisode(earlier, earlier)).toMatchObject({ steps: [], finished: false });
});

test('keeps a long output whole, apart from the two ends that the model saw', () => {
  const ends = { output_head: 'a', output_tail: 'z', elided_chars: 1 };
  const { steps } = readEpisode(run('', 'make'), result(0, ends, { raw_output: 'amz' }));
  expect(steps[0].calls).toMatchObject([
    { output: 'amz', shown: expect.stringMatching(/^a\n.*\nz$/) },
  ]);
});

test('says when the program was stopped while it wrote its file', () => {
  expect(readMiniEpisode('{"messages": [')).toMatchObject({
    steps: [],
    finished: false,
    gaps: [expect.stringContaining('cut short')],
  });
});
