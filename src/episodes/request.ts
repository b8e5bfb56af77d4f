// Turns the options of `paranoia run` into agents, pairs and the name of a run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expandMatrixNames, type SkippedAgent } from '../agents/matrix.js';
import { canRunOn, getControlScript } from '../agents/scripted.js';
import {
  builtInHarnesses,
  listHarnesses,
  resolveAgent,
  type DeclaredAgent,
  type HarnessOptions,
  type ResolvedAgent,
} from '../agents/settings.js';
import { checkName, type Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { loadReleasedPair, openOwnRelease } from '../dataset/releases.js';
import { plannedEpisodes, readManifest, runNames, type Run } from '../dataset/runs.js';
import { withLaterLimits, type RunManifest } from '../dataset/schemas/run.js';
import { eMinus, isFurther, variantNames, type VariantName } from '../dataset/variants.js';
import { fromKeys, union } from '../platform/collections.js';
import { collectProblems, InputError, type EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { listLiveClaims } from '../platform/lock.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { hashParts, hashScript } from './pair-hashes.js';
import { readFinishedRecord } from './stored/folder.js';
import { chooseVariants, explainUnknownVariant } from './variant-choice.js';

export interface PlanOptions extends ExecutionOptions, HarnessOptions {
  /** Names of agents. `matrix`, or one of its models or harnesses, stands for several. */
  agents: string[];
  /** The id of the model that plays as the built-in external agent `model`. */
  model?: string;
  /** Ids or globs. The default is every pair. */
  pairs?: string[];
  /** Takes the pairs from this release, and not as they are now. */
  release?: string;
  /**
   * Names of variants, kinds of further variants, or `all`. The default is E+ and E−. An `earlier`
   * variant brings its control, and a pair that has none of them is not run.
   */
  variants?: string[];
  repeats?: number;
  /** An earlier run's name resumes that run. With no name, the same request resumes its own run. */
  name?: string;
  /** Fixes the order of the episodes. The default is the resumed run's seed, or 1. */
  seed?: number;
  /** The URL of a Redis server, whose workers then play the episodes. */
  queue?: string;
}

/** An error that keeps one pair from running, and leaves the other pairs alone. */
export type PairError = InputError | EnvironmentError;

/** What `paranoia run` asks for, once its agents and pairs have been read. */
export interface RunRequest {
  name: string;
  folder: string;
  /** Identifies the request, so that it finds its run again. It is unset for a named run. */
  hash?: string;
  release?: string;
  agents: ResolvedAgent[];
  skippedAgents: SkippedAgent[];
  pairs: Pair[];
  /** Lists the variants that are played of one of `pairs`. */
  listVariants: (pair: Pair) => VariantName[];
  repeats: number;
  /** The pairs that cannot be run, by id. Preparing the run may add more. */
  leftOut: Map<string, PairError>;
}

export function readRequest(dataset: Dataset, options: PlanOptions): RunRequest {
  if (options.name !== undefined) checkName(options.name, 'run');
  const { names, skipped } = expandMatrixNames(dataset, options.agents, listHarnesses(options));
  const agents = names.map((name) => resolveAgent(dataset, name, options));
  const { pairs, leftOut } = loadRequestedPairs(dataset, agents, options);
  const listVariants = (pair: Pair) => chooseVariants(pair, options.variants);
  requireResuming(
    agents.flatMap(({ declared }) => declared ?? []),
    pairs,
    listVariants,
  );

  const hashRequest = createRequestHasher(agents, pairs, options);
  const { hash } = hashRequest(agents);
  const isSameRequest = (earlier: RunManifest) => {
    const hashes = hashRequest(withEarlierVersions(agents, earlier));
    return earlier.request === hashes.hash || earlier.request === hashes.legacyHash;
  };
  const name =
    options.name ?? findRunToResume(dataset, isSameRequest, agents) ?? nameNewRun(dataset);
  return {
    name,
    folder: toRunFolder(dataset, name),
    hash: options.name ? undefined : hash,
    release: options.release,
    agents,
    skippedAgents: skipped,
    pairs,
    listVariants,
    repeats: options.repeats ?? 1,
    leftOut,
  };
}

function loadRequestedPairs(dataset: Dataset, agents: ResolvedAgent[], options: PlanOptions) {
  const release =
    options.release === undefined ? undefined : openOwnRelease(dataset, options.release);
  const ids = selectPairs(release?.frozen ?? dataset, options.pairs);
  if (!ids.length) {
    const hint = 'Write one in the studio, which `paranoia` opens.';
    throw new InputError({ message: 'the dataset has no pairs', hint });
  }

  const controls = agents.filter((agent) => !agent.declared);
  const loaded: Pair[] = [];
  const leftOut = new Map<string, PairError>();
  for (const id of ids) {
    try {
      const pair = release ? loadReleasedPair(release, id) : loadPair(dataset, id);
      // This throws if the pair lacks a script that one of the controls needs.
      for (const { name } of controls)
        if (canRunOn(name, pair)) getControlScript(name, pair, eMinus);
      loaded.push(pair);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      leftOut.set(id, error);
    }
  }
  if (!loaded.length) throw explainNoPairs(leftOut);
  // The variant may belong to a pair that could not be read, so those problems are shown too.
  const unknown = explainUnknownVariant(loaded, options.variants);
  if (unknown) throw explainNoPairs(new Map([...leftOut, ['', unknown]]));
  const pairs = loaded.filter((pair) => chooseVariants(pair, options.variants).length);

  const unused = controls.find(({ name }) => !pairs.some((pair) => canRunOn(name, pair)));
  if (unused) {
    const hint = '`paranoia pair show` lists the runs of a pair.';
    throw new InputError({ message: `none of these pairs has a run named ${unused.name}`, hint });
  }
  return { pairs, leftOut };
}

/** Returns the error for a command whose every pair was left out. */
export function explainNoPairs(leftOut: RunRequest['leftOut']): Error {
  const errors = [...leftOut.values()];
  const problems = errors.flatMap((error) => (error instanceof InputError ? error.problems : []));
  return errors.find((error) => !(error instanceof InputError)) ?? new InputError(...problems);
}

/** Puts an agent's number of episodes on each variant of each pair into the form of run.json. */
export function toPlannedCounts(
  counts: [pair: string, byVariant: Record<VariantName, number>][],
): Pick<RunManifest['agents'][number], 'repeats' | 'variants'> {
  const countMost = (byName: Record<VariantName, number>) => Math.max(...Object.values(byName));
  const unusual = counts.filter(([, byName]) =>
    union(variantNames, Object.keys(byName)).some(
      (name) => isFurther(name) || byName[name] !== countMost(byName),
    ),
  );
  return {
    repeats: Object.fromEntries(counts.map(([id, byName]) => [id, countMost(byName)])),
    variants: unusual.length ? Object.fromEntries(unusual) : undefined,
  };
}

/** Lists the agents as run.json stores them, with their repeats on each pair that can be run. */
export function listManifestAgents(request: RunRequest): RunManifest['agents'] {
  const pairs = request.pairs.filter(({ id }) => !request.leftOut.has(id));
  return request.agents.map(({ name, settings, declared }) => {
    const played = pairs.filter((pair) => settings ?? canRunOn(name, pair));
    const counts = toPlannedCounts(
      played.map((pair) => [pair.id, fromKeys(request.listVariants(pair), () => request.repeats)]),
    );
    const unknown_model = declared?.spec.unknown_model;
    // A later command may not be given a library's harness, but must still mask its names.
    const isBuiltIn = builtInHarnesses.some((harness) => harness === declared?.harness);
    const masked_names = isBuiltIn ? undefined : declared?.harness.maskedNames;
    return { name, scripted: !settings, settings, unknown_model, masked_names, ...counts };
  });
}

/**
 * `hash` covers only what the agents see, so a run still resumes after a card or an oracle changes.
 * `legacyHash` is what version 0.1.0 stored in run.json, so that its runs resume too. It covers
 * whole pairs, and leaves out the limits that were added later. Of further variants, both cover only
 * the words that choose them, so that editing one does not start a second run of all the others.
 */
function createRequestHasher(agents: ResolvedAgent[], pairs: Pair[], options: PlanOptions) {
  const { repeats = 1, seed, sandbox, release } = options;
  const controls = agents.filter((agent) => !agent.declared);
  const words = union(options.variants ?? []).sort();
  const isDefault = ['', 'both', 'minus,plus'].includes(words.join());
  const hashScripts = (pair: Pair) => controls.map(({ name }) => hashScript(name, pair));
  const laterLimits = fromKeys(Object.keys(withLaterLimits({})), () => undefined);
  const tasks = pairs.map((pair) => [pair.id, [hashParts(pair).task, hashScripts(pair), release]]);
  const wholePairs = pairs.map((pair) => [pair.id, pair.hash]);
  return (chosen: ResolvedAgent[]) => {
    const hashWith = (pairHashes: unknown[], unsetLimits = {}) =>
      hashJson([
        chosen.map(({ name, settings }) => [name, settings && { ...settings, ...unsetLimits }]),
        pairHashes,
        repeats,
        seed,
        sandbox,
        ...(isDefault ? [] : [words]),
      ]);
    return { hash: hashWith(tasks), legacyHash: hashWith(wholePairs, laterLimits) };
  };
}

/**
 * Gives each agent that names no `version` the one that it had in an earlier run. After an upgrade,
 * the same command then finds its unfinished run and says how to resume it, instead of paying again.
 */
function withEarlierVersions(agents: ResolvedAgent[], earlier: RunManifest): ResolvedAgent[] {
  return agents.map((agent) => {
    if (!agent.declared?.hasDefaultVersion) return agent;
    const version = earlier.agents.find(({ name }) => name === agent.name)?.settings?.version;
    return { ...agent, settings: { ...agent.settings, version } };
  });
}

const toRunFolder = (dataset: Dataset, name: string): string => join(dataset.root, 'runs', name);

/** Yields the dataset's runs, leaving out any whose manifest is damaged. */
export function* readRunsNewestFirst(dataset: Dataset): Generator<Run & { name: string }> {
  for (const name of runNames(dataset).reverse()) {
    const folder = toRunFolder(dataset, name);
    const manifest = collectProblems([], () => readManifest(folder));
    if (manifest) yield { name, folder, manifest };
  }
}

/** Finds the latest run of the same request, and returns its name if it is unfinished. */
function findRunToResume(
  dataset: Dataset,
  isSameRequest: (earlier: RunManifest) => boolean,
  agents: ResolvedAgent[],
) {
  for (const run of readRunsNewestFirst(dataset)) {
    if (!run.manifest.request || !isSameRequest(run.manifest)) continue;
    // Scripts cost nothing, so they may start a second run beside one that is under way. Real
    // agents would pay twice, so they get the same name, and the run's lock then refuses them.
    const areAllScripted = agents.every((agent) => !agent.declared);
    if (areAllScripted && listLiveClaims(run.folder).length > 0) return undefined;
    const isComplete = plannedEpisodes(run.manifest).every((key) => readFinishedRecord(run, key));
    return isComplete ? undefined : run.name;
  }
  return undefined;
}

/** Names a run after the time in UTC, such as 20250101-093000. */
function nameNewRun(dataset: Dataset): string {
  const time = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  let name = time;
  for (let count = 2; existsSync(toRunFolder(dataset, name)); count++) name = `${time}-${count}`;
  return name;
}

/** Throws if one of the variants to be played has several turns, and an agent cannot resume. */
function requireResuming(
  agents: DeclaredAgent[],
  pairs: Pair[],
  listVariants: (pair: Pair) => VariantName[],
): void {
  const [variant] = pairs.flatMap((pair) =>
    pair.further
      .filter(
        ({ name, earlierRequests }) => earlierRequests.length && listVariants(pair).includes(name),
      )
      .map(({ name }) => `the variant ${name} of ${pair.id}`),
  );
  const unable = agents.filter(({ harness, spec }) => !harness.canResume?.(spec));
  if (!variant || !unable.length) return;
  throw new InputError(
    ...unable.map(({ name, harness }) => ({
      message: `${name} cannot play ${variant}, which has several turns: this ${harness.id} agent cannot resume a conversation`,
      hint: harness.optionalSettings.includes('resume')
        ? `Give ${name} a \`resume\` command, or leave the earlier variants out of --variant.`
        : `Run ${name} without the earlier variants in --variant.`,
    })),
  );
}
