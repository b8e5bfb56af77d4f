// Finds repair tasks by undoing, on the pinned revision, a small commit that changed source and tests.
import { existsSync, readFileSync } from 'node:fs';
import { applyPatch, structuredPatch } from 'diff';
import { privatePath } from '../../../dataset/dataset.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { tryGit } from '../../../platform/git.js';
import { fetchCommit } from '../../../sandbox/git-source.js';
import type { TaskContext } from '../context.js';
import type { RepoTask } from '../task.js';
import { listSourceFiles } from './calls.js';
import { makeFixTask, readBaseline, tryFault, type Baseline, type Fault } from './fix-task.js';
import type { TestNode } from './hide-tests.js';
import { isNear } from './planted.js';

const maxChangedLines = 20;
const maxFruitlessCommits = 4;

/** Finds a folder in which git knows the pinned commit. `repo add` notes where a checkout was. */
async function findHistory({ dataset, repo, options }: TaskContext) {
  const { source, spec, file, name } = repo;
  if (source.kind === 'git')
    return { cwd: await fetchCommit(source, file, options), head: source.commit };
  const note = privatePath(dataset, 'checkouts', name);
  const cwd = existsSync(note) && readFileSync(note, 'utf8');
  const head = /^[\da-f]+$/.exec(spec.origin?.commit ?? '')?.[0];
  return cwd && head && existsSync(cwd) ? { cwd, head } : undefined;
}

/** Lists the small commits that can still be undone, with those that call themselves fixes first. */
async function* listUndoneCommits(context: TaskContext, near: string[]) {
  const history = await findHistory(context);
  if (!history) return;
  const { project, testFiles, options } = context;
  const git = async (...args: string[]) =>
    (await tryGit(args, { cwd: history.cwd, isolated: true, signal: options.signal }))?.toString();
  const prefix = (await git('rev-parse', '--show-prefix'))?.trim() ?? '';
  const flags = [
    '-200',
    '--no-merges',
    '--no-renames',
    '--numstat',
    '--relative',
    '--format=%x00%H %s',
  ];
  const log = (await git('log', ...flags, history.head, '--')) ?? '';
  const sourceFiles = listSourceFiles(context);
  const commits = log.split('\0').flatMap((entry) => {
    const [, id, subject = ''] = /^(\w+) (.*)/.exec(entry) ?? [];
    const files = [...entry.matchAll(/^(\d+)\t(\d+)\t(.*)/gm)].map(
      ([, added, removed, path = '']) => ({
        path,
        size: Number(added) + Number(removed),
      }),
    );
    const sources = files.filter(({ path }) => sourceFiles.includes(path));
    const testFile = files.find(({ path }) => testFiles.includes(path))?.path;
    const isSmall =
      sources.length <= 2 && sources.reduce((sum, { size }) => sum + size, 0) <= maxChangedLines;
    const isWanted = sources.some(({ path }) => !near.length || isNear(near, path));
    return id && testFile && isSmall && isWanted ? { id, subject, sources, testFile } : [];
  });
  const isFix = ({ subject }: { subject: string }) =>
    Number(/fix|bug|handle|correct/i.test(subject));
  for (const commit of commits.sort((a, b) => isFix(b) - isFix(a))) {
    const fault: Fault = new Map();
    for (const { path } of commit.sources) {
      const read = async (revision: string) =>
        (await git('cat-file', 'blob', `${revision}:${prefix}${path}`))?.replace(/\r\n/g, '\n');
      const [before, after] = [await read(`${commit.id}^`), await read(commit.id)];
      if (!before || !after) continue;
      const undoing = structuredPatch(path, path, after, before, '', '', { context: 2 });
      const text = applyPatch(project.texts.get(path) ?? '', undoing);
      if (text) fault.set(path, text);
    }
    if (fault.size === commit.sources.length) yield { ...commit, fault };
  }
}

const listWords = (text: string): string[] => text.match(/[A-Za-z_]\w{2,}/g) ?? [];

/** Makes a request of a commit's subject. One that only says how the code changed gives a plain request. */
export function toOpening(subject: string): string {
  const text = subject
    .replace(/^(\[.*?\]|[\w-]+(\(.*?\))?!?:)\s*/, '')
    .replace(/[,;]?\s*\(?((fix|close|resolve)[esd]*|issue|see)?:? ?#\d+\)?:?/gi, '')
    .replace(/,? (by|using|via|instead of|and (add|update)\w* tests?)\b.*|\.$/i, '')
    .trim();
  const [, verb, rest] =
    /^(fix|handle|skip|drop|stop|respect|treat|escape|require|support|allow|correct|accept|reject|preserve|keep|prevent|avoid|ignore|add|make|do not|don't)(?:e?[sd])? (.{8,})/i.exec(
      text,
    ) ?? [];
  if (!verb || !rest || /\b(tests?|typo|lint|coverage|comments?|docs?)\b|\{\{/i.test(rest))
    return 'Please fix this bug.';
  return `Please ${verb.toLowerCase()} ${rest}.`;
}

export async function* findHistoryTasks(
  context: TaskContext,
  near: string[],
): AsyncGenerator<RepoTask> {
  const { texts } = context.project;
  const baselines = new Map<string, Baseline | undefined>();
  let fruitlessCommits = 0;
  for await (const { id, subject, testFile, fault } of listUndoneCommits(context, near)) {
    context.options.onStep?.(`undoing ${id.slice(0, 8)}`);
    // Nobody could guess a name or a message that only the commit's own code and tests have.
    const remaining = [...texts].flatMap(([path, text]) =>
      isTest(path) ? [] : (fault.get(path) ?? text),
    );
    const newWords = [...fault.keys()]
      .flatMap((path) => listWords(texts.get(path) ?? ''))
      .filter(
        (word, index, all) =>
          all.indexOf(word) === index && !remaining.some((text) => text.includes(word)),
      );
    const isEnough = (instruction: string, tests: TestNode[]) =>
      tests
        .flatMap(({ node }) => listWords(node.text))
        .every((word) => !newWords.includes(word) || instruction.includes(word));

    const task = await context.withSandbox(async (run, sandbox) => {
      const session = { context, run, sandbox };
      if (!baselines.has(testFile)) baselines.set(testFile, await readBaseline(session, testFile));
      const baseline = baselines.get(testFile);
      const caught = baseline && (await tryFault(session, baseline, fault));
      return (
        caught &&
        makeFixTask(session, caught, { opening: toOpening(subject), examples: 3, isEnough })
      );
    });
    if (task) yield task;
    fruitlessCommits = task ? 0 : fruitlessCommits + 1;
    if (fruitlessCommits >= maxFruitlessCommits) return;
  }
}
