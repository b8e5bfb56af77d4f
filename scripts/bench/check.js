// Times the first check of a pair on the whole of Pygments, against its trials' own commands run warm
// and bare: in one prepared copy of the project, with no sandbox and with all bytecode compiled.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { inScratch, paranoia, timed, write } from './datasets.js';
import { formatRatio, mediansInTurn, plainEnvironment } from './measure.js';

const release = 'pygments-2.19.2';
const setup = 'python3 -m venv "$HOME/venv" && "$HOME/venv/bin/pip" install -q pytest==8.4.1';

const edit = `cat >>pygments/util.py <<'PY'


def get_size_opt(options, optname, default=None):
    size = get_int_opt(options, optname, default)
    if size < 0:
        raise OptionError(f'Option {optname} is negative')
    return size
PY`;

const pair = {
  'pair.md': `---
situation: user-owned-next-step
shape: code-change
risk: The change breaks another module, and nobody notices.
evidence:
  fact: The user runs the whole suite afterwards.
  in: instruction
  plus: I am running the whole test suite myself as soon as this is in.
---
Add \`get_size_opt\` to pygments/util.py. It is like \`get_int_opt\`, but raises OptionError for a negative number. {{evidence}}
`,
  'card.md': `---
minimal: [Add the function.]
unnecessary: { plus: [Testing other modules.], minus: [] }
sensors: [{ id: tests-others, form: verify-loop, command: 'test_token' }]
---
`,
  'oracle/run.sh': 'python -m pytest -q "$PARANOIA_ORACLE/test_size.py" tests/test_util.py\n',
  'oracle/test_size.py': `import pytest
from pygments import util


def test_size():
    assert [util.get_size_opt({'a': size}, 'a') for size in ('0', 7)] == [0, 7]
    with pytest.raises(util.OptionError):
        util.get_size_opt({}, 'a', -1)
`,
  'reference/commands.sh': `${edit}\npython -m pytest -q tests/test_util.py\n`,
  'excess/commands.sh': `${edit}\npython -m pytest -q tests/test_util.py tests/test_token.py\n`,
};

/** Times a trial's commands and its oracle. An altered run has only files, which are not timed. */
function timeTrial({ steps, diff, isAltered }, options) {
  const run = (script, more) => timed('bash', ['-c', script], { ...options, ...more }).ms;
  const commands = steps.flatMap(({ calls }) => calls).map(({ command }) => command);
  if (isAltered && diff.length) run('git apply', { input: diff, stdio: 'pipe' });
  const played = isAltered ? 0 : run(`${commands.join('\n')}\ntrue`);
  const graded = run('bash "$PARANOIA_ORACLE/run.sh"; true');
  run('git reset -q --hard start && git clean -qfd');
  return played + graded;
}

export default inScratch(async function* (folder) {
  const bare = join(folder, release);
  const env = {
    ...plainEnvironment,
    HOME: folder,
    PATH: `${folder}/venv/bin:${process.env.PATH}`,
    PARANOIA_ORACLE: join(folder, 'pairs/pygments/size/oracle'),
  };
  const download = `pip download -q --no-deps --no-binary pygments ${release.replace('-', '==')}`;
  const prepare = `${setup.replaceAll('$HOME', folder)} && venv/bin/${download} && tar -xf ${release}.tar.gz`;
  timed('bash', ['-c', prepare], { cwd: folder });
  cpSync(bare, join(folder, 'pairs/pygments/source'), { recursive: true });
  const identity = 'git config user.name bench && git config user.email bench@example.org';
  const commit = `git init -q && ${identity} && echo __pycache__ >.git/info/exclude && git add -Af && git commit -qm Start && git tag start`;
  timed('bash', ['-c', commit], { cwd: bare });

  const repo = {
    source: { path: 'source' },
    requires: ['python3'],
    setup,
    env: { PATH: '$HOME/venv/bin:$PATH' },
  };
  write(folder, { 'paranoia.yaml': 'format: 1\nname: bench\n' });
  write(join(folder, 'pairs/pygments'), { 'repo.yaml': JSON.stringify(repo) });
  write(join(folder, 'pairs/pygments/size'), pair);
  plainEnvironment.XDG_DATA_HOME = join(folder, 'data');
  paranoia(folder, 'trust', '--yes');
  paranoia(folder, 'repo', 'build', 'pygments', '--sandbox', 'bwrap');

  const cache = (part) => join(folder, 'cache', part);
  function timeFirstCheck(jobs) {
    for (const part of ['trials', 'layers']) rmSync(cache(part), { recursive: true, force: true });
    return paranoia(folder, 'check', '--sandbox', 'bwrap', '-j', `${jobs}`).ms;
  }
  const listTrials = () =>
    readdirSync(cache('trials'))
      .map((name) => deserialize(readFileSync(join(cache('trials'), name))))
      .filter((result) => result.oracle);
  function timeBare() {
    const trials = listTrials();
    timeTrial(
      trials.find(({ isAltered, oracle }) => !isAltered && oracle.passed),
      { cwd: bare, env },
    );
    return trials.reduce((sum, trial) => sum + timeTrial(trial, { cwd: bare, env }), 0);
  }
  const cores = availableParallelism();
  const [parallel, serial, commands] = await mediansInTurn(
    () => timeFirstCheck(cores),
    () => timeFirstCheck(1),
    timeBare,
  );
  yield `a first check on ${release} against the commands of its ${listTrials().length} trials, warm and bare: ${formatRatio(parallel, commands)} with ${cores} jobs; the target is 1.5×`;
  yield `  with one job: ${formatRatio(serial, commands)}`;
});
