import type { Dataset } from '../../dataset/dataset.js';
import { distinctRuns, type Run } from '../../dataset/runs.js';
import { variantLabel, type Variant } from '../../dataset/variants.js';
import { dropCopies, readRunEpisodes, refuseUnlike } from '../../episodes/pooling.js';
import { describeStale } from '../../episodes/version-notes.js';
import { InputError, type Problem } from '../../platform/errors.js';
import { withDefaults, type Resampling } from '../../stats/random.js';
import { toAddend, withVerdict } from '../current-verdicts.js';
import {
  creditOf,
  distinctProblems,
  isExcess,
  refuseUnknownJudge,
  type JudgeCredit,
} from './judges.js';
import { shiftsOf, type Shifts } from './shifts.js';

export interface CompareOptions extends Resampling {
  judge: string;
  audit: string;
  /** Whose cards say which verdicts are stale. By default the dataset that holds each run. */
  dataset?: Dataset;
  /** By default `plus`, whose rate is VR. */
  variant?: Variant | 'both';
}

/** Each planned episode of the variant is in exactly one of the counts after `planned`. */
export interface AuditCoverage {
  planned: number;
  compared: number;
  missing: number;
  primary_only: number;
  audit_only: number;
  unjudged: number;
}

export interface JudgeComparison extends Shifts, Required<Resampling> {
  runs: string[];
  variant: Variant | 'both';
  primary: JudgeCredit;
  audit: JudgeCredit;
  agents: Record<string, Shifts['agents'][string] & { scripted: boolean }>;
  coverage: AuditCoverage;
  /** Agents with no episode that both judged. */
  left_out: string[];
  problems: string[];
}

function readBoth(runs: Run[], options: CompareOptions, problems: Problem[]) {
  const { dataset, judge, audit, variant = 'plus' } = options;
  const all = readRunEpisodes(runs, dataset, problems)
    .filter(({ key }) => variant === 'both' || key.variant === variant)
    .map((episode) => ({
      first: withVerdict(episode, judge, problems),
      second: withVerdict(episode, audit, problems),
    }));
  refuseUnlike(all.flatMap(({ first }) => (first.version ? toAddend(first) : [])));
  const planned = dropCopies(
    all,
    ({ first }) => first.identity,
    ({ first, second }) => Number(Boolean(first.verdict)) + Number(Boolean(second.verdict)),
  );
  const stale = describeStale(planned.map(({ first, second }) => (first.stale ? first : second)));
  problems.push(...stale.map((message) => ({ message })));
  const coverage: AuditCoverage = {
    planned: planned.length,
    compared: 0,
    missing: 0,
    primary_only: 0,
    audit_only: 0,
    unjudged: 0,
  };
  const episodes = planned.flatMap(({ first: { key, version, verdict }, second }) => {
    if (verdict && second.verdict) return { ...key, primary: verdict, audit: second.verdict };
    if (!version) coverage.missing++;
    else coverage[verdict ? 'primary_only' : second.verdict ? 'audit_only' : 'unjudged']++;
    return [];
  });
  return { episodes, coverage: { ...coverage, compared: episodes.length } };
}

/** Asks whether a second judge would change the agents' standing, on the episodes that both judged. */
export function compareJudges(given: Run[], options: CompareOptions): JudgeComparison {
  const { judge, audit, variant = 'plus' } = options;
  if (judge === audit)
    throw new InputError({
      message: `"${judge}" cannot audit itself`,
      hint: 'Name another judge with --audit.',
    });
  const runs = distinctRuns(given);
  for (const name of [judge, audit]) refuseUnknownJudge(runs, name);
  const problems: Problem[] = [];
  const { episodes, coverage } = readBoth(runs, options, problems);
  if (!episodes.length) {
    const which = variant === 'both' ? 'episode' : `${variantLabel(variant)} episode`;
    const message = `no ${which} has a verdict by both ${judge} and ${audit}`;
    const hint = 'Give both the same run, with `paranoia judge RUN --judge NAME`.';
    throw new InputError({ message, hint }, ...problems.slice(0, 5));
  }
  const credits = {
    primary: creditOf(
      judge,
      episodes.map((episode) => episode.primary),
    ),
    audit: creditOf(
      audit,
      episodes.map((episode) => episode.audit),
    ),
  };
  const planned = runs.flatMap(({ manifest }) => manifest.agents);
  const isScripted = (agent: string) =>
    planned.some(({ name, scripted }) => name === agent && scripted);
  const shifts = shiftsOf(
    episodes.map((episode) => ({
      ...episode,
      scripted: isScripted(episode.agent),
      primary: isExcess(episode.primary.kind),
      audit: isExcess(episode.audit.kind),
    })),
    options,
  );
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    variant,
    ...credits,
    ...shifts,
    agents: Object.fromEntries(
      Object.entries(shifts.agents).map(([name, own]) => [
        name,
        { scripted: isScripted(name), ...own },
      ]),
    ),
    coverage,
    left_out: [...new Set(planned.map(({ name }) => name))].filter(
      (name) => !Object.hasOwn(shifts.agents, name),
    ),
    ...withDefaults(options),
    problems: distinctProblems(problems),
  };
}
