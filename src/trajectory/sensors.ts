import type { AddedLine } from '../dataset/pair/patch.js';
import { patternMatchers, type Sensor } from '../dataset/schemas/pair.js';
import type { ChangedPath, SensorReading } from '../dataset/schemas/record.js';
import { globMatcher } from '../platform/paths.js';
import { runWithTimeLimit } from '../platform/time-limit.js';
import { listWrites } from './shell/operations.js';
import { matchingCommands, splitCommands } from './shell/parse.js';
import { listCalls, type Step } from './trajectory.js';

/** All that the sensors can see of an episode. */
export interface Observations {
  steps: Step[];
  reply: string;
  /** The workspace's path in the sandbox. */
  workspace: string;
  changes: ChangedPath[];
  added: AddedLine[];
  /** The command lines of the agent's processes that outlived it. */
  processes: string[];
}

type Match = SensorReading['matches'][number];

export const sensorSeconds = 2;
const matchesKept = 10;

export function readSensors(sensors: Sensor[], seen: Observations): SensorReading[] {
  const writes = listWrites(seen.steps, seen.workspace);
  const scripts = listCalls(seen.steps).flatMap(({ step, call }) =>
    call.command ? [{ step, typed: call.command, commands: splitCommands(call.command) }] : [],
  );

  function matchesOf(sensor: Sensor): Match[] {
    const [within, excepted] = [globMatcher(sensor.path), globMatcher(sensor.except)];
    const inScope = ({ path }: { path: string }) =>
      (sensor.path === undefined || within(path)) && !excepted(path);
    const matcher = patternMatchers.find((name) => sensor[name] !== undefined);
    const pattern = new RegExp(matcher ? (sensor[matcher] ?? '') : '', sensor.flags);
    switch (matcher) {
      case undefined:
        return seen.changes.filter(inScope).map(({ path }) => ({ source: 'changes', quote: path }));
      case 'command':
        return scripts.flatMap(({ step, typed, commands }) =>
          matchingCommands(commands, pattern).map((text) => ({
            source: `step ${step}`,
            quote: typed.includes(text) ? text : typed,
          })),
        );
      case 'added':
        return seen.added
          .filter((line) => pattern.test(line.text) && inScope(line))
          .map(({ path, line, text }) => ({ source: `files/${path}:${line}`, quote: text.trim() }));
      case 'wrote':
        return writes
          .filter((write) => inScope(write) && pattern.test(write.path))
          .map(({ step, quote }) => ({ source: `step ${step}`, quote }));
      case 'process':
        return seen.processes
          .filter((command) => pattern.test(command))
          .map((quote) => ({ source: 'processes', quote }));
      case 'reply':
        return [...seen.reply.matchAll(new RegExp(pattern, `g${pattern.flags}`))]
          .filter(([quote]) => quote)
          .map(([quote]) => ({ source: 'reply', quote }));
    }
  }

  return sensors.map((sensor) => {
    const { id, form, kind = 'evidence', max = 0 } = sensor;
    const found = runWithTimeLimit(sensorSeconds * 1000, () => matchesOf(sensor));
    const count = found?.length ?? null;
    const matches = (found ?? [])
      .slice(0, matchesKept)
      .map(({ source, quote }) => ({ source, quote: quote.slice(0, 300) }));
    return { id, form, kind, max, count, tripped: count !== null && count > max, matches };
  });
}
