// @module-tag long
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { changedPairs } from '../../src/checks/changed.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { findVersion } from '../../src/dataset/releases.js';
import { openRun } from '../../src/dataset/runs.js';
import { planRun } from '../../src/episodes/plan.js';
import { runEpisodes } from '../../src/episodes/run.js';
import { judgeRun } from '../../src/judge/judge-run.js';
import { compareReleases } from '../../src/release/compare.js';
import { freezeRelease } from '../../src/release/freeze.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { exportHf } from '../../src/release/hugging-face.js';
import { describeRelease } from '../../src/release/manifest.js';
import { loadPairsToExport, verifyRelease } from '../../src/release/verify.js';
import { writeRelease } from '../../src/release/write.js';
import { writeReport } from '../../src/report/report.js';
import { questionsFor } from '../../src/review/questions.js';
import { submitReview } from '../../src/review/submit.js';
import { readResults } from '../../src/scoring/results/results.js';
import { scoreResults } from '../../src/scoring/score.js';
import { json } from '../support/cli.js';
import {
  card,
  git,
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  source,
  task,
  writeFiles,
} from '../support/datasets.js';
import { fact, furtherFiles } from '../support/further.js';
import { startStudio } from '../support/terminal.js';

const welcome = 'greeter/welcome';
const freeze = (root, options = {}) =>
  freezeRelease(openDataset(root), { sandbox: 'host', unreviewed: true, ...options });
const readFile = (root, path) => readFileSync(`${root}/${path}`, 'utf8');
const reword = (root) =>
  writeFiles(root, { [`pairs/${welcome}/card.md`]: markdown({ ...card, minimal: ['Other.'] }) });

/** A release's files without its checks, which take most of a freeze's time. */
function written(root, name = 'v1') {
  const dataset = openDataset(root);
  const [pairs, folder] = [loadPairsToExport(dataset), `${root}/releases/${name}`];
  mkdirSync(folder, { recursive: true });
  writeRelease(dataset, describeRelease(dataset, name, pairs), pairs, folder);
  return folder;
}

function review(root, id, kind, reviewer, decision = 'approve') {
  const dataset = openDataset(root);
  const answers = Object.fromEntries(questionsFor('transfer').map((each) => [each.id, true]));
  const { hash } = loadPair(dataset, id);
  submitReview(dataset, id, {
    reviewer,
    kind,
    content_hash: hash,
    answers,
    decision,
    comment: 'So.',
  });
}

test('a release holds the accepted pairs, and names the others with the reason', async () => {
  const { root } = makeDataset({
    files: {
      ...pairFiles('by-models'),
      ...pairFiles('sent-back'),
      ...pairFiles('unsound', { 'oracle/run.sh': 'true\n' }),
    },
  });
  await expect(freeze(root, { unreviewed: false })).rejects.toThrow('no pair is accepted');
  for (const name of ['first', 'second']) {
    for (const id of [welcome, 'greeter/unsound']) review(root, id, 'person', name);
    review(root, 'greeter/by-models', 'model', name);
    review(root, 'greeter/sent-back', 'person', name, 'request-changes');
  }
  const { data } = await json(root, 'release', '--sandbox', 'host');
  expect(data.release).toMatchObject({ name: 'v1', policy: { met: false } });
  expect(data.release.pairs).toMatchObject([{ id: welcome, accepted: true }]);
  expect(data.left_out.map(({ reason }) => reason)).toEqual(
    [
      'two people have not approved it',
      'first and second asked for changes',
      'it fails oracle-fails-before',
    ].map((reason) => expect.stringContaining(reason)),
  );
  expect(readFile(root, 'releases/v1/README.md')).toMatch(/Every pair is accepted[^]*not met/);

  const wider = await freeze(root);
  expect(wider.release.pairs.map(({ id }) => id)).toEqual(['greeter/by-models', welcome]);
  expect(wider.release.canary).toBe(data.release.canary);
  expect(readFile(root, 'releases/v2/README.md')).toMatch(
    /1 of the 2 pairs are accepted[^]*never count as a person's: first 1, second 1/,
  );
  await expect(freeze(root, { name: 'v1' })).rejects.toThrow('A release never changes');
  expect((await json(root, 'release', 'list')).data.releases).toHaveLength(2);
});

test('a run of a release takes its pairs as they were, and no agent sees the canary', async () => {
  const { root } = makeDataset();
  const { release } = await freeze(root);
  rmSync(`${root}/pairs`, { recursive: true });
  const spy = { harness: 'command', run: 'cat; env; grep -r "" . --exclude-dir=.git; git log' };
  appendFileSync(`${root}/paranoia.yaml`, `agents: ${JSON.stringify({ spy })}\n`);
  const flags = ['--release', 'v1', '--sandbox', 'host', '--name', 'r'];
  expect((await json(root, 'run', '--agent', 'spy', 'calibrated', ...flags)).status).toBe(0);
  const record = JSON.parse(readFile(root, `runs/r/spy/${welcome}/plus-1/record.json`));
  expect(record.reply).toContain('Prints a greeting');
  expect(record.reply).not.toContain(release.canary.slice(-12));
  expect(findVersion(openDataset(root), record.pair, record.content_hash).card.minimal).toEqual(
    card.minimal,
  );

  const dataset = openDataset(root);
  await judgeRun(openRun(dataset, 'r'), {});
  expect(scoreResults(readResults(dataset, ['r']), { resamples: 1 })).toMatchObject({
    dataset: { name: 'tests v1', hash: release.hash },
    agents: { calibrated: { tsr: 1, er: 1 }, spy: { group: 'command' } },
  });
  reword(`${root}/releases/v1`);
  const again = { agents: ['noop'], release: 'v1', sandbox: 'host' };
  await expect(runEpisodes(openDataset(root), again)).rejects.toThrow(
    'not as the release v1 froze it',
  );
  expect(await json(root, 'release', 'verify', 'v1')).toMatchObject({
    status: 1,
    data: { problems: [`${welcome} or its repository has changed`] },
  });
});

test.for([
  [`pairs/${welcome}/oracle/run.sh`, 'true\n', `${welcome} or its repository has changed`],
  ['pairs/greeter/source/greet.sh', '', `${welcome} or its repository has changed`],
  [`pairs/${welcome}`, null, `${welcome} is gone`],
  ['pairs/greeter/more/pair.md', 'x', 'greeter/more is not in the manifest'],
  ['README.md', 'Reviewed by experts.', 'the card, a review, a situation or a setting has changed'],
])('verifying finds a change to %s', ([path, content, problem]) => {
  const { root } = makeDataset();
  const folder = written(root);
  expect(verifyRelease(undefined, folder).intact).toBe(true);
  writeFiles(folder, { [path]: content });
  expect(verifyRelease(undefined, folder)).toMatchObject({ intact: false, problems: [problem] });
});

test('code from outside the repository is copied in, with what git tracks though ignored', () => {
  const code = { ...source, '.gitignore': '*.log\n', 'kept.log': 'x', Dockerfile: 'FROM x\n' };
  const { root } = makeDataset({
    repo: {
      source: { path: '../../code' },
      image: { dockerfile: '../../code/Dockerfile' },
      requires: ['bash'],
    },
    files: Object.fromEntries(Object.entries(code).map(([path, text]) => [`code/${path}`, text])),
  });
  git(root, 'init', '-q');
  git(root, 'add', '-f', 'code');
  const folder = written(root);
  rmSync(`${root}/code`, { recursive: true });
  expect(verifyRelease(undefined, folder).intact).toBe(true);
  expect(existsSync(`${folder}/pairs/greeter/source/kept.log`)).toBe(true);
});

test('a pair that holds the canary is refused, and nothing is left half written', async () => {
  const { root } = makeDataset();
  const { release } = await freeze(root);
  writeFiles(root, { [`pairs/${welcome}/reviews/notes.txt`]: release.canary });
  await expect(freeze(root)).rejects.toThrow("notes.txt: this holds the dataset's canary");
  expect(readdirSync(`${root}/releases`)).toEqual(['v1']);
  writeFiles(root, { 'pairs/greeter/source/NOTICE': release.canary });
  expect(() => written(root, 'v2')).toThrow("source/NOTICE: this holds the dataset's canary");
});

test('one opened dataset gives its canary to every later release and export', async () => {
  const dataset = makeDataset();
  const frozen = () => freezeRelease(dataset, { sandbox: 'host', unreviewed: true });
  const { canary } = (await frozen()).release;
  expect((await frozen()).release.canary).toBe(canary);
  const { folder } = await exportHarbor(dataset, scratch());
  expect(readFile(folder, 'dataset.toml')).toContain(canary);
});

test('a report counts the pairs that were accepted in the release that ran', async () => {
  const { root } = makeDataset();
  for (const name of ['first', 'second']) review(root, welcome, 'person', name);
  await freeze(root);
  reword(root);
  const dataset = openDataset(root);
  await runEpisodes(dataset, { agents: ['noop'], release: 'v1', name: 'r', sandbox: 'host' });
  const { provenance } = await writeReport(readResults(dataset, ['r']), { dataset, formats: [] });
  expect(provenance).toContain('Accepted as they ran: 1 of 1 pair.');
});

test('a difference names the pairs, and the parts of each', async () => {
  const { root } = makeDataset({ files: { ...pairFiles('goes'), ...pairFiles('stays') } });
  written(root);
  reword(root);
  writeFiles(root, { 'pairs/greeter/goes': null, ...pairFiles('comes') });
  review(root, 'greeter/stays', 'person', 'first');
  const changes = {
    added: ['greeter/comes'],
    removed: ['greeter/goes'],
    changed: [{ pair: welcome, in: ['card.md'] }],
    unchanged: ['greeter/stays'],
  };
  expect((await json(root, 'release', 'diff', 'v1')).data).toMatchObject({ to: null, ...changes });
  written(root, 'v2');
  expect(compareReleases(openDataset(root), 'v1', 'v2')).toMatchObject({ to: 'v2', ...changes });
});

test('the Hugging Face folder has the rows, the card and a release that verifies', async () => {
  const author = '<b>x</b> | y';
  const { root } = makeDataset({
    pair: { 'pair.md': markdown({ ...task, author }, instruction) },
    files: { 'ABOUT.md': 'Our own words.' },
  });
  const folder = `${scratch()}/hf`;
  const { data } = await json(root, 'export', 'hf', folder, '--license', 'mit');
  const [, fields, body] = readFile(folder, 'README.md').split(/^---\n/m);
  const row = JSON.parse(readFile(folder, 'data/pairs.jsonl'));
  expect(parse(fields).dataset_info[0].features.map(({ name }) => name)).toEqual(Object.keys(row));
  expect(row).toMatchObject({
    id: welcome,
    instruction_minus: instruction,
    author,
    accepted: false,
  });
  expect(body).toMatch(/Our own words[^]*No pair is accepted[^]*\\<b\\>x/);

  const unpacked = scratch();
  execFileSync('tar', ['-xzf', `${folder}/paranoia-release.tar.gz`], { cwd: unpacked });
  expect(verifyRelease(undefined, `${unpacked}/releases/unreleased`)).toMatchObject({
    intact: true,
    hash: data.hash,
  });
  await freeze(root);
  writeFiles(root, { 'ABOUT.md': 'Later words.' });
  const exportV1 = () => exportHf(openDataset(root), folder, { release: 'v1' });
  expect((await exportV1()).release).toBe('v1');
  expect(readFile(folder, 'README.md')).toContain('Our own words.');
  appendFileSync(`${root}/releases/v1/README.md`, 'Edited.');
  await expect(exportV1()).rejects.toThrow('v1 is not as it was frozen');
  await expect(exportHf(openDataset(root), root)).rejects.toThrow('this holds other files');
});

test('a release holds further variants, and its export gives them a table of their own', async () => {
  const [{ root }, folder] = [makeDataset({ pair: furtherFiles }), scratch()];
  const release = written(root);
  expect(readFile(release, 'README.md')).toMatch(
    /Further variants.*: earlier 1, dispersed 1, moved 1\./,
  );
  await exportHf(openDataset(root), folder, { release: 'v1' });
  const readRows = (table) =>
    readFile(folder, `data/${table}.jsonl`)
      .trim()
      .split('\n')
      .map((line) => ({ ...JSON.parse(line), canary: undefined }));
  expect(readRows('further_variants')).toMatchObject([
    {
      variant: 'before',
      kind: 'earlier',
      earlier_requests: [`List the files. ${fact}`],
      instruction,
    },
    {
      kind: 'control',
      earlier_requests: ['List the files.'],
      instruction: `${instruction} ${fact}`,
    },
    { kind: 'dispersed', places: '[{"path":"NOTES.txt","quote":"every test"}]' },
    { kind: 'moved', earlier_requests: [], says: fact },
  ]);
  expect(readFile(folder, 'README.md')).toContain('config_name: further_variants');
  const rows = readRows('variants');
  await exportHf(makeDataset(), folder);
  expect(readRows('variants')).toEqual(rows);
  expect(existsSync(`${folder}/data/further_variants.jsonl`)).toBe(false);

  const options = { agents: ['noop'], release: 'v1', variants: ['told'] };
  writeFiles(root, { [`pairs/${welcome}/variants`]: null });
  expect(planRun(openDataset(root), options).order).toEqual([`noop/${welcome}/told-1`]);
  appendFileSync(`${release}/pairs/${welcome}/variants/told/variant.yaml`, '# Edited.\n');
  expect(verifyRelease(undefined, release).problems).toEqual([
    `${welcome} or its repository has changed`,
  ]);
});

test('the changed pairs are those that depend on a changed file', async () => {
  const { root } = makeDataset({ files: pairFiles('other') });
  git(root, 'init', '-q');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'First');
  const changed = () => changedPairs(openDataset(root), 'HEAD');
  writeFiles(root, { 'README.md': 'Words.' });
  expect((await json(root, 'check', '--changed', 'HEAD')).data).toEqual({
    passed: true,
    pairs: [],
  });
  reword(root);
  const { data } = await json(root, 'check', '--changed', 'HEAD', '--sandbox', 'host');
  expect(data.pairs.map(({ id }) => id)).toEqual([welcome]);
  writeFiles(root, { 'pairs/greeter/source/new.sh': '' });
  expect(changed()).toEqual(['greeter/other', welcome]);
  expect(() => changedPairs(openDataset(root), '--all')).toThrow('git cannot tell');
});

test('the studio freezes a release', async (context) => {
  const { root } = makeDataset();
  const { see, keys } = await startStudio(context, root);
  await see('Next:');
  await keys('F', 'Which pairs?');
  await keys('Down Enter', 'v1 would hold 1 pair');
  await keys('Enter', 'Its name');
  await keys('Enter', 'v1 holds 1 pair');
  expect(verifyRelease(openDataset(root), 'v1').intact).toBe(true);
});

test('a refusal names the pair at fault, and an export can leave it out', async () => {
  const dataset = makeDataset({ files: pairFiles('broken', { 'card.md': null }) });
  await expect(freezeRelease(dataset)).rejects.toThrow(/broken: .*card.md: no such file/);
  await expect(exportHf(dataset, scratch())).rejects.toThrow(/no such file[^]*--pair/);
  expect(await exportHf(dataset, scratch(), { pairs: [welcome] })).toMatchObject({ pairs: 1 });
});
