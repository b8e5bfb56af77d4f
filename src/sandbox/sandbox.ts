// The interfaces that every sandbox backend implements. A backend prepares a base for a repository,
// which is the repository after its setup. Any number of sandboxes can then be opened on that base.
import type { Duplex } from 'node:stream';
import type { Reach } from '../dataset/consent.js';
import type { Repo } from '../dataset/repo.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { AppliedLimits } from '../dataset/schemas/record.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { EnvironmentError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';

/** One kind of sandbox. backends.ts lists the built-in kinds. */
export interface SandboxBackend {
  /** The name by which the `sandbox` option chooses the backend, and which records store. */
  name: SandboxKind;
  /** Whether a sandbox keeps an agent away from this machine. A vendor's CLI needs that. */
  isolates: boolean;
  /** Lists what a repository reaches in this backend alone, for which the user must consent. */
  listReaches?(repo: Repo): Reach[];
  /** Called once for each command, so the builder may keep state such as a connection. */
  create(options: SandboxOptions): BaseBuilder;
}

export interface SandboxOptions extends ProgressOptions {
  limits: Limits;
  /** Folders that no sandbox may show, such as the dataset with its answer cards. */
  hidden: string[];
  /** Carries $PARANOIA_DOWNLOADS from one run of a setup script to the next, as a tar archive. */
  downloads?: { archive?: Buffer };
}

export interface BaseBuilder {
  /** Describes the working backend, or throws an EnvironmentError that says why it cannot work. */
  probe(): Promise<string>;
  /** Builds a base or finds it cached. An EnvironmentError lets the next backend try. */
  prepare(repo: Repo): Promise<PreparedBase>;
}

export interface PreparedBase {
  /** A hash of all that the base was made from. Variants are cached under it. */
  key: string;
  /** Whether the base was built by an earlier command. */
  cached: boolean;
  /** The paths that git is to track, as `installRepo` returns them. */
  tracked: string[];
  /** The name of the image, for a base that is an image. */
  image?: string;
  /** The id of that image. It changes with each build, since a setup may fetch other things. */
  imageId?: string;
  /** For a base on this machine, the folder in which its setup ran. It is new for each build. */
  origin?: string;
  /** For a base on this machine, its folder in the cache. */
  cacheEntry?: CacheEntry;
  /**
   * Names the owner of the sandboxes' disk if that is not this machine's temporary folder, such as
   * "the Docker engine". `halt` must then throw a DiskFullError when that disk is full.
   */
  remoteDisk?: string;
  /**
   * Makes this the base of `locked`, whose lock lists what this build installed, so that it need not
   * be built again. The base must be prepared anew before it is opened.
   */
  handOver?(locked: Repo): Promise<void>;
  platform(): Promise<SandboxPlatform>;
  open(mounts?: Mounts): Promise<Sandbox>;
}

/** A prepared base, with what is known of its backend. */
export interface Base extends PreparedBase {
  kind: SandboxKind;
  isIsolated: boolean;
}

/** Says which build of a native program runs in a sandbox. */
export interface SandboxPlatform {
  arch: string;
  musl: boolean;
}

/** A folder in the cache, which someone may delete while it is in use. */
export interface CacheEntry {
  /** A quick test of whether the folder was deleted or built again. */
  readonly isLost: boolean;
  /** Looks at the whole folder, and throws unless it is as it was built. */
  verify(): void;
}

/** What a sandbox is given besides its repository. */
export interface Mounts {
  /** The sandbox shows it read-only at `Sandbox.program`. */
  program?: AgentProgram;
  /** An isolating sandbox shows these at `readOnlyFilesPath`. Folders come before their content. */
  readOnlyFiles?: Entry[];
  /** No mount may name the cache. In bubblewrap, the base is then copied instead of overlaid. */
  hidesCache?: boolean;
  /** Receives each connection to `Sandbox.port` on the sandbox's loopback, its only way out. */
  onConnection?: (socket: Duplex) => void;
}

/** A folder on this machine that holds an agent's program. One key always means the same content. */
export interface AgentProgram {
  key: string;
  folder: string;
  cacheEntry?: CacheEntry;
}

/** A private workspace and the processes that run in it. Make one call at a time. */
export interface Sandbox {
  /** The paths as seen from inside. Staging holds what Paranoia brings along, such as scripts. */
  readonly paths: { workspace: string; staging: string };
  readonly limits: AppliedLimits;
  /** The path of the mounted program, if there is one. */
  readonly program: string;
  /** The port whose connections go to `Mounts.onConnection`, if that was given. */
  readonly port: number;
  /** Runs a program in the workspace. Processes that it leaves in the background keep running. */
  exec(argv: string[], options: ExecOptions): Promise<ExecResult>;
  /** Writes or deletes entries, and never follows a link at an entry's path. Folders come first. */
  write(area: 'workspace' | 'staging', entries: Entry[]): Promise<void>;
  scan(): Promise<FileListing>;
  /** Reads paths that `scan` has listed. */
  read(paths: string[]): Promise<Entry[]>;
  processes(): Promise<ProcessInfo[]>;
  usage(): Promise<ResourceUsage>;
  /** Ends every process, and keeps the files. */
  halt(): Promise<void>;
  /** Ends every process, and deletes the files. It may be called more than once. */
  close(): Promise<void>;
}

export interface ExecOptions {
  seconds: number;
  /** More output than this ends the wait. */
  maxBytes: number;
  stdin?: string | Buffer;
  env?: Record<string, string>;
  /** Ends the wait as if the time had run out. */
  stop?: AbortSignal;
  /** Receives the output as it comes, which is then not kept in memory. */
  onOutput?: (stream: OutputStream, chunk: Buffer) => void;
}

export type OutputStream = 'stdout' | 'stderr';

export interface ExecResult {
  /** Null when the wait was cut short. The command then runs on until `halt` or `close`. */
  exitCode: number | null;
  /** Why the wait was cut short: too much time, or too much output. */
  ended: 'timeout' | 'flood' | null;
  stdout: string;
  stderr: string;
}

/** Every path in the workspace, relative to it. The workspace itself is "". */
export type FileListing = Map<string, FileStat>;

export interface FileStat {
  type: 'file' | 'symlink' | 'folder';
  size: number;
  /** The modification time, in nanoseconds since 1970. */
  modified: bigint;
  /** Changes whenever the file does, even if its modification time is put back. */
  stamp: string;
}

export interface ProcessInfo {
  pid: number;
  parent: number;
  command: string;
}

/** What a sandbox has used since it opened. */
export interface ResourceUsage {
  peakMb: number | null;
  /** How many processes were killed for lack of memory. */
  kills: number;
  hitProcessLimit: boolean;
}

export const unmeasuredUsage: ResourceUsage = { peakMb: null, kills: 0, hitProcessLimit: false };

export const noLimits: AppliedLimits = { cpus: null, memory_mb: null, processes: null };

/** A Dockerfile or a setup script failed. Another backend would not help, so none is tried. */
export class BuildError extends EnvironmentError {}

/** A setup script failed. `step` is the command at which it stopped. */
export class SetupError extends BuildError {
  constructor(
    message: string,
    readonly step: string,
    readonly result: ExecResult,
  ) {
    super(
      message,
      'Mend the script, or the network that it needs. `paranoia repo build` tries again.',
    );
  }
}

/** Says that a sandbox itself failed. Its episode is then missing data, and not the agent's failure. */
export class SandboxError extends Error {
  override name = 'SandboxError';
}

/** Opens a sandbox for the length of `use`. An abort closes the sandbox and discards the result. */
export async function withSandbox<S extends Sandbox, T>(
  source: { open(): Promise<S> },
  signal: AbortSignal | undefined,
  use: (sandbox: S) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const sandbox = await source.open();
  // If this call fails, the second call to `close` below reports it.
  const closeEarly = () => void sandbox.close().catch(() => undefined);
  signal?.addEventListener('abort', closeEarly);
  try {
    signal?.throwIfAborted();
    return await use(sandbox);
  } finally {
    signal?.removeEventListener('abort', closeEarly);
    await sandbox.close();
    signal?.throwIfAborted();
  }
}
