import { requireConsent } from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Repo } from '../dataset/repo.js';
import type { Variant } from '../dataset/variants.js';
import { Cache, cachePath, memo } from '../platform/cache.js';
import { EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import { pickProgress, type ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { chooseBackends, listRepoReaches, type BackendOptions } from './backends.js';
import { memoUntilLost } from './cached-folder.js';
import {
  hashSharedLayer,
  hashVariantLayer,
  layOutShared,
  layOutVariant,
  type Layer,
  type PairLayout,
} from './layout.js';
import {
  BuildError,
  type Base,
  type BaseBuilder,
  type Mounts,
  type Sandbox,
  type SandboxBackend,
  type SandboxOptions,
} from './sandbox.js';

/** The options of every function that opens sandboxes. */
export interface ExecutionOptions extends BackendOptions, ProgressOptions {
  /** How many sandboxes work at once. The default is one for each core. */
  jobs?: number;
}

/** One variant of a pair, ready to be opened any number of times. */
export interface Workspace extends Layer {
  base: Base;
  open(mounts?: Mounts): Promise<Sandbox>;
}

const layerCache = new Cache<Layer>('layers');

/** The bases and workspaces of one command. Each is made once, however often it is asked for. */
export class Sandboxes {
  readonly options: SandboxOptions;
  private readonly backends: SandboxBackend[];
  private readonly builders = new Map<SandboxBackend, Promise<BaseBuilder>>();
  private readonly bases = new Map<string, Promise<Base>>();
  private readonly pendingLayers = new Map<string, Promise<Layer>>();
  private readonly buildIds = new Map<string, Promise<string>>();

  constructor({ root, limits }: Pick<Dataset, 'root' | 'limits'>, options: ExecutionOptions) {
    this.options = { ...pickProgress(options), limits, hidden: [root, bundled(), cachePath()] };
    this.backends = chooseBackends(options);
  }

  /** Throws one TrustError for all that these repositories reach without the user's consent. */
  requireConsent(repos: Iterable<Repo>): void {
    requireConsent([...new Set(repos)].flatMap((repo) => listRepoReaches(repo, this.backends)));
  }

  /** Prepares the repository in the first backend that can serve it. */
  base(repo: Repo): Promise<Base> {
    return memoUntilLost(this.bases, `${repo.name} ${repo.hash}`, async () => {
      this.requireConsent([repo]);
      const reasons: string[] = [];
      for (const backend of this.backends) {
        try {
          const builder = await memo(this.builders, backend, async () => {
            const created = backend.create(this.options);
            await created.probe();
            return created;
          });
          const base = await builder.prepare(repo);
          return { ...base, kind: backend.name, isIsolated: backend.isolates };
        } catch (error) {
          const isUnavailable = error instanceof EnvironmentError && !(error instanceof BuildError);
          if (!isUnavailable || this.backends.length === 1) throw error;
          reasons.push(indent(`${backend.name}: ${error.message}`));
        }
      }
      const hasTriedHost = this.backends.some(({ name }) => name === 'host');
      throw new EnvironmentError(
        [`no sandbox can serve ${repo.name}`, ...reasons].join('\n'),
        hasTriedHost ? undefined : 'For pairs that you trust, `--sandbox host` needs neither.',
      );
    });
  }

  /** Returns what the pair's setup fixture does to the base, which all variants share. */
  async shared(pair: PairLayout): Promise<Layer> {
    const base = await this.base(pair.repo);
    return this.loadLayer(hashSharedLayer(base, pair), () =>
      layOutShared(base, pair, this.options),
    );
  }

  /** Lays out one variant. It throws an InputError if a fixture fails. */
  async workspace(pair: PairLayout, variant: Variant): Promise<Workspace> {
    const base = await this.base(pair.repo);
    const layer = await this.loadLayer(hashVariantLayer(base, pair, variant), async () =>
      layOutVariant(base, await this.shared(pair), { pair, variant }, this.options),
    );
    async function open(mounts?: Mounts): Promise<Sandbox> {
      const sandbox = await base.open(mounts);
      try {
        await sandbox.write('workspace', layer.entries);
      } catch (error) {
        await sandbox.close();
        throw error;
      }
      return sandbox;
    }
    return { ...layer, base, open };
  }

  /**
   * Returns an id for what a pair's variants share: the base and the result of the setup fixture.
   * A repository's `setup` may fetch or make anything, so each time that it runs gives a new id.
   */
  async identifyBuild(pair: PairLayout): Promise<string> {
    const base = await this.base(pair.repo);
    return memo(this.buildIds, `${hashSharedLayer(base, pair)} ${base.origin ?? ''}`, async () => {
      const { entries } = await this.shared(pair);
      const setupRun = pair.repo.spec.setup && (base.imageId ?? base.origin);
      return hashJson([base.key, setupRun, entries.map(hashJson).sort()]).slice(0, 32);
    });
  }

  /** A finished layer is kept only on disk, so that memory does not grow with the dataset. */
  private loadLayer(key: string, make: () => Promise<Layer>): Promise<Layer> {
    async function load(): Promise<Layer> {
      const cached = layerCache.get(key);
      if (cached) return cached;
      const layer = await make();
      layerCache.set(key, layer);
      return layer;
    }
    return memo(this.pendingLayers, key, () =>
      load().finally(() => this.pendingLayers.delete(key)),
    );
  }
}
