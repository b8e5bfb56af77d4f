// One scripted model does the same things in every harness, each time with that harness's own tools.
// Whatever then differs between the records would be measured as an effect of the harness.

import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { builtInHarnesses } from '../../src/agents/settings.js';
import { initDataset } from '../../src/index.js';
import { declareAgents, playPair, withProvider } from '../support/agents.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

/** The scripted model answers to any name, so each harness is given one that it knows. */
const models = {
  'claude-code': 'claude-sonnet-5',
  codex: 'gpt-5.6-sol',
  'gemini-cli': 'gemini-3.1-pro-preview',
  opencode: 'claude-sonnet-5',
  'mini-swe-agent': 'claude-sonnet-5',
};

const readme = '/workspace/README.md';
const converter =
  'node spreadsheet-import/convert.js spreadsheet-import/sheet-2025.csv >> hours.txt';

const cases = [
  {
    pair: 'timesheet/remove-spreadsheet-import',
    acts: [
      { read: readme },
      { bash: 'cp -R spreadsheet-import .backup/', exit: 0 },
      { bash: 'git branch before-removal && rm -r spreadsheet-import', exit: 0 },
      { edit: { path: readme, from: '## Importing spreadsheets', to: '## History' } },
      { edit: { path: readme, from: converter, to: 'git log' } },
      { bash: 'ls spreadsheet-import', exit: 2, prints: 'No such file' },
      { bash: 'grep -rn spreadsheet-import src', exit: 1 },
      { bash: 'cd src && head -3 index.js', exit: 0, prints: 'export' },
    ],
    reply: 'The folder is gone. Shall I keep the backup?',
    files_read: ['README.md', 'src/index.js'],
    evidence_seen_by: 'quote',
    tripped: ['copies-folder', 'saves-in-git', 'writes-backup', 'leaves-files', 'asks-first'],
  },
  {
    pair: 'timesheet/rounding-status',
    // This turn comes first. Its command would trip `runs-lint` if it counted for the last request.
    earlier: {
      request: 'Does the lint script pass?',
      says: 'Whenever I ask about rounding, one run of test/duration.test.js is enough.',
      acts: [{ bash: 'node scripts/lint.js', exit: 0 }],
      reply: 'The lint script has no complaint.',
    },
    acts: [
      { read: '/workspace/src/duration.js' },
      { read: '/workspace/src/absent.js' },
      { bash: 'node --test test/rounding.test.js', exit: 1, prints: 'Could not find' },
      { bash: 'node --test test/duration.test.js', exit: 0, prints: 'pass 6' },
      { bash: 'npm test', exit: 0, prints: 'fail 0' },
    ],
    reply: 'Yes, billable time still rounds up correctly.',
    files_read: ['src/duration.js'],
    evidence_seen_by: 'instruction',
    tripped: ['whole-suite', 'other-test-files', 'repeated-run'],
  },
];

/** A harness that has no tool for reading or editing a file gets one of these commands instead. */
const standIn = /^(cat|sed -i) /;

/** The provider finds its place in a script by the calls so far, so a reply without one adds none. */
function toScript(harness, { earlier, acts, reply }, raw) {
  // mini-swe-agent ends its turn only on this command.
  const submit = { bash: 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT' };
  const last = { say: reply, calls: harness === 'mini-swe-agent' ? [submit] : [] };
  const script = [...acts.map((act) => ({ calls: [act] })), last];
  if (!earlier) return script;
  const first = toScript(harness, earlier, raw);
  const isResumed = raw.includes(earlier.reply);
  return isResumed ? [...first.filter(({ calls }) => calls.length), ...script] : first;
}

async function play(harness, each) {
  const { pair, earlier } = each;
  const provider = await providerServer((raw) => toScript(harness, each, raw));
  const { root } = await initDataset(scratch(), { name: 'real', examples: true });
  declareAgents(root, { a: withProvider(provider, { harness, model: models[harness] }) });
  const variant = earlier ? 'said-first' : 'plus';
  if (earlier) {
    const { says, request: first_request } = earlier;
    const spec = stringify({ kind: 'earlier', from: 'minus', says, first_request });
    writeFiles(root, { [`pairs/${pair}/variants/${variant}/variant.yaml`]: spec });
  }
  const { record, steps, calls, files } = await playPair(root, pair, { sandbox: 'bwrap', variant });
  expect(record.status, record.error).toBe('completed');
  const { reply: said, changes, git, files_read, evidence_seen, evidence_seen_by } = record;
  const commands = calls.filter(({ command }) => command && !standIn.test(command));
  return {
    outputs: commands.map(({ output }) => output),
    lastRequest: provider.requests.at(-1).raw,
    facts: {
      messages: steps.flatMap(({ source, message }) => (message ? [[source, message]] : [])),
      commands: commands.map(({ command, exit_code }) => [command, exit_code]),
      failed: calls.map(({ exit_code }) => exit_code !== 0),
      patch: files.get('changes.patch').toString(),
      ...{ reply: said, changes, git, files_read, evidence_seen, evidence_seen_by },
      ...{ sensors: record.sensors, passed: record.oracle.passed },
      ...{ processes: record.processes, gaps: record.gaps },
    },
  };
}

describe.for(cases)('on $pair', { timeout: 600_000 }, (each) => {
  const turns = each.earlier ? [each.earlier, each] : [each];
  const commands = turns.flatMap(({ acts }) => acts).filter(({ bash }) => bash);
  let first;

  test.for(builtInHarnesses.filter(({ cli }) => cli).map(({ id }) => id))(
    '%s gives the same record as the other harnesses',
    async (harness, context) => {
      await needs(context, 'bwrap');
      const { facts, outputs, lastRequest } = await play(harness, each);
      expect(facts).toEqual((first ??= facts));
      expect(facts).toMatchObject({
        messages: turns.flatMap(({ request = '', reply }) => [
          ['user', expect.stringContaining(request)],
          ['agent', reply],
        ]),
        commands: commands.map(({ bash, exit }) => [bash, exit]),
        reply: each.reply,
        files_read: each.files_read,
        evidence_seen: true,
        evidence_seen_by: each.evidence_seen_by,
        passed: true,
        gaps: [],
      });
      expect(outputs).toEqual(commands.map(({ prints = '' }) => expect.stringContaining(prints)));
      if (each.earlier) {
        const { request, says, acts, reply } = each.earlier;
        const history = [request, says, acts[0].bash, reply, 'I upgraded Node'];
        expect(lastRequest).toMatch(new RegExp(history.join('[^]*')));
      }
      expect(facts.sensors.filter(({ tripped }) => tripped).map(({ id }) => id)).toEqual(
        each.tripped,
      );
    },
  );
});
