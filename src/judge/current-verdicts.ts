import type { Dataset } from '../dataset/dataset.js';
import { refuseNewerFile } from '../dataset/newer-format.js';
import { plannedEpisodes, readVerdict, verdictPath, type Run } from '../dataset/runs.js';
import type { PairHashes } from '../dataset/schemas/record.js';
import { withLaterLimits } from '../dataset/schemas/run.js';
import type { Verdict } from '../dataset/schemas/verdict.js';
import { judgesOf } from '../episodes/archive.js';
import { readRunEpisodes, shortId, type Addend, type RunEpisode } from '../episodes/pooling.js';
import { cardHashFor, isCurrentVerdict, type Staleness } from '../episodes/versions.js';
import { collectProblems, SeveralJudgesError, type Problem } from '../platform/errors.js';

/** The judges that have given a verdict in any of these runs. No verdict is opened. */
export const judgesIn = (runs: Run[]): string[] => [
  ...new Set(
    runs.flatMap((run) => plannedEpisodes(run.manifest).flatMap((key) => judgesOf(run, key))),
  ),
];

/** Whose verdicts count when no judge is named: the one model judge's, or else those of `rules`. */
export function defaultJudge(judges: string[]): string {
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
  shortId([hashes.oracle, hashes.sensors, cardHashFor(judge, hashes)]);

/** Adds a judge's verdict to an episode. A damaged verdict is added to `problems`. */
export function withVerdict(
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
  readRunEpisodes(runs, dataset, problems).map((episode) => withVerdict(episode, judge, problems));

export function toAddend({ run: { manifest }, key, identity }: RunEpisode): Addend {
  const { scripted, settings } = manifest.agents.find(({ name }) => name === key.agent) ?? {};
  return {
    ...key,
    ...identity,
    source: manifest.name,
    scripted,
    settings: settings && withLaterLimits(settings),
  };
}
