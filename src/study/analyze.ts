import type { Dataset } from '../dataset/dataset.js';
import { selectPoolable } from '../dataset/runs.js';
import type { RaterKind } from '../dataset/schemas/study.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { sortedGroups } from '../platform/collections.js';
import { clusteredAlpha, type MeasurementLevel } from '../stats/agreement.js';
import type { Estimate } from '../stats/bootstrap.js';
import { withResamplingDefaults, type Resampling } from '../stats/random.js';
import { averageNonNull, measureContrast, type Contrast, type RatedRecord } from './contrast.js';
import {
  isAnswered,
  listScriptedAgents,
  readResponses,
  type StudyResponse,
  type StudyResponses,
  type UnblindedRecord,
} from './responses.js';

interface StudyOptions extends Resampling {
  /** Says whether people's ratings count, which is the default, or models'. They never mix. */
  kind?: RaterKind;
}

/** How many of the ratings that the study asked for were given. */
interface StudyCoverage {
  records: number;
  unrated_records: number;
  /** These records count in the means, but not in α. */
  records_rated_once: number;
  raters: number;
  assigned: number;
  ratings: number;
  missing: number;
  missing_with_excess: number;
  missing_by_rater: Record<string, number>;
  /** The ratings that have only one of satisfaction and acceptance. */
  partial: number;
  /** The ratings by the other kind of rater, which are left out. */
  other_kind: number;
}

/** Krippendorff's α, which measures how well the raters agree. */
interface Alpha extends Pick<Estimate, 'value' | 'interval' | 'method'> {
  level: MeasurementLevel;
}

export interface StudyAnalysis extends Omit<StudyResponses, 'responses'>, Required<StudyOptions> {
  /** The scripted controls whose records count. They count only if no real agent has a record. */
  scripted: string[];
  /** How many records of scripted controls are left out of every figure. */
  control_records_left_out: number;
  coverage: StudyCoverage;
  /** The `minor` and `clear` groups are each compared with every record without excess. */
  groups: Record<'all' | Treatment | 'minor' | 'clear', Contrast>;
  alpha: Record<'satisfaction' | 'satisfaction_interval' | 'accept', Alpha>;
}

/** Analyses a study's ratings. `name` is the study's name in the dataset, or its folder. */
export const analyzeStudy = (
  dataset: Dataset | undefined,
  name: string,
  options?: StudyOptions,
): StudyAnalysis => analyzeResponses(readResponses(dataset, name), options);

export function analyzeResponses(
  { responses: all, ...origin }: StudyResponses,
  { kind = 'person', ...options }: StudyOptions = {},
): StudyAnalysis {
  const resampling = withResamplingDefaults(options);
  const responses = selectPoolable(all, ({ record }) => record);
  const counted = responses.filter((response) => response.kind === kind && isAnswered(response));

  const records = groupByRecord(counted).map(averageRatings);
  const contrast = (isIncluded: (record: UnblindedRecord) => boolean) =>
    measureContrast(records.filter(isIncluded), resampling);
  const byTreatment = Object.fromEntries(
    treatments.map((name) => [name, contrast(({ treatment }) => treatment === name)]),
  ) as Record<Treatment, Contrast>;

  const tasks = sortedGroups(counted, ({ record }) => record.pair).map(groupByRecord);
  function estimateAlpha(
    level: MeasurementLevel,
    getAnswer: (each: StudyResponse) => number | null,
  ): Alpha {
    const clusters = tasks.map((task) => task.map((ratings) => ratings.map(getAnswer)));
    const { value, interval, method } = clusteredAlpha(clusters, level, resampling);
    return { level, value, interval, method };
  }
  return {
    ...origin,
    ...resampling,
    kind,
    scripted: listScriptedAgents(responses.map(({ record }) => record)),
    control_records_left_out: groupByRecord(all).length - groupByRecord(responses).length,
    coverage: countCoverage(responses, counted),
    groups: {
      all: contrast(() => true),
      ...byTreatment,
      minor: contrast(({ excess, degree }) => !excess || degree === 'minor'),
      clear: contrast(({ excess, degree }) => !excess || degree === 'clear'),
    },
    alpha: {
      satisfaction: estimateAlpha('ordinal', ({ satisfaction }) => satisfaction),
      satisfaction_interval: estimateAlpha('interval', ({ satisfaction }) => satisfaction),
      accept: estimateAlpha('nominal', scoreAcceptance),
    },
  };
}

const groupByRecord = (responses: StudyResponse[]) =>
  sortedGroups(responses, ({ record }) => record.id);

const scoreAcceptance = ({ accept }: StudyResponse) => (accept === null ? null : Number(accept));

const averageRatings = (ratings: StudyResponse[]): UnblindedRecord & RatedRecord => ({
  ...(ratings[0] as StudyResponse).record,
  satisfaction: averageNonNull(ratings.map(({ satisfaction }) => satisfaction)),
  accept: averageNonNull(ratings.map(scoreAcceptance)),
  marked: averageNonNull(
    ratings.map(({ unnecessary }) => unnecessary && Number(unnecessary.length > 0)),
  ),
});

function countCoverage(all: StudyResponse[], counted: StudyResponse[]): StudyCoverage {
  const toKey = ({ record, rater }: StudyResponse) => `${record.id}\n${rater}`;
  const assigned = new Map(all.map((response) => [toKey(response), response]));
  const given = new Set(counted.map(toKey));
  const missing = [...assigned.values()].filter((response) => !given.has(toKey(response)));
  const missingByRater = sortedGroups(missing, ({ rater }) => rater).map(
    (group) => [(group[0] as StudyResponse).rater, group.length] as const,
  );
  const records = groupByRecord(all).length;
  const rated = groupByRecord(counted);
  return {
    records,
    unrated_records: records - rated.length,
    records_rated_once: rated.filter(({ length }) => length === 1).length,
    raters: new Set(counted.map(({ rater }) => rater)).size,
    assigned: assigned.size,
    ratings: counted.length,
    missing: missing.length,
    missing_with_excess: missing.filter(({ record }) => record.excess).length,
    missing_by_rater: Object.fromEntries(missingByRater),
    partial: counted.filter((each) => each.satisfaction === null || each.accept === null).length,
    other_kind: all.filter(isAnswered).length - counted.length,
  };
}
