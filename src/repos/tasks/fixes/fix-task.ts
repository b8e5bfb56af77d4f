// Makes a repair task of a fault, wherever that fault came from. A fault is first tried on one test
// file, which is cheap. Only one with a clear symptom goes on to the slower proofs.
import { lineAt, quoteWord } from '../../../platform/text.js';
import { posix } from 'node:path';
import { listFaults } from '../../../checks/rules/oracle-rejects-broken.js';
import { toEditCommand } from '../../../code/edit-commands.js';
import { applyEdits, isFunction } from '../../../code/edits.js';
import { compareTexts, splitTokens, undoHunk, type TextChange } from '../../../code/hunks.js';
import { findAncestor, getField, listNodes, type SyntaxNode } from '../../../code/syntax.js';
import { listUnreliableTests } from '../../../dataset/schemas/repo.js';
import type { TestRun } from '../../../episodes/project-tests.js';
import { groupBy, union } from '../../../platform/collections.js';
import { fileEntry } from '../../../platform/file-tree.js';
import { hashJson } from '../../../platform/hash.js';
import { parseFields } from '../../../platform/json-lines.js';
import type { TaskContext } from '../context.js';
import { createTask, type RepoTask } from '../task.js';
import type { Family } from '../test-commands.js';
import { recordCalls, withFiles, type Session } from './calls.js';
import { findTestNodes, listFailures, removeTests, type TestNode } from './hide-tests.js';
import {
  describeSymptom,
  findSymptoms,
  hasSameOutcome,
  listExamples,
  quoteTests,
  type Example,
  type Symptom,
} from './symptoms.js';

/** What a test file does on the pinned code. */
export interface Baseline {
  testFile: string;
  language: Family;
  run: TestRun;
  examples: Map<string, Example>;
  /** The time limit for a run of this file with a fault, which may loop for ever. */
  seconds: number;
}

/** The faulty text of each file that a fault changes, by its path. */
export type Fault = Map<string, string>;

export interface CaughtFault {
  fault: Fault;
  baseline: Baseline;
  failures: string[];
  tests: TestNode[];
  symptoms: Symptom[];
}

/** A fault that more tests catch is too plain to be a task, and hiding them would gut the suite. */
const maxHiddenTests = { inFile: 6, inAll: 10 };

/** Returns undefined if the file does not pass, or with `needsCall` if it makes no call to quote. */
export async function readBaseline(
  session: Session,
  testFile: string,
  needsCall = true,
): Promise<Baseline | undefined> {
  const { language, options } = session.context;
  options.onStep?.(`recording the calls of ${testFile}`);
  const start = performance.now();
  const { events, ...run } = await recordCalls(session, testFile, { seconds: 60, withLines: true });
  const seconds = 10 + (3 * (performance.now() - start)) / 1000;
  if (!language || run.result.exitCode !== 0) return undefined;
  const examples = listExamples(events, language);
  return examples.size || !needsCall ? { testFile, language, run, examples, seconds } : undefined;
}

const toEntries = (texts: Iterable<[string, string]>) =>
  [...texts].map(([path, text]) => fileEntry(path, text));

/** Returns undefined unless a few of the file's tests catch the fault, and with `needsCall` a call shows it. */
export async function tryFault(
  session: Session,
  baseline: Baseline,
  fault: Fault,
  needsCall = true,
): Promise<CaughtFault | undefined> {
  const { testFile, seconds, language } = baseline;
  const run = await withFiles(session, toEntries(fault), () =>
    recordCalls(session, testFile, { seconds }),
  );
  const failures = listFailures(run);
  const symptoms = findSymptoms(baseline.examples, listExamples(run.events, language));
  if (run.result.ended || !failures.length || (needsCall && !symptoms.length)) return undefined;
  const tests = await findTestNodes(session.context.project, failures, testFile);
  if (!tests?.length || tests.length > maxHiddenTests.inFile) return undefined;
  return { fault, baseline, failures, tests, symptoms };
}

/** A test may have set up a mock or a clock, so a symptom counts only if it shows without the test. */
async function isReproducible(
  session: Session,
  { fault, baseline }: CaughtFault,
  symptom: Symptom,
) {
  const { testFile, seconds, language } = baseline;
  async function gives(outcome: Symptom['right']) {
    const script = [...symptom.imports, ...symptom.lines];
    const { events } = await recordCalls(session, testFile, { seconds, script });
    return hasSameOutcome(
      outcome,
      listExamples(events, language).get(symptom.lines.join('\n'))?.event,
    );
  }
  return (
    (await gives(symptom.right)) && withFiles(session, toEntries(fault), () => gives(symptom.wrong))
  );
}

/** Says why not, unless the tests fail each broken or partial mend that a pair's checks would try. */
async function findDoubt(
  session: Session,
  command: string,
  seconds: number,
  mends: [string, TextChange][],
  instruction: string,
) {
  const given = splitTokens(instruction).map(String);
  const hasParts = mends.flatMap(([, { hunks }]) => hunks).length > 1;
  const versions = mends.flatMap(([path, mend]) =>
    mend.hunks
      .flatMap((hunk) => [
        ...(hasParts ? [undoHunk(mend, hunk)] : []),
        ...listFaults(mend, hunk, given).map((edit) => applyEdits(mend.after, [edit])),
      ])
      .filter((text) => hasParts || text !== mend.before)
      .map((text) => fileEntry(path, text)),
  );
  if (versions.length > 10) return 'the fix has too many parts to try its tests on each';
  for (const version of versions) {
    const { result } = await withFiles(session, [version], () => session.run(command, seconds));
    if (result.exitCode === 0)
      return `its tests also pass a broken or partial fix of ${version.path}`;
  }
  return undefined;
}

/**
 * Lists the commands that remove built copies of the faulty files, which would show the right code.
 * It returns undefined if git tracks such a copy.
 */
function removeCopies(
  { project }: TaskContext,
  mends: [string, TextChange][],
): string[] | undefined {
  const toStem = (path: string) => posix.basename(path).replace(/\..*/, '');
  const lines = mends
    .flatMap(([, { after, hunks }]) =>
      hunks.map(({ span }) => after.slice(span.start, span.end).trim()),
    )
    .filter((line) => line.length > 24);
  const copies = project.paths.filter((path) => {
    if (
      mends.some(([source]) => source === path) ||
      /(^|\/)(\.|node_modules|site-packages|__pycache__)/.test(path)
    )
      return false;
    const hasStem = mends.some(([source]) => toStem(source) === toStem(path));
    const hasLine = lines.some((line) => project.texts.get(path)?.includes(line));
    if (!project.tracked.has(path)) return hasLine || (hasStem && /\.([cm]?js|map|py)$/.test(path));
    return hasLine && (hasStem || /^(dist|build)\/|\.(md|rst)$/.test(path));
  });
  if (copies.some((path) => project.tracked.has(path))) return undefined;
  // A whole folder goes where it can, so that no gap in it points to the fault.
  const widen = (path: string) => {
    const folder = path.replace(/\/.*/, '/');
    return [...project.tracked].some((each) => each.startsWith(folder)) ? path : folder;
  };
  return union(copies.map(widen)).map((path) => `rm -rf -- ${quoteWord(path)}`);
}

/**
 * Whether an installed copy of the project shows the mend. A test runner may depend on the very
 * package that it tests, and pip has copies of several, so such a copy cannot be removed.
 */
async function isMendInstalled({ context, run }: Session, mends: [string, TextChange][]) {
  const { name } = parseFields(context.project.texts.get('package.json') ?? '') ?? {};
  const searches = mends.map(([path, { before, after }]) => {
    const copy =
      context.language === 'javascript'
        ? `*/node_modules/${String(name)}/*`
        : `*/site-packages/*/${path.replace(/^(src|lib)\//, '')}`;
    const faulty = new Set(before.split('\n'));
    // A mend that only deletes gives an empty pattern, which any copy matches.
    const lines = after.split('\n').flatMap((line) => (faulty.has(line) ? [] : line.trim() || []));
    return `find . "$HOME" -type f -path ${quoteWord(copy)} -exec grep -lF -e ${quoteWord(lines.join('\n'))} {} +`;
  });
  return (await run(`{ ${searches.join(' || true; ')}; } 2>/dev/null`)).result.stdout !== '';
}

/**
 * Hides the tests that catch the fault, and proves in a fresh sandbox that the suite then passes as
 * before. If tests in other files catch it too, they are hidden as well.
 */
async function hideTests(
  context: TaskContext,
  caught: CaughtFault,
  planting: string[],
  mending: string[],
) {
  const { project, suiteCommand = '' } = context;
  const { testFile } = caught.baseline;
  const suite = await context.runSuite();
  if (!suite || suite.result.ended) return undefined;
  const known = union(listFailures(suite), listUnreliableTests(context.repo.spec));
  const isMended = `git diff --quiet --ignore-cr-at-eol -- ${[...caught.fault.keys()].map(quoteWord).join(' ')}`;
  let { tests } = caught;
  for (let round = 0; round < 2 && tests.length <= maxHiddenTests.inAll; round++) {
    const texts = new Map<string, string>();
    for (const [tree, own] of groupBy(tests, (test) => test.tree))
      texts.set(tree.path, await removeTests(tree, own));
    const setup = [
      ...planting,
      ...[...texts].map(([path, text]) => toEditCommand(path, project.texts.get(path), text)),
    ];
    const testCommand = context.testCommand(testFile, texts.get(testFile));
    const failures = await context.withSandbox(async (run) => {
      const after = await run([...setup, suiteCommand].join('\n'));
      const fresh = listFailures(after).filter((name) => !known.includes(name));
      if (fresh.length) return fresh;
      if (![0, suite.result.exitCode].includes(after.result.exitCode)) return undefined;
      const { result, tests: left } = await run([...mending, isMended, testCommand].join('\n'));
      const hasTests =
        left?.some(({ outcome }) => outcome === 'passed') ?? /^ok /m.test(result.stdout);
      return result.exitCode === 0 && hasTests ? [] : undefined;
    });
    if (failures?.length === 0) return { tests, setup, testCommand, files: [...texts.keys()] };
    const more = failures && (await findTestNodes(project, failures, testFile));
    if (!more) return undefined;
    tests = union(tests, more);
  }
  return undefined;
}

/** A function's own name, or that of the variable or property to which it is assigned. */
export function nameFunction(node: SyntaxNode): string | undefined {
  const { parent = node } = node;
  const name =
    getField(node, 'name') ??
    getField(parent, 'name') ??
    getField(parent, 'left') ??
    getField(parent, 'key');
  return /[\w$]+$/.exec(name?.text ?? '')?.[0].replace(/^exports$/, '') || undefined;
}

/** The function that a mend changes, and the parameter that its changed lines use. */
function describePlace({ tree, hunks: [hunk], after }: TextChange) {
  const first = tree && hunk && listNodes(tree.root).find(({ start }) => start >= hunk.span.start);
  const isNamed = (node: SyntaxNode) => isFunction(node) && Boolean(nameFunction(node));
  const owner = first && (isNamed(first) ? first : findAncestor(first, isNamed));
  if (!owner) return {};
  const parameters = (getField(owner, 'parameters')?.children ?? [])
    .flatMap(({ type, text }) => (type === 'comment' ? [] : (/^[a-z]\w*/i.exec(text) ?? [])))
    .filter((name) => !/^(self|cls|this)$/.test(name));
  const { start, end } = hunk.span;
  const lines = after
    .split('\n')
    .slice(lineAt(after, start) - 1, lineAt(after, Math.max(start, end - 1)));
  const words = splitTokens(lines.join('\n')).map(String);
  return {
    name: nameFunction(owner),
    parameter: parameters.find((name) => words.includes(name)),
  };
}

const requests = [
  'Please fix that.',
  'Can you fix it?',
  'Please find the cause and fix it.',
  'Could you track that down and fix it?',
  'Please put that right.',
];

export interface FixOptions {
  /** The sentence that opens the instruction. Without one, the instruction ends with a request. */
  opening?: string;
  /** How many symptoms to give at most. */
  examples?: number;
  /** Whether the instruction gives all that these hidden tests need. */
  isEnough?: (instruction: string, tests: TestNode[]) => boolean;
  /** Quotes the failing tests where no call shows the fault, and keeps a task that has a `doubt`. */
  thorough?: boolean;
  /** The commit that the fault undoes. */
  commit?: string;
}

/** Returns undefined if the fault fails one of the proofs. */
export async function makeFixTask(
  session: Session,
  caught: CaughtFault,
  { opening, examples = 1, isEnough = () => true, thorough, commit }: FixOptions = {},
): Promise<RepoTask | undefined> {
  const { context } = session;
  const { project, testFiles } = context;
  const { testFile, language, seconds, run } = caught.baseline;
  const mends: [string, TextChange][] = [];
  for (const [path, text] of caught.fault)
    mends.push([path, await compareTexts(path, text, project.texts.get(path) ?? '')]);
  const removals = removeCopies(context, mends);
  if (!mends[0] || !removals || (await isMendInstalled(session, mends))) return undefined;
  const [[file, mend]] = mends;
  context.options.onStep?.(`proving a fault in ${file}`);

  const choice = parseInt(hashJson([...caught.fault]).slice(0, 6), 16);
  const reports: string[] = [];
  for (const symptom of caught.symptoms.slice(0, examples + 1)) {
    const isWanted = !reports.length || (reports.length < examples && symptom.lines.length === 1);
    if (isWanted && (await isReproducible(session, caught, symptom)))
      reports.push(describeSymptom(symptom, language, examples > 1 ? 0 : choice));
  }
  const ownCommand = context.testCommand(testFile);
  const quote = !reports.length && thorough && quoteTests(caught.tests, language);
  if (quote) {
    // So far the tests have failed only under the recorder.
    const plain = await withFiles(session, toEntries(caught.fault), () =>
      session.run(ownCommand, seconds),
    );
    if (caught.failures.every((name) => listFailures(plain).includes(name)))
      reports.push(quote.text);
  }
  const isList = reports.length > 1 && !reports[0]?.includes('\n');
  const symptom = isList ? reports.map((report) => `- ${report}`).join('\n') : reports.join(' ');
  const instruction = opening
    ? `${opening}\n\n${symptom}`
    : `${symptom} ${requests[choice % requests.length]}`;
  if (!symptom || !isEnough(instruction, caught.tests)) return undefined;
  let doubt = await findDoubt(session, ownCommand, seconds, mends, instruction);
  if (doubt && !thorough) return undefined;

  const planting = mends.map(([path, { before, after }]) => toEditCommand(path, after, before));
  const mending = mends.map(([path, { before, after }]) => toEditCommand(path, before, after));
  const hidden = await hideTests(context, caught, [...planting, ...removals], mending);
  if (!hidden || !isEnough(instruction, hidden.tests)) return undefined;
  if (quote && quote.count < hidden.tests.length)
    doubt ??= 'its hidden tests may ask for more than the instruction quotes';

  const { name, parameter } = describePlace(mend);
  const passed = run.tests?.flatMap((test) => (test.outcome === 'passed' ? test.name : [])) ?? [];
  const { testCommand } = hidden;
  const command = union(
    [testFile],
    hidden.files.filter((path) => testFiles.includes(path)),
  )
    .map((path) => context.testCommand(path))
    .join('\n');
  // For a runner that writes no report, its closing count shows that all the tests ran.
  const prints = run.tests ? undefined : /^# pass +\d+/m.exec(run.result.stdout)?.[0];
  return createTask(context, {
    kind: 'fix',
    shape: 'code-change',
    subject: name ?? posix.parse(file).name,
    instruction,
    setup: hidden.setup,
    commands: [...mending, testCommand],
    reply: `I fixed it in ${name ? `\`${name}\` in ` : ''}${file}, and the tests in ${testFile} pass.`,
    oracle: { template: 'tests', command, prints },
    oracleLists: {
      'pinned.txt': hidden.files,
      'must-pass.txt': caught.failures.filter((each) => passed.includes(each)).slice(0, 10),
    },
    values: {
      file,
      name,
      parameter,
      testFile,
      testCommand,
      symptom,
      commit,
      doubt,
      line: String(mend.hunks[0]?.line),
    },
    changes: mends.map(([path, { hunks }]) => ({
      path,
      lines: hunks.flatMap(({ lines, line }) =>
        lines.length ? lines : { first: line, last: line },
      ),
    })),
  });
}
