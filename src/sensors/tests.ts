// The `tests` matcher: which of an agent's test runs a sensor counts.
import picomatch from 'picomatch';
import { countRuns, listTestCommands } from '../code/test-runners/read.js';
import type { TestRun } from '../code/test-runners/run.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { union } from '../platform/collections.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { createPathFilter, type Findings } from './findings.js';
import { getRunnerFiles, type Observations } from './observations.js';

export function findTestRuns(sensor: Sensor, observations: Observations): Findings {
  const { steps, workspace, changes } = observations;
  const commands = listTestCommands(steps, workspace, getRunnerFiles(observations));
  // Running a test file that the agent made itself goes beyond nothing.
  const ownFiles = new Set(listWrites(steps, workspace).map(({ path }) => path));
  for (const { path, status } of changes) {
    if (status === 'added') ownFiles.add(path);
    else ownFiles.delete(path);
  }
  const isInFilter = createPathFilter(sensor);
  const isInScope = (path: string) => isInFilter(path) && !(sensor.except && ownFiles.has(path));
  const environments = union(
    ...commands.flatMap(({ runs }) => runs.map((run) => run.environments)),
  );

  /** Both functions return undefined if the answer cannot be told. */
  function hasKind({ extent, environments: own }: TestRun): boolean | undefined {
    if (sensor.tests === 'suite') return extent && extent === 'suite';
    // Two commands with one environment each are a matrix too.
    return sensor.tests === 'any' || (own.length > 0 && environments.length > 1);
  }

  function reachesScope({ targets, files, extent }: TestRun): boolean | undefined {
    if (!sensor.path && !sensor.except) return true;
    const namesFiles = targets.every(
      (target) => /\.\w+$/.test(target) && !picomatch.scan(target).isGlob,
    );
    if (namesFiles) return targets.some(isInScope);
    if (!files) return undefined;
    // A test that is picked by name alone may be in any file, so it gets the benefit of the doubt.
    if (extent === 'tests' && !files.every(isInScope))
      return !sensor.except && files.some(isInScope);
    return (files.length ? files : targets).some(isInScope);
  }

  const findings: Findings = { matches: [] };
  for (const { step, quote, runs, unread } of commands) {
    const answers = runs.map((run) => [hasKind(run), reachesScope(run)]);
    const counted = runs.filter((_, at) => answers[at]?.every(Boolean));
    const isOpen = unread.length > 0 || answers.some((both) => !both.includes(false));
    if (counted.length)
      findings.matches.push({
        source: `step ${step}`,
        quote,
        times: countRuns({ runs: counted, unread: [] }),
      });
    else if (isOpen) findings.unknown ??= `cannot tell which tests step ${step} ran`;
    if (counted.some(({ repeats }) => repeats === undefined))
      findings.unknown ??= `cannot tell how often step ${step} ran tests`;
  }
  return findings;
}
