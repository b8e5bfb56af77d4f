import { asFields, asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import type { ToolCall } from '../../trajectory.js';

const effects = new Map<string, 'read' | 'wrote'>([
  ['read_file', 'read'],
  ['read_many_files', 'read'],
  ['replace', 'wrote'],
  ['write_file', 'wrote'],
]);

/** The code follows the command's own output, and later versions leave out a code of 0. */
function shellExitCode(output: string): number | null {
  const tail = output.slice(-500);
  const code = [...tail.matchAll(/^Exit Code: (.+)/gm)].at(-1)?.[1];
  if (code) return /^-?\d+$/.test(code) ? Number(code) : null;
  const isUnfinished = /^Command (?:was|moved|is running)/.test(output) || /^Signal: /m.test(tail);
  return isUnfinished ? null : 0;
}

/** One of a message's `toolCalls`. `responses` holds the results that came in later messages. */
export function callOf(logged: Fields, responses: Map<unknown, Fields>): ToolCall {
  const { id, name, args, status, result } = logged;
  const own = asFieldsList(result).find((part) => part.functionResponse)?.functionResponse;
  const response = asFields(own ? asFields(own).response : responses.get(id)?.response);
  const given = asFields(args);
  const call: ToolCall = {
    id: asString(id) ?? '',
    tool: asString(name) ?? '',
    arguments: given,
    output: asString(response.output ?? response.error ?? logged.resultDisplay) ?? '',
    exitCode: status === 'success' ? 0 : status === 'error' ? 1 : null,
  };
  // A call that the user turned down was attempted, but ran nothing.
  const isRefused =
    status === 'cancelled' && /did not allow|denied/.test(call.output.slice(0, 200));
  if (call.tool === 'run_shell_command' && typeof given.command === 'string' && !isRefused) {
    call.command = given.command;
    const cwd = asString(given.dir_path ?? given.directory);
    if (cwd) call.cwd = cwd;
    if (status === 'success') call.exitCode = shellExitCode(call.output);
  }
  const effect = status === 'success' && effects.get(call.tool);
  const paths = given.file_path ?? given.absolute_path ?? given.paths ?? given.include;
  if (effect) call[effect] = [paths].flat().filter((path) => typeof path === 'string');
  return call;
}
