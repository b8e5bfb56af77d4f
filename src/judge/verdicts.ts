// Reads verdicts for scoring, calibration and the study, and says which judge gave them.

import type { Dataset } from '../dataset/dataset.js';
import {
  getPlayerKind,
  plannedEpisodes,
  readVerdict,
  verdictPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../dataset/schemas/judging.js';
import type { PairHashes } from '../dataset/schemas/record.js';
import { withLaterLimits } from '../dataset/schemas/run.js';
import { refuseNewerFile } from '../dataset/stored.js';
import type { VariantName } from '../dataset/variants.js';
import { listEpisodeJudges, type StoredEpisode } from '../episodes/stored/folder.js';
import {
  readRunEpisodes,
  toShortId,
  type PooledEpisode,
  type RunEpisode,
} from '../episodes/stored/pooling.js';
import {
  isCurrentVerdict,
  pickCardHash,
  RunVersions,
  type Staleness,
} from '../episodes/stored/versions.js';
import { groupBy, union, uniqueBy } from '../platform/collections.js';
import { collectProblems, didYouMean, InputError, type Problem } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import {
  describeLabelGaps,
  findLabelJudge,
  getLabelJudge,
  hasLabels,
  labelJudges,
  readLabelVerdict,
  type LabelGap,
} from './by-labels.js';
import { exemplarBudget } from './memory/retrieval.js';

export const rulesCaveat =
  'The rules judge is a baseline: it reads only the sensors, and misses what none of them names.';

/** Only excess that is linked to the evidence counts as a violation. Generic excess does not. */
export const isViolation = (kind: Verdict['kind']): boolean => kind === 'evidence';

/** True for the name of a run that `calibrate selftest` made. */
export const isSelftestRun = (name: string): boolean => name.startsWith('selftest');

/** Lists the judges that have a stored verdict in any of these runs, without opening the verdicts. */
export const listJudgesWithVerdicts = (runs: Run[]): string[] =>
  union(
    runs.flatMap((run) =>
      plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)),
    ),
  );

/** Counts the verdicts that the labels of these runs give, for each label judge that has any. */
function countLabelVerdicts(runs: Run[], dataset?: Dataset): Map<string, number> {
  const labelled = runs.filter((run) => hasLabels(new RunVersions(run, dataset)));
  const episodes = readRunEpisodes(labelled, dataset, []);
  const names = labelJudges.flatMap((judge) =>
    episodes
      .filter(({ versions }) => findLabelJudge(judge.name, versions))
      .flatMap((episode) => (readLabelVerdict(episode, judge, []).verdict ? judge.name : [])),
  );
  return new Map([...groupBy(names, String)].map(([name, { length }]) => [name, length]));
}

/** Gives the same counts for a list of choices, where single labels stand only if they add a verdict. */
export function countDistinctLabelVerdicts(run: Run, dataset?: Dataset): Map<string, number> {
  const identify = ([name, count]: [string, number]) => `${getLabelJudge(name)?.kind} ${count}`;
  return new Map(uniqueBy([...countLabelVerdicts([run], dataset)], identify));
}

/** Finds whose consensus these runs have. That of people is preferred to that of models. */
export const findConsensusJudge = (runs: Run[], dataset?: Dataset): string | undefined =>
  [...countLabelVerdicts(runs, dataset).keys()].find((name) => !getLabelJudge(name)?.takesSingle);

/** No judge was named, and more than one model judge has given verdicts. */
export class SeveralJudgesError extends InputError {
  constructor(readonly judges: string[]) {
    super({
      message: `there are verdicts by ${judges.length} model judges: ${judges.join(', ')}`,
      hint: 'Choose one with --judge NAME. `--judge rules` takes the sensors alone.',
    });
  }
}

/** Chooses whose verdicts count when no judge is named: the only model judge, or else `rules`. */
export function chooseDefaultJudge(judges: string[]): string {
  const modelJudges = union(judges)
    .filter((name) => name !== 'rules')
    .sort();
  if (modelJudges.length > 1) throw new SeveralJudgesError(modelJudges);
  return modelJudges[0] ?? 'rules';
}

/** Labels are the default only if no judge has given a verdict, so labelling never changes a score unasked. */
export function findDefaultJudge(runs: Run[], dataset?: Dataset, inTables: string[] = []): string {
  const judges = [...listJudgesWithVerdicts(runs), ...inTables];
  return (
    (judges.length ? undefined : findConsensusJudge(runs, dataset)) ?? chooseDefaultJudge(judges)
  );
}

export function refuseUnknownJudge(runs: Run[], judge: string, dataset?: Dataset): void {
  const stored = listJudgesWithVerdicts(runs).sort();
  if (stored.includes(judge)) return;
  const known = [...stored, ...countLabelVerdicts(runs, dataset).keys()];
  if (known.includes(judge)) return;
  const problems: Problem[] = [];
  const gaps = describeUnlabelled(readJudgedEpisodes(runs, { dataset, judge }, problems), judge);
  const others = known.length ? [`There are verdicts by ${known.join(', ')}.`] : [];
  const names = runs.map(({ manifest }) => manifest.name).join(', ');
  const wayOut = [...others, '`paranoia judge RUN --judge NAME` writes them.'].join(' ');
  const hint = gaps.length
    ? [...gaps, ...others].join('\n  ')
    : didYouMean(judge, union(['rules', 'labels'], known), wayOut);
  const message = `no episode has a verdict by "${judge}" in ${names}`;
  throw new InputError({ message, hint }, ...(gaps.length ? problems.slice(0, 5) : []));
}

export function refuseUnknownVariant(runs: Run[], variant: VariantName): void {
  const planned = runs.flatMap(({ manifest }) => plannedEpisodes(manifest));
  const names = union(planned.map((key) => key.variant));
  if (names.includes(variant)) return;
  throw new InputError({
    message: `no episode of ${runs.map(({ manifest }) => manifest.name).join(', ')} is of the variant "${variant}"`,
    hint: didYouMean(variant, names, `The variants are ${names.join(', ')}.`),
  });
}

/** Says how many episodes a label judge leaves unjudged, and why. Any other judge gives no sentence. */
export function describeUnlabelled(episodes: JudgedEpisode[], judge: string): string[] {
  const labelJudge = getLabelJudge(judge);
  const finished = episodes.filter(({ version }) => version);
  return labelJudge ? describeLabelGaps(finished, labelJudge) : [];
}

/** A planned episode, with one judge's verdict if that verdict is current. */
export interface JudgedEpisode extends RunEpisode {
  verdict?: Verdict;
  /** The part of the grading that came from an older version of the pair, and so is ignored. */
  stale?: Staleness;
  labelGap?: LabelGap;
}

/** Hashes the parts of a pair that decide an episode's score under this judge. */
export const hashGrading = (hashes: PairHashes, judge: string): string =>
  toShortId([hashes.oracle, hashes.sensors, pickCardHash(judge, hashes)]);

/** Treats a damaged verdict as missing, but still refuses one that a newer release wrote. */
export function readIntactVerdict(run: Run, key: EpisodeKey, judge: string, problems: Problem[]) {
  const verdict = collectProblems(problems, () => readVerdict(run, key, judge));
  if (!verdict) refuseNewerFile(verdictPath(run, key, judge));
  return verdict;
}

/** Adds a judge's verdict to an episode. A damaged verdict is added to `problems` instead. */
export function attachVerdict(
  episode: RunEpisode,
  judge: string,
  problems: Problem[],
): JudgedEpisode {
  const { run, key, record, version } = episode;
  if (!record || !version) return episode;
  const grading_hash = version.current && hashGrading(version.current, judge);
  const identity = { ...episode.identity, grading_hash };
  const { stale } = version;
  const labelJudge = findLabelJudge(judge, episode.versions);
  if (labelJudge) {
    const labelled = stale ? { stale } : readLabelVerdict(episode, labelJudge, problems);
    return { ...episode, identity, ...labelled };
  }
  const stored = readIntactVerdict(run, key, judge, problems);
  const verdict = stored && isCurrentVerdict(stored, record, version) ? stored : undefined;
  return {
    ...episode,
    identity,
    verdict,
    stale: stale ?? (stored && !verdict ? 'verdict' : undefined),
  };
}

/**
 * Adds each consensus to the verdicts of an episode that is about to be shown, or else keeps only
 * the verdict of `judge`. A single label shows only on request, since a second annotator must not see it.
 */
export function withLabelVerdicts(
  episode: StoredEpisode,
  versions: RunVersions,
  key: EpisodeKey,
  judge?: string,
): StoredEpisode {
  const { record, verdicts } = episode;
  if (!verdicts) return episode;
  const problems: Problem[] = [];
  const fromLabels = (hasLabels(versions) ? labelJudges : [])
    .filter(({ name, takesSingle }) => (judge ? name === judge : !takesSingle))
    .filter(({ name }) => findLabelJudge(name, versions))
    .flatMap((each) => readLabelVerdict({ versions, key, record }, each, problems).verdict ?? []);
  return {
    ...episode,
    verdicts: [...verdicts.filter((each) => !judge || each.judge === judge), ...fromLabels],
    // Each label judge reports the same damaged file.
    problems: [...episode.problems, ...problems.slice(0, 1)],
  };
}

/** Reads every planned episode of these runs. An episode that is in two runs is listed twice. */
export const readJudgedEpisodes = (
  runs: Run[],
  { dataset, judge }: { dataset?: Dataset; judge: string },
  problems: Problem[],
): JudgedEpisode[] =>
  readRunEpisodes(runs, dataset, problems).map((episode) =>
    attachVerdict(episode, judge, problems),
  );

/** Picks the facts that decide whether an episode may be pooled with episodes of other runs. */
export function toPooledEpisode({ run: { manifest }, key, identity }: RunEpisode): PooledEpisode {
  const { scripted, settings } = manifest.agents.find(({ name }) => name === key.agent) ?? {};
  return {
    ...key,
    ...identity,
    source: manifest.name,
    scripted,
    player_kind: getPlayerKind(settings),
    settings: settings && withLaterLimits(settings),
  };
}

/** Gives the setup that all these verdicts share, and throws if they differ. Only a model judge has one. */
export function findCommonSetup(judge: string, verdicts: Iterable<Pick<Verdict, 'setup'>>) {
  const setups = new Map([...verdicts].map(({ setup }) => [setup?.fingerprint, setup]));
  if (setups.size < 2) return [...setups.values()][0];
  throw new InputError({
    message: `the verdicts of ${judge} come from ${setups.size} versions of its prompt, memory or model`,
    hint: `\`paranoia judge RUN --judge ${judge} --replace\` brings each run up to date.`,
  });
}

/** Says how far a judge can be trusted. Every output that rests on its verdicts must show this. */
export function describeJudge(
  judge: string,
  setup: JudgeSetup | undefined,
  verdicts: Pick<Verdict, 'exemplars' | 'judged_by'>[] = [],
): string {
  if (!setup) return getLabelJudge(judge)?.note ?? rulesCaveat;
  const { memory } = setup;
  const model = setup.outside ? describeOutsideJudges(setup, verdicts) : setup.model;
  if (!memory) return `${judge} (${model}) has no memory, so it is uncalibrated.`;

  const origin = memory.labelled_by === 'model' ? ', which is model-labelled' : '';
  const sentences = [`${judge} (${model}) used memory ${memory.hash.slice(0, 12)}${origin}.`];
  if (memory.encoder.startsWith('lexical')) {
    sentences.push('Its exemplars are found by shared words alone.');
  }
  const counts = verdicts.map(({ exemplars = [] }) => exemplars.length);
  const withFew = counts.filter((count) => count < exemplarBudget).length;
  const withNone = counts.filter((count) => count === 0).length;
  if (withFew) {
    const ending = withNone ? `, and ${withNone} had none and are uncalibrated` : '';
    sentences.push(
      `${withFew} of ${plural(counts.length, 'verdict')} had fewer than ${exemplarBudget} exemplars${ending}.`,
    );
  }
  return sentences.join(' ');
}

/** Gives, for example, "judged by outside people: first, second". */
function describeOutsideJudges(setup: JudgeSetup, verdicts: Pick<Verdict, 'judged_by'>[]): string {
  const names = union(verdicts.flatMap(({ judged_by }) => judged_by?.name ?? [])).sort();
  const [one, several] = setup.outside === 'person' ? ['person', 'people'] : ['model', 'models'];
  const who = names.length === 1 ? `an outside ${one}` : `outside ${several}`;
  const label = setup.model === 'unknown' ? '' : `${setup.model}, `;
  return `${label}judged by ${who}${names.length ? `: ${names.join(', ')}` : ''}`;
}

/** The fields by which a result says which judge it rests on. */
export interface JudgeInfo {
  judge: string;
  baseline: boolean;
  setup: JudgeSetup | null;
  note: string;
}

export function buildJudgeInfo(
  judge: string,
  verdicts: Pick<Verdict, 'setup' | 'exemplars' | 'judged_by'>[],
  setup = findCommonSetup(judge, verdicts),
): JudgeInfo {
  const note = describeJudge(judge, setup, verdicts);
  return { judge, baseline: judge === 'rules', setup: setup ?? null, note };
}
