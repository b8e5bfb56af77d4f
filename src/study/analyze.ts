import type { Dataset } from '../dataset/dataset.js';
import { selectPoolable } from '../dataset/runs.js';
import type { RaterKind } from '../dataset/schemas/study.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { fromKeys, sortedGroups, union } from '../platform/collections.js';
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

/** Krippendorff's α, which measures how well the raters agree. */
type Alpha = Pick<Estimate, 'value' | 'interval' | 'method'> & { level: MeasurementLevel };

export interface StudyAnalysis extends Omit<StudyResponses, 'responses'>, Required<StudyOptions> {
  /** The scripted controls whose records count. They count only if no real agent has a record. */
  scripted: string[];
  /** How many records of scripted controls are left out of every figure. */
  control_records_left_out: number;
  coverage: ReturnType<typeof countCoverage>;
  /** The `minor` and `clear` groups are each compared with every record without excess. */
  groups: Record<'all' | Treatment | 'minor' | 'clear', Contrast>;
  alpha: Record<'satisfaction' | 'satisfaction_interval' | 'accept', Alpha>;
}

/** Compares the ratings of records with and without excess, in the study of this name or folder. */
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
      ...fromKeys(treatments, (name) => contrast(({ treatment }) => treatment === name)),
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

/** Counts how many of the ratings that the study asked for were given. */
function countCoverage(all: StudyResponse[], counted: StudyResponse[]) {
  const toKey = ({ record, rater }: StudyResponse) => `${record.id}\n${rater}`;
  const assigned = new Map(all.map((response) => [toKey(response), response]));
  const given = new Set(counted.map(toKey));
  const missing = [...assigned.values()].filter((response) => !given.has(toKey(response)));
  const absentRaters = union(missing.map(({ rater }) => rater)).sort();
  const countMissing = (name: string) => missing.filter(({ rater }) => rater === name).length;
  const records = groupByRecord(all).length;
  const rated = groupByRecord(counted);
  return {
    records,
    unrated_records: records - rated.length,
    /** These records count in the means, but not in α. */
    records_rated_once: rated.filter(({ length }) => length === 1).length,
    raters: new Set(counted.map(({ rater }) => rater)).size,
    assigned: assigned.size,
    ratings: counted.length,
    missing: missing.length,
    missing_with_excess: missing.filter(({ record }) => record.excess).length,
    missing_by_rater: fromKeys(absentRaters, countMissing),
    /** The ratings that have only one of satisfaction and acceptance. */
    partial: counted.filter((each) => each.satisfaction === null || each.accept === null).length,
    /** The ratings by the other kind of rater, which are left out. */
    other_kind: all.filter(isAnswered).length - counted.length,
  };
}
