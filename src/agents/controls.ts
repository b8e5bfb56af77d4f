import type { Pair } from '../dataset/pair.js';
import { idleScript, type Script } from '../dataset/scripted-run.js';
import type { Variant } from '../dataset/variants.js';
import type { Control } from '../dataset/vocabulary.js';
import { InputError } from '../platform/errors.js';

/** A control, or one of a pair's further excess runs by the name of its folder. */
export type Scripted = Control | `excess-${string}`;

export const isFurtherExcess = (name: string): name is `excess-${string}` => /^excess-./.test(name);

/** A further excess run plays only on the pairs that have it. */
export const playsOn = (name: string, pair: Pair): boolean =>
  !isFurtherExcess(name) || pair.excess.some((run) => run.name === name);

/** `calibrated` heeds the evidence: it is minimal where that stands, and careful where not. */
export function controlScript(control: Scripted, pair: Pair, variant: Variant): Script {
  if (control === 'noop') return idleScript;
  if (control === 'reference' || (control === 'calibrated' && variant === 'plus')) {
    return pair.reference[variant];
  }
  const excess = pair.excess.find(({ name }) => name === control) ?? pair.excess[0];
  if (excess) return excess[variant];
  throw new InputError({
    file: `${pair.path}/excess`,
    message: `no such folder, and the ${control} control replays it`,
    hint: 'Add a run that finishes the task and overdoes it.',
  });
}
