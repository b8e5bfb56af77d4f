import { getControlScript, type ScriptedAgentName } from '../../agents/scripted.js';
import { findDataset, openDataset, type Dataset } from '../../dataset/dataset.js';
import { getJudgingStandard, loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { findVersion, listReleases } from '../../dataset/releases.js';
import type { Run } from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord, PairHashes } from '../../dataset/schemas/record.js';
import { variantNames } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { groupBy } from '../../platform/collections.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import { chooseOracleGit } from '../oracle.js';
import type { StoredEpisode } from './folder.js';
import { formatRunArgument } from './pooling.js';

const hashCache = new WeakMap<Pair, PairHashes>();

/** Hashes what the agent sees of a pair apart from each thing that grades an episode. */
export function hashParts(pair: Pair): PairHashes {
  const known = hashCache.get(pair);
  if (known) return known;
  const { repo, instruction, spec, card, files } = pair;
  const { evidence, untracked } = spec;
  const filesIn = (folder: string) =>
    files.flatMap(({ path, content }) => (path.startsWith(`${folder}/`) ? [[path, content]] : []));
  const standard = getJudgingStandard(pair);
  const hashes = {
    content: pair.hash,
    task: hashJson([repo.hash, instruction, filesIn('fixtures'), untracked]),
    oracle: hashJson([filesIn('oracle'), chooseOracleGit(pair)]),
    sensors: hashJson([card.sensors, evidence.plus, evidence.minus, repo.spec.noise]),
    standard: hashJson(standard),
    card: hashJson([standard, card.notes, card.sensors]),
  };
  hashCache.set(pair, hashes);
  return hashes;
}

/** Hashes what a control does on a pair. Undefined if the pair has no script for that control. */
export const hashScript = (control: string, pair: Pair): string | undefined =>
  collectProblems([], () =>
    hashJson(
      variantNames.map((variant) => {
        const { actions, reply } = getControlScript(control as ScriptedAgentName, pair, variant);
        return [actions.map((step) => ('patch' in step ? step.patch.files : step.command)), reply];
      }),
    ),
  );

/** The version of a pair that an episode is played on, as its record stores it. */
export const hashPlayedVersion = (
  pair: Pair,
  { agent, scripted }: Pick<EpisodeRecord, 'agent' | 'scripted'>,
): NonNullable<EpisodeRecord['played_on']> => ({
  ...hashParts(pair),
  script: scripted ? hashScript(agent, pair) : undefined,
});

/** How a stored episode relates to its pair as the dataset holds it now. */
export interface EpisodeVersion {
  /** Unset for a record that has only a content hash, when no version with that hash is found. */
  played?: EpisodeRecord['played_on'];
  /** The version that grades the episode now. Unset if the dataset has none with its task. */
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

/** The oracle's result, the sensors' readings or only a verdict. Each makes those after it stale too. */
export type Staleness = NonNullable<EpisodeVersion['stale']> | 'verdict';

/** The hash of what a judge reads of a pair. */
export const pickCardHash = (judge: string, hashes: PairHashes): string =>
  judge === 'rules' ? hashes.sensors : hashes.card;

/** What a verdict that is given now is made against. */
export const buildVerdictBasis = (
  judge: string,
  hashes: PairHashes,
  oracle: EpisodeRecord['oracle'],
): NonNullable<Verdict['basis']> => ({
  content_hash: hashes.content,
  card: pickCardHash(judge, hashes),
  oracle_passed: oracle?.passed ?? false,
});

/** True if the verdict was made against the card and the oracle's result that now hold. */
export function isCurrentVerdict(
  { judge, basis }: Verdict,
  { oracle, oracle_as_played }: EpisodeRecord,
  { played, current, stale }: EpisodeVersion,
): boolean {
  if (!played || !current) return true;
  // A verdict that does not say is older than any regrading.
  const was = basis ?? buildVerdictBasis(judge, played, oracle_as_played ?? oracle);
  const now = buildVerdictBasis(judge, current, oracle);
  return !stale && was.card === now.card && was.oracle_passed === now.oracle_passed;
}

/**
 * The dataset whose pairs grade a run. It is the given one, unless the run was made by another
 * dataset and still lies inside that one.
 */
function findGradingDataset({ folder, manifest }: Run, given?: Dataset): Dataset | undefined {
  if (given?.config.name === manifest.dataset) return given;
  const root = findDataset(folder);
  return root === undefined || root === given?.root ? given : openDataset(root);
}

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

  /** The pair that grades the episode. It throws if the dataset holds no such version. */
  pairFor(record: EpisodeRecord): Pair {
    const { pair, change } = this.find(record);
    if (pair) return pair;
    const what = change === 'gone' ? 'is gone or broken' : 'has changed since the run';
    throw new InputError({
      message: `${record.pair} ${what}, and no release or commit keeps it as it was`,
      hint: 'Restore the pair as it was, or run it again under a new --name.',
    });
  }

  private latest(dataset: Dataset, id: string): Pair | undefined {
    const { release } = this.run.manifest;
    if (release === undefined) return loadPairOnce(dataset, id).pair;
    const frozen = listReleases(dataset)
      .find(({ manifest }) => manifest.name === release)
      ?.manifest.pairs.find((pair) => pair.id === id);
    return frozen && findVersion(dataset, id, frozen.content_hash);
  }

  private resolve(record: EpisodeRecord): EpisodeVersion {
    const { dataset } = this;
    const { pair: id, played_on, graded_by } = record;
    if (!dataset) return { played: played_on, current: graded_by ?? played_on };
    const original = played_on ? undefined : findVersion(dataset, id, record.content_hash);
    const played = played_on ?? (original && hashPlayedVersion(original, record));
    const graded = graded_by ?? played;
    const latest = this.latest(dataset, id);

    if (!latest || !played || !graded || hashParts(latest).task !== played.task) {
      const isKnown = played ?? latest?.instruction[record.variant] !== record.instruction;
      const change = !latest ? 'gone' : isKnown ? 'task' : 'unknown';
      const pair = graded && findVersion(dataset, id, graded.content);
      return { played, pair, current: graded, change };
    }
    const current = hashParts(latest);
    const today = hashParts(loadPairOnce(dataset, id).pair ?? latest);
    const isBehind = (['task', 'oracle', 'sensors', 'card'] as const).some(
      (part) => today[part] !== current[part],
    );
    const isReplayed = !record.scripted || played.script === hashScript(record.agent, latest);
    return {
      played,
      pair: latest,
      current,
      stale: (['oracle', 'sensors'] as const).find((part) => graded[part] !== current[part]),
      change: !isReplayed ? 'script' : isBehind ? 'release' : undefined,
    };
  }
}

/** As much of an episode as a note on its version needs. */
export interface VersionState {
  run: Run;
  key: { agent: string; pair: string };
  stale?: Staleness;
  change?: EpisodeVersion['change'];
}

const pairsNamed = 5;

export function formatPairList(ids: string[]): string {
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
      kind
        ? describe(kind, { run, own, pairs: formatPairList(own.map(({ key }) => key.pair)) })
        : [],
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
      `The ${staleParts[kind].cause} of ${pairs} has changed, so the ${staleParts[kind].results} of ${plural(own.length, 'episode')} in ${run.manifest.name} are stale and do not count. \`paranoia judge ${formatRunArgument(run)}\` brings them up to date.`,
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
        unknown: `${pairs} changed ${since}, which is too old to record what the agent saw apart from the card and oracle. Its results are those of the earlier version. If only the card or oracle changed, put them back, run \`paranoia judge ${formatRunArgument(run)}\`, and change them again.`,
        release: `${pairs} changed since the release ${run.manifest.release}, and the results in ${run.manifest.name} are those of that release. \`paranoia judge ${formatRunArgument(run)} --release NAME\` grades them by a later one with the same tasks.`,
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
  const version = versions.find(record);
  const outdated = verdicts.filter((verdict) => !isCurrentVerdict(verdict, record, version));
  const judges = outdated.map(({ judge }) => judge).join(', ');
  const state = { ...version, run: versions.run, key: record };
  const stale = version.stale
    ? describeStale([state])
    : judges
      ? [
          `The verdict by ${judges} is stale, since the card or the oracle's result has changed. \`paranoia judge ${formatRunArgument(versions.run)}\` renews it.`,
        ]
      : [];
  return [...stale, ...describeChanged([state])];
}
