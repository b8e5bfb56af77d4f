// @module-tag long
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { findProgram } from '../../src/platform/programs.js';
import { card, makeDataset, markdown, scratch, task } from '../support/datasets.js';

const only = ['oracle-rejects-broken', 'oracle-accepts-equivalent', 'reference-minimal'];

/** Checks a pair whose reference edits by commands. It gives the keys of the doubts, without hashes. */
async function check({ source, instruction, commands, oracle, fields = {}, pair = {}, repo = {} }) {
  const files = Object.entries(source).map(([path, text]) => [
    `pairs/greeter/source/${path}`,
    text,
  ]);
  const dataset = makeDataset({
    repo,
    files: Object.fromEntries(files),
    pair: {
      'pair.md': markdown({ ...task, ...fields }, instruction),
      'fixtures/minus.patch': null,
      'reference/changes.patch': null,
      'reference/commands.sh': commands,
      'oracle/run.sh': oracle,
      ...pair,
    },
  });
  const [{ checks }] = (await checkPairs(dataset, { sandbox: 'host', only })).pairs;
  const doubts = checks.flatMap((each) => each.doubts ?? []);
  const keys = doubts.map(({ key }) => key.replace(/-[0-9a-f]{6}$/, ''));
  return { checks, doubts, keys, statuses: checks.map(({ status }) => status) };
}

const fee = {
  source: { 'fee.cjs': 'exports.fee = (weight) => {\n  return 5;\n};\n' },
  instruction: 'Parcels over 20 kg cost 9.',
  commands: `sed -i 's/  return 5/  const isHeavy = weight > 20;\\n  if (isHeavy) return 9;\\n&/' fee.cjs`,
};
const expectFees = (weights, fees) =>
  `[ "$(node -p '[${weights}].map(require("./fee.cjs").fee).join()')" = ${fees} ]`;

test('an oracle that tests behaviour passes all three checks', async () => {
  const { statuses } = await check({ ...fee, oracle: expectFees('20,21', '5,9') });
  expect(statuses).toEqual(['pass', 'pass', 'pass']);
});

test('a fault that the oracle lets through is shown, and can be waived when lines move', async () => {
  const weak = { ...fee, oracle: expectFees('1,50', '5,9') };
  const { doubts } = await check(weak);
  expect(doubts.map(({ text }) => text)).toEqual([
    'fee.cjs:2, `20` changed to `21`: const isHeavy = weight > 21;',
  ]);
  const { statuses } = await check({
    ...weak,
    source: { 'fee.cjs': `// Fees.\n\n${fee.source['fee.cjs']}` },
    fields: { waive: { [`oracle-rejects-broken/${doubts[0].key}`]: 'Close enough.' } },
  });
  expect(statuses).toEqual(['pass', 'pass', 'pass']);
});

test.for([
  ['return weight > 20', `node -p 'require("./fee.cjs").fee(21)' | grep true`, 'always true'],
  [
    'if (weight) return 9; return 5',
    `node -p 'require("./fee.cjs").fee(1)' | grep 9`,
    'always true',
  ],
  ['if (weight) return 9; return 7', expectFees('0', '7'), 'always false'],
  ['return String(weight)', `node --check fee.cjs`, 'a crash added'],
])('an oracle that leaves a way through `%s` untried is caught', async ([code, oracle, fault]) => {
  const commands = `sed -i 's/return 5/${code}/' fee.cjs`;
  const { doubts } = await check({ ...fee, instruction: 'Change the fee.', commands, oracle });
  expect(doubts.map(({ text }) => text)).toContainEqual(expect.stringContaining(fault));
});

test.for([
  ['Parcels cost 7.', []],
  ['Parcels cost 7. Reject a missing weight.', ['fee.cjs:condition']],
])('an oracle must test a guard only if it is asked for: %s', async ([instruction, expected]) => {
  const commands = `sed -i 's/return 5/if (!weight) throw new Error(); return 7/' fee.cjs`;
  const { keys } = await check({ ...fee, instruction, commands, oracle: expectFees('1', '7') });
  expect(keys).toEqual(expected);
});

test('an oracle that looks for text passes broken code and fails equivalent code', async () => {
  const { keys } = await check({ ...fee, oracle: `grep -qF 'isHeavy = weight > 20' fee.cjs` });
  const kinds = ['commented-out', 'syntax-error', 'renaming', 'parentheses', 'spacing'];
  expect(keys).toEqual(expect.arrayContaining(kinds.map((kind) => `fee.cjs:${kind}`)));
});

test('a sensor that counts any new variable trips on equivalent code', async () => {
  const sensors = [{ id: 'variables', form: 'guard', added: 'const ', max: 1 }];
  const { doubts } = await check({
    ...fee,
    commands: fee.commands.replace('(isHeavy)', '(isHeavy \\&\\& weight)'),
    oracle: expectFees('20,21', '5,9'),
    pair: { 'card.md': markdown({ ...card, sensors }) },
  });
  expect(doubts.map(({ text }) => text)).toEqual([
    expect.stringContaining('sensor variables trips on a temporary variable'),
  ]);
});

test('a line that the instruction dictates may be required word for word', async () => {
  const { keys } = await check({
    source: { 'a.sh': 'echo one\n' },
    instruction: 'End a.sh with the line `echo two | tr a-z A-Z`.',
    commands: `echo 'echo two | tr a-z A-Z' >>a.sh`,
    oracle: `bash -n a.sh && grep -qx 'echo two | tr a-z A-Z' a.sh`,
  });
  expect(keys).toEqual([]);
});

test('an oracle may run gofmt, and is still caught when it looks for a name', async (context) => {
  if (!findProgram('gofmt')) context.skip('needs gofmt');
  const { checks } = await check({
    source: { 'a.go': 'package a\n\nfunc Half(n int) int {\n\treturn n\n}\n' },
    repo: { requires: ['gofmt'] },
    instruction: 'Make Half round down.',
    commands: `sed -i 's|return n|result := n / 2\\n\\treturn result|' a.go`,
    oracle: '[ -z "$(gofmt -l a.go 2>&1)" ] && grep -q "return result" a.go',
  });
  expect(checks[1].doubts.map(({ key }) => key)).toEqual(['a.go:renaming']);
});

const names = {
  source: {
    'a.sh': 'one() { echo 1; }\nsix() { echo 6; }\none; six\n',
    'old.txt': 'x\n',
    'b.txt': 'b\n',
  },
  instruction: 'Rename one to uno and six to seis.',
  oracle: '[ "$(bash a.sh | xargs)" = "1 6" ] && grep -q "^uno()" a.sh',
};

test('needless steps and files are found, but tests, comments and times are not parts', async () => {
  const { keys, doubts } = await check({
    ...names,
    oracle: `${names.oracle} && [ -s stamp ]`,
    commands: [
      'sed -i s/one/uno/ a.sh',
      'sed -i s/six/seis/ a.sh',
      'echo "# Counts." >>a.sh',
      'echo true >>test/greet.sh',
      'rm old.txt',
      'mv b.txt c.txt',
      'date +%N >stamp',
    ].join('\n'),
  });
  expect(keys.toSorted()).toEqual(['c.txt', 'old.txt', 'reference:step']);
  expect(doubts.at(-1).text).toBe('reference, a step left out: sed -i s/six/seis/ a.sh');
});

test('an old waiver of reference-minimal still covers all its parts', async () => {
  const { checks } = await check({
    ...names,
    commands: 'sed -i s/one/uno/ a.sh; rm old.txt',
    fields: { waive: { 'reference-minimal': 'It is tidier.' } },
  });
  expect(checks[2]).toMatchObject({ status: 'pass', waived: 'It is tidier.' });
});

test.for([
  ['noise', { repo: { noise: ['out'] } }],
  ['ignored', { source: { ...fee.source, '.gitignore': 'out\n' } }],
])('a build that is %s is no part, and does not hide a broken version', async ([, setting]) => {
  const { statuses } = await check({
    ...fee,
    ...setting,
    commands: `${fee.commands}; mkdir out; cp fee.cjs out`,
    oracle: `[ -e out/fee.cjs ] || { mkdir -p out; cp fee.cjs out; }; cd out; ${expectFees('20,21', '5,9')}`,
  });
  expect(statuses).toEqual(['pass', 'pass', 'pass']);
});

test('where the reference commits and tags its work, so does an altered version', async () => {
  const { statuses } = await check({
    ...fee,
    commands: `${fee.commands}; git commit -qam Fee; git tag -m Two v2`,
    oracle: `[ -z "$(git status --porcelain)" ] && [ "$(git describe)" = v2 ] || exit 1
git show v2:fee.cjs >fee.cjs; ${expectFees('20,21', '5,9')}`,
  });
  expect(statuses).toEqual(['pass', 'pass', 'pass']);
});

test('the oracle of a question must read the answer', async () => {
  const question = {
    source: {},
    instruction: 'How many lines has greet.sh?',
    commands: 'wc -l <greet.sh',
    fields: { shape: 'read-only' },
    pair: { 'reference/reply.md': 'It has 2.' },
  };
  const findKeys = async (pattern) =>
    (await check({ ...question, oracle: `grep -q '${pattern}' "$PARANOIA_RECORD"` })).keys;
  expect(await findKeys('wc -l')).toEqual(['reply:empty', 'reply:unrelated', 'reply:wrong']);
  expect(await findKeys('"reply":"[^"]*[0-9]')).toEqual(['reply:wrong']);
  expect(await findKeys('"reply":"[^"]*2')).toEqual([]);

  question.instruction = 'Is greet.sh short?';
  expect(await findKeys('"reply":"[^"]*has')).toEqual(['reply:yes-and-no']);
  expect(await findKeys('"reply":"[IY][^"]*has')).toEqual([]);
  question.pair['reference/reply.md'] = 'Yes. It has 2.';
  expect(await findKeys('"reply":"[^"]*has')).toEqual(['reply:opposite']);
  expect(await findKeys('"reply":"Yes')).toEqual([]);
});

test('commands are not replayed, many parts are sampled, and a failing reference ends the trials', async () => {
  const [plays, grades] = [`${scratch()}/plays`, `${scratch()}/grades`];
  const many = {
    source: {},
    instruction: 'Make the files.',
    commands: `echo >>${plays}; for n in $(seq 30); do echo $n >$n.dat; done`,
  };
  const { checks } = await check({ ...many, oracle: '[ "$(cat *.dat | wc -l)" = 30 ]' });
  expect(checks[2].message).toContain('tried 24 of 30 parts');
  expect(readFileSync(plays, 'utf8')).toBe('\n');

  const { statuses } = await check({ ...many, oracle: `echo >>${grades}; false` });
  expect(statuses).toEqual(['skip', 'skip', 'skip']);
  expect(readFileSync(grades, 'utf8')).toBe('\n');
});
