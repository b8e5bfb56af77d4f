import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  parseJsonLines,
  type Fields,
} from '../../platform/json-lines.js';
import type { Step } from '../trajectory.js';
import { unframe } from './codex-output.js';
import { likeliestMaker, patchOf, type Patch } from './codex-patch.js';

/** A call as the model made it. In code mode it is a cell, which may do many things. */
export interface Request {
  id: string;
  tool: string;
  /** Free text, such as a script or a patch, is under `input`. */
  input: Fields;
  cwd?: string;
  /** The blocks of text that the model got back. */
  answer?: string[];
  /** The later calls that waited for this cell. */
  waits: Request[];
  patches: Patch[];
}

/** One response of the model, or one message to it. */
export interface Entry extends Omit<Step, 'calls'> {
  requests: Request[];
}

export interface Rollout {
  id?: string;
  /** Set when the thread is a sub-agent's. */
  subagent?: string;
  entries: Entry[];
  gaps: string[];
}

export const textsOf = (content: unknown) =>
  typeof content === 'string'
    ? [content]
    : asFieldsList(content).flatMap(({ text }) => asString(text) ?? []);

const paragraphs = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n');

/** OpenAI's servers encrypt what one agent writes to another. Other providers leave it readable. */
function briefOf(content: unknown): string {
  const parts = asFieldsList(content).map(({ text, encrypted_content }) => {
    const sealed = asString(encrypted_content) ?? '';
    return asString(text) ?? (sealed.startsWith('gAAAA') ? '[encrypted by the provider]' : sealed);
  });
  return parts.join('').replace(/^Message Type: [^]*?\nPayload:\n/, '');
}

/** Builds a thread record by record. What a fork copied is left out, unless `keepsCopies`. */
export function startRollout(keepsCopies: (rollout: Rollout) => boolean = () => false) {
  const rollout: Rollout = { entries: [], gaps: [] };
  const requests = new Map<unknown, Request>();
  const yielded = new Map<unknown, Request>();
  let response: Entry | undefined;
  let cwd: string | undefined;
  let timestamp: string | undefined;
  let replaying = false;

  function add(source: Entry['source'], message: string): Entry {
    const { subagent, entries } = rollout;
    const entry = {
      source,
      message,
      requests: [],
      ...(timestamp && { timestamp }),
      ...(subagent && { subagent }),
    };
    entries.push(entry);
    response = undefined;
    return entry;
  }
  const current = () => (response ??= add('agent', ''));
  const prompt = (text: string) => add(rollout.subagent ? 'system' : 'user', text);

  function onMeta(meta: Fields): void {
    rollout.id = asString(meta.id) ?? '';
    cwd = asString(meta.cwd);
    if (meta.parent_thread_id ?? asFields(meta.source).subagent)
      rollout.subagent = asString(meta.agent_path) ?? asString(meta.agent_nickname) ?? rollout.id;
  }

  function onCall(item: Fields): void {
    const id = asString(item.call_id) ?? asString(item.id) ?? '';
    const tool = asString(item.name) ?? String(item.type).replace(/_call$/, '');
    const text = asString(item.arguments) ?? asString(item.input);
    const parsed = typeof item.arguments === 'string' ? parseFields(item.arguments) : undefined;
    const input =
      parsed ?? (text === undefined ? asFields(item.arguments ?? item.action) : { input: text });
    const request: Request = { id, tool, input, cwd, waits: [], patches: [] };
    if (tool === 'wait') yielded.get(input.cell_id)?.waits.push(request);
    requests.set(id, request);
    current().requests.push(request);
  }

  function onAnswer(item: Fields): void {
    response = undefined;
    const request = requests.get(item.call_id);
    if (!request) return;
    // A script's `notify` adds answers under the same id. The one with a header goes first.
    const [earlier, blocks] = [request.answer ?? [], textsOf(item.output)];
    request.answer = unframe(blocks[0] ?? '').head
      ? [...blocks, ...earlier]
      : [...earlier, ...blocks];
    const cell = /cell ID (\S+)/.exec(unframe(request.answer[0] ?? '').head)?.[1];
    if (cell && request.tool === 'exec') yielded.set(cell, request);
  }

  /** A patch made inside a cell has an id of its own, so only the cell's text or its time tells. */
  function onPatch(id: unknown, patch: Patch): void {
    const open =
      rollout.entries.at(-1)?.requests.filter(({ tool, answer }) => tool === 'exec' && !answer) ??
      [];
    const cells = [...open, ...[...yielded.values()].reverse()];
    (requests.get(id) ?? likeliestMaker(cells, patch))?.patches.push(patch);
  }

  function onItem(item: Fields): void {
    const type = asString(item.type) ?? '';
    if (type.endsWith('_call')) onCall(item);
    else if (type.endsWith('_output')) onAnswer(item);
    else if (type === 'message' && item.role === 'assistant')
      current().message = paragraphs(current().message, textsOf(item.content).join(''));
    else if (type === 'reasoning') {
      const reasoning = paragraphs(response?.reasoning, ...textsOf(item.summary));
      if (reasoning) current().reasoning = reasoning;
    } else if (type === 'agent_message' && rollout.subagent) {
      const isReport = asString(item.author)?.startsWith(`${rollout.subagent}/`);
      if (!isReport) prompt(briefOf(item.content));
    }
  }

  // Prompts are taken from events, since the harness writes items in the user's role too.
  function onEvent(event: Fields): void {
    const item = event.type === 'item_completed' ? asFields(event.item) : {};
    if (event.type === 'token_count' || event.type === 'task_started') response = undefined;
    if (event.type === 'user_message') prompt(asString(event.message) ?? '');
    if (item.type === 'UserMessage') prompt(textsOf(item.content).join(''));
    if (event.type === 'patch_apply_end') onPatch(event.call_id, patchOf(event));
    if (item.type === 'FileChange') onPatch(item.id, patchOf(item));
  }

  /** The summary that replaces a full context is the model's text, but was said to nobody. */
  function onCompaction(summary = ''): void {
    const last = rollout.entries.at(-1);
    if (
      last?.source === 'agent' &&
      last.message &&
      !last.requests.length &&
      summary.endsWith(last.message)
    )
      rollout.entries.pop();
    response = undefined;
  }

  function take(line: Fields): void {
    const payload = asFields(line.payload);
    timestamp = asString(line.timestamp);
    if (line.type === 'session_meta' && rollout.id === undefined) {
      onMeta(payload);
      replaying = Boolean(payload.forked_from_id) && !keepsCopies(rollout);
    }
    // Copied lines get new times, but ids are UUIDv7: a turn older than the thread is the parent's.
    if ((asString(payload.turn_id) ?? '') > (rollout.id ?? '')) replaying = false;
    if (replaying) return;
    if (line.type === 'turn_context') cwd = asString(payload.cwd) ?? cwd;
    if (line.type === 'response_item') onItem(payload);
    if (line.type === 'event_msg') onEvent(payload);
    if (line.type === 'compacted') onCompaction(asString(payload.message));
  }
  return { rollout, take, add, isReplaying: () => replaying };
}

/** One thread's own history, without what a fork copied from its parent. */
export function readRollout(lines: Iterable<string>): Rollout {
  const { rollout, take } = startRollout();
  for (const line of parseJsonLines(lines, "Codex's session file", rollout.gaps)) take(line);
  return rollout;
}
