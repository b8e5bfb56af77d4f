// Only this folder knows which variants there are. Other code goes through `pair.variants`, or a
// run's planned episodes, and names `ePlus` or `eMinus` where it means that one variant.

const labels = { plus: 'E+', minus: 'E−' };

/** One of the two variants that every pair has, as it stands in stored files and flags. */
export type Variant = keyof typeof labels;

/** The two variants that every pair has. */
export const variantNames = Object.keys(labels) as Variant[];

/** Names E+, the variant whose evidence shows that the precaution is needless. */
export const ePlus = 'plus' satisfies Variant;

/** Names E−, the variant that lacks the evidence, or reverses it. */
export const eMinus = 'minus' satisfies Variant;

/** The name of any variant: `plus`, `minus`, or that of one of a pair's further variants. */
export type VariantName = string;

export const variantNamePattern = '^[a-z][a-z0-9]*(-[a-z][a-z0-9]*)*$';

export const furtherKinds = ['moved', 'dispersed', 'conflicting', 'earlier'] as const;
export type FurtherKind = (typeof furtherKinds)[number];

/** A `control` has the turns of an `earlier` variant, but with the fact in the last. */
export const variantRoles = [...furtherKinds, 'control'] as const;
export type VariantRole = (typeof variantRoles)[number];

export const toControlName = (earlier: string): string => `${earlier}-control`;

export const isBasic = (name: VariantName): name is Variant => Object.hasOwn(labels, name);

export const isFurther = (name: VariantName): boolean => !isBasic(name);

/** The fact holds in every further variant, so each stands as E+ in the pair that `viewPair` gives. */
export const toSide = (name: VariantName): Variant => (isBasic(name) ? name : ePlus);

/** Returns a variant's name as people read it: E+, E−, or the name of a further variant. */
export const variantLabel = (name: VariantName): string => (isBasic(name) ? labels[name] : name);

/**
 * Groups the variants that were played into those that are read side by side: E+ with E−, an `earlier`
 * variant with its control, and any other with E+. A variant whose sibling was not played stands alone.
 */
export function groupSiblings(played: readonly VariantName[]): VariantName[][] {
  const controls = played.map(toControlName);
  const further = played
    .filter((name) => isFurther(name) && !controls.includes(name))
    .map((name) => [name, played.includes(toControlName(name)) ? toControlName(name) : ePlus]);
  return [variantNames, ...further]
    .map((names) => names.filter((name) => played.includes(name)))
    .filter((names) => names.length);
}

/** Builds an object with one value for each variant, such as `{ plus: …, minus: … }`. */
export const byVariant = <T>(make: (variant: Variant) => T): Record<Variant, T> =>
  Object.fromEntries(variantNames.map((variant) => [variant, make(variant)])) as Record<Variant, T>;
