import { memo } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { memoUntilLost } from '../sandbox/cached-folder.js';
import type { Base, Program, Progress } from '../sandbox/sandbox.js';
import type { Agent } from './agent.js';
import type { Declared } from './declared.js';
import type { Allowance } from './gateway/allowance.js';
import { Gateway, type GatewayOptions } from './gateway/gateway.js';
import { ModelRule } from './gateway/model-rule.js';
import { accessTo, type Access } from './gateway/provider.js';
import { harnessedAgent, type Engagement } from './harnessed.js';
import { copiedProgram, packagedProgram } from './programs.js';

/** The keys and programs of one command's real agents. Each is fetched once, when first needed. */
export class Crew {
  private readonly accesses = new Map<Declared, Promise<Access>>();
  private readonly rules = new Map<Declared, ModelRule>();
  private readonly programs = new Map<unknown, Promise<Program>>();

  constructor(private readonly options: Progress) {}

  async access(declared: Declared): Promise<Access | undefined> {
    const { provider } = declared;
    return provider && memo(this.accesses, declared, () => accessTo(provider, this.options.signal));
  }

  async program(
    { harness: { cli }, spec, files }: Declared,
    base: Base,
  ): Promise<Program | undefined> {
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

  openGateway(declared: Declared, access: Access, options: GatewayOptions): Gateway {
    const rule = this.rules.get(declared) ?? new ModelRule(declared.spec);
    this.rules.set(declared, rule);
    return new Gateway(access, { ...options, rule });
  }

  /** The agent for one turn in a sandbox of `base`. */
  async engage(
    declared: Declared,
    base: Base,
    {
      allowance,
      ...turn
    }: Pick<Engagement, 'prompt' | 'logs' | 'inquiry'> & { allowance?: Allowance },
  ): Promise<Agent> {
    const [access, program] = [await this.access(declared), await this.program(declared, base)];
    return harnessedAgent({
      declared,
      ...turn,
      program,
      gateway:
        access &&
        this.openGateway(declared, access, { requests: turn.inquiry?.requests, allowance }),
    });
  }
}
