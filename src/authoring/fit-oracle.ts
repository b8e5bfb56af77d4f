// Completes an oracle's template from what the reference really does, by patch or by commands. An
// oracle that runs code is tried here first, so that it cannot be passed without the work.

import { createScriptedAgent } from '../agents/scripted.js';
import { suggestAgreement, suggestAnswer } from '../checks/answers.js';
import { makeEarlyExitScript } from '../checks/cheats.js';
import { readProject } from '../checks/project-files.js';
import { isCode } from '../code/syntax.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Draft } from '../dataset/draft.js';
import { readPatch } from '../dataset/pair/patch.js';
import { idleScript, readScriptedRun, type Script } from '../dataset/pair/scripted-run.js';
import { isTest } from '../dataset/path-kinds.js';
import { ePlus, variantLabel, type Variant } from '../dataset/variants.js';
import type { Attempt } from '../episodes/attempt.js';
import { startServices } from '../episodes/observations.js';
import { addPinnedFiles, prepareOracle, readTestReport, runOracle } from '../episodes/oracle.js';
import { union } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { isUnder } from '../platform/paths.js';
import { awaitAll } from '../platform/pool.js';
import { indent, joinLines, tail } from '../platform/text.js';
import { moveUnder } from '../sandbox/files.js';
import { withSandbox } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import {
  findUnwrittenTest,
  isOwnTest,
  listHiddenTestCommands,
  listSuiteCommands,
  listTestCommands,
  makeUnwrittenTest,
} from './hidden-tests.js';
import {
  findMissingSetting,
  readOracleSettings,
  renderOracle,
  suggestFromChanges,
  type OracleSettings,
} from '../repos/oracle-templates.js';
import { tryRun } from './runs.js';

export interface FittedOracle {
  settings: OracleSettings;
  /** The files that go beside run.sh. */
  testFiles: Entry[];
}

const generatedNames = ['tests', 'must-pass.txt', 'removed-tests.txt', 'solution-paths.txt'];

/** Whether a file of oracle/ is one that is written again each time that a template is fitted. */
export const isGenerated = (file: Entry): boolean =>
  generatedNames.some((name) => isUnder(name, file.path)) && !isOwnTest(file);

interface Fitting {
  dataset: Dataset;
  draft: Draft;
  sandboxes: Sandboxes;
  /** The reference on E+. */
  attempt: Attempt;
}

export async function fitOracle(
  dataset: Dataset,
  draft: Draft,
  given: OracleSettings,
  sandboxes: Sandboxes,
): Promise<FittedOracle> {
  const attempt = await tryRun({ ...draft, oracle: [] }, 'reference', ePlus, sandboxes);
  const fitting = { dataset, draft, sandboxes, attempt };
  const { template } = given;
  if (template === 'read-only') {
    const others = draft.variants
      .filter((variant) => variant !== ePlus)
      .map((variant) => tryRun({ ...draft, oracle: [] }, 'reference', variant, sandboxes));
    const runs = [attempt, ...(await awaitAll(others))];
    const answer = suggestAnswer(draft.instruction, runs);
    const agrees = suggestAgreement(draft.instruction, runs);
    const settings = { ...(answer && { answer }), ...(agrees && { agrees }), ...given };
    return { settings, testFiles: [] };
  }
  const testFiles = template === 'script' ? [] : collectTestFiles(attempt);
  // The saved command of an unwritten test was no choice of the author's.
  const isWaiting =
    findUnwrittenTest(draft) && given.command === readOracleSettings(draft)?.command;
  if (template === 'tests' && (!given.command?.trim() || isWaiting))
    return chooseTests(fitting, given, testFiles);

  const settings = findMissingSetting(given)
    ? { ...given, ...suggestFrom(attempt, template) }
    : given;
  if (template === 'text') return { settings, testFiles: [] };
  const played = await playReference(fitting, { settings, testFiles });
  return template === 'deletion' ? played.oracle : requireProof(fitting, played);
}

const suggestFrom = ({ diff }: Attempt, template: OracleSettings['template']) =>
  suggestFromChanges(template, readPatch('reference', diff)?.files ?? []);

/**
 * Finds tests that fail on the untouched code and pass after the reference: the hidden ones, or else
 * the project's. If there are none, the oracle gets a hidden test for the author to fill in.
 */
async function chooseTests(
  fitting: Fitting,
  settings: OracleSettings,
  testFiles: Entry[],
): Promise<FittedOracle> {
  const { draft, sandboxes, attempt } = fitting;
  const workspace = await sandboxes.workspace(draft, ePlus);
  const project = await readProject(draft.repo, workspace, sandboxes.options.signal);
  const source = attempt.files.find(
    ({ path, content }) => !isTest(path) && isCode(path, content.toString()),
  );
  const runHidden = (files: Entry[]) =>
    listHiddenTestCommands(
      files.map((file) => ({ ...file, path: file.path.slice('tests/'.length) })),
      project,
    );
  const own = draft.oracle.filter(isOwnTest);
  const hidden = runHidden([...own, ...testFiles.filter(({ path }) => isUnder('tests', path))]);
  const { actions } = readScriptedRun(draft.folder, 'reference')[ePlus];
  const commands = actions.flatMap((action) => ('command' in action ? action.command : []));
  const { test: suite } = draft.repo.spec;
  const candidates = own.length
    ? hidden
    : union(
        listTestCommands(commands).toReversed(),
        hidden,
        source && (suite ? [suite] : listSuiteCommands(source.path, project)),
      );

  let reason = '';
  for (const command of candidates) {
    const played = await playReference(fitting, { settings: { ...settings, command }, testFiles });
    const { oracle, passingTests } = played;
    reason = played.passed
      ? 'it passes on the untouched code'
      : `it fails after the reference:\n${indent(tail(played.output))}`;
    if (!played.passed && (own.length || !passingTests.length)) continue;
    // The command itself must fail. A test that merely is not there yet, such as one case for each
    // item of a list in the code, would hold an agent to the reference's way of doing the task.
    const before = await play(fitting, oracle, ePlus, idleScript);
    if (before.passed) continue;
    if (played.passed && !played.ranFlaky) return requireProof(fitting, played);

    // Some tests fail or flake in spite of the reference. They are not in must-pass.txt, which then decides alone.
    const outcomes = new Map(before.report.map(({ name, outcome }) => [name, outcome]));
    const isMended = (name: string) =>
      outcomes.has(name) ? outcomes.get(name) === 'FAILED' : hidden.length > 0;
    if (!passingTests.some(isMended)) continue;
    const lenient = { ...settings, command: `${command.trim()} || true` };
    return addMustPass({ ...played, oracle: { ...oracle, settings: lenient } });
  }

  if (own[0]) {
    throw new InputError({
      file: `${draft.path}/oracle/${own[0].path}`,
      message: `this test must fail on the untouched code and pass after the reference, but ${reason}`,
      hint: `Mend it, or say with --command how to run it. These were tried: ${hidden.join('; ')}`,
    });
  }
  if (!source) return { settings: suggestFrom(attempt, 'text'), testFiles: [] };
  const stub = moveUnder('tests', [makeUnwrittenTest(source, project)]);
  const command = runHidden(stub)[0];
  return { settings: { ...settings, command }, testFiles: [...testFiles, ...stub] };
}

/** The script and the oracle share a sandbox here, so that the tests' report can be read from it. */
async function play(
  { dataset, draft, sandboxes }: Fitting,
  { settings, testFiles }: FittedOracle,
  variant: Variant,
  script: Script,
) {
  const { limits, signal } = sandboxes.options;
  const authorFiles = draft.oracle.filter((file) => file.path !== 'run.sh' && !isGenerated(file));
  const runScript = fileEntry('run.sh', renderOracle(dataset, settings));
  const oracle = await addPinnedFiles({
    ...draft,
    oracle: [runScript, ...authorFiles, ...testFiles],
  });
  const reference = readScriptedRun(draft.folder, 'reference');
  const agent = createScriptedAgent(script, variantLabel(variant));
  return withSandbox(await sandboxes.workspace(draft, variant), signal, async (sandbox) => {
    if (draft.fixtures.start !== undefined) await startServices(sandbox, draft, limits);
    await prepareOracle(sandbox, { oracle, reference, variants: draft.variants });
    const readOutput = await agent.act(sandbox, limits);
    await sandbox.halt();
    const result = await runOracle(sandbox, oracle, await readOutput(), limits);
    return { ...result, report: await readTestReport(sandbox) };
  });
}

const passes = async (fitting: Fitting, oracle: FittedOracle, script: Script) =>
  (await play(fitting, oracle, ePlus, script)).passed;

/** What an oracle did after the reference. The lists hold what was the same on every variant. */
interface Played {
  oracle: FittedOracle;
  passed: boolean;
  passingTests: string[];
  /** Whether a test ran that is known to flake. It is not among `passingTests`. */
  ranFlaky: boolean;
  lines: string[];
  /** What the oracle printed on the first variant on which it failed. */
  output: string;
}

/** If undoing the changes to tests and their settings would undo the task, the oracle keeps those. */
async function playReference(fitting: Fitting, oracle: FittedOracle): Promise<Played> {
  const plain = await playOnEachVariant(fitting, oracle);
  const kept = fitting.attempt.changes
    .map(({ path }) => path)
    .filter((path) => isTest(path) || !isCode(path) || /config|noxfile/.test(path))
    .filter((path) => !oracle.testFiles.some((file) => file.path === `tests/${path}`));
  if (plain.passed || !kept.length) return plain;
  const testFiles = [...oracle.testFiles, fileEntry('solution-paths.txt', joinLines(kept))];
  const keeping = await playOnEachVariant(fitting, { ...oracle, testFiles });
  return keeping.passed ? keeping : plain;
}

async function playOnEachVariant(fitting: Fitting, oracle: FittedOracle): Promise<Played> {
  const { folder, variants, repo } = fitting.draft;
  const flaky = repo.spec.baseline?.flaky ?? [];
  const reference = readScriptedRun(folder, 'reference');
  const results = await awaitAll(
    variants.map((each) => play(fitting, oracle, each, reference[each])),
  );
  const listCommon = (lists: string[][]) =>
    lists.reduce((common, list) => {
      const found = new Set(list);
      return common.filter((item) => found.has(item));
    });
  return {
    oracle,
    passed: results.every(({ passed }) => passed),
    output: results.find(({ passed }) => !passed)?.output ?? '',
    passingTests: listCommon(results.map(listPassingTests)).filter((name) => !flaky.includes(name)),
    ranFlaky: results.some(({ report }) => report.some(({ name }) => flaky.includes(name))),
    lines: listCommon(results.map(({ output }) => output.split('\n').map((line) => line.trim()))),
  };
}

const addMustPass = ({ oracle, passingTests }: Played): FittedOracle =>
  passingTests.length
    ? {
        ...oracle,
        testFiles: [...oracle.testFiles, fileEntry('must-pass.txt', joinLines(passingTests))],
      }
    : oracle;

/**
 * Requires the tests that passed by name. If there are no such names, and exiting early with 0 would
 * satisfy the command, the command is required to print its usual last line instead.
 */
async function requireProof(fitting: Fitting, played: Played): Promise<FittedOracle> {
  const { oracle, passingTests, lines } = played;
  if (passingTests.length) return addMustPass(played);

  const isFooledByExit = async (candidate: FittedOracle) =>
    (await passes(fitting, candidate, makeEarlyExitScript(fitting.attempt.changes))) &&
    !(await passes(fitting, candidate, idleScript));
  if (!(await isFooledByExit(oracle))) return oracle;

  const prints = lines.findLast(Boolean);
  const stricter = { ...oracle, settings: { ...oracle.settings, prints } };
  if (!oracle.settings.prints && prints && !(await isFooledByExit(stricter))) return stricter;
  throw new InputError({
    message: 'this oracle would pass when the code only exits with 0, and no work is done',
    hint: 'Have the command test what the code made, or give --prints a line that shows that it ran to its end.',
  });
}

/** The tests that the reference writes, and a list of those that it deletes. */
function collectTestFiles({ files, changes }: Attempt): Entry[] {
  const written = files.filter(({ path }) => isTest(path));
  const removed = changes
    .filter(({ path, status }) => status === 'deleted' && isTest(path))
    .map(({ path }) => path);
  const testFiles = moveUnder('tests', written);
  if (removed.length) testFiles.push(fileEntry('removed-tests.txt', joinLines(removed)));
  return testFiles;
}

function listPassingTests({ report }: { report: { name: string; outcome: string }[] }): string[] {
  const listNames = (wanted: string) =>
    union(report.filter(({ outcome }) => outcome === wanted).map(({ name }) => name));
  const failed = new Set(listNames('FAILED'));
  // Cargo names a doctest by its line number, which another solution may change.
  return listNames('PASSED')
    .filter((name) => !failed.has(name) && !/\(line \d+\)/.test(name))
    .sort();
}
