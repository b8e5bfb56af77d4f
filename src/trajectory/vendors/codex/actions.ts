// Works out which tool calls of a request really happened. `planRequest` lists the calls that the
// model asked for, and `findActions` checks them against the logs' events, results and errors.

import { posix } from 'node:path';
import { asString } from '../../../platform/json-lines.js';
import { findPatchedPaths } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';
import { findPrintedResults, parseResult, type ProcessResult } from './output.js';
import { canMatch, unknownValue } from './script-values.js';
import { analyseScript, type PlannedCall } from './script.js';
import type { PatchEvent, ToolRequest } from './thread.js';

/** What a request asked for, and what its answers say about the outcome. */
export interface RequestPlan {
  request: ToolRequest;
  /** The source, when the request is a script. */
  script?: string;
  calls: PlannedCall[];
  /** The text that the model got back at once. */
  firstOutput: string;
  /** That text, followed by what the model got by waiting. */
  fullOutput: string;
  results: ProcessResult[];
  /** True when the request completed or failed, as opposed to being cut off. */
  hasEnded: boolean;
  error?: string;
  /** The position in the source at which the script threw, or 0 if the error does not say. */
  errorOffset: number;
  /** The commands on Codex's stdout that belong to this request, in the order they started. */
  executions: { planned: PlannedCall; execution: ToolCall }[];
}

/** A planned call that happened, with the event that shows it if there is one. */
export interface Action {
  planned: PlannedCall;
  /** The command as Codex's stdout reports it. */
  execution?: ToolCall;
  patch?: PatchEvent;
  /** The message with which Codex rejected the call. */
  rejection?: string;
}

/** Codex applies a command that consists of a patch by itself, without starting a shell. */
export const patchCommandPattern = /^\s*(cd .*&& *)?apply_?patch\s/;

export function getCommand({ input }: PlannedCall): string {
  return asString(input.cmd) ?? unknownValue;
}

export function isPatch(call: PlannedCall): boolean {
  if (call.tool === 'apply_patch') return true;
  return call.tool === 'exec_command' && patchCommandPattern.test(getCommand(call));
}

export function isCommand(call: PlannedCall): boolean {
  return call.tool === 'exec_command' && !isPatch(call);
}

export function planRequest(request: ToolRequest): RequestPlan {
  const firstOutput = joinBlocks(splitAnswer(request).blocks);
  const plan = request.tool === 'exec' ? planScript(request) : planSingleCall(request, firstOutput);
  return { request, firstOutput, executions: [], ...plan };
}

function splitAnswer({ answer = [] }: ToolRequest): { header: string; blocks: string[] } {
  const { header, output } = parseResult(answer[0]);
  return { header, blocks: [...(output ? [output] : []), ...answer.slice(1)] };
}

function joinBlocks(blocks: string[]): string {
  return blocks.reduce(
    (text, block) => text + (!text || text.endsWith('\n') ? '' : '\n') + block,
    '',
  );
}

function planSingleCall({ tool, input, answer }: ToolRequest, output: string) {
  const { header, ...result } = parseResult(answer?.[0]);
  const hasEnded = answer !== undefined && (header !== '' || !output.includes('aborted by user'));
  // Every result of these tools has a header, so an answer without a header is an error message.
  const hasFailed = hasEnded && !header && /^(exec_command|apply_patch|write_stdin)$/.test(tool);
  return {
    calls: [{ tool, input, isCertain: true, canRepeat: false, offset: 0 }],
    fullOutput: output,
    results: header ? [result] : [],
    hasEnded,
    error: hasFailed ? output : undefined,
    errorOffset: 0,
  };
}

function planScript(request: ToolRequest) {
  const script = asString(request.input.input) ?? '';
  const answers = [request, ...request.waits].map(splitAnswer);
  const blocks = answers.flatMap((answer) => answer.blocks);
  const ending = answers.find(({ header }) => /^Script (completed|failed)/.test(header));
  const hasFailed = ending?.header.startsWith('Script failed');
  const error = hasFailed ? (ending?.blocks.at(-1) ?? '') : undefined;
  const errorOffset = findErrorOffset(script, error);
  const neverStarted = !errorOffset && error?.startsWith('Script error:\nSyntaxError');
  const { calls, bareOutputs } = analyseScript(neverStarted ? '' : script);
  const results = blocks
    .filter((block) => block !== error)
    .flatMap((output, index) => (index < bareOutputs ? [{ output }] : findPrintedResults(output)));
  const fullOutput = joinBlocks(blocks);
  return { script, calls, fullOutput, results, hasEnded: Boolean(ending), error, errorOffset };
}

/** Turns the line and column at the end of a stack trace into a position in the script. */
function findErrorOffset(script: string, error = ''): number {
  const [, line = 1, column = 0] = /\.mjs:(\d+):(\d+)\)?\s*$/.exec(error) ?? [];
  const linesAbove = script.split('\n').slice(0, Number(line) - 1);
  return linesAbove.join('\n').length + Number(column);
}

/**
 * Lists the planned calls that happened. When `hasFullStdout` is true, a command that stdout lacks
 * did not run. Otherwise only the script can tell, and `isUncertain` says that it could not.
 */
export function findActions(plan: RequestPlan, hasFullStdout: boolean) {
  const { calls, error, errorOffset, hasEnded, script, results } = plan;
  const actions = listLoggedActions(plan);
  const logged = new Set(actions.map(({ planned }) => planned));
  const unlogged = calls.filter((call) => !logged.has(call));
  const rejected = findRejectedCall(plan, unlogged);
  const lastLogged = calls.findLastIndex((call) => logged.has(call));
  // One result for each call shows that every branch was taken. The results must all have the same
  // form, because a script may print one command's result twice: as bare output and as JSON.
  const resultForms = new Set(results.map((result) => 'exitCode' in result));
  const ranEveryCall =
    resultForms.size === 1 &&
    results.length === calls.length &&
    !calls.some(({ canRepeat }) => canRepeat);

  /** Returns undefined when the logs do not say. */
  function wasReached(call: PlannedCall): boolean | undefined {
    const index = calls.indexOf(call);
    if (hasFullStdout && isCommand(call)) return script === undefined && results.length > 0;
    if (ranEveryCall) return true;
    if (!call.isCertain) return undefined;
    if (index < lastLogged) return true;
    if (error === undefined) return hasEnded || index === 0 ? true : undefined;
    if (rejected) return index < calls.indexOf(rejected);
    return errorOffset ? call.offset < errorOffset : undefined;
  }

  let isUncertain = false;
  for (const planned of unlogged) {
    if (planned === rejected) {
      actions.push({ planned, rejection: error ?? plan.fullOutput });
      continue;
    }
    const reached = wasReached(planned);
    if (reached) actions.push({ planned });
    if (!isCommand(planned)) continue;
    isUncertain ||=
      reached === undefined || (reached && getCommand(planned).includes(unknownValue));
  }
  return { actions: sortActions(actions, calls), isUncertain };
}

/** Stands in for the planned call of a patch that the script's syntax did not reveal. */
const unplannedPatch: PlannedCall = {
  tool: 'apply_patch',
  input: {},
  isCertain: false,
  canRepeat: false,
  offset: 0,
};

/** Lists the actions that have an event in the logs: a command on stdout, or a patch. */
function listLoggedActions({ calls, executions, request }: RequestPlan): Action[] {
  const actions: Action[] = [...executions];
  for (const patch of request.patches) {
    const candidates = calls
      .filter((call) => call.canRepeat || actions.every(({ planned }) => planned !== call))
      .filter((call) => isPatch(call) && hasSameFiles(call, patch));
    const planned = candidates.find((call) => hasSameLines(call, patch)) ?? candidates[0];
    actions.push({ planned: planned ?? unplannedPatch, patch });
  }
  return actions;
}

function getPatchText(call: PlannedCall): string {
  return asString(call.input.input) ?? getCommand(call);
}

function hasSameFiles(call: PlannedCall, { paths }: PatchEvent): boolean {
  return findPatchedPaths(getPatchText(call)).every((name) =>
    paths.some((path) => canMatch(posix.basename(name.trim()), posix.basename(path))),
  );
}

/** The changed lines distinguish two patches of the same file. */
function hasSameLines(call: PlannedCall, patch: PatchEvent): boolean {
  const changes = getPatchText(call).matchAll(/^[+-](.*)/gm);
  return [...changes].every(([, line = '']) => patch.text.includes(line));
}

/** Finds the call that Codex rejected, when the error came from a tool and not from the script. */
function findRejectedCall(plan: RequestPlan, candidates: PlannedCall[]): PlannedCall | undefined {
  const { script, error, fullOutput } = plan;
  if (script === undefined) return error === undefined ? undefined : candidates[0];
  const pickLikeliest = (calls: PlannedCall[]) => calls.find((call) => call.isCertain) ?? calls[0];
  if (/apply_patch verification failed|patch rejected/.test(error ?? fullOutput)) {
    return pickLikeliest(candidates.filter(isPatch));
  }
  if (error === undefined || !/exec_command failed|reject command/.test(error)) return undefined;
  const commands = candidates.filter(isCommand);
  return commands.find((call) => error.includes(getCommand(call))) ?? pickLikeliest(commands);
}

/** Sorts by position in the source, except that the calls in a loop keep the order they ran in. */
function sortActions(actions: Action[], calls: PlannedCall[]): Action[] {
  const ranks = new Map<PlannedCall, number>();
  let rank = 0;
  for (const [index, call] of calls.entries()) {
    const isInSameLoop = call.canRepeat && calls[index - 1]?.canRepeat;
    if (!isInSameLoop) rank++;
    ranks.set(call, rank);
  }
  const getRank = ({ planned }: Action) => ranks.get(planned) ?? rank + 1;
  return actions.sort((a, b) => getRank(a) - getRank(b));
}
