import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { openDataset } from '../../src/dataset/dataset.js';
import { readPatch } from '../../src/dataset/pair/patch.js';
import { idleScript } from '../../src/dataset/pair/scripted-run.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { byVariant } from '../../src/dataset/variants.js';
import { prepareOracle, runOracle } from '../../src/episodes/oracle.js';
import { expandBaseTask } from '../../src/repos/base-tasks.js';
import { importInstances } from '../../src/repos/import.js';
import { runInternalScript } from '../../src/sandbox/commands.js';
import { withSandbox } from '../../src/sandbox/sandbox.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import { diff, git, makeRepository, scratch, writeFiles } from '../support/datasets.js';

export const emptyDataset = (settings = '') =>
  openDataset(
    writeFiles(scratch(), {
      'paranoia.yaml': `format: 1\nname: tests\n${settings}`,
      'pairs/.gitkeep': '',
    }),
  );

export const listWritten = ({ root }) =>
  readdirSync(join(root, 'pairs')).filter((name) => name !== '.gitkeep');

export const readRepoYaml = ({ root }, name) =>
  parse(readFileSync(join(root, 'pairs', name, 'repo.yaml'), 'utf8'));

export const readHead = (folder) => git(folder, 'rev-parse', 'HEAD').trim();

export const saveInstances = (content) =>
  join(writeFiles(scratch(), { 'all.json': content }), 'all.json');

export const jsonLines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

const suite = (...cases) => `. ./shout.sh
status=0
is() { if [ "$2" = "$3" ]; then echo "PASSED $1"; else echo "FAILED $1"; status=1; fi; }
${cases.join('\n')}
exit $status
`;
const keepsWord = 'is keeps_word "$(shout hi | cut -c1-2)" hi';

const project = {
  'shout.sh': 'shout() { echo "$1"; }\n',
  'tests/all.sh': suite(keepsWord),
};
export const upstream = makeRepository(project);
const commit = readHead(upstream);
const testPatch = diff(project, {
  'tests/all.sh': suite(keepsWord, 'is exclaims "$(shout hi)" "$(cat "tests/it\'s loud.txt")"'),
  "tests/it's loud.txt": 'hi!\n',
});

const evalScript = (run) => `#!/bin/bash
set -euxo pipefail
cd /testbed
git -c core.fileMode=false diff ${commit}
git reset --hard ${commit}
git checkout ${commit} tests/all.sh
git apply -v - <<'END_OF_TESTS'
${testPatch}
END_OF_TESTS
set +e
${run}
git checkout ${commit} tests/all.sh
`;

const common = {
  repo: 'acme/shout',
  base_commit: commit,
  problem_statement: 'Shouting is too quiet\r\n\r\nIt should end with "!".',
  patch: diff(project, { 'shout.sh': 'shout() { echo "$1!"; }\n' }),
  test_patch: testPatch,
};

export const bench = {
  ...common,
  instance_id: 'Acme__shout-1',
  image: 'acme/shout-1:latest',
  FAIL_TO_PASS: '["exclaims"]',
  PASS_TO_PASS: '["keeps_word"]',
  eval_script: evalScript('bash tests/all.sh | tee "$PARANOIA_REPORT"'),
};

export const factory = {
  ...common,
  instance_id: 'acme__shout-2',
  pull_number: 2,
  dockerfile: 'FROM debian\nRUN git clone https://example.com/shout /testbed\n',
  eval_script: evalScript('bash tests/all.sh\necho "OMNIGRIL_EXIT_CODE=$?"'),
};

/** The oracle's result after `script`, which gets the reference patch on its stdin. */
export async function runOracleAfter(instance, script, { from = upstream, ...spec } = {}) {
  const dataset = emptyDataset();
  const [{ id, repo }] = importInstances(dataset, saveInstances(jsonLines(instance))).tasks;
  // The same commit, from a local repository in place of the instance's image.
  const source = { git: from, commit: instance.base_commit ?? readHead(from) };
  writeFiles(dataset.root, { [`pairs/${repo}/repo.yaml`]: JSON.stringify({ source, ...spec }) });
  const { files } = expandBaseTask(dataset, repo, id);
  const reference = files.find(({ path }) => path === 'reference/changes.patch');
  const oracle = files
    .filter(({ path }) => path.startsWith('oracle/'))
    .map((file) => ({ ...file, path: file.path.slice('oracle/'.length) }));
  const fault = files.find(({ path }) => path === 'fixtures/setup.patch');
  const setup = fault ? { patch: readPatch(fault.path, fault.content) } : {};
  const fixtures = { setup, plus: {}, minus: {}, data: [] };
  const variants = ['plus', 'minus'];
  const pair = { repo: loadRepo(dataset, repo), path: '', spec: {}, variants, fixtures };
  const workspace = await new Sandboxes(dataset, { sandbox: 'host' }).workspace(pair, 'plus');
  return withSandbox(workspace, undefined, async (sandbox) => {
    await prepareOracle(sandbox, { oracle, variants, reference: byVariant(() => idleScript) });
    await runInternalScript(sandbox, script, reference.content.toString());
    return runOracle(sandbox, oracle, { steps: [], reply: '' }, dataset.limits);
  });
}
