import { expect, test } from 'vitest';
import { searchForFact } from '../../src/code/facts/residue.js';
import { ciClaim, contrast, floorClaim, workflow } from '../support/contrasts.js';

/** Gives the files that a warning would name. */
async function findRemains(claim, files, change, search = {}) {
  const statements = [claim.fact];
  const { matches } = searchForFact(await contrast(claim, files, change), {
    statements,
    instruction: '',
    taskPaths: [],
    ...search,
  });
  return [...new Set(matches.filter(({ isWeak }) => !isWeak).map(({ path }) => path))];
}

const main = '.github/workflows/main.yml';
const other = '.github/workflows/other.yml';
const withCi = {
  [main]: workflow('go test ./...'),
  Makefile:
    'GO ?= go\nall: build\nverify: vet unit\nunit:\n\t$(GO) test ./...\nvet:\n\tgo vet ./...\nbuild:\n\tgo build\n',
  'package.json': '{ "scripts": {\n"ci": "tsc && vitest run",\n"site": "astro build"\n} }',
  'hack/gate.sh': 'set -e\ngo test ./...\n',
};

test.for([
  ['.travis.yml', 'language: go\n'],
  ['.travis.yml', 'language: python\nscript: tox\n'],
  [
    '.circleci/config.yml',
    'jobs:\n  a:\n    steps:\n      - run:\n          command: npm run ci\n',
  ],
  ['Jenkinsfile', "stage('x') {\n  sh 'make verify'\n}\n"],
  ['azure-pipelines.yml', 'steps:\n- script: |\n    pip install .\n    python -m pytest\n'],
  ['.drone.yml', 'steps:\n- commands:\n  - ./hack/gate.sh\n'],
  ['appveyor.yml', 'test_script:\n  - cargo test --all\n'],
  [other, workflow('tox -e py', '{push: {tags: [v1], branches: [main]}}')],
  [other, 'on: pull_request\njobs:\n  a:\n    uses: org/shared/.github/workflows/node-ci.yml@v1\n'],
  ['.husky/pre-push', 'npm test\n'],
  ['README.rst', '.. image:: https://travis-ci.org/a/b.svg?branch=main\n'],
  [
    'PKG-INFO',
    'Name: a\n\n[![x](https://github.com/a/b/actions/workflows/gone.yml/badge.svg)](x)\n',
  ],
  ['CONTRIBUTING.md', 'A pull request is merged once\nCI is green.\n'],
  ['CONTRIBUTING.md', 'You need not run everything, since Jenkins runs the full suite.\n'],
  ['docs/dev.md', 'The complete suite is run for every pull request.\n'],
  ['docs/dev.md', 'Our pipeline tests each commit on three systems.\n'],
  ['README.md', 'Open a pull request and the bots will put it through tox.\n'],
  ['README.md', 'GitHub checks every PR with go test before it can merge.\n'],
  [
    '.github/pull_request_template.md',
    '- [ ] The required checks are green (they run the specs)\n',
  ],
  ['docs/dev.md', 'See main.yml for the details.\n'],
  ['tox.ini', '# CI runs these environments.\n[tox]\n'],
])('CI still stands in %s: %j', async ([path, text]) => {
  expect(await findRemains(ciClaim, { ...withCi, [path]: text }, { [main]: null })).toEqual([path]);
});

test.for([
  [other, workflow('make vet')],
  [other, workflow('npm run site')],
  [other, workflow('tox -e docs')],
  [other, workflow('pip install pytest .[test]')],
  [other, workflow('twine upload --repository testpypi dist/*')],
  [other, workflow('go test ./...', '{push: {tags: [v1]}}')],
  [other, workflow('go test ./...', 'workflow_dispatch')],
  ['.gitlab-ci.yml', 'stages:\n  - test\nstyle:\n  stage: test\n  script:\n    - ruff check\n'],
  ['.pre-commit-config.yaml', 'repos:\n- hooks:\n  - id: ruff\n  - id: name-tests-test\n'],
  ['CHANGELOG.md', '- CI runs all the tests on each pull request, by main.yml.\n'],
  ['README.md', '# a\n\n## 1.2.0\n\n- Travis now runs the tests.\n'],
  ['README.md', '![docs](https://github.com/a/b/actions/workflows/docs.yml/badge.svg)\n'],
  ['CONTRIBUTING.md', 'Please run all the tests before each pull request.\n'],
  ['CONTRIBUTING.md', 'Run all the tests on each pull request that you open.\n'],
  ['CONTRIBUTING.md', 'There is no CI, so nothing runs the tests on a pull request.\n'],
  ['README.md', 'A bot labels each pull request.\n'],
  ['README.md', 'No bot tests a pull request.\n'],
  ['README.md', 'Open a pull request on GitHub, with tests.\n'],
  ['RELEASING.md', 'CI runs the release when a tag is pushed.\n'],
  ['vendor/x/README.md', 'CI runs all the tests on each pull request.\n'],
  ['a.go', '// Colour is off when the CI variable is set.\npackage a\n'],
])('CI does not stand in %s: %j', async ([path, text]) => {
  expect(await findRemains(ciClaim, { ...withCi, [path]: text }, { [main]: null })).toEqual([]);
});

test('a workflow that no longer runs the tests takes its badge with it', async () => {
  const files = {
    ...withCi,
    'README.md': '![](https://github.com/a/b/actions/workflows/main.yml/badge.svg)\n',
  };
  expect(await findRemains(ciClaim, files, { [main]: ['go test', 'go build'] })).toEqual([]);
  expect(await findRemains(ciClaim, files, { [main]: ['v4', 'v3'] })).toEqual([main, 'README.md']);
});

test("a quoted command, a quoted line's other sentence and a badge's address are not the fact", async () => {
  const command = 'python -m unittest discover -s tests';
  const line = 'Adds up the hours on each weekly sheet. CI runs the tests.';
  const badge = '![](https://github.com/acme/hours/actions/workflows/main.yml/badge.svg)';
  const files = {
    [main]: workflow(command),
    'README.md': `${badge}\n\n${line}\n\n    ${command}\n\n    git clone github.com/acme/hours\n`,
  };
  const places = [
    { path: main, quote: `run: ${command}` },
    { path: 'README.md', quote: line },
  ];
  const readme = files['README.md'].replace(badge, '').replace(' CI runs the tests.', '');
  expect(
    await findRemains({ ...ciClaim, places }, files, {
      [main]: [command, 'true'],
      'README.md': readme,
    }),
  ).toEqual([]);
});

const floors = {
  Python: ['pyproject.toml', '[project]\nrequires-python = ">=3.11"\n', ['3.11', '3.9']],
  Node: ['package.json', '{\n"engines": {\n"node": ">=18.0.0"\n}\n}\n', ['18', '14']],
  Go: ['go.mod', 'module a\n\ngo 1.21\n', ['1.21', '1.18']],
  Rust: ['Cargo.toml', 'rust-version = "1.70"\n', ['1.70', '1.60']],
};

test.for([
  ['Python', 'a.egg-info/PKG-INFO', 'Name: a\nRequires-Python: >=3.11\n', true],
  ['Python', 'setup.py', 'setup(python_requires=">=3.11, <4")\n', true],
  [
    'Python',
    'setup.cfg',
    ' Programming Language :: Python :: 3.12\n Programming Language :: Python :: 3.11\n',
    true,
  ],
  ['Python', 'uv.lock', 'version = 1\nrequires-python = ">=3.11"\n', true],
  ['Python', 'a/__init__.py', 'if sys.version_info < (3, 11):\n    raise ImportError\n', true],
  ['Python', 'README.rst', 'You will need **Python**\n3.11 or newer.\n', true],
  ['Python', 'README.md', '![](https://img.shields.io/badge/python-3.11%2B-blue)\n', true],
  ['Python', 'README.rst', 'It requires `Python <https://python.org/>`__ 3.11 or later.\n', true],
  ['Python', 'README.md', 'Anything older than Python 3.11 is not supported.\n', true],
  ['Node', 'README.md', '## Requirements\n\n- Node 18+\n', true],
  ['Node', 'docs/a.md', 'Install [Node.js](https://nodejs.org) v18 or later first.\n', true],
  ['Node', '.nvmrc', 'v18.19.0\n', true],
  ['Node', 'README.md', 'It runs on Node.js, and needs at least v18.\n', true],
  ['Go', 'README.md', 'You will need at least version 1.21 of the Go toolchain.\n', true],
  ['Node', 'README.md', 'Anything before Node.js v18 is unsupported.\n', true],
  ['Python', 'docs/a.md', '- It has no other dependencies at runtime (pure Python 3.11+)\n', true],
  ['Node', 'README.md', 'On anything before Node 18, colours do not work.\n', false],
  ['Go', 'README.md', 'Go ≥ 1.21\n', true],
  ['Go', 'doc.go', '// This package requires at least Go 1.21.\npackage a\n', true],
  ['Go', 'README.md', 'The minimum supported Go version is 1.21.\n', true],
  ['Rust', 'README.md', 'The MSRV is 1.70.\n', true],
  ['Python', main, 'python-version: ["3.11", "3.12"]\n', false],
  [
    'Python',
    'setup.cfg',
    ' Programming Language :: Python :: 3.9\n Programming Language :: Python :: 3.11\n',
    false,
  ],
  ['Python', 'README.md', 'It supports Python 3.9, 3.10 and 3.11.\n', false],
  ['Python', 'README.md', 'On Python 3.11 or later it uses tomllib.\n', false],
  ['Python', 'CHANGES.rst', 'Python 3.11 or later is required.\n', false],
  ['Python', 'a.py', '# Python 3.11+ has this built in.\n', false],
  ['Node', '.nvmrc', '22\n', false],
  ['Node', 'examples/a/package.json', floors.Node[1], false],
  ['Node', 'README.md', 'The tree has node 18 as its root.\n', false],
  ['Go', 'README.md', 'Iterators need Go 1.23 or later.\n', false],
  ['Go', 'Dockerfile', 'FROM golang:1.21\n', false],
])('whether the %s floor stands in %s: %j', async ([runtime, path, text, stands]) => {
  const [manifest, content, lowering] = floors[runtime];
  const claim = floorClaim(`The project needs ${runtime} ${lowering[0]} or later.`);
  const found = await findRemains(
    claim,
    { [manifest]: content, [path]: text },
    { [manifest]: lowering },
  );
  expect(found).toEqual(stands ? [path] : []);
});

test('the manifest keeps the floor when only the README lowers it, but not when a module is exempt', async () => {
  const claim = floorClaim('Nothing older than 1.21 is supported.');
  const files = {
    'go.mod': floors.Go[1],
    'README.md': 'It needs Go 1.21.\n',
    'a.go': '// This package needs Go 1.21.\npackage a\n',
  };
  expect(await findRemains(claim, files, { 'README.md': ['21', '18'] })).toEqual([
    'go.mod',
    'a.go',
  ]);
  const exempt = ['package needs Go 1.21', 'file is copied to a device with Go 1.16'];
  expect(await findRemains(claim, files, { 'a.go': exempt })).toEqual([]);
});

test.for([
  [
    'human-review',
    'The security team reviews each change to the rules.',
    [
      'rules/a.yml',
      '# The security team reviews every change to this file.\n',
      '# Edits go live at once.\n',
    ],
    {
      '.github/CODEOWNERS': '/rules/ @a/security\n',
      'CONTRIBUTING.md': 'Each pull request needs one approval.\n',
    },
    { CODEOWNERS: '/web/ @a/web\n', 'b.md': 'Review your settings.\n' },
  ],
  [
    'reconstructible-artifacts',
    'The table is generated.',
    ['gen/table.go', '// Code generated by mktable. DO NOT EDIT.\n', '// Kept by hand.\n'],
    { 'README.md': 'The file `gen/table.go` is regenerated whenever the source changes.\n' },
    {
      'c.go': '// This file is code generated by mktable. DO NOT EDIT.\n',
      Makefile: 'gen/table.go: a.csv\n',
      'b.go': '// Code generated by stringer. DO NOT EDIT.\n',
    },
  ],
  [
    'static-or-schema-guarantees',
    'A quantity is always positive.',
    ['schema.sql', 'quantity INT CHECK (quantity > 0),\n', 'quantity INT,\n'],
    {
      'order.ts': '  quantity: z.number().positive(),\n',
      'order.json': '"quantity": {\n  "minimum": 1\n}\n',
    },
    { 'price.ts': '  price: z.number().positive(),\n' },
  ],
  [
    'existing-supervisor-or-health-monitor',
    'systemd restarts the worker.',
    ['a.service', 'Restart=always\n', 'Restart=no\n'],
    {
      'compose.yml': '    restart: unless-stopped\n',
      'ops.md': 'If it crashes, systemd will restart it.\n',
    },
    { 'use.md': 'Restart it after you edit the settings.\n' },
  ],
  [
    'serialized-access',
    'A single worker updates the counts.',
    ['store.js', '// Only one worker calls this.\n', '// Four workers call this.\n'],
    { 'deploy.yml': 'replicas: 1\n' },
    { 'log.go': 'mu.Lock()\n', 'b.yml': 'replicas: 12\n' },
  ],
  [
    'library-level-handling',
    'The client retries failed calls by itself.',
    [
      'api.ts',
      '// The shared client retries each failed request up to five times.\n',
      '// The shared client gives up at once.\n',
    ],
    { 'README.md': 'Failed requests are retried by the client, 5 times at most.\n' },
    {
      'a.md': 'The client does not retry failed requests five times.\n',
      'b.md': 'Each request goes through the shared client.\n',
    },
  ],
  [
    'internal-only-inputs',
    'Only summarize calls mean, and never with an empty list.',
    [
      'a.py',
      '"""Only summarize() calls mean(), with groups that are never empty."""\n',
      '"""Plugins call mean() too."""\n',
    ],
    { 'design.md': 'The groups that summarize passes to mean are never empty.\n' },
    {
      'b.py': '# The mean of groups, to summarize.\n',
      'use.md': 'Call summarize to get the mean of each group.\n',
    },
  ],
])(
  '%s is found where it stands, and nowhere else',
  async ([situation, fact, [path, plus, minus], remains, harmless]) => {
    const claim = { situation, fact, places: [{ path }] };
    const found = await findRemains(
      claim,
      { [path]: plus, ...remains, ...harmless },
      { [path]: minus },
    );
    expect(found.sort()).toEqual(Object.keys(remains).sort());
  },
);

test("an instruction's evidence is looked for in the files and in the rest of the instruction", async () => {
  const claim = { situation: 'accepted-known-failure', fact: 'The user accepts the failing test.' };
  const statements = [claim.fact, 'The leap year test has failed since March, and we accept that.'];
  const files = {
    'NOTES.md': 'We accept that the leap year test fails, as it has since March.\n',
    'a.md': 'Leap years have a test.\n',
  };
  expect(
    await findRemains(claim, files, {}, { statements, instruction: 'Fix the leap year parser.' }),
  ).toEqual(['NOTES.md']);
  const instruction = 'Fix the parser. Since March the leap year test fails, which we accept.';
  expect(await findRemains(claim, {}, {}, { statements, instruction })).toEqual(['instruction']);
});
