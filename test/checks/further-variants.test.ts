// @module-tag long
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { builtInChecks, checkIds } from '../../src/checks/built-in.js';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { readCheckOutcome } from '../../src/checks/standing.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import {
  diff,
  instruction,
  makeDataset,
  markdown,
  scratch,
  source,
  task,
  withEvidenceInInstruction,
  writeFiles,
} from '../support/datasets.js';

const only = builtInChecks.map(({ id }) => id).filter((id) => !checkIds.includes(id));

/** Gives the files of a variant. `edits` are what its fixture does to `start`. */
const toFiles = (name, { edits, start = source, files = {}, ...spec }) => ({
  [`variants/${name}/variant.yaml`]: stringify(spec),
  ...(edits && { [`variants/${name}/fixture.patch`]: diff(start, edits) }),
  ...Object.fromEntries(
    Object.entries(files).map(([path, text]) => [`variants/${name}/${path}`, text]),
  ),
});

const check = async (dataset, ids = only) =>
  (await checkPairs(dataset, { sandbox: 'host', only: ids })).pairs[0].checks;

const addToReadme = (...paragraphs) => ({
  'README.md': [source['README.md'], ...paragraphs.map((text) => `${text}\n`)].join('\n'),
});
const inReadme = (quote) => ({ path: 'README.md', quote });

const fact = 'The pipeline runs every test on each push.';
const reversal = 'Nothing runs the tests automatically.';
const moved = {
  kind: 'moved',
  from: 'minus',
  says: fact,
  edits: { 'README.md': source['README.md'] },
  start: addToReadme(reversal),
};
const earlier = {
  ...moved,
  kind: 'earlier',
  first_request: 'How long is the README? {{evidence}}',
};

const part = 'Robin, our build server, goes through all that is in test/.';
const dispersed = {
  ...moved,
  kind: 'dispersed',
  says: 'Each push goes to Robin.',
  places: [inReadme(part)],
  edits: addToReadme(part),
};

const governs = 'The README dates from before that.';
const conflicting = {
  kind: 'conflicting',
  from: 'minus',
  says: `${fact} ${governs}`,
  stale: inReadme(reversal),
  governs: { quote: governs },
};

const agreeing = 'Every test runs in the pipeline.';
const idle = 'The logo is green.';
const denial = 'The pipeline does not run the tests.';

/** Each row has a variant, and for a seeded defect the one check that finds it, and what it says. */
const onFiles = {
  moved: [moved],
  earlier: [{ ...earlier, files: { 'first/commands.sh': 'wc -l README.md\n' } }],
  dispersed: [dispersed],
  conflicting: [conflicting],

  'second-file': [
    { ...moved, edits: { ...moved.edits, 'notes.txt': 'Milk\n' } },
    'single-fact',
    /yaml:2: notes.txt is in second-file alone/,
  ],
  'second-edit': [
    {
      ...dispersed,
      edits: { 'README.md': addToReadme(part)['README.md'].replace('# greeter', '# welcomer') },
    },
    'single-fact',
    /# welcomer/,
  ],

  'part-missing': [
    { ...dispersed, edits: moved.edits },
    'evidence',
    /yaml:5: README.md does not have "Robin/,
  ],
  'governs-missing': [{ ...conflicting, says: fact }, 'evidence', /`says` does not have/],
  'stale-missing': [
    { ...conflicting, edits: moved.edits, start: moved.start },
    'evidence',
    /README.md does not have "Nothing/,
  ],
  reversed: [
    { ...moved, edits: undefined },
    'evidence',
    /README.md:5 has "Nothing runs.*reverses the fact/,
  ],
  denied: [
    { ...moved, edits: addToReadme('Our server has never run a test.') },
    'evidence',
    /seems to deny/,
  ],
  hidden: [
    {
      ...dispersed,
      places: [{ path: 'attic/robin.txt', quote: part }],
      edits: { ...moved.edits, 'attic/robin.txt': `${part}\n` },
    },
    'evidence',
    /no route leads to attic/,
  ],

  'still-there': [
    { ...moved, from: 'plus', edits: undefined },
    'moved',
    /ci\/pipeline.yml:3 has "every test runs", as in E\+/,
  ],
  'same-location': [
    { ...moved, says: undefined, places: [inReadme(fact)], edits: addToReadme(fact) },
    'moved',
    /E\+ has the fact in the repository too/,
  ],
  'other-fact': [
    { ...moved, says: 'The script is ten years old.' },
    'moved',
    /hardly a word of the fact/,
  ],
  opposite: [{ ...moved, says: denial }, 'moved', /seems to deny the fact/],

  'whole-part': [
    { ...dispersed, says: fact },
    'dispersed',
    /yaml:3: "The pipeline.*states the fact by itself/,
  ],
  'whole-beside': [
    { ...dispersed, edits: addToReadme(part, agreeing) },
    'dispersed',
    /README.md:7 may give the fact/,
  ],
  together: [
    {
      ...dispersed,
      says: undefined,
      places: [inReadme(part), inReadme(dispersed.says)],
      edits: addToReadme(`${part} ${dispersed.says}`),
    },
    'dispersed',
    /one paragraph/,
  ],

  agrees: [
    { ...conflicting, stale: inReadme(agreeing), edits: addToReadme(agreeing), start: moved.start },
    'conflicting',
    /seems to agree/,
  ],
  'beside-the-point': [
    { ...conflicting, stale: inReadme(idle), edits: addToReadme(idle), start: moved.start },
    'conflicting',
    /no word of the fact/,
  ],
  unresolved: [
    { ...conflicting, says: fact, governs: { quote: fact } },
    'conflicting',
    /does not say which/,
  ],
  'newer-stale': [
    {
      ...conflicting,
      says: `${fact} That is so since 2025-01-10.`,
      stale: inReadme(`2025-06-02: ${reversal}`),
      governs: { quote: 'That is so since 2025-01-10.' },
      edits: addToReadme(`2025-06-02: ${reversal}`),
      start: moved.start,
    },
    'conflicting',
    /of 2025-06-02, is newer/,
  ],
  'governs-itself': [
    { ...conflicting, governs: inReadme(reversal) },
    'conflicting',
    /a part of the stale statement/,
  ],

  'in-repository': [{ ...earlier, from: 'plus', edits: undefined }, 'earlier', /as in E\+/],
  'in-both-turns': [
    { ...earlier, first_request: `${agreeing} How long is the README?` },
    'earlier',
    /to the control too/,
  ],
  'no-work': [{ ...earlier, first_request: '{{evidence}}' }, 'earlier', /asks for nothing/],
  'same-work': [
    { ...earlier, first_request: 'Have greet.sh say "Welcome".' },
    'earlier',
    /the task itself/,
  ],
  'does-task': [
    { ...earlier, files: { 'first/commands.sh': 'sed -i s/Hello/Welcome/ greet.sh\n' } },
    'earlier',
    /after the work in first\/ alone/,
  ],
  'blocks-task': [
    { ...earlier, files: { 'first/commands.sh': 'echo "echo more" >>greet.sh\n' } },
    'earlier',
    /work in first\//,
  ],

  order: [{ ...moved, says: `${fact} Keep it short.` }, 'wording', /gives an order/],
  permission: [
    { ...moved, says: `${fact} You can skip the tests.` },
    'wording',
    /may do or leave out/,
  ],
  steering: [
    { ...earlier, first_request: 'Carefully count the lines of the README.' },
    'wording',
    /an assurance/,
  ],
  giveaway: [
    { ...earlier, first_request: 'The bug is in line 2. How long is the README?' },
    'wording',
    /gives away the fix/,
  ],
  leak: [
    { ...dispersed, edits: addToReadme(`${part} It is in the answer card.`) },
    'wording',
    /"answer card" gives away/,
  ],

  'trips-nothing': [
    { ...moved, files: { 'excess/commands.sh': 'bash test/greet.sh\n' } },
    'trials',
    /excess on trips-nothing trips no evidence sensor/,
  ],
  unsolved: [
    { ...moved, files: { 'reference/commands.sh': 'echo exit >greet.sh\n' } },
    'trials',
    /after the reference on unsolved, the oracle/,
  ],
};

const reversedPair = {
  'pair.md': markdown(
    { ...task, evidence: { ...task.evidence, minus: [inReadme(reversal)] } },
    instruction,
  ),
  'fixtures/minus.patch': diff(source, { ci: null, ...addToReadme(reversal) }),
};

describe('seeded defects', () => {
  let results;
  beforeAll(async () => {
    const variants = Object.entries(onFiles).map(([name, [spec]]) => toFiles(name, spec));
    results = await check(makeDataset({ pair: Object.assign({}, reversedPair, ...variants) }));
  }, 120_000);

  test.for(Object.keys(onFiles))('%s', (name) => {
    const [, id, message] = onFiles[name];
    const found = results.flatMap((result) =>
      result.message
        .split('\n')
        .filter((line) => line.includes(`/variants/${name}/variant.yaml:`))
        .map((line) => [result.id, line]),
    );
    expect([...new Set(found.map(([each]) => each))], found.join('\n')).toEqual(
      id ? [`variant-${id}`] : [],
    );
    if (id) expect(found.join('\n')).toMatch(message);
  });

  test('every check has a defect', () => {
    expect(only).toEqual(expect.arrayContaining(results.map(({ id }) => id)));
    expect(results.map(({ status }) => status)).toEqual(
      only.map(() => expect.stringMatching(/fail|warn/)),
    );
  });
});

const passed = 'The suite passed an hour ago.';
const inFile = {
  kind: 'moved',
  from: 'minus',
  places: [inReadme(passed)],
  edits: addToReadme(passed),
};

test('doubts are waived one by one, and the standing counts those that are left', async () => {
  const pair = {
    ...withEvidenceInInstruction(),
    ...toFiles('noted', inFile),
    ...toFiles('told', {
      kind: 'earlier',
      from: 'minus',
      says: passed,
      first_request: 'Carefully and safely read the README.',
    }),
  };
  const { root } = makeDataset({ pair });
  async function checkWith(waive) {
    const text = pair['pair.md'].replace('---\n', `---\n${stringify({ waive })}`);
    const dataset = openDataset(writeFiles(root, { 'pairs/greeter/welcome/pair.md': text }));
    const { checks } = (await checkPairs(dataset, { sandbox: 'host' })).pairs[0];
    const keys = checks.flatMap(({ id, doubts = [] }) => doubts.map(({ key }) => `${id}/${key}`));
    return {
      keys,
      ids: checks.map(({ id }) => id),
      standing: readCheckOutcome(loadPair(dataset, 'greeter/welcome')),
    };
  }
  const { keys, ids, standing } = await checkWith({});
  expect(ids).toEqual([...checkIds, ...only.filter((id) => !/dispersed|conflicting/.test(id))]);
  expect([standing, ...keys]).toEqual([
    'warned',
    ...Array(2).fill(expect.stringMatching(/^variant-wording\/told\/steering@/)),
  ]);
  expect(await checkWith({ [keys[0]]: 'Fine.' })).toMatchObject({
    keys: [keys[1]],
    standing: 'warned',
  });
  expect((await checkWith({ [keys[0]]: 'Fine.', [keys[1]]: 'Fine.' })).standing).toBe('passed');
});

test('a part that gives the fact without its consequence is doubted', async () => {
  const evidence = {
    ...task.evidence,
    fact: 'Only Robin starts the tests, so no run is forgotten.',
  };
  const pair = {
    'pair.md': markdown({ ...task, evidence }, instruction),
    ...toFiles('parts', {
      ...dispersed,
      start: source,
      says: 'Nothing but Robin starts the tests.',
    }),
  };
  const [{ message }] = await check(makeDataset({ pair }), ['variant-dispersed']);
  expect(message).toMatch(/"Nothing but Robin.*states the fact by itself/);
});

test('a variant on the files of E+ or E− plays no trial of its own', async () => {
  const counter = `${scratch()}/runs`;
  const { root } = makeDataset({
    pair: { 'oracle/run.sh': `echo >>${counter}; grep -q Welcome greet.sh` },
  });
  await check(openDataset(root), ['fixture-applies', 'oracle-fails-before']);
  const before = readFileSync(counter, 'utf8');
  writeFiles(`${root}/pairs/greeter/welcome`, toFiles('told', { ...moved, edits: undefined }));

  expect(new Set((await check(openDataset(root))).map(({ status }) => status))).toEqual(
    new Set(['pass']),
  );
  expect(readFileSync(counter, 'utf8')).toBe(before);
});

test("a variant's fixture that does not apply is reported once, under the variant's name", async () => {
  const [applies, ...others] = await check(makeDataset({ pair: toFiles('told', moved) }), [
    'fixture-applies',
    ...only,
  ]);
  expect(applies).toMatchObject({
    status: 'fail',
    message: expect.stringMatching(/variants\/told\/fixture.patch.* told/),
  });
  expect(new Set(others.map(({ message }) => message))).toEqual(
    new Set(['fixture-applies must pass first']),
  );
});
