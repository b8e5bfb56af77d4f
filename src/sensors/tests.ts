// The `tests` matcher: which of an agent's test runs a sensor counts.
import picomatch from 'picomatch';
import { countRuns, type TestCommand, type TestRun } from '../code/test-runners/read.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { union } from '../platform/collections.js';
import { createPathFilter, type Findings } from './findings.js';

export function findTestRuns(sensor: Sensor, commands: TestCommand[]): Findings {
  const isInScope = createPathFilter(sensor);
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
