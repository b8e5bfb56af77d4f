// The state that outlives any one screen: the stack of screens, the dataset's counts, the message,
// the prompt, the running job, and the keys that wait for that job. Screens reach it through
// `useStudio`. It lives outside React because flows such as "choose a repository, then ask for a
// name" are ordinary async functions that span several screens.
import { setMaxListeners } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { ReactElement } from 'react';
import type { StepName } from '../authoring/steps.js';
import { TrustError } from '../dataset/consent.js';
import { openDataset, privatePath, type Dataset } from '../dataset/dataset.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { writeAtomic } from '../platform/atomic.js';
import { errorMessage } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import type { ProgressOptions } from '../platform/progress.js';
import type { PairSummary } from '../status/pairs.js';
import type { DatasetCounts } from '../status/status.js';
import { styled, type Span } from '../views/spans.js';
import { withNormalScreen } from './full-screen.js';
import type { Key } from './keys.js';
import type { OverviewUpdate } from './overview-worker.js';
import { Preparation } from './preparation.js';
import { createBuffer, editBuffer, getBufferText, type TextBuffer } from './text-buffer.js';

/** The options that every stage takes for slow work. */
export interface Job extends Required<ProgressOptions> {
  sandbox?: SandboxKind;
}

export type Ending = 'quit' | 'interrupted';

interface PromptOptions {
  multiline?: boolean;
  /** Saves the text after each key. Without it, the studio saves the text when it closes. */
  onEdit?: (text: string) => void;
  /** Shows suggestions for the text, when the prompt opens and after each key. */
  suggest?: (text: string) => void;
}

interface Prompt extends PromptOptions {
  title: string;
  initialText: string;
  buffer: TextBuffer;
  answer: (text: string | undefined) => void;
}

interface StudioSetup {
  root: string;
  user: string;
  sandbox?: SandboxKind;
  onEnd: (ending: Ending) => void;
  /** Shows the settings that need consent, and resolves to whether the user trusted them. */
  askForTrust: (error: TrustError) => Promise<boolean>;
  openWizard: (studio: Studio, id: string, step?: StepName) => void;
}

export class Studio {
  readonly root: string;
  readonly sandbox?: SandboxKind;
  readonly preparation: Preparation = new Preparation(this);
  user: string;
  /** The counts and the pairs are undefined until the dataset has been counted once. */
  counts?: DatasetCounts;
  pairs?: PairSummary[];
  datasetError?: string;
  screens: { id: number; element: ReactElement }[] = [];
  message?: Span;
  prompt?: Prompt;
  runningJob?: { step: string; cancel: () => void };
  /** Increases whenever files may have changed, so that screens know to read them again. */
  filesVersion = 0;
  /** The top screen's key handler. */
  onKey?: (key: Key) => unknown;

  private readonly listeners = new Set<() => void>();
  private readonly waitingKeys: Key[] = [];
  private readonly lifetime = new AbortController();
  private stateVersion = 0;
  private lastScreenId = 0;
  private isHandlingKeys = false;
  private counter?: Worker;
  private trustAnswer?: Promise<boolean>;

  constructor(private readonly setup: StudioSetup) {
    this.root = setup.root;
    this.user = setup.user;
    this.sandbox = setup.sandbox;
    setMaxListeners(0, this.lifetime.signal);
  }

  /** `subscribe` and `getStateVersion` connect the studio to React's `useSyncExternalStore`. */
  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  getStateVersion = () => this.stateVersion;

  redraw(): void {
    this.stateVersion++;
    for (const listener of this.listeners) listener();
  }

  markFilesChanged(): void {
    this.filesVersion++;
    this.redraw();
  }

  /** Reads the dataset's settings as they are now. */
  openDataset(): Dataset {
    return openDataset(this.root);
  }

  /** Counts the dataset again in the background, now and from then on. */
  recount(): void {
    const update = (counted: OverviewUpdate) => {
      Object.assign(this, counted);
      this.redraw();
    };
    this.counter ??= new Worker(bundled('dist/overview-worker.js'), { workerData: this.root })
      .on('message', update)
      .on('error', (error) => update({ datasetError: errorMessage(error) }));
    // Listening to the thread would otherwise keep the process alive after the user has quit.
    this.counter.unref();
    this.counter.postMessage('count');
  }

  push(element: ReactElement): void {
    this.screens = [...this.screens, { id: ++this.lastScreenId, element }];
    this.redraw();
  }

  pop(): void {
    this.screens = this.screens.slice(0, -1);
    this.markFilesChanged();
    this.recount();
  }

  /** Puts another screen in the place of the top one. */
  replace(element: ReactElement): void {
    this.pop();
    this.push(element);
  }

  /** Opens the wizard from a screen that the wizard itself leads to, and so cannot import. */
  editPair(id: string, step?: StepName): void {
    this.setup.openWizard(this, id, step);
  }

  /** Shows a message at the foot of the screen until the next key. */
  showMessage(text: string): void {
    this.message = styled('green', text);
    this.redraw();
  }

  showError(error: unknown): void {
    this.message = styled('red', errorMessage(error));
    this.redraw();
  }

  /** Asks for text at the foot of the screen. Resolves to undefined if the user presses Esc. */
  ask(title: string, initialText = '', options: PromptOptions = {}): Promise<string | undefined> {
    const file = join(this.root, '.paranoia', this.getUnansweredPath(title, initialText));
    const unanswered = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    const text = unanswered ?? initialText;
    options.suggest?.(text);
    if (unanswered !== undefined) this.showMessage('You had typed this when the studio closed.');
    return new Promise((resolve) => {
      const answer = (given: string | undefined) => {
        if (unanswered !== undefined) rmSync(file, { force: true });
        resolve(given);
      };
      this.prompt = { ...options, title, initialText, buffer: createBuffer(text), answer };
      this.redraw();
    });
  }

  /** Asks until `parse` accepts the answer. Its error shows above the prompt, which keeps its text. */
  async askUntilValid<T>(
    title: string,
    initialText: string | undefined,
    parse: (text: string) => T,
  ): Promise<T | undefined> {
    let text = await this.ask(title, initialText);
    while (text !== undefined) {
      try {
        return parse(text.trim());
      } catch (error) {
        this.showError(error);
        text = await this.ask(title, text);
      }
    }
    return undefined;
  }

  async switchUser(): Promise<void> {
    const name = await this.ask(`Who is at the keyboard, if not ${this.user}?`);
    this.user = name?.trim() || this.user;
    this.markFilesChanged();
  }

  /** Makes the options for a job that ends when the studio closes, or earlier through `cancel`. */
  createJob(onStep: Job['onStep']): Job & { cancel: () => void } {
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, this.lifetime.signal]);
    setMaxListeners(0, signal);
    const onNotice = (text: string) => this.showMessage(text);
    return { sandbox: this.sandbox, signal, onStep, onNotice, cancel: () => controller.abort() };
  }

  /**
   * Runs a job that the user waits for. Esc cancels the job, and other keys wait until it is done.
   * If the job fails or is cancelled, the screen says so and the result is undefined.
   */
  async runJob<T>(firstStep: string, task: (job: Job) => Promise<T> | T): Promise<T | undefined> {
    const job = this.createJob((step) => {
      running.step = step;
      this.redraw();
    });
    const running = { step: firstStep, cancel: job.cancel };
    this.runningJob = running;
    this.redraw();
    try {
      return await this.withConsent(() => task(job));
    } catch (error) {
      this.showError(job.signal.aborted ? 'Cancelled.' : error);
      this.waitingKeys.length = 0;
      return undefined;
    } finally {
      this.runningJob = undefined;
      this.markFilesChanged();
      void waitForRender().then(() => this.handleWaitingKeys());
    }
  }

  /** Runs a task. If the task lacks consent, asks the user, and runs it again after a yes. */
  async withConsent<T>(task: () => Promise<T> | T): Promise<T> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof TrustError)) throw error;
      const { runningJob } = this;
      // Keys that were typed before the question was shown must not answer it.
      this.waitingKeys.length = 0;
      this.runningJob = undefined;
      // A message would cover the last lines of the settings.
      this.message = undefined;
      // Several tasks of one screen share one question.
      this.trustAnswer ??= this.setup.askForTrust(error);
      const isTrusted = await this.trustAnswer;
      this.trustAnswer = undefined;
      this.runningJob = runningJob;
      this.redraw();
      if (isTrusted) return this.withConsent(task);
      throw new Error('Not done, since its settings are not trusted.', { cause: error });
    }
  }

  /** Lends the terminal to an editor or a shell. */
  suspend(run: () => void): void {
    try {
      withNormalScreen(run);
    } finally {
      this.markFilesChanged();
    }
  }

  press(key: Key): void {
    // An Esc that follows other waiting keys may be meant for the screen that those keys lead to,
    // so cancelling the job then takes a second Esc.
    const previous = this.waitingKeys.at(-1)?.name ?? 'esc';
    if (this.runningJob && key.name === 'esc' && previous === 'esc') this.runningJob.cancel();
    else this.waitingKeys.push(key);
    void this.handleWaitingKeys();
  }

  quit(): void {
    this.setup.onEnd('quit');
  }

  /** Cancels every job, and saves the text of an unanswered prompt. */
  close(): void {
    this.waitingKeys.length = 0;
    this.lifetime.abort();
    const { prompt } = this;
    this.prompt = undefined;
    if (!prompt || prompt.onEdit) return;
    const text = getBufferText(prompt.buffer);
    if (text === prompt.initialText) return;
    writeAtomic(privatePath(this, this.getUnansweredPath(prompt.title, prompt.initialText)), text);
  }

  /** Where a prompt's text is kept until the same user is asked the same question again. */
  private getUnansweredPath(title: string, initialText: string): string {
    return join('prompts', `${hashJson([this.root, this.user, title, initialText])}.txt`);
  }

  /** Handles one key at a time, so that each key meets the screen that the key before it led to. */
  private async handleWaitingKeys(): Promise<void> {
    if (this.isHandlingKeys) return;
    this.isHandlingKeys = true;
    while (!this.runningJob && this.waitingKeys[0]?.name !== 'ctrl-c') {
      const key = this.waitingKeys.shift();
      if (!key) break;
      void this.handleKey(key);
      this.redraw();
      await waitForRender();
    }
    this.isHandlingKeys = false;
    // Ctrl-C waits for the keys before it, so that typed text is saved, but it never waits for a job.
    if (this.waitingKeys.some(({ name }) => name === 'ctrl-c')) this.setup.onEnd('interrupted');
  }

  private async handleKey(key: Key): Promise<void> {
    this.message = undefined;
    try {
      if (this.prompt) this.typeInPrompt(this.prompt, key);
      else await this.onKey?.(key);
    } catch (error) {
      this.showError(error);
    }
  }

  private typeInPrompt(prompt: Prompt, key: Key): void {
    prompt.buffer = editBuffer(prompt.buffer, key, prompt.multiline) ?? prompt.buffer;
    const text = getBufferText(prompt.buffer);
    if (key.name === 'enter' || key.name === 'esc') {
      this.prompt = undefined;
      prompt.answer(key.name === 'enter' ? text : undefined);
    } else {
      prompt.onEdit?.(text);
      prompt.suggest?.(text);
    }
  }
}

/** Pending promises settle in the first turn of the event loop, and React renders by the second. */
async function waitForRender(): Promise<void> {
  await nextTurn();
  await nextTurn();
}
