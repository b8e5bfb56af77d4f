import { configFile } from '../dataset/dataset.js';
import { EnvironmentError } from '../platform/errors.js';
import type { Base, SandboxOptions } from '../sandbox/sandbox.js';
import { withScratch } from '../sandbox/scratch.js';
import type { Crew } from './crew.js';
import type { Declared } from './declared.js';
import type { Allowance } from './gateway/allowance.js';
import { harnessedAgent, takeAlone } from './harnessed.js';

/**
 * Lets the agent's own program make one request from a sandbox. That tries the key, the model and
 * its settings, the binary and the relay together, and a subscription answers no other client.
 */
export async function preflight(
  crew: Crew,
  declared: Declared,
  base: Base,
  options: SandboxOptions & { allowance?: Allowance },
) {
  const [access, program] = [await crew.access(declared), await crew.program(declared, base)];
  if (!access) return;
  options.onStep?.(`trying ${declared.name} with one request to ${access.endpoint}`);
  const impatient = {
    retries: Math.min(access.retries, 2),
    timeout_seconds: Math.min(access.timeout_seconds, 60),
  };
  const gateway = crew.openGateway(
    declared,
    { ...access, ...impatient },
    { requests: 1, allowance: options.allowance },
  );
  const { outage, problem } = await withScratch((logs) => {
    const turn = { declared, prompt: 'Reply with OK.', logs, program, gateway };
    const agent = harnessedAgent({ ...turn, until: gateway.answered });
    return takeAlone(agent, base, 120, options);
  });
  if (gateway.ledger.tokens.requests && !gateway.ledger.fault) return;
  throw new EnvironmentError(
    `${declared.name} failed its preflight: ${outage ?? problem?.message ?? 'it asked its model nothing'}`,
    `Check the key, and the settings of ${declared.name} in ${configFile}.`,
  );
}
