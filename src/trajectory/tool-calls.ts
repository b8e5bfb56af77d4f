// Every harness names its tools differently. This file works out, from a tool's name and
// arguments, whether a call ran a command, read files or wrote files.

import { asFields, asInteger, asString, parseFields, type Fields } from '../platform/json-lines.js';
import { quoteWord } from '../platform/text.js';
import type { ToolCall } from './trajectory.js';

const readTool = /^(read|read_file|open|view|view_file)$/;
const writeTool =
  /^((write|create|edit)(_file)?|write_to_file|multiedit|notebookedit|insert|replace|replace_in_file|search_replace|str_?replace|delete_file|(apply_)?patch)$/;
/** An editor tool reads or writes, depending on its `command` argument. */
const editorTool = /^(str_replace_editor|str_replace_based_edit_tool|file_editor)$/;

export function classifyFileTool(tool: string): 'read' | 'wrote' | 'editor' | undefined {
  const name = tool.toLowerCase().replace(/_v\d+$/, '');
  if (readTool.test(name)) return 'read';
  if (writeTool.test(name)) return 'wrote';
  return editorTool.test(name) ? 'editor' : undefined;
}

/** True for `Bash` or `run_terminal_cmd`, but not for `BashOutput`, which only looks at a shell. */
export function isShellTool(tool: string): boolean {
  return (
    /bash|shell|terminal|command|^z?sh$/i.test(tool) &&
    !/output|kill|stop|status|slash|^(read|list|get)/i.test(tool)
  );
}

/** The `command` of these tools chooses an operation, such as `view`, and is not shell text. */
const toolWithOperations = /editor|memory|track|todo|skill|slash|browser/i;

/** The `script` of these tools is in another language. Codex's `exec` takes JavaScript. */
const toolWithOtherLanguage = /python|node|javascript|(^|_)js|sql|eval|playwright|^exec$/i;

/** A trajectory keeps a Codex script under `script`, beside the first tool that the script used. */
const codexScript = /\btools\.\w+\(/;

/**
 * Returns the shell text that a call ran. A tool with an unknown name counts as a shell when it has
 * an argument that is named like a command, as in `do_it {script: "make"}`.
 */
export function findCommand(tool: string, args: Fields): string | undefined {
  const isShell = isShellTool(tool);
  if (!isShell && (classifyFileTool(tool) || toolWithOperations.test(tool))) return undefined;
  if (Array.isArray(args.command)) {
    const words = asStrings(args.command);
    // A list with a single item holds a whole command line.
    return words.length === 1 ? words[0] : toShellText(words);
  }
  const commands = Array.isArray(args.commands)
    ? asStrings(args.commands).join('\n')
    : args.commands;
  const candidates = [args.command, args.cmd, args.keystrokes, args.command_line, commands];
  if (isShell) candidates.push(args.script, args.code, args.input);
  else if (!toolWithOtherLanguage.test(tool) && !codexScript.test(asString(args.script) ?? '')) {
    candidates.push(args.script);
  }
  return asStrings(candidates).find(Boolean);
}

/** Returns the strings in a list, or a lone string as a list. */
export function asStrings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** Returns SCRIPT from `bash -lc SCRIPT`. `wc -c FILE` has the same shape, but no script. */
export function findShellScript(argv: string[]): string | undefined {
  const [program = '', flag = '', script] = argv;
  return argv.length === 3 && program.endsWith('sh') && /^-l?c$/.test(flag) ? script : undefined;
}

/** Turns a list of arguments into shell text that does the same. */
export function toShellText(argv: string[]): string {
  return findShellScript(argv) ?? argv.map(quoteWord).join(' ');
}

const pathArguments = ['path', 'file_path', 'filePath', 'target_file', 'filename', 'notebook_path'];

function findFirstText(args: Fields, names: string[]): string | undefined {
  return names.map((name) => asString(args[name])).find(Boolean);
}

/** Lists the files that a patch in OpenAI's `*** Update File:` format names. */
export function findPatchedPaths(patch = ''): string[] {
  return patch.match(/(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm) ?? [];
}

/** Creates a call that has no result yet, and infers nothing about what it does. */
export function createBareCall(id: unknown, name: unknown, args: Fields): ToolCall {
  const tool = asString(name) ?? '';
  return { id: asString(id) ?? '', tool, arguments: args, output: '', exitCode: null };
}

/** Creates a call and infers what it does. `input` is its arguments, as an object or as JSON. */
export function createCall(id: unknown, name: unknown, input: unknown): ToolCall {
  const args = typeof input === 'string' ? (parseFields(input) ?? { input }) : asFields(input);
  const call = createBareCall(id, name, args);
  const command = findCommand(call.tool, args);
  const kind = classifyFileTool(call.tool);
  if (command !== undefined) {
    call.command = command.trim();
    call.cwd = findFirstText(args, ['workdir', 'cwd']);
  } else if (kind) {
    const editorEffect = args.command === 'view' ? 'read' : 'wrote';
    const path = findFirstText(args, pathArguments);
    const patch = findFirstText(args, ['patchText', 'patch', 'input']);
    const paths = path ? [path] : findPatchedPaths(patch);
    if (paths.length) call[kind === 'editor' ? editorEffect : kind] = paths;
  }
  return call;
}

const leadingExitCode = /^(?:<returncode>|Exit code:? |\{\s*"returncode": ?)(-?\d+)/;
const headerExitCode = /^Process exited with code (\d+)$/m;
const trailingExitCode = /^\[(?:The command completed|Command finished) with exit code (-?\d+)/m;
const toolError =
  /^(?:ERROR:|Error:|Ran into |Invalid `\w+` parameter|No replacement was performed|Your proposed edit has introduced|<tool_use_error>)/;

/** Looks only at the two ends of the output, since the middle may quote another command's code. */
function findExitCode(output: string): number | undefined {
  const start = output.slice(0, 120);
  const match =
    leadingExitCode.exec(start) ??
    headerExitCode.exec(start) ??
    trailingExitCode.exec(output.slice(-600));
  return match ? Number(match[1]) : undefined;
}

/** What a log says about a call's result, apart from the output. */
export interface CallOutcome {
  exitCode?: unknown;
  cwd?: unknown;
  failed?: boolean;
}

/** Adds the result to a call. A file tool that failed has read and written nothing. */
export function completeCall(call: ToolCall, output: string, outcome: CallOutcome = {}): void {
  call.output = output;
  if (call.command !== undefined) {
    const code = asInteger(outcome.exitCode) ?? findExitCode(output) ?? null;
    // OpenHands reports -1 for a command that is still running.
    call.exitCode = code === -1 ? null : code;
    call.cwd ??= asString(outcome.cwd);
  } else if (outcome.failed ?? toolError.test(output)) {
    call.exitCode = 1;
    delete call.wrote;
    delete call.read;
  }
}
