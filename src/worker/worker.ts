import { hostname } from 'node:os';
import { episodeId } from '../dataset/runs.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { InputError } from '../platform/errors.js';
import { defaultJobs } from '../platform/pool.js';
import { pickProgress } from '../platform/progress.js';
import { parseQueueUrl, type ConnectionOptions } from '../queue/connection.js';
import { consumeJobs, type JobHandler } from '../queue/consumer.js';
import { describeBuild } from '../queue/protocol.js';
import { readQueueSecret } from '../queue/secret.js';
import { removeAbandoned } from '../sandbox/clean.js';
import { defaultSandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { WorkerContext, workingSandboxes } from './context.js';
import { runEpisodeJob, runLayoutJob, runVerdictJob } from './jobs.js';

export interface WorkerOptions extends ExecutionOptions, ConnectionOptions {
  /** The URL of a Redis server. */
  queue: string;
  /** As records and messages call it. By default the machine's name and the process id. */
  name?: string;
  /** Its job goes to another worker once it has been silent for this long. By default 60. */
  leaseSeconds?: number;
  /** The most jobs that all workers together start in a minute. */
  rate?: number;
  /** The ids of settings that jobs may use, beside those that `paranoia trust` has recorded here. */
  trust?: string[];
  onJob?: (episode: string, outcome: string) => void;
}

export interface WorkerSummary {
  name: string;
  version: string;
  sandboxes: SandboxKind[];
  /** Attempts at episodes and verdicts that it finished. */
  done: number;
}

/** Plays and judges a queue's episodes until `signal` aborts. */
export async function runWorker(options: WorkerOptions): Promise<WorkerSummary> {
  const { queue, jobs = defaultJobs(), leaseSeconds = 60, sandbox = defaultSandboxes } = options;
  const { name = `${hostname().replace(/[^\w.-]/g, '-')}-${process.pid}`, signal } = options;
  const { trust = [] } = options;
  parseQueueUrl(queue);
  readQueueSecret();
  if (!/^[\w.-]+$/.test(name)) {
    const hint = 'Use letters, digits, dots, dashes and underscores.';
    throw new InputError({ message: `"${name}" cannot name a worker`, hint });
  }
  const mistyped = trust.find((id) => !/^[0-9a-f]{32}$/.test(id));
  if (mistyped !== undefined) {
    const hint =
      'A refusal gives the ids, and so does `paranoia trust --list --json` in the dataset.';
    throw new InputError({ message: `--trust: "${mistyped}" is not the id of a setting`, hint });
  }
  const serving = await workingSandboxes([sandbox].flat());
  await removeAbandoned({ engine: serving.includes('docker') });

  const bench = new WorkerContext(name, serving, trust, pickProgress(options));
  const summary = { name, version: describeBuild(), sandboxes: serving, done: 0 };
  function onJob(episode: string, outcome: string): void {
    summary.done++;
    options.onJob?.(episode, outcome);
  }
  const handle: JobHandler = (kind, job) =>
    bench.guard(() => {
      if (kind === 'layout') return runLayoutJob(bench, job);
      if (kind === 'verdict') return runVerdictJob(bench, job, onJob);
      return runEpisodeJob(bench, job, (record) => onJob(episodeId(record), record.status));
    });
  await consumeJobs(queue, handle, { ...options, name, jobs, leaseSeconds });
  return summary;
}
