import { plural } from '../../platform/text.js';
import { runWorker } from '../../worker/worker.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  queue: string;
  name?: string;
  lease?: number;
  rate?: number;
  trust?: string[];
}

export default async function worker(invocation: Invocation<Flags>) {
  const { options, terminal } = invocation;
  const { queue, name, lease: leaseSeconds, rate } = options;
  const summary = await runWorker({
    ...execution(invocation),
    ...{ queue, name, leaseSeconds, rate },
    // A container's settings can pass several ids, or none, only as one word.
    trust: options.trust?.flatMap((ids) => ids.split(/[\s,]+/)).filter(Boolean),
    onJob: (episode, outcome) => terminal.note(`${episode}: ${outcome}`),
  });
  terminal.result(summary, () => [`${summary.name} stopped after ${plural(summary.done, 'job')}.`]);
  return exitStatus.fine;
}
