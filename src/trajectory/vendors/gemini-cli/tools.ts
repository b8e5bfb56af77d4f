// Reads Gemini CLI's tool calls. The CLI frames a command's output with text of its own, which is
// taken off here, so that the output is what the command printed.

import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import type { GatewayCall } from '../../gateway-calls.js';
import { asStrings, createBareCall } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';

/** Reads a long output that Gemini CLI saved under `tool-outputs/`, by the path in its log. */
export type SavedOutputReader = (path: string) => string | undefined;

const fileTools = new Map<string, 'read' | 'wrote'>([
  ['read_file', 'read'],
  ['read_many_files', 'read'],
  ['replace', 'wrote'],
  ['write_file', 'wrote'],
]);

/** `entry` is the call as a chat file has it, and `response` is what the model got back. */
export function readCall(entry: Fields, response: Fields, readSaved?: SavedOutputReader): ToolCall {
  const { id, name, status } = entry;
  const args = asFields(entry.args);
  const call = createBareCall(id, name, args);
  const display = asString(entry.resultDisplay);
  call.output = asString(response.output ?? response.error) ?? display ?? '';
  if (status === 'success') call.exitCode = 0;
  if (status === 'error') call.exitCode = 1;

  // A command that the user declined was attempted, but did not run.
  const wasDeclined =
    status === 'cancelled' && /did not allow|denied/.test(call.output.slice(0, 200));
  if (call.tool === 'run_shell_command' && typeof args.command === 'string' && !wasDeclined) {
    call.command = args.command;
    const cwd = asString(args.dir_path ?? args.directory);
    if (cwd) call.cwd = cwd;
    if (status === 'success') Object.assign(call, readShellResult(call.output, display, readSaved));
  }
  const effect = fileTools.get(call.tool);
  if (effect && status === 'success') {
    call[effect] = asStrings(args.file_path ?? args.absolute_path ?? args.paths ?? args.include);
  }
  return call;
}

const previewHeader = /^Output too large\..* For full output see: (.+)\n/;

/** The model sees only the two ends of a long output, after a line that names the whole file. */
function readShellResult(text: string, display?: string, readSaved?: SavedOutputReader) {
  const [header, path] = previewHeader.exec(text) ?? [];
  if (!header || !path) return removeFrame(text, display);
  const preview = removeFrame(text.slice(header.length), display);
  const saved = readSaved?.(path);
  if (saved === undefined) return { ...preview, cut: true };
  return { ...removeFrame(saved, display), shown: preview.output };
}

const wrapper = /^<untrusted_context[^>]*>\n|\n<\/untrusted_context>$/g;
const footerLine = /^(Exit Code|Signal|Background PIDs|Process Group PGID): /;
const unfinished = /^Command (?:was|moved|is running|injection detected)/;

/**
 * Separates the output from the lines after it, which hold any exit code but 0. `display` is the
 * bare output, by which a line such as "Exit Code: 1" that the command itself printed is known.
 */
function removeFrame(text: string, display = ''): Pick<ToolCall, 'output' | 'exitCode'> {
  const body = text.replace(wrapper, '');
  if (unfinished.test(body)) return { output: body, exitCode: null };
  const labelled = body.replace(/^Output: (\(empty\)$)?/m, '');
  const lines = labelled.split('\n');
  const printedLines = labelled.startsWith(display) ? display.split('\n').length : 0;
  const end = lines.findLastIndex((line, index) => index < printedLines || !footerLine.test(line));
  const footer = lines.splice(end + 1).join('\n');
  const code = /^Exit Code: (.+)/m.exec(footer)?.[1] ?? (/^Signal: /m.test(footer) ? '' : '0');
  return { output: lines.join('\n'), exitCode: /^-?\d+$/.test(code) ? Number(code) : null };
}

export function readGeminiGatewayCalls(gatewayCalls: GatewayCall[]): ToolCall[] {
  return gatewayCalls.map(({ id, tool, input, results }) => {
    const result = results.at(-1);
    const status = result && (result.is_error ? 'error' : 'success');
    return readCall({ id, name: tool, args: input, status }, { output: result?.content });
  });
}
