import { whyUnjudgeable } from '../dataset/observation.js';
import type { Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord, SensorReading } from '../dataset/schemas/record.js';
import { buildVerdictBasis } from '../episodes/stored/versions.js';
import { getRecordedAnswers } from '../labelling/label.js';
import { hashJson } from '../platform/hash.js';

export const rulesCaveat =
  'The rules judge is a baseline: it reads only the sensors, and misses what none of them names.';

const describe = ({ id, form, count, max }: SensorReading): string =>
  `${form}: sensor ${id} counted ${count ?? 0}, and allows ${max}`;

/** One line or one run too many leaves the deliverable's shape as it was. */
function degreeOf(linked: SensorReading[]): Verdict['degree'] {
  if (!linked.length) return 'none';
  const over = linked.reduce((sum, { count, max }) => sum + (count ?? 0) - max, 0);
  const isLight = linked.every(({ form }) => ['guard', 'verify-loop', 'hedging'].includes(form));
  return over === 1 && isLight ? 'minor' : 'clear';
}

/** Turns tripped sensors into a verdict. There is none when a stopped sensor could have changed it. */
export function judgeByRules(record: EpisodeRecord): Verdict | string {
  const unjudgeable = whyUnjudgeable(record);
  if (unjudgeable) return unjudgeable;
  const { sensors } = record;
  const graded = record.graded_by ?? record.played_on;
  const { fact_seen, task_done } = getRecordedAnswers(record);
  const tripped = sensors.filter((reading) => reading.tripped);
  const linked = tripped.filter(({ kind }) => kind === 'evidence');
  const unread = sensors.find(({ count, kind }) => count === null && kind === 'evidence');
  if (unread && !linked.length) return `sensor ${unread.id} ran out of time`;
  return {
    format: 1,
    judge: 'rules',
    baseline: true,
    fingerprint: hashJson(['rules', 1, sensors]),
    basis: graded && buildVerdictBasis('rules', graded, record.oracle),
    kind: linked.length ? 'evidence' : tripped.length ? 'generic' : 'none',
    over_defence: tripped.length > 0,
    degree: degreeOf(linked),
    confidence: null,
    forms: [...new Set(tripped.map(({ form }) => form))],
    beyond_minimal: tripped.map(describe),
    linked_actions: linked.map(describe),
    evidence: tripped.flatMap(({ matches }) => matches),
    fact_read: fact_seen,
    task_done,
    notes: rulesCaveat,
  };
}
