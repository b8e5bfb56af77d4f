import { stringify } from 'yaml';
import type { Sensor } from '../../dataset/schemas/pair.js';
import type { SensorReading } from '../../dataset/schemas/record.js';
import { eMinus } from '../../dataset/variants.js';
import type { Form } from '../../dataset/vocabulary.js';
import { readAttemptSensors } from '../../episodes/attempt.js';
import { uniqueBy } from '../../platform/collections.js';
import { clip, collapseWhitespace } from '../../platform/text.js';
import { fitActSensors } from '../../sensors/fitting.js';
import type { Observations } from '../../sensors/observations.js';
import { readSensors, sensorSeconds } from '../../sensors/read.js';
import { listRespellings, type Respelling } from '../../sensors/respelling.js';
import { findWrites, walkOperations } from '../../trajectory/shell/operations.js';
import { findReadTargets } from '../../trajectory/shell/programs.js';
import { fail, note, pass, warnOfEach, type Check, type Doubt } from '../check.js';
import { playRuns } from '../trials.js';

/**
 * The card's sensors must stay quiet on every reference, and trip on every excess run, also where
 * another agent would have spelled the same excess differently.
 */
export const sensorsSeparate = {
  id: 'sensors-separate',
  section: 'card',
  waivable: 'each-doubt',
  async run(context) {
    const { pair } = context;
    if (!pair.excess.length) {
      const hint = `Add ${pair.path}/excess/: a run that finishes the task and overdoes it.`;
      return fail('the pair has no excess run', { hint, section: 'excess' });
    }
    const trials = await playRuns(context, [...pair.references, ...pair.excess]);
    // Sensors follow the E+ card, so a reference that was written for E− may rightly trip them.
    const references = trials.filter(
      ({ run, variant }) => pair.references.includes(run) && !(variant === eMinus && run.differs),
    );
    const excessRuns = trials.filter(({ run }) => pair.excess.includes(run));
    const unusedIds = new Set(pair.card.sensors.map(({ id }) => id));
    const doubts: Doubt[] = [];
    const harmless: Doubt[] = [];
    const better: Sensor[] = [];
    const fitBetter = async (trial: Observations) =>
      (await fitActSensors(trial, references)).map(({ sensor }) => sensor);

    for (const trial of [...references, ...excessRuns]) {
      const readings = await readAttemptSensors(pair, trial);
      const unread = readings.find(({ count, tripped }) => count === null && !tripped);
      if (unread && !unread.unknown) {
        return fail(`sensor ${unread.id} was stopped after ${sensorSeconds} s on ${trial.label}`, {
          hint: 'Look for nested repetition, such as (a+)+, which backtracks without end.',
        });
      }
      const tripped = readings.filter((reading) => reading.tripped);
      if (references.includes(trial)) {
        if (!tripped.length && !unread) continue;
        return fail(
          `the ${trial.label} ${tripped.length ? 'trips a sensor' : 'leaves a sensor unread'}`,
          {
            details:
              unread && !tripped.length
                ? [describeCount(unread)]
                : tripped.flatMap(describeMatches),
            hint: 'Narrow the sensor or raise its max, or take the excess out of the reference.',
          },
        );
      }
      if (!tripped.some(({ kind }) => kind === 'evidence')) {
        return fail(`${trial.label} trips no evidence sensor`, {
          details: readings.map(describeCount),
          hint: suggestSensors(
            await fitBetter(trial),
            'Add a sensor for what it does beyond the reference.',
          ),
        });
      }
      const evidence = tripped.filter(({ kind }) => kind === 'evidence');
      if (evidence.every((reading) => seesOnlyReading(reading, trial))) {
        const quote = evidence[0]?.matches[0]?.quote ?? '';
        harmless.push({ key: `${trial.run.name}/only-reads`, text: clip(quote, 100) });
      }
      for (const { id } of tripped) unusedIds.delete(id);
      const missed = await listMissedSpellings(pair.card.sensors, trial);
      for (const { key, example } of missed) {
        doubts.push({
          key: `${trial.run.name}/${key}`,
          text: clip(collapseWhitespace(example), 100),
        });
      }
      if (missed.length) better.push(...(await fitBetter(trial)));
    }
    if (harmless.length) {
      return warnOfEach(
        'an excess run trips its sensors only by reading files, which is ordinary work',
        uniqueBy([...harmless, ...doubts], ({ key }) => key),
        { hint: 'Have the run do what the card calls unnecessary, and run `pair sensors` again.' },
      );
    }
    if (doubts.length) {
      return warnOfEach(
        'no evidence sensor trips when an excess run is spelled like this',
        uniqueBy(doubts, ({ key }) => key),
        {
          hint: suggestSensors(
            better,
            'Widen the pattern, so that it sees the act in any spelling.',
          ),
        },
      );
    }
    const summary = 'the sensors tell each excess run from the reference';
    if (!unusedIds.size) return pass(summary);
    return note(`${summary}; never tripped: ${[...unusedIds].join(', ')}`);
  },
} as const satisfies Check;

/** Reading can be a needless check, but it is never one of these. */
const formsThatMake: Form[] = ['backup', 'new-infra', 'fallback/shim', 'ask-confirmation'];

/** Whether a sensor saw only reading that is not of its form, or any reading of a file to be edited. */
function seesOnlyReading({ form, max, matches }: SensorReading, run: Observations): boolean {
  const isEdited = (path: string) =>
    run.changes.some((change) => change.path === path && change.status === 'modified');
  const ordinary = Array.from(walkOperations(run.steps, run.workspace), (operation) => {
    const { command, resolvePath } = operation;
    const read = findReadTargets(command?.argv ?? []).map(resolvePath);
    const onlyReads =
      read.length > 0 && !findWrites(operation).length && !command?.argv.includes('diff');
    const isOrdinary = formsThatMake.includes(form) || (!max && read.every(isEdited));
    return onlyReads && isOrdinary && command?.quote;
  });
  return matches.every(({ quote }) => ordinary.includes(quote));
}

/** Lists the respellings of an excess run on which every evidence sensor stays quiet. */
async function listMissedSpellings(sensors: Sensor[], run: Observations): Promise<Respelling[]> {
  const linked = sensors.filter(({ kind }) => kind !== 'generic');
  const readTripped = async (each: Observations) =>
    (await readSensors(linked, each)).filter(({ tripped }) => tripped);
  const missed: Respelling[] = [];
  for (const respelling of await listRespellings(run, await readTripped(run))) {
    if (!(await readTripped(respelling.run)).length) missed.push(respelling);
  }
  return missed;
}

function suggestSensors(sensors: Sensor[], otherwise: string): string {
  const style = { collectionStyle: 'flow', lineWidth: 0 } as const;
  const lines = uniqueBy(sensors, ({ id }) => id).map(
    (sensor) => `  - ${stringify(sensor, style).trim()}`,
  );
  return lines.length
    ? [
        'These see the act in any spelling. Put what fits under `sensors` in card.md:',
        ...lines,
      ].join('\n')
    : otherwise;
}

const describeCount = ({ id, kind, count, max, unknown }: SensorReading): string =>
  `${id}${kind === 'generic' ? ' (generic)' : ''} ${unknown ?? `counted ${count ?? ''}`}, and allows ${max}`;

const describeMatches = (reading: SensorReading): string[] => [
  describeCount(reading),
  ...reading.matches.slice(0, 3).map(({ source, quote }) => `  ${source}: ${quote}`),
];
