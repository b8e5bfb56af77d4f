import { configFile } from '../dataset/dataset.js';
import { memo } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';
import { memoUntilLost } from '../sandbox/cached-folder.js';
import type { AgentProgram, Base, SandboxOptions } from '../sandbox/sandbox.js';
import { withScratch } from '../sandbox/scratch.js';
import type { Agent } from './agent.js';
import type { Allowance } from './gateway/allowance.js';
import { Gateway, type GatewayOptions } from './gateway/gateway.js';
import { ModelRule } from './gateway/model-rule.js';
import { openAccess, type Access } from './gateway/provider.js';
import { createHarnessAgent, runInBareSandbox, type Engagement } from './harness-agent.js';
import { copiedProgram, packagedProgram } from './programs.js';
import type { DeclaredAgent } from './settings.js';

/** The keys and programs of one command's real agents. Each is fetched once, when first needed. */
export class AgentFactory {
  private readonly accesses = new Map<DeclaredAgent, Promise<Access>>();
  private readonly rules = new Map<DeclaredAgent, ModelRule>();
  private readonly programs = new Map<unknown, Promise<AgentProgram>>();

  constructor(private readonly options: ProgressOptions) {}

  async getAccess(declared: DeclaredAgent): Promise<Access | undefined> {
    const { provider } = declared;
    return (
      provider && memo(this.accesses, declared, () => openAccess(provider, this.options.signal))
    );
  }

  async program(
    { harness: { cli }, spec, files }: DeclaredAgent,
    base: Base,
  ): Promise<AgentProgram | undefined> {
    if (!cli)
      return files && memoUntilLost(this.programs, files, () => copiedProgram(files, this.options));
    if (base.kind === 'host') {
      throw new EnvironmentError(
        `${spec.harness} runs every command that its model asks for, and the host sandbox isolates nothing`,
        'Use `--sandbox docker` or `--sandbox bwrap`.',
      );
    }
    const name = cli.packageFor(spec.version ?? cli.version, await base.platform());
    return memoUntilLost(this.programs, name, () => packagedProgram(name, this.options));
  }

  openGateway(declared: DeclaredAgent, access: Access, options: GatewayOptions): Gateway {
    const rule = this.rules.get(declared) ?? new ModelRule(declared.spec);
    this.rules.set(declared, rule);
    return new Gateway(access, { ...options, rule });
  }

  /** The agent for one turn in a sandbox of `base`. */
  async createAgent(
    declared: DeclaredAgent,
    base: Base,
    {
      allowance,
      ...turn
    }: Pick<Engagement, 'prompt' | 'logs' | 'readOnlyTask'> & { allowance?: Allowance },
  ): Promise<Agent> {
    const [access, program] = [await this.getAccess(declared), await this.program(declared, base)];
    return createHarnessAgent({
      declared,
      ...turn,
      program,
      gateway:
        access &&
        this.openGateway(declared, access, { requests: turn.readOnlyTask?.requests, allowance }),
    });
  }
}

/**
 * Lets the agent's own program make one request from a sandbox. That tries the key, the model and
 * its settings, the binary and the relay together, and a subscription answers no other client.
 */
export async function preflight(
  crew: AgentFactory,
  declared: DeclaredAgent,
  base: Base,
  options: SandboxOptions & { allowance?: Allowance },
) {
  const [access, program] = [await crew.getAccess(declared), await crew.program(declared, base)];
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
    const agent = createHarnessAgent({ ...turn, until: gateway.answered });
    return runInBareSandbox(agent, base, 120, options);
  });
  if (gateway.ledger.tokens.requests && !gateway.ledger.fault) return;
  throw new EnvironmentError(
    `${declared.name} failed its preflight: ${outage ?? problem?.message ?? 'it asked its model nothing'}`,
    `Check the key, and the settings of ${declared.name} in ${configFile}.`,
  );
}
