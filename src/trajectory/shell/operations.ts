// Follows the working folder and the shell's variables through a trajectory, to find the files that
// the agent read and wrote. Everything is inferred from the calls, and nothing from the disk.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isUnder } from '../../platform/paths.js';
import { getShownOutput, listCalls, type Step, type ToolCall } from '../trajectory.js';
import { splitCommands, type SimpleCommand } from './parse.js';
import { findReadTargets, findWriteTargets, isSearch } from './programs.js';

/** A tool call, or one simple command within a call. */
export interface Operation {
  step: number;
  call: ToolCall;
  /** The simple command, with known variables expanded. `quote` is the text to cite it by. */
  command?: {
    argv: string[];
    redirects: string[];
    inputs: string[];
    quote: string;
    parsed: SimpleCommand;
    expand: (word: string) => string;
  };
  /** Makes a path relative to the workspace. An outside path is absolute or starts with `~/`. */
  resolvePath: (path: string) => string;
}

/**
 * Yields each call, and then each of its simple commands. `resolvePath` uses the current working
 * folder, so call it before taking the next operation.
 */
export function* walkOperations(steps: Step[], workspace: string): Generator<Operation> {
  const variables = new Map(Object.entries({ HOME: '~', TMPDIR: '/tmp' }));
  let cwd = workspace;

  function expand(word: string): string {
    return word
      .replace(/\$\(mktemp[^)]*\)|`mktemp[^`]*`/g, '/tmp/tmp.XXXXXX')
      .replace(/\$\(pwd\)|\$PWD\b/g, () => cwd)
      .replace(
        /\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})/g,
        (whole, bare?: string, braced?: string, fallback?: string) =>
          variables.get(bare ?? braced ?? '') ?? fallback ?? whole,
      )
      .slice(0, 4096);
  }

  const toAbsolute = (path: string) => posix.join(/^[/~]/.test(path) ? '' : cwd, path);

  function resolvePath(target: string): string {
    const path = toAbsolute(target).replace(/(?<=.)\/$/, '');
    return isUnder(workspace, path) ? path.slice(workspace.length + 1) || '.' : path;
  }

  function* walkCommands(parent: Operation, commands: SimpleCommand[]): Generator<Operation> {
    const script = parent.call.command ?? '';
    // A `cd` lasts as long as the shell or subshell that ran it.
    let shellCwd = cwd;
    const subshellCwds = new Map<number, string>();
    for (const parsed of commands) {
      const { text, layers, assignments, redirects, inputs, subshells, inner } = parsed;
      cwd = subshells.reduce((outer, subshell) => subshellCwds.get(subshell) ?? outer, shellCwd);
      for (const { name, value } of assignments) variables.set(name, expand(value));
      const argv = (layers.at(-1) ?? []).map(expand);
      const quote = text && script.includes(text) ? text : script;
      yield {
        ...parent,
        command: {
          argv,
          redirects: redirects.map(expand),
          inputs: inputs.map(expand),
          quote,
          parsed,
          expand,
        },
      };
      if (argv[0] === 'cd') {
        const folder = argv[1] === '-' ? workspace : toAbsolute(argv[1] ?? '~');
        const subshell = subshells.at(-1);
        if (subshell === undefined) shellCwd = folder;
        else subshellCwds.set(subshell, folder);
      }
      yield* walkCommands(parent, inner);
    }
    cwd = shellCwd;
  }

  for (const { step, call } of listCalls(steps)) {
    const cwdBefore = cwd;
    cwd = call.cwd ?? cwd;
    const operation = { step, call, resolvePath };
    yield operation;
    if (call.command) yield* walkCommands(operation, splitCommands(call.command));
    // A sub-agent has its own shell, so its `cd` does not move its parent.
    if (steps[step - 1]?.subagent) cwd = cwdBefore;
  }
}

export interface Write {
  step: number;
  /** The path, as `resolvePath` gives it. */
  path: string;
  /** The command that wrote the file, or the path as the write tool was given it. */
  quote: string;
}

/** Lists the files that one operation wrote. Standard output and devices are not files. */
export function findWrites({ step, call, command, resolvePath }: Operation): Write[] {
  const targets = command ? [...findWriteTargets(command.argv), ...command.redirects] : call.wrote;
  return (targets ?? [])
    .filter((target) => target !== '-')
    .map((target) => ({ step, path: resolvePath(target), quote: command?.quote ?? target }))
    .filter(({ path }) => !isUnder('/dev', path));
}

export function listWrites(steps: Step[], workspace: string): Write[] {
  return Array.from(walkOperations(steps, workspace), findWrites).flat();
}

function findReads({ call, command }: Operation): string[] {
  const named = command ? [...findReadTargets(command.argv), ...command.inputs] : (call.read ?? []);
  if (command ? !isSearch(command.argv) : call.tool !== 'Grep') return named;
  // A search through folders prints the name of the file before each matching line.
  return [...named, ...(getShownOutput(call).match(/^[^:\n]{1,300}(?=:.)/gm) ?? [])];
}

/** A glob with more stars than this allows could be very slow to match. */
const simpleGlob = /^[\w./-]*(\*[\w./-]*){1,3}$/;

/**
 * Lists those of the workspace's `files` that a read tool or a well-known program showed, in part
 * or whole. Files that a script or a test opens by itself are not included.
 */
export function listFilesRead(steps: Step[], workspace: string, files: string[]): string[] {
  const known = new Set(files);
  const read = new Set<string>();
  for (const operation of walkOperations(steps, workspace)) {
    for (const path of findReads(operation).map(operation.resolvePath)) {
      if (known.has(path)) read.add(path);
      else if (simpleGlob.test(path)) {
        const isMatch = picomatch(path);
        for (const file of known) if (isMatch(file)) read.add(file);
      }
    }
  }
  return [...read].sort();
}
