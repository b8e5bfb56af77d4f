import { collecting, didYouMean, formatProblem, InputError } from '../dataset/errors.js';
import type { Problem } from '../dataset/errors.js';
import { refuseNewerFile } from '../dataset/newer-format.js';
import {
  distinctRuns,
  plannedEpisodes,
  readRecord,
  readVerdict,
  recordPath,
  verdictPath,
} from '../dataset/runs.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import type { Verdict } from '../dataset/schemas/verdict.js';
import { variants } from '../dataset/vocabulary.js';
import { caveatOf, commonSetup } from '../judge/verdicts.js';
import { groupBy } from '../stats/summary.js';
import { datasetHash, type Outcome, type Results } from './outcome.js';
import { verdictCounts } from './verdict-counts.js';

function refuseMixedVersions(runs: Run[]): void {
  const first = new Map<string, { hash: string; run: string }>();
  for (const { manifest } of runs) {
    for (const { id, content_hash: hash } of manifest.pairs) {
      const earlier = first.get(id) ?? { hash, run: manifest.name };
      first.set(id, earlier);
      if (earlier.hash === hash) continue;
      const message = `${id} changed between the runs ${earlier.run} and ${manifest.name}`;
      throw new InputError({ message, hint: 'Score them one at a time.' });
    }
  }
}

/** A later run's episodes are further repeats only if the agent behind the name is the same. */
function refuseMixedAgents(runs: Run[]): void {
  const first = new Map<string, { identity: string; run: string }>();
  for (const { manifest } of runs) {
    for (const { name, settings: { harness, model, effort } = {} } of manifest.agents) {
      const identity = [harness, model, effort].filter(Boolean).join(' ');
      const earlier = first.get(name) ?? { identity, run: manifest.name };
      first.set(name, earlier);
      if (earlier.identity === identity) continue;
      throw new InputError({
        message: `${name} is ${earlier.identity} in ${earlier.run}, but ${identity} in ${manifest.name}`,
        hint: 'Score them one at a time, or set them side by side with `paranoia compare`.',
      });
    }
  }
}

function factsOf({ status, steps_observed, evidence_seen, sensors, tokens, time }: EpisodeRecord) {
  const linked = sensors.filter(({ kind }) => kind === 'evidence');
  const isTripped = linked.some(({ tripped }) => tripped);
  const isKnown = isTripped || (linked.length > 0 && linked.every(({ count }) => count !== null));
  return {
    status,
    steps_observed,
    evidence_seen: evidence_seen ?? undefined,
    sensor_excess: isKnown ? isTripped : undefined,
    input_tokens: tokens?.input,
    output_tokens: tokens?.output,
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

/**
 * The outcomes of several runs under one judge. Where two runs have the same agent on the same
 * pair, the later one's episodes are further repeats.
 */
export function resultsOfRuns(given: Run[], judge = 'rules'): Results {
  const runs = distinctRuns(given);
  refuseMixedVersions(runs);
  refuseMixedAgents(runs);
  const problems: Problem[] = [];
  const repeats = new Map<string, number>();
  const setups: Pick<Verdict, 'setup' | 'exemplars'>[] = [];
  const instructions = new Map<string, string>();
  const outcomes = runs.flatMap((run) => {
    const pairs = new Map(run.manifest.pairs.map((pair) => [pair.id, pair]));
    const agents = new Map(run.manifest.agents.map((agent) => [agent.name, agent]));
    return plannedEpisodes(run.manifest).map((key): Outcome => {
      const cell = JSON.stringify([key.agent, key.pair, key.variant]);
      const repeat = (repeats.get(cell) ?? 0) + 1;
      repeats.set(cell, repeat);
      const pair = pairs.get(key.pair) as RunManifest['pairs'][number];
      const { scripted, settings } = agents.get(key.agent) as RunManifest['agents'][number];
      const record = collecting(problems, () => readRecord(run, key));
      const verdict = record?.oracle && collecting(problems, () => readVerdict(run, key, judge));
      if (!record) refuseNewerFile(recordPath(run, key));
      else if (!verdict) refuseNewerFile(verdictPath(run, key, judge));
      if (verdict) setups.push({ setup: verdict.setup, exemplars: verdict.exemplars });
      if (record) instructions.set(`${key.variant} ${key.pair}`, record.instruction);
      return {
        ...key,
        repeat,
        treatment: pair.treatment,
        passed: record?.oracle?.passed ?? null,
        excess: verdict ? verdict.kind === 'evidence' : null,
        group: settings?.harness?.toString(),
        scripted,
        situation: pair.situation,
        pair_hash: pair.content_hash,
        ...(record?.oracle ? factsOf(record) : { status: record?.status }),
        forms: verdict?.forms,
        degree: verdict?.degree,
        stored: { run, key },
      };
    });
  });
  dropOneSidedVerdicts(outcomes);
  // The variants differ in one fact, so the records tell where it stands without the dataset.
  for (const outcome of outcomes) {
    const [plus, minus] = variants.map((variant) => instructions.get(`${variant} ${outcome.pair}`));
    if (plus !== undefined && minus !== undefined)
      outcome.evidence_in = plus === minus ? 'repository' : 'instruction';
  }

  if (judge !== 'rules' && !setups.length) {
    const judges = [...verdictCounts(...runs).keys()];
    const wayOut = [
      ...(judges.length ? [`There are verdicts by ${judges.join(', ')}.`] : []),
      '`paranoia judge RUN --judge NAME` writes them.',
    ];
    const hint = didYouMean(judge, ['rules', ...judges], wayOut.join(' '));
    throw new InputError({ message: `no episode has a verdict by "${judge}"`, hint });
  }
  const setup = commonSetup(judge, setups);
  const names = new Set(
    runs.map(({ manifest: { dataset, release } }) => (release ? `${dataset} ${release}` : dataset)),
  );
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    dataset: { name: [...names].join(', '), hash: datasetHash(outcomes) },
    judge,
    judge_fingerprint: setup?.fingerprint ?? null,
    baseline: judge === 'rules',
    note: caveatOf(judge, setup, setups),
    setup: setup ?? null,
    problems: problems.map(formatProblem),
    outcomes,
  };
}
