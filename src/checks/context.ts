import type { LimitFunction } from 'p-limit';
import type { Project } from '../code/project.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import type { Variant } from '../dataset/variants.js';
import type { Attempt } from '../episodes/episode.js';
import { chooseOracleGit } from '../episodes/oracle.js';
import { runProjectTests, type TestRun } from '../episodes/project-tests.js';
import { Cache, memo } from '../platform/cache.js';
import { hashJson } from '../platform/hash.js';
import { awaitAll } from '../platform/pool.js';
import { hashVariantLayer } from '../sandbox/layout.js';
import type { Sandboxes, Workspace } from '../sandbox/sandboxes.js';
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

/** Creates the context that the checks of one pair share. */
export function createContext(pair: Pair, { checks, sandboxes, limit, useCache }: CheckSession) {
  const { options } = sandboxes;
  const { noise } = pair.repo.spec;
  const workspaces = new Map<Variant, Promise<Workspace>>();
  const pending = new Map<string, Promise<SandboxResult>>();
  let hasRunAnything = false;

  const layOut = (variant: Variant) =>
    memo(workspaces, variant, () => limit(() => sandboxes.workspace(pair, variant)));

  /** Calls `observe` once for these inputs, and not at all if the cache has its result. */
  function observeOnce<T extends SandboxResult>(inputs: object, observe: () => Promise<T>) {
    const key = hashJson(inputs);
    return memo(pending, key, async () => {
      const cached = useCache ? resultCache.get(key) : undefined;
      if (cached) return cached;
      hasRunAnything = true;
      const result = await limit(observe);
      // A time-out may be due to a busy machine, so such a trial is played again next time.
      if (!hasTimedOut(result)) resultCache.set(key, result);
      return result;
    }) as Promise<T>;
  }

  async function trial(variant: Variant, script: Script, repeat = 1): Promise<Attempt> {
    const workspace = await layOut(variant);
    // The card and the instruction are not among the inputs, since a script sees neither.
    const inputs = {
      variant: hashVariantLayer(workspace.base, pair, variant),
      script: [script.actions, script.reply],
      oracle: [pair.oracle, chooseOracleGit(pair)],
      start: pair.fixtures.start,
      noise,
      limits: options.limits,
      repeat,
    };
    return observeOnce(inputs, async (): Promise<Attempt> => {
      const attempt = await playScript(pair, variant, script, workspace, options);
      // Whole files and logs would make the cache large.
      return { ...attempt, files: [], written: undefined, logs: {} };
    });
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

  const context: CheckContext = {
    pair,
    checks,
    readProject: readVariant,
    runTests,
    snapshot,
    trial,
  };
  return { context, hasRunAnything: () => hasRunAnything };
}
