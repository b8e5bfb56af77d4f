// Makes up sessions in the formats of Claude Code and Codex. Their text is cut from this project's
// files.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../fingerprint.js';

const text = ['src', 'docs']
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.(ts|md)$/.test(name))
      .sort()
      .map((name) => readFileSync(join(root, folder, name), 'utf8')),
  )
  .join('');

let state = 1;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Draws a length that is usually short, and now and then many times the mean. */
const drawLength = (mean) => Math.ceil(mean * Math.log(random()) ** 2 * 0.5);
const drawHex = () => createHash('md5').update(`${random()}`).digest('hex');
const drawUuid = () => drawHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
const timestamp = '2026-03-01T10:00:00.000Z';

function drawExcerpt(mean) {
  const start = Math.floor(random() * text.length);
  return text.slice(start, start + drawLength(mean));
}

function* generateTurns(account) {
  for (let tasks = 1 + drawLength(1); tasks > 0; tasks--) {
    yield { prompt: `Change this: ${drawExcerpt(200)}` };
    for (let calls = 2 + drawLength(6); calls > 0; calls--) {
      const odds = random();
      const extra =
        odds < 0.01
          ? `\nAPI_TOKEN=${drawHex()}`
          : odds < 0.1
            ? `\n${account}@corp.example at 203.0.113.${calls % 250}`
            : '';
      const command = `cat /home/${account}/shop/src/${drawHex().slice(0, 6)}.ts`;
      yield { said: drawExcerpt(120), command, output: drawExcerpt(1500) + extra };
    }
  }
}

function* generateClaudeLog(account) {
  const common = {
    sessionId: drawUuid(),
    cwd: `/home/${account}/shop`,
    version: '2.1.101',
    timestamp,
  };
  let parentUuid = null;
  const record = (type, message, more) => ({
    parentUuid,
    isSidechain: false,
    ...common,
    type,
    message: { role: type, ...message },
    uuid: (parentUuid = drawUuid()),
    ...more,
  });
  for (const { prompt, said, command, output } of generateTurns(account)) {
    if (prompt) {
      yield record('user', { content: prompt });
      continue;
    }
    const id = `toolu_${drawHex()}`;
    const usage = { input_tokens: 12, cache_read_input_tokens: 20_000, output_tokens: 80 };
    const reply = { id: `msg_${drawHex()}`, model: 'a-model', usage };
    yield record('assistant', { ...reply, content: [{ type: 'text', text: said }] });
    const use = { type: 'tool_use', id, name: 'Bash', input: { command } };
    yield record('assistant', { ...reply, content: [use] });
    const content = [{ type: 'tool_result', tool_use_id: id, content: output }];
    yield record('user', { content }, { toolUseResult: { stdout: output, stderr: '' } });
  }
}

function* generateCodexLog(account) {
  const line = (type, payload) => ({ timestamp, type, payload });
  const message = (role, type, words) =>
    line('response_item', { type: 'message', role, content: [{ type, text: words }] });
  yield line('session_meta', {
    id: drawUuid(),
    cwd: `/home/${account}/shop`,
    cli_version: '0.120.0',
  });
  for (const { prompt, said, command, output } of generateTurns(account)) {
    if (prompt) {
      yield line('event_msg', { type: 'task_started', turn_id: drawUuid() });
      yield message('user', 'input_text', prompt);
      yield line('event_msg', { type: 'user_message', message: prompt });
      continue;
    }
    const call = { call_id: `call_${drawHex()}` };
    const given = { name: 'exec_command', arguments: JSON.stringify({ cmd: command }) };
    yield message('assistant', 'output_text', said);
    yield line('response_item', { type: 'function_call', ...call, ...given });
    const printed = `Process exited with code 0\nOutput:\n${output}`;
    yield line('response_item', { type: 'function_call_output', ...call, output: printed });
    yield line('event_msg', { type: 'token_count', info: { total_tokens: 20_000 } });
  }
}

/**
 * Writes the sessions into four folders, and returns their size in bytes. One in twenty is saved
 * twice.
 */
export function writeCorpus(folder, sessions) {
  let bytes = 0;
  for (let at = 0; at < sessions; at++) {
    const records = (at % 3 ? generateClaudeLog : generateCodexLog)(`dev${at % 200}`);
    const log = Array.from(records, (record) => `${JSON.stringify(record)}\n`).join('');
    const project = join(folder, `${at % 4}`, `project-${at % 50}`);
    mkdirSync(project, { recursive: true });
    for (const name of random() < 0.05 ? [at, `${at}-copy`] : [at]) {
      writeFileSync(join(project, `${name}.jsonl`), log);
      bytes += Buffer.byteLength(log);
    }
  }
  return bytes;
}
