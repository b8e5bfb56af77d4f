import { spawnSync } from 'node:child_process';
import { EnvironmentError } from '../../platform/errors.js';

function inTerminal(script: string, args: string[], cwd: string): number | null {
  // Inherited git variables would point the author's git at another repository.
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name),
  );
  const env = Object.fromEntries(kept);
  return spawnSync('/bin/sh', ['-c', script, 'sh', ...args], { cwd, env, stdio: 'inherit' }).status;
}

/** The variable is the user's own shell text, such as "code --wait". The path stays one word. */
export function openEditor(cwd: string, path: string, line?: number): void {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const takesLine = line !== undefined && /(^|\/)(n?vim?|nano|emacs|micro|kak)( |$)/.test(editor);
  const status = inTerminal(`${editor} "$@"`, [...(takesLine ? [`+${line}`] : []), path], cwd);
  if (status === 127)
    throw new EnvironmentError(`${editor} was not found`, 'Name an editor in EDITOR.');
}

export function openShell({ folder }: { folder: string }): void {
  const greeting = 'Edit or commit here as you like. Leaving the shell captures it.';
  inTerminal('echo "$2"; exec "$1"', [process.env.SHELL || '/bin/sh', greeting], folder);
}
