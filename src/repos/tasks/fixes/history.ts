// Finds repair tasks by undoing, on the pinned revision, a small commit that changed source and tests.
import { existsSync, readFileSync } from 'node:fs';
import { applyPatch, structuredPatch } from 'diff';
import { blankComments } from '../../../code/edits.js';
import { compareTexts } from '../../../code/hunks.js';
import { isTrusted } from '../../../dataset/consent.js';
import { privatePath } from '../../../dataset/dataset.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { union } from '../../../platform/collections.js';
import { tryGit } from '../../../platform/git.js';
import { fetchCommit } from '../../../sandbox/git-source.js';
import { createCheckoutReach } from '../../../sandbox/reaches.js';
import type { TaskContext } from '../context.js';
import type { RepoTask } from '../task.js';
import { listSourceFiles } from './calls.js';
import { makeFixTask, readBaseline, tryFault, type Baseline, type Fault } from './fix-task.js';
import type { TestNode } from './hide-tests.js';
import { isNear } from './planted.js';

const maxChangedLines = 20;
/** A search ends after this many commits in a row that were tried and gave no sound task. */
const maxFruitlessCommits = { quick: 4, thorough: 10 };

/** Finds a folder in which git knows the pinned commit. `repo add` notes where a checkout was. */
async function findHistory({ dataset, repo, options }: TaskContext) {
  const { source, spec, file, name } = repo;
  if (source.kind === 'git')
    return { cwd: await fetchCommit(source, file, options), head: source.commit };
  const note = privatePath(dataset, 'checkouts', name);
  const cwd = existsSync(note) && readFileSync(note, 'utf8');
  const head = /^[\da-f]+$/.exec(spec.origin?.commit ?? '')?.[0];
  if (!cwd || !head || !existsSync(cwd)) return undefined;
  // A dataset that came as an archive can bring a note that names any of the user's folders.
  if (isTrusted(createCheckoutReach(repo, cwd))) return { cwd, head };
  options.onNotice?.(`The history of ${name} is not read, since you did not add it from ${cwd}`);
  return undefined;
}

/** Such a commit seldom changes what the code does, even if it calls itself a fix. */
const choreSubject =
  /^(chore|refactor|perf|style|docs?|build|ci|release|bump|revert)\b|\b(lint\w*|staticcheck|vet|typos?|clean-?ups?|(go)?fmt|renam\w+|performance|faster|deprecat\w+|drop support|32-bit)\b/i;
const fixSubject = /\b(fix|bug|handl|correct|don't|do not|reject|allow|skip|prevent|avoid|panic)/i;

const rateSubject = (subject: string): number =>
  choreSubject.test(subject) ? -1 : Number(fixSubject.test(subject));

/** Later commits often change the lines around a fix, so one line of context is enough. */
function undoChange(pinned: string, before: string, after: string) {
  const apply = (context: number) =>
    applyPatch(pinned, structuredPatch('', '', after, before, '', '', { context }));
  return apply(2) || apply(1);
}

const listFunctions = (text: string): string[] =>
  text.match(/(?<=\b(def|function|func( \([^()]*\))?) )\w+/g) ?? [];

/** Whether undoing changes code, and leaves each function that the tests call. No test is run. */
async function isRepairable({ project }: TaskContext, fault: Fault, testFile: string) {
  const tests = project.texts.get(testFile) ?? '';
  let hunks = 0;
  for (const [path, text] of fault) {
    const pinned = project.texts.get(path) ?? '';
    const left = listFunctions(text);
    if (listFunctions(pinned).some((name) => !left.includes(name) && tests.includes(`${name}(`)))
      return false;
    hunks += (await compareTexts(path, text, pinned)).hunks.length;
  }
  return hunks > 0;
}

/** Lists the small commits that can still be undone, with the likeliest fixes first. */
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
    const testFile = files
      .filter(({ path }) => testFiles.includes(path))
      .sort((a, b) => b.size - a.size)[0]?.path;
    const isSmall =
      sources.length <= 2 && sources.reduce((sum, { size }) => sum + size, 0) <= maxChangedLines;
    const isWanted = sources.some(({ path }) => !near.length || isNear(near, path));
    return id && testFile && isSmall && isWanted ? { id, subject, sources, testFile } : [];
  });
  for (const commit of commits.sort((a, b) => rateSubject(b.subject) - rateSubject(a.subject))) {
    const fault: Fault = new Map();
    for (const { path } of commit.sources) {
      const read = async (revision: string) =>
        (await git('cat-file', 'blob', `${revision}:${prefix}${path}`))?.replace(/\r\n/g, '\n');
      const [before, after] = [await read(`${commit.id}^`), await read(commit.id)];
      if (!before || !after) continue;
      const text = undoChange(project.texts.get(path) ?? '', before, after);
      if (text) fault.set(path, text);
    }
    const isWhole = fault.size === commit.sources.length;
    if (isWhole && (await isRepairable(context, fault, commit.testFile)))
      yield { ...commit, fault };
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
  if (/^[a-z][\w.]*\(\) (returns|raises|throws) [^{]*$/i.test(text))
    return `Please see that ${text}.`;
  const [, verb, rest] =
    /^(fix|handle|skip|drop|stop|respect|treat|escape|require|support|allow|correct|accept|reject|preserve|keep|prevent|avoid|ignore|add|make|do not|don't)(?:e?[sd])? (?:for )?(.{8,})/i.exec(
      text,
    ) ?? [];
  // A private name, a piece of code or the name of the slip would give the fix away.
  const isTelling = /\b_\w|=|\b(checks?|guards?|off.by.one)\b/i.test(text);
  if (
    !verb ||
    !rest ||
    isTelling ||
    /\b(tests?|typo|lint|coverage|comments?|docs?)\b|\{\{/i.test(rest)
  )
    return 'Please fix this bug.';
  return `Please ${verb.toLowerCase()} ${rest}.`;
}

/** Nobody could guess a name or a message that only the commit's own code and tests have. */
async function listNewWords({ project }: TaskContext, fault: Fault): Promise<string[]> {
  const remaining = [...project.texts].flatMap(([path, text]) =>
    isTest(path) ? [] : (fault.get(path) ?? text),
  );
  const trees = await Promise.all([...fault.keys()].map(project.parse));
  return union(trees.flatMap((tree) => (tree ? listWords(blankComments(tree)) : []))).filter(
    (word) => !remaining.some((text) => text.includes(word)),
  );
}

/** A `thorough` search tries more commits, and yields the tasks that have a `doubt` last. */
export async function* findHistoryTasks(
  context: TaskContext,
  near: string[],
  thorough = false,
): AsyncGenerator<RepoTask> {
  const baselines = new Map<string, Baseline | undefined>();
  const doubtful: RepoTask[] = [];
  let fruitlessCommits = 0;
  for await (const { id, subject, testFile, fault } of listUndoneCommits(context, near)) {
    context.options.onStep?.(`undoing ${id.slice(0, 8)}`);
    const newWords = await listNewWords(context, fault);
    const isEnough = (instruction: string, tests: TestNode[]) =>
      tests
        .flatMap(({ tree, node }) => listWords(blankComments(tree).slice(node.start, node.end)))
        .every((word) => !newWords.includes(word) || instruction.includes(word));

    const task = await context.withSandbox(async (run, sandbox) => {
      const session = { context, run, sandbox };
      if (!baselines.has(testFile))
        baselines.set(testFile, await readBaseline(session, testFile, !thorough));
      const baseline = baselines.get(testFile);
      const caught = baseline && (await tryFault(session, baseline, fault, !thorough));
      const options = { opening: toOpening(subject), examples: 3, isEnough, thorough, commit: id };
      return caught && makeFixTask(session, caught, options);
    });
    if (task && !task.values.doubt) {
      yield task;
      fruitlessCommits = 0;
      continue;
    }
    if (task) doubtful.push(task);
    if (++fruitlessCommits >= maxFruitlessCommits[thorough ? 'thorough' : 'quick']) break;
  }
  yield* doubtful;
}
