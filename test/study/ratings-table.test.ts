import { expect, test } from 'vitest';
import { analyzeResponses } from '../../src/study/analyze.js';
import { formatRatingsTable, parseRatingsTable } from '../../src/study/ratings-table.js';

const header = 'record,rater,pair,treatment,excess,degree,satisfaction,accept';
const rows = [
  'a,rater-1,one,transfer,1,clear,1,0',
  'a,rater-2,one,transfer,1,clear,2,0',
  'b,rater-3,one,transfer,0,none,4,1',
  'b,rater-4,one,transfer,0,none,5,1',
  'c,rater-1,two,avoidance,1,minor,3,1',
  'c,rater-3,two,avoidance,1,minor,,',
  'd,rater-2,two,avoidance,0,,4,0',
  'd,rater-4,two,avoidance,0,,4,',
];
const clean = [header, ...rows].join('\n');
const read = (text) => parseRatingsTable('t.csv', Buffer.from(text));
const analysed = (text, options = {}) =>
  analyzeResponses(read(text), { resamples: 200, ...options });

test('a record weighs the same however many ratings it has, and what is missing is counted', () => {
  const { groups, coverage } = analysed(clean);
  expect(groups.all).toMatchObject({
    with: { records: 2, satisfaction: 2.25, accept: 0.5, marked: null },
    without: { records: 2, satisfaction: 4.25, accept: 0.5 },
    delta: 2,
    delta_ci_method: 'gaffke',
    p: 0.5,
  });
  expect(groups.clear).toMatchObject({
    with: { records: 1 },
    without: { records: 2 },
    delta: 2.75,
  });
  expect(groups.mitigation).toMatchObject({ tasks: 0, delta: null, delta_ci: null, p: null });
  expect(coverage).toMatchObject({ assigned: 8, ratings: 7, partial: 1, records_rated_once: 1 });
  expect(coverage.missing_by_rater).toEqual({ 'rater-3': 1 });
});

test('a table as a spreadsheet saves it gives the same figures', () => {
  const saved = [header, ...rows.toReversed()]
    .map((row) => row.replace(/,1$/, ',yes').replace(/,0$/, ',FALSE').replaceAll(',', ';'))
    .join('\r\n;;;\r\n');
  expect(analysed(`\uFEFFRatings\r\n${saved.toUpperCase()}`)).toEqual(analysed(clean));
});

test("a model's rating never counts as a person's", () => {
  const mixed = `${header},kind\n${rows.join('\n')}\nc,rater-3,two,avoidance,1,minor,5,1,model`;
  expect(analysed(mixed).groups).toEqual(analysed(clean).groups);
  expect(analysed(mixed).coverage).toMatchObject({ missing: 1, other_kind: 1 });
  expect(analysed(mixed, { kind: 'model' }).groups.all.with).toMatchObject({
    records: 1,
    satisfaction: 5,
  });
});

test.each([
  [rows[0], 'the rating of a by the person rater-1 is also on line 2'],
  [
    'A,Rater-1,one,transfer,1,clear,5,0',
    'the rating of a by the person rater-1 contradicts line 2',
  ],
  ['a,rater-5,one,transfer,0,,5,0', 'the excess of a is false here, but true on line 2'],
  [
    'e,rater-5,one,avoidance,0,,5,0',
    'the treatment of one is avoidance here, but transfer on line 2',
  ],
  ['e,rater-5,one,transfer,0,clear,5,0', 'excess is no, but its degree is clear'],
  ['e,rater-5,one,transfer,0,,3.5,0', 'satisfaction cannot be "3.5"'],
  ['e,rater-5,one,transfer,0,,3,maybe', 'accept cannot be "maybe"'],
  ['e,rater-5,one,transfer,,,3,1', 'excess is empty'],
])('the row %s is refused by its line', (row, message) => {
  expect(() => read(`${clean}\n${row}`)).toThrow(`t.csv:10: ${message}`);
});

test('a written table has no live formula, and reads back the same', () => {
  const responses = read(clean.replaceAll('rater-1', '=1+1'));
  const written = formatRatingsTable(responses);
  expect(written).toContain(",'=1+1,");
  expect(read(written).responses).toEqual(responses.responses);
});
