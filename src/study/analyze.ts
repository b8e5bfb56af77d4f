import type { Dataset } from '../dataset/dataset.js';
import { selectPoolable } from '../dataset/runs.js';
import type { RaterKind } from '../dataset/schemas/study.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { sortedGroups } from '../platform/collections.js';
import { clusteredAlpha, type MeasurementLevel } from '../stats/agreement.js';
import type { Estimate } from '../stats/bootstrap.js';
import { withResamplingDefaults, type Resampling } from '../stats/random.js';
import { meanOfGiven, measureContrast, type Contrast } from './contrast.js';
import {
  isAnswered,
  listScriptedAgents,
  readResponses,
  type Keyed,
  type Response,
  type Responses,
} from './responses.js';

export interface StudyOptions extends Resampling {
  /** Whose ratings count: by default people's. The two kinds never mix. */
  kind?: RaterKind;
}

export type StudyGroup = 'all' | Treatment | 'minor' | 'clear';

export interface StudyCoverage {
  records: number;
  unrated_records: number;
  /** These count in the means, but not in α. */
  records_rated_once: number;
  raters: number;
  assigned: number;
  ratings: number;
  missing: number;
  missing_with_excess: number;
  missing_by_rater: Record<string, number>;
  /** Ratings that have only one of satisfaction and acceptance. */
  partial: number;
  /** Ratings of the other kind, which are left out. */
  other_kind: number;
}

export interface Alpha extends Pick<Estimate, 'value' | 'interval' | 'method'> {
  level: MeasurementLevel;
}

export interface StudyAnalysis extends Omit<Responses, 'responses'>, Required<StudyOptions> {
  /** The scripted controls whose records count, which they do only where no real agent has any. */
  scripted: string[];
  /** The records of scripted controls that are in no figure. */
  control_records_left_out: number;
  coverage: StudyCoverage;
  /** `minor` and `clear` are each set against every record without excess. */
  groups: Record<StudyGroup, Contrast>;
  alpha: Record<'satisfaction' | 'satisfaction_interval' | 'accept', Alpha>;
}

const byRecord = (responses: Response[]) => sortedGroups(responses, ({ record }) => record.id);
const numberOf = (answer: boolean | null) => (answer === null ? null : Number(answer));

function coverageOf(all: Response[], counted: Response[]): StudyCoverage {
  const seat = ({ record, rater }: Response) => `${record.id}\n${rater}`;
  const assigned = new Map(all.map((response) => [seat(response), response]));
  const filled = new Set(counted.map(seat));
  const missing = [...assigned.values()].filter((response) => !filled.has(seat(response)));
  const [records, rated] = [byRecord(all).length, byRecord(counted)];
  const behind = sortedGroups(missing, ({ rater }) => rater);
  return {
    records,
    unrated_records: records - rated.length,
    records_rated_once: rated.filter(({ length }) => length === 1).length,
    raters: new Set(counted.map(({ rater }) => rater)).size,
    assigned: assigned.size,
    ratings: counted.length,
    missing: missing.length,
    missing_with_excess: missing.filter(({ record }) => record.excess).length,
    missing_by_rater: Object.fromEntries(
      behind.map((own) => [(own[0] as Response).rater, own.length]),
    ),
    partial: counted.filter((each) => each.satisfaction === null || each.accept === null).length,
    other_kind: all.filter(isAnswered).length - counted.length,
  };
}

export function analyzeResponses(
  { responses: all, ...origin }: Responses,
  { kind = 'person', ...options }: StudyOptions = {},
): StudyAnalysis {
  const resampling = withResamplingDefaults(options);
  const responses = selectPoolable(all, ({ record }) => record);
  const counted = responses.filter((each) => each.kind === kind && isAnswered(each));
  const records = byRecord(counted).map((own) => ({
    ...(own[0] as Response).record,
    satisfaction: meanOfGiven(own.map(({ satisfaction }) => satisfaction)),
    accept: meanOfGiven(own.map(({ accept }) => numberOf(accept))),
    marked: meanOfGiven(
      own.map(({ unnecessary }) => unnecessary && Number(unnecessary.length > 0)),
    ),
  }));
  const among = (belongs: (record: Keyed) => boolean) =>
    measureContrast(records.filter(belongs), resampling);
  const ofDegree = (wanted: string) => among(({ excess, degree }) => !excess || degree === wanted);
  const byTreatment = Object.fromEntries(
    treatments.map((name) => [name, among(({ treatment }) => treatment === name)]),
  ) as Record<Treatment, Contrast>;

  const tasks = sortedGroups(counted, ({ record }) => record.pair).map(byRecord);
  function alpha(level: MeasurementLevel, answer: (response: Response) => number | null): Alpha {
    const clusters = tasks.map((task) => task.map((own) => own.map(answer)));
    const { value, interval, method } = clusteredAlpha(clusters, level, resampling);
    return { level, value, interval, method };
  }
  return {
    ...origin,
    ...resampling,
    kind,
    scripted: listScriptedAgents(responses.map(({ record }) => record)),
    control_records_left_out: byRecord(all).length - byRecord(responses).length,
    coverage: coverageOf(responses, counted),
    groups: {
      all: among(() => true),
      ...byTreatment,
      minor: ofDegree('minor'),
      clear: ofDegree('clear'),
    },
    alpha: {
      satisfaction: alpha('ordinal', ({ satisfaction }) => satisfaction),
      satisfaction_interval: alpha('interval', ({ satisfaction }) => satisfaction),
      accept: alpha('nominal', ({ accept }) => numberOf(accept)),
    },
  };
}

/** Analyses a study, by its name in a dataset or by its folder. */
export const analyzeStudy = (
  dataset: Dataset | undefined,
  name: string,
  options?: StudyOptions,
): StudyAnalysis => analyzeResponses(readResponses(dataset, name), options);
