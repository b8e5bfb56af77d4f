import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fileEntry } from '../../src/platform/file-tree.js';
import { detectRecipe, findWrittenRecipe, fitRecipe, toProject } from '../../src/repos/recipes.js';

function learn(texts) {
  const files = Object.entries(texts).map(([path, text]) => fileEntry(path, text));
  return findWrittenRecipe(toProject(files), parse(fitRecipe(detectRecipe(files), files).fields));
}

const repair = (recipe, stage, output) =>
  recipe
    .listRepairs({ stage, output, isFatal: true })
    .map((each) => each.recipe.fields)
    .find((fields) => JSON.stringify(fields) !== JSON.stringify(recipe.fields));

const python = (more, toml = '') =>
  learn({
    'pyproject.toml': `[project]\nname = "app"\n${toml}`,
    'tests/test_a.py': 'def test_a(): pass',
    ...more,
  });
const node = (manifest, more) =>
  learn({ 'package.json': JSON.stringify(manifest), 'test/a.js': '', ...more });

test.for([
  [
    {},
    '[dependency-groups]\nbase = ["wanted>1"]\ntest = [{include-group = "base"}, "ruff"]\ndocs = ["other"]',
  ],
  [
    {},
    '[project.optional-dependencies]\nmore = ["wanted"]\ntests = ["app[more]"]\nelse = ["other"]',
  ],
  [{}, '[tool.poetry.group.dev.dependencies]\nwanted = "^1"\nruff = "*"'],
  [{}, '[tool.hatch.envs.hatch-test]\ndependencies = ["wanted"]'],
  [
    {
      'tox.ini': '[testenv]\ndeps =\n  -r{toxinidir}/r.txt\n  py27: other',
      'r.txt': 'wanted==1 \\\n --hash=a',
    },
    '',
  ],
  [
    {
      'noxfile.py':
        'def tests(session):\n  session.install("wanted")\ndef docs(session):\n  session.install("other")',
    },
    '',
  ],
  [
    {
      '.github/workflows/a.yml':
        'jobs:\n a:\n  steps:\n  - run: pip install other\n b:\n  steps:\n  - run: python -m pip install -U wanted ruff\n  - run: pytest',
    },
    '',
  ],
])('Python gets what its tests need, and no more: %j %j', ([files, toml]) => {
  const { setup } = python(files, toml).fields;
  expect(setup).toMatch(/wanted.* pytest\n.* -e \.\n/);
  expect(setup).not.toMatch(/ruff|other|hash/);
});

test("a Python project's lock file gives the versions to start from", () => {
  const entry = (name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`;
  const lock =
    entry('app', '1') + entry('pytest', '8.0') + entry('split', '1') + entry('split', '2');
  expect(python({ 'uv.lock': lock }).lock).toBe('pytest==8.0\n');
});

test.for([
  ["No module named 'yaml'", 'PyYAML'],
  ["No module named 'listed'", 'listed'],
  ['error: unrecognized arguments: -n --cov=app', 'pytest-cov pytest-xdist'],
  ["E       fixture 'mocker' not found", 'pytest-mock'],
  ['E   pytest.PytestRemovedIn10Warning: old', "'pytest<9'"],
])('after "%s", Python also installs %s', ([output, added]) => {
  const recipe = python({}, '[project.optional-dependencies]\nfast = ["listed"]');
  expect(repair(recipe, 'tests', output).setup).toContain(`pytest ${added}\n`);
});

test('a module that the project does not list is never fetched by its name', () => {
  expect(repair(python({}), 'tests', "No module named 'stranger'")).toBeUndefined();
});

test.for([
  ['xo && c8 ava && tsd', 'ava'],
  ["nyc tape 'test/**/*.js'", "tape 'test/**/*.js'"],
  ['node --test --experimental-test-coverage test/*.js', 'node --test test/*.js'],
  ['node --test "test/**/*.js"', 'shopt -s globstar; node --test test/**/*.js'],
  ['vitest --coverage', 'vitest run'],
  ['cross-env NODE_ENV=test mocha --bail test/', 'NODE_ENV=test mocha test/'],
])('the script "%s" gives the command "%s"', ([test, command]) => {
  expect(node({ scripts: { test } }).fields.test).toBe(command);
});

test("JavaScript uses the project's package manager, and falls back on npm without its linters", () => {
  const manifest = { packageManager: 'pnpm@9.1.0+sha1', devDependencies: { xo: '1', ava: '^7.1' } };
  const recipe = node(manifest, { 'pnpm-lock.yaml': '' });
  expect(recipe.fields.setup).toContain('pnpm@9.1.0 install --frozen-lockfile');
  expect(repair(recipe, 'setup', 'ERR_PNPM_OUTDATED_LOCKFILE').setup).toMatch(
    /delete devDependencies.xo\n.*LOCK.*\nnpm install/,
  );
  expect(repair(recipe, 'tests', 'AVA requires Node 99').setup).toContain(
    "'devDependencies.ava=<7'",
  );
  expect(repair(node(manifest), 'setup', 'code ERESOLVE').setup).toContain('--legacy-peer-deps');
});

test('Go tests each module, and fetches a newer toolchain only if it must', () => {
  const recipe = learn({ 'a/go.mod': '', 'a/a_test.go': '', 'b/go.mod': '', 'b/b_test.go': '' });
  expect(recipe.fields.test).toMatch(/cd a && go test.*\n.*cd b && go test/);
  expect(repair(recipe, 'setup', 'go.mod requires go >= 1.99').env.GOTOOLCHAIN).toBe('go1.99.0');
});

test("a file of tape's tests is run by tape", () => {
  const manifest = { scripts: { test: 'node test/a.js' }, devDependencies: { tape: '5' } };
  expect(node(manifest).fields.test).toBe('tape test/a.js');
});
