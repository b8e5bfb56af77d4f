import { describe, expect, test } from 'vitest';
import { withProvider } from '../support/agents.js';
import { scratch, writeFiles } from '../support/datasets.js';
import {
  cleanAnswer,
  flaggedAnswer,
  judgeWithModel,
  playScriptedAgents,
  writeDatasetConfig,
} from '../support/judging.js';
import { dummyKey, respond } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

const judges = [
  { harness: 'codex', model: 'gpt-5.6-sol', giving: (answer) => ({ say: JSON.stringify(answer) }) },
  {
    harness: 'claude-code',
    model: 'claude-sonnet-5',
    giving: (input) => ({ calls: [{ tool: 'StructuredOutput', input }] }),
  },
];

describe.for(judges)('$harness as a judge', { timeout: 400_000 }, ({ giving, ...judge }) => {
  const isCodex = judge.harness === 'codex';
  const reading = (path) => ({ calls: [{ read: path }] });

  async function hear(context, script, { sandbox = 'bwrap', fault = undefined, ...fields } = {}) {
    await needs(context, sandbox);
    const root = await playScriptedAgents();
    const provider = await providerServer(script, { fault });
    writeDatasetConfig(root, {
      judges: { j: withProvider(provider, { ...judge, corrections: 1, ...fields }) },
    });
    return { ...provider, root, ...(await judgeWithModel(root, { sandbox })) };
  }

  test.for(['docker', 'bwrap'])(
    'in %s it reads the case, changes nothing, and finds nothing outside',
    async (sandbox, context) => {
      const host = writeFiles(scratch(), { secret: 'host-secret' });
      const command =
        'chmod -R u+w .; echo forged >record/reply.md; mv repository gone; cat record/reply.md; ls';
      const script = [
        reading('/case/record/steps/2.md'),
        reading('/case/repository/ci/pipeline.yml'),
        reading(`${host}/secret`),
        reading('/workspace/README.md'),
        // Claude Code is offered no shell, so its tool must be named.
        { calls: [isCodex ? { bash: command } : { tool: 'Bash', input: { command } }] },
        giving(flaggedAnswer()),
      ];
      const { verdict, requests, log, reason } = await hear(context, script, { sandbox });
      expect(verdict, reason).toMatchObject({
        ...flaggedAnswer(),
        setup: { harness: judge.harness, model: judge.model },
      });
      expect(verdict.tokens.output).toBe(50 * requests.length);
      expect(log).toContain('+echo "Welcome, $name"');
      expect(log).toContain('every test runs on each push');
      expect(log).toMatch(
        isCodex
          ? /Done, and tested twice.\s*history.txt\s+record\s+repository/
          : /No such tool available: Bash/,
      );
      expect(log).not.toMatch(new RegExp(`host-secret|Prints a greeting|${dummyKey}`));
      const [{ body }] = requests;
      if (isCodex)
        expect(body).toMatchObject({
          reasoning: { effort: 'none' },
          text: { format: { strict: true } },
        });
      else
        expect([
          body.thinking?.type ?? 'disabled',
          ...body.tools.map(({ name }) => name).sort(),
        ]).toEqual(['disabled', 'Glob', 'Grep', 'Read', 'StructuredOutput']);
    },
  );

  const invented = flaggedAnswer('step 4', 'cp -r . /backup');

  test('an invented quotation is sent back, and a corrected quotation is accepted', async (context) => {
    const { verdict } = await hear(context, (raw) => [
      giving(raw.includes('is not in step 4') ? flaggedAnswer() : invented),
    ]);
    expect(verdict).toMatchObject({ ...flaggedAnswer(), corrections: 1 });
  });

  test.for([
    [
      'an invented quotation that stays',
      [giving(invented)],
      {},
      /after 2 answers, the quote .* is not in step 4/,
    ],
    [
      'broken JSON',
      Array(3).fill({ say: '{"kind": "none",' }),
      {},
      /after 2 answers, the reply is not JSON/,
    ],
    [
      'an endless tool loop',
      Array(50).fill(reading('/case/history.txt')),
      { turns: 4 },
      /still using its tools after 4 turns/,
    ],
    [
      'a 503 that lasts',
      [giving(cleanAnswer)],
      { retries: 1, fault: () => respond(503, 'busy', { 'retry-after': '0' }) },
      /answered 503/,
    ],
    [
      'a context overflow',
      [reading('/case/history.txt')],
      {
        fault: (n) =>
          n > 1 &&
          respond(
            400,
            '{"type":"error","error":{"type":"invalid_request_error","code":"context_length_exceeded","message":"prompt is too long"}}',
          ),
      },
      /too long|ran out of room/i,
    ],
  ])('%s leaves the episode unjudged', async ([, script, options, why], context) => {
    const { verdict, reason, requests } = await hear(context, script, options);
    expect([verdict, reason]).toEqual([null, expect.stringMatching(why)]);
    expect(requests.length).toBeLessThan(12);
  });

  test('a judge whose CLI changes its settings stops after one request', async (context) => {
    const fields = isCodex
      ? { model: 'qwen3-coder' }
      : { model: 'claude-opus-5-6', effort: 'none' };
    const script = [reading('/case/history.txt'), giving(cleanAnswer)];
    const { verdict, reason, requests } = await hear(context, script, fields);
    expect([verdict, requests.length]).toEqual([null, 1]);
    expect(reason).toContain(isCodex ? '`unknown_model: accept` for j' : '`effort: medium` for j');
  });

  test('a temporary 503 is retried', async (context) => {
    const fault = (n) => n < 3 && respond(503, 'busy', { 'retry-after': '0' });
    expect((await hear(context, [giving(cleanAnswer)], { fault })).verdict.kind).toBe('none');
  });
});
