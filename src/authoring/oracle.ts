import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { createScriptedAgent } from '../agents/scripted.js';
import { makeEarlyExitScript } from '../checks/trials.js';
import {
  privatePath,
  underDatasetLock,
  withDatasetLock,
  type Dataset,
} from '../dataset/dataset.js';
import { readDraft, readDraftFile, type Draft } from '../dataset/draft.js';
import { Outputs } from '../dataset/outputs.js';
import { latin1ToUtf8 } from '../dataset/pair/patch-parser.js';
import {
  findPatch,
  idleScript,
  readScript,
  readScriptedRun,
  type Script,
} from '../dataset/pair/scripted-run.js';
import { isTest } from '../dataset/path-kinds.js';
import type { ChangedPath } from '../dataset/schemas/record.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { startServices } from '../episodes/observations.js';
import { prepareOracle, readTestReport, runOracle } from '../episodes/oracle.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { isUnder, leavesFolder, normalizePath } from '../platform/paths.js';
import { shellQuote } from '../sandbox/commands.js';
import { under } from '../sandbox/delta.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { oracleTemplates, type OracleSettings, type OracleTemplate } from './oracle-templates.js';
import { copyIntoPair, writePairFile } from './parts.js';
import { hasOracle, hasRun, tryRun } from './runs.js';

/** Tries an oracle that is not yet saved on a draft that has a reference. */
export class OracleTrials {
  private readonly reference;

  constructor(
    private readonly draft: Draft,
    private readonly sandboxes: Sandboxes,
  ) {
    this.reference = readScriptedRun(draft.folder, 'reference');
  }

  /** The run and the oracle share one sandbox here, so that the tests' report can be read from it. */
  private async play(oracle: Entry[], variant: Variant, script: Script) {
    const { draft, reference, sandboxes } = this;
    const { limits, signal } = sandboxes.options;
    return withSandbox(await sandboxes.workspace(draft, variant), signal, async (sandbox) => {
      if (draft.fixtures.start !== undefined) await startServices(sandbox, draft, limits);
      await prepareOracle(sandbox, { oracle, reference });
      const account = await createScriptedAgent(script, variantLabel(variant)).act(sandbox, limits);
      await sandbox.halt();
      const result = await runOracle(sandbox, oracle, await account(), limits);
      return { ...result, report: await readTestReport(sandbox) };
    });
  }

  private async afterReference(oracle: Entry[]) {
    const results = [];
    for (const variant of variantNames) {
      results.push(await this.play(oracle, variant, this.reference[variant]));
    }
    return results;
  }

  /** The tests that pass after the reference on both variants. */
  async passingTests(oracle: Entry[]): Promise<string[]> {
    const [plus = [], minus = []] = (await this.afterReference(oracle)).map(({ report }) => {
      const named = (wanted: string) =>
        report.filter(({ outcome }) => outcome === wanted).map(({ name }) => name);
      const failed = new Set(named('FAILED'));
      return named('PASSED').filter((name) => !failed.has(name));
    });
    const inBoth = new Set(minus);
    // Cargo names a doctest by its line, which another solution may move.
    return [...new Set(plus)]
      .filter((name) => inBoth.has(name) && !/\(line \d+\)/.test(name))
      .sort();
  }

  /** The last line that the oracle prints after the reference on both variants, if there is one. */
  async lastLine(oracle: Entry[]): Promise<string | undefined> {
    const [plus = [], minus = []] = (await this.afterReference(oracle)).map(({ output }) =>
      output.split('\n').map((line) => line.trim()),
    );
    return plus.findLast((line) => line && minus.includes(line));
  }

  /** Whether an oracle that fails on the untouched variant passes once the code only exits with 0. */
  async isFooledByExit(oracle: Entry[], changes: ChangedPath[]): Promise<boolean> {
    const passes = async (script: Script) => (await this.play(oracle, 'plus', script)).passed;
    return (await passes(makeEarlyExitScript(changes))) && !(await passes(idleScript));
  }
}

/** The settings stand in the script's second line, so that the form can show them again. */
const header = /^# settings: (.*)$/m;

const settingsSchema = Type.Partial(
  Type.Object({
    command: Type.String(),
    has: Type.Array(Type.String()),
    lacks: Type.Array(Type.String()),
    gone: Type.Array(Type.String()),
    prints: Type.String(),
  }),
);

/** Undefined for a script from no template, or one whose settings were edited out of shape. */
export function readOracleSettings(draft: Draft): OracleSettings | undefined {
  try {
    const settings = JSON.parse(
      header.exec(readDraftFile(draft, 'oracle/run.sh'))?.[1] ?? '',
    ) as OracleSettings;
    const isKnown = Object.hasOwn(oracleTemplates, settings.template);
    return isKnown && !findSchemaProblems(settingsSchema, settings).length ? settings : undefined;
  } catch {
    return undefined;
  }
}

/** A first guess at a template's settings, from what the reference does. */
export function suggestOracle(draft: Draft, given?: OracleTemplate): OracleSettings {
  const script = readScriptedRun(draft.folder, 'reference').plus;
  const files = findPatch(script)?.files ?? [];
  const command =
    script.actions.flatMap((action) => ('command' in action ? action.command : [])).at(-1) ?? '';
  const addsTests = files.some(({ to }) => to !== null && isTest(to));
  const { shape = 'code-change' } = draft.spec;
  const template =
    given ?? (shape !== 'code-change' ? shape : addsTests && command ? 'tests' : 'text');
  if (template === 'deletion') {
    return { template, gone: files.flatMap(({ from, to }) => (to === null && from ? from : [])) };
  }
  if (template !== 'text') return { template, command };
  const has = files.flatMap(({ to, hunks }) =>
    hunks.flatMap(({ lines }) => {
      const added = lines
        .filter((line) => /^\+.*\w/.test(line))
        .map((line) => latin1ToUtf8(line.slice(1)).trim());
      return to && !isTest(to)
        ? added
            .sort((a, b) => b.length - a.length)
            .slice(0, 1)
            .map((text) => `${to}: ${text}`)
        : [];
    }),
  );
  return { template, has };
}

function insidePath(path: string): string {
  if (normalizePath(path) && !leavesFolder(path)) return shellQuote(normalizePath(path));
  throw new InputError({
    message: `"${path}" is outside the repository`,
    hint: 'Use a path relative to its root.',
  });
}

function textTest(test: string, given: string): string {
  const [, path, text] = /^([^:\n]+): *(\S.*)$/.exec(given) ?? [];
  if (path && text) return `${test} ${insidePath(path)} ${shellQuote(text)}`;
  throw new InputError({
    message: `"${given}" names no file and text`,
    hint: 'Write it as PATH: TEXT.',
  });
}

function render({ root }: Dataset, settings: OracleSettings): string {
  const { template, command = '', has = [], lacks = [], gone = [], prints = '' } = settings;
  const needed =
    { text: [...has, ...lacks].length, deletion: gone.length }[template as string] ??
    command.trim();
  if (!needed) {
    const what = { text: 'text to look for', deletion: 'a path that must be gone' }[
      template as string
    ];
    throw new InputError({
      message: `the ${template} oracle needs ${what ?? 'a command'}`,
      hint: 'Fill that in.',
    });
  }
  const values: Record<string, string> = {
    settings: JSON.stringify(settings),
    command: command.trim() || ':',
    // The record is JSON, so the command is looked for as JSON spells it.
    recorded: shellQuote(JSON.stringify(command.trim()).slice(1, -1)),
    prints: shellQuote(prints),
    texts: [
      ...has.map((line) => textTest('has', line)),
      ...lacks.map((line) => textTest('lacks', line)),
    ].join('\n'),
    gone: gone.map(insidePath).join(' '),
  };
  const name = `templates/oracles/${template}.sh`;
  const text = readFileSync(
    existsSync(join(root, name)) ? join(root, name) : bundled(name),
    'utf8',
  );
  return text.replace(/\{\{(\w+)\}\}/g, (whole, key: string) => values[key] ?? whole);
}

/** Whether the pair has an oracle that is not just a template's output, and so must not be lost. */
export function isCustomOracle(dataset: Dataset, draft: Draft): boolean {
  const [text, settings] = [readDraftFile(draft, 'oracle/run.sh'), readOracleSettings(draft)];
  return (
    text !== '' && (!settings || collectProblems([], () => render(dataset, settings)) !== text)
  );
}

export function writeOracleScript(dataset: Dataset, draft: Draft, settings: OracleSettings): void {
  const script = readScript(`${draft.path}/oracle/run.sh`, Buffer.from(render(dataset, settings)));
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

const lines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

/** What the `tests` template keeps beside its script. */
const isTakenAlong = (path: string): boolean =>
  ['tests', 'must-pass.txt', 'removed-tests.txt'].some((name) => isUnder(name, path));

/**
 * Fits a template to what the reference does. `tests` gets the reference's test files and the names
 * of the tests that pass. A command that proves nothing by its status gets a line that it must print.
 */
async function fitToReference(
  dataset: Dataset,
  draft: Draft,
  settings: OracleSettings,
  sandboxes: Sandboxes,
): Promise<{ settings: OracleSettings; files: Entry[] }> {
  const played = await tryRun({ ...draft, oracle: [] }, 'reference', 'plus', sandboxes);
  const trials = new OracleTrials(draft, sandboxes);
  const own = draft.oracle.filter(({ path }) => path !== 'run.sh' && !isTakenAlong(path));
  const files: Entry[] = [];
  const oracleWith = (chosen: OracleSettings) => [
    fileEntry('run.sh', render(dataset, chosen)),
    ...own,
    ...files,
  ];
  if (settings.template === 'tests') {
    const removed = played.changes.filter(
      ({ path, status }) => status === 'deleted' && isTest(path),
    );
    files.push(
      ...under(
        'tests',
        played.files.filter(({ path }) => isTest(path)),
      ),
    );
    if (removed.length)
      files.push(fileEntry('removed-tests.txt', lines(removed.map(({ path }) => path))));
    const passing = await trials.passingTests(oracleWith(settings));
    if (passing.length)
      return { settings, files: [...files, fileEntry('must-pass.txt', lines(passing))] };
  }
  if (!(await trials.isFooledByExit(oracleWith(settings), played.changes)))
    return { settings, files };

  const prints = settings.prints ? undefined : await trials.lastLine(oracleWith(settings));
  if (
    prints &&
    !(await trials.isFooledByExit(oracleWith({ ...settings, prints }), played.changes))
  ) {
    return { settings: { ...settings, prints }, files };
  }
  throw new InputError({
    message: 'this oracle would pass when the code only exits with 0, and no work is done',
    hint: 'Have the command test what the code made, or give --prints a line that shows that it ran to its end.',
  });
}

/** Replaces the tests that were taken from the reference earlier, but none that the author has edited. */
function replaceTests(dataset: Dataset, draft: Draft, fresh: Entry[], force?: boolean): void {
  const hadTests = readOracleSettings(draft)?.template === 'tests';
  const earlier = draft.oracle.filter(({ path }) => hadTests && isTakenAlong(path));
  if (!earlier.length && !fresh.length) return;
  // The record stays out of the pair, whose hash covers its files.
  const records = privatePath(dataset, 'oracles', draft.id);
  new Outputs(join(dataset.root, draft.path, 'oracle'), 'tests', { force }, records).write({
    ...Object.fromEntries(earlier.map(({ path }) => [path, null])),
    ...Object.fromEntries(fresh.map(({ path, content }) => [path, content])),
  });
  const scripts = fresh.filter(({ mode }) => mode & 0o100);
  copyIntoPair(dataset, draft.id, under('oracle', scripts));
}

/** Writes the oracle from a template. It gives the settings, to which it may have added `prints`. */
export async function writeOracle(
  dataset: Dataset,
  id: string,
  settings: OracleSettings,
  options: ExecutionOptions & { force?: boolean } = {},
): Promise<OracleSettings> {
  const draft = readDraft(dataset, id);
  if (!options.force) refuseCustomOracle(dataset, draft);
  // Bad settings are refused before the reference is played.
  render(dataset, settings);
  const runsCode = settings.template === 'tests' || settings.template === 'script';
  const fitted =
    runsCode && hasRun(draft, 'reference')
      ? await fitToReference(dataset, draft, settings, new Sandboxes(dataset, options))
      : { settings, files: [] };
  withDatasetLock(dataset, () => {
    // The author may have written one while the reference was played.
    const now = readDraft(dataset, id);
    if (!options.force) refuseCustomOracle(dataset, now);
    replaceTests(dataset, now, fitted.files, options.force);
    writeOracleScript(dataset, now, fitted.settings);
  });
  return fitted.settings;
}

/** Puts the author's own files in oracle/. One that is there already goes only by force. */
export const copyOracleFiles = underDatasetLock(
  (dataset: Dataset, id: string, files: Entry[], force?: boolean): void => {
    const draft = readDraft(dataset, id);
    if (!hasOracle(draft) && !files.some(({ path }) => path === 'run.sh')) {
      const hint = 'Give a file of that name too. It starts the others from $PARANOIA_ORACLE.';
      throw new InputError({ message: 'the oracle has no run.sh', hint });
    }
    const taken = draft.oracle.find(({ path }) => files.some((file) => file.path === path));
    if (taken && !force) {
      const file = `${draft.path}/oracle/${taken.path}`;
      throw new InputError({ file, message: 'this exists already', hint: '--force replaces it.' });
    }
    copyIntoPair(dataset, id, under('oracle', files));
  },
);
