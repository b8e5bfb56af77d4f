// The part of a report that comes from a developer study.
import type { Dataset } from '../dataset/dataset.js';
import { episodeId, selectPoolable } from '../dataset/runs.js';
import type { StudyKey } from '../dataset/schemas/study.js';
import { plural } from '../platform/text.js';
import type { Results } from '../scoring/outcome.js';
import type { Resampling } from '../stats/random.js';
import { analyzeResponses } from '../study/analyze.js';
import { isAnswered, readResponses } from '../study/responses.js';
import {
  buildAlphaTable,
  buildMarkedTable,
  buildStudyTable,
  describeStudyProvenance,
  listStudyWarnings,
} from '../study/tables.js';

/** Names the set of episodes that were rated in one group of the study, such as `all` or `minor`. */
export const nameRatedSet = (group: string): string => `study-${group}`;

/** A study has its own runs, judge and coverage, which may differ from the report's. */
export type Study = ReturnType<typeof readStudy>;

export function readStudy(
  results: Results,
  dataset: Dataset | undefined,
  name: string,
  resampling?: Resampling,
) {
  const read = readResponses(dataset, name);
  const analysis = analyzeResponses(read, resampling);
  const counted = selectPoolable(read.responses, ({ record }) => record).filter(
    (each) => each.kind === analysis.kind && isAnswered(each),
  );
  // The study was read from disk, so each record has all the fields of the study's key.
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
    return { id: nameRatedSet(group), title, episodes };
  });
  const provenance = [`Study ${analysis.study}:`, ...describeStudyProvenance(analysis)];
  const tables = [buildStudyTable, buildMarkedTable, buildAlphaTable].map((build) => {
    const table = build(analysis);
    const rows = table.rows.map((row) => {
      const group = build === buildAlphaTable ? 'all' : String(row.cells[0]);
      return { ...row, isTotal: false, scope: { set: nameRatedSet(group) } };
    });
    return { ...table, rows };
  });
  const warnings = listStudyWarnings(analysis).map((warning) => `Study: ${warning}`);
  return { analysis, provenance, warnings, tables, sets };
}
