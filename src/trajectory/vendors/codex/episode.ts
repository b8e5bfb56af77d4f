// Reads one episode of `codex exec --json`. Neither of Codex's logs is enough alone: stdout has the
// commands as they ran, and the session files have the responses, times, patches and sub-agents.

import { memo } from '../../../platform/cache.js';
import { takeFirst } from '../../../platform/collections.js';
import { asString, parseJsonLines, type Fields } from '../../../platform/json-lines.js';
import { plural } from '../../../platform/text.js';
import type { GatewayCall } from '../../gateway-calls.js';
import { findPatchedPaths } from '../../tool-calls.js';
import { flattenCalls, mergeByTime, type EpisodeLog, type ToolCall } from '../../trajectory.js';
import { planRequest } from './actions.js';
import { alignCommands, type StdoutCommand } from './align.js';
import { missingOutputNotice } from './output.js';
import { groupIntoSteps, readStdout, type CodexStdout, type StdoutItem } from './stdout.js';
import { buildSteps } from './steps.js';
import { CodexThread, type ThreadEntry } from './thread.js';

/**
 * The session files may be given in any order. A resumed turn adds to them, so what `earlierFiles`
 * held at the end of the turn before is left out.
 */
export function readCodexEpisode(
  stdoutLines: Iterable<string>,
  sessionFiles: Iterable<string>[],
  earlierFiles: Iterable<string>[] = [],
): EpisodeLog {
  const stdout = readStdout(stdoutLines);
  const gaps = [...stdout.gaps];
  const earlierThreads = earlierFiles.map((lines) => readThread(lines, []));
  const threads = sessionFiles.flatMap((lines) => {
    const thread = readThread(lines, gaps);
    const earlier = earlierThreads.find(({ id }) => id === thread.id);
    thread.entries.splice(0, earlier?.entries.length ?? 0);
    return earlier && !thread.entries.length ? [] : thread;
  });
  const subagentThreads = threads.filter(({ subagent }) => subagent);
  const rootThreads = threads.filter(({ subagent }) => !subagent);
  const mainThread =
    rootThreads.find(({ id }) => id === stdout.threadId) ??
    rootThreads.find(({ id }) => !id || !stdout.threadId);

  const main = mainThread
    ? buildMainSteps(stdout, mainThread)
    : { steps: groupIntoSteps(stdout.items), gaps: [missingSessionFile] };
  gaps.push(...main.gaps);

  // A sub-agent counts as started if the call's output is a JSON object, or is empty.
  const spawns = flattenCalls(main.steps).filter(
    ({ tool, output }) => tool === 'spawn_agent' && /^(\{|$)/.test(output),
  );
  const missing = spawns.length - subagentThreads.length;
  if (missing > 0) gaps.push(`no session file was found for ${plural(missing, 'sub-agent')}`);
  const unrelated = rootThreads.filter((thread) => thread !== mainThread).length;
  if (unrelated) gaps.push(`left out ${plural(unrelated, 'session file')} of other runs of Codex`);

  const subagents = subagentThreads.map(({ entries }) => buildSteps(entries));
  gaps.push(...subagents.flatMap((subagent) => subagent.gaps));
  const steps = mergeByTime([main, ...subagents].map((thread) => thread.steps));

  // When stdout is damaged, its last message may not be the agent's last.
  const last = stdout.gaps.length
    ? main.steps.findLast(({ message }) => message)
    : stdout.items.findLast(({ message }) => message !== undefined);
  const { finished, error } = stdout;
  const reply = finished ? (last?.message ?? '') : '';
  return { steps, reply, finished, ...(error && { error }), gaps };
}

function readThread(lines: Iterable<string>, gaps: string[]): CodexThread {
  const thread = new CodexThread();
  for (const record of parseJsonLines(lines, "Codex's session file", gaps))
    thread.addRecord(record);
  return thread;
}

const missingSessionFile =
  "Codex's session file is missing, and with it times, working folders, the text of patches and any that were refused";

/** Builds a step for each response in the session file, and adds the items that only stdout has. */
function buildMainSteps(stdout: CodexStdout, thread: CodexThread) {
  const entries = thread.entries.filter(({ source }) => source === 'agent');
  const responseByItem = locateMessagesAndPatches(stdout.items, entries);
  const commands: StdoutCommand[] = [];
  let lastMessage = -1;
  for (const item of stdout.items) {
    if (item.message) lastMessage = responseByItem.get(item) ?? entries.length;
    if (item.call?.command !== undefined) commands.push({ call: item.call, lastMessage });
  }
  const responses = entries.map(({ message, requests }) => ({
    hasMessage: message !== '',
    plans: requests.map(planRequest),
  }));
  const responseByCall = alignCommands(responses, commands);

  // An item that fits no response is kept after the latest response that stdout had reached.
  const extraItemsAfter = new Map<number, StdoutItem[]>();
  let reached = -1;
  for (const item of stdout.items) {
    const response = responseByItem.get(item) ?? (item.call && responseByCall.get(item.call));
    if (response !== undefined) reached = Math.max(reached, response);
    else if (item.message || item.patchedPaths || item.call?.command !== undefined) {
      memo(extraItemsAfter, reached, () => []).push(item);
    }
  }

  const plans = responses.map((response) => response.plans);
  const hasFullStdout = stdout.threadId !== undefined && !stdout.gaps.length;
  const { steps, gaps } = buildSteps(entries, plans, hasFullStdout);
  const extraCount = [...extraItemsAfter.values()].flat().length;
  if (extraCount) {
    const events = plural(extraCount, 'event');
    gaps.unshift(`Codex's session file does not account for ${events} of its output`);
  }
  const getExtraSteps = (index: number) => groupIntoSteps(extraItemsAfter.get(index) ?? []);
  const laterSteps = steps.flatMap((step, index) => [step, ...getExtraSteps(index)]);
  return { steps: [...getExtraSteps(-1), ...laterSteps], gaps };
}

/** Both logs hold the messages and patches, so their content shows which response made each. */
function locateMessagesAndPatches(items: StdoutItem[], entries: ThreadEntry[]) {
  const responseByItem = new Map<StdoutItem, number>();
  const unmatchedTexts = entries.map(({ message }) => message);
  const unmatchedPatches = entries.flatMap(({ requests }, response) =>
    requests.flatMap(({ patches }) => patches.map(({ paths }) => ({ paths, response }))),
  );
  let earliest = 0;
  for (const item of items) {
    const { message, patchedPaths } = item;
    if (message !== undefined) {
      const response = unmatchedTexts.findIndex(
        (text, index) => index >= earliest && text.includes(message),
      );
      if (response < 0) continue;
      unmatchedTexts[response] = unmatchedTexts[response]?.replace(message, '') ?? '';
      responseByItem.set(item, response);
      earliest = response;
    } else if (patchedPaths) {
      const patch = takeFirst(unmatchedPatches, ({ paths }) =>
        patchedPaths.every((path) => paths.includes(path)),
      );
      if (patch) responseByItem.set(item, patch.response);
    }
  }
  return responseByItem;
}

/**
 * Reads the gateway's calls as if they stood in a session file, so that a script yields the
 * commands that it ran. For a call that the log has intact, only the commands are returned, because
 * the log knows more about the other tools.
 */
export function readCodexGatewayCalls(gatewayCalls: GatewayCall[], logged: ToolCall[]): ToolCall[] {
  const thread = new CodexThread();
  const addItem = (payload: Fields) => thread.addRecord({ type: 'response_item', payload });
  for (const { id, tool, input, results } of gatewayCalls) {
    addItem({ type: 'function_call', call_id: id, name: tool, arguments: input });
    for (const { content } of results) {
      addItem({ type: 'function_call_output', call_id: id, output: content });
    }
    // This event ends the response, so that each call becomes a step of its own.
    thread.addRecord({ type: 'event_msg', payload: { type: 'token_count' } });
  }
  const { steps } = buildSteps(thread.entries);
  const loggedScripts = new Map(logged.map((call) => [call.id, call.arguments.script]));
  return gatewayCalls.flatMap(({ id, tool, input }, index) => {
    const calls = steps[index]?.calls ?? [];
    const isIntact =
      loggedScripts.has(id) && (tool !== 'exec' || loggedScripts.get(id) === input.input);
    if (!isIntact) return calls.map(addPatchedPaths);
    // The notice must not replace the logged output of a command that printed nothing.
    return calls
      .filter(({ command }) => command)
      .map((call) => (call.output === missingOutputNotice ? { ...call, output: '' } : call));
  });
}

/** The gateway sees no patch events, so the written paths are taken from the patch's own text. */
function addPatchedPaths(call: ToolCall): ToolCall {
  if (call.tool !== 'apply_patch' || /verification failed|patch rejected/.test(call.output)) {
    return call;
  }
  const paths = findPatchedPaths(asString(call.arguments.input ?? call.arguments.cmd));
  return { ...call, wrote: paths.length ? paths : undefined, exitCode: null };
}
