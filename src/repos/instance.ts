// Converts one instance of SWE-bench, SWE-rebench, SWE-smith or SWE-Factory into a base task, and a
// repository to run it in.

import { Type, type Static } from '@sinclair/typebox';
import { formatPatch, parsePatch, reversePatch } from 'diff';
import { checkName } from '../dataset/dataset.js';
import { Optional, Strings, Text } from '../dataset/schemas/building-blocks.js';
import { baseTaskSchema, Tests, type BaseTask } from '../dataset/schemas/repo.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { isFields, type Fields } from '../platform/json-lines.js';
import { shellQuote } from '../sandbox/commands.js';
import { listPatchedPaths } from './base-tasks.js';

const { commit, instruction, patch, test_patch } = baseTaskSchema.properties;

const ImageName = Type.String({ pattern: '^\\w[\\w./:@-]*$', description: "An image's name." });
const Commands = Type.Union([Type.String(), Strings()], { description: 'Shell commands.' });

/** SWE-rebench says in each row how its project is installed and tested. */
const installConfigSchema = Type.Object(
  Optional({
    python: Type.String({ pattern: '^\\d+(\\.\\d+)*$', description: 'A version of Python.' }),
    pre_install: Commands,
    install: Commands,
    reqs_path: Strings(),
    pip_packages: Strings(),
    eval_commands: Commands,
    test_cmd: Commands,
    log_parser: Type.String(),
  }),
);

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
  ...Optional({
    image: ImageName,
    docker_image: ImageName,
    image_name: ImageName,
    install_config: installConfigSchema,
    language: Type.String(),
    log_parser: Type.String(),
    eval_type: Type.String(),
  }),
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
  const dropEmpty = (row: Fields): Fields =>
    Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null && value !== ''));
  const instance = dropEmpty(fields);
  if (isFields(instance.install_config))
    instance.install_config = dropEmpty(instance.install_config);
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
  const needed = isSweSmith(instance) ? ['image_name'] : ['base_commit', 'test_patch'];
  const schema = { ...instanceSchema, required: [...instanceSchema.required, ...needed] };
  const problems = findSchemaProblems(schema, instance);
  if (problems.length) throw new InputError(...problems.slice(0, 3));
  return instance as Instance;
}

/** SWE-smith keeps a copy of each project under its own account, and names its images alike. */
const isSweSmith = ({ repo, image_name }: Fields): boolean =>
  [repo, image_name].some((name) => typeof name === 'string' && /\bswesmith[./]/.test(name));

/** The second SWE-rebench covers many languages. Its commands are whole, and its code is not in /testbed. */
const isRebenchV2 = ({ install_config, language, image_name }: Instance): boolean =>
  !!install_config && (language !== undefined || /\bswerebenchv2\//.test(image_name ?? ''));

const toLines = (commands: string | string[] = []): string[] => [commands].flat();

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
  const givenPatch = normalisePatch(instance.patch);
  const testPatch = instance.test_patch && normalisePatch(instance.test_patch);
  // Listing a patch's paths refuses the unsafe ones, so it is done for both patches.
  const paths = listPatchedPaths('patch', givenPatch);
  const testPaths = listPatchedPaths('test_patch', testPatch ?? '');
  const reportsExitCode = eval_script?.includes('OMNIGRIL_EXIT_CODE');
  if (!reportsExitCode && !failToPass.length) {
    throw new InputError({
      message: 'nothing tells whether the task is done',
      hint: 'It needs FAIL_TO_PASS, or an eval_script that prints OMNIGRIL_EXIT_CODE.',
    });
  }
  const testNames = [...failToPass, ...passToPass];
  const script =
    eval_script ??
    buildConfiguredScript(instance, testNames, testPaths) ??
    buildTestScript(instance.repo, testNames, testPatch ? testPaths : paths);
  if (!reportsExitCode) refuseUngradable(instance, script.replace(instance.test_patch ?? '', ''));
  const task = {
    instruction: toLf(instance.problem_statement).trim(),
    eval_script: toLf(script),
    fail_to_pass: failToPass,
    pass_to_pass: passToPass,
  };
  if (isSweSmith(instance)) {
    // Its image holds the sound code with all its tests, and its patch adds the fault.
    const patch = parsePatch(givenPatch).map((file) => formatPatch(reversePatch(file)));
    return {
      format: 1,
      from: 'swe-smith',
      ...task,
      setup_patch: givenPatch,
      patch: patch.join(''),
    };
  }
  const family = instance.install_config ? 'swe-rebench' : 'swe-bench';
  const from = reportsExitCode ? 'swe-factory' : family;
  const commit = instance.base_commit;
  return { format: 1, from, commit, ...task, patch: givenPatch, test_patch: testPatch };
}

/** The runners from which the oracle gets a report, as a log parser or a command names them. */
const reportingRunners =
  /pytest|tox|unittest|django|sympy|go[ _]?test|cargo|jest|vitest|mocha|\b(node|np[mx]|pnpm|yarn)\b|PARANOIA_REPORT/;

/** The oracle reads no logs. It needs the runner's own word that each listed test has passed. */
function refuseUngradable(
  { eval_type, log_parser, install_config }: Instance,
  script: string,
): void {
  const hint =
    'Add an eval_script that writes "PASSED name" to $PARANOIA_REPORT for each test, and leave that field out.';
  if (eval_type === 'fail_only') {
    const message = 'its eval_type is fail_only, so a test that never ran would count as passed';
    throw new InputError({ message, hint });
  }
  const parser = log_parser ?? install_config?.log_parser;
  if (parser === undefined || reportingRunners.test(`${parser} ${script}`)) return;
  const message = `its log_parser ${parser} is for a test runner whose results the oracle cannot read`;
  throw new InputError({ message, hint });
}

/** The first SWE-rebench gives a command, which its harness follows with the test files. */
function buildConfiguredScript(instance: Instance, testNames: string[], testPaths: string[]) {
  const { test_cmd, eval_commands } = instance.install_config ?? {};
  if (!test_cmd?.length) return undefined;
  const named = extractAll(testNames, pytestFile);
  const files = named.length ? named : testPaths.filter((path) => path.endsWith('.py'));
  const commands = [...toLines(eval_commands), ...toLines(test_cmd)].join('\n').trimEnd();
  return formatCommand(commands, isRebenchV2(instance) ? [] : files);
}

const pytestFile = /^(.+?\.(?:py|rst|txt|md))::/;

/** The first group of the pattern, from each of the texts that match it. */
const extractAll = (texts: string[], pattern: RegExp): string[] =>
  texts.flatMap((text) => pattern.exec(text)?.[1] ?? []);

function formatCommand(command: string, targets: string[]): string {
  const words = [...new Set(targets)].map((target) => shellQuote(target.replace(/^-/, './-')));
  return `${[command, ...words].join(' ')}\n`;
}

/** For an instance without an eval_script, the names of its tests tell which runner to use. */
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
  const files = extractAll(testNames, pytestFile);
  if (files.length)
    return formatCommand('python -m pytest -rA --tb=short -p no:cacheprovider', files);
  const classes = extractAll(testNames, /^\w+ \(([\w.]+)\)$/);
  if (classes.length) return formatCommand('python -m unittest -v', classes);
  if (testPaths.some((path) => path.endsWith('.go'))) return 'go test ./...\n';
  throw new InputError({
    message: 'the names in FAIL_TO_PASS do not tell how to run the tests',
    hint: 'Add an eval_script that runs them.',
  });
}

/** SWE-bench's images activate their environment in root's .bashrc, which no sandbox reads. */
const condaEnv = { PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:$PATH' };

/** Many of SWE-rebench's images have conda in another place. */
const rebenchEnv = { PATH: `/opt/conda/envs/testbed/bin:${condaEnv.PATH}` };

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

/** The projects of SWE-bench's test split, for whose instances it has published an image each. */
const sweBenchProjects =
  /^(astropy\/astropy|django\/django|matplotlib\/matplotlib|mwaskom\/seaborn|pallets\/flask|psf\/requests|pydata\/xarray|pylint-dev\/pylint|pytest-dev\/pytest|scikit-learn\/scikit-learn|sphinx-doc\/sphinx|sympy\/sympy)$/;

/** Returns the image that a row names. Only SWE-bench's own older rows have one and do not name it. */
function findImageName(instance: Instance, { from }: BaseTask): string | undefined {
  const named = instance.image ?? instance.docker_image ?? instance.image_name;
  if (named !== undefined || from !== 'swe-bench') return named;
  const id = instance.instance_id.toLowerCase().replaceAll('__', '_1776_');
  return sweBenchProjects.test(instance.repo)
    ? `swebench/sweb.eval.x86_64.${id}:latest`
    : undefined;
}

/** Without an image, a SWE-rebench row still tells how to build one. */
function buildInstallRecipe({ install_config: config }: Instance) {
  if (!config?.python) return undefined;
  const packages = [
    ...(config.reqs_path ?? []).flatMap((path) => ['-r', path]),
    ...(config.pip_packages ?? []),
  ];
  const setup = [
    'python3 -m venv "$HOME/venv"',
    ['python -m pip install pytest', ...packages.map(shellQuote)].join(' '),
    ...toLines(config.install),
  ];
  const steps = toLines(config.pre_install).map(
    (step) => `RUN ${JSON.stringify(['bash', '-c', step])}\n`,
  );
  return {
    dockerfile: `FROM python:${config.python}\nWORKDIR /workspace\n${steps.join('')}`,
    fields: { setup: `${setup.join('\n')}\n`, env: { PATH: '$HOME/venv/bin:$PATH' } },
  };
}

function buildRepoFiles(instance: Instance, task: BaseTask): Entry[] {
  const toRepoYaml = (fields: Edits) => fileEntry('repo.yaml', editYaml('', fields));
  const inImage = { image_path: '/testbed' };
  const inGit = { git: `https://github.com/${instance.repo}.git`, commit: instance.base_commit };
  // The Dockerfile has a folder of its own, so that the base task is not in the build's context.
  const image = { dockerfile: 'image/Dockerfile' };
  if (instance.dockerfile !== undefined) {
    const dockerfile = toLf(instance.dockerfile);
    const clonesCode =
      /\bgit\s+(clone|fetch)\b/.test(dockerfile) && dockerfile.includes('/testbed');
    return [
      toRepoYaml({ source: clonesCode ? inImage : inGit, image, env: guessEnv(dockerfile) }),
      fileEntry(image.dockerfile, clonesCode ? dockerfile : dockerfile + linkTestbed),
    ];
  }
  const name = findImageName(instance, task);
  if (name !== undefined) {
    const env = instance.install_config ? rebenchEnv : condaEnv;
    if (!isRebenchV2(instance)) return [toRepoYaml({ source: inImage, image: { name }, env })];
    const source = { image_path: instance.repo.slice(instance.repo.indexOf('/')) };
    return [toRepoYaml({ source, image: { name } })];
  }
  const recipe = buildInstallRecipe(instance);
  if (!recipe) return [toRepoYaml({ source: inGit })];
  return [
    toRepoYaml({ source: inGit, image, ...recipe.fields }),
    fileEntry(image.dockerfile, recipe.dockerfile),
  ];
}
