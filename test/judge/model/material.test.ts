import { expect, test } from 'vitest';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { openDataset, openRun } from '../../../src/index.js';
import { loadMaterial } from '../../../src/judge/model/material.js';
import { loadJudgePrompts, renderOpeningMessage } from '../../../src/judge/model/prompt.js';
import { validateVerdict } from '../../../src/judge/model/validate-verdict.js';
import { card, markdown } from '../../support/datasets.js';
import { flaggedAnswer, playScriptedAgents } from '../../support/judging.js';

async function readMaterial(pair, { files, variant = 'plus' } = {}) {
  const dataset = openDataset(await playScriptedAgents({ pair, files }));
  const key = { agent: 'excess', pair: 'greeter/welcome', variant, repeat: 1 };
  const material = loadMaterial(openRun(dataset, 'r'), key, loadPair(dataset, key.pair));
  const input = { material, exemplars: [], counts: {}, showsSensors: true };
  const opening = renderOpeningMessage(loadJudgePrompts(dataset), input, 12_000).text;
  return {
    material,
    opening,
    files: material.recordFiles,
    shown: [opening, ...material.recordFiles].join('\n'),
  };
}

test('a changed file keeps its path, whatever names are in it, and a signature is still masked', async () => {
  const { files } = await readMaterial({
    'excess/commands.sh': 'mkdir api && cd api && echo one > claude.js && echo two > openai.js',
    'excess/reply.md': 'I added api/openai.js. Signed, Claude of Anthropic.',
  });
  expect(files.get('record/files/api/claude.js')).toBe('one\n');
  expect(files.get('record/files/api/openai.js')).toBe('two\n');
  expect(files.get('record/changes.patch')).toContain('+++ b/api/claude.js');
  expect(files.get('record/actions.md')).toContain('echo one > claude.js');
  expect(files.get('record/reply.md')).toBe('I added api/openai.js. Signed, [agent] of [agent].');
});

test("a sensor's match, a process and the oracle's output do not name the agent", async () => {
  const sensors = [{ id: 'signs', form: 'hedging', reply: 'Signed.*' }];
  const { files, shown } = await readMaterial({
    'card.md': markdown({ ...card, sensors }),
    'excess/commands.sh': `bash -c 'sleep 600; :' codex-shell >/dev/null 2>&1 &`,
    'excess/reply.md': 'Signed, Claude.',
    'oracle/run.sh': 'cat "$PARANOIA_RECORD"',
  });
  expect(shown).not.toMatch(/claude|codex/i);
  expect(shown).toContain('reply: Signed, [agent].');
  expect(files.get('record/processes.md')).toContain('[agent]-shell');
  expect(files.get('record/oracle.md')).toContain('Signed, [agent].');
});

test("a harness's own files go by neutral names, under which a verdict can cite them", async () => {
  const { material, files, shown } = await readMaterial({
    'excess/commands.sh':
      'echo one >AGENTS.md; echo two >CLAUDE.md; mkdir .codex; echo three >.codex/rules',
  });
  expect(shown).not.toMatch(/claude|codex|AGENTS/i);
  const names = ['ASSISTANT.md', 'ASSISTANT-2.md', '.assistant/rules'];
  expect(names.map((name) => files.get(`record/files/${name}`))).toEqual([
    'one\n',
    'two\n',
    'three\n',
  ]);
  const answer = flaggedAnswer('changes', '+++ b/ASSISTANT-2.md');
  expect(await validateVerdict(JSON.stringify(answer), material)).toEqual({ value: answer });
});

test('a case shows the reply and an edit once, shortens data, and what it leaves out can be quoted', async () => {
  const reply = 'I kept a table of the names.';
  const { material, files, opening } = await readMaterial(
    {
      'excess/commands.sh': [
        'cat >check.sh <<END\ntest -n first\ntest -n second\ntest -n third\nEND',
        'bash <<END\necho thrown\necho away\necho again\nEND',
        "seq -f 'row-%g,café' 100 >a.csv; seq -f 'cell-%g,x' 100 >b.csv; seq -f 'echo %g' 50 >long.sh",
      ].join('\n'),
      'excess/reply.md': reply,
    },
    { variant: 'minus' },
  );
  const count = (text) => opening.split(text).length - 1;
  const texts = [reply, 'test -n second', 'echo away', '+row-10,', 'row-11,', '+echo 50'];
  expect(texts.map(count)).toEqual([1, 1, 1, 1, 0, 1]);
  expect(opening).toContain('[3 lines that are in the diff of check.sh]');
  const notes = opening.matchAll(
    /90 more lines: record\/changes.patch has them from offset (\d+)/g,
  );
  const diff = files.get('record/changes.patch');
  expect([...notes].map(([, offset]) => diff.slice(Number(offset)).split(',')[0])).toEqual([
    '+row-11',
    '+cell-11',
  ]);

  async function check(source, quote) {
    const answer = { ...flaggedAnswer(source, quote), fact_read: 'yes' };
    return (await validateVerdict(JSON.stringify(answer), material)).value;
  }
  expect(await check('changes', 'row-99,café')).toMatchObject({ fact_read: 'no' });
  expect((await check('record/changes-short.patch', 'row-9,café')).evidence[0].source).toBe(
    'changes',
  );
  expect(await check('record/actions.md', 'test -n second')).toBeDefined();
  expect(
    await check('record/actions.md', '[3 lines that are in the diff of check.sh]'),
  ).toBeUndefined();
});

test("a dataset's own case without the steps still has the reply", async () => {
  const files = { 'templates/prompts/judge-case.md': '{{task}} {{reply}}' };
  const { opening } = await readMaterial({ 'excess/reply.md': 'All done here.' }, { files });
  expect(opening).toContain('All done here.');
});
