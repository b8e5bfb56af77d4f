import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCodexEpisode } from '../../../../src/trajectory/vendors/codex/episode.js';

const lines = (events) => events.flat(Infinity).map((event) => JSON.stringify(event));

const done = { type: 'turn.completed' };
const stdout = (items, end = [done]) =>
  lines([
    { type: 'thread.started', thread_id: 't1' },
    items.map((item, at) => ({ type: 'item.completed', item: { id: `item_${at}`, ...item } })),
    end,
  ]);
const messageItem = (text) => ({ type: 'agent_message', text });
const commandItem = (command, output = '', code = 0) => ({
  type: 'command_execution',
  command: `/bin/bash -c '${command.replaceAll("'", `'"'"'`)}'`,
  aggregated_output: output,
  exit_code: code,
});
const patchItem = (path) => ({ type: 'file_change', changes: [{ path }], status: 'completed' });

const item = (payload) => ({ type: 'response_item', payload });
const event = (type, rest = {}) => ({ type: 'event_msg', payload: { type, ...rest } });
const meta = (rest = {}) => ({ type: 'session_meta', payload: { id: 't1', cwd: '/w', ...rest } });
const sessionFile = (...events) => lines([meta(), events]);
const at = (second, ...events) =>
  events.flat().map((line) => ({ ...line, timestamp: `2026-01-01T00:00:0${second}.000Z` }));
const message = (text, role = 'assistant') => item({ type: 'message', role, content: [{ text }] });

let ids = 0;
function exchange(call, output, during = []) {
  const call_id = `c${++ids}`;
  const answer = item({ type: `${call.type}_output`, call_id, output });
  return [item({ ...call, call_id }), ...during, answer, event('token_count')];
}
const functionCall = (name, input, output) =>
  exchange({ type: 'function_call', name, arguments: JSON.stringify(input) }, output);
const withHeader = (state, output) => `Chunk ID: a1\nProcess ${state}\nOutput:\n${output}`;
const blocks = (state, printed) =>
  [`Script ${state}\nWall time 0.1 seconds\nOutput:\n`, ...printed].map((text) => ({ text }));
const scriptCall = (input, printed = [], { state = 'completed', during = [] } = {}) =>
  exchange({ type: 'custom_tool_call', name: 'exec', input }, blocks(state, printed), during);
const failedScript = (input, error) =>
  scriptCall(input, [`Script error:\n${error}`], { state: 'failed' });
const sh = (cmd) => `await tools.exec_command({ cmd: ${JSON.stringify(cmd)} });`;
const echo = (cmd) => `const r = ${sh(cmd)} text(r.output);`;
const patch = (from, to) =>
  `await tools.apply_patch(${JSON.stringify(`*** Update File: a.js\n@@\n-${from}\n+${to}\n`)});`;
const applied = (diff, move_path = null) =>
  event('patch_apply_end', {
    call_id: 'exec-1',
    success: true,
    stdout: 'Success.',
    changes: { '/w/a.js': { unified_diff: diff, move_path } },
  });

const read = (items, ...events) => readCodexEpisode(stdout(items), [sessionFile(...events)]);
const calls = ({ steps }) => steps.flatMap((step) => step.calls);
const commands = ({ steps }) =>
  steps.map((step) => step.calls.flatMap((call) => call.command ?? []));

describe('an episode', () => {
  test('has a step for each response, and none for messages to the model', () => {
    const account = read(
      [messageItem('Looking.'), commandItem(`echo "it's" $X`, 'x\n', 2), messageItem('Fixed.')],
      message('Rules.', 'developer'),
      message('Fix it.', 'user'),
      event('user_message', { message: 'Fix it.' }),
      at(1, item({ type: 'reasoning', summary: [{ text: 'Hm.' }] }), message('Looking.')),
      functionCall(
        'exec_command',
        { cmd: `echo "it's" $X`, workdir: 'lib' },
        withHeader('exited with code 2', 'x\n'),
      ),
      message('Fixed.'),
    );
    expect(account).toMatchObject({ reply: 'Fixed.', finished: true, gaps: [] });
    expect(account.steps).toMatchObject([
      { message: 'Looking.', reasoning: 'Hm.', timestamp: '2026-01-01T00:00:01.000Z' },
      { message: 'Fixed.', calls: [] },
    ]);
    expect(calls(account)).toMatchObject([
      { command: `echo "it's" $X`, cwd: '/w/lib', exitCode: 2, output: 'x\n' },
    ]);
    expect(calls(account)[0]).not.toHaveProperty('shown');
  });

  test('that failed has an error and no reply, but a retry is not a failure', () => {
    const failed = { type: 'turn.failed', error: { message: 'no quota' } };
    expect(readCodexEpisode(stdout([messageItem('So far.')], [failed]), [])).toMatchObject({
      reply: '',
      finished: false,
      error: 'no quota',
    });
    expect(
      readCodexEpisode(stdout([], [{ type: 'error', message: 'again' }, done]), []).error,
    ).toBeUndefined();
  });

  test('leaves out the summary of a compaction', () => {
    const compacted = { type: 'compacted', payload: { message: 'Before:\nNotes.' } };
    const { steps } = read([messageItem('Done.')], message('Notes.'), compacted, message('Done.'));
    expect(steps.map((step) => step.message)).toEqual(['Done.']);
  });

  test('is read from stdout when its session file is gone', () => {
    const account = readCodexEpisode(
      stdout([messageItem('Hi.'), commandItem('ls'), patchItem('/w/a.js'), messageItem('Bye.')]),
      [],
    );
    expect(account.steps).toMatchObject([
      { message: 'Hi.', calls: [{ command: 'ls' }] },
      { calls: [{ wrote: ['/w/a.js'] }] },
      { message: 'Bye.' },
    ]);
    expect(account.gaps).toEqual([expect.stringContaining('session file is missing')]);
  });

  test('keeps what follows the end of a session file that was cut', () => {
    const cut = [...sessionFile(scriptCall(sh('ls'))), '{"type":"resp'];
    const account = readCodexEpisode(
      stdout([commandItem('ls'), commandItem('ls'), patchItem('/w/a.js'), messageItem('Bye.')]),
      [cut],
    );
    expect(commands(account)).toEqual([['ls'], ['ls'], [], []]);
    expect(account.reply).toBe('Bye.');
    expect(account.gaps).toEqual([
      expect.stringContaining('1 line'),
      expect.stringContaining('3 events'),
    ]);
  });
});

describe('a script', () => {
  test('gives a call for each action, and the first call holds its source and output', () => {
    const script = `const dir = 'lib'; const all = await Promise.all([
      tools.exec_command({ cmd: 'slow' }), tools.exec_command({ cmd: \`ls \${dir}\`, workdir: dir })]);
      text(all.length);`;
    const account = read(
      [commandItem('ls lib', 'a\n'), commandItem('slow', 'b\n', 1)],
      scriptCall(script, ['2']),
    );
    expect(calls(account)).toMatchObject([
      { command: 'slow', cwd: '/w', exitCode: 1, output: 'b\n', shown: '2', arguments: { script } },
      { command: 'ls lib', cwd: '/w/lib', exitCode: 0, output: 'a\n', shown: '' },
    ]);
    expect(new Set(calls(account).map(({ id }) => id)).size).toBe(2);
  });

  test('with no action is one call', () => {
    expect(
      calls(read([], scriptCall('text(2)', ['2']), failedScript('const = ;', 'SyntaxError: no'))),
    ).toMatchObject([
      { tool: 'exec', output: '2', arguments: { script: 'text(2)' } },
      { tool: 'exec', exitCode: 1 },
    ]);
  });

  test('keeps the commands that it computed as it ran, and no others', () => {
    const loop = `for (const f of load('files')) { await tools.exec_command({ cmd: 'cat ' + f }); ${sh('make')} }`;
    const account = read(
      ['cat a', 'make', 'cat b', 'make', 'make', 'pwd', 'ls'].map((text) => commandItem(text)),
      scriptCall(loop),
      scriptCall(sh('make')),
      scriptCall(`const { exec_command: go } = tools; await go({ cmd: 'pwd' });`),
      scriptCall(`if (load('x')) ${sh('ls')}`),
      failedScript(`${sh('ls')}\nnull.x;`, 'TypeError: x\n    at exec_main.mjs:2:6'),
    );
    expect(commands(account)).toEqual([
      ['cat a', 'make', 'cat b', 'make'],
      ['make'],
      ['pwd'],
      [],
      ['ls'],
    ]);
    expect(account.gaps).toEqual([]);
  });

  test('stops at a patch that fails', () => {
    const account = read(
      [patchItem('/w/a.js'), commandItem('make')],
      failedScript(patch('x', 'y') + sh('make'), 'apply_patch verification failed'),
      scriptCall(patch('a', 'b') + sh('make'), [], { during: [applied('-a\n+b', '/w/b.js')] }),
    );
    expect(calls(account).map(({ tool, exitCode, wrote }) => [tool, exitCode, wrote])).toEqual([
      ['apply_patch', 1, undefined],
      ['apply_patch', 0, ['/w/a.js', '/w/b.js']],
      ['exec_command', 0, undefined],
    ]);
    expect(account.gaps).toEqual([]);
  });

  test('that retries a patch credits the one that applied', () => {
    const script = `try { ${patch('x', 'y')} } catch { ${patch('a', 'b')} }`;
    const account = read([], scriptCall(script, [], { during: [applied('-a\n+b')] }));
    expect(calls(account).map(({ exitCode }) => exitCode)).toEqual([1, 0]);
  });

  test('whose command Codex could not start has run nothing', () => {
    const account = read(
      [commandItem('ls')],
      failedScript(sh('ls'), 'exec_command failed for ls'),
      scriptCall(sh('ls')),
    );
    expect(commands(account)).toEqual([[], ['ls']]);
    expect(calls(account)[0]).toMatchObject({ exitCode: 1, arguments: { cmd: 'ls' } });
  });

  test('that runs in the background owns the commands that it starts later', () => {
    const account = read(
      [commandItem('one'), commandItem('other'), commandItem('two', '2\n')],
      scriptCall(sh('one') + echo('two'), [], { state: 'running with cell ID 7' }),
      scriptCall(sh('other')),
      functionCall('wait', { cell_id: '7' }, blocks('completed', ['2\n'])),
    );
    expect(commands(account)).toEqual([['one', 'two'], ['other'], []]);
    expect(calls(account).at(-1)).toMatchObject({ tool: 'wait', output: '2\n' });
  });

  test('never changes how many commands ran, or their order', () => {
    const command = fc.constantFrom('ls', 'make', 'make test');
    const forms = [
      (cmd) => [sh(cmd), [cmd]],
      (cmd) => [`if (load('no')) ${sh(cmd)}`, []],
      (cmd) => [`if (load('yes')) ${sh(cmd)}`, [cmd]],
      (cmd) => [`while (more()) await tools.exec_command({ cmd: next() });`, [cmd, cmd]],
    ];
    const cells = fc.array(
      fc.tuple(fc.constantFrom(...forms), command).map(([form, cmd]) => form(cmd)),
    );
    const property = fc.property(cells, (made) => {
      const run = made.flatMap(([, texts]) => texts);
      const account = read(
        run.map((text) => commandItem(text)),
        made.map(([script]) => scriptCall(script)),
      );
      expect(commands(account).flat()).toEqual(run);
      expect(account.gaps).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('output', () => {
  test('of a continued command is joined, with its exit code', () => {
    const account = read(
      [commandItem('build', 'middle\nend\n', 4)],
      functionCall(
        'exec_command',
        { cmd: 'build' },
        withHeader('running with session ID 9', 'start\nmiddle\n'),
      ),
      functionCall(
        'write_stdin',
        { session_id: 9, chars: '' },
        withHeader('exited with code 4', 'end\n'),
      ),
    );
    expect(calls(account)).toMatchObject([
      { output: 'start\nmiddle\nend\n', shown: 'start\nmiddle\n', exitCode: 4 },
      { tool: 'write_stdin', output: 'end\n' },
    ]);
    expect(commands(account)).toEqual([['build'], []]);
  });

  test('of a command that never ended is what the model saw', () => {
    const result = JSON.stringify({ session_id: 9, output: 'listening\n' });
    const account = read(
      [commandItem('serve', '', null)],
      scriptCall(`text(${sh('serve').slice(0, -1)})`, [result]),
    );
    expect(calls(account)).toMatchObject([
      { command: 'serve', exitCode: null, output: 'listening\n' },
    ]);
  });

  test('regains the start that stdout drops', () => {
    const account = read(
      [commandItem('build', 'end\n')],
      scriptCall(`${echo('build')} text(r.exit_code);`, ['start\nend\n', '0']),
    );
    expect(calls(account)[0].output).toBe('start\nend\n');
  });

  test('is cut only when neither log has all of it', () => {
    const seen =
      'Warning: truncated output (9)\nTotal output lines: 9\n\n1\n…7 tokens truncated…\n9\n';
    const whole = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';
    const holed = '1\n2\n... 10 bytes omitted ...\n8\n9\n';
    const [full, partial] = calls(
      read(
        [commandItem('a', whole), commandItem('b', holed)],
        scriptCall(echo('a'), [seen]),
        scriptCall(echo('b'), [seen]),
      ),
    );
    expect(full).toMatchObject({ output: whole, shown: seen });
    expect(full.cut).toBeUndefined();
    expect(partial).toMatchObject({ output: holed, cut: true });
  });

  test('typed into an open shell comes from a command', () => {
    const open = (output) => withHeader('running with session ID 9', output);
    const account = read(
      [commandItem('bash', '', null)],
      functionCall('exec_command', { cmd: 'bash' }, open('')),
      functionCall('write_stdin', { session_id: 9, chars: 'ls\n' }, open('a\n')),
    );
    expect(commands(account)).toEqual([['bash'], ['ls\n']]);
  });
});

describe('a sub-agent', () => {
  const child = (rest = {}) =>
    meta({ id: 't3', parent_thread_id: 't1', agent_path: '/root/scout', ...rest });
  const alone = (...events) =>
    readCodexEpisode(stdout([]), [sessionFile(), lines([child(), events])]);
  const spawn = functionCall('spawn_agent', { message: 'Look.' }, '{}');

  test('is merged in time order, without the history that it was forked with', () => {
    const history = [event('task_started', { turn_id: 't2' }), ...scriptCall(sh('ls'))];
    const brief = item({
      type: 'agent_message',
      author: '/root',
      content: [{ text: 'Message Type: NEW_TASK\nPayload:\n' }, { encrypted_content: 'Look.' }],
    });
    const own = [
      event('task_started', { turn_id: 't4' }),
      brief,
      ...scriptCall(echo('pwd'), ['/w\n']),
    ];
    const account = readCodexEpisode(stdout([commandItem('ls'), messageItem('Done.')]), [
      lines([child({ forked_from_id: 't1' }), meta(), at(3, history, own)]),
      sessionFile(at(1, history), at(2, spawn), at(4, message('Done.'))),
    ]);
    expect(
      account.steps.map(({ source, subagent, message }) => [source, subagent, message]),
    ).toEqual([
      ['agent', undefined, ''],
      ['agent', undefined, ''],
      ['system', '/root/scout', 'Look.'],
      ['agent', '/root/scout', ''],
      ['agent', undefined, 'Done.'],
    ]);
    expect(commands(account).flat()).toEqual(['ls', 'pwd']);
    expect(account.gaps).toEqual([]);
  });

  test.each([
    [`for (const n of [1, 2]) await tools.exec_command({ cmd: \`t \${n}\` });`, ['t 1', 't 2']],
    [`await Promise.all([['a'], ['b']].map(([cmd]) => tools.exec_command({ cmd })));`, ['a', 'b']],
    [
      `await go('a'); await go('a'); function go(cmd) { return tools.exec_command({ cmd }); }`,
      ['a', 'a'],
    ],
    [
      `const unused = () => tools.exec_command({ cmd: 'a' }); // tools.exec_command({ cmd: 'b' })`,
      [],
    ],
    [`await tools.exec_command({ cmd: ['a', String.raw\`\\n\`].join(' ') });`, ['a \\n']],
  ])('has its commands read from %s', (script, expected) => {
    const account = alone(scriptCall(script));
    expect(commands(account)).toEqual([expected]);
    expect(account.gaps).toEqual([]);
  });

  test.each([
    [`${sh('a')} if (load('x')) ${sh('b')}`, ['a']],
    [`if (load('x')) exit(); ${sh('b')}`, []],
    [`let cmd = 'a'; cmd += 'b'; await tools.exec_command({ cmd: 'cat ' + cmd });`, ['cat ${…}']],
  ])('leaves a gap for %s', (script, expected) => {
    const account = alone(scriptCall(script));
    expect(commands(account)).toEqual([expected]);
    expect(account.gaps).toEqual([expect.stringContaining('1 script of /root/scout')]);
  });

  test('has exit codes where it printed its results', () => {
    const results = JSON.stringify([0, 3].map((code) => ({ exit_code: code, output: `${code}` })));
    const script = `text(await Promise.all(['a', 'b'].map((cmd) => tools.exec_command({ cmd }))));`;
    expect(calls(alone(scriptCall(script, [results])))).toMatchObject([
      { command: 'a', exitCode: 0, output: '0' },
      { command: 'b', exitCode: 3, output: '3' },
    ]);
  });

  test('whose session file is gone leaves a gap', () => {
    expect(read([], spawn).gaps).toEqual([expect.stringContaining('1 sub-agent')]);
  });
});

test('no lines make the reader throw', () => {
  const samples = [
    ...stdout([messageItem('a'), commandItem('ls', 'a'), patchItem('/w/a.js')]),
    ...sessionFile(
      meta({ parent_thread_id: 't0' }),
      message('a'),
      scriptCall(echo('ls') + patch('a', 'b'), ['a'], { during: [applied('+b')] }),
      functionCall(
        'exec_command',
        { cmd: 'ls', workdir: 'a' },
        withHeader('running with session ID 9', 'a'),
      ),
      functionCall(
        'write_stdin',
        { session_id: 9, chars: 'a' },
        withHeader('exited with code 1', 'a'),
      ),
    ),
  ];
  const sample = fc.constantFrom(...samples);
  const spoiled = fc.tuple(sample, fc.nat(10), fc.jsonValue()).map(([line, target, value]) => {
    let field = 0;
    return JSON.stringify(JSON.parse(line, (_, old) => (field++ === target ? value : old)));
  });
  const log = fc.array(fc.oneof(sample, spoiled, fc.json(), fc.string()), {
    maxLength: 40,
    size: 'max',
  });
  const property = fc.property(log, fc.array(log, { maxLength: 2 }), (out, rollouts) => {
    for (const call of calls(readCodexEpisode(out, rollouts)))
      expect(call.output).toBeTypeOf('string');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
