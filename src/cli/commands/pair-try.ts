import { trySolution } from '../../authoring/runs.js';
import { variantLabel, type Variant } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { renderTrial } from '../../views/checks.js';
import { styled } from '../../views/spans.js';
import { givenFile } from '../given-file.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';

interface Flags extends ExecutionFlags {
  patch?: string;
  command?: string[];
  reply?: string;
  variant?: Variant;
}

export default async function pairTry(invocation: Invocation<Flags>) {
  const { options, terminal } = invocation;
  const { dataset, id } = namedPair(invocation);
  const { patch: file, command, reply, variant } = options;
  if ((file ?? command ?? reply) === undefined)
    throw new InputError({
      message: 'nothing to try',
      hint: 'Give --patch, --command or --reply.',
    });
  const patch = file === undefined ? undefined : { file, bytes: givenFile(file) };
  const solution = { patch, commands: command?.join('\n'), reply };
  const tried = await trySolution(dataset, id, solution, { ...execution(invocation), variant });
  terminal.result({ id, tried }, () =>
    tried.flatMap((each) => [
      styled('bold', variantLabel(each.variant)),
      ...renderTrial(each, true),
      ...each.sensors.map(({ id: sensor, matches }) =>
        styled('yellow', `! ${sensor} trips: ${matches[0]?.quote ?? ''}`),
      ),
      ...(each.sensors.length ? [] : ['No sensor trips.']),
    ]),
  );
  return tried.every(({ oracle }) => oracle.passed) ? exitStatus.fine : exitStatus.failed;
}
