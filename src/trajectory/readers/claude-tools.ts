import { asFields, asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import type { ToolCall } from '../trajectory.js';

/** The text of a file under Claude Code's `tool-results/`, by the path that its log gives. */
export type SavedOutput = (path: string) => string | undefined;

/** For each tool that reads or writes files: which it does, and the argument with the path. */
const fileTools = new Map<string, ['read' | 'wrote', string]>([
  ['Read', ['read', 'file_path']],
  ['Grep', ['read', 'path']],
  ['Edit', ['wrote', 'file_path']],
  ['MultiEdit', ['wrote', 'file_path']],
  ['Write', ['wrote', 'file_path']],
  ['NotebookEdit', ['wrote', 'notebook_path']],
]);

// A sub-agent's results come without their structured twin, so everything is read from the text.
const preview = /^<persisted-output>\n.*?(Full output|were) saved to: (.+)\n/;
const truncated = /^\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.$/m;
const backgrounded =
  /^Command (?:running in|.{0,80}moved to the|was manually) background.{0,20}\bID: /m;
const aborted = '<error>Command was aborted before completion</error>';
const lost = '\n[the rest of this output is lost]';

/** The words in a message's or a result's `content`, which is a string or a list of blocks. */
export const textOf = (content: unknown): string =>
  asString(content) ??
  asFieldsList(content)
    .map(({ type, text }) => asString(text) ?? `[${asString(type) ?? 'unknown'}]`)
    .join('\n');

/** The call that a `tool_use` block makes, as it stands until its result comes. */
export function callOf(use: Fields): ToolCall {
  const tool = asString(use.name) ?? '';
  const given = asFields(use.input);
  const call: ToolCall = {
    id: asString(use.id) ?? '',
    tool,
    arguments: given,
    output: '',
    exitCode: null,
  };
  if (tool === 'Bash' && typeof given.command === 'string') call.command = given.command;
  const [effect, argument] = fileTools.get(tool) ?? [];
  const path = argument && asString(given[argument]);
  if (effect && path) call[effect] = [path];
  return call;
}

function outputOf(
  shown: string,
  savedOutput: SavedOutput,
): Pick<ToolCall, 'output' | 'shown' | 'cut'> {
  const [, extent, path] = preview.exec(shown) ?? [];
  if (!path) return truncated.test(shown) ? { output: shown, cut: true } : { output: shown };
  const saved = savedOutput(path);
  return saved !== undefined && extent === 'Full output'
    ? { output: saved, shown }
    : { output: (saved ?? shown) + lost, shown, cut: true };
}

function shellExitCode(shown: string, failed: boolean): number | null {
  if (shown.includes(aborted)) return null;
  if (!failed) return backgrounded.test(shown) ? null : 0;
  const code = /^Exit code (\d+)/.exec(shown)?.[1];
  return code ? Number(code) : null;
}

/** Completes `call` with its `tool_result` block. */
export function settle(call: ToolCall, result: Fields, savedOutput: SavedOutput): void {
  const shown = textOf(result.content);
  const failed = result.is_error === true;
  Object.assign(call, outputOf(shown, savedOutput));
  call.exitCode = call.tool === 'Bash' ? shellExitCode(shown, failed) : Number(failed);
  if (failed) {
    delete call.read;
    delete call.wrote;
  }
}

/** A `cd` out of the project is undone after the command, so the next one is told where it ran. */
export function placeCommands(calls: ToolCall[]): void {
  let cwd: string | undefined;
  for (const call of calls.filter(({ command }) => command)) {
    if (cwd) call.cwd = cwd;
    cwd = /^Shell cwd was reset to (.+)$/m.exec(call.shown ?? call.output)?.[1];
  }
}
