// A desk hands tasks to people and agents outside this process: episodes to players, or cases to an
// outside judge. They reach it through its own copy of the `taskdesk` command.

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { writeAtomic } from '../platform/atomic.js';
import { errorMessage } from '../platform/errors.js';
import { asString, parseFields, type Fields } from '../platform/json-lines.js';
import { normalizeName } from '../annotation/annotator.js';
import { openDeskFolder } from './folder.js';
import { socketName, toolsFile, type DeskAnswer, type DeskTool } from './protocol.js';
import { Visit } from './visit.js';

export interface DeskOptions<Task> {
  /** The same identity always gives the same path, so a client's settings outlast the desk. */
  identity: unknown;
  tools: DeskTool[];
  /** A visitor who is silent for this long loses the task. */
  idleSeconds: number;
  /** Picks one of the waiting tasks that this visitor may take, and notes that they have it. */
  assign: (name: string, waiting: Task[]) => Task | undefined;
  /** Receives errors, which only the desk's owner may read. */
  onNotice?: (message: string) => void;
}

const refuse = (text: string): DeskAnswer => ({ text, isError: true, hasTask: false });

export class Desk<Task> {
  private readonly waiting = new Map<Task, (visit: Visit) => void>();
  /** Each name's latest visit. */
  private readonly visits = new Map<string, Visit>();
  private readonly server = createServer((request, response) => void this.serve(request, response));

  private stopHolding?: () => void;
  /** Visitors who come before the first task is offered are held, and not told that there is none. */
  private readonly holding = new Promise<void>((resolve) => (this.stopHolding = resolve));

  private constructor(
    /** The path of the command that visitors run. */
    readonly command: string,
    private readonly options: DeskOptions<Task>,
  ) {}

  static async open<Task>(options: DeskOptions<Task>): Promise<Desk<Task>> {
    const { folder, command } = await openDeskFolder(options.identity);
    writeAtomic(join(folder, toolsFile), JSON.stringify(options.tools));
    const desk = new Desk(command, options);
    await once(desk.server.listen(join(folder, socketName)), 'listening');
    return desk;
  }

  /** Waits until a visitor takes the task. The caller must end the visit. */
  offer(task: Task, signal?: AbortSignal): Promise<Visit> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const withdraw = () => {
        this.waiting.delete(task);
        reject(signal?.reason as Error);
      };
      signal?.addEventListener('abort', withdraw);
      setImmediate(() => this.stopHolding?.());
      this.waiting.set(task, (visit) => {
        signal?.removeEventListener('abort', withdraw);
        resolve(visit);
      });
    });
  }

  async close(): Promise<void> {
    for (const visit of this.visits.values()) visit.end('The desk has closed.', { isError: true });
    this.waiting.clear();
    this.stopHolding?.();
    // A client that has stopped in the middle of a request must not keep the desk open.
    const timer = setTimeout(() => this.server.closeAllConnections(), 1000);
    await new Promise((resolve) => this.server.close(resolve));
    clearTimeout(timer);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const leaving = new AbortController();
    response.on('close', () => leaving.abort());
    let answer: DeskAnswer;
    try {
      answer = await this.answer(parseFields(await text(request)) ?? {}, leaving.signal);
    } catch (error) {
      // An error can name a pair or a path, so the visitor is not shown it.
      this.options.onNotice?.(`A request to the desk failed: ${errorMessage(error)}`);
      answer = { text: 'That failed on our side.', isError: true };
    }
    response.setHeader('connection', 'close').end(JSON.stringify(answer));
  }

  private async answer(request: Fields, signal: AbortSignal): Promise<DeskAnswer> {
    const { action } = request;
    if (action === 'tools') return { text: '', tools: this.options.tools };
    const name = asString(request.name)?.trim() ?? '';
    if (!/^\P{C}{1,80}$/u.test(name)) return refuse('Give your name, of up to 80 characters.');
    if (name === 'NAME') return refuse('Put your own name in the place of NAME.');

    await this.holding;
    const visit = this.visits.get(normalizeName(name));
    if (!visit || visit.lastWords !== undefined) {
      if (action === 'next') return this.startVisit(name);
      return refuse(`${visit?.lastWords ?? 'You have no task.'} Ask for \`next\`.`);
    }
    if (action === 'next' || action === 'show') return visit.readMessage();
    if (action === 'call') return visit.call(asString(request.tool) ?? '', request.input, signal);
    if (action === 'stop') return visit.stopCalls();
    if (action === 'reply') return visit.reply(asString(request.text) ?? '');
    if (action !== 'leave') return { text: 'There is no such request.', isError: true };
    const lastWords = 'You have given the task back.';
    visit.end(lastWords);
    return { text: lastWords, hasTask: false };
  }

  private async startVisit(name: string): Promise<DeskAnswer> {
    const task = this.options.assign(name, [...this.waiting.keys()]);
    if (task === undefined) return { text: 'There is no task for you now.', hasTask: false };
    const visit = new Visit(name, this.options.idleSeconds);
    this.visits.set(normalizeName(name), visit);
    this.waiting.get(task)?.(visit);
    this.waiting.delete(task);
    return visit.readMessage();
  }
}
