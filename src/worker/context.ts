import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import {
  describeReach,
  isTrustedInAnyDataset,
  TrustError,
  withConsentRule,
  type Reach,
} from '../dataset/consent.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { cachePath, memo } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { indent } from '../platform/text.js';
import { loadReceivedPair, unpackDataset, type JobInputs } from '../queue/job-inputs.js';
import { JobRefusedError, JobReturnedError, type WorkerJob } from '../queue/lease-holder.js';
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

type JobWithInputs = WorkerJob<{ inputs: JobInputs; sandbox?: SandboxKind | SandboxKind[] }>;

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

  /**
   * Makes an object once for all the jobs that ask for it by the same key. A promise that fails is
   * forgotten, so that an archive which Redis had lost is downloaded once it is there again.
   */
  share<T>(key: unknown[], make: () => T): T {
    if (this.shared.size > maxSharedObjects) this.shared.clear();
    const id = hashJson(key);
    return memo(this.shared, id, () => {
      const made = make();
      if (made instanceof Promise) made.catch(() => this.shared.delete(id));
      return made;
    }) as T;
  }

  /** Unpacks what every kind of job needs. Its `dataset` has the job's paranoia.yaml and no pairs. */
  async openInputs({ task, download }: JobWithInputs) {
    const { settings, repo, pairs } = task.inputs;
    const unpack = (...hashes: string[]) =>
      this.share(['dataset', hashes], () => unpackDataset(hashes, download));
    const dataset = await unpack(settings);

    // A job can narrow the choice of backends, and cannot widen it.
    const own = this.settings.backends.map(({ name }) => name);
    const allowed = [task.sandbox ?? own].flat();
    const backends = this.settings.backends.filter(({ name }) => allowed.includes(name));
    if (!backends.length) {
      const reason = `it runs pairs in ${own.join(' or ')}, not in ${allowed.join(' or ')}`;
      throw new JobRefusedError(reason);
    }
    const options = { ...this.settings.execution, sandbox: backends.map(({ name }) => name) };
    const key = ['sandboxes', settings, options.sandbox];
    const sandboxes = this.share(key, () => new Sandboxes(dataset, options));

    const loadPair = async (id: string, hash: string): Promise<Pair> => {
      const withPairs = await unpack(settings, repo, pairs);
      return this.share(['pair', withPairs.root, id], () => loadReceivedPair(withPairs, id, hash));
    };
    return { dataset, backends, options, sandboxes, loadPair };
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
