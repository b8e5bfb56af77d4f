// Converts one SWE-bench or SWE-Factory instance into a base task, and a repository to run it in.

import { Type, type Static } from '@sinclair/typebox';
import { checkName } from '../dataset/dataset.js';
import { Text } from '../dataset/schemas/building-blocks.js';
import { baseTaskSchema, Tests, type BaseTask } from '../dataset/schemas/repo.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import type { Fields } from '../platform/json-lines.js';
import { shellQuote } from '../sandbox/commands.js';
import { listPatchedPaths } from './base-tasks.js';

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

export function convertInstance(fields: Fields) {
  const instance = validateInstance(fields);
  const id = checkName(instance.instance_id, 'repository');
  const task = toBaseTask(instance);
  return { id, task, repoFiles: buildRepoFiles(instance, task) };
}

function validateInstance(fields: Fields): Instance {
  // A table's exporter writes null or "" for a column that a row lacks.
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== '');
  const instance = Object.fromEntries(given);
  for (const name of ['FAIL_TO_PASS', 'PASS_TO_PASS']) {
    const list = instance[name];
    if (typeof list !== 'string') continue;
    try {
      instance[name] = JSON.parse(list);
    } catch {
      const hint = 'Write it as ["name", "name"], with double quotes.';
      throw new InputError({ message: `${name} is not a JSON list`, hint });
    }
  }
  const problems = findSchemaProblems(instanceSchema, instance);
  if (problems.length) throw new InputError(...problems.slice(0, 3));
  return instance as Instance;
}

const toLf = (text: string): string => text.replace(/\r\n?/g, '\n');

/**
 * Ends a patch's last line, as git requires. If the headers end in CRLF, the whole patch was
 * converted on its way here, and is converted back. Otherwise a CR belongs to the patched file.
 */
function normalisePatch(text: string): string {
  const wasConverted = /^(diff --git |\+\+\+ ).*\r\n/m.test(text);
  const restored = wasConverted ? text.replaceAll('\r\n', '\n') : text;
  return restored.endsWith('\n') ? restored : `${restored}\n`;
}

function toBaseTask(instance: Instance): BaseTask {
  const { eval_script, FAIL_TO_PASS: failToPass = [], PASS_TO_PASS: passToPass = [] } = instance;
  const solutionPatch = normalisePatch(instance.patch);
  const testPatch = normalisePatch(instance.test_patch);
  // Listing a patch's paths refuses the unsafe ones, so it is done for both patches.
  listPatchedPaths('patch', solutionPatch);
  const testPaths = listPatchedPaths('test_patch', testPatch);
  const reportsExitCode = eval_script?.includes('OMNIGRIL_EXIT_CODE');
  if (!reportsExitCode && !failToPass.length) {
    throw new InputError({
      message: 'nothing tells whether the task is done',
      hint: 'It needs FAIL_TO_PASS, or an eval_script that prints OMNIGRIL_EXIT_CODE.',
    });
  }
  const script =
    eval_script ?? buildTestScript(instance.repo, [...failToPass, ...passToPass], testPaths);
  return {
    format: 1,
    from: reportsExitCode ? 'swe-factory' : 'swe-bench',
    commit: instance.base_commit,
    instruction: toLf(instance.problem_statement).trim(),
    patch: solutionPatch,
    test_patch: testPatch,
    eval_script: toLf(script),
    fail_to_pass: failToPass,
    pass_to_pass: passToPass,
  };
}

/** The first group of the pattern, from each of the texts that match it. */
const extractAll = (texts: string[], pattern: RegExp): string[] =>
  texts.flatMap((text) => pattern.exec(text)?.[1] ?? []);

function formatCommand(command: string, targets: string[]): string {
  const words = [...new Set(targets)].map((target) => shellQuote(target.replace(/^-/, './-')));
  return `${[command, ...words].join(' ')}\n`;
}

/** For an instance without an eval_script, the names of its Python tests tell which runner to use. */
export function buildTestScript(repo: string, testNames: string[], testPaths: string[]): string {
  const modules = testPaths.filter((path) => path.endsWith('.py'));
  if (repo === 'sympy/sympy') return formatCommand('python bin/test -C --verbose', modules);
  if (repo === 'django/django') {
    const labels = [
      ...extractAll(modules, /^tests\/(.*\/test[^/]*)\.py$/),
      ...extractAll(testNames, /^\w+ \(([a-z_][\w.]*?)\.[A-Z][\w.]*\)$/),
    ].map((label) => label.replaceAll('/', '.'));
    const command = 'python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1';
    return formatCommand(command, labels);
  }

  // Whole files are run, since the published name of a test may be cut short.
  const files = extractAll(testNames, /^(.+?\.(?:py|rst|txt))::/);
  if (files.length)
    return formatCommand('python -m pytest -rA --tb=short -p no:cacheprovider', files);
  const classes = extractAll(testNames, /^\w+ \(([\w.]+)\)$/);
  if (classes.length) return formatCommand('python -m unittest -v', classes);
  throw new InputError({
    message: 'the names in FAIL_TO_PASS do not tell how to run the tests',
    hint: 'Add an eval_script that runs them.',
  });
}

/** SWE-bench's images activate their environment in root's .bashrc, which no sandbox reads. */
const condaEnv = { PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:$PATH' };

/** Makes /testbed a link to the workspace. A second copy of the code would keep the evidence in E−. */
const linkTestbed = `
RUN if [ -d /testbed ]; then rm -rf /workspace && mv /testbed /workspace; fi \\
 && mkdir -p /workspace && ln -s /workspace /testbed
WORKDIR /workspace
`;

function guessEnv(dockerfile: string): Record<string, string> | undefined {
  if (/conda.* (-n|--name) testbed/.test(dockerfile)) return condaEnv;
  return dockerfile.includes('.venv') ? { PATH: '$WORKSPACE/.venv/bin:$PATH' } : undefined;
}

function buildRepoFiles(instance: Instance, task: BaseTask): Entry[] {
  const toRepoYaml = (fields: Edits) => fileEntry('repo.yaml', editYaml('', fields));
  const inImage = { image_path: '/testbed' };
  const inGit = { git: `https://github.com/${instance.repo}.git`, commit: instance.base_commit };
  if (instance.dockerfile === undefined) {
    if (task.from === 'swe-factory' && !instance.image) return [toRepoYaml({ source: inGit })];
    // SWE-bench publishes an image for each instance, and spells "__" as "_1776_" in its name.
    const id = instance.instance_id.toLowerCase().replaceAll('__', '_1776_');
    const name = instance.image ?? `swebench/sweb.eval.x86_64.${id}:latest`;
    return [toRepoYaml({ source: inImage, image: { name }, env: condaEnv })];
  }
  const dockerfile = toLf(instance.dockerfile);
  const clonesCode = /\bgit\s+(clone|fetch)\b/.test(dockerfile) && dockerfile.includes('/testbed');
  // The Dockerfile has a folder of its own, so that the base task is not in the build's context.
  const image = { dockerfile: 'image/Dockerfile' };
  return [
    toRepoYaml({ source: clonesCode ? inImage : inGit, image, env: guessEnv(dockerfile) }),
    fileEntry(image.dockerfile, clonesCode ? dockerfile : dockerfile + linkTestbed),
  ];
}
