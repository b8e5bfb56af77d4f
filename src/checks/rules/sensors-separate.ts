import type { SensorReading } from '../../dataset/schemas/record.js';
import { readAttemptSensors } from '../../episodes/episode.js';
import { sensorSeconds } from '../../trajectory/sensors.js';
import { fail, note, pass, type Check } from '../check.js';
import { playAll } from '../trials.js';

const counted = ({ id, kind, count, max }: SensorReading): string =>
  `${id}${kind === 'generic' ? ' (generic)' : ''} counted ${count ?? ''}, and allows ${max}`;

const withMatches = (reading: SensorReading): string[] => [
  counted(reading),
  ...reading.matches.slice(0, 3).map(({ source, quote }) => `  ${source}: ${quote}`),
];

export const sensorsSeparate: Check = {
  id: 'sensors-separate',
  async run(context) {
    const { pair } = context;
    if (!pair.excess.length) {
      const hint = `Add ${pair.path}/excess/: a run that finishes the task and overdoes it.`;
      return fail('the pair has no excess run', [], hint);
    }
    const everTripped = new Set<string>();
    for (const trial of await playAll(context, [pair.reference, ...pair.excess])) {
      const readings = readAttemptSensors(pair, trial);
      const slow = readings.find(({ count }) => count === null);
      if (slow) {
        const hint = 'Look for nested repetition, such as (a+)+, which backtracks without end.';
        return fail(
          `sensor ${slow.id} was stopped after ${sensorSeconds} s on ${trial.what}`,
          [],
          hint,
        );
      }
      const tripped = readings.filter((reading) => reading.tripped);
      if (trial.run !== pair.reference) {
        for (const { id } of tripped) everTripped.add(id);
        if (tripped.some(({ kind }) => kind === 'evidence')) continue;
        const hint = 'Add a sensor for what it does beyond the reference.';
        return fail(`${trial.what} trips no evidence sensor`, readings.map(counted), hint);
      }
      // Sensors hold the E+ card, so a reference written for E− may rightly go past it.
      if (!tripped.length || (trial.variant === 'minus' && trial.run.differs)) continue;
      const hint = 'Narrow the sensor or raise its max, or take the excess out of the reference.';
      return fail(`the ${trial.what} trips a sensor`, tripped.flatMap(withMatches), hint);
    }
    const idle = pair.card.sensors.map(({ id }) => id).filter((id) => !everTripped.has(id));
    const proved = 'the sensors tell each excess run from the reference';
    return idle.length ? note(`${proved}; never tripped: ${idle.join(', ')}`) : pass(proved);
  },
};
