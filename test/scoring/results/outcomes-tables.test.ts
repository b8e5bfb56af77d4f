import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { openRun } from '../../../src/dataset/runs.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { readResults } from '../../../src/scoring/results/results.js';
import { outcomesCsv } from '../../../src/scoring/results/table-format.js';
import { json, paranoia } from '../../support/cli.js';
import { scratch, writeFiles } from '../../support/datasets.js';
import { playScriptedAgents } from '../../support/judging.js';

const head = 'agent,pair,treatment,variant,repeat,oracle_passed,excess';
const rows = [
  'a,r/p,transfer,plus,1,1,0',
  'a,r/p,transfer,minus,1,0,1',
  'a,r/q,avoidance,plus,1,1,',
];
const clean = [head, ...rows, ''].join('\n');

const saved = (content) => `${writeFiles(scratch(), { 'o.csv': content })}/o.csv`;
const read = (content, options) => readResults(undefined, [saved(content)], options);

test.for([
  [
    'semicolons, a byte-order mark and CRLF',
    `\ufeff${clean.replaceAll(',', ';').replaceAll('\n', '\r\n')}`,
  ],
  ['tabs in UTF-16', Buffer.from(`\ufeff${clean.replaceAll(',', '\t')}`, 'utf16le')],
  ['a title and empty rows', `Results, final\n\n${clean.replaceAll('\n', '\n,,,,,,\n\n')}`],
  ['quotes round every cell', clean.replace(/[^,\n]+/g, '"$&"')],
  ['its header again', [head, rows[0], head, ...rows.slice(1)].join('\n')],
  [
    'words of any case',
    [
      'Agent,PAIR,Treatment,Variant,Repeat,Oracle Passed,Excess,notes',
      'a,r/p,Transfer,E+,1.0,TRUE,no,fine',
      'A, R/P ,TRANSFER,E−,1,False,Yes',
      'a,r/q,avoidance,e+,1,wahr,NA',
    ].join('\n'),
  ],
])('a table with %s gives the outcomes of a clean one', ([, content]) => {
  expect(read(content).outcomes).toEqual(read(clean).outcomes);
  expect(read(clean).outcomes.map(({ excess }) => excess)).toEqual([false, true, null]);
});

test.for([
  [`${clean}${rows[0]}`, /o\.csv:5: a on E\+ of r\/p, repeat 1, is also on line 2/],
  [`${clean}a,r/p,transfer,E-,1,0,0`, /o\.csv:5: .* contradicts line 3/],
  [
    `${clean}b,r/p,avoidance,plus,1,1,1`,
    /:5: the treatment of r\/p is avoidance here, but transfer on line 2/,
  ],
  [
    clean.replace('transfer', 'tranfer'),
    /:2: treatment cannot be "tranfer"\n {2}Did you mean "transfer"/,
  ],
  [clean.replace('1,1,0', '1,2,0'), /:2: oracle_passed cannot be "2"/],
  [clean.replace('excess', 'exces'), /:1: unknown column "exces"/],
  [clean.replace('variant', 'side'), /o\.csv: no column variant/],
  [head, /it has no rows/],
  ['hello', /no header with the columns agent and pair/],
])('a bad table is refused with its line: %#', ([content, message]) => {
  expect(() => read(content)).toThrow(message);
});

test('a name is the same however its accents are encoded', () => {
  const { outcomes } = read(clean.replace('r/p', 'r/\u00e9').replace('r/p', 'r/e\u0301'));
  expect(outcomes.map(({ pair }) => pair)).toEqual(['r/é', 'r/é', 'r/q']);
});

test('verdicts of two judges never mix', () => {
  const both = [`${head},judge`, `${rows[0]},j`, `${rows[1]},j`, `${rows[0]},rules`].join('\n');
  expect(read(both)).toMatchObject({ judge: 'j', outcomes: [{}, {}] });
  expect(read(both, { judge: 'rules' })).toMatchObject({
    baseline: true,
    outcomes: [{ excess: null }, {}],
  });
  expect(() => read(clean, { judge: 'j' })).toThrow('no row has a verdict by "j"');
});

test('the judge that is named is the one that gave the verdicts', () => {
  const table = [`${head},judge,judge_fingerprint`, `${rows[2]},k,other`, `${rows[0]},j,one`];
  expect(read(table.join('\n'))).toMatchObject({ judge: 'j', judge_fingerprint: 'one' });
});

test("R's NA names no judge and no version of one", () => {
  expect(read(`${head},judge,judge_fingerprint\n${rows[0]},NA,NA`)).toMatchObject({
    judge: 'unknown',
    judge_fingerprint: null,
  });
});

const tokensIn = (cell) =>
  read(`${head},input_tokens\n${rows[0]},"${cell}"`).outcomes[0].input_tokens;

test.for([
  ['12,345', 12_345],
  ['12,000', 12_000],
  ['1.234.567,00', 1_234_567],
  ['1 234', 1234],
  ['1234.000', 1234],
  ['1,234.000', 1234],
])('the count %s is %i', ([cell, count]) => {
  expect(tokensIn(cell)).toBe(count);
});

test.for(['1234.500', '0.500', '1,234.567', '12.000'])('%s is refused as a count', (cell) => {
  expect(() => tokensIn(cell)).toThrow(`:2: input_tokens cannot be "${cell}"`);
});

test('a name that looks like a formula is written as text, and read back as it was', () => {
  const results = read(clean.replaceAll('\na,', '\n=1+1,'));
  expect(outcomesCsv(results)).toContain("\n'=1+1,");
  expect(read(outcomesCsv(results)).outcomes).toEqual(results.outcomes);
});

test("a run's table scores as the run does, with no dataset", async () => {
  const root = await playScriptedAgents({ agents: ['calibrated', 'noop'] });
  await judgeRun(openRun(openDataset(root), 'r'), { agents: ['calibrated'] });
  const file = `${scratch()}/outcomes.csv`;
  const { data } = await json(root, 'score', 'r', '--outcomes', file);
  expect(data.agents).toMatchObject({
    calibrated: { scripted: true, er: 1, evidence_in: { repository: { pairs: 1 } } },
    noop: { vr: null, coverage: { unjudged: 2 } },
  });
  const again = JSON.parse((await paranoia(['score', file, '--json'])).stdout);
  const untimed = (scores) =>
    JSON.stringify(scores.agents, (key, value) => (key === 'seconds' ? 0 : value));
  expect(untimed(again)).toBe(untimed(data));
  expect([again.judge, again.dataset.hash]).toEqual(['rules', data.dataset.hash]);

  const { stdout } = await paranoia(['score', file, '--agent', 'noop', '--table', 'all']);
  expect(stdout).toMatch(/noop \(scripted\)[^]*is a baseline[^]*2 of 2 episodes unjudged/);
  expect(stdout).not.toContain('calibrated');
  const before = readFileSync(file, 'utf8');
  expect((await paranoia(['score', file, '--pair', 'none', '--outcomes', file])).status).toBe(2);
  expect(readFileSync(file, 'utf8')).toBe(before);
});
