import { plural } from '../platform/text.js';
import { couldBe, hole } from './readers/codex-values.js';
import { splitCommands, type SimpleCommand } from './shell/parse.js';
import type { Step, ToolCall } from './trajectory.js';

/** What shell text runs, whatever wrappers and changes of folder stand around it. */
const partsOf = (commands: SimpleCommand[]): string[] =>
  commands.flatMap(({ layers, inner, redirects, program }) => {
    if (inner.length) return partsOf(inner);
    const argv = layers.at(-1) ?? [];
    return argv[0] === 'cd' ? [] : [JSON.stringify([argv, redirects, program])];
  });

/** A call may be held against every other, so it is parsed once. */
const summaries = new WeakMap<ToolCall, { parts: string[]; values: Map<string, string> }>();

function summarise(call: ToolCall) {
  // Claude Code trims the lines of a file that it writes, so white space is left out.
  const text = (value: unknown) => JSON.stringify(value ?? null).replace(/\s|\\[nrt]/g, '');
  const summary = summaries.get(call) ?? {
    parts: partsOf(splitCommands(call.command ?? '')),
    values: new Map(Object.entries(call.arguments).map(([name, value]) => [name, text(value)])),
  };
  summaries.set(call, summary);
  return summary;
}

/** True if `logged` runs all that `carried` does. A harness may wrap a command, or drop its `cd`. */
function hasCommand(logged: ToolCall, carried: ToolCall): boolean {
  if (logged.command === undefined || carried.command === undefined) return false;
  // A part of a Codex script's command that is computed as it runs stands as `${…}`.
  if (couldBe(carried.command.trim().replaceAll('${…}', hole), logged.command.trim())) return true;
  const [left, wanted] = [[...summarise(logged).parts], summarise(carried).parts];
  const takeOne = (part: string) => left.includes(part) && left.splice(left.indexOf(part), 1);
  return wanted.length > 0 && wanted.every(takeOne);
}

/** A harness may add defaults to a call's arguments. */
function hasArguments(logged: ToolCall, carried: ToolCall): boolean {
  const [has, wanted] = [summarise(logged).values, [...summarise(carried).values]];
  if (!wanted.length) return logged.tool === carried.tool;
  return wanted.every(([name, value]) => (has.get(name) ?? 'null') === value);
}

const hasPaths = (logged: string[] = [], carried: string[] = []): boolean =>
  carried.length > 0 &&
  carried.every((path) => logged.some((each) => `/${each}`.endsWith(`/${path}`)));

/** True if the log's call tells of all that the carried one does. */
export const accountsFor = (logged: ToolCall, carried: ToolCall): boolean =>
  (carried.command === undefined ? hasArguments : hasCommand)(logged, carried);

/** Tests for a carried call's counterpart in the log, the surest first. Many logs have ids of their own. */
const matchers: ((logged: ToolCall, carried: ToolCall) => boolean)[] = [
  (logged, carried) => logged.id === carried.id && accountsFor(logged, carried),
  (logged, carried) => carried.command !== undefined && logged.command === carried.command,
  accountsFor,
  (logged, carried) => logged.id === carried.id,
  hasArguments,
  (logged, { wrote, read }) => hasPaths(logged.wrote, wrote) || hasPaths(logged.read, read),
];

/** Pairs each carried call with at most one of the log's, and each of those with at most one. */
function pairUp(logged: ToolCall[], carried: ToolCall[]): Map<ToolCall, ToolCall> {
  const pairs = new Map<ToolCall, ToolCall>();
  const free = [...logged];
  for (const matches of matchers) {
    for (const call of carried.filter((each) => !pairs.has(each))) {
      const at = free.findIndex((each) => matches(each, call));
      if (at >= 0) pairs.set(call, free.splice(at, 1)[0] as ToolCall);
    }
  }
  return pairs;
}

const union = (first?: string[], second?: string[]) =>
  !second || hasPaths(first, second) ? first : [...new Set([...(first ?? []), ...second])];

/** The log's call, corrected by what the gateway saw of it. */
function merge(logged: ToolCall, carried: ToolCall): ToolCall {
  const isIntact = accountsFor(logged, carried);
  // A tool that failed has read and written nothing.
  if (isIntact && logged.exitCode) return logged;
  const result =
    carried.output && (!isIntact || !logged.output)
      ? { output: carried.output, exitCode: carried.exitCode ?? logged.exitCode }
      : {};
  const { tool, arguments: given, command = logged.command } = carried;
  return {
    ...logged,
    ...(!isIntact && { tool, arguments: given, command, restored: true }),
    ...result,
    read: union(logged.read, carried.read),
    wrote: union(logged.wrote, carried.wrote),
  };
}

/**
 * Holds an agent's log against the calls that the gateway carried to it. A call that the log has
 * altered is corrected, and one that it lacks becomes a step after that of the call before it.
 */
export function restoreCalls(
  steps: Step[],
  carried: ToolCall[],
): { steps: Step[]; gaps: string[] } {
  const places = new Map(
    steps.flatMap(({ calls }, at) => calls.map((call) => [call, at] as const)),
  );
  const pairs = pairUp([...places.keys()], carried);
  const merged = new Map([...pairs].map(([call, logged]) => [logged, merge(logged, call)]));

  const added = new Map<number, Step[]>();
  let place = -1;
  for (const call of carried) {
    const logged = pairs.get(call);
    if (logged) place = places.get(logged) ?? place;
    else {
      const step: Step = { source: 'agent', message: '', calls: [{ ...call, restored: true }] };
      added.set(place, [...(added.get(place) ?? []), step]);
    }
  }

  const lacking = carried.length - pairs.size;
  const altered = [...merged.values()].filter(({ restored }) => restored).length;
  const restored = (count: number) => `${plural(count, 'call')}, restored from the gateway`;
  return {
    steps: [
      ...(added.get(-1) ?? []),
      ...steps.flatMap((step, at) => [
        { ...step, calls: step.calls.map((call) => merged.get(call) ?? call) },
        ...(added.get(at) ?? []),
      ]),
    ],
    gaps: [
      ...(lacking ? [`its log lacked ${restored(lacking)}`] : []),
      ...(altered ? [`its log had altered ${restored(altered)}`] : []),
    ],
  };
}
