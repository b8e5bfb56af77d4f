import { parsePlace } from '../authoring/evidence.js';
import type { PairFields } from '../dataset/draft.js';
import { InputError } from '../platform/errors.js';

export interface FieldFlags extends Omit<
  PairFields,
  'plus' | 'minus' | 'waive' | 'terms' | 'termsExcept'
> {
  plus?: string[];
  minus?: string[];
  term?: string[];
  termExcept?: string[];
  untrackedBoth?: string[];
  waive?: string[];
}

/** Splits NAME=VALUE. */
function assignment(flag: string, given: string): [string, string] {
  const at = given.indexOf('=');
  if (at > 0) return [given.slice(0, at), given.slice(at + 1)];
  throw new InputError({ message: `${flag} takes NAME=VALUE, not "${given}"` });
}

/** The fields other than the evidence's two sides, whose meaning depends on where it stands. */
export function plainFields(flags: FieldFlags): PairFields {
  const items = (values?: string[]) => values?.filter((value) => value.trim());
  return {
    ...flags,
    plus: undefined,
    minus: undefined,
    terms: items(flags.term),
    termsExcept: items(flags.termExcept),
    untracked: { both: items(flags.untrackedBoth) },
    minimal: items(flags.minimal),
    minimalMinus: items(flags.minimalMinus),
    baseline: items(flags.baseline),
    unnecessary: items(flags.unnecessary),
    unnecessaryMinus: items(flags.unnecessaryMinus),
    waive: Object.fromEntries(flags.waive?.map((given) => assignment('--waive', given)) ?? []),
  };
}

export function evidenceFields({ plus, minus }: FieldFlags, where: PairFields['in']): PairFields {
  if (!where && (plus ?? minus)) {
    throw new InputError({
      message: 'the evidence has no place yet',
      hint: 'Give --situation or --in too.',
    });
  }
  const side = (values?: string[]) =>
    where === 'instruction' ? values?.join(' ') : values?.filter(Boolean).map(parsePlace);
  return { plus: side(plus), minus: side(minus) };
}
