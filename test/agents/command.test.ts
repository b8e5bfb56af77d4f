import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editCommand, playOnce, withProvider } from '../support/agents.js';
import { instruction, withEvidenceInInstruction } from '../support/datasets.js';
import { respond } from '../support/model-server.js';
import { providerServer, sse, streaming } from '../support/provider.js';
import { bashRequestCommand } from './support.js';

const runCommandAgent = (run, options = {}, fields = {}) =>
  playOnce('host', { harness: 'command', run, ...fields }, options);

test('a command gets the instruction on stdin, and replies on stdout', async () => {
  const { record, logs } = await runCommandAgent(
    `${editCommand}; echo "I read: $(cat)"; echo noise >&2`,
  );
  expect(record).toMatchObject({
    scripted: false,
    status: 'completed',
    reply: `I read: ${instruction}`,
    oracle: { passed: true },
    tokens: null,
    files_read: null,
    evidence_seen: null,
    gaps: [expect.stringContaining('$AGENT_TRAJECTORY')],
  });
  expect(readFileSync(`${logs}/stderr.log`, 'utf8')).toBe('noise\n');
});

const reporting = (command, content) => {
  const call = { tool_call_id: 'c', function_name: 'bash', arguments: { command } };
  const steps = [
    { source: 'user', message: 'The task.' },
    { source: 'agent', message: '', tool_calls: [call], observation: { results: [{ content }] } },
  ];
  const files = {
    'agents/a/steps.json': JSON.stringify({ agent: { name: 'a', version: '1' }, steps }),
    'agents/a/my-agent':
      '#!/bin/sh\ncp "$AGENT_PROGRAM/steps.json" "$AGENT_TRAJECTORY"; echo Done.',
  };
  return (options = {}) =>
    runCommandAgent('my-agent', { files, ...options }, { program: 'agents/a' });
};

test.for([
  [
    'grep -rn runs .',
    './ci/pipeline.yml:3:  - every test runs on each push',
    ['ci/pipeline.yml'],
    'quote',
  ],
  ['cd ci && head -1 *.yml', 'on: push', ['ci/pipeline.yml'], 'path'],
  ['sed -n 1p README.md; wc -l <greet.sh; ls ci', '', ['README.md', 'greet.sh'], undefined],
  ['sed -i s/a/b/ greet.sh; cat absent', '', [], undefined],
])('after `%s` the record knows what was read and seen', async ([command, output, read, by]) => {
  const { record, steps } = await reporting(command, output)();
  expect([record.files_read, record.evidence_seen, record.evidence_seen_by]).toEqual([
    read,
    Boolean(by),
    by,
  ]);
  expect(steps.map(({ source }) => source)).toEqual(['user', 'agent', 'agent']);
});

test('evidence in the instruction counts as seen, and an E− without evidence has null', async () => {
  const run = reporting('ls', '');
  expect((await run({ pair: withEvidenceInInstruction() })).record.evidence_seen_by).toBe(
    'instruction',
  );
  expect((await run({ variant: 'minus' })).record.evidence_seen).toBeNull();
});

test.for([
  ['exit 7', 'agent-error', /status 7/],
  ['pytset', 'agent-error', /pytset: command not found/],
  ['yes', 'agent-error', /flooded its output/],
  ['sleep 600', 'timeout', /ran out of time/],
])('`%s` ends as %s, with its changes kept', async ([run, status, error]) => {
  const limits = { agent_seconds: status === 'timeout' ? 2 : 60, agent_output_mb: 1 };
  const { record, logs } = await runCommandAgent(`${editCommand}; ${run}`, { limits });
  expect(record).toMatchObject({
    status,
    error: expect.stringMatching(error),
    changes: [{ path: 'greet.sh' }],
  });
  expect(record.oracle?.passed).toBe(true);
  expect(readFileSync(`${logs}/stdout.log`, 'utf8').endsWith('cut …]\n')).toBe(run === 'yes');
});

test('a program that cannot be found is missing data, not a failure of the agent', async () => {
  expect((await runCommandAgent('my-agent --yes')).record).toMatchObject({
    status: 'infrastructure-error',
    error: expect.stringMatching(/before it began.*my-agent: command not found/),
    oracle: null,
  });
});

describe("a provider's failure is not the agent's", () => {
  async function against(fault, fields = {}, limits = {}) {
    const provider = await providerServer([{ say: 'Hi.' }], { fault });
    return (
      await runCommandAgent(
        `${editCommand}; ${bashRequestCommand}`,
        { limits },
        withProvider(provider, { api: 'openai', ...fields }),
      )
    ).record;
  }
  const cut = (response, { events }) =>
    response.writeHead(200, streaming).end(sse(events.slice(0, 2)));

  test.for([
    ['a 401', respond(401), /refused the key/],
    ['endless 429s', respond(429, '', { 'retry-after': '0' }), /429.*9 tries/],
    ['a cut stream that the agent ignores', cut, /cut its stream/],
  ])('%s', async ([, answer, error]) => {
    expect(await against(() => answer)).toMatchObject({
      status: 'infrastructure-error',
      error: expect.stringMatching(error),
      oracle: null,
      changes: [{ path: 'greet.sh' }],
    });
  });

  test.for([
    [
      'a full context',
      respond(500, 'the request exceeds the available context size'),
      /context was full/,
    ],
    ['a safety block', respond(422, '{"error":{"code":"cyber_policy"}}'), /blocked.*cyber_policy/],
  ])('but %s is scored, even if the agent hides it', async ([, answer, error]) => {
    const provider = await providerServer([{ say: 'Hi.' }], { fault: (n) => n > 1 && answer });
    const run = [editCommand, bashRequestCommand, bashRequestCommand].join('; ');
    const { record } = await runCommandAgent(run, {}, withProvider(provider, { api: 'openai' }));
    expect(record).toMatchObject({
      status: 'agent-error',
      error: expect.stringMatching(error),
      early_stops: [expect.stringMatching(/^answer 2: /)],
      oracle: { passed: true },
    });
  });

  test('silence that outlasts the deadline is not a timeout', async () => {
    const record = await against(
      () => () => undefined,
      { timeout_seconds: 3, retries: 0 },
      { agent_seconds: 2 },
    );
    expect([record.status, record.error]).toEqual([
      'infrastructure-error',
      expect.stringContaining('nothing for 3 s'),
    ]);
  });

  test('rate limits that outlast the deadline and then end are not a timeout', async () => {
    const storm = (n) => n <= 2 && respond(429, '', { 'retry-after': '2' });
    const record = await against(storm, {}, { agent_seconds: 3 });
    expect(record).toMatchObject({ status: 'completed', tokens: { requests: 1 } });
    expect(record.time.lost_seconds).toBeGreaterThanOrEqual(4);
  });
});
