// The thread that adds a repository, sets it up, or searches it for proposals. That work parses whole
// projects, and would otherwise hold up the keys. Any message cancels it.
import { setMaxListeners } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { proposePairs, type ProposeEvent } from '../authoring/proposing/propose.js';
import { openDataset } from '../dataset/dataset.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { addRepos, type AddEvent } from '../repos/add-and-set-up.js';
import { setUpRepo, type SetUpFailure, type SetUpResult } from '../repos/set-up.js';
import { marks, renderWarning } from '../views/blocks.js';
import { renderAddedRepo, renderSetUpResult } from '../views/repos.js';
import { styled, type Line } from '../views/spans.js';

export interface PreparationRequest {
  root: string;
  sandbox?: SandboxKind;
  action: 'add' | 'set up' | 'propose';
  /** The source to add, or else the repository's name. */
  subject: string;
}

export interface PreparationUpdate {
  name?: string;
  step?: string;
  /** Lines to add to the repository's log. */
  lines?: Line[];
  hasProposal?: boolean;
  failure?: SetUpFailure;
}

const { root, sandbox, action, subject } = workerData as PreparationRequest;
const send = (update: PreparationUpdate) => parentPort?.postMessage(update);

const controller = new AbortController();
setMaxListeners(0, controller.signal);
parentPort?.on('message', () => controller.abort()).unref();

const options = {
  sandbox,
  signal: controller.signal,
  onStep: (step: string) => send({ step }),
  onNotice: (notice: string) => send({ lines: [notice] }),
};

function reportSetUp(result: SetUpResult): void {
  send(result.ok ? { lines: renderSetUpResult(result) } : { failure: result.failure });
}

function onAddEvent(event: AddEvent): void {
  const startStep = (step: string) => send({ step, lines: [styled('dim', step)] });
  if (event.type === 'added') send({ name: event.name, lines: renderAddedRepo(event) });
  if (event.type === 'building') startStep(`building, attempt ${event.attempt}`);
  if (event.type === 'testing') startStep(`testing with ${event.command.trim()}`);
  if (event.type === 'retrying') send({ lines: [renderWarning(`Trying again: ${event.reason}`)] });
  if (event.type !== 'finished') return;
  const { outcome } = event;
  if ('error' in outcome) throw outcome.error;
  const warnings = outcome.findings?.filter(({ status }) => status === 'warn') ?? [];
  send({ lines: warnings.map(({ message }) => renderWarning(message)) });
  if (outcome.set_up) reportSetUp(outcome.set_up);
}

function onProposeEvent(event: ProposeEvent): void {
  if (event.type === 'searching') send({ step: `searching for ${event.treatment}` });
  if (event.type === 'checking') send({ step: `checking ${event.id}` });
  if (event.type === 'none') {
    send({ lines: [renderWarning(`No ${event.treatment} pair: ${event.reason}`)] });
  }
  if (event.type === 'proposed') {
    const { id, treatment } = event.proposal;
    send({ hasProposal: true, lines: [[marks.pass, ` Proposed ${id}, for ${treatment}`]] });
  }
}

async function work(): Promise<unknown> {
  const dataset = openDataset(root);
  if (action === 'propose') {
    // The events of a search say more than its steps do.
    return proposePairs(dataset, subject, {
      ...options,
      onStep: undefined,
      onEvent: onProposeEvent,
    });
  }
  const settings = { ...options, onEvent: onAddEvent };
  if (action === 'set up') return setUpRepo(dataset, subject, settings).then(reportSetUp);
  const commit = /^(\w+:\/\/|git@)/.test(subject) ? 'HEAD' : undefined;
  return addRepos(dataset, [subject], { ...settings, commit });
}

// An error reaches the studio as the thread's 'error' event.
await work();
