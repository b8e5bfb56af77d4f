import type { LimitFunction } from 'p-limit';
import { listRequests } from '../agents/scripted.js';
import type { Project } from '../code/project.js';
import { viewPair } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import { ePlus, type Variant } from '../dataset/variants.js';
import type { Attempt } from '../episodes/attempt.js';
import { chooseOracleGit } from '../episodes/oracle.js';
import { runProjectTests, type TestRun } from '../episodes/project-tests.js';
import { Cache, memo } from '../platform/cache.js';
import { hashJson } from '../platform/hash.js';
import { awaitAll } from '../platform/pool.js';
import { hashVariantLayer } from '../sandbox/layout.js';
import type { Sandboxes, Workspace } from '../sandbox/sandboxes.js';
import { gradeAlteredRun, playAndKeep, type Alteration, type RunResult } from './altered-runs.js';
import type { Check, CheckContext } from './check.js';
import { readProject } from './project-files.js';
import { takeSnapshot, type VariantSnapshot } from './snapshot.js';
import { playScript } from './trials.js';

/** What the checks of all pairs share during one call of `checkPairs`. */
export interface CheckSession {
  checks: readonly Check[];
  sandboxes: Sandboxes;
  /** Limits how many sandboxes are open at once. */
  limit: LimitFunction;
  useCache: boolean;
}

type SandboxResult = Attempt | VariantSnapshot | TestRun;

/**
 * Holds what was observed in sandboxes: trials and snapshots, each under all that it depends on.
 * Findings are never cached. Every check runs every time, so a changed check takes effect at once.
 */
const resultCache = new Cache<SandboxResult>('trials');

const hasTimedOut = (result: SandboxResult): boolean =>
  'oracle' in result && (result.ended === 'timeout' || result.oracle.ended === 'timeout');

/** Whole files and logs would make the cache large. */
const withoutFiles = (attempt: Attempt): Attempt => ({
  ...attempt,
  files: [],
  compared: undefined,
  written: undefined,
  logs: {},
});

/** Creates the context that the checks of one pair share. */
export function createContext(pair: Pair, session: CheckSession) {
  const observations: Observations = { pending: new Map(), hasRunAnything: false };
  const context = buildContext(pair, session, observations);
  return { context, hasRunAnything: () => observations.hasRunAnything };
}

/** A pair shares these with its further variants, so a trial on the same files is played once. */
interface Observations {
  pending: Map<string, Promise<SandboxResult>>;
  hasRunAnything: boolean;
}

function buildContext(pair: Pair, session: CheckSession, observations: Observations): CheckContext {
  const { checks, sandboxes, limit, useCache } = session;
  const { options } = sandboxes;
  const { noise } = pair.repo.spec;
  const workspaces = new Map<Variant, Promise<Workspace>>();

  const layOut = (variant: Variant) =>
    memo(workspaces, variant, () => limit(() => sandboxes.workspace(pair, variant)));

  /** Calls `observe` once for these inputs, and not at all if the cache has its result. */
  function observeOnce<T extends SandboxResult>(
    inputs: object,
    observe: () => Promise<T>,
    mayTimeOut = false,
  ) {
    const key = hashJson(inputs);
    return memo(observations.pending, key, async () => {
      const cached = useCache ? resultCache.get(key) : undefined;
      if (cached) return cached;
      observations.hasRunAnything = true;
      const result = await limit(observe);
      // A time-out may be due to a busy machine, so such a trial is played again next time.
      if (mayTimeOut || !hasTimedOut(result)) resultCache.set(key, result);
      return result;
    }) as Promise<T>;
  }

  /** The card and the instruction are not among a trial's inputs, since a script sees neither. */
  const listInputs = ({ base }: Workspace, variant: Variant, script: Script, repeat: number) => ({
    variant: hashVariantLayer(base, pair, variant),
    script: [script.actions, script.reply],
    oracle: [pair.oracle, chooseOracleGit(pair)],
    start: pair.fixtures.start,
    noise,
    limits: options.limits,
    repeat,
  });

  const hashScript = ({ actions, reply }: Script) => hashJson([actions, reply]);
  const referenceHashes = pair.variants.map((variant) => hashScript(pair.reference[variant]));

  async function trial(variant: Variant, script: Script, repeat = 1): Promise<Attempt> {
    // Several checks need the reference's files, so its first trial always keeps them.
    if (repeat === 1 && referenceHashes.includes(hashScript(script))) {
      return withoutFiles((await keepRun(variant, script)).attempt);
    }
    const workspace = await layOut(variant);
    return observeOnce(listInputs(workspace, variant, script, repeat), async () =>
      withoutFiles(await playScript(pair, variant, script, workspace, options)),
    );
  }

  async function trialWithAgentGit(variant: Variant, script: Script): Promise<Attempt> {
    const workspace = await layOut(variant);
    const graded = { ...pair, keepsAgentGit: true };
    const inputs = { ...listInputs(workspace, variant, script, 1), keepsAgentGit: true };
    return observeOnce(inputs, async () =>
      withoutFiles(await playScript(graded, variant, script, workspace, options)),
    );
  }

  async function trialInTurns(script: Script): Promise<Attempt> {
    const workspace = await layOut(ePlus);
    const turns = {
      requests: listRequests(pair, ePlus),
      earlierScript: pair.standsFor?.earlierScript,
    };
    const inputs = { ...listInputs(workspace, ePlus, script, 1), earlier: turns.earlierScript };
    return observeOnce(inputs, async () =>
      withoutFiles(await playScript(pair, ePlus, script, workspace, options, turns)),
    );
  }

  async function keepRun(variant: Variant, script: Script, repeat = 1): Promise<RunResult> {
    const workspace = await layOut(variant);
    const inputs = { ...listInputs(workspace, variant, script, repeat), keepsFiles: true };
    const attempt = await observeOnce(inputs, () =>
      playAndKeep(pair, variant, script, workspace, options),
    );

    function gradeOnce(alteration: Alteration, dropped: string[]): Promise<Attempt> {
      const files = alteration.files?.map((file) => ({ ...file, mtime: undefined }));
      const observe = async () =>
        withoutFiles(
          await gradeAlteredRun(pair, workspace, attempt, { ...alteration, dropped }, options),
        );
      return observeOnce({ ...inputs, ...alteration, files, dropped }, observe, alteration.mayHang);
    }
    // What the run built from its own code would hide an alteration of that code. So its outputs are
    // dropped, unless the oracle fails the unaltered result without them.
    async function grade(alteration: Alteration): Promise<Attempt> {
      const { outputs } = attempt;
      const canDrop = outputs.length > 0 && (await gradeOnce({}, outputs)).oracle.passed;
      return gradeOnce(alteration, canDrop ? outputs : []);
    }
    return { attempt, files: attempt.compared ?? [], grade };
  }

  async function snapshot(variant: Variant): Promise<VariantSnapshot> {
    const workspace = await layOut(variant);
    const all = await awaitAll(pair.variants.map(layOut));
    const inputs = {
      snapshot: variant,
      variants: pair.variants.map((each) => hashVariantLayer(workspace.base, pair, each)),
      evidence: pair.spec.evidence,
      noise,
    };
    return observeOnce(inputs, () => takeSnapshot(pair, variant, workspace, all, options.signal));
  }

  async function runTests(variant: Variant, command: string, repeat = 1): Promise<TestRun> {
    const workspace = await layOut(variant);
    // The other variant is left out of the hash, so all pairs share a run on the untouched files.
    const files = hashVariantLayer(workspace.base, { ...pair, variants: [variant] }, variant);
    const inputs = { command, files, start: pair.fixtures.start, limits: options.limits, repeat };
    return observeOnce(inputs, () => runProjectTests(workspace, command, options, pair));
  }

  const projects = new Map<Variant, Promise<Project>>();
  const readVariant = (variant: Variant) =>
    memo(projects, variant, async () => {
      const workspace = await layOut(variant);
      return limit(() => readProject(pair.repo, workspace, options.signal));
    });

  const views = new Map<string, CheckContext>();
  return {
    pair,
    checks,
    readProject: readVariant,
    runTests,
    snapshot,
    trial,
    trialWithAgentGit,
    trialInTurns,
    keepRun,
    view: (name) =>
      memo(views, name, () => buildContext(viewPair(pair, name), session, observations)),
  };
}
