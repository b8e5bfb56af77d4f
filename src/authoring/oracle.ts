// Writes a pair's oracle, either from the author's own files or from a template. A template that
// runs code is first tried against the reference, so that it cannot be passed without the work.

import { join } from 'node:path';
import { createScriptedAgent } from '../agents/scripted.js';
import { makeEarlyExitScript } from '../checks/trials.js';
import {
  privatePath,
  underDatasetLock,
  withDatasetLock,
  type Dataset,
} from '../dataset/dataset.js';
import { hasOracle, hasRun, readDraft, type Draft } from '../dataset/draft.js';
import { Outputs } from '../dataset/outputs.js';
import {
  idleScript,
  readScript,
  readScriptedRun,
  type Script,
} from '../dataset/pair/scripted-run.js';
import { isTest } from '../dataset/path-kinds.js';
import { ePlus, variantLabel, type Variant } from '../dataset/variants.js';
import type { Attempt } from '../episodes/episode.js';
import { startServices } from '../episodes/observations.js';
import { prepareOracle, readTestReport, runOracle } from '../episodes/oracle.js';
import { union } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { isUnder } from '../platform/paths.js';
import { joinLines } from '../platform/text.js';
import { moveUnder } from '../sandbox/files.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import {
  isCustomOracle,
  readOracleSettings,
  renderOracle,
  type OracleSettings,
} from './oracle-templates.js';
import { copyIntoPair, writePairFile } from './parts.js';
import { tryRun } from './runs.js';

/** Puts the author's own files in oracle/. A file that is there already is replaced only by force. */
export const copyOracleFiles = underDatasetLock(
  (dataset: Dataset, id: string, files: Entry[], force?: boolean): void => {
    const draft = readDraft(dataset, id);
    if (!hasOracle(draft) && !files.some(({ path }) => path === 'run.sh')) {
      const hint = 'Give a file of that name too. It starts the others from $PARANOIA_ORACLE.';
      throw new InputError({ message: 'the oracle has no run.sh', hint });
    }
    const existing = draft.oracle.find(({ path }) => files.some((file) => file.path === path));
    if (existing && !force) {
      const file = `${draft.path}/oracle/${existing.path}`;
      throw new InputError({ file, message: 'this exists already', hint: '--force replaces it.' });
    }
    copyIntoPair(dataset, id, moveUnder('oracle', files));
  },
);

/** Writes a pair's oracle from a template. Returns the settings, to which `prints` may be added. */
export async function writeOracle(
  dataset: Dataset,
  id: string,
  settings: OracleSettings,
  options: ExecutionOptions & { force?: boolean } = {},
): Promise<OracleSettings> {
  const draft = readDraft(dataset, id);
  if (!options.force) refuseCustomOracle(dataset, draft);
  // Rendering refuses bad settings before time is spent on playing the reference.
  renderOracle(dataset, settings);
  const runsCode = settings.template === 'tests' || settings.template === 'script';
  const fitted =
    runsCode && hasRun(draft, 'reference')
      ? await fitToReference(dataset, draft, settings, new Sandboxes(dataset, options))
      : { settings, testFiles: [] };
  withDatasetLock(dataset, () => {
    // The author may have written an oracle while the reference was being played.
    const current = readDraft(dataset, id);
    if (!options.force) refuseCustomOracle(dataset, current);
    replaceTestFiles(dataset, current, fitted.testFiles, options.force);
    writeOracleScript(dataset, current, fitted.settings);
  });
  return fitted.settings;
}

export function writeOracleScript(dataset: Dataset, draft: Draft, settings: OracleSettings): void {
  const text = Buffer.from(renderOracle(dataset, settings));
  const script = readScript(`${draft.path}/oracle/run.sh`, text);
  writePairFile(dataset, draft.id, 'oracle/run.sh', script);
}

function refuseCustomOracle(dataset: Dataset, draft: Draft): void {
  if (!isCustomOracle(dataset, draft)) return;
  throw new InputError({
    file: `${draft.path}/oracle/run.sh`,
    message: 'this oracle is from no template',
    hint: '--force replaces it.',
  });
}

/** Whether a path in oracle/ is one that the `tests` template keeps beside its script. */
const isTestFile = (path: string): boolean =>
  ['tests', 'must-pass.txt', 'removed-tests.txt'].some((name) => isUnder(name, path));

/** Replaces the test files that were taken from the reference, unless the author has edited them. */
function replaceTestFiles(dataset: Dataset, draft: Draft, files: Entry[], force?: boolean): void {
  const hadTests = readOracleSettings(draft)?.template === 'tests';
  const oldFiles = hadTests ? draft.oracle.filter(({ path }) => isTestFile(path)) : [];
  if (!oldFiles.length && !files.length) return;
  // The record of what was written is kept outside the pair, where it would change the hash.
  const records = privatePath(dataset, 'oracles', draft.id);
  new Outputs(join(dataset.root, draft.path, 'oracle'), 'tests', { force }, records).write({
    ...Object.fromEntries(oldFiles.map(({ path }) => [path, null])),
    ...Object.fromEntries(files.map(({ path, content }) => [path, content])),
  });
  const executables = files.filter(({ mode }) => mode & 0o100);
  copyIntoPair(dataset, draft.id, moveUnder('oracle', executables));
}

/**
 * Completes a template from what the reference does. The `tests` template gets the reference's test
 * files and the names of the tests that pass. If there are no such names, and exiting early with 0
 * would satisfy the command, the command is also required to print its usual last line.
 */
async function fitToReference(
  dataset: Dataset,
  draft: Draft,
  settings: OracleSettings,
  sandboxes: Sandboxes,
): Promise<{ settings: OracleSettings; testFiles: Entry[] }> {
  const attempt = await tryRun({ ...draft, oracle: [] }, 'reference', ePlus, sandboxes);
  const testFiles = settings.template === 'tests' ? collectTestFiles(attempt) : [];
  const authorFiles = draft.oracle.filter(({ path }) => path !== 'run.sh' && !isTestFile(path));
  const reference = readScriptedRun(draft.folder, 'reference');

  /** The script and the oracle share a sandbox here, so that the tests' report can be read from it. */
  async function play(candidate: OracleSettings, variant: Variant, script: Script) {
    const { limits, signal } = sandboxes.options;
    const runScript = fileEntry('run.sh', renderOracle(dataset, candidate));
    const oracle = [runScript, ...authorFiles, ...testFiles];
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

  /** Plays the reference on each variant, and keeps the items that `list` finds in every result. */
  async function listCommon(list: (result: Awaited<ReturnType<typeof play>>) => string[]) {
    let common: string[] | undefined;
    for (const variant of draft.variants) {
      const items = list(await play(settings, variant, reference[variant]));
      const found = new Set(items);
      common = common?.filter((item) => found.has(item)) ?? items;
    }
    return common ?? [];
  }

  /** Whether the oracle fails on the untouched code, but passes once that code only exits with 0. */
  async function isFooledByExit(candidate: OracleSettings): Promise<boolean> {
    const passes = async (script: Script) => (await play(candidate, ePlus, script)).passed;
    return (await passes(makeEarlyExitScript(attempt.changes))) && !(await passes(idleScript));
  }

  const passingTests = settings.template === 'tests' ? await listCommon(listPassingTests) : [];
  if (passingTests.length) {
    const mustPass = fileEntry('must-pass.txt', joinLines(passingTests));
    return { settings, testFiles: [...testFiles, mustPass] };
  }
  if (!(await isFooledByExit(settings))) return { settings, testFiles };

  if (!settings.prints) {
    const lines = await listCommon(({ output }) => output.split('\n').map((line) => line.trim()));
    const stricter = { ...settings, prints: lines.findLast(Boolean) };
    if (stricter.prints && !(await isFooledByExit(stricter))) {
      return { settings: stricter, testFiles };
    }
  }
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
