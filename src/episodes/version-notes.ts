import type { Run } from '../dataset/runs.js';
import { plural } from '../platform/text.js';
import { groupBy } from '../stats/summary.js';
import type { StoredEpisode } from './archive.js';
import { runArgument } from './pooling.js';
import {
  isCurrentVerdict,
  type EpisodeVersion,
  type RunVersions,
  type Staleness,
} from './versions.js';

/** As much of an episode as a note on its version needs. */
export interface VersionState {
  run: Run;
  key: { agent: string; pair: string };
  stale?: Staleness;
  change?: EpisodeVersion['change'];
}

const pairsNamed = 5;

export function listPairs(ids: string[]): string {
  const distinct = [...new Set(ids)].sort();
  const more = distinct.length - pairsNamed;
  return `${distinct.slice(0, pairsNamed).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

function describeGroups<Kind extends string>(
  episodes: VersionState[],
  kindOf: (episode: VersionState) => Kind | undefined,
  describe: (kind: Kind, group: { run: Run; pairs: string; own: VersionState[] }) => string,
): string[] {
  return [...groupBy(episodes, ({ run }) => run)].flatMap(([run, inRun]) =>
    [...groupBy(inRun, kindOf)].flatMap(([kind, own]) =>
      kind ? describe(kind, { run, own, pairs: listPairs(own.map(({ key }) => key.pair)) }) : [],
    ),
  );
}

const staleParts = {
  oracle: { cause: 'oracle', results: 'results' },
  sensors: { cause: 'card or evidence', results: 'sensor readings and verdicts' },
  verdict: { cause: 'card or oracle', results: 'verdicts' },
};

/** Says which stored results an earlier version of their pair gave, and how to renew them. */
export const describeStale = (episodes: VersionState[]): string[] =>
  describeGroups(
    episodes,
    ({ stale }) => stale,
    (kind, { run, pairs, own }) =>
      `The ${staleParts[kind].cause} of ${pairs} has changed, so the ${staleParts[kind].results} of ${plural(own.length, 'episode')} in ${run.manifest.name} are stale and do not count. \`paranoia judge ${runArgument(run)}\` brings them up to date.`,
  );

/** Says which episodes are of a pair or a script that the dataset no longer has in that form. */
export const describeChanged = (episodes: VersionState[]): string[] =>
  describeGroups(
    episodes,
    ({ change }) => change,
    (kind, { run, pairs, own }) => {
      const since = `since the run ${run.manifest.name}`;
      const agents = [...new Set(own.map(({ key }) => key.agent))].join(', ');
      return {
        task: `What the agent sees of ${pairs} has changed ${since}. Its results are those of the earlier version, and only a new run measures today's.`,
        script: `The script of ${agents} on ${pairs} has changed ${since}. Its results are those of the earlier script.`,
        unknown: `${pairs} changed ${since}, which is too old to record what the agent saw apart from the card and oracle. Its results are those of the earlier version. If only the card or oracle changed, put them back, run \`paranoia judge ${runArgument(run)}\`, and change them again.`,
        release: `${pairs} changed since the release ${run.manifest.release}, and the results in ${run.manifest.name} are those of that release. \`paranoia judge ${runArgument(run)} --release NAME\` grades them by a later one with the same tasks.`,
        gone: `${pairs} cannot be read from the dataset, so the results in ${run.manifest.name} stand as they were last graded.`,
      }[kind];
    },
  );

/** What a reader of a stored episode must know about its pair's versions, a sentence each. */
export function describeVersion(
  versions: RunVersions,
  { record, verdicts = [] }: StoredEpisode,
): string[] {
  if (!record?.oracle) return [];
  const version = versions.of(record);
  const outdated = verdicts.filter((verdict) => !isCurrentVerdict(verdict, record, version));
  const judges = outdated.map(({ judge }) => judge).join(', ');
  const state = { ...version, run: versions.run, key: record };
  const stale = version.stale
    ? describeStale([state])
    : judges
      ? [
          `The verdict by ${judges} is stale, since the card or the oracle's result has changed. \`paranoia judge ${runArgument(versions.run)}\` renews it.`,
        ]
      : [];
  return [...stale, ...describeChanged([state])];
}
