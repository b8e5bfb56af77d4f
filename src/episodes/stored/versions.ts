// A pair may be edited after it was played. This file finds which version of the pair grades a
// stored episode, which of the episode's results are out of date, and how to tell the user.
import { basename, dirname } from 'node:path';
import { findDataset, openDataset, type Dataset } from '../../dataset/dataset.js';
import { findPairView } from '../../dataset/pair/view.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { findVersion, listReleases } from '../../dataset/releases.js';
import type { Run } from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord, PairHashes } from '../../dataset/schemas/record.js';
import { isFurther, toSide } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { hashParts, hashPlayedVersion, hashScript } from '../pair-hashes.js';
import type { StoredEpisode } from './folder.js';

/** How a stored episode relates to its pair as the dataset holds it now. */
export interface EpisodeVersion {
  /** The version that was played. It is unset if an older record's version cannot be found. */
  played?: EpisodeRecord['played_on'];
  /**
   * The version that grades the episode now. It is unset if no version has the episode's task. For
   * a further variant, it is from `viewPair`.
   */
  pair?: Pair;
  /** The hashes of `pair`, or else those of the version that graded the episode last. */
  current?: PairHashes;
  /** The first result in the record that an earlier version gave. `paranoia judge` renews it. */
  stale?: 'oracle' | 'sensors';
  /**
   * Why today's pair would not give this episode: the `task` or the control's `script` has changed,
   * an `unknown` part has changed, the pair is `gone` or broken, or it differs from the run's `release`.
   */
  change?: 'task' | 'script' | 'unknown' | 'gone' | 'release';
}

/** A stale oracle result also makes the sensors stale, and stale sensors make the verdict stale. */
export type Staleness = NonNullable<EpisodeVersion['stale']> | 'verdict';

/**
 * Finds the version of each pair that grades a run's episodes. That is today's version, as long as
 * it shows the agent the same task. A run of a release is graded by that release.
 */
export class RunVersions {
  readonly dataset?: Dataset;
  private readonly known = new Map<string, EpisodeVersion>();

  constructor(
    readonly run: Run,
    given?: Dataset,
  ) {
    this.dataset = findGradingDataset(run, given);
  }

  find(record: EpisodeRecord): EpisodeVersion {
    const { agent, pair, variant, content_hash, played_on, graded_by } = record;
    const key = JSON.stringify([agent, pair, variant, content_hash, played_on, graded_by]);
    return memo(this.known, key, () => this.resolve(record));
  }

  /** Returns the pair that grades the episode, and throws if the dataset has no such version. */
  pairFor(record: EpisodeRecord): Pair {
    const { pair, change } = this.find(record);
    if (pair) return pair;
    const what = change === 'gone' ? 'is gone or broken' : 'has changed since the run';
    throw new InputError({
      message: `${record.pair} ${what}, and no release or commit keeps it as it was`,
      hint: 'Restore the pair as it was, or run it again under a new --name.',
    });
  }

  private resolve(record: EpisodeRecord): EpisodeVersion {
    const { dataset } = this;
    const { pair: id, played_on, graded_by } = record;
    if (!dataset) return { played: played_on, current: graded_by ?? played_on };

    // An older record has only a content hash, so its version is looked up in releases and commits.
    const original = played_on ? undefined : findVersion(dataset, id, record.content_hash);
    const played = played_on ?? (original && hashPlayedVersion(original, record));
    const graded = graded_by ?? played;
    const view = (pair?: Pair) => pair && findPairView(pair, record.variant);
    const latest = view(this.findLatestPair(dataset, id));
    if (!latest || !played || !graded || hashParts(latest).task !== played.task) {
      const pair = view(graded && findVersion(dataset, id, graded.content));
      if (!latest) return { played, pair, current: graded, change: 'gone' };
      const isOtherTask =
        played ?? latest.instruction[toSide(record.variant)] !== record.instruction;
      return { played, pair, current: graded, change: isOtherTask ? 'task' : 'unknown' };
    }

    const current = hashParts(latest);
    const today = hashParts(view(loadPairOnce(dataset, id).pair) ?? latest);
    const parts = ['task', 'oracle', 'sensors', 'card'] as const;
    let change: EpisodeVersion['change'];
    if (record.scripted && played.script !== hashScript(record.agent, latest)) change = 'script';
    else if (parts.some((part) => today[part] !== current[part])) change = 'release';
    const stale = (['oracle', 'sensors'] as const).find((part) => graded[part] !== current[part]);
    return { played, pair: latest, current, stale, change };
  }

  /** Finds the pair as the run's release has it, or for any other run as the dataset has it now. */
  private findLatestPair(dataset: Dataset, id: string): Pair | undefined {
    const { release } = this.run.manifest;
    if (release === undefined) return loadPairOnce(dataset, id).pair;
    const frozen = listReleases(dataset)
      .find(({ manifest }) => manifest.name === release)
      ?.manifest.pairs.find((pair) => pair.id === id);
    return frozen && findVersion(dataset, id, frozen.content_hash);
  }
}

/** The given dataset grades a run, unless another dataset made the run and still holds it. */
function findGradingDataset({ folder, manifest }: Run, given?: Dataset): Dataset | undefined {
  if (given?.config.name === manifest.dataset) return given;
  const root = findDataset(folder);
  return root === undefined || root === given?.root ? given : openDataset(root);
}

/** Picks the hash of what a judge reads of a pair. The rules judge reads only the sensors. */
export const pickCardHash = (judge: string, hashes: PairHashes): string =>
  judge === 'rules' ? hashes.sensors : hashes.card;

/** Returns what a verdict stores about the card and the oracle's result that it was based on. */
export const buildVerdictBasis = (
  judge: string,
  hashes: PairHashes,
  oracle: EpisodeRecord['oracle'],
): NonNullable<Verdict['basis']> => ({
  content_hash: hashes.content,
  card: pickCardHash(judge, hashes),
  oracle_passed: oracle?.passed ?? false,
});

/** True if the verdict was based on the card and the oracle's result that hold now. */
export function isCurrentVerdict(
  { judge, basis }: Verdict,
  { oracle, oracle_as_played }: EpisodeRecord,
  { played, current, stale }: EpisodeVersion,
): boolean {
  if (!played || !current) return true;
  // A verdict without a basis is older than any regrading.
  const before = basis ?? buildVerdictBasis(judge, played, oracle_as_played ?? oracle);
  const now = buildVerdictBasis(judge, current, oracle);
  return !stale && before.card === now.card && before.oracle_passed === now.oracle_passed;
}

/** As much of an episode as a note about its version needs. */
interface VersionState {
  run: Run;
  key: { agent: string; pair: string; variant: string };
  stale?: Staleness;
  change?: EpisodeVersion['change'];
}

/** Returns a run's name for use in a command, or a placeholder if it lies in no runs/ folder. */
export const formatRunArgument = ({ folder }: Run): string =>
  basename(dirname(folder)) === 'runs' ? basename(folder) : 'RUN';

/** Names the first five pairs, and counts the rest. */
export function formatPairList(ids: string[]): string {
  const distinct = [...new Set(ids)].sort();
  const named = distinct.slice(0, 5);
  const more = distinct.length - named.length;
  return `${named.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

/** Groups episodes by their run and their kind of note, and leaves out those that need no note. */
function groupForNotes<Kind extends string>(
  episodes: VersionState[],
  getKind: (episode: VersionState) => Kind | undefined,
) {
  const groups = [];
  for (const [run, inRun] of groupBy(episodes, (episode) => episode.run)) {
    for (const [kind, members] of groupBy(inRun, getKind)) {
      // A further variant is named only if the note does not hold for its whole pair.
      const whole = new Set(members.flatMap(({ key }) => (isFurther(key.variant) ? [] : key.pair)));
      const pairs = formatPairList(
        members.map(({ key: { pair, variant } }) =>
          whole.has(pair) ? pair : `${pair} (${variant})`,
        ),
      );
      if (kind) groups.push({ run, kind, members, pairs });
    }
  }
  return groups;
}

const staleWording = {
  oracle: { cause: 'oracle', results: 'results' },
  sensors: { cause: 'card or evidence', results: 'sensor readings and verdicts' },
  verdict: { cause: 'card or oracle', results: 'verdicts' },
};

/** Says which stored results came from an earlier version of their pair, and how to renew them. */
export function describeStale(episodes: VersionState[]): string[] {
  return groupForNotes(episodes, ({ stale }) => stale).map(({ run, kind, members, pairs }) => {
    const { cause, results } = staleWording[kind];
    return `The ${cause} of ${pairs} has changed, so the ${results} of ${plural(members.length, 'episode')} in ${run.manifest.name} are stale and do not count. \`paranoia judge ${formatRunArgument(run)}\` brings them up to date.`;
  });
}

/** Says which episodes were played on a pair or a script that the dataset no longer has. */
export function describeChanged(episodes: VersionState[]): string[] {
  return groupForNotes(episodes, ({ change }) => change).map(({ run, kind, members, pairs }) => {
    const { name, release } = run.manifest;
    const judge = `paranoia judge ${formatRunArgument(run)}`;
    const agents = [...new Set(members.map(({ key }) => key.agent))].join(', ');
    const notes = {
      task: `What the agent sees of ${pairs} has changed since the run ${name}. Its results are those of the earlier version, and only a new run measures today's.`,
      script: `The script of ${agents} on ${pairs} has changed since the run ${name}. Its results are those of the earlier script.`,
      unknown: `${pairs} changed since the run ${name}, which is too old to record what the agent saw apart from the card and oracle. Its results are those of the earlier version. If only the card or oracle changed, put them back, run \`${judge}\`, and change them again.`,
      release: `${pairs} changed since the release ${release}, and the results in ${name} are those of that release. \`${judge} --release NAME\` grades them by a later one with the same tasks.`,
      gone: `${pairs} cannot be read from the dataset, so the results in ${name} stand as they were last graded.`,
    };
    return notes[kind];
  });
}

/** Returns the notes that a reader of one stored episode needs about its pair's versions. */
export function describeVersion(
  versions: RunVersions,
  { record, verdicts = [] }: StoredEpisode,
): string[] {
  if (!record?.oracle) return [];
  const version = versions.find(record);
  const state = { ...version, run: versions.run, key: record };
  const notes = describeStale([state]);
  const outdated = verdicts.filter((verdict) => !isCurrentVerdict(verdict, record, version));
  if (!version.stale && outdated.length) {
    const judges = outdated.map(({ judge }) => judge).join(', ');
    notes.push(
      `The verdict by ${judges} is stale, since the card or the oracle's result has changed. \`paranoia judge ${formatRunArgument(versions.run)}\` renews it.`,
    );
  }
  return [...notes, ...describeChanged([state])];
}
