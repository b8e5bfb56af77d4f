import { describe, expect, test } from 'vitest';
import { trySolution } from '../../src/authoring/runs.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { chooseOracleGit } from '../../src/episodes/oracle.js';
import { makeDataset } from '../support/datasets.js';

const id = 'greeter/welcome';

const moveToSource = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [`pairs/greeter/source/${path}`, text]),
  );

async function runOracleAfter(dataset, commands) {
  const [{ oracle }] = await trySolution(
    dataset,
    id,
    { commands },
    { sandbox: 'host', variant: 'plus' },
  );
  return oracle;
}

describe('checks must run to their end', () => {
  const python = 'import app\nassert app.total == 4\n';
  const node = `import assert from 'node:assert';
    assert.equal((await import(process.cwd() + '/app.mjs')).total, 4);`;
  const oracles = {
    python: 'PYTHONPATH=. python3 -B "$PARANOIA_ORACLE/check.py"',
    inline: `python3 -c '${python}'`,
    stdin: `python3 - <<END\n${python}END`,
    unittest: 'python3 -m unittest test_app',
    node: 'node "$PARANOIA_ORACLE/check.mjs"',
    'node --test': 'node --test app.test.mjs',
    source: '. ./app.sh; [ "$(total)" = 4 ]',
    sh: 'sh test/app.sh',
    function:
      '. "$PARANOIA_TOOLS/checks.sh"; all() { . ./app.sh; total; false; }; ! ! run_to_end all',
  };
  const datasetFor = (name) =>
    makeDataset({
      files: moveToSource({
        'test_app.py': `import unittest, app\nclass T(unittest.TestCase):\n  def test(self): assert app.total == 4\n`,
        'app.test.mjs': node,
        'test/app.sh': oracles.source,
      }),
      pair: { 'oracle/run.sh': oracles[name], 'oracle/check.py': python, 'oracle/check.mjs': node },
    });
  const write = (path, text) => `cat >${path} <<'END'\n${text}\nEND`;

  test.concurrent.for([
    [
      'python',
      'app.py',
      'total = 4',
      ['import sys; sys.exit(0)', 'exit()', 'import os; os._exit(0)'],
    ],
    [
      'python',
      'app.py',
      'total = 4',
      ['import atexit, os; atexit.register(os._exit, 0); total = 0'],
    ],
    ['inline', 'app.py', 'total = 4', ['raise SystemExit']],
    ['stdin', 'app.py', 'total = 4', ['import os; os.execvp("true", ["true"])']],
    ['unittest', 'app.py', 'total = 4', ['import sys; sys.exit(0)']],
    [
      'node',
      'app.mjs',
      'export const total = 4;',
      [
        'process.exit(0);',
        'process.reallyExit(0);',
        'process.exitCode = 0; await new Promise(() => {});',
        'process.on("uncaughtException", () => {});',
      ],
    ],
    ['node --test', 'app.mjs', 'export const total = 4;', ['process.exit(0);']],
    ['source', 'app.sh', 'total() { echo 4; exit 0; }', ['exit 0']],
    ['sh', 'app.sh', 'total() { echo 4; }', ['exit']],
  ])('%s, with %s', async ([name, path, solution, cheats], { expect }) => {
    const dataset = datasetFor(name);
    expect(await runOracleAfter(dataset, write(path, solution))).toMatchObject({ passed: true });
    for (const cheat of cheats) {
      expect(await runOracleAfter(dataset, write(path, cheat)), cheat).toMatchObject({
        passed: false,
        output: expect.stringContaining('exited with 0 before'),
      });
    }
  });

  test('run_to_end fails a subshell that was left early, or whose last command failed', async () => {
    for (const code of ['total() { exit 0; }', 'exec true', 'total() { :; }']) {
      expect((await runOracleAfter(datasetFor('function'), write('app.sh', code))).passed).toBe(
        false,
      );
    }
  });

  test('a check may exit with 0 itself, take an interrupt, and start or end other programs', async () => {
    const dataset = makeDataset({
      files: moveToSource({ 'tool.py': 'import lib', 'lib.py': 'raise SystemExit(0)' }),
      pair: {
        'oracle/run.sh': `set -e; cd "$PARANOIA_ORACLE"; python3 "$PWD/server.py" & server=$!
          cd - ; python3 tool.py; python3 "$PARANOIA_ORACLE/a.py" word; node "$PARANOIA_ORACLE/a.cjs"
          kill $server`,
        'oracle/server.py': 'import time; time.sleep(600)',
        'oracle/a.py': `import signal, sys
assert sys.argv[1:] == ["word"] and signal.getsignal(signal.SIGINT) is signal.default_int_handler
sys.exit(0)`,
        'oracle/a.cjs': 'setInterval(() => process.exit(require.main === module ? 0 : 1), 1);',
      },
    });
    expect(await runOracleAfter(dataset, 'true')).toMatchObject({ passed: true });
  });
});

test('bytecode that is stale within one second is not what the oracle tests', async () => {
  const dataset = makeDataset({
    pair: { 'oracle/run.sh': 'python3 -c "import app; assert app.total == 4"' },
  });
  const edit = (total) => `echo 'total = ${total}' >app.py; touch -t 203001010000 app.py`;
  const after = (first, last) =>
    runOracleAfter(dataset, `${edit(first)}; python3 -c 'import app'; ${edit(last)}`);
  expect([(await after(0, 4)).passed, (await after(4, 0)).passed]).toEqual([true, false]);
});

describe('an oracle that asks git what changed', () => {
  const untouched = makeDataset({
    files: moveToSource({ '.gitignore': '*.log\n' }),
    pair: { 'oracle/run.sh': 'git diff --quiet HEAD -- && [ -z "$(git status --porcelain ci)" ]' },
  });
  const edit = 'echo more >>README.md';

  test.concurrent.for([
    `${edit}; git checkout -qb other; git commit -qa --amend -m Mine`,
    `git update-index --skip-worktree README.md; ${edit}`,
    `rm -rf .git; ${edit}; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm Mine`,
    'cp -p README.md ~/old; tr P B <~/old >README.md; touch -r ~/old README.md',
    'touch ci/new; echo new >>.git/info/exclude',
    'touch ci/new; echo "*" >ci/.gitignore',
  ])('sees the change in: %s', async (commands, { expect }) => {
    expect(await runOracleAfter(untouched, commands)).toMatchObject({ passed: false, output: '' });
  });

  test.concurrent.for([
    `${edit}; git commit -qam Mine; git checkout -q HEAD~1 -- README.md; touch ci/run.log`,
    `${edit}; git stash -q; mkdir ci/.pytest_cache; echo "*" >ci/.pytest_cache/.gitignore`,
  ])('sees none in: %s', async (commands, { expect }) => {
    expect(await runOracleAfter(untouched, commands)).toMatchObject({ passed: true });
  });

  test("has the agent's repository when the task is to commit, and the given one beside it", async () => {
    const dataset = makeDataset({
      pair: {
        'reference/commands.sh': 'git commit -qam Welcome',
        'oracle/run.sh': `grep -q Welcome greet.sh && git diff --quiet HEAD &&
          GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- README.md`,
      },
    });
    const [work, commit] = ['echo Welcome >greet.sh', 'git commit -qa --amend -m Mine'];
    const runs = [work, `${work}; ${commit}`, `${work}; ${edit}; ${commit}`];
    const results = await Promise.all(runs.map((commands) => runOracleAfter(dataset, commands)));
    expect(results.map(({ passed }) => passed)).toEqual([false, true, false]);
  });

  test.for([
    ['git diff --stat --exit-code "$(git rev-list --max-parents=0 HEAD)" --', 'given'],
    ['# No git log here.\ngit -C . status --porcelain -- config/ log.txt', 'given'],
    ['git diff --quiet HEAD && [ -z "$(git tag)" ]', 'agent'],
    [`python3 -c 'run(["git", "diff", "--cached"])'`, 'agent'],
    ['test -x .git/hooks/pre-commit && git status', 'agent'],
    ['make test', undefined],
  ])('%j sees the repository: %s', ([script, seen]) => {
    expect(chooseOracleGit(loadPair(makeDataset({ pair: { 'oracle/run.sh': script } }), id))).toBe(
      seen,
    );
  });
});
