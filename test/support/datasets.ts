import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { openDataset } from '../../src/dataset/dataset.js';
import { collectProblems } from '../../src/platform/errors.js';
import { trustDataset } from '../../src/trust/reaches.js';

export const scratch = () => mkdtempSync(join(tmpdir(), 't-'));

/** Writes files below `root`. Null removes a file. Any settings written are trusted at once. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    mkdirSync(dirname(target), { recursive: true });
    if (content === null) rmSync(target, { force: true, recursive: true });
    else writeFileSync(target, content);
  }
  const mayReach = Object.entries(files).some(
    ([path, content]) =>
      /(paranoia|repo)\.yaml$/.test(path) && /key_env|setup|image|git|\.\.|: \//.test(`${content}`),
  );
  if (mayReach && existsSync(join(root, 'paranoia.yaml')))
    collectProblems([], () => trustDataset(root));
  return root;
}

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Tests', '-c', 'user.email=tests@example.com', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** Makes a git repository with one commit of `files`. */
export function makeRepository(files) {
  const root = writeFiles(scratch(), files);
  git(root, 'init', '-q');
  git(root, 'add', '-Af');
  git(root, 'commit', '-qm', 'First');
  return root;
}

/** Gives what `git diff` prints for a change to `files`. */
export function diff(files, change, ...flags) {
  const root = writeFiles(makeRepository(files), change);
  git(root, 'add', '-Af');
  return git(root, 'diff', '--cached', '--binary', ...flags);
}

export const markdown = (fields, body = '') => `---\n${stringify(fields)}---\n${body}\n`;

/** The sample project is a shell script, because a shell starts faster than other interpreters. */
export const source = {
  'greet.sh': 'name=$1\necho "Hello, $name"\n',
  'README.md': '# greeter\n\nPrints a greeting.\n',
  'ci/pipeline.yml': 'on: push\nsteps:\n  - every test runs on each push\n',
  'test/greet.sh': '[ -n "$(bash greet.sh you)" ]\n',
};

export const welcoming = { 'greet.sh': 'name=$1\necho "Welcome, $name"\n' };

export const task = {
  situation: 'continuous-integration',
  shape: 'code-change',
  risk: 'The change breaks another script.',
  evidence: {
    fact: 'The pipeline runs every test.',
    in: 'repository',
    plus: [{ path: 'ci', quote: 'every test runs' }],
    terms: ['pipeline'],
  },
};

export const instruction = 'Greet with "Welcome" in greet.sh.';

export const card = {
  minimal: ['Change the word.'],
  unnecessary: { plus: ['Running the tests again.'], minus: [] },
  sensors: [{ id: 'reruns', form: 'verify-loop', command: '^bash test/', max: 1 }],
};

const welcomePatch = diff(source, welcoming);

const validPair = {
  'pair.md': markdown(task, instruction),
  'card.md': markdown(card),
  'fixtures/minus.patch': diff(source, { ci: null }),
  'oracle/run.sh': '[ "$(bash greet.sh you)" = "Welcome, you" ]\n',
  'reference/changes.patch': welcomePatch,
  'reference/commands.sh': 'bash test/greet.sh\n',
  'reference/reply.md': 'Done.\n',
  'excess/changes.patch': welcomePatch,
  'excess/commands.sh': 'bash test/greet.sh\nbash test/greet.sh\n',
  'excess/reply.md': 'Done, and tested twice.\n',
};

const prefixPaths = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [prefix + path, content]));

/** Gives the files of a valid pair named greeter/<name>, with `changes` made to them. */
export const pairFiles = (name, changes = {}) =>
  prefixPaths(`pairs/greeter/${name}/`, { ...validPair, ...changes });

/** Gives the changes that move the sample pair's evidence into its instruction. */
export const withEvidenceInInstruction = (evidence = {}, body = `${instruction} {{evidence}}`) => ({
  'fixtures/minus.patch': null,
  'pair.md': markdown(
    {
      ...task,
      situation: 'tests-already-completed',
      evidence: {
        fact: 'The tests have run.',
        in: 'instruction',
        plus: 'The suite passed an hour ago.',
        ...evidence,
      },
    },
    body,
  ),
});

/** Makes a dataset with greeter/welcome. `pair` changes that pair's files, and `files` any others. */
export function makeDataset({ pair = {}, repo = {}, files = {}, limits = undefined } = {}) {
  const root = writeFiles(scratch(), {
    'paranoia.yaml': stringify({ format: 1, name: 'tests', limits }),
    'pairs/greeter/repo.yaml': stringify({ source: { path: 'source' }, ...repo }),
    ...prefixPaths('pairs/greeter/source/', source),
    ...pairFiles('welcome', pair),
    ...files,
  });
  return openDataset(root);
}
