import { searchFiles } from '../../authoring/working-copy/edit-files.js';
import { openWorkingCopy } from '../../authoring/working-copy/working-copy.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';

export default async function pairSearch(
  invocation: Invocation<ExecutionFlags & { part: string }>,
) {
  const { args, options, terminal } = invocation;
  const { dataset, id } = namedPair(invocation);
  const copy = await openWorkingCopy(dataset, id, options.part, execution(invocation));
  const lines = await searchFiles(copy, args[1] ?? '');
  terminal.result({ lines }, () =>
    lines.length
      ? lines.map(({ path, line, text }) => [styled('cyan', `${path}:${line}`), `: ${text}`])
      : ['It is nowhere in these files.'],
  );
  return exitStatus.fine;
}
