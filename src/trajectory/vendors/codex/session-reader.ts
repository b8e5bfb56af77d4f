// Reads the files under `~/.codex/sessions` for mining. Unlike an episode's files, these may come
// from any version of Codex, and the reader must tell a person's prompts from injected text.

import { createHash } from 'node:crypto';
import { memo } from '../../../platform/cache.js';
import {
  asFields,
  asInteger,
  asString,
  isFields,
  parseFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { skipUnknownType, type LoggedStep, type LogReader } from '../../logs/reader.js';
import { compactionNotice, listTextBlocks } from '../../messages.js';
import { asStrings, toShellText } from '../../tool-calls.js';
import { patchCommandPattern } from './actions.js';
import { parseResult } from './output.js';
import { buildSteps } from './steps.js';
import { CodexThread, type ThreadEntry, type ToolRequest } from './thread.js';

const recordTypes = new Set<unknown>([
  'compacted',
  'event_msg',
  'response_item',
  'session_meta',
  'token_usage_record',
  'turn_context',
  'world_state',
]);
const knownItemType =
  /^(?:message|reasoning|agent_message|compaction(?:_summary)?|ghost_snapshot|additional_tools)$|_(?:call|output)$/;

/** The oldest files are flat: a header and bare items, with no `payload` and no events. */
function isFlatHeader(record: Fields = {}): boolean {
  return 'id' in record && 'timestamp' in record && 'instructions' in record && !('type' in record);
}

export const codexSessionReader: LogReader = {
  format: 'codex',
  canRead: ({ head }) =>
    isFlatHeader(head[0]) ||
    head.some(
      ({ type, payload, record_type }) =>
        record_type === 'state' || (recordTypes.has(type) && isFields(payload)),
    ),

  *read(log) {
    const thread = new CodexThread({ keepsCopies: true });
    const { entries } = thread;
    const prompts = new PromptCollector(thread);
    const turnByEntry = new Map<ThreadEntry, string>();
    // Versions without turn ids use the id of the thread in which the history began.
    let turn = log.path;
    let cwd: string | undefined;

    function addMessageItem(item: Fields, isFlat: boolean): void {
      prompts.addItem(item, isFlat);
      // A flat file gives the working folder only in the text of a message.
      const folder = isFlat && /<cwd>(.+)<\/cwd>/.exec(listTextBlocks(item.content)[0] ?? '')?.[1];
      if (!folder) return;
      cwd ??= folder;
      thread.addRecord({ type: 'turn_context', payload: { cwd: folder } });
    }

    for (const raw of log.records()) {
      if ('record_type' in raw) continue;
      const isFlat = !('payload' in raw) && !recordTypes.has(raw.type);
      const flatType = isFlatHeader(raw) ? 'session_meta' : 'response_item';
      const record: Fields = isFlat ? { type: flatType, payload: raw } : raw;
      const { type, timestamp } = record;
      const payload = asFields(record.payload);
      const isItem = type === 'response_item';
      if (!recordTypes.has(type) || (isItem && !knownItemType.test(asString(payload.type) ?? ''))) {
        skipUnknownType(log, isItem ? payload.type : type);
        continue;
      }
      // The time and the turn go first, since they date a prompt and may end the copied history.
      thread.addRecord({ timestamp, payload: { turn_id: payload.turn_id } });
      if (thread.isSkippingCopies) continue;
      if (type === 'session_meta') turn = asString(payload.id) ?? turn;
      // Some versions merely number their turns. Only a UUID identifies a turn across files.
      if (typeof payload.turn_id === 'string' && payload.turn_id.includes('-')) {
        turn = payload.turn_id;
      }
      if (type === 'session_meta' || type === 'turn_context') cwd ??= asString(payload.cwd);

      if (isItem && payload.type === 'message' && payload.role !== 'assistant') {
        addMessageItem(payload, isFlat);
      } else if (type !== 'event_msg' || !prompts.addEvent(payload)) {
        thread.addRecord(record);
      }
      if (type === 'compacted') {
        const summary = asString(payload.message) ?? '';
        thread.addEntry('system', summary || compactionNotice);
      }
      // One record adds at most two entries.
      for (const entry of entries.slice(-2)) memo(turnByEntry, entry, () => turn);
    }

    for (const { requests } of entries) requests.forEach(upgradeRequest);
    const keys = computeKeys(entries, turnByEntry);
    const steps = buildSteps(entries).steps.map((step, index): LoggedStep => {
      const isMidTurn = prompts.midTurnEntries.has(entries[index]);
      return { ...step, key: keys[index], ...(isMidTurn && { midTurn: true }) };
    });
    yield { id: thread.id === '' ? undefined : thread.id, cwd, steps };
  },
};

/** A fork's copies get new times, but keep their turn, their position in it and their content. */
function computeKeys(entries: ThreadEntry[], turnByEntry: Map<ThreadEntry, string>): string[] {
  const counts = new Map<string, number>();
  return entries.map((entry) => {
    const turn = turnByEntry.get(entry) ?? '';
    const position = counts.get(turn) ?? 0;
    counts.set(turn, position + 1);
    const content = entry.requests[0]?.id ?? createHash('sha1').update(entry.message).digest('hex');
    return `${turn}:${position}:${content}`;
  });
}

const injectedText =
  /^\s*(?:# AGENTS\.md instructions|Another language model started to solve|<(?:environment_context|user_instructions|turn_aborted|user_shell_command|user_action|skill|subagent_notification|hook_prompt)\b)/;
const ideContext = /^(# Context from my IDE setup:[^]*?)## My request for [^\n]*\n/;

type PromptRecordType = 'item' | 'user_message' | 'item_completed';

/**
 * Codex saves both a person's prompts and its own text as items in the user's role. An item is a
 * person's only if an event just before or after it has the same text.
 */
class PromptCollector {
  readonly midTurnEntries = new Set<ThreadEntry | undefined>();
  private turnState: 'idle' | 'started' | 'prompted' = 'idle';
  /** The last message, with the types of the records that have reported it. */
  private last?: { entry: ThreadEntry; text: string; types: Set<PromptRecordType> };

  constructor(private readonly thread: CodexThread) {}

  /** A flat file has no events, so there only the text shows who wrote an item. */
  addItem({ role, content }: Fields, isFlat: boolean): void {
    const text = listTextBlocks(content).join('\n');
    if (role !== 'user' || injectedText.test(text)) this.thread.addEntry('system', text);
    else if (isFlat) this.addPrompt(text);
    else this.addOnce('item', text);
  }

  /** Returns true if the event was a prompt. */
  addEvent(event: Fields): boolean {
    const { type, message } = event;
    const item = type === 'item_completed' ? asFields(event.item) : {};
    if (type === 'task_started') this.turnState = 'started';
    if (type === 'task_complete' || type === 'turn_aborted') this.turnState = 'idle';
    if (type !== 'user_message' && item.type !== 'UserMessage') return false;
    const text = asString(message) ?? listTextBlocks(item.content).join('\n');
    const recordType = type === 'user_message' ? type : 'item_completed';
    if (!injectedText.test(text)) this.addOnce(recordType, text);
    return true;
  }

  /** Adds a message, unless a record of another type has just reported the same message. */
  private addOnce(type: PromptRecordType, text: string): void {
    const { thread, last } = this;
    const isRepeat =
      last &&
      last.entry === thread.entries.at(-1) &&
      !last.types.has(type) &&
      (type === 'item' ? text.includes(last.text) : last.text.includes(text));
    if (!isRepeat) {
      const entry = type === 'item' ? thread.addEntry('system', text) : this.addPrompt(text);
      this.last = { entry, text, types: new Set([type]) };
      return;
    }
    // The item came first and was taken for injected text, but this event shows it to be a prompt.
    if (last.types.size === 1 && last.types.has('item')) {
      thread.entries.pop();
      last.entry = this.addPrompt(text || last.text);
    }
    last.types.add(type);
  }

  private addPrompt(text: string): ThreadEntry {
    const [prefix = '', context] = ideContext.exec(text) ?? [];
    if (context) this.thread.addEntry('system', context.trim());
    const entry = this.thread.addPrompt(text.slice(prefix.length).trim());
    if (this.turnState === 'prompted' && !this.thread.subagent) this.midTurnEntries.add(entry);
    if (this.turnState === 'started') this.turnState = 'prompted';
    return entry;
  }
}

const oldShellTools = new Set(['shell', 'shell_command', 'local_shell', 'container.exec']);

/** Rewrites a request from an older Codex in the form that a current Codex would have logged. */
function upgradeRequest(request: ToolRequest): void {
  const isOldShell = oldShellTools.has(request.tool);
  if (isOldShell) Object.assign(request, upgradeShellCall(request.input));
  const { tool, input, answer, patches } = request;
  if (answer?.[0] === undefined || (tool !== 'exec_command' && tool !== 'apply_patch')) return;
  answer[0] = addResultHeader(answer[0], isOldShell || answer[0].startsWith('Success. '));

  // Many versions save no event for a patch, and then only the answer shows that it was applied.
  const { output } = parseResult(answer[0]);
  if (patches.length || !output.startsWith('Success. Updated the following files')) return;
  const text = asString(input.input ?? input.cmd) ?? '';
  if (tool !== 'apply_patch' && !patchCommandPattern.test(text)) return;
  const headers = text.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm);
  const paths = [...headers].map(([, path = '']) => path.trim());
  patches.push({ paths, text, applied: true, output });
}

function upgradeShellCall(args: Fields): Pick<ToolRequest, 'tool' | 'input'> {
  const { command, working_directory, ...rest } = args;
  const words = asStrings(command);
  if (words.length === 2 && /^apply_?patch$/.test(words[0] ?? '')) {
    return { tool: 'apply_patch', input: { ...rest, input: words[1] } };
  }
  const workdir = working_directory ? { workdir: working_directory } : {};
  const cmd = asString(command) ?? toShellText(words);
  return { tool: 'exec_command', input: { ...workdir, ...rest, cmd } };
}

const rejectionNotice = /^(?:.{0,40}(?:rejected|verification failed)|aborted|failed to parse)/;

/** Old answers are JSON or bare text. Without a header, they would be read as rejections. */
function addResultHeader(answer: string, canBeBare: boolean): string {
  const json = answer.startsWith('{"') ? parseFields(answer) : undefined;
  const exitCode = asInteger(asFields(json?.metadata).exit_code);
  if (typeof json?.output === 'string' && exitCode !== undefined) {
    return `Exit code: ${exitCode}\nOutput:\n${json.output}`;
  }
  const isBare = canBeBare && !parseResult(answer).header && !rejectionNotice.test(answer);
  return isBare ? `Exit code: unknown\nOutput:\n${answer}` : answer;
}
