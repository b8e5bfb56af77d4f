import type { Duplex } from 'node:stream';
import type { Repo } from '../dataset/repo.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { AppliedLimits } from '../dataset/schemas/record.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { EnvironmentError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';
import type { CachedFolder } from './cached-folder.js';

export interface ExecOptions {
  seconds: number;
  /** Output past this ends the wait. */
  maxBytes: number;
  stdin?: string | Buffer;
  env?: Record<string, string>;
  /** Ends the wait as running out of time does. */
  stop?: AbortSignal;
  /** Takes the output as it comes, which is then not kept in memory. */
  onOutput?: (stream: 'stdout' | 'stderr', chunk: Buffer) => void;
}

export interface ExecResult {
  /** Null when the wait was cut short. The command then runs on until `halt` or `close`. */
  exitCode: number | null;
  ended: 'timeout' | 'flood' | null;
  stdout: string;
  stderr: string;
}

export interface ProcessInfo {
  pid: number;
  parent: number;
  command: string;
}

export interface FileStat {
  type: 'file' | 'symlink' | 'folder';
  size: number;
  /** The modification time, in nanoseconds since 1970. */
  modified: bigint;
  /** Changes whenever the path does, even if its modification time is put back. */
  stamp: string;
}

/** Every path in the workspace. The root is "". */
export type FileListing = Map<string, FileStat>;

export const noLimits: AppliedLimits = { cpus: null, memory_mb: null, processes: null };

/** How each way of being ended is put in a message. */
export const cutoffMessages = { timeout: 'ran out of time', flood: 'flooded its output' };

/** A folder on this machine whose content never changes under its key. */
export interface AgentProgram {
  key: string;
  folder: string;
  /** The entry of the cache that holds it. */
  stored?: CachedFolder;
}

/** What a sandbox is given beyond its repository. */
export interface Mounts {
  /** Shown read-only, at `Sandbox.program`. */
  program?: AgentProgram;
  /** Shown read-only at `exhibitsPath`, by an isolating sandbox. Folders come before what they hold. */
  readOnlyFiles?: Entry[];
  /** Takes each connection to `Sandbox.port` on the sandbox's loopback: its one way out. */
  onConnection?: (socket: Duplex) => void;
}

/** Which build of a native program runs in a sandbox. */
export interface SandboxPlatform {
  arch: string;
  musl: boolean;
}

/** What a sandbox has used since it opened. */
export interface ResourceUsage {
  peakMb: number | null;
  /** Processes that were ended for want of memory. */
  kills: number;
  /** Whether it reached its limit on processes. */
  hitProcessLimit: boolean;
}

export const unmeasuredUsage: ResourceUsage = { peakMb: null, kills: 0, hitProcessLimit: false };

/** A private workspace and the processes that run in it. Use it one call at a time. */
export interface Sandbox {
  /** As seen from inside. Staging holds what the toolkit brings along, such as scripts. */
  readonly paths: { workspace: string; staging: string };
  readonly limits: AppliedLimits;
  /** Where its provisions are, if it was given them. */
  readonly program: string;
  readonly port: number;
  /** Runs a program in the workspace. What it leaves in the background lives on. */
  exec(argv: string[], options: ExecOptions): Promise<ExecResult>;
  /** Never follows a link at an entry's own path. Folders come before what they hold. */
  write(area: 'workspace' | 'staging', entries: Entry[]): Promise<void>;
  scan(): Promise<FileListing>;
  /** Takes paths from `scan`. */
  read(paths: string[]): Promise<Entry[]>;
  processes(): Promise<ProcessInfo[]>;
  usage(): Promise<ResourceUsage>;
  /** Ends every process. The files stay. */
  halt(): Promise<void>;
  close(): Promise<void>;
}

/** A repository after its setup, from which any number of sandboxes start. Only a large one has a .git. */
export interface Base {
  kind: SandboxKind;
  /** A hash of all that it was made from. */
  key: string;
  /** The image, for a base in Docker. */
  image?: string;
  /** Differs from that of the same base built again, whose setup may have fetched other things. */
  imageId?: string;
  /** For a base on this machine, the folder in which its setup ran, which is new for each build. */
  origin?: string;
  /** For a base on this machine, its entry in the cache. */
  stored?: CachedFolder;
  /** Whether it was there already. */
  cached: boolean;
  tracked: string[];
  platform(): Promise<SandboxPlatform>;
  open(provisions?: Mounts): Promise<Sandbox>;
}

export interface SandboxOptions extends ProgressOptions {
  limits: Limits;
  /** Folders that no sandbox may show, even where they lie inside a toolchain's. */
  hidden: string[];
}

export interface Backend {
  kind: SandboxKind;
  /** Says what serves, or throws an EnvironmentError that says why nothing does. */
  probe(): Promise<string>;
  /** Builds the base or finds it cached. Throws an EnvironmentError if it cannot be had here. */
  prepare(repo: Repo): Promise<Base>;
}

/** A recipe or setup failed. Unlike a missing engine or image, no other sandbox is then tried. */
export class BuildError extends EnvironmentError {}

/** The sandbox itself failed. That is missing data, and never the agent's doing. */
export class SandboxError extends Error {
  override name = 'SandboxError';
}

/** Opens a sandbox for the length of `use`. An abort closes it and discards the result. */
export async function withSandbox<S extends Sandbox, T>(
  source: { open(): Promise<S> },
  signal: AbortSignal | undefined,
  use: (sandbox: S) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const sandbox = await source.open();
  // A failure to close shows in the second call, below.
  const abort = () => void sandbox.close().catch(() => undefined);
  signal?.addEventListener('abort', abort);
  try {
    signal?.throwIfAborted();
    return await use(sandbox);
  } finally {
    signal?.removeEventListener('abort', abort);
    await sandbox.close();
    signal?.throwIfAborted();
  }
}
