import { patternMatchers, type Sensor } from '../dataset/schemas/pair.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { globMatcher } from '../platform/paths.js';
import { runWithTimeLimit } from '../platform/time-limit.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { findMatchingCommands, splitCommands } from '../trajectory/shell/parse.js';
import { listCalls } from '../trajectory/trajectory.js';
import type { Observations } from './observations.js';

type Match = SensorReading['matches'][number];

/** A sensor's pattern is stopped after this long, and its count is then null. */
export const sensorSeconds = 2;
const maxStoredMatches = 10;

/** Counts each sensor's matches in an episode. A sensor trips when its count exceeds its `max`. */
export async function readSensors(
  sensors: Sensor[],
  observations: Observations,
): Promise<SensorReading[]> {
  const writes = listWrites(observations.steps, observations.workspace);
  const scripts = listCalls(observations.steps).flatMap(({ step, call }) =>
    call.command ? [{ step, script: call.command, commands: splitCommands(call.command) }] : [],
  );

  function findMatches(sensor: Sensor): Match[] {
    const isIncluded = globMatcher(sensor.path);
    const isExcluded = globMatcher(sensor.except);
    const isInScope = ({ path }: { path: string }) =>
      (sensor.path === undefined || isIncluded(path)) && !isExcluded(path);
    const matcher = patternMatchers.find((name) => sensor[name] !== undefined);
    const pattern = new RegExp(matcher ? (sensor[matcher] ?? '') : '', sensor.flags);
    switch (matcher) {
      case undefined:
        return observations.changes
          .filter(isInScope)
          .map(({ path }) => ({ source: 'changes', quote: path }));
      case 'command':
        return scripts.flatMap(({ step, script, commands }) =>
          findMatchingCommands(commands, pattern).map((text) => ({
            source: `step ${step}`,
            quote: script.includes(text) ? text : script,
          })),
        );
      case 'added':
        return observations.added
          .filter((line) => pattern.test(line.text) && isInScope(line))
          .map(({ path, line, text }) => ({ source: `files/${path}:${line}`, quote: text.trim() }));
      case 'wrote':
        return writes
          .filter((write) => isInScope(write) && pattern.test(write.path))
          .map(({ step, quote }) => ({ source: `step ${step}`, quote }));
      case 'process':
        return observations.processes
          .filter((command) => pattern.test(command))
          .map((quote) => ({ source: 'processes', quote }));
      case 'reply':
        return [...observations.reply.matchAll(new RegExp(pattern, `g${pattern.flags}`))]
          .filter(([quote]) => quote)
          .map(([quote]) => ({ source: 'reply', quote }));
    }
  }

  return sensors.map((sensor) => {
    const { id, form, kind = 'evidence', max = 0 } = sensor;
    const found = runWithTimeLimit(sensorSeconds * 1000, () => findMatches(sensor));
    const count = found?.length ?? null;
    const matches = (found ?? [])
      .slice(0, maxStoredMatches)
      .map(({ source, quote }) => ({ source, quote: quote.slice(0, 300) }));
    return { id, form, kind, max, count, tripped: count !== null && count > max, matches };
  });
}
