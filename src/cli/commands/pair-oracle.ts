import { basename } from 'node:path';
import {
  suggestOracle,
  templateSettings,
  type OracleSettings,
} from '../../authoring/oracle-templates.js';
import { copyOracleFiles, writeOracle } from '../../authoring/oracle.js';
import { readDraft, readDraftFile } from '../../dataset/draft.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { indent } from '../../platform/text.js';
import { givenFile } from '../given-file.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';
import { nextInPair } from '../next-in-pair.js';

type Flags = ExecutionFlags & Partial<OracleSettings> & { file?: string[]; force?: boolean };

export default async function pairOracle(invocation: Invocation<Flags>) {
  const { options, terminal } = invocation;
  const { dataset, id } = namedPair(invocation);
  if (options.file) {
    const files = options.file.map((path) => fileEntry(basename(path), givenFile(path)));
    copyOracleFiles(dataset, id, files, options.force);
    const script = readDraftFile(readDraft(dataset, id), 'oracle/run.sh');
    terminal.result({ id, settings: null, script }, () => [
      `Wrote them in pairs/${id}/oracle/.`,
      nextInPair(dataset, id),
    ]);
    return exitStatus.fine;
  }
  const suggested = suggestOracle(readDraft(dataset, id), options.template);
  const { template } = suggested;
  const given = (['command', 'has', 'lacks', 'gone', 'prints'] as const).filter(
    (key) => options[key] !== undefined,
  );
  const stray = given.find((key) => !templateSettings[template].includes(key));
  if (stray) {
    const hint = `It takes ${templateSettings[template].map((key) => `--${key}`).join(' and ')}; --template picks another.`;
    throw new InputError({ message: `the ${template} oracle takes no --${stray}`, hint });
  }
  const chosen = { ...suggested, ...Object.fromEntries(given.map((key) => [key, options[key]])) };
  const settings = await writeOracle(dataset, id, chosen, {
    ...execution(invocation),
    force: options.force,
  });
  const script = readDraftFile(readDraft(dataset, id), 'oracle/run.sh');
  terminal.result({ id, settings, script }, () => [
    `Wrote pairs/${id}/oracle/run.sh:`,
    indent(script),
    nextInPair(dataset, id),
  ]);
  return exitStatus.fine;
}
