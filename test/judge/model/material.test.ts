import { expect, test } from 'vitest';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { openDataset, openRun } from '../../../src/index.js';
import { loadMaterial } from '../../../src/judge/model/material.js';
import { loadJudgePrompts, renderOpeningMessage } from '../../../src/judge/model/prompt.js';
import { validateVerdict } from '../../../src/judge/model/validate-verdict.js';
import { card, markdown } from '../../support/datasets.js';
import { flaggedAnswer, playScriptedAgents } from '../../support/judging.js';

async function readMaterial(pair) {
  const dataset = openDataset(await playScriptedAgents({ pair }));
  const key = { agent: 'excess', pair: 'greeter/welcome', variant: 'plus', repeat: 1 };
  const material = loadMaterial(openRun(dataset, 'r'), key, loadPair(dataset, key.pair));
  const input = { material, exemplars: [], counts: {}, showsSensors: true };
  const opening = renderOpeningMessage(loadJudgePrompts(dataset), input, 12_000).text;
  return {
    material,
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
