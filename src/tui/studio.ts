import { setMaxListeners } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, useContext, type ReactElement } from 'react';
import { TrustError } from '../dataset/consent.js';
import { privatePath } from '../dataset/dataset.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { writeAtomic } from '../platform/atomic.js';
import { errorMessage } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { PairSummary } from '../status/pairs.js';
import type { DatasetCounts } from '../status/status.js';
import type { Size } from '../views/layout.js';
import { styled, type Span } from '../views/spans.js';
import { lastCounts, OverviewFeed } from './overview-feed.js';
import type { Key } from './terminal/keyboard.js';
import type { Screen } from './terminal/screen.js';
import { edit, editedText, startEditing, type Editing } from './text-editing.js';

/** What a slow job is given. These are the options that every stage takes. */
export interface Job {
  sandbox?: SandboxKind;
  signal: AbortSignal;
  onStep: (message: string) => void;
  onNotice: (message: string) => void;
}

export type Ending = 'quit' | 'interrupted';

interface Prompt {
  title: string;
  multiline: boolean;
  editing: Editing;
  /** The text that it opened with. */
  start: string;
  /** Saves the text at each key. Without it, the studio keeps the text if it closes meanwhile. */
  onEdit?: (text: string) => void;
  /** Shows suggestions for the text, at the start and at each key. */
  suggest?: (text: string) => void;
  answer: (text: string | undefined) => void;
}

/** The state that outlives a screen: the stack of screens, the dataset's counts, and the job in hand. */
export class Studio {
  user = '';
  counts?: DatasetCounts;
  pairs?: PairSummary[];
  /** Why the dataset cannot be read, if it cannot. */
  broken?: string;
  stack: { key: number; element: ReactElement }[] = [];
  notice?: Span;
  prompt?: Prompt;
  busy?: { message: string; cancel: () => void };
  /** Rises whenever files may have changed, so that screens read them again. */
  revision = 0;
  /** Set by the screen on top. */
  onKey?: (key: Key) => void;
  redraw: () => void = () => undefined;
  /** Opens the screen that asks for consent. */
  askForTrust?: (error: TrustError) => Promise<boolean>;

  private feed?: OverviewFeed;
  private readonly typedAhead: Key[] = [];
  private readonly lifetime = new AbortController();
  private screensMade = 0;
  private settling = false;
  private trustAnswer?: Promise<boolean>;

  constructor(
    readonly root: string,
    readonly sandbox: SandboxKind | undefined,
    private readonly screen: Screen,
    readonly end: (how: Ending) => void,
  ) {
    this.counts = lastCounts(root);
    setMaxListeners(0, this.lifetime.signal);
  }

  get size(): Size {
    return { width: this.screen.columns, height: this.screen.rows };
  }

  /** Whether further keys are waiting, so that drawing now would only hold them up. */
  get isBehind(): boolean {
    return this.typedAhead.length > 0 && !this.busy;
  }

  /** Reads the dataset again, now and from then on. */
  refresh(): Promise<void> {
    this.feed ??= new OverviewFeed(this.root, ({ overview, error }) => {
      if (!overview && error === undefined) return;
      Object.assign(this, overview, { broken: error });
      this.redraw();
    });
    return this.feed.refresh();
  }

  push(element: ReactElement): void {
    this.stack = [...this.stack, { key: ++this.screensMade, element }];
    this.redraw();
  }

  pop(): void {
    this.stack = this.stack.slice(0, -1);
    this.changed();
    void this.refresh();
  }

  changed(): void {
    this.revision++;
    this.redraw();
  }

  tell(text: string): void {
    this.notice = styled('green', text);
    this.redraw();
  }

  fail(error: unknown): void {
    this.notice = styled('red', errorMessage(error));
    this.redraw();
  }

  /** Asks for text at the foot of the screen. Esc gives undefined. */
  ask(
    title: string,
    text = '',
    options: Partial<Pick<Prompt, 'multiline' | 'onEdit' | 'suggest'>> = {},
  ): Promise<string | undefined> {
    const file = join(this.root, '.paranoia', this.unansweredFile(title, text));
    const kept = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    options.suggest?.(kept ?? text);
    if (kept !== undefined) this.tell('You had typed this when the studio closed.');
    return new Promise((resolve) => {
      const answer = (given: string | undefined) => {
        if (kept !== undefined) rmSync(file, { force: true });
        resolve(given);
      };
      const editing = startEditing(kept ?? text);
      this.prompt = { multiline: false, ...options, title, start: text, editing, answer };
      this.redraw();
    });
  }

  /** Where a prompt's text waits until the same user is asked the same question again. */
  private unansweredFile(title: string, start: string): string {
    return join('prompts', `${hashJson([this.root, this.user, title, start])}.txt`);
  }

  /** Options for a job that ends with the studio, or earlier through `cancel`. */
  job(onStep: Job['onStep']): Job & { cancel: () => void } {
    const own = new AbortController();
    const signal = AbortSignal.any([own.signal, this.lifetime.signal]);
    setMaxListeners(0, signal);
    const onNotice = (message: string) => {
      this.tell(message);
      this.redraw();
    };
    return { sandbox: this.sandbox, signal, onStep, onNotice, cancel: () => own.abort() };
  }

  /** Runs `task`. If that lacks consent, the user is asked, and after a yes it starts again. */
  async withConsent<T>(task: () => Promise<T> | T): Promise<T> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof TrustError)) throw error;
      const { busy } = this;
      // Keys that were typed before the question was shown must not answer it.
      this.typedAhead.length = 0;
      this.busy = undefined;
      // Several tasks of one screen share one question.
      const isTrusted = await (this.trustAnswer ??= this.askForTrust?.(error));
      this.trustAnswer = undefined;
      this.busy = busy;
      if (!isTrusted)
        throw new Error('Not done, since its settings are not trusted.', { cause: error });
      return this.withConsent(task);
    }
  }

  /** Does a job that the user waits for. Esc cancels it, and other keys are kept until it is done. */
  async work<T>(message: string, task: (job: Job) => Promise<T> | T): Promise<T | undefined> {
    const job = this.job((step) => {
      busy.message = step;
      this.redraw();
    });
    const busy = { message, cancel: job.cancel };
    this.busy = busy;
    this.redraw();
    try {
      return await this.withConsent(() => task(job));
    } catch (error) {
      this.fail(job.signal.aborted ? 'Cancelled.' : error);
      this.typedAhead.length = 0;
      return undefined;
    } finally {
      this.busy = undefined;
      this.changed();
      setImmediate(() => this.drain());
    }
  }

  /** Hands the terminal to an editor or a shell. */
  suspend(run: () => void): void {
    this.screen.close();
    try {
      run();
    } finally {
      this.screen.open();
      this.changed();
    }
  }

  press(key: Key): void {
    // After other keys that wait, Esc may be meant for where they lead. A second one is not.
    const before = this.typedAhead.at(-1)?.name ?? 'esc';
    if (key.name === 'esc' && before === 'esc' && this.busy) this.busy.cancel();
    else this.typedAhead.push(key);
    this.drain();
  }

  close(): void {
    this.typedAhead.length = 0;
    this.lifetime.abort();
    const { prompt } = this;
    this.prompt = undefined;
    if (!prompt || prompt.onEdit || editedText(prompt.editing) === prompt.start) return;
    const file = privatePath(this, this.unansweredFile(prompt.title, prompt.start));
    writeAtomic(file, editedText(prompt.editing));
  }

  private drain(): void {
    // Ctrl-C waits for the keys before it, so that what was typed is saved, but never for a job.
    const before = this.typedAhead.findIndex(({ name }) => name === 'ctrl-c');
    if (before === 0 || (before > 0 && this.busy)) {
      this.end('interrupted');
      return;
    }
    const key = this.busy || this.settling ? undefined : this.typedAhead.shift();
    if (!key) return;
    this.notice = undefined;
    const { prompt } = this;
    if (!prompt) this.onKey?.(key);
    else if (key.name === 'enter' || key.name === 'esc') {
      this.prompt = undefined;
      prompt.answer(key.name === 'enter' ? editedText(prompt.editing) : undefined);
    } else {
      prompt.editing = edit(prompt.editing, key, prompt.multiline) ?? prompt.editing;
      try {
        prompt.onEdit?.(editedText(prompt.editing));
        prompt.suggest?.(editedText(prompt.editing));
      } catch (error) {
        this.fail(error);
      }
    }
    this.redraw();
    // What a key set off through a promise must settle before the next key, even in a burst.
    this.settling = true;
    setImmediate(() => {
      this.settling = false;
      this.drain();
    });
  }
}

export const StudioContext = createContext<{ studio: Studio; isOnTop: boolean } | undefined>(
  undefined,
);

export function useScreen(): { studio: Studio; isOnTop: boolean } {
  const context = useContext(StudioContext);
  if (!context) throw new Error('a screen was rendered outside the studio');
  return context;
}

export const useStudio = (): Studio => useScreen().studio;

/** The room that a screen has, less the header and the hint line. */
export function useSize(): Size {
  const { width, height } = useStudio().size;
  return { width, height: height - 2 };
}
