// Reads one of Codex's session files, which Codex calls a rollout, into the requests that the model
// made and the answers that it got. Each file holds one thread: the main agent's or a sub-agent's.

import { posix } from 'node:path';
import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { joinTextBlocks, listTextBlocks } from '../../messages.js';
import type { Step } from '../../trajectory.js';
import { parseResult } from './output.js';

/** A tool call as the model made it. A request to `exec` is a script, which may use many tools. */
export interface ToolRequest {
  id: string;
  tool: string;
  /** The arguments. Free text, such as a script or a patch, is under the key `input`. */
  input: Fields;
  cwd?: string;
  /** The blocks of text that the model got back. */
  answer?: string[];
  /** The later requests that waited for this script to finish. */
  waits: ToolRequest[];
  patches: PatchEvent[];
}

/** A patch that passed verification. Codex logs no event for a patch that fails it. */
export interface PatchEvent {
  paths: string[];
  /** The diffs, and the content of the files that the patch adds. */
  text: string;
  applied: boolean;
  output: string;
}

/** One response of the model, or one message to the model. */
export interface ThreadEntry extends Omit<Step, 'calls'> {
  requests: ToolRequest[];
}

const joinParagraphs = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n');

export class CodexThread {
  id?: string;
  /** The sub-agent's name, when the thread is a sub-agent's. */
  subagent?: string;
  readonly entries: ThreadEntry[] = [];
  /** True while the records are history that a fork copied from its parent, and are left out. */
  isSkippingCopies = false;
  private readonly requests = new Map<unknown, ToolRequest>();
  /** The scripts that went on running in the background, by the "cell ID" that Codex gave them. */
  private readonly backgroundScripts = new Map<unknown, ToolRequest>();
  private openResponse?: ThreadEntry;
  private cwd?: string;
  private timestamp?: string;

  /** With `keepsCopies`, a fork of a main thread keeps the history that it copied. */
  constructor(private readonly options: { keepsCopies?: boolean } = {}) {}

  addRecord(record: Fields): void {
    const payload = asFields(record.payload);
    this.timestamp = asString(record.timestamp);
    if (record.type === 'session_meta' && this.id === undefined) this.readHeader(payload);
    // Copies get new times, but ids are UUIDv7, so this thread's own turns sort after its id.
    if ((asString(payload.turn_id) ?? '') > (this.id ?? '')) this.isSkippingCopies = false;
    if (this.isSkippingCopies) return;
    if (record.type === 'turn_context') this.cwd = asString(payload.cwd) ?? this.cwd;
    if (record.type === 'response_item') this.addItem(payload);
    if (record.type === 'event_msg') this.addEvent(payload);
    if (record.type === 'compacted') this.dropSummary(asString(payload.message) ?? '');
  }

  addEntry(source: ThreadEntry['source'], message: string): ThreadEntry {
    const entry: ThreadEntry = { source, message, requests: [] };
    if (this.timestamp) entry.timestamp = this.timestamp;
    if (this.subagent) entry.subagent = this.subagent;
    this.entries.push(entry);
    this.openResponse = undefined;
    return entry;
  }

  /** No person writes to a sub-agent, so its prompts are system entries. */
  addPrompt(text: string): ThreadEntry {
    return this.addEntry(this.subagent ? 'system' : 'user', text);
  }

  private readHeader(header: Fields): void {
    this.id = asString(header.id) ?? '';
    this.cwd = asString(header.cwd);
    if (header.parent_thread_id ?? asFields(header.source).subagent) {
      this.subagent = asString(header.agent_path) ?? asString(header.agent_nickname) ?? this.id;
    }
    // In a sub-agent's thread, copies would pass the parent's prompts off as the sub-agent's tasks.
    const keepsCopies = this.options.keepsCopies && !this.subagent;
    this.isSkippingCopies = Boolean(header.forked_from_id) && !keepsCopies;
  }

  private getResponse(): ThreadEntry {
    this.openResponse ??= this.addEntry('agent', '');
    return this.openResponse;
  }

  private addItem(item: Fields): void {
    const type = asString(item.type) ?? '';
    if (type.endsWith('_call')) this.addRequest(item);
    else if (type.endsWith('_output')) this.addAnswer(item);
    else if (type === 'message' && item.role === 'assistant') {
      const response = this.getResponse();
      response.message = joinParagraphs(response.message, listTextBlocks(item.content).join(''));
    } else if (type === 'reasoning') {
      const summaries = listTextBlocks(item.summary);
      const reasoning = joinParagraphs(this.openResponse?.reasoning, ...summaries);
      if (reasoning) this.getResponse().reasoning = reasoning;
    } else if (type === 'agent_message' && this.subagent) {
      const isFromChild = asString(item.author)?.startsWith(`${this.subagent}/`);
      if (!isFromChild) this.addPrompt(readSubagentTask(item.content));
    }
  }

  private addRequest(item: Fields): void {
    const id = asString(item.call_id) ?? asString(item.id) ?? '';
    const tool = asString(item.name) ?? String(item.type).replace(/_call$/, '');
    const text = asString(item.arguments) ?? asString(item.input);
    const parsed = typeof item.arguments === 'string' ? parseFields(item.arguments) : undefined;
    const input =
      parsed ?? (text === undefined ? asFields(item.arguments ?? item.action) : { input: text });
    const request: ToolRequest = { id, tool, input, cwd: this.cwd, waits: [], patches: [] };
    if (tool === 'wait') this.backgroundScripts.get(input.cell_id)?.waits.push(request);
    this.requests.set(id, request);
    this.getResponse().requests.push(request);
  }

  private addAnswer(item: Fields): void {
    this.openResponse = undefined;
    const request = this.requests.get(item.call_id);
    if (!request) return;
    // A script's `notify` adds answers under the same id. The answer with a header goes first.
    const earlier = request.answer ?? [];
    const blocks = listTextBlocks(item.output);
    request.answer = parseResult(blocks[0]).header
      ? [...blocks, ...earlier]
      : [...earlier, ...blocks];
    const cellId = /cell ID (\S+)/.exec(parseResult(request.answer[0]).header)?.[1];
    if (cellId && request.tool === 'exec') this.backgroundScripts.set(cellId, request);
  }

  /** Prompts are taken from events, because Codex itself also writes items in the user's role. */
  private addEvent(event: Fields): void {
    const { type } = event;
    const item = type === 'item_completed' ? asFields(event.item) : {};
    if (type === 'token_count' || type === 'task_started') this.openResponse = undefined;
    if (type === 'user_message') this.addPrompt(asString(event.message) ?? '');
    if (item.type === 'UserMessage') this.addPrompt(listTextBlocks(item.content).join(''));
    if (item.delivery === 'async') this.addToolMessage(joinTextBlocks(item.content));
    if (type === 'patch_apply_end') this.addPatch(event.call_id, readPatchEvent(event));
    if (item.type === 'FileChange') this.addPatch(item.id, readPatchEvent(item));
  }

  /** Newer models also write to the user through a tool. The text joins the response that called it. */
  private addToolMessage(text: string): void {
    const response = this.entries.findLast(({ source }) => source === 'agent');
    if (response) response.message = joinParagraphs(response.message, text);
  }

  private addPatch(id: unknown, patch: PatchEvent): void {
    (this.requests.get(id) ?? this.findPatchingScript(patch))?.patches.push(patch);
  }

  /**
   * A patch from a script has an id of its own. It is given to the first running script that names
   * its files and has an `apply_patch` left, or else to the first running script.
   */
  private findPatchingScript({ paths }: PatchEvent): ToolRequest | undefined {
    const latestRequests = this.entries.at(-1)?.requests ?? [];
    const running = [
      ...latestRequests.filter(({ tool, answer }) => tool === 'exec' && !answer),
      ...[...this.backgroundScripts.values()].reverse(),
    ];
    const match = running.find(({ input, patches }) => {
      const source = asString(input.input) ?? '';
      const hasPatchLeft = source.split('apply_patch').length - 1 > patches.length;
      return hasPatchLeft && paths.every((path) => source.includes(posix.basename(path)));
    });
    return match ?? running[0];
  }

  /** The model writes the summary that replaces a full context, but it is no reply to anyone. */
  private dropSummary(summary: string): void {
    const last = this.entries.at(-1);
    const isPlainReply = last?.source === 'agent' && last.message && !last.requests.length;
    if (isPlainReply && summary.endsWith(last.message)) this.entries.pop();
    this.openResponse = undefined;
  }
}

/** OpenAI's servers encrypt what one agent writes to another. Other providers leave it readable. */
function readSubagentTask(content: unknown): string {
  const parts = asFieldsList(content).map(({ text, encrypted_content }) => {
    const payload = asString(encrypted_content) ?? '';
    const isEncrypted = payload.startsWith('gAAAA');
    return asString(text) ?? (isEncrypted ? '[encrypted by the provider]' : payload);
  });
  return parts.join('').replace(/^Message Type: [^]*?\nPayload:\n/, '');
}

function readPatchEvent({ changes, status, success, stdout, stderr }: Fields): PatchEvent {
  const paths: string[] = [];
  const texts: string[] = [];
  for (const [path, change] of Object.entries(asFields(changes))) {
    const { move_path, unified_diff, content } = asFields(change);
    paths.push(path);
    if (typeof move_path === 'string' && move_path) paths.push(move_path);
    texts.push(asString(unified_diff ?? content) ?? '');
  }
  return {
    paths,
    text: texts.join('\n'),
    applied: success === true || status === 'completed',
    output: (asString(stdout) ?? '') + (asString(stderr) ?? ''),
  };
}
