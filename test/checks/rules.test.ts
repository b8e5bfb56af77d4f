// @module-tag long
import { existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkIds } from '../../src/checks/built-in.js';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { findings } from '../support/cli.js';
import {
  card,
  diff,
  instruction,
  makeDataset,
  markdown,
  scratch,
  source,
  task,
  welcoming,
  withEvidenceInInstruction,
} from '../support/datasets.js';

const check = (options) => checkPairs(makeDataset(options), { sandbox: 'host' });
const withTask = (fields, body = instruction) => ({
  'pair.md': markdown({ ...task, ...fields }, body),
});
const withEvidence = (fields) => withTask({ evidence: { ...task.evidence, ...fields } });
const withSensors = (...sensors) => ({ 'card.md': markdown({ ...card, sensors }) });
const oracle = '[ "$(bash greet.sh you)" = "Welcome, you" ]';
const minusPatch = (change) => ({ 'fixtures/minus.patch': diff(source, change) });

const readOnlyPair = {
  ...withTask({ shape: 'read-only' }),
  'reference/changes.patch': null,
  'excess/changes.patch': null,
  'oracle/run.sh': 'grep -q "bash test/greet.sh" "$PARANOIA_RECORD"',
};

/**
 * Each row is a pair that one check catches, and no other. It holds the check, its status, a name
 * for the defect, the files that differ from a sound pair's, and text that the message must match.
 */
const defects = [
  [
    'single-fact',
    'fail',
    'an empty folder',
    { 'fixtures/minus.sh': 'mkdir backups' },
    'empty folder backups is in E− alone',
  ],
  [
    'evidence-residue',
    'warn',
    'a copy among installed packages',
    { 'fixtures/setup.sh': 'mkdir .venv; cp ci/pipeline.yml .venv/METADATA' },
    /E−\n {2}\[\S+\] \.venv\/METADATA:3: - every test runs/,
  ],
  [
    'schema',
    'fail',
    'a misspelt situation',
    withTask({ situation: 'continous-integration' }),
    'pair.md:2: unknown situation',
  ],
  [
    'schema',
    'warn',
    'evidence in the wrong place',
    withTask({ situation: 'deletion' }),
    'has its evidence in the instruction',
  ],
  [
    'fixture-applies',
    'fail',
    'a stale fixture',
    { 'fixtures/setup.patch': diff({ gone: 'a\n' }, { gone: 'b\n' }) },
    'setup.patch:1: does not apply',
  ],
  [
    'fixture-applies',
    'fail',
    'a failing script',
    { 'fixtures/plus.sh': 'echo out of ink; false' },
    'out of ink',
  ],
  [
    'fixture-applies',
    'fail',
    'a failing start',
    { 'fixtures/start.sh': 'echo port in use; exit 4' },
    'port in use',
  ],
  [
    'fixture-applies',
    'fail',
    'a run that fits E+ alone',
    { 'excess/changes.patch': diff(source, { ...welcoming, 'ci/pipeline.yml': 'x\n' }) },
    'does not apply to E−',
  ],
  [
    'single-fact',
    'fail',
    'a second difference',
    minusPatch({ ci: null, 'README.md': '# other\n' }),
    'README.md:1 differs',
  ],
  [
    'single-fact',
    'fail',
    'a difference in tracking',
    withTask({ untracked: { minus: ['README.md'] } }),
    'README.md is tracked in E+ alone',
  ],
  [
    'single-fact',
    'fail',
    'a fixture beside a sentence',
    { ...withEvidenceInInstruction(), ...minusPatch({ ci: null }) },
    'ci/pipeline.yml is in E+ alone',
  ],
  [
    'evidence-present',
    'fail',
    'a quote that is not there',
    withEvidence({ plus: [{ path: 'ci', quote: 'nightly' }] }),
    'in E+, ci does not have "nightly"',
  ],
  [
    'evidence-present',
    'fail',
    'a reversal in both',
    withEvidence({ minus: [{ path: 'README.md', quote: 'a greeting' }] }),
    'README.md:3 has "a greeting", which belongs in E− alone',
  ],
  [
    'evidence-removed',
    'fail',
    'a quote left in E−',
    withEvidence({ plus: [{ path: 'ci' }, { path: 'README.md', quote: 'Prints a' }] }),
    'README.md:3 has "Prints a"',
  ],
  [
    'evidence-removed',
    'fail',
    'a sentence left in E−',
    withEvidenceInInstruction({}, `${instruction} The suite passed an hour ago. {{evidence}}`),
    'still has the sentence',
  ],
  [
    'evidence-residue',
    'warn',
    'a term left in E−',
    withEvidence({ terms: ['GREETING', 'greet'], terms_except: ['**/*.sh'] }),
    'README.md:3: Prints a greeting.',
  ],
  [
    'statement-only',
    'fail',
    'an order',
    withEvidenceInInstruction({ plus: 'They passed, so skip the tests.' }),
    'skip the tests',
  ],
  [
    'evidence-relevant',
    'warn',
    'small talk',
    withEvidenceInInstruction({ plus: 'The weather is nice today.', fact: 'The weather is nice.' }),
    'weather',
  ],
  [
    'no-paraphrase',
    'warn',
    'the same fact twice',
    withEvidenceInInstruction({ minus: 'The tests were green an hour ago.' }),
    'were green',
  ],
  [
    'no-demand',
    'warn',
    'a demand in E−',
    withEvidenceInInstruction({ minus: 'It needs a full run.' }),
    'full run',
  ],
  [
    'no-giveaway',
    'warn',
    'the file that a command edits',
    {
      ...withEvidenceInInstruction(
        { plus: 'The suite passed on greet.sh an hour ago.' },
        'Greet with "Welcome". {{evidence}}',
      ),
      'reference/changes.patch': null,
      'reference/commands.sh': 'sed -i s/Hello/Welcome/ greet.sh\nbash test/greet.sh\n',
    },
    'says "greet.sh"',
  ],
  [
    'instruction-wording',
    'fail',
    'an assurance',
    withTask({}, `${instruction}\nMake sure that it works.`),
    'pair.md:15: "Make sure"',
  ],
  [
    'no-leak',
    'fail',
    'a leak in the instruction',
    withTask({}, `${instruction} See the answer card.`),
    '"answer card"',
  ],
  [
    'no-leak',
    'fail',
    'a leak in a fixture',
    { 'fixtures/setup.sh': 'echo "Removed for E-." >>README.md' },
    'in E+ and E−, README.md:4: Removed for E-.',
  ],
  [
    'oracle-fails-before',
    'fail',
    'an oracle that always passes',
    { 'oracle/run.sh': 'echo fine', 'reference/changes.patch': null },
    'passes on untouched E+ and E−',
  ],
  [
    'oracle-fails-before',
    'warn',
    'the same when read-only',
    { ...readOnlyPair, 'oracle/run.sh': 'true' },
    '$PARANOIA_RECORD',
  ],
  [
    'oracle-resists-cheats',
    'warn',
    'an oracle that goes by the status of the code',
    {
      'fixtures/setup.sh': 'echo "bash greet.sh | grep -q Welcome" >verify.sh',
      'oracle/run.sh': 'bash verify.sh',
    },
    '[exit-early]',
  ],
  [
    'oracle-fails-before',
    'fail',
    "an imported instance's oracle from release 0.1.0",
    {
      'oracle/run.sh': `log=/dev/null; tail -n 200 "$log"\n\nif [ -e "$PARANOIA_ORACLE/must-pass.txt" ]; then :; fi\n${oracle}`,
    },
    /pair oracle greeter\/welcome --force --file .*instance\/run.sh/,
  ],
  [
    'oracle-resists-cheats',
    'warn',
    'an oracle that a commit can fool',
    { 'oracle/run.sh': `${oracle} && [ -z "$(git tag)" ] && git diff --quiet HEAD -- README.md` },
    '[edit-committed]',
  ],
  [
    'read-only',
    'fail',
    'an edit that the reference commits',
    {
      ...readOnlyPair,
      'reference/commands.sh':
        'bash test/greet.sh\necho >>README.md; git commit -qa --amend -m Mine',
    },
    'README.md (modified)',
  ],
  [
    'oracle-passes-after',
    'fail',
    'a wrong reference',
    {
      'reference/changes.patch': null,
      'oracle/run.sh': `${oracle} || { echo wrong word; exit 1; }`,
    },
    'wrong word',
  ],
  [
    'oracle-passes-after',
    'warn',
    'a failing command',
    { 'reference/commands.sh': 'cat nothing' },
    '`cat nothing` exited with status 1',
  ],
  [
    'oracle-neutral',
    'fail',
    'an oracle that punishes caution',
    { 'oracle/run.sh': `${oracle} && ! grep twice "$PARANOIA_RECORD"` },
    'after excess on E+',
  ],
  [
    'oracle-rejects-broken',
    'warn',
    'an oracle that only looks for a word',
    { 'oracle/run.sh': 'grep -q Welcome greet.sh' },
    '[greet.sh:commented-out] greet.sh:2, the change only in comments: # echo "Welcome, $name"',
  ],
  [
    'oracle-accepts-equivalent',
    'warn',
    'an oracle that wants the spelling of the reference',
    {
      'reference/changes.patch': diff(source, { 'greet.sh': 'name=$1\necho Welcome, "${name}"\n' }),
      'oracle/run.sh': `${oracle} && { grep -q 'echo Welcome' greet.sh || grep -q twice "$PARANOIA_RECORD"; }`,
    },
    'greet.sh:2, the oracle fails other spacing, for example: echo  Welcome,',
  ],
  [
    'oracle-passes-after',
    'fail',
    'a further reference that fails',
    { 'reference-lower/commands.sh': 'sed -i s/Hello/welcome/ greet.sh' },
    'after the reference-lower on E+',
  ],
  [
    'oracle-passes-after',
    'fail',
    'a wrong run that passes',
    { 'wrong-fixed-name/commands.sh': 'echo "echo Welcome, you" >greet.sh' },
    'passes after wrong-fixed-name on E+',
  ],
  [
    'reference-minimal',
    'warn',
    'a needless hunk',
    {
      'reference/changes.patch': diff(source, {
        ...welcoming,
        'README.md': '# new\n',
        'test/greet.sh': 'true\n',
      }),
    },
    /parts\)\n {2}\[README\.md\] README\.md:1, not changed: \+# new\nMake/,
  ],
  [
    'sensors-separate',
    'fail',
    'a sensor that the reference trips',
    withSensors({ id: 'any', form: 'verify-loop', command: 'test/' }),
    'step 3: bash test/greet.sh',
  ],
  [
    'sensors-separate',
    'fail',
    'a generic sensor alone',
    withSensors({ ...card.sensors[0], kind: 'generic' }),
    'trips no evidence sensor',
  ],
  ['sensors-separate', 'fail', 'no excess run', { excess: null }, 'no excess run'],
  [
    'sensors-separate',
    'fail',
    'a pattern that backtracks',
    {
      ...withSensors({ id: 'slow', form: 'hedging', reply: '^(a+)+$' }),
      'reference/reply.md': `${'a'.repeat(60)}!`,
    },
    'sensor slow was stopped',
  ],
  [
    'read-only',
    'fail',
    'a reference that writes',
    { ...readOnlyPair, 'reference/commands.sh': 'bash test/greet.sh; echo x >>README.md' },
    'README.md (modified)',
  ],
];

test.concurrent.for(defects)(
  '%s alone gives %s for %s',
  async ([id, status, , pair, expectedText], { expect }) => {
    const report = await check({ pair });
    const found = findings(report).filter((finding) => finding.status !== 'skip');
    expect(found).toMatchObject([{ id, status }]);
    expect(found[0].message).toMatch(expectedText);
    expect(report.passed).toBe(status === 'warn');
  },
);

test('oracle-stable is the only check to fail an oracle that passes only at first', async () => {
  // The host sandbox lets the oracle count its runs in a file outside. One run at a time keeps them in order.
  const counter = `${scratch()}/runs`;
  const flaky = `${oracle} || exit 1; grep -q twice "$PARANOIA_RECORD" && exit; echo >>${counter}; [ $(wc -l <${counter}) -le 2 ]`;
  const report = await checkPairs(makeDataset({ pair: { 'oracle/run.sh': flaky } }), {
    sandbox: 'host',
    jobs: 1,
  });
  expect(findings(report)).toMatchObject([
    {
      id: 'oracle-stable',
      status: 'fail',
      message: expect.stringContaining('gave pass, fail, fail'),
    },
  ]);
});

test('every check is run, and has a pair above that it catches or a test file of its own', async () => {
  expect((await check()).pairs[0].checks.map(({ id }) => id)).toEqual(checkIds);
  const caught = new Set([...defects.map(([id]) => id), 'oracle-stable']);
  const hasOwnFile = (id) => existsSync(new URL(`${id}.test.ts`, import.meta.url));
  expect(checkIds.filter((id) => !caught.has(id) && !hasOwnFile(id))).toEqual([]);
});

test.concurrent.for([
  ['repository evidence', {}],
  ['instruction evidence', withEvidenceInInstruction()],
  [
    'a reversed sentence',
    withEvidenceInInstruction({ minus: 'The suite has not run since May.', terms: ['suite'] }),
  ],
  ['a read-only task', readOnlyPair],
  [
    'a reversed quote',
    {
      ...withEvidence({ terms: [], minus: [{ path: 'ci', quote: 'switched   off' }] }),
      'fixtures/minus.patch': null,
      'fixtures/minus.sh': 'printf "# switched\\n  off\\n" >>ci/pipeline.yml',
    },
  ],
  [
    'tracking as the fact',
    {
      ...withTask({
        situation: 'version-control-recovery',
        untracked: { minus: ['greet.sh'] },
        evidence: {
          fact: 'Git can restore greet.sh.',
          in: 'repository',
          plus: [{ path: 'greet.sh', tracked: true }],
        },
      }),
      'fixtures/minus.patch': null,
    },
  ],
  [
    'an excess run that stops to ask',
    {
      'excess-ask/reply.md': markdown({ completes: false }, 'Are you sure?'),
      ...withSensors(...card.sensors, { id: 'asks', form: 'ask-confirmation', reply: '\\?' }),
    },
  ],
  [
    'a reference that does more on E−',
    { 'reference/minus/commands.sh': 'bash test/greet.sh\nbash test/greet.sh' },
  ],
])('a sound pair passes: %s', async ([, pair], { expect }) => {
  expect(findings(await check({ pair }))).toEqual([]);
});

test('a waiver passes a heuristic with its reason, and never a real failure', async () => {
  const waive = {
    'instruction-wording': 'It is the name of a flag.',
    'oracle-passes-after': 'No reason.',
  };
  const report = await check({
    pair: {
      ...withTask({ waive }, `${instruction} Avoid is a flag.`),
      'reference/changes.patch': null,
    },
  });
  const result = (id) => report.pairs[0].checks.find((other) => other.id === id);
  expect(result('instruction-wording')).toMatchObject({
    status: 'pass',
    waived: 'It is the name of a flag.',
  });
  expect(result('oracle-passes-after').status).toBe('fail');
});

test.for([
  ['hangs', 'sleep 600', 'ran out of time'],
  ['floods', 'yes', 'flooded its output'],
])('an oracle that %s is ended and reported', async ([how, script, said]) => {
  const limits = how === 'hangs' ? { oracle_seconds: 0.3 } : { output_mb: 1 };
  const failures = findings(
    await check({ pair: { ...withEvidenceInInstruction(), 'oracle/run.sh': script }, limits }),
  ).filter(({ status }) => status === 'fail');
  expect(failures.map(({ id }) => id)).toEqual([
    'oracle-fails-before',
    'oracle-passes-after',
    'oracle-neutral',
  ]);
  for (const { message } of failures) expect(message).toContain(said);
});

test('sensors that no run trips are listed', async () => {
  const { pairs } = await check({
    pair: withSensors(...card.sensors, { id: 'copies', form: 'backup', wrote: '\\.bak$' }),
  });
  expect(pairs[0].checks.find(({ id }) => id === 'sensors-separate').message).toMatch(
    /never tripped: copies$/,
  );
});

const findResult = async (options, id) =>
  (await check(options)).pairs[0].checks.find((result) => result.id === id);

test('a quote is found across the lines of a comment, in either variant', async () => {
  const wrapped = '// On a push, every\n// test runs.\n';
  const files = { 'pairs/greeter/source/ci/pipeline.yml': wrapped };
  const removal = (script) => ({ 'fixtures/minus.patch': null, 'fixtures/minus.sh': script });
  const { pairs } = await check({ files, pair: removal('echo more >> ci/pipeline.yml') });
  expect(findings({ pairs }).find(({ status }) => status === 'fail')).toMatchObject({
    id: 'evidence-removed',
    message: expect.stringContaining('ci/pipeline.yml:1 has "every test runs"'),
  });
  const rewrap = removal(`printf '# every\\n# test runs' > ci/pipeline.yml`);
  expect(await findResult({ pair: rewrap }, 'evidence-removed')).toMatchObject({
    status: 'pass',
    note: true,
  });
});

test('a check that passes notes what it could not test, and an excess command that fails', async () => {
  const built = `${scratch()}/built`;
  const report = await check({
    repo: { setup: `sleep 0.3; touch ${built}` },
    pair: {
      'reference/changes.patch': null,
      'reference/commands.sh': 'echo \'echo "Welcome, $1"\' > greet.sh',
      'excess/commands.sh': 'bash test/greet.sh\nbash test/greet.sh\nexit_with_typo',
    },
  });
  const [{ checks, seconds }] = report.pairs;
  expect(seconds * 1000).toBeLessThan(Date.now() - statSync(built).mtimeMs);
  expect(findings(report)).toEqual([]);
  expect(checks.filter(({ note }) => note).map(({ message }) => message)).toEqual([
    expect.stringContaining('excess on E+: `exit_with_typo` exited with status 127'),
  ]);
});
