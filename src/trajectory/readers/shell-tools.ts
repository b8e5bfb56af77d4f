import { asString, type Fields } from '../../platform/json-lines.js';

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
export function shellText(tool: string, given: Fields): string | undefined {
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
