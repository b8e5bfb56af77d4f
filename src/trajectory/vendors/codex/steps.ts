// Turns the entries of a Codex thread into steps, with one tool call for each action.

import { posix } from 'node:path';
import { asString } from '../../../platform/json-lines.js';
import { plural } from '../../../platform/text.js';
import { flattenCalls, type Step, type ToolCall } from '../../trajectory.js';
import {
  findActions,
  getCommand,
  isCommand,
  isPatch,
  planRequest,
  type Action,
  type RequestPlan,
} from './actions.js';
import { isTruncated, mergeOutputs, missingOutputNotice, type ProcessResult } from './output.js';
import { isFullyKnown, unknownValue, unknownValueLabel } from './script-values.js';
import type { PlannedCall } from './script.js';
import type { ThreadEntry } from './thread.js';

/** A process that was still running when its command returned, so the model may poll it. */
interface RunningProcess {
  call: ToolCall;
  /** The output that the model has seen so far. */
  seen: string;
  /** The output on Codex's stdout. */
  printed: string;
}

/**
 * Only an episode's main thread appears on stdout, so only it has `plans`: for each entry, the
 * plans of its requests, with the commands that stdout assigned to them.
 */
export function buildSteps(entries: ThreadEntry[], plans?: RequestPlan[][], hasFullStdout = false) {
  const processes = new Map<unknown, RunningProcess>();
  let uncertainScripts = 0;
  const steps = entries.map(({ source, message, requests, ...details }, index): Step => {
    const calls = (plans?.[index] ?? requests.map(planRequest)).flatMap((plan) => {
      const { actions, isUncertain } = findActions(plan, hasFullStdout);
      if (isUncertain) uncertainScripts++;
      return buildCalls(plan, actions, processes);
    });
    return { source, message, calls, ...details };
  });
  for (const call of flattenCalls(steps)) {
    if (call.shown === call.output) delete call.shown;
    if (isTruncated(call.output)) call.cut = true;
  }
  if (!uncertainScripts) return { steps, gaps: [] };
  const scripts = `${plural(uncertainScripts, 'script')} of ${entries[0]?.subagent ?? 'the agent'}`;
  return { steps, gaps: [`the logs do not say which commands were run by ${scripts}`] };
}

/** Builds the calls of one request. The first call also holds the script and what the model saw. */
function buildCalls(
  plan: RequestPlan,
  actions: Action[],
  processes: Map<unknown, RunningProcess>,
): ToolCall[] {
  const { request, script, firstOutput } = plan;
  const results = matchResults(plan, actions);
  const calls = actions.map((action, index) => {
    const result = results.get(action);
    const call = buildCall(plan, action, result, actions.length === 1);
    if (index) call.id += `.${index + 1}`;
    if (call.tool === 'write_stdin' && result) {
      // An id that the source does not spell out came from a result, most likely the latest one.
      const polled = processes.get(call.arguments.session_id ?? [...processes.keys()].at(-1));
      if (polled) applyPoll(polled, call);
    }
    if (call.tool === 'exec_command' && result?.sessionId !== undefined) {
      const printed = action.execution?.output ?? '';
      processes.set(result.sessionId, { call, seen: result.output, printed });
    }
    return call;
  });

  const first: ToolCall = calls.shift() ?? {
    id: request.id,
    tool: request.tool,
    arguments: script === undefined ? request.input : {},
    output: firstOutput,
    exitCode: plan.error === undefined ? null : 1,
  };
  if (script !== undefined) first.arguments = { ...first.arguments, script };
  first.shown = firstOutput;
  for (const call of calls) call.shown = '';
  return [first, ...calls];
}

/** Printed results do not name their commands, so they are used only if they line up with them. */
function matchResults({ results, calls }: RequestPlan, actions: Action[]) {
  const processActions = actions.filter(
    ({ planned, execution, rejection }) =>
      rejection === undefined &&
      (execution !== undefined || isCommand(planned) || planned.tool === 'write_stdin'),
  );
  const onlyAction = processActions.length === 1 ? processActions[0] : undefined;
  const lastResult = results.at(-1);
  // A script that polls its only command prints that command's output in pieces.
  if (onlyAction && lastResult && calls.some(({ tool }) => tool === 'write_stdin')) {
    const output = results.map((result) => result.output).join('');
    return new Map([[onlyAction, { ...lastResult, output }]]);
  }
  function isConsistent({ output, sessionId }: ProcessResult, index: number): boolean {
    if (onlyAction || sessionId !== undefined || isTruncated(output)) return true;
    return output.endsWith(processActions[index]?.execution?.output ?? '');
  }
  const linesUp = results.length === processActions.length && results.every(isConsistent);
  return new Map(linesUp ? processActions.map((action, index) => [action, results[index]]) : []);
}

function buildCall(
  plan: RequestPlan,
  { planned, execution, patch, rejection }: Action,
  result: ProcessResult | undefined,
  isOnlyAction: boolean,
): ToolCall {
  const knownInput = Object.entries(planned.input).filter(([, value]) => isFullyKnown(value));
  const call: ToolCall = {
    id: plan.request.id,
    tool: planned.tool,
    arguments: plan.script === undefined ? planned.input : Object.fromEntries(knownInput),
    exitCode: result?.exitCode ?? null,
    output: result?.output ?? rejection ?? (isOnlyAction ? plan.fullOutput : ''),
  };
  if (patch) {
    const patchCall = { ...call, tool: 'apply_patch', output: patch.output, exitCode: 1 };
    return patch.applied ? { ...patchCall, exitCode: 0, wrote: patch.paths } : patchCall;
  }
  if (!execution && isPatch(planned)) {
    return { ...call, tool: 'apply_patch', exitCode: plan.hasEnded ? 1 : null };
  }
  if (planned.tool !== 'exec_command') return call;
  // A rejected command gets no `command`, so that the sensors do not count it.
  if (rejection !== undefined) return { ...call, exitCode: 1 };

  call.command =
    execution?.command ?? getCommand(planned).replaceAll(unknownValue, unknownValueLabel);
  call.arguments = { ...call.arguments, cmd: call.command };
  call.exitCode = execution?.exitCode ?? call.exitCode;
  const cwd = findCwd(planned, plan.request.cwd);
  if (cwd) call.cwd = cwd;
  if (result) {
    if (execution) call.output = mergeOutputs(result.output, execution.output);
  } else if (execution && execution.exitCode !== null) call.output = execution.output;
  else call.output ||= missingOutputNotice;
  return call;
}

function findCwd({ input }: PlannedCall, threadCwd: string | undefined): string | undefined {
  const workdir = asString(input.workdir) ?? '.';
  // When the whole argument of a call is unknown, it stands under `input`.
  if (workdir.includes(unknownValue) || 'input' in input) return undefined;
  if (!threadCwd && !workdir.startsWith('/')) return undefined;
  return posix.resolve(threadCwd ?? '/', workdir);
}

/** Adds a poll's output to the command that it polled. Text typed into a shell is a command too. */
function applyPoll(polled: RunningProcess, poll: ToolCall): void {
  const { call } = polled;
  polled.seen += poll.output;
  call.output = mergeOutputs(polled.seen, polled.printed);
  call.exitCode ??= poll.exitCode;
  const typed = asString(poll.arguments.chars);
  const isShell = /^(\S*\/)?(ba|z|da)?sh( +--?[a-z]+)*$/.test(call.command ?? '');
  if (isShell && typed?.trim()) poll.command = typed;
}
