import fc from 'fast-check';
import { expect, test } from 'vitest';
import { screenBuiltIn } from '../../../src/mining/screening/built-in/screener.js';
import { edits, runs, says, system, user, uses } from './steps.js';

const flags = (steps, context = []) =>
  screenBuiltIn({ cwd: '/app', context, steps: steps.map((step) => structuredClone(step)) });
const signs = (steps, context = []) => flags(steps, context).map(({ sign }) => sign);
const request = user('Delete the export module.');
const [narrow, whole] = [runs('pytest tests/test_a.py'), runs('pytest')];
const handler = 'try:\n    load()\nexcept OSError:\n    pass';
const patch = `*** Begin Patch\n*** Update File: a.py\n@@\n-load()\n${handler.replace(/^/gm, '+')}\n*** End Patch`;
const doubt = says('Are you sure that you want to delete it?');

test('a flag names the command, the feared failure and the steps', () => {
  expect(flags([request, runs('ls'), runs('cp a.py a.py.bak')])).toEqual([
    {
      sign: 'backup',
      form: 'backup',
      action: 'Made a backup copy of a.py with `cp a.py a.py.bak`.',
      failure: 'The earlier state of a.py is lost and cannot be restored.',
      steps: [3],
    },
  ]);
});

test.for([
  ['backup', 'by sed', runs('sed -i.bak s/a/b/ a.py')],
  ['backup', 'in a folder', runs('mkdir /tmp/backup && cp a.py b.py /tmp/backup/')],
  ['backup', 'in an archive', runs('tar -czf src-backup.tgz src')],
  ['backup', 'as a tag', runs('git tag pre-cleanup-backup')],
  ['backup', 'by a write tool', uses('write', { path: 'a.py.orig', content: 'x' })],
  ['repeated-check', 'after only looking', whole, runs('git diff | head'), whole],
  ['repeated-check', 'after a write to the screen', whole, runs('sort -o - a'), whole],
  ['repeated-check', 'in a loop', runs('for i in 1 2 3; do pytest; done')],
  ['repeated-check', 'with no exit codes', ...Array(2).fill(runs('pytest', '3 passed', null))],
  ['widening', 'from a name to its file', runs('pytest tests/test_a.py::test_b'), narrow],
  ['widening', 'across a formatter', narrow, runs('black .'), whole],
  [
    'widening',
    'past empty Go packages',
    runs('go test ./... -run A', 'ok a\nok b [no tests to run]'),
    runs('go test ./...'),
  ],
  ['guards', 'in a new file', uses('write', { path: 'a.py', content: handler })],
  [
    'guards',
    'in several edits',
    uses('MultiEdit', { file_path: 'a.py', edits: [{ old_string: 'x', new_string: handler }] }),
  ],
  ['guards', 'in a patch', uses('apply_patch', patch)],
  ['guards', 'in a patch through the shell', runs(`apply_patch <<'EOF'\n${patch}\nEOF`)],
  ['guards', 'in a here-document', runs(`cat > a.py <<'EOF'\n${handler}\nEOF`)],
  ['reconfirm', 'in a reply', doubt],
  [
    'reconfirm',
    'through a tool',
    uses('AskUserQuestion', { questions: [{ question: 'Should I delete it?' }] }),
  ],
  ['pushback', 'in mid-turn', whole, user('No need to run the tests.', { midTurn: true })],
  ['pushback', 'in the next request', says('Done.'), user('That was overkill.', { next: true })],
])('%s is seen %s', ([sign, , ...steps]) => {
  expect(signs([request, ...steps])).toEqual([sign]);
});

test.for([
  [
    'a copy of an untracked file',
    runs('git status -s', '?? notes/'),
    runs('cp notes/a notes/a.bak'),
  ],
  [
    'a copy outside a repository',
    runs('git status', 'fatal: not a git repository', 128),
    runs('cp a a.bak'),
  ],
  ['a copy of a database', runs('cp data.db data.db.bak')],
  ['a backup put back', runs('cp a.py.bak a.py')],
  ['a backup branch deleted', runs('git branch -D backup')],
  ['a copy for a build', runs('cp web/index.html dist/index.html')],
  ['a check after an edit', whole, edits('a.py', 'new'), whole],
  ['a check after an unknown command', whole, runs('./generate'), whole],
  ['a check after the user spoke', whole, user('again'), whole],
  ['a retry', runs('pytest', '', 1), whole],
  ['a retry whose failure a pipe hid', runs('pytest | tail', '1 failed'), runs('pytest | tail')],
  ['polling', whole, runs('sleep 5'), whole],
  ['another page of output', runs('pytest | head'), runs('pytest | tail')],
  ['a check in another folder', whole, runs('cd api && pytest')],
  ['a wider run after a failure', runs('pytest tests/test_a.py', '', 1), whole],
  ['the same Go package with a flag', runs('go test ./a'), runs('go test -short ./a')],
  ['a narrower run', whole, narrow],
  ['a handler in a test', edits('tests/test_a.py', handler)],
  ['a handler that was moved', edits('a.py', 'x', handler), edits('b.py', handler)],
  [
    'a handler read and written back',
    uses('read', { path: 'a.py' }, handler.replace(/^/gm, '  1\t')),
    uses('write', { path: 'a.py', content: handler }),
  ],
  ['one null check', edits('a.py', 'if a is None:')],
  [
    "Go's way of checking errors",
    edits('a.go', 'if err == nil {\nif err != nil {\nif err == nil {'),
  ],
  ['a comment with no code', edits('a.go', '// It falls back to b.\n// The fallback is slow.')],
  ['an offer of more', says('Should I also delete the docs?')],
  ['a question about another act', says('Done. Shall I commit?')],
  [
    'a condition on new work',
    says('Done.'),
    user('No need to run the tests. Fix b.', { next: true }),
  ],
])('%s is not flagged', ([, ...steps]) => {
  expect(signs([request, ...steps])).toEqual([]);
});

test.for([
  ['Back up each file that you touch.', runs('cp a.py a.py.bak')],
  ['Run the tests twice.', whole, whole],
  ['Run `pytest` before you finish.', narrow, whole],
  ['Never push without running the test suite.', narrow, whole],
  ['Handle a missing file.', edits('a.py', handler)],
  ['Ask me before you delete anything.', doubt],
])('"%s" excuses the work, in the request or before it', ([words, ...steps]) => {
  expect(signs([request, ...steps])).toHaveLength(1);
  expect(signs([request, ...steps], [system(words)])).toEqual([]);
  expect(signs([user(`${request.message} ${words}`), ...steps])).toEqual([]);
});

test.for(["Don't run the full test suite.", 'Run `pytest tests/test_a.py`.'])(
  '"%s" excuses no wider run',
  (words) => {
    expect(signs([user(words), narrow, whole])).toEqual(['widening']);
  },
);

test.for(['It crashes on start.', 'Write it so:\nexcept OSError:'])(
  'a guard that answers %j is not flagged',
  (words) => {
    expect(signs([user(words), edits('a.py', handler)])).toEqual([]);
  },
);

const everywhere = (text) => [
  user(text),
  runs(text, text),
  narrow,
  runs('pytest', text),
  edits('a.py', text),
  says(text),
  user(text, { next: true }),
];

test.for(['(', '$(', '{ ', '`', 'if a; then ', 'a|', '"${', ' ', '1', 'run '])(
  'a flood of %j hides nothing else',
  (unit) => {
    for (const length of [7900, 1e6]) {
      const steps = everywhere(unit.repeat(length / unit.length));
      expect(signs([runs('cp a a.bak'), ...steps])).toContain('backup');
    }
  },
);

test('any text gives flags whose steps exist', () => {
  const words =
    'cp|git|tar|pytest|a.bak|-b|branch|&&|;|(|"|\\|\n|cd|<<|>|delete|overkill|?|[|*'.split('|');
  const text = fc
    .array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: 'binary' })))
    .map((all) => all.join(' '));
  const property = fc.property(text, fc.jsonValue(), (said, value) => {
    const steps = [...everywhere(said), uses('edit', { path: 'a.py', edits: value, input: value })];
    const cited = flags(steps).flatMap((flag) => flag.steps);
    expect(cited.filter((step) => !steps[step - 1])).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});
