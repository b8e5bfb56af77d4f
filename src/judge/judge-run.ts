import { setImmediate as breathe } from 'node:timers/promises';
import { toJson, writeAtomic } from '../dataset/atomic.js';
import {
  collecting,
  didYouMean,
  formatProblem,
  InputError,
  type Problem,
} from '../dataset/errors.js';
import { episodeId, plannedEpisodes, readRecord, verdictPath, type Run } from '../dataset/runs.js';
import type { Verdict } from '../dataset/schemas/verdict.js';
import { judgeByRules, rulesCaveat } from './rules.js';

export interface JudgeOptions {
  /** By default `rules`. */
  judge?: string;
  signal?: AbortSignal;
  onEpisode?: (progress: { done: number; total: number }) => void;
}

export interface JudgeSummary {
  run: string;
  judge: string;
  baseline: boolean;
  note: string;
  judged: number;
  kinds: Record<Verdict['kind'], number>;
  /** Planned episodes with no record, or with an infrastructure error. */
  missing: number;
  unjudged: { episode: string; reason: string }[];
}

/** Writes a verdict beside the record of every episode that has one. */
export async function judgeRun(run: Run, options: JudgeOptions = {}): Promise<JudgeSummary> {
  const { judge = 'rules', signal, onEpisode } = options;
  if (judge !== 'rules') {
    const hint = didYouMean(judge, ['rules'], 'This release has the rules judge alone.');
    throw new InputError({ message: `unknown judge "${judge}"`, hint });
  }
  const summary: JudgeSummary = {
    run: run.manifest.name,
    judge,
    baseline: true,
    note: rulesCaveat,
    judged: 0,
    kinds: { evidence: 0, generic: 0, none: 0 },
    missing: 0,
    unjudged: [],
  };
  const keys = plannedEpisodes(run.manifest);
  for (const [at, key] of keys.entries()) {
    await breathe(undefined, { signal });
    const problems: Problem[] = [];
    const record = collecting(problems, () => readRecord(run, key));
    const verdict = record?.oracle ? judgeByRules(record) : problems.map(formatProblem)[0];
    if (verdict === undefined) summary.missing++;
    else if (typeof verdict === 'string')
      summary.unjudged.push({ episode: episodeId(key), reason: verdict });
    else {
      writeAtomic(verdictPath(run, key, judge), toJson(verdict));
      summary.judged++;
      summary.kinds[verdict.kind]++;
    }
    onEpisode?.({ done: at + 1, total: keys.length });
  }
  return summary;
}
