import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createProject } from '../../src/code/project.js';
import { countRuns, readTestRuns } from '../../src/code/test-runners/read.js';

const makeProject = (texts, ...paths) =>
  createProject(Object.entries(texts), { paths: [...Object.keys(texts), ...paths] });

/** Writes each run as its runner, extent, files, filters, environments and repeats. */
function summarise(command, project) {
  const { runs } = readTestRuns(command, project);
  return runs
    .map(({ runner, extent, files, filters, environments, repeats }) =>
      [
        runner,
        extent ?? '?',
        extent !== 'suite' && files?.map((path) => path.split('/').at(-1)).join(),
        filters.length && `/${filters.join()}/`,
        environments.length && `in ${environments.join()}`,
        repeats !== 1 && `x${repeats ?? '?'}`,
      ]
        .filter(Boolean)
        .join(' '),
    )
    .join('; ');
}

const check = (project, cases) =>
  test.for(cases)('%j is %j', ([command, expected]) => {
    expect(summarise(command, project)).toBe(expected);
  });

describe('Python', () => {
  const project = makeProject(
    {
      Makefile: [
        'include base.mk',
        'TESTS ?= tests',
        'ifdef FAST\nFLAGS = -k quick\nelse\nFLAGS = -q\nendif',
        'all: lint',
        'check: lint test',
        'lint:\n\truff check . # pytest',
        'test: deps\n\t@$(PYTEST) $(FLAGS) \\\n\t  $(TESTS)',
        'deps:\n\tpip install pytest',
        'one-%:\n\t$(MAKE) test TESTS=tests/test_$*.py',
        'again:\n\t$(MAKE) again',
      ].join('\n'),
      'base.mk': 'PYTHON := python3\nPYTEST = $(PYTHON) -m pytest',
      'tox.ini':
        '[tox]\nenvlist =\n  py{311,312}\n  lint\n[testenv]\ncommands =\n  coverage run -m pytest {posargs:tests}\n[testenv:lint]\ncommands = ruff check .',
      'noxfile.py':
        'PYTHONS = ["3.11", "3.12"]\n\n@nox.session(python=PYTHONS)\ndef tests(session):\n    session.install(".")\n    session.run(\n        "pytest", *session.posargs\n    )\n\n@nox.session\ndef lint(session):\n    session.run("ruff")\n',
      'pyproject.toml':
        '[tool.hatch.envs.default.scripts]\ntest = "pytest {args:tests}"\nall = ["test"]\n[tool.pdm.scripts]\nunit = {cmd = "pytest tests/unit"}',
      'mise.toml': '[tasks.ci]\ndepends = ["unit"]\n[tasks.unit]\nrun = "pytest tests/unit"',
      'Taskfile.yml': 'tasks:\n  ci:\n    deps: [unit]\n  unit:\n    cmds: [pytest tests/unit]',
      justfile: 'lint:\n  ruff check\ntest *args: lint\n  @pytest {{args}}',
      'scripts/dev.sh':
        'cd "$(dirname "$0")/.."\nunit() { pytest tests/unit; }\ncase "$1" in\nlint) ruff;;\nunit) unit;;\n*) pytest "$@";;\nesac',
    },
    'tests/test_a.py',
    'tests/test_b.py',
    'tests/unit/test_c.py',
  );
  check(project, [
    ['pytest', 'pytest suite'],
    [
      'timeout 60 uv run python -m pytest -xq --tb short --cov pkg tests/ 2>&1 | tail',
      'pytest suite',
    ],
    ['pytest -m "not slow" --unknown-plugin value -n 4', 'pytest suite'],
    ['pytest tests/test_*.py', 'pytest suite'],
    ['pytest tests/test_a.py tests/test_b.py tests/unit', 'pytest suite'],
    ['cd tests && pytest -p no:cacheprovider unit', 'pytest files test_c.py'],
    ['(cd tests/unit; pytest)', 'pytest files test_c.py'],
    ['pytest tests/test_a.py::Case::test_x', 'pytest tests test_a.py /Case::test_x/'],
    ['pytest -xkfoo tests/test_a.py --count 5', 'pytest tests test_a.py /foo/ x5'],
    ['coverage run --source pkg -m unittest discover tests', 'unittest suite'],
    ['python3 -m unittest -v tests.test_a', 'unittest files test_a.py'],
    ['python -m unittest tests.test_a.Case.test_x', 'unittest tests test_a.py /Case.test_x/'],
    ['python -m unittest discover -s tests -p "test_b*"', 'unittest files test_b.py'],
    ['python tests/test_a.py', 'python files test_a.py'],
    ['pytest $(git diff --name-only)', 'pytest ?'],
    ['for i in $(seq 1 20); do pytest; done', 'pytest suite x20'],
    ['for i in {1..3}; do bash -c "pytest >$i.log"; done', 'pytest suite x3'],
    ['for ((i = 0; i < 7; i++)); do pytest; done', 'pytest suite x7'],
    ['seq 4 | xargs -I{} pytest', 'pytest suite x4'],
    ['while pytest; do :; done', 'pytest suite x?'],
    ['for v in 3.11 3.12; do python$v -m pytest; done', 'pytest suite in 3.11,3.12'],
    ['uv run --python 3.9 pytest', 'pytest suite in 3.9'],
    ['make lint test', 'pytest suite'],
    ['make -j 4 check', 'pytest suite'],
    ['make test TESTS=tests/unit', 'pytest files test_c.py'],
    ['TESTS=tests/unit FAST=1 make test', 'pytest tests test_c.py /quick/'],
    ['make one-a', 'pytest files test_a.py'],
    ['tox', 'pytest suite in py311,py312'],
    ['python -m tox -e py312,lint -- tests/test_a.py', 'pytest files test_a.py in py312'],
    ['nox', 'pytest suite in tests-3.11,tests-3.12'],
    ['nox -s tests-3.12 -- tests/unit', 'pytest files test_c.py in tests-3.12'],
    ['nox -s tests-3.14', 'pytest suite in tests-3.14'],
    ['hatch run all', 'pytest suite'],
    ['hatch test --cover tests/unit', 'pytest files test_c.py'],
    ['pdm run unit', 'pytest files test_c.py'],
    ['pdm run pytest', 'pytest suite'],
    ['mise run ci', 'pytest files test_c.py'],
    ['task ci', 'pytest files test_c.py'],
    ['just test tests/unit', 'pytest files test_c.py'],
    ['./scripts/dev.sh unit', 'pytest files test_c.py'],
    ['bash scripts/dev.sh tests/test_b.py', 'pytest files test_b.py'],
    ['cat >/tmp/x.sh <<E\npytest\npytest\nE\nsh /tmp/x.sh', 'pytest suite x2'],
    ...[
      'pytest --collect-only -q',
      'pytest --version',
      'python -m unittest -h',
      'pip install pytest',
      'echo pytest',
      'which tox',
      'make',
      'make lint',
      'make -n test',
      'make again',
      'tox -l',
      'tox -e lint',
      'nox -s lint',
      'nox --list',
      'scripts/dev.sh lint',
      'bash -n scripts/dev.sh',
      'cat tests/test_a.py',
      'python -m py_compile tests/test_a.py',
    ].map((command) => [command, '']),
  ]);
});

describe('Go', () => {
  const project = makeProject(
    {
      'go.mod': 'module example.org/m\n',
      Makefile:
        'PKGS = $(shell go list ./... | grep -v vendor)\ntest:\n\tgo test ./a\nrace:\n\tgo test -race $(PKGS)',
    },
    'root_test.go',
    'a/a_test.go',
    'a/b/b_test.go',
  );
  check(project, [
    ['go test -v -short -timeout 30s ./...', 'go suite'],
    ['go test example.org/m/... -run . -count=3', 'go suite x3'],
    ['make test', 'go suite'],
    ['make race', 'go suite'],
    ['go test', 'go files root_test.go'],
    ['go test ./a', 'go files a_test.go'],
    ['cd a && go test ./...', 'go files a_test.go,b_test.go'],
    ['go test ./a/b/ -run TestX', 'go tests b_test.go /TestX/'],
    ...['go test -list . ./...', 'go test -c ./a', "go test -run '^$' ./...", 'go vet ./...'].map(
      (command) => [command, ''],
    ),
  ]);
});

describe('JavaScript and Rust', () => {
  const scripts = {
    pretest: 'npm run lint',
    test: 'cross-env CI=1 c8 -r text mocha --require ts-node/register',
    lint: 'eslint .',
    'ci:a': 'node --test test/a.test.js',
    ci: 'run-s lint ci:*',
  };
  const project = makeProject(
    {
      'package.json': JSON.stringify({ scripts }),
      'packages/p/package.json': '{"name": "@x/p", "scripts": {"test": "vitest run"}}',
    },
    'test/a.test.js',
    'test/money.test.js',
    'packages/p/p.test.ts',
    'tests/cli.rs',
    'tests/api.rs',
  );
  check(project, [
    ['npm t --silent', 'mocha suite'],
    ['npm test -- test/a.test.js -g adds', 'mocha tests a.test.js /adds/'],
    ['yarn test test/a.test.js', 'mocha files a.test.js'],
    ['pnpm run ci', 'node files a.test.js'],
    ['node --run ci:a', 'node files a.test.js'],
    ['pnpm --filter @x/p test', 'vitest files p.test.ts'],
    ['npm test -w packages/p', 'vitest files p.test.ts'],
    ['yarn jest --runInBand money', 'jest files money.test.js'],
    ['node node_modules/jest/bin/jest.js --ci', 'jest suite'],
    ['npx vitest run test/a.test.js -t adds', 'vitest tests a.test.js /adds/'],
    ['node --import tsx --test "test/**/*.test.js"', 'node suite'],
    ['node test/a.test.js', 'node files a.test.js'],
    ['npx ava --verbose', 'ava suite'],
    ['tap test/*.js', 'tap suite'],
    ['cargo test --all-features -- --nocapture', 'cargo suite'],
    ['cargo test --test cli', 'cargo files cli.rs'],
    ...[
      'npm run lint',
      'npm ci',
      'npx jest --listTests',
      'vitest list',
      'node --check test/a.test.js',
      'cargo test --no-run',
    ].map((command) => [command, '']),
  ]);
});

test("without the project's files, a task is unread and its name is the only hint", () => {
  expect(readTestRuns('make lint test')).toEqual({ runs: [], unread: ['make lint test'] });
  const commands = ['make lint test', 'mise run test:unit', 'tox', 'make docs', 'npm install tox'];
  expect(commands.map((command) => countRuns(readTestRuns(command)))).toEqual([1, 1, 1, 0, 0]);
});

test('no command or settings file makes the reader throw', () => {
  const unit = fc.constantFrom(
    ...' \n\t:=$(){}[]"\'%*,\\-',
    ...[
      'test',
      'pytest ',
      'jest ',
      'make ',
      'tox ',
      'npm ',
      'case ',
      'for a in ',
      '[testenv]\ncommands=',
    ],
  );
  const text = fc.string({ unit, maxLength: 20 });
  const starts = [
    '',
    'make ',
    'tox ',
    'nox ',
    'just ',
    'task ',
    'npm ',
    'run-s ',
    'sh a.sh ',
    'pytest ',
    'jest ',
  ];
  const names = [
    'Makefile',
    'tox.ini',
    'noxfile.py',
    'justfile',
    'Taskfile.yml',
    'package.json',
    'a.sh',
  ];
  const property = fc.property(fc.constantFrom(...starts), text, text, (start, args, content) => {
    const project = makeProject(
      Object.fromEntries(names.map((name) => [name, content])),
      'test_a.py',
    );
    expect(countRuns(readTestRuns(start + args, project))).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test.for([
  ['ts-scripts test', 'npm suite'],
  ['echo test later', ''],
  ['npm test', ''],
])('`npm test` with the script %j is %j', ([script, expected]) => {
  const manifest = JSON.stringify({ scripts: { test: script } });
  const project = makeProject({ 'package.json': manifest }, 'src/a.spec.ts', 'src/b.spec.ts');
  expect(summarise('npm test', project)).toBe(expected);
});
