// Lists what the agent did in a segment, and classifies each action by its effect.
import { isTestCommand } from '../../../code/test-runners/read.js';
import {
  findWrites,
  walkOperations,
  type Operation,
} from '../../../trajectory/shell/operations.js';
import { isLinter, readArguments } from '../../../trajectory/shell/programs.js';
import type { Step, ToolCall } from '../../../trajectory/trajectory.js';
import type { SegmentContent } from '../../segments.js';

/** One simple shell command, or one use of any other tool. */
export interface Action {
  step: number;
  call: ToolCall;
  /** This is empty for a tool other than the shell. */
  argv: string[];
  /** The command as typed, or the tool's name. */
  quote: string;
  /** Where the action ran. This path and those in `wrote` are relative if they are inside the workspace. */
  folder: string;
  wrote: string[];
  /** An action is a `change` unless it is known to be something else. */
  effect: 'look' | 'test' | 'lint' | 'build' | 'checksum' | 'format' | 'change';
}

const readOnlyTool =
  /^(read|view|open|grep|glob|ls|list|search_(?!replace)|find|web|todo|write_todos|update_plan|think|task(create|update|list))/i;
const readOnlyProgram =
  /^(|cd|ls|pwd|cat|bat|head|tail|nl|less|[ef]?grep|rg|find|sed|awk|jq|cut|tr|wc|sort|uniq|diff|echo|printf|true|test|\[|set|which|stat|file|tree|date|seq|tee|(ba|z)?sh)$/;
const nonEditingGitCommand =
  /^(status|diff|log|show|grep|blame|ls-files|rev-parse|add|commit|push)$/;
const buildCommand = /^((go|cargo|swift|dotnet) (build|check)|(npm|pnpm|yarn|make)( run)? build)\b/;
const formatter =
  /^(black|gofmt|prettier|pre-commit|(ruff|go|cargo|\w+ run|make|just) (fmt|format))\b/;
const rewriteFlag = /^(--(fix|write|update\w*)|-[wu]|\w+:fix)$/;

function classifyEffect({ call, command }: Operation, wrote: string[]): Action['effect'] {
  if (!command)
    return !wrote.length && (call.read ?? readOnlyTool.test(call.tool)) ? 'look' : 'change';
  const { argv } = command;
  const [program = '', ...args] = argv;
  const start = argv.slice(0, 3).join(' ');
  const onlyReports = args.some((arg) => /^(--check|--diff|-l)$/.test(arg));
  if (formatter.test(start) && !onlyReports) return 'format';
  const otherCheck = isLinter(argv) ? 'lint' : buildCommand.test(start) && 'build';
  const check = isTestCommand(argv) ? 'test' : otherCheck;
  if (!wrote.length && args.some((arg) => /^--(version|help|collect-only|list\w*)$/.test(arg)))
    return 'look';
  if (check) return args.some((arg) => rewriteFlag.test(arg)) ? 'change' : check;
  if (wrote.length) return 'change';
  if (/^((md5|sha\d*)sum|cmp)$/.test(program)) return 'checksum';
  if (program === 'git') {
    const [verb = ''] = readArguments(args, ['-C', '-c']).operands;
    return nonEditingGitCommand.test(verb) ? 'look' : 'change';
  }
  // `sh -c` changes nothing itself, because its commands follow as actions of their own.
  const canChangeFiles = /sh$/.test(program)
    ? !args.some((arg) => /^-l?c$/.test(arg))
    : args.some((arg) => /^-(delete|exec)$/.test(arg));
  return readOnlyProgram.test(program) && !canChangeFiles ? 'look' : 'change';
}

/** Parsing some text takes more than linear time, and the detectors need no command this long. */
const maxCommandLength = 8000;

const dropLongCommands = (step: Step): Step => ({
  ...step,
  calls: step.calls.map((call) =>
    (call.command?.length ?? 0) > maxCommandLength ? { ...call, command: undefined } : call,
  ),
});

export const isCheck = ({ effect }: Action): boolean =>
  ['test', 'lint', 'build', 'checksum'].includes(effect);

/** Lists the agent's actions in order. */
export function listActions({ cwd, steps }: SegmentContent): Action[] {
  const workspace = cwd ?? steps.flatMap(({ calls }) => calls).find((call) => call.cwd)?.cwd;
  const actions: Action[] = [];
  for (const operation of walkOperations(steps.map(dropLongCommands), workspace ?? '/workspace')) {
    const { step, call, command, resolvePath } = operation;
    if (call.command && !command) continue;
    const wrote = findWrites(operation).map(({ path }) => path);
    actions.push({
      step,
      call,
      argv: command?.argv ?? [],
      quote: command?.quote ?? call.tool,
      folder: resolvePath('.'),
      wrote,
      effect: classifyEffect(operation, wrote),
    });
  }
  return actions;
}

const failure =
  /^(?:--- )?FAIL|\bFAILED\b|^not ok\b|^Traceback|^panic:|\b[1-9]\d{0,5} (?:fail|error|problem|issue)|\bfail [1-9]|\berror(?:\[\w{1,9}\]| TS\d{1,5})?: |timed out|\bno tests? (?:ran|found)|^npm (?:ERR!|error)/m;
const success = /\b\d{1,6} pass|\bpass [1-9]|^(?:ok|OK|PASS)\b|All checks passed|^Success\b/m;

/** Whether a check passed. A pipe hides the exit code and some logs lack one, so the output counts too. */
export function hasPassed({ exitCode, output }: ToolCall): boolean {
  const end = output.slice(-4000);
  return (exitCode === null ? success.test(end) : exitCode === 0) && !failure.test(end);
}

/**
 * Groups the checks that ran on the same state of the code. A group ends at an action with one of the
 * `changingEffects`. It also ends at a prompt, because the user may have edited files meanwhile.
 */
export function groupChecks(
  changingEffects: Action['effect'][],
  { steps }: SegmentContent,
  actions: Action[],
): Action[][] {
  const groups: Action[][] = [];
  let group: Action[] = [];
  let previousStep = 0;
  for (const action of actions) {
    const followsPrompt = steps
      .slice(previousStep, action.step)
      .some(({ source }) => source === 'user');
    previousStep = action.step;
    if (followsPrompt || changingEffects.includes(action.effect)) group = [];
    if (!isCheck(action)) continue;
    if (!group.length) groups.push(group);
    group.push(action);
  }
  return groups;
}
