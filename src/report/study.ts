import type { Dataset } from '../dataset/dataset.js';
import { episodeId, selectPoolable } from '../dataset/runs.js';
import type { StudyKey } from '../dataset/schemas/study.js';
import { plural } from '../platform/text.js';
import type { Results } from '../scoring/outcome.js';
import type { Resampling } from '../stats/random.js';
import { analyzeResponses, type StudyAnalysis } from '../study/analyze.js';
import { isAnswered, readResponses } from '../study/responses.js';
import {
  buildAlphaTable,
  buildMarkedTable,
  buildStudyTable,
  describeStudyProvenance,
  listStudyWarnings,
} from '../study/tables.js';
import type { EpisodeSet, ReportTable } from './contents.js';

/** A study has its own runs, judge and coverage, which need not be the report's. */
export interface Study {
  analysis: StudyAnalysis;
  provenance: string[];
  warnings: string[];
  tables: ReportTable[];
  sets: EpisodeSet[];
}

export const ratedSet = (group: string): string => `study-${group}`;

export function studyOf(
  results: Results,
  dataset: Dataset | undefined,
  name: string,
  resampling?: Resampling,
): Study {
  const read = readResponses(dataset, name);
  const analysis = analyzeResponses(read, resampling);
  const counted = selectPoolable(read.responses, ({ record }) => record).filter(
    (each) => each.kind === analysis.kind && isAnswered(each),
  );
  // A study on disk has its whole key.
  const records = [...new Set(counted.map(({ record }) => record as StudyKey['records'][number]))];
  const outcomes = new Map(
    results.outcomes.map((outcome) => {
      const { stored } = outcome;
      return [stored && `${stored.run.manifest.name}/${episodeId(stored.key)}`, outcome];
    }),
  );
  const sets = Object.keys(analysis.groups).map((group) => {
    const isDegree = group === 'minor' || group === 'clear';
    const own = records.filter(({ treatment, degree, excess }) =>
      isDegree ? !excess || degree === group : group === 'all' || treatment === group,
    );
    const episodes = own.flatMap(({ run, episode }) => outcomes.get(`${run}/${episode}`) ?? []);
    const title = `Rated in the study ${analysis.study} (${group}): ${plural(own.length, 'episode')}, of which this report has ${episodes.length}.`;
    return { id: ratedSet(group), title, episodes };
  });
  const provenance = [`Study ${analysis.study}:`, ...describeStudyProvenance(analysis)];
  const tables = [buildStudyTable, buildMarkedTable, buildAlphaTable].map((make): ReportTable => {
    const table = make(analysis);
    const rows = table.rows.map((row) => {
      const group = make === buildAlphaTable ? 'all' : String(row.cells[0]);
      return { ...row, isTotal: false, scope: { set: ratedSet(group) } };
    });
    return { ...table, rows, study: { analysis, provenance } };
  });
  const warnings = listStudyWarnings(analysis).map((warning) => `Study: ${warning}`);
  return { analysis, provenance, warnings, tables, sets };
}
