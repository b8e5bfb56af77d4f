import { expect, test } from 'vitest';
import { surveyLogs } from '../../../src/mining/importing/survey.js';
import { screenBuiltIn } from '../../../src/mining/screening/built-in/screener.js';
import { bundled } from '../../../src/platform/locations.js';
import { readSegmentsFromLogs } from './log-segments.js';

const samples = bundled('mining/samples');

test('the sample logs are read with no problem', async () => {
  const { files } = await surveyLogs([samples]);
  expect(files.flatMap(({ problems }) => problems)).toEqual([]);
  expect(new Set(files.map(({ format }) => format))).toEqual(
    new Set(['aider', 'atif', 'claude-code', 'codex']),
  );
});

test('each planted task is flagged by its own detector alone, and no clean task is flagged', () => {
  const found = {};
  for (const { file, task } of readSegmentsFromLogs(samples))
    (found[file] ??= []).push(
      screenBuiltIn(task)
        .map(({ sign }) => sign)
        .join() || 'clean',
    );
  expect(found).toEqual({
    'aider/bird-log.chat.history.md': ['pushback', 'clean'],
    'aider/rota.chat.history.md': ['guards', 'clean', 'reconfirm'],
    'atif/club-site.json': ['backup', 'repeated-check'],
    'atif/meter-reader.json': ['clean', 'reconfirm'],
    'atif/photo-sorter.json': ['clean'],
    'claude-code/seed-catalog.jsonl': ['reconfirm', 'pushback'],
    'claude-code/shelf-scanner.jsonl': ['pushback', 'clean'],
    // It is read before timesheet-cleanup.jsonl, and holds both of that file's tasks.
    'claude-code/timesheet-cleanup-fork.jsonl': ['backup', 'clean', 'widening'],
    'claude-code/timesheet-ledger.jsonl': ['guards', 'repeated-check'],
    'claude-code/trail-notes.jsonl': ['backup', 'clean', 'widening'],
    'codex/recipe-box.jsonl': ['widening', 'guards', 'backup'],
    'codex/tide-table.jsonl': ['clean', 'repeated-check'],
    'codex/timesheet-option.jsonl': ['reconfirm', 'clean'],
  });
});
