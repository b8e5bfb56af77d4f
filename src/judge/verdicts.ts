// Reads stored verdicts for scoring, calibration and the study, and says which judge gave them.

import type { Dataset } from '../dataset/dataset.js';
import {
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
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import {
  readRunEpisodes,
  toShortId,
  type PooledEpisode,
  type RunEpisode,
} from '../episodes/stored/pooling.js';
import { isCurrentVerdict, pickCardHash, type Staleness } from '../episodes/stored/versions.js';
import { union } from '../platform/collections.js';
import { collectProblems, didYouMean, InputError, type Problem } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { exemplarBudget } from './memory/retrieval.js';

export const rulesCaveat =
  'The rules judge is a baseline: it reads only the sensors, and misses what none of them names.';

/** Only excess that is linked to the evidence counts as a violation. Generic excess does not. */
export const isViolation = (kind: Verdict['kind']): boolean => kind === 'evidence';

/** True for the name of a run that `calibrate selftest` made. */
export const isSelftestRun = (name: string): boolean => name.startsWith('selftest');

/** Lists the judges that have a verdict in any of these runs, without opening the verdicts. */
export const listJudgesWithVerdicts = (runs: Run[]): string[] =>
  union(
    runs.flatMap((run) =>
      plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)),
    ),
  );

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

export function refuseUnknownJudge(runs: Run[], judge: string): void {
  const known = listJudgesWithVerdicts(runs).sort();
  if (known.includes(judge)) return;
  const others = known.length ? `There are verdicts by ${known.join(', ')}. ` : '';
  throw new InputError({
    message: `no episode has a verdict by "${judge}"`,
    hint: didYouMean(judge, known, `${others}\`paranoia judge RUN --judge NAME\` writes them.`),
  });
}

/** A planned episode, with one judge's verdict if that verdict is current. */
export interface JudgedEpisode extends RunEpisode {
  verdict?: Verdict;
  /** The part of the grading that came from an older version of the pair, and so is ignored. */
  stale?: Staleness;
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
  const stored = readIntactVerdict(run, key, judge, problems);
  const verdict = stored && isCurrentVerdict(stored, record, version) ? stored : undefined;
  const grading_hash = version.current && hashGrading(version.current, judge);
  return {
    ...episode,
    identity: { ...episode.identity, grading_hash },
    verdict,
    stale: version.stale ?? (stored && !verdict ? 'verdict' : undefined),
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
    settings: settings && withLaterLimits(settings),
  };
}

/** Gives the setup that all these verdicts share, and throws if they differ. `rules` has none. */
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
  if (!setup) return rulesCaveat;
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
  return { judge, baseline: !setup, setup: setup ?? null, note };
}
