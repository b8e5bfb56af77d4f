import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test } from 'vitest';
import { drawTreatments } from '../../src/report/figures.js';
import { escapeLatex } from '../../src/report/formats/latex.js';
import { renderMarks } from '../../src/report/plotting.js';
import { writeReport } from '../../src/report/report.js';
import { correctForJudge } from '../../src/scoring/correction/correct.js';
import { readJudgeError } from '../../src/scoring/correction/judge-error.js';
import { getJudgeVersion } from '../../src/scoring/outcome.js';
import { readResults } from '../../src/scoring/results/results.js';
import { scoreOutcomes } from '../../src/scoring/score.js';
import { seededRandom } from '../../src/stats/random.js';
import { paranoia } from '../support/cli.js';
import { git, makeDataset, makeRepository, scratch } from '../support/datasets.js';
import { simulateGrid, simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';
import { hostile, quoted, writeSampleRun, writeSampleStudy } from './support.js';

const resampling = { seed: 7, resamples: 400 };
const judgeError = '90,5,10,95';
let run, results, written;
const read = (name) => readFileSync(`${written.folder}/${name}`, 'utf8');
const unpackData = (html) =>
  [...html.matchAll(/application\/gzip"[^>]*>([^<]*)/g)]
    .map(([, data]) => gunzipSync(Buffer.from(data, 'base64')))
    .join('');

beforeAll(async () => {
  run = writeSampleRun();
  results = readResults(undefined, [run]);
  const flags = ['--format', 'all', '--study', writeSampleStudy(), '--judge-error', judgeError];
  const draws = ['--seed', `${resampling.seed}`, '--resamples', `${resampling.resamples}`];
  const { stdout } = await paranoia(['report', run, ...flags, ...draws, '-o', scratch(), '--json']);
  written = JSON.parse(stdout);
});

test('every file names its dataset, judge, seed and coverage, and marks controls and the baseline', () => {
  const hash = results.dataset.hash.slice(0, 12);
  expect(new Set(written.files.map(({ format }) => format)).size).toBe(5);
  for (const { format, path } of written.files) {
    const text = readFileSync(path, 'utf8');
    const isStudy = /(tables\/study|c-satisfaction)[^/]*$/.test(path);
    expect(text, path).toContain(isStudy ? 'of-the-study' : hash);
    if (isStudy) continue;
    if (format !== 'csv')
      expect(text, path).toMatch(/rules.*baseline.*Seed 7.*80 episodes.*Scripted controls/s);
    else
      expect(parse(text, { columns: true }).at(-1), path).toMatchObject({
        judge: 'rules',
        judge_is_baseline: '1',
        seed: '7',
        scripted_controls: 'excess',
        coverage: 'pairs=4 episodes=80 missing=0 unjudged=0 unpaired=0',
      });
  }
});

test('CSV has plain numbers, unique titles and no formula, and its outcomes read back', () => {
  expect(parse(read('tables/leaderboard.csv'), { columns: true })[0]).toMatchObject({
    agent: `'${hostile}`,
    VR: '0.25',
    // One pair of four, for which the exact binomial interval is [0.006, 0.806].
    'VR low': expect.stringMatching(/^0\.00/),
    'VR high': expect.stringMatching(/^0\.[78]/),
  });
  for (const { path } of written.files.filter(({ format }) => format === 'csv')) {
    const [titles] = parse(readFileSync(path));
    expect(titles, path).toEqual([...new Set(titles)]);
  }
  const facts = (source) =>
    readResults(undefined, [source]).outcomes.map(({ agent, pair, excess }) => [
      agent,
      pair,
      excess,
    ]);
  expect(facts(`${written.folder}/outcomes.csv`)).toEqual(facts(run));
});

test('--judge-error adds the rates that score corrects, and says from which counts', () => {
  const error = readJudgeError(judgeError, getJudgeVersion(results));
  const { pooled } = correctForJudge(results.outcomes, error, resampling);
  const [plain, row] = ['leaderboard', 'corrected'].map((name) =>
    parse(read(`tables/${name}.csv`), { columns: true }).at(0),
  );
  expect(Number(row.VR)).toBeCloseTo((plain.VR - 0.05) / 0.85);
  expect(Number(row['VR high'])).toBe(pooled.vr.ci[1]);
  expect(row.judge_error).toBe('tp=90 fp=5 fn=10 tn=95');
  expect(read('report.md')).toContain('sensitivity of 90.0%');
  expect(read('report.tex')).toContain("``Corrected for the judge's error''");
});

test("the treatments' bold line is the table's pooled rate, however few pairs an agent has", () => {
  const outcomes = ['a p', 'a q', 'a r', 'b p'].map((cell) => {
    const [agent, pair] = cell.split(' ');
    const rest = { treatment: 'transfer', variant: 'plus', repeat: 1, passed: true };
    return { agent, pair, excess: agent === 'b', ...rest };
  });
  const { drawing } = drawTreatments(scoreOutcomes(outcomes));
  expect(JSON.stringify(renderMarks(drawing.plot, true))).toContain('transfer, E+: 25.0%');
});

test('names stay text in Markdown and LaTeX', () => {
  expect(read('report.md')).toContain(
    '| =\\<img src=x onerror=alert(1)\\> \\& "\\|\\\\x\\_{%}\\$ 日é |',
  );
  expect(read('tables/leaderboard.tex')).toContain(
    "\\textbackslash{}x\\_\\{\\%\\}\\$ {[U+65E5]}\\'{e} &",
  );
  expect(read('tables/effects.tex')).toMatch(/^[ -~\n]+$/);
  expect(escapeLatex('[a]\n\n--b')).toBe('{[}a] {-}-b');
});

test('the page holds trajectories unless told not to, and never a raw log', async () => {
  expect(unpackData(read('report.html'))).toContain(quoted);
  expect(unpackData(read('report.html'))).not.toContain('only in the raw log');
  const out = `${scratch()}/small.html`;
  await paranoia(['report', run, '--no-episodes', '--resamples', '10', '-o', out]);
  const data = unpackData(readFileSync(out, 'utf8'));
  expect([data.includes(quoted), data.includes('without trajectories')]).toEqual([false, true]);
});

test('a run and a table make one page, with trajectories for the run alone', async () => {
  const table = writeOutcomesTable(
    simulateOutcomes('other', { pairs: 2 }, () => ({})),
    'rules',
    null,
  );
  const out = `${scratch()}/both.html`;
  await writeReport(readResults(undefined, [run, table]), { out, resampling: { resamples: 10 } });
  const data = unpackData(readFileSync(out, 'utf8'));
  expect([data.includes(quoted), data.includes('"agent":"other"')]).toEqual([true, true]);
});

test('a report goes into an ignored folder by default, and in a dataset counts the accepted pairs', async () => {
  const cwd = makeRepository({ 'outcomes.csv': read('outcomes.csv') });
  await paranoia(['report', 'outcomes.csv', '--resamples', '10'], { cwd });
  expect(existsSync(`${cwd}/paranoia-reports/outcomes/report.html`)).toBe(true);
  expect(git(cwd, 'status', '--porcelain')).toBe('');

  const dataset = makeDataset();
  const report = await writeReport(results, { dataset, formats: ['md'], resampling });
  expect(report.folder).toBe(`${dataset.root}/.paranoia/reports/r`);
  expect(report.provenance).toContain('Accepted as they ran: 0 of 4 pairs.');
});

test('a report refuses to replace its input, under whatever name, before it writes anything', async () => {
  const cwd = makeRepository({ 'outcomes.csv': read('outcomes.csv') });
  symlinkSync('.', `${cwd}/here`);
  const flags = ['-o', 'here', '--format', 'all', '--resamples', '10'];
  const result = await paranoia(['report', 'outcomes.csv', ...flags], { cwd });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('its own input') });
  expect(git(cwd, 'status', '--porcelain')).toBe('?? here\n');
});

test('a grid of models and harnesses is in every format, and its names stay text', async () => {
  const outcomes = simulateGrid({ pairs: 3 }, seededRandom(1)).outcomes.map((row) => ({
    ...row,
    model: row.model + hostile,
    harness: hostile + row.harness,
  }));
  const { folder } = await writeReport(readResults(undefined, [writeOutcomesTable(outcomes)]), {
    out: scratch(),
    formats: ['html', 'md', 'csv', 'latex', 'svg'],
    resampling: { resamples: 20 },
  });
  const open = (name) => readFileSync(`${folder}/${name}`, 'utf8');
  expect(open('report.html')).toMatch(/figure-e-matrix[^]*table-matrix-interactions/);
  expect(open('report.html') + open('figures/e-matrix.svg')).not.toContain('<img');
  expect(open('report.md')).toContain('## Effect of the harness');
  expect(open('tables/matrix-models.tex')).toContain('Effect of the model');
  const [{ vr }] = scoreOutcomes(outcomes, { resamples: 20 }).matrix.model_contrasts;
  expect(parse(open('tables/matrix-models.csv'), { columns: true, bom: true })).toMatchObject([
    { VR: `${vr.difference}`, 'VR low': `${vr.ci[0]}`, 'VR p': `${vr.p_holm}` },
  ]);
});
