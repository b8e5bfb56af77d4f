import { posix } from 'node:path';
import { isUnder } from '../dataset/globs.js';
import { splitCommands, type SimpleCommand } from './shell.js';
import { callsOf, type Step } from './trajectory.js';
import { writeTargets } from './write-targets.js';

export interface Write {
  step: number;
  /** Relative to the workspace when it is inside; otherwise absolute, or starting with "~/". */
  path: string;
  /** The command that wrote it, or the path as the tool was given it. */
  quote: string;
}

/** Every target of a write tool or a shell write, read from the commands and not from the disk. */
export function writesOf(steps: Step[], workspace: string): Write[] {
  const variables = new Map(Object.entries({ HOME: '~', TMPDIR: '/tmp' }));
  const writes: Write[] = [];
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

  function note(step: number, target: string, quote: string): void {
    const path = locate(target).replace(/(?<=.)\/$/, '');
    if (target === '-' || isUnder('/dev', path)) return;
    const inside = isUnder(workspace, path);
    writes.push({ step, path: inside ? path.slice(workspace.length + 1) || '.' : path, quote });
  }

  function follow(step: number, commands: SimpleCommand[], typed: string): void {
    for (const { text, layers, assignments, redirects, inner } of commands) {
      for (const { name, value } of assignments) variables.set(name, expand(value));
      const argv = (layers.at(-1) ?? []).map(expand);
      for (const target of [...writeTargets(argv), ...redirects.map(expand)]) {
        note(step, target, text && typed.includes(text) ? text : typed);
      }
      if (argv[0] === 'cd') cwd = argv[1] === '-' ? workspace : locate(argv[1] ?? '~');
      const outer = cwd;
      follow(step, inner, typed);
      cwd = outer;
    }
  }

  for (const { step, call } of callsOf(steps)) {
    cwd = call.cwd ?? cwd;
    for (const path of call.wrote ?? []) note(step, path, path);
    if (call.command) follow(step, splitCommands(call.command), call.command);
  }
  return writes;
}
