import { agentView } from '../../authoring/inspect.js';
import type { Variant } from '../../dataset/variants.js';
import { renderAgentView } from '../../views/variants.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';

export default async function pairSee(
  invocation: Invocation<ExecutionFlags & { variant: Variant }>,
) {
  const { dataset, id } = namedPair(invocation);
  const view = await agentView(dataset, id, invocation.options.variant, execution(invocation));
  invocation.terminal.result(view, () => renderAgentView(view));
  return exitStatus.fine;
}
