// An agent writes its own log, so the log may omit or alter calls. The gateway sees every call that
// the model makes. This file reads the gateway's copy and uses it to correct the log.

import { memo } from '../platform/cache.js';
import { takeFirst, union } from '../platform/collections.js';
import { asFields, asFieldsList, asString, type Fields } from '../platform/json-lines.js';
import { plural } from '../platform/text.js';
import { findFencedCalls, findKeystrokeCalls, findTaggedCalls, renderContent } from './messages.js';
import { splitCommands, type SimpleCommand } from './shell/parse.js';
import { completeCall, createCall } from './tool-calls.js';
import { createStep, type Step, type ToolCall } from './trajectory.js';
import { canMatch, unknownValue, unknownValueLabel } from './vendors/codex/script-values.js';

/** A tool call as the gateway saw it pass from the model to the agent. */
export interface GatewayCall {
  id: string;
  tool: string;
  /** The arguments. Free text, such as a script or a patch, is under the key `input`. */
  input: Fields;
  /** The results with this id in the agent's next request. The last is normally this call's. */
  results: { content: unknown; is_error?: boolean }[];
}

/** A reply in which the model called no tool, with the message that the agent sent next. */
export interface GatewayReply {
  text: string;
  nextMessage?: string;
}

/** Reads the calls of any harness, going by the tools' names and arguments. */
export function readGatewayCalls(gatewayCalls: GatewayCall[]): ToolCall[] {
  return gatewayCalls.map(({ id, tool, input, results }) => {
    const call = createCall(id, tool, input);
    const result = results.at(-1);
    if (!result) return call;
    // The Responses API's shell tool takes a list of commands, and returns an outcome for each.
    const outcomes = asFieldsList(result.content).filter((part) => 'outcome' in part);
    const streams = outcomes.flatMap(({ stdout, stderr }) => [stdout, stderr].map(asString));
    completeCall(call, outcomes.length ? streams.join('') : renderContent(result.content), {
      exitCode: asFields(outcomes.at(-1)?.outcome).exit_code,
      failed: result.is_error,
    });
    return call;
  });
}

/** Reads the calls that a model without tools wrote into its replies. */
export function readWrittenCalls(replies: GatewayReply[]): ToolCall[] {
  return replies.flatMap(({ text, nextMessage }, turn) => {
    const candidates = [findTaggedCalls(text), findKeystrokeCalls(text), findFencedCalls(text)];
    const calls = candidates.find((found) => found.length) ?? [];
    const last = calls.at(-1);
    if (last && nextMessage !== undefined) completeCall(last, nextMessage);
    return calls.map((call, index) => ({ ...call, id: `answer-${turn + 1}.${index + 1}` }));
  });
}

/**
 * Compares the steps of an agent's log with the calls that the gateway observed. An altered call is
 * corrected. A missing call becomes a new step, after the step of the call before it.
 */
export function restoreCalls(steps: Step[], observedCalls: ToolCall[]) {
  const stepByCall = new Map(steps.flatMap((step) => step.calls.map((call) => [call, step])));
  const matches = matchCalls([...stepByCall.keys()], observedCalls);

  const corrections = new Map<ToolCall, ToolCall>();
  const addedAfter = new Map<Step | undefined, Step[]>();
  let previous: Step | undefined;
  for (const observed of observedCalls) {
    const logged = matches.get(observed);
    if (logged) {
      previous = stepByCall.get(logged);
      corrections.set(logged, correctCall(logged, observed));
    } else {
      const step = createStep('agent', '', [{ ...observed, restored: true }]);
      memo(addedAfter, previous, () => []).push(step);
    }
  }

  const restoredSteps = addedAfter.get(undefined) ?? [];
  for (const step of steps) {
    const calls = step.calls.map((call) => corrections.get(call) ?? call);
    restoredSteps.push({ ...step, calls }, ...(addedAfter.get(step) ?? []));
  }

  const missing = observedCalls.length - matches.size;
  const altered = [...corrections.values()].filter(({ restored }) => restored).length;
  const gaps: string[] = [];
  if (missing) gaps.push(`its log lacked ${plural(missing, 'call')}, restored from the gateway`);
  if (altered)
    gaps.push(`its log had altered ${plural(altered, 'call')}, restored from the gateway`);
  return { steps: restoredSteps, gaps };
}

/** Ways to recognise an observed call in a log, the surest first. Many logs invent their ids. */
const matchers: ((logged: ToolCall, observed: ToolCall) => boolean)[] = [
  (logged, observed) => logged.id === observed.id && isFaithful(logged, observed),
  (logged, observed) => observed.command !== undefined && logged.command === observed.command,
  isFaithful,
  (logged, observed) => logged.id === observed.id,
  hasArguments,
  (logged, { wrote, read }) => hasPaths(logged.wrote, wrote) || hasPaths(logged.read, read),
];

/** Maps observed calls to logged calls, one to one. */
function matchCalls(loggedCalls: ToolCall[], observedCalls: ToolCall[]): Map<ToolCall, ToolCall> {
  const matches = new Map<ToolCall, ToolCall>();
  const unmatched = [...loggedCalls];
  for (const isMatch of matchers) {
    for (const observed of observedCalls.filter((call) => !matches.has(call))) {
      const logged = takeFirst(unmatched, (call) => isMatch(call, observed));
      if (logged) matches.set(observed, logged);
    }
  }
  return matches;
}

function correctCall(logged: ToolCall, observed: ToolCall): ToolCall {
  const isIntact = isFaithful(logged, observed);
  // A tool that failed has read and written nothing, so the observed paths must not be added.
  if (isIntact && logged.exitCode) return logged;
  const call = { ...logged };
  if (!isIntact) {
    call.tool = observed.tool;
    call.arguments = observed.arguments;
    call.command = observed.command ?? logged.command;
    call.restored = true;
  }
  if (observed.output && (!isIntact || !logged.output)) {
    call.output = observed.output;
    call.exitCode = observed.exitCode ?? logged.exitCode;
  }
  call.read = mergePaths(logged.read, observed.read);
  call.wrote = mergePaths(logged.wrote, observed.wrote);
  return call;
}

function mergePaths(logged?: string[], observed?: string[]): string[] | undefined {
  return !observed || hasPaths(logged, observed) ? logged : union(logged, observed);
}

/** True when the logged call shows everything that the observed call did. */
export function isFaithful(logged: ToolCall, observed: ToolCall): boolean {
  if (observed.command === undefined) return hasArguments(logged, observed);
  if (logged.command === undefined) return false;
  const pattern = observed.command.trim().replaceAll(unknownValueLabel, unknownValue);
  if (canMatch(pattern, logged.command.trim())) return true;

  // A harness may wrap a command or drop its `cd`, so the simple commands are compared.
  const expected = normalise(observed).commands;
  const remaining = [...normalise(logged).commands];
  const isLogged = (command: string) => takeFirst(remaining, (each) => each === command);
  return expected.length > 0 && expected.every(isLogged);
}

/** The logged call may have more arguments, since a harness may add defaults. */
function hasArguments(logged: ToolCall, observed: ToolCall): boolean {
  const expected = [...normalise(observed).args];
  if (!expected.length) return logged.tool === observed.tool;
  const { args } = normalise(logged);
  return expected.every(([name, value]) => (args.get(name) ?? 'null') === value);
}

/** A logged path may be the absolute form of an observed one. */
function hasPaths(logged: string[] = [], observed: string[] = []): boolean {
  const isLogged = (path: string) => logged.some((each) => `/${each}`.endsWith(`/${path}`));
  return observed.length > 0 && observed.every(isLogged);
}

/** A call may be compared with every other call, so its normal form is computed only once. */
const normalForms = new WeakMap<ToolCall, { commands: string[]; args: Map<string, string> }>();

function normalise(call: ToolCall) {
  // Claude Code trims the lines of a file that it writes, so white space is ignored.
  const toText = (value: unknown) => JSON.stringify(value ?? null).replace(/\s|\\[nrt]/g, '');
  const form = normalForms.get(call) ?? {
    commands: listInnermostCommands(splitCommands(call.command ?? '')),
    args: new Map(Object.entries(call.arguments).map(([name, value]) => [name, toText(value)])),
  };
  normalForms.set(call, form);
  return form;
}

/** Lists what shell text runs, without wrappers and changes of folder. */
function listInnermostCommands(commands: SimpleCommand[]): string[] {
  return commands.flatMap(({ layers, inner, redirects, program }) => {
    if (inner.length) return listInnermostCommands(inner);
    const argv = layers.at(-1) ?? [];
    return argv[0] === 'cd' ? [] : [JSON.stringify([argv, redirects, program])];
  });
}
