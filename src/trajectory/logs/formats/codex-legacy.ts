import { asFields, asInteger, asString, parseFields } from '../../../platform/json-lines.js';
import { unframe } from '../../readers/codex-output.js';
import type { Request } from '../../readers/codex-rollout.js';
import { asTyped } from '../../tool-calls.js';

const shells = new Set(['shell', 'shell_command', 'local_shell', 'container.exec']);
const neverRan = /^(?:.{0,40}(?:rejected|verification failed)|aborted|failed to parse)/;
const patchedFile = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

/** Gives a call of an older shell tool the form of `exec_command` or `apply_patch`. */
function restate(request: Request): void {
  const { command, working_directory, ...rest } = request.input;
  const words = [command].flat().filter((word) => typeof word === 'string');
  const [program = '', first = ''] = words;
  if (words.length === 2 && /^apply_?patch$/.test(program)) {
    Object.assign(request, { tool: 'apply_patch', input: { ...rest, input: first } });
    return;
  }
  const cmd = asString(command) ?? asTyped(words);
  const input = { ...(working_directory ? { workdir: working_directory } : {}), ...rest, cmd };
  Object.assign(request, { tool: 'exec_command', input });
}

/** Puts the header on an answer that is JSON or bare text. Without one it reads as a refusal. */
function framed(text: string, mayBeBare: boolean): string {
  const { output, metadata } = (text.startsWith('{"') && parseFields(text)) || {};
  const code = asInteger(asFields(metadata).exit_code);
  if (typeof output === 'string' && code !== undefined)
    return `Exit code: ${code}\nOutput:\n${output}`;
  const isBare = mayBeBare && !unframe(text).head && !neverRan.test(text);
  return isBare ? `Exit code: unknown\nOutput:\n${text}` : text;
}

/** Rewrites a request of an older Codex as a present one would have logged it. */
export function modernise(request: Request): void {
  const isShell = shells.has(request.tool);
  if (isShell) restate(request);
  const { tool, input, answer, patches } = request;
  if (answer?.[0] === undefined || (tool !== 'exec_command' && tool !== 'apply_patch')) return;
  answer[0] = framed(answer[0], isShell || answer[0].startsWith('Success. '));

  // Many versions save no event for a patch, and then only its answer says that it was applied.
  const { output } = unframe(answer[0]);
  if (patches.length || !output.startsWith('Success. Updated the following files')) return;
  const text = asString(input.input ?? input.cmd) ?? '';
  const paths = [...text.matchAll(patchedFile)].map(([, path = '']) => path.trim());
  if (tool === 'apply_patch' || /^\s*(cd .*&& *)?apply_?patch\s/.test(text))
    patches.push({ paths, text, applied: true, output });
}
