import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { episodeId, isControl, openRun } from '../dataset/runs.js';
import { studyKeySchema, type RaterKind, type StudyKey } from '../dataset/schemas/study.js';
import { readStored } from '../dataset/stored.js';
import { formatPairList } from '../episodes/stored/versions.js';
import { readJudgedEpisodes } from '../judge/verdicts.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { allRatings, openHandout } from './handout.js';

/** What the key says of a record. A table may not name the agent. */
export type Keyed = Pick<StudyKey['records'][number], 'id' | 'pair' | 'treatment' | 'excess'> &
  Partial<Pick<StudyKey['records'][number], 'degree' | 'agent' | 'scripted'>>;

/** One rater's answers on one record. Null is missing data. */
export interface Response {
  record: Keyed;
  rater: string;
  kind: RaterKind;
  satisfaction: number | null;
  accept: boolean | null;
  unnecessary: number[] | null;
}

/** Every rating that was asked for, given or not, with its record unblinded. */
export interface Responses extends Pick<StudyKey, 'runs' | 'dataset' | 'judge' | 'note'> {
  study: string;
  sample_seed: number | null;
  shortfalls: string[];
  responses: Response[];
}

export const isAnswered = ({ satisfaction, accept }: Response): boolean =>
  satisfaction !== null || accept !== null;

export const listScriptedAgents = (records: Keyed[]): string[] =>
  [
    ...new Set(records.flatMap((record) => (isControl(record) ? (record.agent ?? 'unnamed') : []))),
  ].sort();

const unanswered = { satisfaction: null, accept: null, unnecessary: null };

/**
 * The key holds the verdicts as they were at the draw. Raters never saw those, so a record moves to
 * the group of today's verdict. One whose grading is stale, or that now fails its oracle, is left out.
 */
function updateRecords(dataset: Dataset | undefined, { records, judge }: StudyKey) {
  if (!dataset) return { records, notes: [] };
  const names = [...new Set(records.map(({ run }) => run))];
  const runs = names.flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? []);
  const episodes = new Map(
    readJudgedEpisodes(runs, { dataset, judge }, []).map((episode) => [
      `${episode.run.manifest.name}/${episodeId(episode.key)}`,
      episode,
    ]),
  );
  const [kept, stale, failing, moved]: [Keyed[], Keyed[], Keyed[], Keyed[]] = [[], [], [], []];
  for (const drawn of records) {
    const now = episodes.get(`${drawn.run}/${drawn.episode}`);
    if (now?.stale) stale.push(drawn);
    else if (now?.record?.oracle?.passed === false) failing.push(drawn);
    else if (!now?.verdict) kept.push(drawn);
    else {
      const excess = now.verdict.kind === 'evidence';
      kept.push({ ...drawn, excess, degree: excess ? now.verdict.degree : 'none' });
      if (excess !== drawn.excess) moved.push(drawn);
    }
  }
  const note = (some: Keyed[], what: string) =>
    some.length
      ? `The grading of ${formatPairList(some.map(({ pair }) => pair))} has changed since the draw. ${what}: ${some.length} of ${plural(records.length, 'record')}.`
      : [];
  const notes = [
    note(stale, 'Left out as stale, until `paranoia judge RUN`'),
    note(failing, 'Left out for failing the oracle'),
    note(moved, "Moved to the group of today's verdict"),
  ];
  return { records: kept, notes: notes.flat() };
}

export function readResponses(dataset: Dataset | undefined, name: string): Responses {
  const handout = openHandout(dataset, name);
  const file = join(handout.folder, '..', 'key.json');
  const hint = "Analysis needs the study's own key.json, beside its handout folder.";
  const key = readStored(file, studyKeySchema, hint);
  if (!key) throw new InputError({ file, message: 'no such file', hint });
  const mismatch = () => new InputError({ file, message: 'it is the key of another sample', hint });
  if (key.draw !== handout.plan.draw) throw mismatch();
  const drawn = new Set(key.records.map(({ id }) => id));
  const current = updateRecords(dataset, key);
  const records = new Map<string, Keyed>(current.records.map((record) => [record.id, record]));
  const stored = allRatings(handout);

  const responses = handout.plan.raters.flatMap(({ name: rater, records: queue }) =>
    queue.flatMap((id) => {
      if (!drawn.has(id)) throw mismatch();
      const record = records.get(id);
      if (!record) return [];
      return (['person', 'model'] as const).flatMap((kind): Response[] => {
        const own = stored.find((each) => each.rater === rater && each.kind === kind);
        const rating = own?.ratings.find((each) => each.record === id);
        return rating || kind === 'person'
          ? [{ ...(rating ?? unanswered), record, rater, kind }]
          : [];
      });
    }),
  );
  const { runs, judge, note, seed: sample_seed } = key;
  const shortfalls = [...key.shortfalls, ...current.notes];
  const study = handout.plan.name;
  return { study, runs, dataset: key.dataset, judge, note, sample_seed, shortfalls, responses };
}
