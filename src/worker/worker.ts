// `paranoia worker`: plays and judges the episodes that `run --queue` and `judge --queue` hand out.
import { hostname } from 'node:os';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { InputError } from '../platform/errors.js';
import { defaultJobs } from '../platform/pool.js';
import { pickProgress } from '../platform/progress.js';
import { parseQueueUrl } from '../queue/connection.js';
import { consumeJobs, type JobHandler } from '../queue/consumer.js';
import { describeBuild } from '../queue/protocol.js';
import { readQueueSecret } from '../queue/secret.js';
import { chooseBackends } from '../sandbox/backends.js';
import { removeAbandoned } from '../sandbox/clean.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { findWorkingBackends, WorkerContext } from './context.js';
import { runEpisodeJob, runLayoutJob, runVerdictJob } from './jobs.js';

export interface WorkerOptions extends ExecutionOptions {
  /** The URL of a Redis server. */
  queue: string;
  /** The name in records and messages. The default is the machine's name and the process id. */
  name?: string;
  /** A job goes to another worker once this one has been silent for so long. The default is 60. */
  leaseSeconds?: number;
  /** The most jobs that all workers together start in a minute. */
  rate?: number;
  /** The ids of settings that jobs may use, besides those that `paranoia trust` has recorded here. */
  trust?: string[];
  onJob?: (episode: string, outcome: string) => void;
}

export interface WorkerSummary {
  name: string;
  version: string;
  sandboxes: SandboxKind[];
  /** How many attempts at episodes and verdicts the worker finished. */
  done: number;
}

/** Serves a queue, by playing and judging its episodes, until `signal` aborts. */
export async function runWorker(options: WorkerOptions): Promise<WorkerSummary> {
  const { queue, jobs = defaultJobs(), leaseSeconds = 60, trust = [] } = options;
  const name = options.name ?? `${hostname().replace(/[^\w.-]/g, '-')}-${process.pid}`;
  validateOptions(queue, name, trust);
  const backends = await findWorkingBackends(chooseBackends(options));
  const sandboxes = backends.map((backend) => backend.name);
  await removeAbandoned(sandboxes);

  const summary = { name, version: describeBuild(), sandboxes, done: 0 };
  const context = new WorkerContext({
    name,
    backends,
    trustedIds: trust,
    execution: { ...pickProgress(options), sandboxBackends: options.sandboxBackends },
    onJob(episode, outcome) {
      summary.done++;
      options.onJob?.(episode, outcome);
    },
  });
  const handle: JobHandler = (kind, job) =>
    context.runJob(() => {
      if (kind === 'layout') return runLayoutJob(context, job);
      if (kind === 'verdict') return runVerdictJob(context, job);
      return runEpisodeJob(context, job);
    });
  await consumeJobs(queue, handle, { ...options, name, jobs, leaseSeconds });
  return summary;
}

/** Bad input is refused before the sandboxes are tried, which can take seconds. */
function validateOptions(queue: string, name: string, trust: string[]): void {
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
}
