import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import {
  describeReach,
  isTrustedInAnyDataset,
  TrustError,
  withConsentRule,
  type Reach,
} from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { cachePath, memo } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { indent } from '../platform/text.js';
import { JobRefusedError, JobReturnedError, type WorkerJob } from '../queue/consumer.js';
import { loadReceivedPair, unpackDataset, type JobInputs } from '../queue/job-inputs.js';
import { probeBackend } from '../sandbox/backends.js';
import { DiskFullError, isDiskFull } from '../sandbox/disk.js';
import { withSandbox, type Base, type SandboxBackend } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

interface WorkerSettings {
  name: string;
  /** The backends that worked when the worker started. */
  backends: SandboxBackend[];
  /** The ids that the worker's owner gave with `--trust`. */
  trustedIds: string[];
  /** The options for everything that opens sandboxes. */
  execution: ExecutionOptions;
  onJob: (episode: string, outcome: string) => void;
}

type JobWithInputs = WorkerJob<{ inputs: JobInputs }>;

/** The shared objects are dropped beyond this many, so that a worker's memory does not keep growing. */
const maxSharedObjects = 1024;

/** What a worker's jobs share: its settings, its sandboxes and the datasets that it has unpacked. */
export class WorkerContext {
  private readonly shared = new Map<string, unknown>();

  constructor(readonly settings: WorkerSettings) {}

  /**
   * Runs a job with the owner's consent. A job that fails for something that this machine lacks is
   * refused, since another worker may be able to do it.
   */
  async runJob<T>(work: () => Promise<T>): Promise<T> {
    const isTrusted = (id: string) =>
      this.settings.trustedIds.includes(id) || isTrustedInAnyDataset(id);
    try {
      await requireDiskSpace();
      return await withConsentRule(isTrusted, work);
    } catch (error) {
      // A shared object may hold the failure, so the next job makes them all again.
      if (!(error instanceof JobReturnedError)) this.shared.clear();
      if (error instanceof TrustError) throw createTrustRefusal(error.reaches);
      if (error instanceof EnvironmentError || isDiskFullError(error)) {
        throw new JobRefusedError(errorMessage(error));
      }
      throw error;
    }
  }

  /** Makes an object once for all the jobs that ask for it by the same key. */
  share<T>(key: unknown[], make: () => T): T {
    if (this.shared.size > maxSharedObjects) this.shared.clear();
    return memo(this.shared, hashJson(key), make) as T;
  }

  /** Opens a dataset that has the job's paranoia.yaml and no pairs. */
  openSettingsDataset({ task: { inputs }, download }: JobWithInputs): Promise<Dataset> {
    return this.share(['settings', inputs.settings], () =>
      unpackDataset([inputs.settings], download),
    );
  }

  async loadPair(
    { task: { inputs }, download }: JobWithInputs,
    id: string,
    hash: string,
  ): Promise<Pair> {
    const archives = [inputs.settings, inputs.repo, inputs.pairs];
    const dataset = await this.share(['dataset', archives], () =>
      unpackDataset(archives, download),
    );
    return this.share(['pair', archives, id], () => loadReceivedPair(dataset, id, hash));
  }

  /** Returns the worker's backends that a job allows. A job can narrow the choice, and not widen it. */
  narrowBackends(allowed?: SandboxKind[]): SandboxBackend[] {
    const { backends } = this.settings;
    const usable = backends.filter(({ name }) => !allowed || allowed.includes(name));
    if (usable.length) return usable;
    const own = backends.map(({ name }) => name).join(' or ');
    throw new JobRefusedError(`it runs pairs in ${own}, not in ${allowed?.join(' or ') ?? ''}`);
  }

  getSandboxes(dataset: Dataset, backends: SandboxBackend[]): Sandboxes {
    const sandbox = backends.map(({ name }) => name);
    const options = { ...this.settings.execution, sandbox };
    return this.share(['sandboxes', dataset.root, sandbox], () => new Sandboxes(dataset, options));
  }
}

function createTrustRefusal(reaches: Reach[]): JobRefusedError {
  const ids = reaches.map(({ id }) => id);
  const lines = [
    'its owner has not trusted these settings:',
    ...reaches.flatMap(describeReach).map((line) => indent(line)),
    `To trust them, start the worker with \`--trust ${ids.join(',')}\`, or run \`paranoia trust\` in a copy of the dataset on its machine.`,
  ];
  return new JobRefusedError(lines.join('\n'), ids);
}

/** Returns those of the backends that work now, and throws if none does. */
export async function findWorkingBackends(backends: SandboxBackend[]): Promise<SandboxBackend[]> {
  const working: SandboxBackend[] = [];
  const reasons: string[] = [];
  for (const backend of backends) {
    try {
      await probeBackend(backend);
      working.push(backend);
    } catch (error) {
      reasons.push(indent(`${backend.name}: ${errorMessage(error)}`));
    }
  }
  if (working.length) return working;
  const message = ['this machine has no sandbox', ...reasons].join('\n');
  throw new EnvironmentError(message, '`paranoia doctor` says more.');
}

/** The system and the Docker engine tell of a full disk only in their messages. */
export const isDiskFullError = (error: unknown): boolean =>
  error instanceof DiskFullError || /no space left on device/i.test(errorMessage(error));

/** Jobs call this afterwards too, since a result that was made on a full disk cannot be trusted. */
export async function requireDiskSpace(): Promise<void> {
  await mkdir(cachePath(), { recursive: true });
  const fullFolder = [tmpdir(), cachePath()].find(isDiskFull);
  if (fullFolder) throw new DiskFullError(fullFolder);
}

/** Throws if the base's sandboxes have a disk of their own, such as a Docker engine's, that is full. */
export async function requireRemoteDiskSpace(base: Base): Promise<void> {
  if (!base.remoteDisk) return;
  await withSandbox(base, undefined, (sandbox) => sandbox.halt()).catch((error: unknown) => {
    if (isDiskFullError(error)) throw error;
  });
}
