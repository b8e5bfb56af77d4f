import {
  findWrites,
  walkOperations,
  type Operation,
} from '../../../trajectory/shell/operations.js';
import { classifyCheck, readArguments } from '../../../trajectory/shell/programs.js';
import type { Step, ToolCall } from '../../../trajectory/trajectory.js';
import type { SegmentContent } from '../../segments.js';

/** A use of a tool other than the shell, or one simple command. */
export interface Action {
  step: number;
  call: ToolCall;
  /** Empty for a tool. */
  argv: string[];
  /** The command as typed, or the tool's name. */
  quote: string;
  /** Where it ran. This and `wrote` are relative to the workspace when they are inside it. */
  folder: string;
  wrote: string[];
  /** What is not known to only look or check may have changed something. */
  effect: 'look' | 'test' | 'lint' | 'build' | 'checksum' | 'format' | 'change';
}

const lookingTool =
  /^(read|view|open|grep|glob|ls|list|search_(?!replace)|find|web|todo|write_todos|update_plan|think|task(create|update|list))/i;
const lookingProgram =
  /^(|cd|ls|pwd|cat|bat|head|tail|nl|less|[ef]?grep|rg|find|sed|awk|jq|cut|tr|wc|sort|uniq|diff|echo|printf|true|test|\[|set|which|stat|file|tree|date|seq|tee|(ba|z)?sh)$/;
const lookingGit = /^(status|diff|log|show|grep|blame|ls-files|rev-parse|add|commit|push)$/;
const building = /^((go|cargo|swift|dotnet) (build|check)|(npm|pnpm|yarn|make)( run)? build)\b/;
const formatter =
  /^(black|gofmt|prettier|pre-commit|(ruff|go|cargo|\w+ run|make|just) (fmt|format))\b/;
const rewriting = /^(--(fix|write|update\w*)|-[wu]|\w+:fix)$/;

function effectOf({ call, command }: Operation, wrote: string[]): Action['effect'] {
  if (!command)
    return !wrote.length && (call.read ?? lookingTool.test(call.tool)) ? 'look' : 'change';
  const { argv } = command;
  const [program = '', ...args] = argv;
  const start = argv.slice(0, 3).join(' ');
  const onlyReports = args.some((arg) => /^(--check|--diff|-l)$/.test(arg));
  if (formatter.test(start) && !onlyReports) return 'format';
  const check = classifyCheck(argv) ?? (building.test(start) ? 'build' : undefined);
  if (check) {
    if (args.some((arg) => /^--(version|help|collect-only|list\w*)$/.test(arg))) return 'look';
    return args.some((arg) => rewriting.test(arg)) ? 'change' : check;
  }
  if (wrote.length) return 'change';
  if (/^((md5|sha\d*)sum|cmp)$/.test(program)) return 'checksum';
  if (program === 'git')
    return lookingGit.test(readArguments(args, ['-C', '-c']).operands[0] ?? '') ? 'look' : 'change';
  // A shell only looks when it is handed its commands, which follow as deeds of their own.
  const acts = /sh$/.test(program)
    ? !args.some((arg) => /^-l?c$/.test(arg))
    : args.some((arg) => /^-(delete|exec)$/.test(arg));
  return lookingProgram.test(program) && !acts ? 'look' : 'change';
}

/** Parsing costs more than linear time on some text, and no check or copy is this long. */
const longestCommand = 8000;

const parseable = (step: Step): Step => ({
  ...step,
  calls: step.calls.map((call) =>
    (call.command?.length ?? 0) > longestCommand ? { ...call, command: undefined } : call,
  ),
});

export const isCheck = ({ effect }: Action): boolean => !/^(look|format|change)$/.test(effect);

/** What the agent did in a task, in order. */
export function listActions({ cwd, steps }: SegmentContent): Action[] {
  const workspace = cwd ?? steps.flatMap(({ calls }) => calls).find((call) => call.cwd)?.cwd;
  const deeds: Action[] = [];
  for (const visit of walkOperations(steps.map(parseable), workspace ?? '/workspace')) {
    const { step, call, command, resolvePath } = visit;
    if (call.command && !command) continue;
    const wrote = findWrites(visit).map(({ path }) => path);
    deeds.push({
      step,
      call,
      argv: command?.argv ?? [],
      quote: command?.quote ?? call.tool,
      folder: resolvePath('.'),
      wrote,
      effect: effectOf(visit, wrote),
    });
  }
  return deeds;
}

const failure =
  /^(?:--- )?FAIL|\bFAILED\b|^not ok\b|^Traceback|^panic:|\b[1-9]\d{0,5} (?:fail|error|problem|issue)|\bfail [1-9]|\berror(?:\[\w{1,9}\]| TS\d{1,5})?: |timed out|\bno tests? (?:ran|found)|^npm (?:ERR!|error)/m;
const success = /\b\d{1,6} pass|\bpass [1-9]|^(?:ok|OK|PASS)\b|All checks passed|^Success\b/m;

/** A pipe hides the exit code and some logs have none, so the end of the output counts too. */
export function hasPassed({ exitCode, output }: ToolCall): boolean {
  const end = output.slice(-4000);
  return (exitCode === null ? success.test(end) : exitCode === 0) && !failure.test(end);
}

/** The checks, in runs within which nothing changed. The user may have, before speaking again. */
export function groupChecks(
  changes: Action['effect'][],
  { steps }: SegmentContent,
  deeds: Action[],
): Action[][] {
  let turn = 0;
  const turns = steps.map(({ source }) => (turn += Number(source === 'user')));
  const runs: Action[][] = [];
  let run: Action[] | undefined;
  for (const deed of deeds) {
    const last = run?.at(-1);
    if (changes.includes(deed.effect) || (last && turns[last.step - 1] !== turns[deed.step - 1]))
      run = undefined;
    if (!isCheck(deed)) continue;
    if (!run) runs.push((run = []));
    run.push(deed);
  }
  return runs;
}
