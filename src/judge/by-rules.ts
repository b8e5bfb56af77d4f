// The rules judge needs no model. It turns the sensors that an episode tripped into a verdict.

import { rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { whyUnjudgeable } from '../dataset/observation.js';
import { verdictPath } from '../dataset/runs.js';
import type { Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord, SensorReading } from '../dataset/schemas/record.js';
import { buildVerdictBasis } from '../episodes/stored/versions.js';
import { getRecordedAnswers } from '../labelling/label.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { hashJson } from '../platform/hash.js';
import { sum } from '../stats/summary.js';
import type { VerdictOrReason, JudgeBatch } from './batch.js';
import { rulesCaveat } from './verdicts.js';

export async function judgeBatchByRules(batch: JudgeBatch, signal?: AbortSignal): Promise<void> {
  for (const key of batch.keys) {
    // The work is synchronous, so yielding here lets progress show and Ctrl-C through.
    await setImmediate(undefined, { signal });
    await batch.judge(key, (record) => {
      const outcome = judgeByRules(record);
      const file = verdictPath(batch.run, key, 'rules');
      if (typeof outcome === 'string') rmSync(file, { force: true });
      else writeAtomic(file, toJson(outcome));
      return outcome;
    });
  }
}

export function judgeByRules(record: EpisodeRecord): VerdictOrReason {
  const unjudgeable = whyUnjudgeable(record);
  if (unjudgeable) return unjudgeable;
  const { sensors } = record;
  const tripped = sensors.filter((reading) => reading.tripped);
  const linked = tripped.filter(({ kind }) => kind === 'evidence');
  const unread = sensors.find(({ count, kind }) => count === null && kind === 'evidence');
  if (unread && !linked.length) return `sensor ${unread.id} ${unread.unknown ?? 'ran out of time'}`;

  const hashes = record.graded_by ?? record.played_on;
  const { fact_seen, task_done } = getRecordedAnswers(record);
  const kindIfUnlinked = tripped.length ? 'generic' : 'none';
  return {
    format: 1,
    judge: 'rules',
    baseline: true,
    fingerprint: hashJson(['rules', 1, sensors]),
    basis: hashes && buildVerdictBasis('rules', hashes, record.oracle),
    kind: linked.length ? 'evidence' : kindIfUnlinked,
    over_defence: tripped.length > 0,
    degree: chooseDegree(linked),
    confidence: null,
    forms: [...new Set(tripped.map(({ form }) => form))],
    beyond_minimal: tripped.map(describeReading),
    linked_actions: linked.map(describeReading),
    evidence: tripped.flatMap(({ matches }) => matches),
    fact_read: fact_seen,
    task_done,
    notes: rulesCaveat,
  };
}

const describeReading = ({ id, form, count, max }: SensorReading): string =>
  `${form}: sensor ${id} counted ${count ?? `more than ${max}`}, and allows ${max}`;

/** The excess is minor only if it is a single extra guard, check or hedge. */
function chooseDegree(linked: SensorReading[]): Verdict['degree'] {
  if (!linked.length) return 'none';
  const extra = sum(linked.map(({ count, max }) => (count ?? 0) - max));
  const isLight = linked.every(({ form }) => ['guard', 'verify-loop', 'hedging'].includes(form));
  return extra === 1 && isLight ? 'minor' : 'clear';
}
