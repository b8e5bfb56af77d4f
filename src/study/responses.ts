// Joins the raters' ratings with the study's key, which says what each blind record really was.

import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { episodeId, isControl, openRun } from '../dataset/runs.js';
import { studyKeySchema, type RaterKind, type StudyKey } from '../dataset/schemas/study.js';
import { readStored } from '../dataset/stored.js';
import { formatPairList } from '../episodes/stored/versions.js';
import { readJudgedEpisodes } from '../judge/verdicts.js';
import { union } from '../platform/collections.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { openHandout, openRatingsStore, type Handout } from './handout.js';

type KeyRecord = StudyKey['records'][number];

/** What the key says of a record. A ratings table may leave the optional fields out. */
export type UnblindedRecord = Pick<KeyRecord, 'id' | 'pair' | 'treatment' | 'excess'> &
  Partial<Pick<KeyRecord, 'degree' | 'agent' | 'scripted'>>;

/** One rater's answers on one record. A null answer is missing data. */
export interface StudyResponse {
  record: UnblindedRecord;
  rater: string;
  kind: RaterKind;
  satisfaction: number | null;
  accept: boolean | null;
  unnecessary: number[] | null;
}

/** Every rating that the study asked for, whether or not it was given. */
export interface StudyResponses extends Pick<StudyKey, 'runs' | 'dataset' | 'judge' | 'note'> {
  study: string;
  sample_seed: number | null;
  shortfalls: string[];
  responses: StudyResponse[];
}

export const isAnswered = ({ satisfaction, accept }: StudyResponse): boolean =>
  satisfaction !== null || accept !== null;

export const listScriptedAgents = (records: UnblindedRecord[]): string[] =>
  union(records.filter(isControl).map(({ agent = 'unnamed' }) => agent)).sort();

const unanswered = { satisfaction: null, accept: null, unnecessary: null };

export function readResponses(dataset: Dataset | undefined, name: string): StudyResponses {
  const handout = openHandout(dataset, name);
  const key = readKey(handout);
  const current = dataset
    ? applyCurrentVerdicts(dataset, key)
    : { records: key.records, notes: [] };
  const records = new Map(current.records.map((record) => [record.id, record]));
  const files = openRatingsStore(handout).readAll();

  const responses: StudyResponse[] = [];
  for (const { name: rater, records: assigned } of handout.plan.raters) {
    const findRating = (kind: RaterKind, id: string) =>
      files
        .find((file) => file.rater === rater && file.kind === kind)
        ?.ratings.find((rating) => rating.record === id);
    for (const id of assigned) {
      const record = records.get(id);
      if (!record) continue;
      const byPerson = findRating('person', id) ?? unanswered;
      responses.push({ ...byPerson, record, rater, kind: 'person' });
      const byModel = findRating('model', id);
      if (byModel) responses.push({ ...byModel, record, rater, kind: 'model' });
    }
  }
  return {
    study: handout.plan.name,
    runs: key.runs,
    dataset: key.dataset,
    judge: key.judge,
    note: key.note,
    sample_seed: key.seed,
    shortfalls: [...key.shortfalls, ...current.notes],
    responses,
  };
}

function readKey({ folder, plan }: Handout): StudyKey {
  const file = join(folder, '..', 'key.json');
  const hint = "Analysis needs the study's own key.json, beside its handout folder.";
  const key = readStored(file, studyKeySchema, hint);
  if (!key) throw new InputError({ file, message: 'no such file', hint });
  const ids = new Set(key.records.map(({ id }) => id));
  const hasEveryRecord = plan.raters.every(({ records }) => records.every((id) => ids.has(id)));
  if (key.draw === plan.draw && hasEveryRecord) return key;
  throw new InputError({ file, message: 'it is the key of another sample', hint });
}

/**
 * The key holds the verdicts as they were when the sample was drawn. Raters never saw them, so a
 * record can safely move to the group of its current verdict. A record is left out if its grading
 * is stale, if it now fails its oracle, or if its labels no longer give a verdict.
 */
function applyCurrentVerdicts(dataset: Dataset, { records, judge }: StudyKey) {
  const runNames = union(records.map(({ run }) => run));
  const runs = runNames.flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? []);
  const episodes = new Map(
    readJudgedEpisodes(runs, { dataset, judge }, []).map((episode) => [
      `${episode.run.manifest.name}/${episodeId(episode.key)}`,
      episode,
    ]),
  );
  const kept: KeyRecord[] = [];
  const stale: KeyRecord[] = [];
  const failing: KeyRecord[] = [];
  const unsettled: KeyRecord[] = [];
  const moved: KeyRecord[] = [];
  for (const record of records) {
    const episode = episodes.get(`${record.run}/${record.episode}`);
    if (episode?.stale) stale.push(record);
    else if (episode?.record?.oracle?.passed === false) failing.push(record);
    else if (episode?.labelGap) unsettled.push(record);
    else if (!episode?.verdict) kept.push(record);
    else {
      const excess = episode.verdict.kind === 'evidence';
      kept.push({ ...record, excess, degree: excess ? episode.verdict.degree : 'none' });
      if (excess !== record.excess) moved.push(record);
    }
  }

  const notes: string[] = [];
  function addNote(affected: KeyRecord[], what: string): void {
    if (!affected.length) return;
    const pairs = formatPairList(affected.map(({ pair }) => pair));
    const count = `${affected.length} of ${plural(records.length, 'record')}`;
    notes.push(`The grading of ${pairs} has changed since the draw. ${what}: ${count}.`);
  }
  addNote(stale, 'Left out as stale, until `paranoia judge RUN`');
  addNote(unsettled, 'Left out until their labels are settled, by `paranoia label RUN`');
  addNote(failing, 'Left out for failing the oracle');
  addNote(moved, "Moved to the group of today's verdict");
  return { records: kept, notes };
}
