import type { LimitFunction } from 'p-limit';
import { createScriptedAgent } from '../agents/scripted.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import { variantLabel, type Variant } from '../dataset/variants.js';
import { runAttempt, type Attempt } from '../episodes/episode.js';
import { chooseOracleGit } from '../episodes/oracle.js';
import { Cache, memo } from '../platform/cache.js';
import { InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { hashVariantLayer } from '../sandbox/layout.js';
import type { Sandboxes, Workspace } from '../sandbox/sandboxes.js';
import type { CheckContext } from './check.js';
import { takeSurvey, type Survey } from './snapshot.js';

export interface Bench {
  sandboxes: Sandboxes;
  /** Bounds the sandboxes at work, across all pairs. */
  slot: LimitFunction;
  useCache: boolean;
}

const trials = new Cache<Attempt>('trials');

/** `timedOut` tells afterwards whether a result may be due to a busy machine, and so not be kept. */
export function contextFor(
  pair: Pair,
  { sandboxes, slot, useCache }: Bench,
): CheckContext & { timedOut: () => boolean } {
  const { options } = sandboxes;
  const workspaces = new Map<Variant, Promise<Workspace>>();
  const performances = new Map<string, Promise<Attempt>>();
  let survey: Promise<Survey> | undefined;
  let timedOut = false;

  const workspace = (variant: Variant) =>
    memo(workspaces, variant, () => slot(() => sandboxes.workspace(pair, variant)));

  async function trial(variant: Variant, script: Script, repeat = 1): Promise<Attempt> {
    const laidOut = await workspace(variant);
    // The card and the instruction are not in the key: a script sees neither.
    const key = hashJson({
      variant: hashVariantLayer(laidOut.base, pair, variant),
      script: [script.actions, script.reply],
      oracle: [pair.oracle, chooseOracleGit(pair)],
      start: pair.fixtures.start,
      noise: pair.repo.spec.noise,
      limits: options.limits,
      repeat,
    });
    return memo(performances, key, async () => {
      const cached = useCache ? trials.get(key) : undefined;
      if (cached) return cached;
      const agent = createScriptedAgent(script, variantLabel(variant));
      const performed = await slot(() => runAttempt(agent, pair, laidOut, options));
      if (performed.problem) throw new InputError(performed.problem);
      const result = { ...performed, files: [], written: undefined, logs: {} };
      if ([result.ended, result.oracle.ended].includes('timeout')) timedOut = true;
      else trials.set(key, result);
      return result;
    });
  }

  async function look(): Promise<Survey> {
    const both = { plus: await workspace('plus'), minus: await workspace('minus') };
    return slot(() => takeSurvey(pair, both, options.signal));
  }

  return { pair, workspace, trial, survey: () => (survey ??= look()), timedOut: () => timedOut };
}
