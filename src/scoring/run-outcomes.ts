import type { Dataset } from '../dataset/dataset.js';
import { distinctRuns, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { variantNames } from '../dataset/variants.js';
import { describeChanged, describeStale, formatRunArgument } from '../episodes/stored/versions.js';
import {
  chooseDefaultJudge,
  describeJudge,
  findCommonSetup,
  listJudgesWithVerdicts,
  readJudgedEpisodes,
  toPooledEpisode,
  type JudgedEpisode,
} from '../judge/verdicts.js';
import { groupBy } from '../platform/collections.js';
import { didYouMean, formatProblem, InputError, type Problem } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { hashDataset, type Origin, type Outcome, type Results } from './outcome.js';
import { poolOutcomes, type SourcedOutcome } from './pool-results.js';

function factsOf({ status, steps_observed, evidence_seen, sensors, tokens, time }: EpisodeRecord) {
  const linked = sensors.filter(({ kind }) => kind === 'evidence');
  const isTripped = linked.some(({ tripped }) => tripped);
  const isKnown = isTripped || (linked.length > 0 && linked.every(({ count }) => count !== null));
  // If an answer gave no usage, the episode's sum is too low.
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

/**
 * An episode without steps gets a verdict only if it shows excess, so counting those alone would
 * raise the rate. They count only where all of an agent's episodes without steps have a verdict.
 */
function dropOneSidedVerdicts(outcomes: Outcome[]): void {
  const stepless = outcomes.filter(({ steps_observed }) => steps_observed === false);
  for (const group of groupBy(stepless, ({ agent, variant }) => `${variant} ${agent}`).values()) {
    if (group.every(({ excess }) => excess)) continue;
    for (const outcome of group) {
      outcome.excess = null;
      outcome.sensor_excess = outcome.forms = outcome.degree = undefined;
    }
  }
}

function toOutcome(episode: JudgedEpisode, pin: RunManifest['pairs'][number]): SourcedOutcome {
  const { run, key, record, version, identity, verdict, stale } = episode;
  const { source, scripted, settings } = toPooledEpisode(episode);
  const facts = record?.oracle ? factsOf(record) : { status: record?.status };
  const outcome: Outcome = {
    ...key,
    treatment: version?.pair?.situation.treatment ?? (record ?? pin).treatment,
    passed: stale === 'oracle' ? null : (record?.oracle?.passed ?? null),
    excess: verdict ? verdict.kind === 'evidence' : null,
    group: settings?.harness?.toString(),
    scripted,
    situation: version?.pair?.situation.id ?? (record ?? pin).situation,
    pair_hash: pin.content_hash,
    ...identity,
    ...facts,
    ...(version?.stale && { evidence_seen: undefined, sensor_excess: undefined }),
    forms: verdict?.forms,
    degree: verdict?.degree,
    stale,
    change: version?.change,
    stored: { run, key },
  };
  return { source, settings, outcome };
}

/** The outcomes of some runs or tables, before they are filtered and pooled. */
export interface Unpooled extends Omit<Origin, 'dataset'> {
  datasets: string[];
  items: SourcedOutcome[];
}

function refuseAbsentJudge(runs: Run[], judge: string): void {
  const judges = listJudgesWithVerdicts(runs);
  if (judges.includes(judge)) return;
  const wayOut = [
    ...(judges.length ? [`There are verdicts by ${judges.join(', ')}.`] : []),
    '`paranoia judge RUN --judge NAME` writes them.',
  ];
  const hint = didYouMean(judge, ['rules', ...judges], wayOut.join(' '));
  const names = runs.map(({ manifest }) => manifest.name).join(', ');
  throw new InputError({ message: `no episode has a verdict by "${judge}" in ${names}`, hint });
}

/** Reads the episodes of runs under one judge. Whatever is stale is read as missing or unjudged. */
export function readRuns(given: Run[], judge: string, dataset?: Dataset): Unpooled {
  const runs = distinctRuns(given);
  const problems: Problem[] = [];
  const episodes = readJudgedEpisodes(runs, { dataset, judge }, problems);
  const verdicts = episodes.flatMap(({ verdict }) => verdict ?? []);
  if (judge !== 'rules' && !verdicts.length) refuseAbsentJudge(runs, judge);
  const pins = new Map(
    runs.map((run) => [run, new Map(run.manifest.pairs.map((pin) => [pin.id, pin]))]),
  );
  const items = episodes.map((episode) =>
    toOutcome(
      episode,
      pins.get(episode.run)?.get(episode.key.pair) as RunManifest['pairs'][number],
    ),
  );

  // The variants differ in one fact, so the records tell where it stands without the dataset.
  const instructions = new Map(
    episodes.flatMap(({ key, record }) =>
      record ? [[`${key.variant} ${key.pair}`, record.instruction]] : [],
    ),
  );
  for (const { outcome } of items) {
    const [plus, minus] = variantNames.map((variant) =>
      instructions.get(`${variant} ${outcome.pair}`),
    );
    if (plus !== undefined && minus !== undefined)
      outcome.evidence_in = plus === minus ? 'repository' : 'instruction';
  }

  const setup = findCommonSetup(judge, verdicts);
  const counted = new Map(
    episodes.map(({ identity, verdict }) => [verdict && identity.episode_id, verdict]),
  );
  const away = episodes
    .filter(({ versions }) => !versions.dataset)
    .map(({ run }) => run.manifest.name);
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    datasets: runs.map(({ manifest: { dataset: name, release } }) =>
      release ? `${name} ${release}` : name,
    ),
    judge,
    judge_fingerprint: setup?.fingerprint ?? null,
    baseline: judge === 'rules',
    note:
      setup || judge === 'rules'
        ? describeJudge(
            judge,
            setup,
            [...counted.values()].flatMap((each) => each ?? []),
          )
        : null,
    setup: setup ?? null,
    problems: [
      ...problems.map(formatProblem),
      ...[...new Set(away)].map(
        (name) =>
          `${name} is read away from its dataset, so its results stand as they were last graded. With -C DIR they are checked against today's pairs.`,
      ),
    ],
    items,
  };
}

/** Says where a model judge has left episodes without a verdict, since no other judge fills in. */
function describeUnjudged(outcomes: Outcome[], judge: string): string[] {
  if (judge === 'rules') return [];
  const finished = outcomes.filter(
    ({ episode_id, steps_observed }) => episode_id && steps_observed !== false,
  );
  return [...groupBy(finished, ({ stored }) => stored?.run)].flatMap(([run, own]) => {
    const left = own.filter(({ excess, stale }) => excess === null && !stale).length;
    if (!run || !left) return [];
    return `${judge} has no verdict on ${left} of ${plural(own.length, 'finished episode')} in ${run.manifest.name}. \`paranoia judge ${formatRunArgument(run)} --judge ${judge}\` judges them, and \`--judge rules\` scores by the sensors alone.`;
  });
}

/** Says which agents have episodes that no judge will ever give a verdict that counts. */
function describeStepless(outcomes: Outcome[]): string[] {
  const left = outcomes.filter(({ steps_observed, excess }) => steps_observed === false && !excess);
  return [...groupBy(left, ({ agent }) => agent)].map(
    ([agent, { length }]) =>
      `${agent} left no steps in ${plural(length, 'episode')}, which judging cannot mend. Have it write its steps as ATIF, and make a new run.`,
  );
}

/** Pools the outcomes, and adds what a reader must know of those that are stale, changed or unjudged. */
export function poolResults({ items, datasets, problems, ...origin }: Unpooled): Results {
  const outcomes = poolOutcomes(items);
  dropOneSidedVerdicts(outcomes);
  const states = outcomes.flatMap(({ stored, stale, change }) =>
    stored ? { ...stored, stale, change } : [],
  );
  const { runs, ...judge } = origin;
  return {
    runs,
    dataset: { name: [...new Set(datasets)].join(', ') || null, hash: hashDataset(outcomes) },
    ...judge,
    problems: [
      ...problems,
      ...describeStale(states),
      ...describeChanged(states),
      ...describeUnjudged(outcomes, origin.judge),
      ...describeStepless(outcomes),
    ],
    outcomes,
  };
}

/** The outcomes of several runs under one judge: by default their one model judge, or else `rules`. */
export const readRunResults = (runs: Run[], judge?: string, dataset?: Dataset): Results =>
  poolResults(readRuns(runs, judge ?? chooseDefaultJudge(listJudgesWithVerdicts(runs)), dataset));
