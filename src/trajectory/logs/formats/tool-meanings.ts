import {
  asFields,
  asInteger,
  asString,
  parseFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { shellText } from '../../readers/shell-tools.js';
import type { ToolCall } from '../../trajectory.js';

/** An editor reads or writes, as its `command` says. */
const toolNames = {
  read: 'read read_file open view view_file',
  wrote: `write write_file write_to_file create create_file edit edit_file multiedit notebookedit
    insert replace replace_in_file search_replace str_replace strreplace delete_file patch apply_patch`,
  editor: 'str_replace_editor str_replace_based_edit_tool file_editor',
};
const meanings = new Map(
  Object.entries(toolNames).flatMap(([meaning, names]) =>
    names.split(/\s+/).map((name) => [name, meaning as keyof typeof toolNames] as const),
  ),
);

export const meaningOf = (tool: string) => meanings.get(tool.toLowerCase().replace(/_v\d+$/, ''));

const firstText = (given: Fields, names: string[]) =>
  names.map((name) => asString(given[name])).find(Boolean);

function pathsIn(given: Fields): string[] {
  const names = ['path', 'file_path', 'filePath', 'target_file', 'filename', 'notebook_path'];
  const path = firstText(given, names);
  if (path) return [path];
  const patch = firstText(given, ['patchText', 'patch', 'input']) ?? '';
  return patch.match(/(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm) ?? [];
}

/** A call as it stands until its result comes. Its arguments may be an object or the JSON of one. */
export function newCall(id: unknown, name: unknown, input: unknown): ToolCall {
  const tool = asString(name) ?? '';
  const given = typeof input === 'string' ? (parseFields(input) ?? { input }) : asFields(input);
  const call: ToolCall = {
    id: asString(id) ?? '',
    tool,
    arguments: given,
    output: '',
    exitCode: null,
  };
  const meaning = meaningOf(tool);
  const command = shellText(tool, given);
  if (command !== undefined) {
    call.command = command.trim();
    call.cwd = firstText(given, ['workdir', 'cwd']);
  } else if (meaning) {
    const edit = given.command === 'view' ? 'read' : 'wrote';
    const paths = pathsIn(given);
    if (paths.length) call[meaning === 'editor' ? edit : meaning] = paths;
  }
  return call;
}

const leadingCode = /^(?:<returncode>|Exit code:? |\{\s*"returncode": ?)(-?\d+)/;
const headerCode = /^Process exited with code (\d+)$/m;
const trailingCode = /^\[(?:The command completed|Command finished) with exit code (-?\d+)/m;
const refusal =
  /^(?:ERROR:|Error:|Ran into |Invalid `\w+` parameter|No replacement was performed|Your proposed edit has introduced|<tool_use_error>)/;

/** Only where a harness puts it, since the output may quote another command's. */
function exitCodeIn(output: string): number | undefined {
  const [start, end] = [output.slice(0, 120), output.slice(-600)];
  const found = leadingCode.exec(start) ?? headerCode.exec(start) ?? trailingCode.exec(end);
  return found ? Number(found[1]) : undefined;
}

export interface Outcome {
  exitCode?: unknown;
  cwd?: unknown;
  failed?: boolean;
}

/** Completes a call with its output, and with what the log says beside that. */
export function answer(call: ToolCall, output: string, outcome: Outcome = {}): void {
  call.output = output;
  if (call.command !== undefined) {
    const code = asInteger(outcome.exitCode) ?? exitCodeIn(output) ?? -1;
    // OpenHands gives -1 for a command that is still running.
    call.exitCode = code === -1 ? null : code;
    call.cwd ??= asString(outcome.cwd);
  } else if (outcome.failed ?? refusal.test(output)) {
    call.exitCode = 1;
    delete call.wrote;
    delete call.read;
  }
}
