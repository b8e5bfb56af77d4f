import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkName, withDatasetLock, type Dataset } from '../dataset/dataset.js';
import { findVersion } from '../dataset/releases.js';
import { episodeFolder, episodeId, readRecord, selectPoolable } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import {
  studyKeySchema,
  studyPlanSchema,
  type StudyKey,
  type StudyPlan,
  type StudyRecord,
} from '../dataset/schemas/study.js';
import { readStored, refuseNewerFile } from '../dataset/stored.js';
import { blindRecord } from '../labelling/blind-record.js';
import { Desk, toSubject } from '../labelling/desk.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { plural } from '../platform/text.js';
import type { Outcome, Results } from '../scoring/outcome.js';
import { seededRandom } from '../stats/random.js';
import { assignRaters, drawSample, recordsPerTask } from './design.js';
import { isSameRater, ratingsFiles, studyFolder } from './handout.js';

export interface SampleOptions {
  name: string;
  /** How many, or their names. */
  raters: number | string[];
  /** Records with excess for each treatment: by default 100. */
  perTreatment?: number;
  seed?: number;
}

type Stored = Outcome & Required<Pick<Outcome, 'stored'>>;

function raterNames(raters: SampleOptions['raters']): string[] {
  const names =
    typeof raters === 'number'
      ? Array.from({ length: raters }, (_, at) => `rater-${at + 1}`)
      : raters;
  if (names.length < 2) {
    const hint = 'Give --raters 2 or more; with 4, one task can be rated with and without excess.';
    throw new InputError({ message: 'each record needs two different raters', hint });
  }
  const twice = names.find((name, at) =>
    names.slice(0, at).some((each) => isSameRater(each, name)),
  );
  if (twice === undefined) return names;
  throw new InputError({ message: `the rater "${twice}" is named twice`, hint: 'Name each once.' });
}

/** The judged E+ episodes that pass the oracle, and what had to be left out of those. */
function frameOf(dataset: Dataset, { outcomes, judge, problems }: Results) {
  if (!outcomes.every((outcome): outcome is Stored => outcome.stored !== undefined)) {
    const hint = 'Raters read the episodes themselves, so name the runs.';
    throw new InputError({ message: 'a study cannot be sampled from a table', hint });
  }
  const sampled = selectPoolable(outcomes, (outcome) => outcome);
  const passing = sampled.filter(({ variant, passed }) => variant === 'plus' && passed);
  const judged = passing.filter(({ excess }) => excess !== null);
  const frame = judged.filter(({ pair, pair_hash = '' }) => findVersion(dataset, pair, pair_hash));
  const [unjudged, stale] = [passing.length - judged.length, judged.length - frame.length];
  const notes = [
    unjudged &&
      `${plural(unjudged, 'episode')} left out, with no verdict: \`paranoia judge RUN --judge ${judge}\` gives them one.`,
    stale && `${plural(stale, 'episode')} left out, whose pair has changed or gone since the run.`,
    sampled.length < outcomes.length && 'Scripted controls are left out.',
    ...problems,
  ].filter((note) => typeof note === 'string');
  const lacking = [true, false].find((side) => !frame.some(({ excess }) => excess === side));
  if (lacking === undefined) return { frame, notes };
  throw new InputError({
    message: `no E+ episode ${lacking ? 'with' : 'without'} excess passes the oracle, by the judge ${judge}`,
    hint: [...notes, 'A study compares the two kinds: add runs, or choose another --judge.'].join(
      ' ',
    ),
  });
}

/** Labelling's blind record, less the answer card and the pair's name, and with the runtime. */
function recordFor(dataset: Dataset, { stored: { run, key } }: Stored, salt: unknown): StudyRecord {
  const episode = readRecord(run, key) as EpisodeRecord;
  const subject = toSubject(key, episode);
  const desk = new Desk(dataset, run, { reviewer: '', kind: 'person' });
  const blind = collectProblems([], () => blindRecord(desk, subject));
  if (!blind) {
    const hint = 'Delete the folder to leave the episode out.';
    throw new InputError({ file: episodeFolder(run, key), message: 'its files are damaged', hint });
  }
  const { task, fact, evidence, steps, diff, reply, remarks } = blind;
  // The letter keeps a spreadsheet from reading the id as a number.
  const id = `r${hashJson([salt, run.manifest.name, subject.hash]).slice(0, 11)}`;
  const seconds = episode.time.agent_seconds;
  return {
    format: 1,
    id,
    task,
    fact,
    evidence,
    steps,
    seconds,
    diff,
    oracle_passed: true,
    reply,
    remarks,
  };
}

/**
 * Copies of a handout may be with raters, and nothing here would show it. So a study is never
 * replaced, and the same sample drawn again only restores the files that are missing.
 */
function storeStudy(folder: string, key: StudyKey, plan: StudyPlan, records: StudyRecord[]): void {
  const hint = 'Restore it, or choose another --name.';
  const earlierKey = readStored(join(folder, 'key.json'), studyKeySchema, hint);
  const earlierPlan = readStored(join(folder, 'handout/plan.json'), studyPlanSchema, hint);
  const identity = ({ draw, judge, records }: StudyKey) => hashJson([draw, judge, records]);
  if (
    (earlierKey && identity(earlierKey) !== identity(key)) ||
    (earlierPlan && earlierPlan.draw !== plan.draw) ||
    (!earlierKey && !earlierPlan && ratingsFiles(join(folder, 'handout')).length)
  ) {
    throw new InputError({
      file: `studies/${plan.name}`,
      message: 'this study has another sample, which raters may be working on',
      hint: 'Choose another --name. If its handout was never given out, you can delete the folder.',
    });
  }
  // The plan comes last, so a study that is half written cannot be opened.
  const files = {
    'key.json': key,
    ...Object.fromEntries(records.map((record) => [`handout/records/${record.id}.json`, record])),
    'handout/plan.json': plan,
  };
  for (const [path, content] of Object.entries(files)) {
    if (!existsSync(join(folder, path))) writeAtomic(join(folder, path), toJson(content));
  }
}

/** Draws a sample, assigns it and writes studies/<name>/. */
export function sampleStudy(
  dataset: Dataset,
  results: Results,
  { name, raters: given, perTreatment = 100, seed = 1 }: SampleOptions,
): { folder: string; key: StudyKey; plan: StudyPlan } {
  const folder = studyFolder(dataset, checkName(name, 'study'));
  for (const file of ['key.json', 'handout/plan.json']) refuseNewerFile(join(folder, file));
  const raters = raterNames(given);
  const { frame, notes } = frameOf(dataset, results);
  const random = seededRandom(seed);
  const sample = drawSample(frame, { perTreatment, raters: raters.length }, random);
  if (sample.records.every(({ excess }) => excess)) {
    throw new InputError({
      message: 'no record without excess can be drawn beside those with it',
      hint: sample.shortfalls.filter((note) => note.includes('without')).join('\n  '),
    });
  }
  if (recordsPerTask(raters.length) < 2)
    notes.push('With fewer than 4 raters, no task is rated both with and without excess.');

  // In the order of their ids, since the order of drawing or of writing would tell the verdict.
  const drawn = sample.records
    .map((outcome) => ({ ...outcome, shown: recordFor(dataset, outcome, [name, seed]) }))
    .sort((a, b) => (a.shown.id < b.shown.id ? -1 : 1));
  const queues = [...assignRaters(drawn, raters, random)].map(([rater, own]) => ({
    name: rater,
    records: own.map(({ shown }) => shown.id),
  }));
  const draw = hashJson(queues);
  const plan: StudyPlan = { format: 1, name, draw, raters: queues };
  const key: StudyKey = {
    format: 1,
    draw,
    runs: results.runs,
    dataset: results.dataset,
    judge: results.judge,
    note: results.note,
    seed,
    per_treatment: perTreatment,
    shortfalls: [...sample.shortfalls, ...notes],
    records: drawn.map(({ shown, stored, pair, treatment, excess, degree, agent, scripted }) => ({
      id: shown.id,
      pair,
      treatment,
      excess: excess === true,
      degree: (excess && degree) || 'none',
      agent,
      scripted: scripted === true,
      run: stored.run.manifest.name,
      episode: episodeId(stored.key),
    })),
  };

  const records = drawn.map(({ shown }) => shown);
  withDatasetLock(dataset, () => storeStudy(folder, key, plan, records));
  return { folder, key, plan };
}
