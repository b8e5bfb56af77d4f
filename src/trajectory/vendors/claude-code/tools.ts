// Reads Claude Code's `tool_use` and `tool_result` blocks. A sub-agent's results come without the
// structured copy that other results have, so nearly everything is read from the text.

import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import type { GatewayCall } from '../../gateway-calls.js';
import { renderContent } from '../../messages.js';
import { createBareCall } from '../../tool-calls.js';
import { flattenCalls, getShownOutput, type Step, type ToolCall } from '../../trajectory.js';

/** Reads a long output that Claude Code saved under `tool-results/`, by the path in its log. */
export type SavedOutputReader = (path: string) => string | undefined;

const fileTools = new Map<string, { effect: 'read' | 'wrote'; pathArgument: string }>([
  ['Read', { effect: 'read', pathArgument: 'file_path' }],
  ['Grep', { effect: 'read', pathArgument: 'path' }],
  ['Edit', { effect: 'wrote', pathArgument: 'file_path' }],
  ['MultiEdit', { effect: 'wrote', pathArgument: 'file_path' }],
  ['Write', { effect: 'wrote', pathArgument: 'file_path' }],
  ['NotebookEdit', { effect: 'wrote', pathArgument: 'notebook_path' }],
]);

/** `Monitor` only starts its command. Its result has no exit code, and an error means no start. */
const commandTools = new Set(['Bash', 'Monitor']);

const previewHeader = /^<persisted-output>\n.*?(Full output|were) saved to: (.+)\n/;
const truncationNotice = /^\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.$/m;
const backgroundNotice =
  /^Command (?:running in|.{0,80}moved to the|was manually) background.{0,20}\bID: /m;
const abortNotice = '<error>Command was aborted before completion</error>';

/** Creates the call for a `tool_use` block. The call has no result yet. */
export function readToolUse(block: Fields): ToolCall {
  const args = asFields(block.input);
  const call = createBareCall(block.id, block.name, args);
  if (commandTools.has(call.tool) && typeof args.command === 'string') call.command = args.command;
  const fileTool = fileTools.get(call.tool);
  const path = fileTool && asString(args[fileTool.pathArgument]);
  if (fileTool && path) call[fileTool.effect] = [path];
  return call;
}

export function applyToolResult(call: ToolCall, block: Fields, readSaved?: SavedOutputReader) {
  const shown = renderContent(block.content);
  const hasFailed = block.is_error === true;
  Object.assign(call, readOutput(shown, readSaved));
  call.exitCode = call.tool === 'Bash' ? findExitCode(shown, block) : Number(hasFailed);
  if (call.tool === 'Monitor' && !hasFailed) call.exitCode = null;
  if (hasFailed) {
    if (call.tool === 'Monitor') delete call.command;
    delete call.read;
    delete call.wrote;
  }
}

/** The model sees only a preview of a long output, and the preview names the file with the rest. */
function readOutput(shown: string, readSaved?: SavedOutputReader): Partial<ToolCall> {
  const [, extent, path] = previewHeader.exec(shown) ?? [];
  if (!path) return truncationNotice.test(shown) ? { output: shown, cut: true } : { output: shown };
  const saved = readSaved?.(path);
  if (saved !== undefined && extent === 'Full output') return { output: saved, shown };
  return { output: `${saved ?? shown}\n[the rest of this output is lost]`, shown, cut: true };
}

function findExitCode(shown: string, result: Fields): number | null {
  if (shown.includes(abortNotice)) return null;
  // Status 1 of a program such as grep or diff is not reported as an error, but has an explanation.
  if (!result.is_error && result.returnCodeInterpretation) return 1;
  if (!result.is_error) return backgroundNotice.test(shown) ? null : 0;
  const code = /^Exit code (\d+)/.exec(shown)?.[1];
  return code ? Number(code) : null;
}

/** Claude Code undoes a `cd` out of the project. Its notice gives the next command's `cwd`. */
export function applyCwdResets(steps: Step[]): void {
  let cwd: string | undefined;
  const mainCalls = flattenCalls(steps.filter(({ subagent }) => !subagent));
  for (const call of mainCalls.filter(({ command }) => command)) {
    if (cwd) call.cwd = cwd;
    cwd = /^Shell cwd was reset to (.+)$/m.exec(getShownOutput(call))?.[1];
  }
}

export function readClaudeGatewayCalls(gatewayCalls: GatewayCall[]): ToolCall[] {
  return gatewayCalls.map(({ id, tool, input, results }) => {
    const call = readToolUse({ id, name: tool, input });
    const result = results.at(-1);
    if (result) applyToolResult(call, result);
    return call;
  });
}
