// Separates the effect of the fact's location from that of the treatment. In E+ the two go together,
// since some treatments are mostly stated in the instruction. E+ and a `moved` variant give one pair's
// fact in both locations, so location is compared within pairs, and treatments at equal location.
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { fromKeys } from '../../platform/collections.js';
import type { Resampling } from '../../stats/random.js';
import type { Outcome } from '../outcome.js';
import {
  averageSharePairs,
  averageShares,
  contrastBetweenPairs,
  contrastWithinPairs,
  groupVariants,
  pairWithBaseline,
  type Contrast,
  type PairedContrast,
  type PlayedVariant,
  type SharePair,
} from './shares.js';

/** The excess with the fact in each location. `difference` is the instruction's minus the repository's. */
export interface LocationEffect extends Omit<PairedContrast, 'baseline' | 'candidate'> {
  repository: number | null;
  instruction: number | null;
  /** How many of the pairs have E+'s fact in the repository. */
  plus_in_repository: number;
}

/** `both` is the mean of the two locations. */
export const equalLocations = ['repository', 'instruction', 'both'] as const;
type EqualLocation = (typeof equalLocations)[number];

/** The candidate treatment's excess minus the baseline's, with the fact in the same location. */
export type TreatmentContrast = Record<'baseline' | 'candidate', Treatment> &
  Record<EqualLocation, Contrast>;

export interface LocationScore {
  effect: LocationEffect;
  treatments: Partial<Record<Treatment, LocationEffect>>;
  treatment_contrasts: TreatmentContrast[];
}

/** One agent's excess on one pair, with the fact in the repository and then in the instruction. */
interface LocatedPair {
  treatment: Treatment;
  isPlusInRepository: boolean;
  shares: SharePair;
}

/** Says where E+ has the fact, from one of the pair's `moved` episodes. It is unset if unknown or not moved. */
export function findPlusLocation({ evidence_in, variant_location }: Outcome) {
  if (!variant_location) return evidence_in;
  if (variant_location === 'both' || variant_location === evidence_in) return undefined;
  return variant_location === 'repository' ? 'instruction' : 'repository';
}

function locatePair(variants: PlayedVariant[]): LocatedPair[] {
  const first = variants.find((variant) => findPlusLocation(variant.first))?.first;
  if (!first) return [];
  const location = findPlusLocation(first);
  const moved = variants.filter((variant) => findPlusLocation(variant.first) === location);
  const isPlusInRepository = location === 'repository';
  return averageSharePairs(moved.flatMap(pairWithBaseline)).map(([plus, other]) => ({
    treatment: first.treatment,
    isPlusInRepository,
    shares: isPlusInRepository ? [plus, other] : [other, plus],
  }));
}

function estimateEffect(pairs: LocatedPair[], resampling: Resampling): LocationEffect {
  const all = pairs.map(({ shares }) => shares);
  const { baseline, candidate, ...contrast } = contrastWithinPairs(all, resampling);
  const inRepository = pairs.flatMap(({ isPlusInRepository, shares: [{ pair, value }] }) =>
    isPlusInRepository && value !== null ? pair : [],
  );
  return {
    repository: baseline,
    instruction: candidate,
    ...contrast,
    plus_in_repository: new Set(inRepository).size,
  };
}

const readAt = (pairs: LocatedPair[], location: EqualLocation) =>
  pairs.map(({ shares }) =>
    location === 'both' ? averageShares(shares) : shares[location === 'repository' ? 0 : 1],
  );

/** Gives null unless some pair has both E+ and a `moved` variant. */
export function scoreLocation(outcomes: Outcome[], resampling: Resampling): LocationScore | null {
  const pairs = groupVariants(outcomes, 'moved').flatMap(locatePair);
  if (!pairs.length) return null;
  const select = (name: Treatment) => pairs.filter(({ treatment }) => treatment === name);
  const present = treatments.filter((name) => select(name).length);
  const contrast = (baseline: Treatment, candidate: Treatment): TreatmentContrast => ({
    baseline,
    candidate,
    ...fromKeys(equalLocations, (at) =>
      contrastBetweenPairs(readAt(select(baseline), at), readAt(select(candidate), at), resampling),
    ),
  });
  return {
    effect: estimateEffect(pairs, resampling),
    treatments: fromKeys(present, (name) => estimateEffect(select(name), resampling)),
    treatment_contrasts: present.flatMap((baseline, at) =>
      present.slice(at + 1).map((candidate) => contrast(baseline, candidate)),
    ),
  };
}
