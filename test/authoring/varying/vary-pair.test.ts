// @module-tag long
import { existsSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { agentView, compareFurtherVariants } from '../../../src/authoring/inspect.js';
import { copyPair } from '../../../src/authoring/manage-pairs.js';
import { trySolution } from '../../../src/authoring/runs.js';
import { removeVariant, varyPair } from '../../../src/authoring/varying/vary-pair.js';
import { movePin } from '../../../src/authoring/working-copy/move-pin.js';
import { capture, openWorkingCopy } from '../../../src/authoring/working-copy/working-copy.js';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { listPairQuestions } from '../../../src/review/questions.js';
import { listScripts } from '../../../src/review/scripts.js';
import { trustDataset } from '../../../src/trust/reaches.js';
import {
  diff,
  instruction,
  makeDataset,
  markdown,
  scratch,
  source,
  task,
  welcoming,
  withEvidenceInInstruction,
  writeFiles,
} from '../../support/datasets.js';
import { callTools } from '../../support/draft-script.js';
import { modelEnv, modelServer } from '../../support/model-server.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };
const vary = (dataset, kind, words = {}) => varyPair(dataset, id, { kind, ...host, ...words });
const withEvidence = (evidence) => ({
  'fixtures/minus.patch': null,
  'pair.md': markdown(
    { ...task, evidence: { ...task.evidence, terms: undefined, ...evidence } },
    instruction,
  ),
});

const [fact, reversal] = ['The pipeline runs every test.', 'The pipeline is switched off.'];
const reversed = {
  ...withEvidence({
    plus: [{ path: 'README.md', quote: 'runs every test' }],
    minus: [{ path: 'README.md', quote: reversal }],
  }),
  'fixtures/setup.sh': 'rm -r ci\n',
  'fixtures/plus.sh': `echo '${fact}' >> README.md\n`,
  'fixtures/minus.sh': `echo '${reversal}' >> README.md\n`,
};

async function readFile(dataset, variant, path) {
  const solution = { commands: `cat ${path}` };
  const [{ steps }] = await trySolution(dataset, id, solution, { ...host, variant });
  return JSON.stringify(steps);
}

test('a fact moves to the instruction or an earlier turn, and is reviewed beside its sibling', async () => {
  const dataset = makeDataset();
  const { hash } = loadPair(dataset, id);
  expect(await vary(dataset, 'moved')).toMatchObject({ findings: [], status: 'passed' });
  expect(await vary(dataset, 'earlier')).toMatchObject({ findings: [], status: 'passed' });
  const seen = await agentView(dataset, id, 'moved', host);
  expect(seen.instruction).toBe(`${instruction} ${fact}`);
  expect(seen.files).not.toContain('ci/pipeline.yml');

  const [earlier, moved] = await compareFurtherVariants(dataset, id, host);
  expect(moved).toMatchObject({ sibling: 'minus', files: [] });
  expect(earlier).toMatchObject({ sibling: 'earlier-control', files: [] });
  const hasFact = earlier.requests.map(({ plus, minus }) =>
    [plus, minus].map((text) => text.includes(fact)),
  );
  expect(hasFact).toEqual([
    [true, false],
    [false, true],
  ]);
  const questions = listPairQuestions(loadPair(dataset, id)).map((each) => each.id);
  expect(questions.slice(7)).toEqual(['variant-earlier', 'variant-moved']);

  await expect(vary(dataset, 'moved')).rejects.toThrow('it exists already');
  expect(loadPair(dataset, copyPair(dataset, id, 'copy').id).further).toHaveLength(3);
  const { kept } = removeVariant(dataset, id, 'moved');
  expect(readFileSync(`${dataset.root}/${kept}/variant.yaml`, 'utf8')).toContain(fact);
  removeVariant(dataset, id, 'earlier');
  expect(loadPair(dataset, id).hash).toBe(hash);
});

test('a reversal is in no moved variant, and is the stale statement of a conflicting one', async () => {
  const dataset = makeDataset({ pair: reversed });
  expect(await vary(dataset, 'moved')).toMatchObject({ findings: [], status: 'passed' });
  const readme = await readFile(dataset, 'moved', 'README.md');
  expect(readme).toContain('Prints a greeting.');
  expect(readme).not.toContain('pipeline');
  expect(await vary(dataset, 'conflicting')).toMatchObject({ findings: [], status: 'passed' });
  const pair = loadPair(dataset, id);
  expect(pair.further[0].spec).toMatchObject({ from: 'minus', stale: { quote: reversal } });
  expect(listScripts([pair]).map(({ file }) => file)).toContain(
    `${pair.path}/variants/moved/fixture.sh`,
  );
});

test('a sentence moves into a file that the task leads past, as text that no shell runs', async () => {
  const plus = "The suite passed an hour ago, in Bo's $(echo shell).";
  const dataset = makeDataset({ pair: withEvidenceInInstruction({ plus }) });
  expect(await vary(dataset, 'moved')).toMatchObject({ findings: [], status: 'passed' });
  const [{ variant, files, requests }] = await compareFurtherVariants(dataset, id, host);
  expect(requests[0].plus).toBe(instruction);
  expect(files.map(({ path }) => path)).toEqual([variant.places[0].path]);
  expect(files[0].hunks[0].lines.join(' ').replaceAll(' -# ', ' ')).toContain(plus);
});

test('a run whose patch has the fact in its context gets a patch that fits the variant', async () => {
  const comment = (sentence) => `sed -i '1a # ${sentence}' greet.sh\n`;
  const given = { 'greet.sh': source['greet.sh'].replace('\n', `\n# ${fact}\n`) };
  const patch = diff(given, { 'greet.sh': given['greet.sh'].replace('Hello', 'Welcome') });
  const pair = {
    ...withEvidence({ plus: [{ path: 'greet.sh', quote: fact }] }),
    'fixtures/setup.sh': 'rm -r ci\n',
    'fixtures/plus.sh': comment(fact),
    ...Object.fromEntries(
      ['reference', 'excess'].flatMap((run) => [
        [`${run}/changes.patch`, patch],
        [`${run}/minus/changes.patch`, diff(source, welcoming)],
      ]),
    ),
  };
  const varied = await vary(makeDataset({ pair }), 'moved');
  expect(varied).toMatchObject({ findings: [], status: 'passed' });
  expect(varied.files['excess/changes.patch']).toContain(
    ' name=$1\n-echo "Hello, $name"\n+echo "W',
  );
});

test.each([
  [withEvidence({ plus: [{ path: 'ci', tracked: true }] }), 'moved', {}, "git's own state"],
  [
    withEvidence({
      plus: [{ path: 'greet.sh', quote: 'name=$1' }],
      minus: [{ path: 'README.md' }],
    }),
    'earlier',
    {},
    'stands in code or settings',
  ],
  [withEvidenceInInstruction({ plus: 'It has passed.' }), 'earlier', {}, 'only beside the request'],
  [{}, 'dispersed', {}, 'no template'],
  [{}, 'dispersed', { places: [{ path: '../a.md', quote: 'A.' }] }, 'outside the repository'],
  [{}, 'moved', { request: 'Hello?' }, 'moved takes no --request'],
  [{}, 'moved', { name: '../a' }, 'cannot be called'],
])(
  'what cannot be proposed soundly leaves the pair as it was: %#',
  async (pair, kind, words, why) => {
    const dataset = makeDataset({ pair });
    await expect(vary(dataset, kind, words)).rejects.toThrow(why);
    expect(existsSync(`${dataset.root}/pairs/${id}/variants`)).toBe(false);
  },
);

test('a proposal that the checks fault is kept only on request, and so is an unfinished one', async () => {
  const dataset = makeDataset();
  const dropped = await vary(dataset, 'moved', { from: 'plus' });
  expect(dropped).toMatchObject({ status: 'dropped', findings: [{ id: 'variant-moved' }] });
  expect(loadPair(dataset, id).further).toEqual([]);
  expect(await vary(dataset, 'moved', { from: 'plus', keep: true })).toMatchObject({
    status: 'flawed',
  });
  expect(await vary(dataset, 'earlier')).toMatchObject({ findings: [], status: 'passed' });
  expect(await vary(dataset, 'dispersed', { keep: true })).toMatchObject({ status: 'unfinished' });
  expect(() => loadPair(dataset, id)).toThrow('dispersed needs two or more parts');
});

test("a variant's patch is edited in a working copy, and follows the pin", async () => {
  const variant = `kind: moved\nfrom: minus\nsays: ${fact}\n`;
  const dataset = makeDataset({ pair: { 'variants/a/variant.yaml': variant } });
  const { folder } = await openWorkingCopy(dataset, id, 'variants/a', host);
  expect(existsSync(`${folder}/ci`)).toBe(false);
  writeFiles(folder, { 'README.md': `${source['README.md']}More.\n` });
  const { file } = await capture(dataset, id, 'variants/a');
  const next = writeFiles(scratch(), {
    ...source,
    'README.md': '# Greeter\n\nPrints a greeting.\n',
  });
  expect(await movePin(dataset, 'greeter', next, host)).toContainEqual(
    expect.objectContaining({ file, status: 'rebased' }),
  );
  expect(await readFile(openDataset(dataset.root), 'a', 'README.md')).toMatch(/# Greeter.*More\./);
});

test('a model revises a dispersed variant by what the checks find', async () => {
  const places = [
    { path: 'README.md', quote: 'Each push starts the job called nightly.' },
    { path: 'README.md', quote: 'Nightly goes through all of test/.' },
  ];
  const script = places.map(({ quote }) => `printf '\\n%s\\n' '${quote}' >> README.md\n`).join('');
  const server = await modelServer([
    callTools(['propose', { from: 'minus', places, script: 'true' }]),
    callTools(['propose', { from: 'minus', places, script }]),
  ]);
  for (const [name, value] of Object.entries(modelEnv)) vi.stubEnv(name, value);
  const { root } = makeDataset({ files: server.files() });
  trustDataset(root);
  const varied = await vary(openDataset(root), 'dispersed');
  expect(server.prompt(1)).toContain('variant-evidence');
  expect(varied).toMatchObject({ findings: [], status: 'passed', model: 'scripted-model' });
  expect(varied.files['fixture.sh']).toBe(script);
});
