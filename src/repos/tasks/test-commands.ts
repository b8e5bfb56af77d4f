// Lists a project's test files, and words the command that runs one of them.
import { posix } from 'node:path';
import type { Project } from '../../code/project.js';
import { holdsTests } from '../../code/test-runners/files.js';
import { listDeclaredTests } from '../../code/test-suite.js';
import { isTest } from '../../dataset/path-kinds.js';
import { parseFields } from '../../platform/json-lines.js';
import { quoteWord } from '../../platform/text.js';

export type Family = 'python' | 'go' | 'javascript';

export function findFamily(path: string): Family | undefined {
  if (/\.[cm]?[jt]sx?$/.test(path)) return 'javascript';
  if (path.endsWith('.py')) return 'python';
  return path.endsWith('.go') ? 'go' : undefined;
}

export const listTestFiles = ({ texts, tracked }: Project): string[] =>
  [...texts]
    .filter(([path]) => tracked.has(path) && isTest(path) && holdsTests(path))
    .filter(([path, text]) => listDeclaredTests(path, text).some(({ name }) => name !== path))
    .map(([path]) => path)
    .sort();

/**
 * Finds a test file that does not bear on a change. There is none where the tests that do are
 * most of the suite. Go runs tests by package, so there the whole package bears on the change.
 */
export function findDistantTestFile(
  { texts }: Project,
  testFiles: string[],
  testFile: string,
  name?: string,
): string | undefined {
  const distant = testFiles.filter(
    (path) =>
      (path.endsWith('.go')
        ? posix.dirname(path) !== posix.dirname(testFile)
        : path !== testFile) && !(name && texts.get(path)?.includes(`${name}(`)),
  );
  return distant.length >= Math.max(2, testFiles.length / 2) ? distant.at(-1) : undefined;
}

/** Each runner, with what follows its name in a command for one file. */
const javascriptRunners = { vitest: ' run', jest: '', mocha: '', ava: ' --tap', tape: '', tap: '' };

/** The options of a project's own test command without which a single file would not load. */
const loadingOptions =
  /(?<= )(--(require|import|loader|ui|config)|-r)[ =][^\s&|;]+|--experimental-(strip-types|vm-modules)/g;

export function formatTestCommand(
  { texts }: Project,
  suiteCommand: string,
  path: string,
  text = texts.get(path) ?? '',
): string {
  const file = quoteWord(path);
  if (path.endsWith('.py')) {
    const python = /\bpython3?\b/.exec(suiteCommand)?.[0] ?? 'python';
    const isUnittest = suiteCommand.includes('unittest') && text.includes('unittest');
    if (!isUnittest) return `${python} -m pytest ${file}`;
    // With a start folder, the tests can import their neighbours as top-level modules.
    const start = /\bdiscover .*(-s [\w./-]+)/.exec(suiteCommand)?.[0];
    if (!start) return `${python} -m unittest ${file}`;
    return `${python} -m unittest ${start} -p ${quoteWord(posix.basename(path))}`;
  }
  if (path.endsWith('.go')) {
    const names: string[] = text.match(/(?<=^func )(Test(?!Main\()|Example)\w*(?=\()/gm) ?? [];
    const stems = names.filter((name) => !names.some((to) => to !== name && name.startsWith(to)));
    const folder = quoteWord(`./${posix.dirname(path)}`.replace(/\/\.$/, ''));
    return `go test -run ${quoteWord(stems.join('|'))} ${folder}`;
  }
  const manifest = parseFields(texts.get('package.json') ?? '') ?? {};
  const scripts = [suiteCommand, ...Object.values(manifest.scripts ?? {}).map(String)];
  const findOptions = (program: RegExp) =>
    (scripts.find((script) => program.test(script))?.match(loadingOptions) ?? [])
      .map((option) => ` ${option}`)
      .join('');
  const installed = JSON.stringify([manifest.devDependencies, manifest.dependencies]);
  const runners = Object.entries(javascriptRunners);
  const runner =
    runners.find(([name]) => new RegExp(`(from |require\\()['"]${name}['"]`).test(text)) ??
    runners.find(([name]) => installed.includes(`"${name}"`));
  if (!runner || text.includes('node:test'))
    return `node${findOptions(/\bnode .*--test\b/)} --test ${file}`;
  const [name, words] = runner;
  return `node_modules/.bin/${name}${words}${findOptions(new RegExp(`\\b_?${name} `))} ${file}`;
}
