import { comparePair } from '../../authoring/inspect.js';
import { renderVariantComparison } from '../../views/variants.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';

export default async function pairDiff(invocation: Invocation<ExecutionFlags>) {
  const { dataset, id } = namedPair(invocation);
  const comparison = await comparePair(dataset, id, execution(invocation));
  invocation.terminal.result(comparison, () =>
    renderVariantComparison(comparison, process.stdout.columns || 120),
  );
  return exitStatus.fine;
}
