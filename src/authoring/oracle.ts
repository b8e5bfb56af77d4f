// Writes a pair's oracle, either from the author's own files or from a template.

import { join } from 'node:path';
import {
  privatePath,
  underDatasetLock,
  withDatasetLock,
  type Dataset,
} from '../dataset/dataset.js';
import { hasOracle, hasRun, readDraft, type Draft } from '../dataset/draft.js';
import { Outputs } from '../dataset/outputs.js';
import { readScript } from '../dataset/pair/scripted-run.js';
import { InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { moveUnder } from '../sandbox/files.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { fitOracle, isGenerated } from './fit-oracle.js';
import {
  findMissingSetting,
  isCustomOracle,
  readOracleSettings,
  renderOracle,
  type OracleSettings,
} from '../repos/oracle-templates.js';
import { copyIntoPair, writePairFile } from './parts.js';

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

/**
 * Writes a pair's oracle from a template. Returns the settings, which it completes from the reference.
 * `tests` without a command finds one, and becomes `text` if the reference changes no code.
 */
export async function writeOracle(
  dataset: Dataset,
  id: string,
  settings: OracleSettings,
  options: ExecutionOptions & { force?: boolean } = {},
): Promise<OracleSettings> {
  const draft = readDraft(dataset, id);
  if (!options.force) refuseCustomOracle(dataset, draft);
  const { template, command } = settings;
  const isComplete = !findMissingSetting(settings);
  // Rendering refuses bad settings before time is spent on playing the reference.
  if (isComplete) renderOracle(dataset, settings);
  const needsFitting =
    template === 'read-only' ? settings.answer === undefined : !isComplete || command?.trim();
  const fitted =
    needsFitting && hasRun(draft, 'reference')
      ? await fitOracle(dataset, draft, settings, new Sandboxes(dataset, options))
      : { settings, testFiles: [] };
  renderOracle(dataset, fitted.settings);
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

/** Replaces the test files that were taken from the reference, unless the author has edited them. */
function replaceTestFiles(dataset: Dataset, draft: Draft, files: Entry[], force?: boolean): void {
  const { template } = readOracleSettings(draft) ?? {};
  const hadTests = template === 'tests' || template === 'deletion';
  const oldFiles = draft.oracle.filter((file) =>
    hadTests ? isGenerated(file) : template === 'script' && file.path === 'solution-paths.txt',
  );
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
