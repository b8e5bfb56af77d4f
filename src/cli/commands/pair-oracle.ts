import { readDraft, textIn } from '../../authoring/editing/draft.js';
import { settingsOf, type OracleSettings } from '../../authoring/proposals/oracle-templates.js';
import { suggestOracle, writeOracle } from '../../authoring/proposals/oracle.js';
import { InputError } from '../../dataset/errors.js';
import { indent } from '../../dataset/text.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';

export default async function pairOracle(
  invocation: Invocation<ExecutionFlags & Partial<OracleSettings> & { force?: boolean }>,
) {
  const { options, terminal } = invocation;
  const { dataset, id } = namedPair(invocation);
  const suggested = suggestOracle(readDraft(dataset, id), options.template);
  const { template } = suggested;
  const given = (['command', 'has', 'lacks', 'gone', 'prints'] as const).filter(
    (key) => options[key] !== undefined,
  );
  const stray = given.find((key) => !settingsOf[template].includes(key));
  if (stray) {
    const hint = `It takes ${settingsOf[template].map((key) => `--${key}`).join(' and ')}; --template picks another.`;
    throw new InputError({ message: `the ${template} oracle takes no --${stray}`, hint });
  }
  const settings = { ...suggested, ...Object.fromEntries(given.map((key) => [key, options[key]])) };
  await writeOracle(dataset, id, settings, { ...execution(invocation), force: options.force });
  const script = textIn(readDraft(dataset, id), 'oracle/run.sh');
  terminal.result({ id, settings, script }, () => [
    `Wrote pairs/${id}/oracle/run.sh:`,
    indent(script),
  ]);
  return exitStatus.fine;
}
