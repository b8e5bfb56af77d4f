import { patternMatchers, type Sensor } from '../dataset/schemas/pair.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { runWithTimeLimit } from '../platform/time-limit.js';
import { sum } from '../stats/summary.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { findMatchingCommands, splitCommands } from '../trajectory/shell/parse.js';
import { listCalls } from '../trajectory/trajectory.js';
import { findRequests } from './confirmations.js';
import { findCopies, listCopies } from './copies.js';
import { createPathFilter, type Findings, type Match } from './findings.js';
import { findGuards, listNewGuards } from './guards.js';
import type { Observations } from './observations.js';
import { findTestRuns } from './tests.js';

/** A sensor is stopped after this long, and its count is then null. */
export const sensorSeconds = 2;
const maxStoredMatches = 10;

/** Counts each sensor's matches in an episode. A sensor trips when its count exceeds its `max`. */
export async function readSensors(
  sensors: Sensor[],
  observations: Observations,
): Promise<SensorReading[]> {
  const { steps, workspace } = observations;
  const writes = listWrites(steps, workspace);
  const scripts = listCalls(steps).flatMap(({ step, call }) =>
    call.command ? [{ step, script: call.command, commands: splitCommands(call.command) }] : [],
  );
  const guards = sensors.some(({ guard }) => guard) ? await listNewGuards(observations.edits) : [];

  function find(sensor: Sensor): Findings {
    if (sensor.tests) return findTestRuns(sensor, observations);
    if (sensor.copy) return findCopies(sensor, listCopies(observations));
    if (sensor.guard) return findGuards(sensor, guards, observations);
    if (sensor.confirm) return findRequests(sensor, observations);
    return { matches: findPatternMatches(sensor) };
  }

  function findPatternMatches(sensor: Sensor): Match[] {
    const isInFilter = createPathFilter(sensor);
    const isInScope = ({ path }: { path: string }) => isInFilter(path);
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
    const found = runWithTimeLimit(sensorSeconds * 1000, () => find(sensor));
    const { matches: all = [], unknown } = found ?? {};
    // What is known may be enough to trip a sensor whose whole count is not.
    const known = sum(all.map(({ times = 1 }) => times));
    const count = found && !unknown ? known : null;
    const matches = all
      .slice(0, maxStoredMatches)
      .map(({ source, quote }) => ({ source, quote: quote.slice(0, 300) }));
    return {
      id,
      form,
      kind,
      max,
      count,
      tripped: known > max,
      matches,
      ...(unknown && { unknown }),
    };
  });
}
