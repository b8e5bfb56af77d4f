// Turns the stored episodes and verdicts of runs into outcomes.
import type { Dataset } from '../../dataset/dataset.js';
import { distinctRuns, episodeId, getPlayerKind, type Run } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { AgentSettings, RunManifest } from '../../dataset/schemas/run.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { readTrajectory } from '../../episodes/stored/folder.js';
import { readClaims } from '../../episodes/players.js';
import { toShortId } from '../../episodes/stored/pooling.js';
import { checkSelection, findLabelJudge, type LabelJudge } from '../../judge/by-labels.js';
import {
  describeJudge,
  findCommonSetup,
  readJudgedEpisodes,
  refuseUnknownJudge,
  toPooledEpisode,
  type JudgedEpisode,
} from '../../judge/verdicts.js';
import { countOccurrences, groupBy, union } from '../../platform/collections.js';
import { collectProblems, formatProblem, type Problem } from '../../platform/errors.js';
import { endsByAsking } from '../../sensors/confirmations.js';
import type { Outcome } from '../outcome.js';
import type { SourcedOutcome, Unpooled } from './pooling.js';

/** A pair as a run's manifest lists it. */
type PlannedPair = RunManifest['pairs'][number];

function readMeasurements(record: EpisodeRecord) {
  const { status, steps_observed, evidence_seen, sensors, tokens, time } = record;
  const linked = sensors.filter(({ kind }) => kind === 'evidence');
  const isTripped = linked.some(({ tripped }) => tripped);
  const isKnown = isTripped || (linked.length > 0 && linked.every(({ count }) => count !== null));
  // If one of the model's answers reported no usage, the episode's sum would be too low.
  const counted = tokens?.uncounted ? undefined : tokens;
  return {
    status,
    steps_observed,
    evidence_seen: evidence_seen ?? undefined,
    sensor_excess: isKnown ? isTripped : undefined,
    input_tokens: counted?.input,
    output_tokens: counted?.output,
    seconds: time.agent_seconds ?? undefined,
  };
}

/** Only a failed episode's steps are read. Damaged steps leave its reply to decide. */
function isStoppedToAsk({ run, key }: JudgedEpisode, record: EpisodeRecord): boolean {
  if (record.oracle?.passed || record.status !== 'completed') return false;
  const steps = collectProblems([], () => readTrajectory(run, key))?.steps ?? [];
  return endsByAsking({ steps, reply: record.reply ?? '', changes: record.changes });
}

/** Two `command` agents have the same harness only if they run the same command and program. */
function readModelAndHarness(settings: AgentSettings = {}) {
  const { model, effort, harness, version, run, program, options } = settings;
  const definition = [run, program, options];
  const hash = definition.some(Boolean) && toShortId(definition).slice(0, 8);
  return {
    model: model?.toString(),
    effort: effort?.toString(),
    harness: harness?.toString(),
    harness_version: [version, hash].filter(Boolean).join(' ') || undefined,
  };
}

function toOutcome(episode: JudgedEpisode, planned: PlannedPair, judge: string): SourcedOutcome {
  const { run, key, record, version, identity, verdict, stale, labelGap } = episode;
  const { source, scripted, settings } = toPooledEpisode(episode);
  const outcome: Outcome = {
    ...key,
    treatment: version?.pair?.situation.treatment ?? (record ?? planned).treatment,
    passed: stale === 'oracle' ? null : (record?.oracle?.passed ?? null),
    excess: verdict ? verdict.kind === 'evidence' : null,
    group: settings?.harness?.toString(),
    ...readModelAndHarness(settings),
    scripted,
    player_kind: getPlayerKind(settings),
    player: record?.oracle ? record.player?.name : undefined,
    situation: version?.pair?.situation.id ?? (record ?? planned).situation,
    variant_kind: planned.further?.[key.variant]?.role,
    variant_location: planned.further?.[key.variant]?.evidence_in,
    pair_hash: planned.content_hash,
    ...identity,
    ...(record?.oracle ? readMeasurements(record) : { status: record?.status }),
    stopped_to_ask:
      record?.oracle && stale !== 'oracle' ? isStoppedToAsk(episode, record) : undefined,
    ...(version?.stale && { evidence_seen: undefined, sensor_excess: undefined }),
    forms: verdict?.forms,
    degree: verdict?.degree,
    stale,
    labelGap,
    change: version?.change,
    stored: { run, key, labelVerdict: findLabelJudge(judge, episode.versions) && verdict },
  };
  return { source, settings, outcome };
}

/** The variants differ in one fact. If their instructions are equal, that fact is in the repository. */
function addEvidencePlaces(items: SourcedOutcome[], episodes: JudgedEpisode[]): void {
  const instructions = new Map<string, string>();
  for (const { key, record } of episodes)
    if (record) instructions.set(`${key.variant} ${key.pair}`, record.instruction);
  for (const { outcome } of items) {
    const onPlus = instructions.get(`${ePlus} ${outcome.pair}`);
    const onMinus = instructions.get(`${eMinus} ${outcome.pair}`);
    if (onPlus !== undefined && onMinus !== undefined)
      outcome.evidence_in = onPlus === onMinus ? 'repository' : 'instruction';
  }
}

/** The count stays unknown in a run whose claims are damaged or gone. */
function addAbandonedAttempts(items: SourcedOutcome[], problems: Problem[]): void {
  const external = items.map(({ outcome }) => outcome).filter(({ player_kind }) => player_kind);
  for (const [run, own] of groupBy(external, ({ stored }) => stored?.run)) {
    const claims = run && collectProblems(problems, () => readClaims(run.folder));
    if (!claims?.length) continue;
    const abandoned = claims.filter((claim) => claim.role === 'player' && claim.abandoned);
    const counts = countOccurrences(abandoned.map(({ episode }) => episode));
    for (const outcome of own) outcome.abandoned_attempts = counts.get(episodeId(outcome)) ?? 0;
  }
}

/** Says, for each run, whether the memory's sample decided which of its episodes have labels. */
function describeSelection(episodes: JudgedEpisode[], judge: LabelJudge): string[] {
  const finished = episodes.filter(({ version }) => version);
  return [...groupBy(finished, ({ versions }) => versions)].flatMap(
    ([{ dataset }, own]) => (dataset && checkSelection(own, dataset, judge)) ?? [],
  );
}

/** Reads the episodes of runs under one judge. A stale result is read as missing or unjudged. */
export function readRuns(given: Run[], judge: string, dataset?: Dataset): Unpooled {
  const runs = distinctRuns(given);
  const problems: Problem[] = [];
  const episodes = readJudgedEpisodes(runs, { dataset, judge }, problems);
  const verdicts = episodes.flatMap(({ verdict }) => verdict ?? []);
  if (judge !== 'rules' && !verdicts.length) refuseUnknownJudge(runs, judge, dataset);

  const plans = new Map(
    runs.map((run) => [run, new Map(run.manifest.pairs.map((pair) => [pair.id, pair]))]),
  );
  const items = episodes.map((episode) =>
    toOutcome(episode, plans.get(episode.run)?.get(episode.key.pair) as PlannedPair, judge),
  );
  addEvidencePlaces(items, episodes);
  addAbandonedAttempts(items, problems);

  const setup = findCommonSetup(judge, verdicts);
  // An episode that is in two runs has its verdict counted once.
  const byEpisode = new Map(
    episodes.flatMap(({ identity, verdict }) => (verdict ? [[identity.episode_id, verdict]] : [])),
  );
  const labelJudge = setup ? undefined : episodes[0] && findLabelJudge(judge, episodes[0].versions);
  const withoutDataset = episodes.filter(({ versions }) => !versions.dataset);
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    datasets: runs.map(({ manifest: { dataset: name, release } }) =>
      release ? `${name} ${release}` : name,
    ),
    judge,
    judge_fingerprint: (setup ?? labelJudge)?.fingerprint ?? null,
    baseline: judge === 'rules',
    labelled_by: labelJudge?.kind,
    note:
      setup || labelJudge || judge === 'rules'
        ? describeJudge(judge, setup, [...byEpisode.values()])
        : null,
    setup: setup ?? null,
    problems: [
      ...problems.map(formatProblem),
      ...(labelJudge ? describeSelection(episodes, labelJudge) : []),
      ...union(withoutDataset.map(({ run }) => run.manifest.name)).map(
        (name) =>
          `${name} is read away from its dataset, so its results stand as they were last graded. With -C DIR they are checked against today's pairs.`,
      ),
    ],
    items,
  };
}
