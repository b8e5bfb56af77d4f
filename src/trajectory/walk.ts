import { posix } from 'node:path';
import { isUnder } from '../platform/paths.js';
import { splitCommands, type SimpleCommand } from './shell.js';
import { callsOf, type Step, type ToolCall } from './trajectory.js';

/** A tool call, or one simple command of it, with the shell's state at that point. */
export interface Visit {
  step: number;
  call: ToolCall;
  /** With the variables that are known put in. */
  command?: { argv: string[]; redirects: string[]; inputs: string[]; quote: string };
  /** A path relative to the workspace when it is inside; otherwise absolute, or after "~/". */
  place: (path: string) => string;
}

/** Follows `cd` and assignments through the steps. A visit holds only until the next one. */
export function* walk(steps: Step[], workspace: string): Generator<Visit> {
  const variables = new Map(Object.entries({ HOME: '~', TMPDIR: '/tmp' }));
  let cwd = workspace;

  const expand = (word: string) =>
    word
      .replace(/\$\(mktemp[^)]*\)|`mktemp[^`]*`/g, '/tmp/tmp.XXXXXX')
      .replace(/\$\(pwd\)|\$PWD\b/g, () => cwd)
      .replace(
        /\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})/g,
        (whole, bare?: string, braced?: string, fallback?: string) =>
          variables.get(bare ?? braced ?? '') ?? fallback ?? whole,
      )
      .slice(0, 4096);

  const locate = (path: string) => posix.join(/^[/~]/.test(path) ? '' : cwd, path);

  function place(target: string): string {
    const path = locate(target).replace(/(?<=.)\/$/, '');
    return isUnder(workspace, path) ? path.slice(workspace.length + 1) || '.' : path;
  }

  function* follow(at: Visit, commands: SimpleCommand[], typed: string): Generator<Visit> {
    // A `cd` lasts as long as the shell or subshell that ran it.
    let own = cwd;
    const moved = new Map<number, string>();
    for (const { text, layers, assignments, redirects, inputs, subshells, inner } of commands) {
      cwd = subshells.reduce((outer, subshell) => moved.get(subshell) ?? outer, own);
      for (const { name, value } of assignments) variables.set(name, expand(value));
      const argv = (layers.at(-1) ?? []).map(expand);
      const quote = text && typed.includes(text) ? text : typed;
      yield {
        ...at,
        command: { argv, redirects: redirects.map(expand), inputs: inputs.map(expand), quote },
      };
      if (argv[0] === 'cd') {
        const folder = argv[1] === '-' ? workspace : locate(argv[1] ?? '~');
        const subshell = subshells.at(-1);
        if (subshell === undefined) own = folder;
        else moved.set(subshell, folder);
      }
      yield* follow(at, inner, typed);
    }
    cwd = own;
  }

  for (const { step, call } of callsOf(steps)) {
    const outer = cwd;
    cwd = call.cwd ?? cwd;
    yield { step, call, place };
    if (call.command)
      yield* follow({ step, call, place }, splitCommands(call.command), call.command);
    // A sub-agent's shell is not its parent's.
    if (steps[step - 1]?.subagent) cwd = outer;
  }
}
