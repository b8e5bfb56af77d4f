import { configFile } from '../dataset/dataset.js';
import { memo } from '../platform/cache.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';
import { memoUntilLost } from '../sandbox/cached-folder.js';
import type { AgentProgram, Base, SandboxOptions } from '../sandbox/sandbox.js';
import { withScratch } from '../sandbox/scratch.js';
import type { Agent } from './agent.js';
import { Gateway, type GatewayOptions } from './gateway/gateway.js';
import { openAccess, type ProviderAccess } from './gateway/provider.js';
import { ModelRule } from './gateway/request-rules.js';
import type { Allowance } from './gateway/usage-meter.js';
import { createHarnessAgent, runInBareSandbox, type TurnOptions } from './harness-agent.js';
import { cacheProgram, cacheProgramFiles } from './programs.js';
import type { DeclaredAgent } from './settings.js';

/** Creates the harness agents of one command. Each key and program is fetched only once. */
export class AgentFactory {
  private readonly accesses = new Map<DeclaredAgent, Promise<ProviderAccess>>();
  private readonly rules = new Map<DeclaredAgent, ModelRule>();
  private readonly programs = new Map<unknown, Promise<AgentProgram>>();

  constructor(private readonly progress: ProgressOptions) {}

  /** Creates the agent for one turn in a sandbox of `base`. */
  async createAgent(
    declared: DeclaredAgent,
    base: Base,
    { allowance, ...turn }: Omit<TurnOptions, 'program' | 'gateway'> & { allowance?: Allowance },
  ): Promise<Agent> {
    const access = await this.getAccess(declared);
    const program = await this.getProgram(declared, base);
    const maxRequests = turn.readOnlyTask?.requests;
    const gateway = access && this.openGateway(declared, access, { maxRequests, allowance });
    return createHarnessAgent(declared, { ...turn, program, gateway });
  }

  async getAccess(declared: DeclaredAgent): Promise<ProviderAccess | undefined> {
    const { provider } = declared;
    if (!provider) return undefined;
    return memo(this.accesses, declared, () => openAccess(provider, this.progress.signal));
  }

  async getProgram(declared: DeclaredAgent, base: Base): Promise<AgentProgram | undefined> {
    const { harness, spec, files } = declared;
    if (!harness.cli) {
      if (!files) return undefined;
      return memoUntilLost(this.programs, files, () => cacheProgramFiles(files, this.progress));
    }
    if (!base.isIsolated) {
      throw new EnvironmentError(
        `${spec.harness} runs every command that its model asks for, and the ${base.kind} sandbox isolates nothing`,
        'Use `--sandbox docker` or `--sandbox bwrap`.',
      );
    }
    const version = spec.version ?? harness.cli.version;
    const source = await harness.cli.getSource(version, await base.platform(), base);
    return memoUntilLost(this.programs, source.name, () => cacheProgram(source, this.progress));
  }

  openGateway(declared: DeclaredAgent, access: ProviderAccess, options: GatewayOptions): Gateway {
    const rule = memo(this.rules, declared, () => new ModelRule(declared.spec));
    const maxRefusals = declared.harness.cli?.maxRefusals;
    return new Gateway(access, { ...options, rule, maxRefusals });
  }
}

/**
 * Has the agent's own program make one request from a sandbox, and throws if that fails. This tests
 * the key, the model, the settings and the binary together. Paranoia cannot send the request
 * itself, because a subscription answers only the vendor's CLI.
 */
export async function preflight(
  factory: AgentFactory,
  declared: DeclaredAgent,
  base: Base,
  options: SandboxOptions & Pick<TurnOptions, 'readOnlyTask'> & { allowance?: Allowance },
): Promise<void> {
  const access = await factory.getAccess(declared);
  const program = await factory.getProgram(declared, base);
  if (!access) return;
  options.onStep?.(`trying ${declared.name} with one request to ${access.endpoint}`);
  const retries = Math.min(access.retries, 2);
  const timeout_seconds = Math.min(access.timeout_seconds, 60);
  const limits = { maxRequests: 1, allowance: options.allowance };
  const gateway = factory.openGateway(declared, { ...access, retries, timeout_seconds }, limits);
  const { readOnlyTask } = options;
  const turn = { prompt: 'Reply with OK.', program, gateway, until: gateway.firstRequestEnded };
  const { outage, problem, mismatch } = await withScratch((logs) =>
    runInBareSandbox(
      createHarnessAgent(declared, { ...turn, logs, readOnlyTask }),
      base,
      120,
      options,
    ),
  );
  if (mismatch) throw new InputError(mismatch);
  if (gateway.meter.tokens.requests && !gateway.meter.fault) return;
  throw new EnvironmentError(
    `${declared.name} failed its preflight: ${outage ?? problem?.message ?? 'it asked its model nothing'}`,
    `Check the key, and the settings of ${declared.name} in ${configFile}.`,
  );
}
