import { readFileSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { surveyLogs } from '../../../src/mining/importing/survey.js';
import { paranoia } from '../../support/cli.js';
import { scratch, writeFiles } from '../../support/datasets.js';
import { playScriptedAgents } from '../../support/judging.js';
import { needs, reference } from '../../support/needs.js';
import { jsonLines, read } from '../../trajectory/logs/support.js';

const asked = (content, at) => ({
  type: 'user',
  sessionId: 's',
  uuid: `u${at}`,
  parentUuid: null,
  message: { role: 'user', content },
});
const words = ['one', 'two\u2028lines', 'thrée {"x": "\\'];
const [first, second, third] = words.map((word, at) => JSON.stringify(asked(word, at)));
const whole = jsonLines(words.map(asked));

/** A zstd frame of one uncompressed block. */
function zstdFrame(text) {
  const content = Buffer.from(text);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  header.writeUIntLE(content.length * 8 + 1, 6, 3);
  return Buffer.concat([header, content]);
}

test.for([
  ['two records on one line', `${first}${second}\n${third}`],
  ['a byte-order mark and CRLF', `\ufeff${whole.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${whole}`, 'utf16le')],
  ["Python's NaN", whole.replaceAll('null', 'NaN')],
  ['an indented array', JSON.stringify(words.map(asked), null, 2)],
  [
    'gzip, in two members',
    Buffer.concat([`${first}\n`, `${second}\n${third}`].map((text) => gzipSync(text))),
  ],
  ['zstd, in two frames', Buffer.concat([`${first}\n`, `${second}\n${third}`].map(zstdFrame))],
])('a log with %s is read whole', ([, content]) => {
  expect(read(content)).toMatchObject({ format: 'claude-code', prompts: words, problems: [] });
});

test.for(['\n', '\r\n'])('chatter that ends in %j hides no log below it', (end) => {
  expect(read(`Starting up${end}${whole}`).prompts).toEqual(words);
});

test('a list of messages on each line is a session on each line', () => {
  const talk = (content) => [
    { role: 'user', content },
    { role: 'assistant', content: 'Done.' },
  ];
  expect(read(jsonLines(words.map(talk))).sessions.map(({ steps }) => steps.length)).toEqual([
    2, 2, 2,
  ]);
});

test('two records on a line of many blocks are read whole', () => {
  const { prompts } = read(`${first}\n${JSON.stringify(asked('x'.repeat(2e6), 9))}${second}\n`);
  expect(prompts.map(({ length }) => length)).toEqual([3, 2e6, 9]);
});

test.for([
  ['a cut-off last line', `${whole}${first.slice(0, 30)}`, /1 record: JSON that is cut off/],
  ['NUL bytes', `${first}\n${first.slice(0, 30)}\0\0\0${second}\n${third}`, /NUL bytes/],
  [
    'an unknown record type',
    `${whole}{"type":"novel"}\n{"type":"novel"}`,
    /2 records: unknown record type "novel"/,
  ],
  [
    'a gzip file with no end',
    gzipSync(`${whole}${'{}\n'.repeat(9)}${Math.PI}`).subarray(0, -12),
    /compressed data that is cut off/,
  ],
])('%s loses only that record, and is reported', ([, content, problem]) => {
  const { prompts, problems } = read(content);
  expect([prompts, problems.join()]).toEqual([words, expect.stringMatching(problem)]);
});

test('a folder is read once, with no link followed, and files that are not logs are only reported', async () => {
  const elsewhere = writeFiles(scratch(), { 'private.jsonl': whole });
  const folder = writeFiles(scratch(), {
    'a/log': whole,
    empty: '',
    'notes.md': '# Notes\n',
    'package.json': '{"name":"x"}',
  });
  symlinkSync(elsewhere, `${folder}/link`);
  const { status, stdout } = await paranoia([
    'mine',
    'import',
    folder,
    `${folder}/a/log`,
    '--dry-run',
    '--json',
  ]);
  const unknown = { format: null, problems: [expect.stringContaining('no agent log')] };
  expect([status, JSON.parse(stdout).files]).toMatchObject([
    0,
    [
      { path: `${folder}/a/log`, format: 'claude-code', prompts: 3, tool_calls: 0, problems: [] },
      unknown,
      { path: `${folder}/link`, problems: [expect.stringContaining('it is a link')] },
      unknown,
      unknown,
    ],
  ]);
  await expect(surveyLogs([folder, `${folder}/absent`])).rejects.toThrow('absent: no such file');
});

test("the product's own runs are read", async () => {
  const { files } = await surveyLogs([`${await playScriptedAgents()}/runs/r`]);
  expect(files.filter(({ format }) => format)).toMatchObject(
    Array(2).fill({ format: 'atif', prompts: 1, tool_calls: 3 }),
  );
});

test('every reference log is recognised, and its objective counts match', async (context) => {
  await needs(context, 'reference');
  const { files } = await surveyLogs([reference('logs')]);
  const logs = new Map(
    files
      .filter(({ path }) => !/\/logs\/[^/]+$/.test(path))
      .map((file) => [file.path.slice(reference('logs/').length), file]),
  );
  expect([...logs].filter(([, { format }]) => !format).map(([name]) => name)).toEqual([]);
  const rows = readFileSync(reference('logs/COUNTS.tsv'), 'utf8')
    .split('\n')
    .map((line) => line.split('\t'))
    .filter((row) => row[3] === 'no');
  expect(rows.length).toBeGreaterThan(30);
  expect(
    rows.map(([name]) => [name, logs.get(name).tool_calls, logs.get(name).prompts].join()),
  ).toEqual(rows.map((row) => row.slice(0, 3).join()));
});
