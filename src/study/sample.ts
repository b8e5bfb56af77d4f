// Creates a developer study in studies/<name>/: a handout for the raters, and a key that they must
// not see.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isSameName } from '../annotation/annotator.js';
import { checkName, withDatasetLock, type Dataset } from '../dataset/dataset.js';
import { findVersion } from '../dataset/releases.js';
import {
  episodeFolder,
  episodeId,
  getPlayedBy,
  readRecord,
  selectPoolable,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import {
  studyKeySchema,
  studyPlanSchema,
  type StudyKey,
  type StudyPlan,
  type StudyRecord,
} from '../dataset/schemas/study.js';
import { readStored, refuseNewerFile } from '../dataset/stored.js';
import { ePlus } from '../dataset/variants.js';
import { blindRecord } from '../labelling/blind-record.js';
import { Desk, toSubject } from '../labelling/desk.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { plural } from '../platform/text.js';
import type { Outcome, Results } from '../scoring/outcome.js';
import { seededRandom } from '../stats/random.js';
import { assignRaters, drawSample, getMaxRecordsPerTask } from './design.js';
import { getStudyFolder, openRatingsStore } from './handout.js';

export interface SampleOptions {
  name: string;
  /** The number of raters, or their names. */
  raters: number | string[];
  /** The number of records with excess for each treatment. The default is 100. */
  perTreatment?: number;
  seed?: number;
}

/** An outcome that comes from a run on disk, and not from an imported table. */
type StoredOutcome = Outcome & Required<Pick<Outcome, 'stored'>>;

/** Draws episodes from `results`, assigns them to raters, and writes the study's folder. */
export function sampleStudy(
  dataset: Dataset,
  results: Results,
  options: SampleOptions,
): { folder: string; key: StudyKey; plan: StudyPlan } {
  const { name, perTreatment = 100, seed = 1 } = options;
  const folder = getStudyFolder(dataset, checkName(name, 'study'));
  for (const file of ['key.json', 'handout/plan.json']) refuseNewerFile(join(folder, file));
  const raters = listRaterNames(options.raters);
  const { eligible, notes } = listEligible(dataset, results, raters);
  const random = seededRandom(seed);
  const sample = drawSample(eligible, { perTreatment, raters: raters.length }, random);
  if (sample.records.every(({ excess }) => excess)) {
    const reasons = sample.shortfalls.filter(({ excess }) => !excess).map(({ message }) => message);
    const message = 'no record without excess can be drawn beside those with it';
    throw new InputError({ message, hint: reasons.join('\n  ') });
  }
  if (getMaxRecordsPerTask(raters.length) < 2) {
    notes.push('With fewer than 4 raters, no task is rated both with and without excess.');
  }

  // The records are sorted by id, because the order of drawing would reveal their verdicts.
  const drawn = sample.records
    .map((outcome) => ({ ...outcome, blind: toStudyRecord(dataset, outcome, [name, seed]) }))
    .sort((a, b) => (a.blind.id < b.blind.id ? -1 : 1));
  const queues = [...assignRaters(drawn, raters, random)].map(([rater, assigned]) => ({
    name: rater,
    records: assigned.map(({ blind }) => blind.id),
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
    shortfalls: [...sample.shortfalls.map(({ message }) => message), ...notes],
    records: drawn.map(({ blind, stored, pair, treatment, excess, degree, agent, scripted }) => ({
      id: blind.id,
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

  const records = drawn.map(({ blind }) => blind);
  withDatasetLock(dataset, () => writeStudy(folder, key, plan, records));
  return { folder, key, plan };
}

function listRaterNames(raters: SampleOptions['raters']): string[] {
  const names =
    typeof raters === 'number'
      ? Array.from({ length: raters }, (_, index) => `rater-${index + 1}`)
      : raters;
  if (names.length < 2) {
    const hint = 'Give --raters 2 or more; with 4, one task can be rated with and without excess.';
    throw new InputError({ message: 'each record needs two different raters', hint });
  }
  const repeated = names.find((name, index) =>
    names.slice(0, index).some((earlier) => isSameName(earlier, name)),
  );
  if (repeated === undefined) return names;
  const message = `the rater "${repeated}" is named twice`;
  throw new InputError({ message, hint: 'Name each once.' });
}

/** Lists the judged E+ episodes that pass the oracle. `notes` says what had to be left out. */
function listEligible(
  dataset: Dataset,
  { outcomes, judge, labelled_by, problems }: Results,
  raters: string[],
) {
  if (!outcomes.every((outcome): outcome is StoredOutcome => outcome.stored !== undefined)) {
    const hint = 'Raters read the episodes themselves, so name the runs.';
    throw new InputError({ message: 'a study cannot be sampled from a table', hint });
  }
  const pooled = selectPoolable(outcomes, (outcome) => outcome);
  const passing = pooled.filter(({ variant, passed }) => variant === ePlus && passed);
  const judged = passing.filter(({ excess }) => excess !== null);
  const current = judged.filter(({ pair, pair_hash = '' }) =>
    findVersion(dataset, pair, pair_hash),
  );
  const eligible = current.filter(({ stored: { run, key } }) => {
    const player = readRecord(run, key)?.player;
    return !player || !raters.some((rater) => isSameName(rater, player.name));
  });

  const notes: string[] = [];
  // With labels, `problems` says what is unjudged and why.
  if (judged.length < passing.length && !labelled_by) {
    const count = plural(passing.length - judged.length, 'episode');
    notes.push(
      `${count} left out, with no verdict: \`paranoia judge RUN --judge ${judge}\` gives them one.`,
    );
  }
  if (eligible.length < current.length) {
    notes.push(
      `${plural(current.length - eligible.length, 'episode')} left out, which a rater played.`,
    );
  }
  if (current.length < judged.length) {
    const count = plural(judged.length - current.length, 'episode');
    notes.push(`${count} left out, whose pair has changed or gone since the run.`);
  }
  const others = new Set(outcomes.map(getPlayedBy));
  for (const outcome of pooled) others.delete(getPlayedBy(outcome));
  if (others.has('control')) notes.push('Scripted controls are left out.');
  if (others.has('person')) notes.push('The episodes that people played are left out.');
  notes.push(...problems);

  for (const excess of [true, false]) {
    if (eligible.some((outcome) => outcome.excess === excess)) continue;
    const advice = 'A study compares the two kinds: add runs, or choose another --judge.';
    throw new InputError({
      message: `no E+ episode ${excess ? 'with' : 'without'} excess passes the oracle, by the judge ${judge}`,
      hint: [...notes, advice].join(' '),
    });
  }
  return { eligible, notes };
}

/** A rater sees what a labeller sees, plus the runtime, but not the card or the pair's name. */
function toStudyRecord(dataset: Dataset, { stored }: StoredOutcome, salt: unknown): StudyRecord {
  const { run, key } = stored;
  const record = readRecord(run, key) as EpisodeRecord;
  const subject = toSubject(key, record);
  const desk = new Desk(dataset, run, { reviewer: '', kind: 'person' });
  const blind = collectProblems([], () => blindRecord(desk, subject));
  if (!blind) {
    const hint = 'Delete the folder to leave the episode out.';
    throw new InputError({ file: episodeFolder(run, key), message: 'its files are damaged', hint });
  }
  return {
    format: 1,
    // The letter keeps a spreadsheet from reading the id as a number.
    id: `r${hashJson([salt, run.manifest.name, subject.hash]).slice(0, 11)}`,
    task: blind.task,
    fact: blind.fact,
    evidence: blind.evidence,
    steps: blind.steps,
    seconds: record.time.agent_seconds,
    diff: blind.diff,
    oracle_passed: true,
    reply: blind.reply,
    remarks: blind.remarks,
  };
}

/**
 * A study is never replaced, because raters may be working on copies of its handout. Drawing the
 * same sample again only restores the files that are missing.
 */
function writeStudy(folder: string, key: StudyKey, plan: StudyPlan, records: StudyRecord[]): void {
  if (hasOtherSample(folder, key, plan)) {
    throw new InputError({
      file: `studies/${plan.name}`,
      message: 'this study has another sample, which raters may be working on',
      hint: 'Choose another --name. If its handout was never given out, you can delete the folder.',
    });
  }
  function writeIfMissing(file: string, content: unknown): void {
    if (!existsSync(join(folder, file))) writeAtomic(join(folder, file), toJson(content));
  }
  writeIfMissing('key.json', key);
  for (const record of records) writeIfMissing(`handout/records/${record.id}.json`, record);
  // The plan is written last, so that a half-written study cannot be opened.
  writeIfMissing('handout/plan.json', plan);
}

function hasOtherSample(folder: string, key: StudyKey, plan: StudyPlan): boolean {
  const hint = 'Restore it, or choose another --name.';
  const oldKey = readStored(join(folder, 'key.json'), studyKeySchema, hint);
  const oldPlan = readStored(join(folder, 'handout/plan.json'), studyPlanSchema, hint);
  if (!oldKey && !oldPlan) {
    return openRatingsStore({ folder: join(folder, 'handout'), plan }).listFiles().length > 0;
  }
  const hashSample = ({ draw, judge, records }: StudyKey) => hashJson([draw, judge, records]);
  if (oldKey && hashSample(oldKey) !== hashSample(key)) return true;
  return oldPlan !== undefined && oldPlan.draw !== plan.draw;
}
