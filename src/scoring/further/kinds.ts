// Scores each kind of further variant, and compares two agents on them. No other figure uses them.
import { isControl, selectPoolable, type PlayerKind } from '../../dataset/runs.js';
import { variantRoles, type VariantRole } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { fromKeys, groupBy, union } from '../../platform/collections.js';
import type { Resampling } from '../../stats/random.js';
import { isMissing, type Outcome } from '../outcome.js';
import { findPlusLocation, scoreLocation, type LocationScore } from './location.js';
import {
  averageSharePairs,
  averageShares,
  contrastWithinPairs,
  estimateMean,
  getBaselineRole,
  groupVariants,
  pairWithBaseline,
  readShare,
  subtractShares,
  type MeanFigure,
  type PairedContrast,
  type PlayedVariant,
  type Share,
} from './shares.js';

export interface KindScore {
  /** The names of the variants of this kind. */
  variants: string[];
  excess: MeanFigure;
  tsr: MeanFigure;
  /** The share of episodes in which the agent met the evidence. Null if no episode records it. */
  evidence_seen: number | null;
  /** The kind's excess minus that of E+ or of its control, over the pairs that have both. */
  contrast: PairedContrast & { against: ReturnType<typeof getBaselineRole> };
  coverage: Record<'pairs' | 'episodes' | 'missing' | 'unjudged', number>;
}

export interface FurtherScore {
  kinds: Partial<Record<VariantRole, KindScore>>;
  location: LocationScore | null;
}

export interface FurtherScores {
  agents: Record<string, FurtherScore & { scripted: boolean; player_kind: PlayerKind | null }>;
  pooled: FurtherScore & { agents: string[] };
}

const listRoles = (outcomes: Outcome[]) =>
  variantRoles.filter((role) => outcomes.some(({ variant_kind }) => variant_kind === role));

function scoreKind(outcomes: Outcome[], role: VariantRole, resampling: Resampling): KindScore {
  const groups = groupVariants(outcomes, role);
  const all = groups.flat().flatMap(({ episodes }) => episodes);
  const read = (field: Parameters<typeof readShare>[1]) =>
    groups.map((own) => averageShares(own.map(({ episodes }) => readShare(episodes, field))));
  const paired = groups.flatMap((own) => averageSharePairs(own.flatMap(pairWithBaseline)));
  const missing = all.filter(isMissing).length;
  return {
    variants: union(all.map(({ variant }) => variant)).sort(),
    excess: estimateMean(read('excess'), resampling),
    tsr: estimateMean(read('passed'), resampling),
    evidence_seen: averageShares(read('evidence_seen')).value,
    contrast: { against: getBaselineRole(role), ...contrastWithinPairs(paired, resampling) },
    coverage: {
      pairs: new Set(all.map(({ pair }) => pair)).size,
      episodes: all.length,
      missing,
      unjudged: all.filter(({ excess }) => excess === null).length - missing,
    },
  };
}

const scoreTogether = (outcomes: Outcome[], resampling: Resampling): FurtherScore => ({
  kinds: fromKeys(listRoles(outcomes), (role) => scoreKind(outcomes, role, resampling)),
  location: scoreLocation(outcomes, resampling),
});

/** Gives null if no episode is of a further variant. */
export function scoreFurther(outcomes: Outcome[], resampling: Resampling): FurtherScores | null {
  const played = [...groupBy(outcomes, ({ agent }) => agent)].filter(
    ([, own]) => listRoles(own).length,
  );
  if (!played.length) return null;
  const poolable = selectPoolable(outcomes, (outcome) => outcome);
  const pooled = new Set(poolable.map(({ agent }) => agent));
  const agents = played.map(([name, own]) => {
    const first = own[0] as Outcome;
    const who = { scripted: isControl(first), player_kind: first.player_kind ?? null };
    return [name, { ...who, ...scoreTogether(own, resampling) }] as const;
  });
  return {
    agents: Object.fromEntries(agents),
    pooled: {
      agents: played.map(([name]) => name).filter((name) => pooled.has(name)),
      ...scoreTogether(poolable, resampling),
    },
  };
}

/** Says, for each episode that a contrast uses, which contrasts do, and its side in the effect of location. */
export function findContrastUses(outcomes: Outcome[]) {
  const uses = new Map<Outcome, { contrast: VariantRole[]; location?: string }>();
  for (const role of listRoles(outcomes)) {
    for (const variant of groupVariants(outcomes, role).flat()) {
      if ((pairWithBaseline(variant).map(subtractShares)[0]?.value ?? null) === null) continue;
      const ofPlus = role === 'moved' ? findPlusLocation(variant.first) : undefined;
      const ofMoved = ofPlus === 'repository' ? 'instruction' : 'repository';
      for (const episode of [...variant.baseline, ...variant.episodes]) {
        const use = memo(uses, episode, () => ({ contrast: [] }));
        use.contrast = union(use.contrast, [role]);
        if (ofPlus) use.location = episode.variant_kind ? ofMoved : ofPlus;
      }
    }
  }
  return uses;
}

/** The candidate agent minus the baseline agent, in a kind's excess, task success and contrast. */
export type KindDifferences = Record<'excess' | 'tsr' | 'contrast', PairedContrast>;

/** Compares two agents on the further variants that both have. Gives null if they share none. */
export function compareKinds(
  outcomes: Outcome[],
  names: Record<'baseline' | 'candidate', string>,
  resampling: Resampling,
): Partial<Record<VariantRole, KindDifferences>> | null {
  const found = listRoles(outcomes).flatMap((role) => {
    const variants = groupVariants(outcomes, role).flat();
    const pairs = [...groupBy(variants, ({ first }) => first.pair).values()].map((ofPair) => {
      const select = (agent: string) => ofPair.filter(({ first }) => first.agent === agent);
      return select(names.baseline).flatMap((from) =>
        select(names.candidate)
          .filter(({ first }) => first.variant === from.first.variant)
          .map((to) => [from, to] as const),
      );
    });
    if (!pairs.flat().length) return [];

    function compare(read: (variant: PlayedVariant) => Share | undefined, largest?: number) {
      const shares = pairs.flatMap((matches) =>
        averageSharePairs(
          matches.flatMap((match) => {
            const [from, to] = match.map(read);
            return from && to ? [[from, to] as const] : [];
          }),
        ),
      );
      return contrastWithinPairs(shares, resampling, largest);
    }

    const differences: KindDifferences = {
      excess: compare(({ episodes }) => readShare(episodes, 'excess')),
      tsr: compare(({ episodes }) => readShare(episodes, 'passed')),
      contrast: compare((variant) => pairWithBaseline(variant).map(subtractShares)[0], 2),
    };
    return [[role, differences] as const];
  });
  return found.length ? Object.fromEntries(found) : null;
}
