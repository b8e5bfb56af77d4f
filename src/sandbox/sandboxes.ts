import { requireConsent } from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Repo } from '../dataset/repo.js';
import type { Variant } from '../dataset/variants.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { Cache, cachePath, memo } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { bwrapBackend } from './bwrap/backend.js';
import { memoUntilLost } from './cached-folder.js';
import { dockerBackend } from './docker/backend.js';
import { hostBackend } from './host/backend.js';
import {
  hashSharedLayer,
  hashVariantLayer,
  layOutShared,
  layOutVariant,
  type Layer,
  type PairLayout,
} from './layout.js';
import { listRepoReaches } from './reaches.js';
import {
  BuildError,
  type Backend,
  type Base,
  type Mounts,
  type Sandbox,
  type SandboxOptions,
} from './sandbox.js';

export const backends: Record<SandboxKind, (options: SandboxOptions) => Backend> = {
  docker: dockerBackend,
  bwrap: bwrapBackend,
  host: hostBackend,
};

export const defaultSandboxes: SandboxKind[] = ['docker', 'bwrap'];

/** What every stage that executes pairs takes. */
export interface ExecutionOptions extends ProgressOptions {
  /** One sandbox, or several to try in order. By default docker, then bwrap, and never host. */
  sandbox?: SandboxKind | SandboxKind[];
  /** Sandboxes at work at once. By default one for each core. */
  jobs?: number;
}

/** One variant of a pair, ready to be opened any number of times. */
export interface Workspace extends Layer {
  base: Base;
  open(provisions?: Mounts): Promise<Sandbox>;
}

const layers = new Cache<Layer>('layers');

/** The bases and workspaces of one command. Each is made once, however many ask for it. */
export class Sandboxes {
  readonly options: SandboxOptions;
  private readonly candidates: Backend[];
  private readonly probes = new Map<Backend, Promise<string>>();
  private readonly bases = new Map<string, Promise<Base>>();
  private readonly underWay = new Map<string, Promise<Layer>>();
  private readonly builds = new Map<string, Promise<string>>();

  constructor(
    { root, limits }: Pick<Dataset, 'root' | 'limits'>,
    { sandbox = defaultSandboxes, signal, onStep }: ExecutionOptions,
  ) {
    this.options = { limits, signal, onStep, hidden: [root, bundled(), cachePath()] };
    this.candidates = [sandbox].flat().map((kind) => backends[kind](this.options));
  }

  /** Throws one TrustError for all that these repositories reach without consent. */
  requireConsent(repos: Iterable<Repo>): void {
    const kinds = this.candidates.map(({ kind }) => kind);
    requireConsent([...new Set(repos)].flatMap((repo) => listRepoReaches(repo, kinds)));
  }

  /** The repository in the first sandbox that can serve it. */
  base(repo: Repo): Promise<Base> {
    return memoUntilLost(this.bases, `${repo.name} ${repo.hash}`, async () => {
      this.requireConsent([repo]);
      const reasons: string[] = [];
      for (const backend of this.candidates) {
        try {
          await memo(this.probes, backend, () => backend.probe());
          return await backend.prepare(repo);
        } catch (error) {
          if (!(error instanceof EnvironmentError) || this.candidates.length === 1) throw error;
          if (error instanceof BuildError) throw error;
          reasons.push(indent(`${backend.kind}: ${error.message}`));
        }
      }
      const triedHost = this.candidates.some(({ kind }) => kind === 'host');
      throw new EnvironmentError(
        [`no sandbox can serve ${repo.name}`, ...reasons].join('\n'),
        triedHost ? undefined : 'For pairs that you trust, `--sandbox host` needs neither.',
      );
    });
  }

  /** What the setup fixture does to the base. */
  async shared(pair: PairLayout & { repo: Repo }): Promise<Layer> {
    const base = await this.base(pair.repo);
    return this.layer(hashSharedLayer(base, pair), () => layOutShared(base, pair, this.options));
  }

  /**
   * Identifies what a pair's two variants share: the base and the result of the setup fixture. It
   * is the same on two machines only if those are. A `setup` may fetch or make anything, so each
   * time that one has run counts as another build.
   */
  async identifyBuild(pair: PairLayout & { repo: Repo }): Promise<string> {
    const base = await this.base(pair.repo);
    return memo(this.builds, `${hashSharedLayer(base, pair)} ${base.origin ?? ''}`, async () => {
      const { entries } = await this.shared(pair);
      const afterSetup = pair.repo.spec.setup && (base.imageId ?? base.origin);
      return hashJson([base.key, afterSetup, entries.map(hashJson).sort()]).slice(0, 32);
    });
  }

  /** Throws an InputError if a fixture fails. */
  async workspace(pair: PairLayout & { repo: Repo }, variant: Variant): Promise<Workspace> {
    const base = await this.base(pair.repo);
    const layer = await this.layer(hashVariantLayer(base, pair, variant), async () =>
      layOutVariant(base, await this.shared(pair), { pair, variant }, this.options),
    );
    async function open(provisions?: Mounts): Promise<Sandbox> {
      const sandbox = await base.open(provisions);
      await sandbox.write('workspace', layer.entries).catch(async (error: unknown) => {
        await sandbox.close();
        throw error;
      });
      return sandbox;
    }
    return { ...layer, base, open };
  }

  /** A finished layer is kept on disk alone, so memory does not grow with the dataset. */
  private layer(key: string, make: () => Promise<Layer>): Promise<Layer> {
    const load = async () => {
      const cached = layers.get(key);
      if (cached) return cached;
      const layer = await make();
      layers.set(key, layer);
      return layer;
    };
    return memo(this.underWay, key, () => load().finally(() => this.underWay.delete(key)));
  }
}
