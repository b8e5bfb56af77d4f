// The repositories that the studio is adding, setting up and searching for proposals. This work goes
// on whichever screen is open, and ends when it is cancelled or the studio closes.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { errorMessage } from '../platform/errors.js';
import { bundled } from '../platform/locations.js';
import type { SetUpFailure } from '../repos/set-up.js';
import type { Line } from '../views/spans.js';
import type { PreparationRequest, PreparationUpdate } from './preparation-worker.js';

type Action = PreparationRequest['action'];

export interface RepoWork {
  /** What the user typed, or the name of a repository that the dataset had. */
  from: string;
  /** This is undefined until the repository has been added. */
  name?: string;
  state: 'busy' | 'done' | 'failed' | 'cancelled';
  step: string;
  log: Line[];
  /** The number of proposals that the search has found. */
  proposals: number;
  failure?: SetUpFailure;
  cancel: () => void;
}

/** What this file needs of the studio. */
interface Host extends Pick<PreparationRequest, 'root' | 'sandbox'> {
  createJob(onStep: () => void): { signal: AbortSignal; cancel: () => void };
  redraw(): void;
  recount(): void;
  markFilesChanged(): void;
}

export class Preparation {
  works: RepoWork[] = [];
  /** A search keeps every core busy by itself, whereas a set-up often waits for the network. */
  private readonly queues = { setUp: pLimit(2), propose: pLimit(1) };

  constructor(private readonly host: Host) {}

  listBusy(): RepoWork[] {
    return this.works.filter(({ state }) => state === 'busy');
  }

  /** Starts at `action`, and goes on to the proposals. Work that is under way is left alone. */
  start(action: Action, from: string): void {
    const earlier = this.works.find((work) => (action === 'add' ? work.from : work.name) === from);
    if (earlier?.state === 'busy') return;
    const { signal, cancel } = this.host.createJob(() => undefined);
    const name = action === 'add' ? undefined : from;
    const work: RepoWork = {
      from,
      name,
      state: 'busy',
      step: 'waiting',
      log: [],
      proposals: 0,
      cancel,
    };
    this.works = earlier
      ? this.works.map((each) => (each === earlier ? work : each))
      : [...this.works, work];
    signal.addEventListener('abort', () => this.finish(work, 'cancelled'));
    void this.prepare(work, action, signal);
    this.host.redraw();
  }

  private async prepare(work: RepoWork, action: Action, signal: AbortSignal): Promise<void> {
    try {
      if (action !== 'propose') await this.queues.setUp(() => this.runWorker(work, action, signal));
      work.step = 'waiting to search for proposals';
      if (!work.failure) await this.queues.propose(() => this.runWorker(work, 'propose', signal));
    } catch (error) {
      const failure = { step: '', message: errorMessage(error), output: '', hint: '' };
      if (!signal.aborted) work.failure = { stage: 'sandbox', ...failure };
    }
    this.finish(work, work.failure ? 'failed' : 'done');
  }

  private finish(work: RepoWork, state: RepoWork['state']): void {
    if (work.state === 'busy') work.state = state;
    this.host.markFilesChanged();
  }

  /** A cancelled thread is left to end by itself, so that it closes its sandboxes. */
  private async runWorker(work: RepoWork, action: Action, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const { host } = this;
    const subject = work.name ?? work.from;
    const workerData: PreparationRequest = {
      root: host.root,
      sandbox: host.sandbox,
      action,
      subject,
    };
    // A sandbox's pipes are opened as files but closed as sockets. A thread that tracked its files
    // would close their numbers again as it ended, when they may belong to another thread.
    const options = { workerData, trackUnmanagedFds: false };
    const worker = new Worker(bundled('dist/preparation-worker.js'), options);
    work.step = { add: 'fetching', 'set up': 'starting', propose: 'searching' }[action];
    host.redraw();
    signal.addEventListener('abort', () => worker.postMessage('cancel'));
    worker.on('message', ({ lines = [], hasProposal, ...fields }: PreparationUpdate) => {
      Object.assign(work, fields, { log: [...work.log, ...lines] });
      if (hasProposal) work.proposals++;
      host.redraw();
      if (!hasProposal && !fields.name) return;
      host.markFilesChanged();
      host.recount();
    });
    await once(worker, 'exit');
  }
}
