import { asFields, asInteger, asString, parseFields, type Fields } from '../platform/json-lines.js';
import type { ToolCall } from './trajectory.js';

const knownShell =
  /^(bash|shell|terminal|run|exec|execute_bash|(bash|shell|exec|execute|run|run_shell|run_terminal)_command|run_terminal_cmd)(_v\d+)?$/i;

/** For a log that gives no arguments, where the name must settle it. */
export const isKnownShell = (tool: string): boolean => knownShell.test(tool);

/** Each harness names its shell tool anew, so the name is only a first sign. */
const shellName = /bash|shell|exec|terminal|run|^(z?sh|cli|cmd|command|console|system)$/i;

/** A tool with such a name takes only shell text, where `exec` or `run` may take any language. */
const onlyShell = /bash|shell|terminal|command|^z?sh$/i;

/** What `bash -lc SCRIPT` is to run. In `wc -c FILE` the same shape means no script. */
export const scriptIn = ([program = '', flag = '', script, extra]: string[]): string | undefined =>
  program.endsWith('sh') && /^-l?c$/.test(flag) && extra === undefined ? script : undefined;

const quoted = (word: string) =>
  /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Shell text that does what a list of arguments does. */
export const asTyped = (argv: string[]): string => scriptIn(argv) ?? argv.map(quoted).join(' ');

/** The shell text of a call, if it is a shell's: by its tool's name, and by having a command. */
export function findCommand(tool: string, given: Fields): string | undefined {
  if (!shellName.test(tool)) return undefined;
  if (!Array.isArray(given.command)) {
    const { command, cmd, keystrokes, commands, command_line, script, code, input } = given;
    const lines = Array.isArray(commands)
      ? commands.flatMap((line) => asString(line) ?? []).join('\n')
      : commands;
    const others = onlyShell.test(tool) ? [script, code, input] : [];
    return [command, cmd, keystrokes, command_line, lines, ...others].map(asString).find(Boolean);
  }
  const words = given.command.filter((word) => typeof word === 'string');
  // A list of one holds a whole line, as a string would.
  return words.length === 1 ? words[0] : asTyped(words);
}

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
export function createCall(id: unknown, name: unknown, input: unknown): ToolCall {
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
  const command = findCommand(tool, given);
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

export interface CallOutcome {
  exitCode?: unknown;
  cwd?: unknown;
  failed?: boolean;
}

/** Completes a call with its output, and with what the log says beside that. */
export function completeCall(call: ToolCall, output: string, outcome: CallOutcome = {}): void {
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
