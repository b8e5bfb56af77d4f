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
import { defaultLimits } from '../dataset/schemas/config.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { cachePath, memo } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import { JobRefusedError, JobReturnedError, type WorkerJob } from '../queue/consumer.js';
import { loadReceivedPair, unpackDataset, type JobInputs } from '../queue/job-inputs.js';
import { DiskFullError, isDiskFull } from '../sandbox/disk.js';
import { withSandbox, type Base, type SandboxOptions } from '../sandbox/sandbox.js';
import { backends, Sandboxes } from '../sandbox/sandboxes.js';

/** So that a worker's memory does not grow with the runs that it has served. */
const mostKept = 1024;

/** A Docker engine tells of a full disk only in its message. */
export const isOutOfRoom = (error: unknown): boolean =>
  error instanceof DiskFullError || /no space left on device/i.test(errorMessage(error));

type Unwrap = Pick<WorkerJob<never>, 'unwrap'>;

function trustRefusal(reaches: Reach[]): JobRefusedError {
  const ids = reaches.map(({ id }) => id);
  const lines = [
    'its owner has not trusted these settings:',
    ...reaches.flatMap(describeReach).map((line) => indent(line)),
    `To trust them, start the worker with \`--trust ${ids.join(',')}\`, or run \`paranoia trust\` in a copy of the dataset on its machine.`,
  ];
  return new JobRefusedError(lines.join('\n'), ids);
}

/** What a worker's jobs share: its sandboxes, and the datasets that it has unpacked. */
export class WorkerContext {
  private readonly kept = new Map<string, unknown>();

  constructor(
    readonly name: string,
    private readonly kinds: SandboxKind[],
    /** The ids that its owner gave with `--trust`. */
    private readonly trusted: string[],
    readonly options: ProgressOptions,
  ) {}

  /** Makes a thing once for all the jobs that ask for it by the same key. */
  once<T>(key: unknown[], make: () => T): T {
    if (this.kept.size > mostKept) this.kept.clear();
    return memo(this.kept, hashJson(key), make) as T;
  }

  settings({ settings }: JobInputs, { unwrap }: Unwrap): Promise<Dataset> {
    return this.once(['settings', settings], () => unpackDataset([settings], unwrap));
  }

  async pair(inputs: JobInputs, id: string, hash: string, { unwrap }: Unwrap): Promise<Pair> {
    const archives = [inputs.settings, inputs.repo, inputs.pairs];
    const dataset = await this.once(['dataset', archives], () => unpackDataset(archives, unwrap));
    return this.once(['pair', archives, id], () => loadReceivedPair(dataset, id, hash));
  }

  /** Those of its sandboxes that a job allows. A job can narrow the choice, and never widen it. */
  choose(wanted?: SandboxKind[]): SandboxKind[] {
    const kinds = this.kinds.filter((kind) => !wanted || wanted.includes(kind));
    if (kinds.length) return kinds;
    throw new JobRefusedError(
      `it runs pairs in ${this.kinds.join(' or ')}, not in ${wanted?.join(' or ') ?? ''}`,
    );
  }

  sandboxes(dataset: Dataset, wanted?: SandboxKind[]): Sandboxes {
    const sandbox = this.choose(wanted);
    const make = () => new Sandboxes(dataset, { ...this.options, sandbox });
    return this.once(['sandboxes', dataset.root, sandbox], make);
  }

  /** Refuses unless there is room to work. A result that was made without it is not believed. */
  async needRoom(): Promise<void> {
    await mkdir(cachePath(), { recursive: true });
    const full = [tmpdir(), cachePath()].find(isDiskFull);
    if (full) throw new DiskFullError(full);
  }

  /** Refuses if the Docker engine has no room for a sandbox of `base`. */
  async needEngineRoom(base: Base): Promise<void> {
    if (base.kind !== 'docker') return;
    await withSandbox(base, undefined, (sandbox) => sandbox.halt()).catch((error: unknown) => {
      if (isOutOfRoom(error)) throw error;
    });
  }

  /** Refuses unless one of these sandboxes works now. */
  async needSandbox(wanted?: SandboxKind[]): Promise<void> {
    await workingSandboxes(this.choose(wanted));
  }

  /** What this machine lacks, another may have. And what failed once is made anew for the next job. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      await this.needRoom();
      const isAllowed = (id: string) => this.trusted.includes(id) || isTrustedInAnyDataset(id);
      return await withConsentRule(isAllowed, work);
    } catch (error) {
      if (!(error instanceof JobReturnedError)) this.kept.clear();
      if (error instanceof TrustError) throw trustRefusal(error.reaches);
      const isLack = error instanceof EnvironmentError || isOutOfRoom(error);
      throw isLack ? new JobRefusedError(errorMessage(error)) : error;
    }
  }
}

/** Those of these sandboxes that work now. It throws if none does. */
export async function workingSandboxes(kinds: SandboxKind[]): Promise<SandboxKind[]> {
  const serving: SandboxKind[] = [];
  const reasons: string[] = [];
  for (const kind of kinds) {
    try {
      await backends[kind]({ limits: defaultLimits, hidden: [] }).probe();
      serving.push(kind);
    } catch (error) {
      reasons.push(indent(`${kind}: ${errorMessage(error)}`));
    }
  }
  if (serving.length) return serving;
  const message = ['this machine has no sandbox', ...reasons].join('\n');
  throw new EnvironmentError(message, '`paranoia doctor` says more.');
}
