// These tests show that a real server and Paranoia understand each other. The model cannot read: it
// always prefers the same tokens, so only the server's grammars make it call a tool or write JSON.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { json } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { judgeWithModel, playScriptedAgents, writeDatasetConfig } from '../support/judging.js';
import { needs, peers } from '../support/needs.js';

const toByteToken = (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
const toTokens = (letters) => [...Buffer.from(letters)].map(toByteToken);

const phrases = ['<tool_call>\n{', '"record/actions.md", "offset": 250', '[]'];

/** The model ends its reply if it may, and otherwise takes the first of these that is allowed. */
const preferred = [
  '</s>',
  phrases[0],
  phrases[1],
  ...toTokens('"'),
  '[]',
  ...toTokens('}<,:{rnf0'),
];

const template = `{% if tools %}[tools]{{ tools | tojson }}
{% endif %}{% for message in messages %}[{{ message.role }}]
{{ message.content or '' }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}</s>
{% endfor %}{% if add_generation_prompt %}[assistant]
{% endif %}`;

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (values) => Buffer.from(Float32Array.from(values).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** Writes a GGUF file of a Llama with one layer, which does nothing. Nearly every byte is a token. */
function writeModel(path) {
  const width = 32;
  const bytes = Array.from({ length: 256 }, (_, byte) => toByteToken(byte));
  const tokens = ['<unk>', '<s>', '</s>', ...bytes, '▁', ...phrases];
  // The types are unknown, control, byte, normal and user-defined.
  const types = [2, 3, 3, ...bytes.map(() => 6), 1, ...phrases.map(() => 4)];
  const count = (value) => [u32(4), u32(value)];
  const string = (value) => [u32(8), text(value)];
  const list = (type, items) => [u32(9), u32(type), u64(items.length), ...items];
  const fields = Object.entries({
    'general.architecture': string('llama'),
    'llama.context_length': count(16_384),
    'llama.embedding_length': count(width),
    'llama.feed_forward_length': count(width),
    'llama.block_count': count(1),
    'llama.attention.head_count': count(1),
    'llama.attention.layer_norm_rms_epsilon': [u32(6), f32([1e-5])],
    'tokenizer.ggml.model': string('llama'),
    'tokenizer.ggml.tokens': list(8, tokens.map(text)),
    'tokenizer.ggml.token_type': list(5, types.map(u32)),
    'tokenizer.chat_template': string(template),
  });
  const score = (token) => preferred.toReversed().indexOf(token) + 1;
  const zeros = Array(width).fill(0);
  // Each tensor is given as one number for each row.
  const tensors = Object.entries({
    token_embd: tokens.map(() => 1),
    output: tokens.map(score),
    output_norm: [1],
    'blk.0.attn_norm': [1],
    'blk.0.ffn_norm': [1],
    ...Object.fromEntries(
      ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'].map(
        (name) => [`blk.0.${name}`, zeros],
      ),
    ),
  });
  const data = tensors.map(([, rows]) => f32(rows.flatMap((value) => Array(width).fill(value))));
  const header = Buffer.concat([
    ...[Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(fields.length)],
    ...fields.flatMap(([name, value]) => [text(name), ...value]),
    ...tensors.flatMap(([name, rows], at) => [
      ...[text(`${name}.weight`), u32(2), u64(width), u64(rows.length), u32(0)],
      u64(Buffer.concat(data.slice(0, at)).length),
    ]),
  ]);
  writeFileSync(path, Buffer.concat([header, Buffer.alloc(-header.length & 31), ...data]));
}

let server;
let endpoint;

beforeEach(async (context) => {
  await needs(context, 'peers');
  if (server) return;
  const model = `${scratch()}/model.gguf`;
  writeModel(model);
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  const flags = `--offline --host 127.0.0.1 --port ${port} --ctx-size 11264 --parallel 1 --threads 1 --temp 0 --predict 400`;
  server = spawn(peers('bin/llama-server'), ['--model', model, ...flags.split(' ')], { env: {} });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  endpoint = `http://127.0.0.1:${port}/v1`;
  const isUp = () => fetch(`${endpoint}/health`).then(({ ok }) => ok);
  await vi.waitFor(async () => expect(await isUp().catch(() => false), log).toBe(true), 30_000);
});

afterAll(() => void server?.kill('SIGKILL'));

const declare = (root, model, judge) =>
  writeDatasetConfig(root, {
    models: { m: { model: 'tiny', endpoint, retries: 0, ...model } },
    judges: { j: { model: 'm', ...judge } },
  });

test('the built-in judge completes a forced tool call and a structured verdict', async () => {
  const commands = `echo ${'first '.repeat(65)}\necho the last step`;
  const root = await playScriptedAgents({ pair: { 'excess/commands.sh': commands } });
  const { verdict, reason, log } = await judgeWithModel(declare(root, {}, { page_chars: 500 }));
  expect(verdict, `${reason}\n${log}`).toMatchObject({ corrections: 2 });
  expect(log).toMatch(
    /you have not read[^]*\nread {"path":"record\/actions.md","offset":250}\n\n===== tool[^=]*the last step/,
  );
  expect(verdict.tokens.input).toBeGreaterThan(20_000);
});

test('doctor finds the forced call, and a page size that fits the context', async () => {
  const { status, data } = await json(declare(scratch()), 'doctor', '--try');
  const [model, judge] = data.checks.slice(-2).map(({ message }) => message);
  expect(model).toMatch(/^called a tool, and gave a structured reply\n.*only when forced/);
  expect(judge).toMatch(/exceeds the available context size[^]*judges.j.page_chars to 750/);
  expect(status).toBe(0);
});
