// A code change is graded by hidden tests. This file lists the commands that might run them, and
// makes a test for the author to fill in when neither the reference nor the project has one.

import { posix } from 'node:path';
import type { Project } from '../code/project.js';
import { findLanguage } from '../code/syntax.js';
import { holdsTests } from '../code/test-runners/files.js';
import type { Draft } from '../dataset/draft.js';
import { union } from '../platform/collections.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { quoteWord } from '../platform/text.js';

const unwritten = 'This hidden test is not written yet.';

/** The author's own hidden tests have names such as test_hidden.py, hidden_test.go or hidden.test.js. */
export const ownTestName = String.raw`(test_hidden|hidden[._](test|spec))\.\w+$`;

const hasOwnName = ({ path }: Entry) => new RegExp(`^tests/(.*/)?${ownTestName}`).test(path);

/** Whether a file of oracle/ is a hidden test that the author wrote, which is never replaced. */
export const isOwnTest = (file: Entry): boolean =>
  hasOwnName(file) && !file.content.includes(unwritten);

/** The path in the dataset of a hidden test that the author has still to fill in. */
export function findUnwrittenTest({ path, oracle }: Draft): string | undefined {
  const stub = oracle.find((file) => hasOwnName(file) && !isOwnTest(file));
  return stub && `${path}/oracle/${stub.path}`;
}

/** Matches a command that does nothing but start a test runner. */
const startsTests =
  /^(\w+=\S* )*((\S*\/)?(python[\d.]*|node|npx|npm|pnpm|yarn|make|go|cargo|(ba)?sh|uv|poetry) (\S+ )*)?\S*(test|spec|jest|mocha|tox|check)[^\n]*$/;

function findFamily(path: string) {
  if (/\.[cm]?[jt]sx?$/.test(path)) return 'javascript';
  return findLanguage(path);
}

const findJavascriptRunner = ({ texts }: Project) =>
  ['vitest', 'jest', 'mocha'].find((name) => texts.get('package.json')?.includes(`"${name}"`));

/** Lists ways to run these test files, the likeliest first. Without files, they run all the tests. */
function listRunners(family: string | undefined, files: Entry[], project: Project): string[] {
  const { paths, texts } = project;
  const names = files.map(({ path }) => quoteWord(path));
  const run = (...commands: string[]) => commands.map((command) => [command, ...names].join(' '));
  if (family === 'python') {
    const mentionsPytest = (text = '') => /^(import|from) pytest|^def test|^\[.*pytest/m.test(text);
    const usesPytest =
      files.some(({ content }) => mentionsPytest(content.toString())) ||
      paths.some(
        (path) => /test|^(pyproject|setup|tox)\./.test(path) && mentionsPytest(texts.get(path)),
      );
    const env = paths.some((path) => /^src\/.*\.py$/.test(path))
      ? 'PYTHONPATH=src:$PYTHONPATH '
      : '';
    const runners = run(`${env}python3 -m pytest`, `${env}python3 -m unittest`);
    return usesPytest ? runners : runners.toReversed();
  }
  if (family === 'go') {
    const toFolder = ({ path }: Entry) => `./${posix.dirname(path)}`.replace(/^\.\/\.$/, '.');
    const folders = union(files.map(toFolder)).map(quoteWord).join(' ') || './...';
    // Go runs whole packages, in which an older test may contradict the task.
    const tests = files.flatMap(
      ({ content }) => content.toString().match(/(?<=^func )Test\w*/gm) ?? [],
    );
    const byName = tests.length ? [`go test -run '^(${union(tests).join('|')})$' ${folders}`] : [];
    return [`go test ${folders}`, ...byName];
  }
  if (family === 'javascript') {
    if (files.some(({ content }) => content.includes('node:test'))) return run('node --test');
    const runner = findJavascriptRunner(project);
    const direct = runner
      ? run(`node_modules/.bin/${runner}${runner === 'vitest' ? ' run' : ''}`)
      : [names.map((name) => `node ${name}`).join('\n')];
    return [...direct, ...(texts.has('package.json') ? ['npm test'] : [])];
  }
  if (family === 'rust') return ['cargo test'];
  return family === 'bash' ? [names.map((name) => `bash ${name}`).join('\n')] : [];
}

/** Lists ways to run the files among the hidden ones that hold tests. */
export function listHiddenTestCommands(hidden: Entry[], project: Project): string[] {
  const files = hidden.filter(({ path }) => holdsTests(path) || findFamily(path) === 'bash');
  return union(files.map(({ path }) => findFamily(path))).flatMap((family) =>
    listRunners(
      family,
      files.filter(({ path }) => findFamily(path) === family),
      project,
    ),
  );
}

export const listTestCommands = (commands: string[]): string[] =>
  commands.filter((command) => startsTests.test(command));

/** Lists the usual way to run all the tests of a project in the language of `source`. */
export const listSuiteCommands = (source: string, project: Project): string[] =>
  listRunners(findFamily(source), [], project).filter(Boolean).slice(0, 1);

/** Makes a test of the file `source` that fails until the author has filled it in. */
export function makeUnwrittenTest(source: Entry, project: Project): Entry {
  const advice = `Call the code in ${JSON.stringify(source.path)} as its user would, and assert what the task changes.`;
  const family = findFamily(source.path);
  if (family === 'python') {
    const body = `    def test_task(self):\n        # ${advice}\n        self.fail("${unwritten}")\n`;
    return fileEntry(
      'test_hidden.py',
      `import unittest\n\n\nclass Hidden(unittest.TestCase):\n${body}`,
    );
  }
  if (family === 'go') {
    const head = /^package \w+/m.exec(source.content.toString())?.[0] ?? 'package main';
    const body = `func TestHidden(t *testing.T) {\n\t// ${advice}\n\tt.Fatal("${unwritten}")\n}\n`;
    const path = posix.join(posix.dirname(source.path), 'hidden_test.go');
    return fileEntry(path, `${head}\n\nimport "testing"\n\n${body}`);
  }
  if (family !== 'javascript') {
    return fileEntry('hidden_test.sh', `set -e\n# ${advice}\necho '${unwritten}'\nexit 1\n`);
  }
  const body = `it('does the task', async () => {\n  // ${advice}\n  throw new Error('${unwritten}');\n});\n`;
  const runner = findJavascriptRunner(project);
  if (!runner) return fileEntry('hidden.test.mjs', `import { it } from 'node:test';\n\n${body}`);
  // A runner's settings say where its tests lie and how they are named, so this one copies a neighbour.
  const neighbour = [...project.texts.keys()].find(
    (path) => holdsTests(path) && findFamily(path) === family,
  );
  const suffix =
    /\.(test|spec)\.\w+$/.exec(neighbour ?? '')?.[0] ??
    `.test${posix.extname(neighbour ?? source.path)}`;
  const path = posix.join(posix.dirname(neighbour ?? ''), `hidden${suffix}`);
  return fileEntry(path, runner === 'vitest' ? `import { it } from 'vitest';\n\n${body}` : body);
}
