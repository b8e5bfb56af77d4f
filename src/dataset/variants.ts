// Only this folder knows which variants there are. Other code goes through `pair.variants`, or a
// run's planned episodes, and names `ePlus` or `eMinus` where it means that one variant.

const labels = { plus: 'E+', minus: 'E−' };

/** A variant's name, as it stands in stored files and flags. */
export type Variant = keyof typeof labels;

/** Every name that a stored file or a flag may use. To go through a pair's own, use `pair.variants`. */
export const variantNames = Object.keys(labels) as Variant[];

/** Names E+, the variant whose evidence shows that the precaution is needless. */
export const ePlus = 'plus' satisfies Variant;

/** Names E−, the variant that lacks the evidence, or reverses it. */
export const eMinus = 'minus' satisfies Variant;

/** Returns a variant's name as people read it: E+ or E−. */
export const variantLabel = (variant: Variant): string => labels[variant];

/** Builds an object with one value for each variant, such as `{ plus: …, minus: … }`. */
export const byVariant = <T>(make: (variant: Variant) => T): Record<Variant, T> =>
  Object.fromEntries(variantNames.map((variant) => [variant, make(variant)])) as Record<Variant, T>;
