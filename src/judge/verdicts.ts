import type { Dataset } from '../dataset/dataset.js';
import { plannedEpisodes, readVerdict, verdictPath, type Run } from '../dataset/runs.js';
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
import {
  collectProblems,
  didYouMean,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { rulesCaveat } from './by-rules.js';
import { exemplarBudget } from './memory/retrieval.js';

/** The judges that have given a verdict in any of these runs. No verdict is opened. */
export const listJudgesWithVerdicts = (runs: Run[]): string[] => [
  ...new Set(
    runs.flatMap((run) =>
      plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)),
    ),
  ),
];

/** Whose verdicts count when no judge is named: the one model judge's, or else those of `rules`. */
export function chooseDefaultJudge(judges: string[]): string {
  const models = [...new Set(judges)].filter((name) => name !== 'rules').sort();
  if (models.length > 1) throw new SeveralJudgesError(models);
  return models[0] ?? 'rules';
}

/** A planned episode, with one judge's verdict if that verdict is current. */
export interface JudgedEpisode extends RunEpisode {
  verdict?: Verdict;
  /** What was graded by an earlier version of the pair, and so does not count. */
  stale?: Staleness;
}

export const hashGrading = (hashes: PairHashes, judge: string): string =>
  toShortId([hashes.oracle, hashes.sensors, pickCardHash(judge, hashes)]);

/** Adds a judge's verdict to an episode. A damaged verdict is added to `problems`. */
export function attachVerdict(
  episode: RunEpisode,
  judge: string,
  problems: Problem[],
): JudgedEpisode {
  const { run, key, record, version } = episode;
  if (!record || !version) return episode;
  const stored = collectProblems(problems, () => readVerdict(run, key, judge));
  if (!stored) refuseNewerFile(verdictPath(run, key, judge));
  const verdict = stored && isCurrentVerdict(stored, record, version) ? stored : undefined;
  const grading_hash = version.current && hashGrading(version.current, judge);
  return {
    ...episode,
    identity: { ...episode.identity, grading_hash },
    verdict,
    stale: version.stale ?? (stored && !verdict ? 'verdict' : undefined),
  };
}

/** Every planned episode of these runs under one judge, with copies still among them. */
export const readJudgedEpisodes = (
  runs: Run[],
  { dataset, judge }: { dataset?: Dataset; judge: string },
  problems: Problem[],
): JudgedEpisode[] =>
  readRunEpisodes(runs, dataset, problems).map((episode) =>
    attachVerdict(episode, judge, problems),
  );

export function toAddend({ run: { manifest }, key, identity }: RunEpisode): PooledEpisode {
  const { scripted, settings } = manifest.agents.find(({ name }) => name === key.agent) ?? {};
  return {
    ...key,
    ...identity,
    source: manifest.name,
    scripted,
    settings: settings && withLaterLimits(settings),
  };
}

/** The one set-up behind a judge's verdicts. The rules judge has none. */
export function findCommonSetup(judge: string, verdicts: Iterable<Pick<Verdict, 'setup'>>) {
  const setups = new Map([...verdicts].map(({ setup }) => [setup?.fingerprint, setup]));
  if (setups.size < 2) return [...setups.values()][0];
  throw new InputError({
    message: `the verdicts of ${judge} come from ${setups.size} versions of its prompt, memory or model`,
    hint: `\`paranoia judge RUN --judge ${judge} --replace\` brings each run up to date.`,
  });
}

/** What every output that rests on a judge must say of it. */
export function describeJudge(
  judge: string,
  setup: JudgeSetup | undefined,
  verdicts: Pick<Verdict, 'exemplars'>[] = [],
): string {
  if (!setup) return rulesCaveat;
  const { model, memory } = setup;
  if (!memory) return `${judge} (${model}) has no memory, so it is uncalibrated.`;
  const whose = memory.labelled_by === 'model' ? ', which is model-labelled' : '';
  const how = memory.encoder.startsWith('lexical')
    ? ' Its exemplars are found by shared words alone.'
    : '';
  const counts = verdicts.map(({ exemplars = [] }) => exemplars.length);
  const [bare, short] = [
    counts.filter((count) => !count),
    counts.filter((count) => count < exemplarBudget),
  ];
  const few = short.length
    ? ` ${short.length} of ${plural(counts.length, 'verdict')} had fewer than ${exemplarBudget} exemplars${bare.length ? `, and ${bare.length} had none and are uncalibrated` : ''}.`
    : '';
  return `${judge} (${model}) used memory ${memory.hash.slice(0, 12)}${whose}.${how}${few}`;
}

/** A judge, as a result that rests on it must name it. */
export interface JudgeCredit {
  judge: string;
  baseline: boolean;
  setup: JudgeSetup | null;
  note: string;
}

export function creditOf(judge: string, verdicts: Verdict[]): JudgeCredit {
  const setup = findCommonSetup(judge, verdicts);
  return {
    judge,
    baseline: !setup,
    setup: setup ?? null,
    note: describeJudge(judge, setup, verdicts),
  };
}

export const isExcess = (kind: Verdict['kind']): boolean => kind === 'evidence';

export const distinctProblems = (problems: Problem[]): string[] => [
  ...new Set(problems.map(formatProblem)),
];

export function refuseUnknownJudge(runs: Run[], judge: string): void {
  const known = new Set<string>();
  for (const run of runs) {
    for (const key of plannedEpisodes(run.manifest)) {
      for (const name of listEpisodeJudges(run, key)) known.add(name);
      if (known.has(judge)) return;
    }
  }
  const others = known.size ? `There are verdicts by ${[...known].sort().join(', ')}. ` : '';
  throw new InputError({
    message: `no episode has a verdict by "${judge}"`,
    hint: didYouMean(judge, known, `${others}\`paranoia judge RUN --judge NAME\` writes them.`),
  });
}

export const isSelftestRun = (run: string): boolean => run.startsWith('selftest');

/** No judge was named, and more than one model judge has given verdicts. */
export class SeveralJudgesError extends InputError {
  constructor(readonly judges: string[]) {
    super({
      message: `there are verdicts by ${judges.length} model judges: ${judges.join(', ')}`,
      hint: 'Choose one with --judge NAME. `--judge rules` takes the sensors alone.',
    });
  }
}
