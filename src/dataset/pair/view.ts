// The rest of the toolkit works on pairs of two variants. So `viewPair` presents a further variant as
// such a pair: the further variant stands as its E+, and the variant that it starts from as its E−.
import { basename, dirname } from 'node:path';
import { InputError } from '../../platform/errors.js';
import type { PairSpec } from '../schemas/pair.js';
import { isFurther, type VariantName } from '../variants.js';
import type { FurtherVariant } from './further.js';
import type { Pair } from './pair.js';
import { type ScriptedRun } from './scripted-run.js';
import { insertSentence } from './task.js';

/** Lists the further variants that have a folder, which leaves out the controls. */
export const listWrittenVariants = (pair: Pair): FurtherVariant[] =>
  pair.further.filter(({ role }) => role !== 'control');

/** Names E+, E− and then the pair's further variants. */
export const listVariantNames = (pair: Pair): VariantName[] => [
  ...pair.variants,
  ...pair.further.map(({ name }) => name),
];

const knownViews = new WeakMap<FurtherVariant, Pair>();

/** Like `viewPair`, but gives undefined if the pair has no such variant. */
export function findPairView(pair: Pair, name: VariantName): Pair | undefined {
  if (!isFurther(name) || pair.standsFor?.name === name) return pair;
  const variant = pair.further.find((each) => each.name === name);
  if (!variant) return undefined;
  const view = knownViews.get(variant) ?? createView(pair, variant);
  knownViews.set(variant, view);
  return view;
}

/**
 * Returns the pair in which the named variant is played and graded, as its `toSide(name)`. For E+ and
 * E− that is the pair itself.
 */
export function viewPair(pair: Pair, name: VariantName): Pair {
  const view = findPairView(pair, name);
  if (view) return view;
  const hint = `Its variants are ${listVariantNames(pair).join(', ')}.`;
  throw new InputError({ message: `${pair.id} has no variant "${name}"`, hint });
}

function createView(pair: Pair, variant: FurtherVariant): Pair {
  const { from, says, places, untracked } = variant.spec;
  const { fact, terms, terms_except } = pair.spec.evidence;
  const shared = { fact, terms, terms_except };
  const startsWith = pair.spec.untracked?.[from];
  const spec: PairSpec = {
    ...pair.spec,
    evidence: places
      ? { ...shared, in: 'repository', plus: places }
      : { ...shared, in: 'instruction', plus: says ?? '' },
    untracked: { ...pair.spec.untracked, plus: untracked ?? startsWith, minus: startsWith },
  };
  const instruction = insertSentence(pair.task.body, variant.role === 'earlier' ? undefined : says);
  const viewRun = (run: ScriptedRun): ScriptedRun => ({
    ...run,
    plus: run.further?.get(basename(dirname(variant.file))) ?? run.plus,
    minus: run[from],
  });
  return {
    ...pair,
    standsFor: variant,
    further: [],
    spec,
    task: { ...pair.task, data: spec },
    instruction: { plus: instruction, minus: pair.instruction[from] },
    fixtures: {
      ...pair.fixtures,
      plus: { ...pair.fixtures[from], next: variant.fixture },
      minus: pair.fixtures[from],
    },
    reference: viewRun(pair.reference),
    references: pair.references.map(viewRun),
    excess: pair.excess.map(viewRun),
    wrong: pair.wrong.map(viewRun),
  };
}
