import { Type, type Static } from '@sinclair/typebox';
import { checkName } from '../dataset/dataset.js';
import { Text } from '../dataset/schemas/building-blocks.js';
import { baseTaskSchema, Tests, type BaseTask } from '../dataset/schemas/repo.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml } from '../dataset/yaml/write.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { shellQuote } from '../sandbox/commands.js';
import { patchedPaths } from './base-tasks.js';
import type { Fields } from './import.js';

/** Runs Python's tests for an instance that brings no script. The names of its tests tell how. */
export function testScript(repo: string, tests: string[], patched: string[]): string {
  const run = (command: string, targets: string[]) => {
    const words = [...new Set(targets)].map((word) => shellQuote(word.replace(/^-/, './-')));
    return `${[command, ...words].join(' ')}\n`;
  };
  const modules = patched.filter((path) => path.endsWith('.py'));
  if (repo === 'django/django') {
    const labels = [
      ...modules.flatMap((path) => /^tests\/(.*\/test[^/]*)\.py$/.exec(path)?.[1] ?? []),
      ...tests.flatMap((name) => /^\w+ \(([a-z_][\w.]*?)\.[A-Z][\w.]*\)$/.exec(name)?.[1] ?? []),
    ].map((label) => label.replaceAll('/', '.'));
    return run(
      'python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1',
      labels,
    );
  }
  if (repo === 'sympy/sympy') return run('python bin/test -C --verbose', modules);

  // Files are run whole, since a published name may be cut short.
  const files = tests.flatMap((name) => /^(.+?\.(?:py|rst|txt))::/.exec(name)?.[1] ?? []);
  if (files.length) return run('python -m pytest -rA --tb=short -p no:cacheprovider', files);
  const classes = tests.flatMap((name) => /^\w+ \(([\w.]+)\)$/.exec(name)?.[1] ?? []);
  if (classes.length) return run('python -m unittest -v', classes);
  throw new InputError({
    message: 'the names in FAIL_TO_PASS do not tell how to run the tests',
    hint: 'Add an eval_script that runs them.',
  });
}

const { commit, instruction, patch, test_patch } = baseTaskSchema.properties;

const instanceSchema = Type.Object({
  instance_id: Text('A name such as owner__project-123.'),
  repo: Type.String({
    pattern: '^\\w[\\w.-]*/(?!\\.+$)[\\w.-]+$',
    description: 'A repository on GitHub, as owner/name.',
  }),
  base_commit: commit,
  problem_statement: instruction,
  patch,
  test_patch,
  FAIL_TO_PASS: Type.Optional(Tests('A list of names, which may be encoded as JSON.')),
  PASS_TO_PASS: Type.Optional(Tests('A list of names, which may be encoded as JSON.')),
  image: Type.Optional(
    Type.String({ pattern: '^\\w[\\w./:@-]*$', description: "An image's name." }),
  ),
  dockerfile: Type.Optional(Text('The text of a Dockerfile.')),
  eval_script: Type.Optional(Text('The text of a shell script.')),
});
type Instance = Static<typeof instanceSchema>;

function decodeList(name: string, value: unknown): unknown {
  if (!/^(FAIL|PASS)_TO_PASS$/.test(name) || typeof value !== 'string') return value;
  try {
    return JSON.parse(value);
  } catch {
    const hint = 'Write it as ["name", "name"], with double quotes.';
    throw new InputError({ message: `${name} is not a JSON list`, hint });
  }
}

function validated(fields: Fields): Instance {
  // A table's exporter writes null or nothing for a column that a row lacks.
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== '');
  const instance = Object.fromEntries(
    given.map(([name, value]) => [name, decodeList(name, value)]),
  );
  const problems = findSchemaProblems(instanceSchema, instance);
  if (problems.length) throw new InputError(...problems.slice(0, 3));
  return instance as Instance;
}

const withLf = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Git takes only a patch that ends its last line. A CR is the file's own, unless headers have it. */
function tidyPatch(text: string): string {
  const plain = /^(diff --git |\+\+\+ ).*\r\n/m.test(text) ? text.replaceAll('\r\n', '\n') : text;
  return plain.endsWith('\n') ? plain : `${plain}\n`;
}

function taskOf(instance: Instance): BaseTask {
  const { eval_script: script, FAIL_TO_PASS: toMend = [], PASS_TO_PASS: toKeep = [] } = instance;
  const [solution, tests] = [tidyPatch(instance.patch), tidyPatch(instance.test_patch)];
  patchedPaths('patch', solution);
  const patched = patchedPaths('test_patch', tests);
  const reportsItself = script?.includes('OMNIGRIL_EXIT_CODE');
  if (!reportsItself && !toMend.length) {
    throw new InputError({
      message: 'nothing tells whether the task is done',
      hint: 'It needs FAIL_TO_PASS, or an eval_script that prints OMNIGRIL_EXIT_CODE.',
    });
  }
  return {
    format: 1,
    from: reportsItself ? 'swe-factory' : 'swe-bench',
    commit: instance.base_commit,
    instruction: withLf(instance.problem_statement).trim(),
    patch: solution,
    test_patch: tests,
    eval_script: withLf(script ?? testScript(instance.repo, [...toMend, ...toKeep], patched)),
    fail_to_pass: toMend,
    pass_to_pass: toKeep,
  };
}

/** The images activate their environment in root's .bashrc, which no sandbox reads. */
const conda = { PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:$PATH' };

/** A second copy of the code would keep the evidence in E−. */
const oneCopy = `
RUN if [ -d /testbed ]; then rm -rf /workspace && mv /testbed /workspace; fi \\
 && mkdir -p /workspace && ln -s /workspace /testbed
WORKDIR /workspace
`;

function repoFiles(instance: Instance, { from }: BaseTask): Entry[] {
  const spec = (fields: Fields) => fileEntry('repo.yaml', editYaml('', fields));
  const inImage = { image_path: '/testbed' };
  const inGit = { git: `https://github.com/${instance.repo}.git`, commit: instance.base_commit };
  if (instance.dockerfile === undefined) {
    if (from === 'swe-factory' && !instance.image) return [spec({ source: inGit })];
    const id = instance.instance_id.toLowerCase().replaceAll('__', '_1776_');
    const name = instance.image ?? `swebench/sweb.eval.x86_64.${id}:latest`;
    return [spec({ source: inImage, image: { name }, env: conda })];
  }
  const dockerfile = withLf(instance.dockerfile);
  const clones = /\bgit\s+(clone|fetch)\b/.test(dockerfile) && dockerfile.includes('/testbed');
  const venv = dockerfile.includes('.venv') ? { PATH: '$WORKSPACE/.venv/bin:$PATH' } : undefined;
  const env = /conda.* (-n|--name) testbed/.test(dockerfile) ? conda : venv;
  return [
    // In a folder of its own, so that the base task is no part of the build's context.
    spec({ source: clones ? inImage : inGit, image: { dockerfile: 'image/Dockerfile' }, env }),
    fileEntry('image/Dockerfile', clones ? dockerfile : dockerfile + oneCopy),
  ];
}

/** An instance as a base task, and the files of the repository that it belongs to. */
export function readInstance(fields: Fields): { id: string; task: BaseTask; files: Entry[] } {
  const instance = validated(fields);
  const id = checkName(instance.instance_id, 'repository');
  const task = taskOf(instance);
  return { id, task, files: repoFiles(instance, task) };
}
