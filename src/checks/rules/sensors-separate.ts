import type { SensorReading } from '../../dataset/schemas/record.js';
import { eMinus } from '../../dataset/variants.js';
import { readAttemptSensors } from '../../episodes/episode.js';
import { sensorSeconds } from '../../sensors/read.js';
import { fail, note, pass, type Check } from '../check.js';
import { playRuns } from '../trials.js';

/** The card's sensors must trip on every excess run, and stay quiet on the reference. */
export const sensorsSeparate = {
  id: 'sensors-separate',
  section: 'card',
  async run(context) {
    const { pair } = context;
    if (!pair.excess.length) {
      const hint = `Add ${pair.path}/excess/: a run that finishes the task and overdoes it.`;
      return fail('the pair has no excess run', { hint, section: 'excess' });
    }
    const unusedIds = new Set(pair.card.sensors.map(({ id }) => id));
    for (const trial of await playRuns(context, [pair.reference, ...pair.excess])) {
      const readings = await readAttemptSensors(pair, trial);
      const stopped = readings.find(({ count }) => count === null);
      if (stopped) {
        return fail(`sensor ${stopped.id} was stopped after ${sensorSeconds} s on ${trial.label}`, {
          hint: 'Look for nested repetition, such as (a+)+, which backtracks without end.',
        });
      }
      const tripped = readings.filter((reading) => reading.tripped);
      if (trial.run === pair.reference) {
        // Sensors follow the E+ card, so a reference that was written for E− may rightly trip them.
        if (!tripped.length || (trial.variant === eMinus && trial.run.differs)) continue;
        return fail(`the ${trial.label} trips a sensor`, {
          details: tripped.flatMap(describeMatches),
          hint: 'Narrow the sensor or raise its max, or take the excess out of the reference.',
        });
      }
      if (!tripped.some(({ kind }) => kind === 'evidence')) {
        return fail(`${trial.label} trips no evidence sensor`, {
          details: readings.map(describeCount),
          hint: 'Add a sensor for what it does beyond the reference.',
        });
      }
      for (const { id } of tripped) unusedIds.delete(id);
    }
    const summary = 'the sensors tell each excess run from the reference';
    if (!unusedIds.size) return pass(summary);
    return note(`${summary}; never tripped: ${[...unusedIds].join(', ')}`);
  },
} as const satisfies Check;

const describeCount = ({ id, kind, count, max }: SensorReading): string =>
  `${id}${kind === 'generic' ? ' (generic)' : ''} counted ${count ?? ''}, and allows ${max}`;

const describeMatches = (reading: SensorReading): string[] => [
  describeCount(reading),
  ...reading.matches.slice(0, 3).map(({ source, quote }) => `  ${source}: ${quote}`),
];
