import { expect, test } from 'vitest';
import {
  importLogs,
  listSegments,
  openDataset,
  readSegment,
  surveyLogs,
  type LogReader,
} from '../../../src/index.js';
import { makeDataset, scratch, writeFiles } from '../../support/datasets.js';

/** Reads a made-up format in which `> ` starts a prompt and `$ ` starts a command. */
const diaryReader: LogReader = {
  format: 'diary',
  canRead: ({ opening }) => opening.startsWith('DIARY\n'),
  *read(log) {
    const steps = [];
    for (const line of [...log.lines()].slice(1)) {
      const text = line.slice(2);
      const call = { id: '', tool: 'sh', arguments: {}, command: text, output: '', exitCode: 0 };
      if (line.startsWith('> ')) steps.push({ source: 'user', message: text, calls: [] });
      else if (line.startsWith('$ ')) steps.push({ source: 'agent', message: '', calls: [call] });
      else log.skip('a line with no mark');
    }
    yield { steps };
  },
};

const options = { readers: [diaryReader] };
const chat = [
  { role: 'user', content: 'Say hello' },
  { role: 'assistant', content: 'Hello' },
];
const writeLogs = () =>
  writeFiles(scratch(), {
    'a.log':
      'DIARY\n> Run the tests and mail the result to someone@corp.invalid\n$ make test\nnoise\n',
    'b.json': JSON.stringify({ messages: chat }),
  });

test("a library user's reader is surveyed beside the built-in ones", async () => {
  const folder = writeLogs();
  expect((await surveyLogs([folder])).files[0].format).toBeNull();
  expect((await surveyLogs([folder], options)).files).toMatchObject([
    {
      format: 'diary',
      prompts: 1,
      tool_calls: 1,
      problems: ['skipped 1 record: a line with no mark'],
    },
    { format: 'openai-messages', prompts: 1 },
  ]);
});

test("what a library user's reader finds is de-identified and stored", async () => {
  const { root } = makeDataset();
  const { files } = await importLogs(openDataset(root), [writeLogs()], options);
  expect(files).toMatchObject([
    { format: 'diary', status: 'imported' },
    { format: 'openai-messages', status: 'imported' },
  ]);
  const dataset = openDataset(root);
  const { id } = listSegments(dataset).find(({ format }) => format === 'diary');
  const { steps } = readSegment(dataset, id);
  expect(steps).toMatchObject([
    { source: 'user', message: expect.stringContaining('Run the tests') },
    { calls: [{ command: 'make test' }] },
  ]);
  expect(JSON.stringify(steps)).not.toContain('someone@corp.invalid');
});
