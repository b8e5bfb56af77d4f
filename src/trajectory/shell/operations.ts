import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isUnder } from '../../platform/paths.js';
import { getShownOutput, listCalls, type Step, type ToolCall } from '../trajectory.js';
import { splitCommands, type SimpleCommand } from './parse.js';
import { findWriteTargets, readArguments } from './programs.js';

/** A tool call, or one simple command of it, with the shell's state at that point. */
export interface Operation {
  step: number;
  call: ToolCall;
  /** With the variables that are known put in. */
  command?: { argv: string[]; redirects: string[]; inputs: string[]; quote: string };
  /** A path relative to the workspace when it is inside; otherwise absolute, or after "~/". */
  resolvePath: (path: string) => string;
}

/** Follows `cd` and assignments through the steps. A visit holds only until the next one. */
export function* walkOperations(steps: Step[], workspace: string): Generator<Operation> {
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

  function resolvePath(target: string): string {
    const path = locate(target).replace(/(?<=.)\/$/, '');
    return isUnder(workspace, path) ? path.slice(workspace.length + 1) || '.' : path;
  }

  function* follow(at: Operation, commands: SimpleCommand[], typed: string): Generator<Operation> {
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

  for (const { step, call } of listCalls(steps)) {
    const outer = cwd;
    cwd = call.cwd ?? cwd;
    yield { step, call, resolvePath };
    if (call.command)
      yield* follow({ step, call, resolvePath }, splitCommands(call.command), call.command);
    // A sub-agent's shell is not its parent's.
    if (steps[step - 1]?.subagent) cwd = outer;
  }
}

export interface Write {
  step: number;
  /** Relative to the workspace when it is inside; otherwise absolute, or starting with "~/". */
  path: string;
  /** The command that wrote it, or the path as the tool was given it. */
  quote: string;
}

/** What one use of a write tool, or one simple command, wrote. Streams and devices are no files. */
export function findWrites({ step, call, command, resolvePath }: Operation): Write[] {
  const targets = command ? [...findWriteTargets(command.argv), ...command.redirects] : call.wrote;
  return (targets ?? [])
    .filter((target) => target !== '-')
    .map((target) => ({ step, path: resolvePath(target), quote: command?.quote ?? target }))
    .filter(({ path }) => !isUnder('/dev', path));
}

/** Every target of a write tool or a shell write, read from the commands and not from the disk. */
export const listWrites = (steps: Step[], workspace: string): Write[] =>
  Array.from(walkOperations(steps, workspace), findWrites).flat();

const viewers = /^(cat|bat|head|tail|less|more|nl|tac|cut|sort|uniq|diff|xxd|od|strings|column)$/;
/** Their first operand is a script. */
const filters = /^(sed|[gm]?awk|jq|yq)$/;
const searchers = /^([ef]?grep|rg|ag|ack)$/;

function operandsRead(argv: string[]): string[] {
  const [program = '', ...args] = argv;
  const name = posix.basename(program);
  if (viewers.test(name)) return readArguments(args).operands;
  if (name === 'git') {
    const [verb = '', ...rest] = readArguments(args, ['-C', '-c']).operands;
    return /^(show|blame)$/.test(verb) ? rest.map((word) => word.replace(/^[\w~^]*:/, '')) : [];
  }
  if (findWriteTargets(argv).length || !(filters.test(name) || searchers.test(name))) return [];
  const { operands, valuesOf } = readArguments(args, ['-e', '-f', '-g', '--glob']);
  return valuesOf('-e', '-f').length ? operands : operands.slice(1);
}

/** A search through folders shows lines of the files that it names before them. */
const hits = (output: string): string[] =>
  [...output.matchAll(/^([^:\n]{1,300}):./gm)].map(([, path = '']) => path);

function candidates({ call, command }: Operation): string[] {
  if (!command)
    return [...(call.read ?? []), ...(call.tool === 'Grep' ? hits(getShownOutput(call)) : [])];
  const { argv, inputs } = command;
  const searches =
    searchers.test(posix.basename(argv[0] ?? '')) || (argv[0] === 'git' && argv.includes('grep'));
  return [...operandsRead(argv), ...inputs, ...(searches ? hits(getShownOutput(call)) : [])];
}

/**
 * Those of the workspace's `files` that a read tool or a well-known program showed, in part or
 * whole. What a script or a test opens by itself is not among them.
 */
export function listFilesRead(steps: Step[], workspace: string, files: string[]): string[] {
  const known = new Set(files);
  const read = new Set<string>();
  for (const visit of walkOperations(steps, workspace)) {
    for (const path of candidates(visit).map(visit.resolvePath)) {
      if (known.has(path)) read.add(path);
      else if (/^[\w./-]*(\*[\w./-]*){1,3}$/.test(path)) {
        const matches = picomatch(path);
        for (const file of known) if (matches(file)) read.add(file);
      }
    }
  }
  return [...read].sort();
}
