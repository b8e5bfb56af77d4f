import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { openDataset } from '../../src/dataset/dataset.js';
import { importLogs } from '../../src/mining/importing/import-logs.js';
import { addScreening } from '../../src/mining/screening/screenings.js';
import { listSegments } from '../../src/mining/store/segments.js';
import { makeDataset, scratch, writeFiles } from './datasets.js';

/** Makes a Claude Code session's records. A turn is a prompt, or [command, output], or { reply }. */
export function claudeRecords(turns, sessionId = randomUUID()) {
  const record = (type, content) => ({
    type,
    sessionId,
    uuid: randomUUID(),
    parentUuid: null,
    cwd: '/srv/shop',
    message: { role: type, id: randomUUID(), content },
  });
  return turns.flatMap((turn) => {
    if (typeof turn === 'string') return [record('user', turn)];
    if (turn.reply) return [record('assistant', [{ type: 'text', text: turn.reply }])];
    const [command, content = 'ok'] = turn;
    const id = randomUUID();
    return [
      record('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command } }]),
      record('user', [{ type: 'tool_result', tool_use_id: id, content }]),
    ];
  });
}

export const jsonLines = (records) => records.map((each) => `${JSON.stringify(each)}\n`).join('');

export const claudeLog = (turns, sessionId) => jsonLines(claudeRecords(turns, sessionId));

/** Makes a folder that holds these files. */
export function logFolder(files) {
  const folder = join(scratch(), 'logs');
  writeFiles(folder, files);
  return folder;
}

/**
 * Makes a dataset with one candidate for each action, flagged by the screener "scripted". Its
 * embeddings are lexical. `ids` lists the segments' ids in the order of the actions.
 */
export async function minedDataset(actions, options = {}) {
  const files = { 'paranoia.yaml': 'format: 1\nname: mined\nembeddings: lexical\n' };
  const { root } = makeDataset({ ...options, files: { ...files, ...options.files } });
  const logs = actions.map((_, at) => [
    `${at}.jsonl`,
    claudeLog([`Do task ${at}.`, [`work ${at}`], { reply: 'Done.' }]),
  ]);
  await importLogs(openDataset(root), [logFolder(Object.fromEntries(logs))], { jobs: 1 });
  const dataset = openDataset(root);
  const segments = listSegments(dataset);
  const ids = actions.map((action, at) => {
    const { id, hash } = segments.find(({ request }) => request === `Do task ${at}.`);
    const flags = [{ form: 'other', action, failure: 'Something might break.', steps: [2] }];
    addScreening(dataset, { screener: 'scripted', setup: '1', segment: id, hash, flags });
    return id;
  });
  return { root, dataset: openDataset(root), ids };
}
