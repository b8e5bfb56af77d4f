// The recipe for JavaScript and TypeScript. It installs with the project's own package manager and
// lock file where it can, and calls the test runner itself instead of `npm test`.
import { Type, type Static } from '@sinclair/typebox';
import type { Project } from '../../code/project.js';
import { holdsTests } from '../../code/test-runners/files.js';
import { readTestRuns } from '../../code/test-runners/read.js';
import type { TestRun } from '../../code/test-runners/run.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { union } from '../../platform/collections.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import { joinLines, quoteWord } from '../../platform/text.js';
import { listCiJobs, readFile, type Language, type Locker } from './language.js';

interface NodePlan {
  /** The command that installs from the project's lock file. Without one, npm uses repo.lock. */
  frozenInstall?: string;
  npmFlags: string[];
  /** The devDependencies that npm is not to install. */
  leftOut: string[];
  /** A test runner with the range to install instead of the project's, as in `ava=<7`. */
  olderRunner?: string;
  runsInstallScripts: boolean;
  /** Whether the tests load what `npm run build` makes. */
  builds: boolean;
  /** The commands that may run the tests, with the one to use first. */
  tests: string[];
}

const stringMap = Type.Optional(Type.Record(Type.String(), Type.String()));
const packageJsonSchema = Type.Object({
  scripts: stringMap,
  dependencies: stringMap,
  devDependencies: stringMap,
  optionalDependencies: stringMap,
  packageManager: Type.Optional(Type.String()),
  workspaces: Type.Optional(Type.Unknown()),
});

function readManifest(project: Project) {
  const file = 'package.json';
  const hint = 'Mend it, or use `--recipe none`.';
  let value: unknown;
  try {
    value = JSON.parse(readFile(project, file) || '{}');
  } catch (error) {
    throw new InputError({ file, message: `not valid JSON: ${errorMessage(error)}`, hint });
  }
  const [problem] = findSchemaProblems(packageJsonSchema, value);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return { scripts: {}, devDependencies: {}, ...(value as Static<typeof packageJsonSchema>) };
}

/** Linters, tests of types, coverage, documentation, releasing, benchmarks and browsers. */
const toolsBesideTests =
  /lint|prettier|^(xo|(neo|semi|ts-)?standard|snazzy|jshint|jscs|tsd|tstyche|knip|husky|np|release-it|auto-changelog|standard-version|safe-publish-latest|in-publish|npmignore|evalmd|editorconfig-checker|nyc|c8|istanbul|coveralls|codecov|size-limit|benchmark|tinybench|beautify-benchmark|jsdoc|documentation|vitepress|airtap|zuul|@fastify\/pre-commit|pre-commit)$|^(@(biomejs|arethetypeswrong|changesets|size-limit|playwright)\/|@vitest\/(coverage|browser|ui)|@?semantic-release|typedoc|karma|puppeteer|playwright|gulp-format-md)/;

function chooseFrozenInstall(project: Project): string | undefined {
  const has = (path: string) => project.texts.has(path);
  const [, manager, version] =
    /^(\w+)@(\d+\.\d+\.\d+)/.exec(readManifest(project).packageManager ?? '') ?? [];
  const hasNpmLock = has('package-lock.json') || has('npm-shrinkwrap.json');
  if (has('pnpm-lock.yaml') && (manager === 'pnpm' || !hasNpmLock)) {
    const format = /^lockfileVersion: '?(\d)/m.exec(readFile(project, 'pnpm-lock.yaml'))?.[1] ?? '';
    const wanted = manager === 'pnpm' ? version : { 5: '7', 6: '8' }[format];
    return `npx --yes pnpm@${wanted ?? '10'} install --frozen-lockfile`;
  }
  if (has('yarn.lock') && (manager === 'yarn' || !hasNpmLock)) {
    if (!readFile(project, 'yarn.lock').includes('__metadata:'))
      return 'npx --yes yarn@1 install --frozen-lockfile --ignore-engines';
    const wanted = manager === 'yarn' ? version : undefined;
    return `YARN_NODE_LINKER=node-modules npx --yes -p @yarnpkg/cli-dist@${wanted ?? '4'} yarn install --immutable`;
  }
  return hasNpmLock ? 'npm ci' : undefined;
}

/** Options that measure coverage, watch, check types or stop at the first failure. */
const optionBesideTests =
  /^(--(experimental-test-coverage|(test-|check-)?coverage.*|cov|100|watch.*|typecheck.*|bail|ui)|-b)$/;

/** Writes a runner's call as a command that only runs tests. */
function formatRun({ argv }: TestRun, project: Project): string {
  const { scripts, devDependencies } = readManifest(project);
  const [program = '', ...rest] = argv;
  const script =
    Object.values(scripts).find((text) => argv.every((word) => text.includes(word))) ?? '';
  const words = rest
    .filter(
      (word) =>
        !optionBesideTests.test(word) && !(program === 'vitest' && /^(run|watch|dev)$/.test(word)),
    )
    // A glob stays unquoted if the project leaves it to the shell, or if Node 20 would not expand it.
    .map((word) =>
      /^[\w./*{},-]+$/.test(word) && (program === 'node' || script.split(' ').includes(word))
        ? word
        : quoteWord(word),
    );
  const settings = project.paths
    .filter((path) => /^(package\.json|(jest|vite(st)?)\.config\.\w+)$/.test(path))
    .map((path) => readFile(project, path))
    .join();
  if (program === 'vitest')
    words.unshift(
      'run',
      ...(/coverage:[^}]*enabled: true/.test(settings) ? ['--coverage.enabled=false'] : []),
    );
  if (program === 'jest' && /collectCoverage"?: true/.test(settings))
    words.unshift('--coverage=false');
  if (program === 'tap') {
    const isNew = Number(/\d+/.exec(devDependencies.tap ?? '')?.[0]) >= 18;
    words.unshift(isNew ? '--disable-coverage --allow-empty-coverage' : '--no-coverage');
  }
  const variables = script.match(/(?<=^| )[A-Z_]+=('[^']*'|"[^"$`]*"|[\w./:=-]+)(?= )/g) ?? [];
  // A file of tape's tests also runs by itself, but only the runner reports their names.
  const isTape = program === 'node' && 'tape' in devDependencies && rest.every(holdsTests);
  const globstar = program === 'node' && rest.join().includes('**') ? ['shopt -s globstar;'] : [];
  return [...globstar, ...variables, isTape ? 'tape' : program, ...words].join(' ');
}

function listTestCommands(project: Project): string[] {
  const { scripts, devDependencies } = readManifest(project);
  const others = Object.keys(scripts).filter(
    (name) => /test|unit|spec/.test(name) && !/browser|e2e|bench|watch|^p(re|ost)/.test(name),
  );
  const runners = ['vitest', 'jest', 'mocha', 'ava', 'tap'].filter(
    (name) => name in devDependencies,
  );
  const commands = [
    'npm test',
    ...listCiJobs(project),
    ...others.map((name) => `npm run ${quoteWord(name)}`),
    ...runners,
  ]
    .map((script) =>
      readTestRuns(script, project).runs.filter(
        ({ runner, argv }) =>
          /^(node|tsx|ts-node|jest|vitest|mocha|ava|tap)$/.test(runner) &&
          !/^(bun|deno)|\$|--browser/.test(argv.join()),
      ),
    )
    .flatMap((runs) => runs.sort((a, b) => (b.files?.length ?? 0) - (a.files?.length ?? 0)))
    .map((run) => formatRun(run, project));
  const script = scripts.test?.includes('no test specified') ? undefined : scripts.test?.trim();
  // A script that calls no package manager is run directly, so that npm is not required.
  const whole =
    script && /\b(np[mx]|yarn|pnpm)\b/.test(script) ? 'npm test --ignore-scripts' : script;
  return union(commands.slice(0, 3), [whole ?? 'node --test']);
}

const listTestFiles = ({ paths }: Project) =>
  paths.filter((path) => !/\.py$|bench/.test(path) && holdsTests(path));
const addFlag = (flag: string) => (plan: NodePlan) => ({ npmFlags: union(plan.npmFlags, [flag]) });
const mayBuild = (project: Project) =>
  'build' in readManifest(project).scripts && listTestFiles(project).length > 0;

export const node: Language<NodePlan> = {
  learn(project) {
    const { scripts, devDependencies } = readManifest(project);
    const testsText = listTestFiles(project)
      .map((path) => readFile(project, path))
      .join('\n');
    const isImported = (name: string) =>
      [`'${name}'`, `"${name}"`].some((quoted) => testsText.includes(quoted));
    const loadsOutput = /(from |require\()['"](\.\.?\/)+(dist|build|distribution)\b/.test(
      testsText,
    );
    return {
      frozenInstall: chooseFrozenInstall(project),
      npmFlags: [],
      leftOut: Object.keys(devDependencies).filter(
        (name) => toolsBesideTests.test(name) && /^[@\w/-]+$/.test(name) && !isImported(name),
      ),
      runsInstallScripts: false,
      builds: 'build' in scripts && loadsOutput,
      tests: listTestCommands(project),
    };
  },

  write(
    { frozenInstall, npmFlags, leftOut, olderRunner, runsInstallScripts, builds, tests },
    project,
  ) {
    const { dependencies, devDependencies, optionalDependencies, workspaces } =
      readManifest(project);
    // The tests build again, so that they see an agent's edits.
    const test = `${builds ? 'npm run build && ' : ''}${tests[0] ?? ''}`;
    const packages = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
    if (!workspaces && packages.every((name) => leftOut.includes(name)) && !test.includes('npm '))
      return { edits: { test } };

    const flags = [
      '--no-audit --no-fund',
      ...(runsInstallScripts ? [] : ['--ignore-scripts']),
      ...npmFlags,
    ].join(' ');
    const lockFile = project.texts.has('npm-shrinkwrap.json')
      ? 'npm-shrinkwrap.json'
      : 'package-lock.json';
    const withNpm = [
      ...(olderRunner ? [`npm pkg set 'devDependencies.${olderRunner}'`] : []),
      ...(leftOut.length
        ? [`npm pkg delete ${leftOut.map((name) => `devDependencies.${name}`).join(' ')}`]
        : []),
      ...(frozenInstall
        ? [`npm ci ${flags}`]
        : [
            `[ ! -s "$PARANOIA_LOCK" ] || cp "$PARANOIA_LOCK" ${lockFile}`,
            `npm install --package-lock ${flags}`,
            `mv ${lockFile} "$HOME/.installed.json"`,
          ]),
      ...(leftOut.length || !frozenInstall ? ['git checkout -q -- .'] : []),
    ];
    const setup = joinLines([
      'export npm_config_cache="$PARANOIA_DOWNLOADS"',
      ...(frozenInstall && frozenInstall !== 'npm ci' ? [frozenInstall] : withNpm),
      ...(builds ? ['npm run build'] : []),
    ]);
    const env = {
      'env.PATH': '$WORKSPACE/node_modules/.bin:$PATH',
      'env.npm_config_update_notifier': 'false',
    };
    return { edits: { requires: ['node', 'npm'], setup, ...env, test } };
  },

  // prettier-ignore
  repairs: [
    { reason: 'ignoring a conflict between peers', sign: /ERESOLVE/, stage: 'setup', change: addFlag('--legacy-peer-deps') },
    { reason: 'ignoring the versions of Node that are asked for', sign: /(error|ERR!) code EBAD(DEV)?ENGINE/, stage: 'setup', change: addFlag('--force') },
    { reason: 'installing a tool that was left out', sign: /Cannot find (?:module|package) ['"]([^'"]+)|(\S+): (?:command )?not found/,
      change: ({ leftOut }, names) => ({ leftOut: leftOut.filter((name) => !names.some((each) => `${each}/`.startsWith(`${name}/`))) }) },
    { reason: 'using the build output that the source ships', sign: /^> .* build$/, stage: 'setup', change: () => ({ builds: false }) },
    { reason: "installing with npm, without the project's lock file", stage: 'setup', change: () => ({ frozenInstall: undefined }) },
    { reason: 'leaving out packages that the registry lacks', sign: /EUNSUPPORTEDPROTOCOL|git error|ls-remote|(?:found for|404 +[^'\n]*') ?(@?[\w./-]+)@/, stage: 'setup',
      change: ({ leftOut }, names, project) => ({ leftOut: union(leftOut, Object.entries(readManifest(project).devDependencies)
        .filter(([name, range]) => /^[@\w/-]+$/.test(name) && (names.includes(name) || /^(?!npm:).*[:/]/.test(range))).map(([name]) => name)) }) },
    { reason: 'ignoring peers', stage: 'setup', change: addFlag('--legacy-peer-deps') },
    { reason: 'running install scripts', sign: /bindings file|\.node['"]|postinstall|failed to install|installed correctly/, stage: 'tests',
      change: () => ({ runsInstallScripts: true }) },
    { reason: 'building the project first', sign: /Cannot find module ['"][./]|Failed to resolve entry|valid "main" entry/, stage: 'tests',
      change: (_, __, project) => (mayBuild(project) ? { builds: true } : undefined) },
    { reason: 'using an older test runner, which this Node can run', stage: 'tests',
      sign: /node_modules[^]{0,400}(is not a function|does not provide an export named|ERR_UNKNOWN_BUILTIN_MODULE)|requires Node/,
      change: ({ tests: [test = ''] }, _, project) => {
        const [runner = ''] = /\b(ava|jest|mocha|vitest)\b/.exec(test) ?? [];
        const major = /[1-9]\d*/.exec(readManifest(project).devDependencies[runner] ?? '')?.[0];
        return major ? { olderRunner: `${runner}=<${major}`, frozenInstall: undefined } : undefined;
      } },
    { reason: 'trying another test command', stage: 'tests',
      change: ({ tests }, _, project) => (tests.length > 1 && listTestFiles(project).length ? { tests: tests.slice(1) } : undefined) },
  ],
};

type LockedPackage = Partial<
  Record<'dependencies' | 'devDependencies' | 'optionalDependencies', Record<string, string>>
>;

/** A package's address names the registry that served it, and npm finds the package without it. */
export const npmLocker: Locker = {
  setup: /\$PARANOIA_LOCK[^]*\$HOME\/\.installed\.json/,
  command: 'cat "$HOME/.installed.json"',
  clean: (output) => {
    const lock = JSON.parse(output) as { packages?: Record<string, LockedPackage> };
    // A package that is asked for by its URL comes from no registry, and needs that URL.
    const requested = Object.values(lock.packages ?? {}).flatMap((each) =>
      Object.values({
        ...each.dependencies,
        ...each.devDependencies,
        ...each.optionalDependencies,
      }),
    );
    const isAddress = (key: string, value: unknown) =>
      key === 'resolved' &&
      typeof value === 'string' &&
      /^https?:/.test(value) &&
      !requested.includes(value);
    return `${JSON.stringify(lock, (key, value: unknown) => (isAddress(key, value) ? undefined : value), 2)}\n`;
  },
};
