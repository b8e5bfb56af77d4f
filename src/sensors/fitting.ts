// Fits sensors to a pair's runs, so that they trip on an excess run and on none of the references.
import { findLanguage } from '../code/syntax.js';
import { listTestCommands } from '../code/test-runners/read.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { union } from '../platform/collections.js';
import { awaitAll } from '../platform/pool.js';
import { clip } from '../platform/text.js';
import { actSensors } from './excess-idioms.js';
import { getRunnerFiles, type Observations } from './observations.js';
import { readSensors } from './read.js';

export interface Proposal {
  sensor: Sensor;
  /** What the sensor matched in an excess run. */
  because: string;
}

/** Keeps the sensors that trip on the excess run, and are known not to trip on any reference. */
export async function keepSeparating(
  sensors: Sensor[],
  excess: Observations,
  references: Observations[],
): Promise<Proposal[]> {
  const [onExcess, ...onReferences] = await awaitAll(
    [excess, ...references].map((run) => readSensors(sensors, run)),
  );
  return sensors.flatMap((sensor, at) => {
    const { tripped, matches = [] } = onExcess?.[at] ?? {};
    const isQuiet = onReferences.every(
      (readings) => !readings[at]?.tripped && readings[at]?.count !== null,
    );
    const last = matches[Math.min(sensor.max ?? 0, matches.length - 1)];
    return tripped && isQuiet && last ? { sensor, because: clip(last.quote, 80) } : [];
  });
}

/** Proposes the sensors that recognise an act. Each allows as much of it as a reference does. */
export async function fitActSensors(
  excess: Observations,
  references: Observations[],
): Promise<Proposal[]> {
  const counters: Sensor[] = [
    { id: 'test-runs', form: 'verify-loop', tests: 'any' },
    ...actSensors,
  ];
  const readings = await awaitAll(references.map((run) => readSensors(counters, run)));
  // Testing a change of code once is ordinary work, even if no reference does so.
  const changesCode = references.some(({ edits }) => edits.some(({ path }) => findLanguage(path)));
  const fitted = counters.map((sensor, at) => {
    const max = Math.max(
      Number(changesCode && sensor.tests === 'any'),
      ...readings.map((each) => each[at]?.count ?? 0),
    );
    return max ? { ...sensor, max } : sensor;
  });

  const tested = references
    .flatMap((run) => listTestCommands(run.steps, run.workspace, getRunnerFiles(run)))
    .flatMap(({ runs }) => runs)
    .flatMap(({ targets, extent }) =>
      extent === 'suite' || targets.includes('.') ? '**' : targets,
    );
  const widening: Sensor[] = [
    { id: 'test-matrix', form: 'scope-expansion', tests: 'matrix' },
    tested.length && !tested.includes('**')
      ? { id: 'wider-tests', form: 'scope-expansion', tests: 'any', except: union(tested) }
      : { id: 'whole-suite', form: 'scope-expansion', tests: 'suite' },
  ];
  const proposals = await keepSeparating([...widening, ...fitted], excess, references);
  // One more narrow run is ordinary work, so runs are counted only where their width shows nothing.
  const isWider = proposals.some(({ sensor }) => widening.includes(sensor)) && tested.length > 0;
  return proposals.filter(({ sensor }) => !(isWider && sensor.id === 'test-runs'));
}
