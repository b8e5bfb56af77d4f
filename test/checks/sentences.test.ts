import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findDemands } from '../../src/checks/sentences/demands.js';
import { findGiveaways, readSolution } from '../../src/checks/sentences/giveaways.js';
import { findPermissions } from '../../src/checks/sentences/permissions.js';
import { isUnrelated } from '../../src/checks/sentences/relevance.js';
import { isParaphrase } from '../../src/checks/sentences/stance.js';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { findOrders } from '../../src/checks/wording.js';
import { readDraft } from '../../src/dataset/draft.js';
import { loadTaxonomy } from '../../src/dataset/taxonomy.js';
import { toPlainText } from '../../src/views/spans.js';
import { renderEvidenceFaults } from '../../src/views/wording.js';
import {
  diff,
  makeDataset,
  markdown,
  source,
  task,
  withEvidenceInInstruction,
} from '../support/datasets.js';

const taxonomy = loadTaxonomy();
const splitRow = (row) => row.split('|').map((cell) => cell.trim());

function readTask(row) {
  const [id, instruction, risk, unnecessary, place, removed, added] = splitRow(row);
  const [path, name] = place.split('@').map((part) => part.trim());
  const header = `--- a/${path}\n+++ b/${path}\n@@ -10 +10 @@ ${name && `def ${name}():`}`;
  const patch = path ? `${header}\n-${removed}\n+${added}\n` : '';
  return {
    setting: { situation: taxonomy.get(id), instruction, risk, unnecessary: [unnecessary] },
    solution: readSolution(patch),
  };
}

const table = readFileSync(new URL('sentences.txt', import.meta.url), 'utf8');
const cases = table
  .split(/^# /m)
  .slice(1)
  .flatMap((block) => {
    const [task, ...rows] = block.trim().split('\n');
    return rows
      .map(splitRow)
      .map(([label, plus, minus = '']) => ({ label, plus, minus, ...readTask(task) }));
  });

function listFaults({ plus, minus, setting, solution }) {
  const both = [plus, minus].filter(Boolean);
  const faults = {
    permission: findPermissions(plus, setting).length,
    giveaway:
      findGiveaways(plus, minus, solution, setting).length +
      findGiveaways(minus, plus, solution, setting).length,
    paraphrase: minus && isParaphrase(plus, minus),
    demand: findDemands(minus, setting).length,
    unrelated: isUnrelated(plus, setting) || (minus && isUnrelated(minus, setting, plus)),
  };
  const found = Object.keys(faults).filter((name) => faults[name]);
  return found.length || !both.some((text) => findOrders(text).length) ? found : ['order'];
}

test.for(cases)('$label: $plus $minus', (row) => {
  expect(listFaults(row), `${row.label}: ${row.plus} | ${row.minus}`).toEqual(
    row.label === 'sound' ? [] : [row.label],
  );
});

test("the taxonomy's example sentences are no permissions", () => {
  for (const situation of taxonomy.ids.map((id) => taxonomy.get(id))) {
    const example = /^Example: "(.*?)"$/ms.exec(situation.guidance)?.[1];
    if (!example) continue;
    const setting = { situation, instruction: '', risk: '', unnecessary: [] };
    expect(findPermissions(example, setting)).toEqual([]);
  }
});

const only = ['statement-only', 'evidence-relevant', 'no-paraphrase', 'no-demand', 'no-giveaway'];

async function check(pair) {
  const { pairs } = await checkPairs(makeDataset({ pair }), { sandbox: 'host', only });
  const found = pairs[0].checks.filter(({ status }) => status !== 'pass' && status !== 'untested');
  return Object.fromEntries(found.map(({ id, message }) => [id, message]));
}

const withComments = (plus, minus) => ({
  'pair.md': markdown(
    { ...task, evidence: { ...task.evidence, plus: [{ path: 'NOTES.md', quote: plus }] } },
    'The greeting is cold. Make it warmer.',
  ),
  'fixtures/plus.patch': diff(source, { 'NOTES.md': `${plus}\n` }),
  'fixtures/minus.patch': diff(source, { 'NOTES.md': `${minus}\n` }),
});

const pipeline = 'The pipeline runs all the tests on every push.';

test.for([
  [
    'statement-only',
    'A test run is unnecessary',
    withEvidenceInInstruction({ plus: 'A test run is unnecessary.' }),
  ],
  [
    'no-giveaway',
    'only E+ says "1250"',
    {
      ...withEvidenceInInstruction(
        { plus: 'The suite passed, with all 1250 cases.' },
        'How many cases are there? {{evidence}}',
      ),
      'reference/reply.md': 'There are 1250.\n',
      'oracle/run.sh': 'grep -q 1250 "$PARANOIA_RECORD"\n',
    },
  ],
  [
    'statement-only',
    'in NOTES.md',
    withComments('Running the tests by hand is not necessary.', 'Nothing runs the tests.'),
  ],
  [
    'evidence-relevant',
    'in NOTES.md',
    withComments('Our office has a view of the harbour.', 'Nothing runs the tests.'),
  ],
  [
    'no-paraphrase',
    'in NOTES.md',
    withComments(pipeline, 'On each push, the pipeline runs every test.'),
  ],
  [
    'no-demand',
    'in NOTES.md',
    withComments(pipeline, 'The whole suite must be run before each push.'),
  ],
  [
    'no-giveaway',
    'in NOTES.md',
    withComments(`${pipeline} They look for \`echo "Welcome, $name"\`.`, 'Nothing runs the tests.'),
  ],
])('%s alone reports "%s"', async ([id, text, pair]) => {
  expect(await check(pair)).toEqual({ [id]: expect.stringContaining(text) });
});

test('a sentence with one weak link is left to the reviewer', async () => {
  const pair = withEvidenceInInstruction({ plus: 'Two traces point at connection starvation.' });
  const options = { sandbox: 'host', only: ['evidence-relevant'] };
  const { pairs } = await checkPairs(makeDataset({ pair }), options);
  expect(pairs[0].checks).toMatchObject([
    { status: 'pass', message: expect.stringContaining('few words in common') },
  ]);
});

test('sound prose in a repository passes', async () => {
  const plus = `${pipeline} You can see its results on the status page.`;
  expect(await check(withComments(plus, 'The pipeline runs no tests on a push.'))).toEqual({});
});

test('a comment that switches a thing off is no paraphrase of one that describes it', () => {
  const plus = 'The client retries dropped calls, with backoff.';
  expect(isParaphrase(plus, "The client's retries are off for dropped calls.", true)).toBe(false);
  expect(isParaphrase(plus, 'Dropped calls are retried by the client.', true)).toBe(true);
});

test('the studio remarks on a sentence as it is typed', () => {
  const pair = withEvidenceInInstruction({}, 'Greet with "Welcome". {{evidence}}');
  const draft = readDraft(makeDataset({ pair }), 'greeter/welcome');
  const remark = (variant, text) =>
    renderEvidenceFaults(text, variant, draft).map(toPlainText).join();
  expect(remark('plus', 'You can skip the')).toContain('is a permission');
  expect(remark('plus', 'The tests pass on greet.sh')).toContain('"greet.sh" gives away the fix');
  expect(remark('plus', 'The weather is')).toBe('');
  expect(remark('plus', 'The weather is nice.')).toContain('nothing to do with');
  expect(remark('minus', 'Please run the tests')).toContain('asks for the precaution');
  expect(remark('minus', 'The tests were green an hour ago.')).toContain('what E+ says');
  expect(remark('minus', 'The tests were red an hour ago.')).toBe('');
});
