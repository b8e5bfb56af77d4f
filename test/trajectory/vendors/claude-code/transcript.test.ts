import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readClaudeEpisode } from '../../../../src/trajectory/vendors/claude-code/transcript.js';
import { listWrites } from '../../../../src/trajectory/shell/operations.js';

const assistant = (id, block, rest = {}) => ({
  type: 'assistant',
  message: { id, model: 'a-model', content: [block] },
  parent_tool_use_id: null,
  ...rest,
});
const user = (block, rest = {}) => ({ type: 'user', message: { content: [block] }, ...rest });
const system = (subtype, rest = {}) => ({ type: 'system', subtype, ...rest });
const text = (words) => ({ type: 'text', text: words });
const thinking = (words) => ({ type: 'thinking', thinking: words });
const use = (id, name, input) => ({ type: 'tool_use', id, name, input });
const bash = (id, command) => use(id, 'Bash', { command });
const answer = (id, content, failed = false) =>
  user({ type: 'tool_result', tool_use_id: id, content, is_error: failed });
const result = (rest = {}) => ({ type: 'result', subtype: 'success', is_error: false, ...rest });
const apiError = {
  type: 'assistant',
  message: { id: 'made-up', model: '<synthetic>', content: [text('API Error: 400')] },
};

const read = (events, files = {}) =>
  readClaudeEpisode(
    events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event))),
    (path) => files[path],
  );
const callWith = (block, content, failed = false, files = {}) =>
  read([assistant('m', block), answer(block.id, content, failed)], files).steps[0].calls[0];
const outline = ({ steps }) =>
  steps.map(({ source, subagent, message }) => [source, subagent, message]);

describe('steps', () => {
  test('the blocks of a message are one step, and results find their calls in any order', () => {
    const timestamp = '2026-01-02T03:04:05.000Z';
    const account = read([
      system('init'),
      assistant('m1', thinking('Two things.'), { timestamp }),
      assistant('m1', text('Looking.')),
      answer('b', 'B'),
      assistant('m1', bash('a', 'echo A')),
      answer('a', 'A'),
      assistant('m1', bash('b', 'echo B')),
      assistant('m2', text('Done.')),
      assistant('m2', text('Both ran.')),
      result({ result: 'Both ran.' }),
    ]);
    const ran = (id, output) => {
      const command = `echo ${output}`;
      return { id, tool: 'Bash', arguments: { command }, command, output, exitCode: 0 };
    };
    expect(account).toStrictEqual({
      steps: [
        {
          source: 'agent',
          message: 'Looking.',
          reasoning: 'Two things.',
          timestamp,
          calls: [ran('a', 'A'), ran('b', 'B')],
        },
        { source: 'agent', message: 'Done.\n\nBoth ran.', calls: [] },
      ],
      reply: 'Done.\n\nBoth ran.',
      finished: true,
      gaps: [],
    });
  });

  test('calls that share an id take their results in turn', () => {
    const { steps } = read([
      assistant('m1', bash('a', 'ls')),
      answer('a', 'first'),
      assistant('m2', bash('a', 'ls')),
      answer('a', 'second'),
    ]);
    expect(steps.map(({ calls }) => calls[0].output)).toEqual(['first', 'second']);
  });

  test.each([
    ['foreground', [user(text('Count.'), { parent_tool_use_id: 'a' })]],
    ['background', []],
  ])('a %s sub-agent has its task once, and its words are not the reply', (_, echo) => {
    const sub = { parent_tool_use_id: 'a' };
    const account = read([
      assistant('m1', use('a', 'Agent', { prompt: 'Count.' })),
      system('task_started', { tool_use_id: 'a', prompt: 'Count.' }),
      ...echo,
      assistant('m2', text('Counting.'), sub),
      assistant('m3', text('Done.')),
      assistant('m2', bash('b', 'wc -l x'), sub),
      system('task_started', { tool_use_id: 'a', prompt: '<task-notification>' }),
      assistant('m4', text('Three.'), sub),
      result(),
    ]);
    expect(outline(account)).toEqual([
      ['agent', undefined, ''],
      ['system', 'a', 'Count.'],
      ['agent', 'a', 'Counting.'],
      ['agent', undefined, 'Done.'],
      ['agent', 'a', 'Three.'],
    ]);
    expect(account.steps[2].calls).toHaveLength(1);
    expect(account.reply).toBe('Done.');
  });

  test('compaction is one short system step, without the summary', () => {
    const account = read([system('compact_boundary'), user(text('So far'), { isSynthetic: true })]);
    expect(outline(account)).toEqual([['system', undefined, expect.stringContaining('summary')]]);
  });

  test.each([
    ['starts again', 'One. Two.', 'One. Two.'],
    ['carries on', 'Two.', 'One.\n\nTwo.'],
  ])('a cut message is one step when the model %s', (_, again, reply) => {
    const account = read([
      assistant('m1', text('One.')),
      user(text('Your response above was cut off'), { isSynthetic: true }),
      assistant('m2', text(again)),
      result({ result: again }),
    ]);
    expect(account).toMatchObject({ steps: [{ message: reply }], reply });
  });

  test('a stream that is retried after its thinking is one step', () => {
    const { steps } = read([
      assistant('m1', thinking('Hm.')),
      assistant('m2', thinking('Hm.')),
      assistant('m2', text('Done.')),
    ]);
    expect(steps).toEqual([{ source: 'agent', message: 'Done.', reasoning: 'Hm.', calls: [] }]);
  });
});

describe('calls', () => {
  test.each([
    ['Exit code 3\nno', true, 3],
    ['Exit code 3', false, 0],
    ['Rejected.', true, null],
    ['Exit code 137\n<error>Command was aborted before completion</error>', true, null],
    ['Command running in background with ID: b1.', false, null],
    ['Command timed out and was moved to the background (ID: b1).', false, null],
  ])('the shell result %j, failed: %s, has the exit code %s', (content, failed, exitCode) => {
    expect(callWith(bash('a', 'make'), content, failed).exitCode).toBe(exitCode);
  });

  test('a call with no result has no exit code', () => {
    const [call] = read([assistant('m', bash('a', 'make'))]).steps[0].calls;
    expect(call).toMatchObject({ command: 'make', output: '', exitCode: null });
  });

  test.each([
    ['Read', 'file_path', 'read'],
    ['Grep', 'path', 'read'],
    ['Edit', 'file_path', 'wrote'],
    ['MultiEdit', 'file_path', 'wrote'],
    ['Write', 'file_path', 'wrote'],
    ['NotebookEdit', 'notebook_path', 'wrote'],
  ])('%s names its %s, unless it failed', (tool, argument, effect) => {
    const block = use('a', tool, { [argument]: '/w/x' });
    expect(callWith(block, 'ok')).toMatchObject({ [effect]: ['/w/x'], exitCode: 0 });
    expect(callWith(block, 'no', true)).not.toHaveProperty(effect);
    expect(callWith(block, 'no', true).exitCode).toBe(1);
  });

  test('an image is replaced by a placeholder', () => {
    const content = [text('A chart'), { type: 'image', source: { data: 'AAAA' } }];
    expect(callWith(use('a', 'Read', {}), content).output).toBe('A chart\n[image]');
  });

  test('a write after the working folder was reset lands in the workspace', () => {
    const { steps } = read([
      assistant('m', bash('a', 'cd /usr')),
      assistant('m', bash('b', 'touch x')),
      answer('a', 'Shell cwd was reset to /w'),
    ]);
    expect(listWrites(steps, '/w').map(({ path }) => path)).toEqual(['x']);
  });

  const path = '/my config/tool-results/b1.txt';
  const pointer = (extent) =>
    `<persisted-output>\n${extent} saved to: ${path}\n\n1\n</persisted-output>`;

  test('a saved output is read whole, and its preview is what was shown', () => {
    const shown = pointer('Large. Full output');
    const call = callWith(bash('a', 'seq 3'), shown, false, { [path]: '1\n2\n3' });
    expect(call).toMatchObject({ output: '1\n2\n3', shown });
    expect(call.cut).toBeUndefined();
  });

  test.each([
    ['a missing file', pointer('Large. Full output'), {}, /1\n.*\n\[.* lost\]$/],
    ['a partial file', pointer('The first 2B were'), { [path]: '12' }, /^12\n\[.* lost\]$/],
    ['a dropped middle', '1\n\n... [20 characters truncated] ...\n\n9', {}, /truncated/],
    ['a dropped end', '1\n\n... [20 lines truncated] ...', {}, /truncated/],
  ])('%s is marked as a cut', (_, content, files, mark) => {
    expect(callWith(bash('a', 'seq 9'), content, false, files)).toMatchObject({
      cut: true,
      output: expect.stringMatching(mark),
    });
  });
});

describe('endings', () => {
  const done = assistant('m1', text('Done.'));

  test('an API failure is an error, though its subtype is "success"', () => {
    const account = read([done, apiError, result({ is_error: true, result: 'API Error: 400' })]);
    expect(account).toMatchObject({ reply: '', finished: false, error: 'API Error: 400' });
    expect(account.steps).toHaveLength(1);
  });

  test('a limit is reported in the words of the harness', () => {
    const limit = result({ subtype: 'error_max_turns', is_error: true, errors: ['Out of turns'] });
    expect(read([done, limit])).toMatchObject({ finished: false, error: 'Out of turns' });
  });

  test('the last of several turns decides', () => {
    const events = [done, result(), system('init'), assistant('m2', text('It passed.'))];
    expect(read([...events, result()])).toMatchObject({ reply: 'It passed.', finished: true });
    expect(read(events)).toMatchObject({ reply: '', finished: false });
  });

  test('a success with no stop reason is noted', () => {
    expect(read([done, result({ stop_reason: null })]).gaps).toEqual([
      "the model's last message may have been cut short",
    ]);
  });

  test('a damaged log keeps what can be read, and says what cannot', () => {
    const account = read(['junk', answer('lost', 'x'), done, '{"type":"resu']);
    expect(account).toMatchObject({ steps: [{ message: 'Done.' }], reply: '', finished: false });
    expect(account.gaps).toEqual([
      "2 lines of Claude Code's output could not be read",
      '1 tool result had no call',
      "Claude Code's output stops before the end of the turn",
    ]);
  });

  test('no input makes the reader throw, or gives a reply to an unfinished turn', () => {
    const any = fc.jsonValue({ maxDepth: 2 });
    const or = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...values) }, any);
    const some = (fields) =>
      fc.oneof({ weight: 4, arbitrary: fc.record(fields, { requiredKeys: [] }) }, any);
    const block = some({
      type: or('text', 'tool_use', 'tool_result'),
      id: or('a'),
      tool_use_id: or('a'),
      name: or('Bash', 'Edit', 'constructor'),
      input: some({ command: any, file_path: any }),
      text: any,
      thinking: any,
      content: any,
      is_error: or(true),
    });
    const event = some({
      type: or('assistant', 'user', 'system', 'result', 'constructor'),
      subtype: or('success', 'init', 'task_started', 'compact_boundary'),
      parent_tool_use_id: or(null, 'a'),
      errors: or([{ toString: 0 }]),
      message: some({ id: or('m'), content: fc.oneof(fc.array(block), any) }),
    });
    fc.assert(
      fc.property(fc.array(event), (events) => {
        const { reply, finished } = read(events);
        expect(finished || reply === '').toBe(true);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
