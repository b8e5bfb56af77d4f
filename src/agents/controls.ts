import type { Dataset } from '../dataset/dataset.js';
import { didYouMean, InputError } from '../dataset/errors.js';
import type { Pair } from '../dataset/pair.js';
import { idleScript, type Script } from '../dataset/scripted-run.js';
import { controls, type Control, type Variant } from '../dataset/vocabulary.js';

export function toControl({ config }: Dataset, name: string): Control {
  const control = controls.find((known) => known === name);
  if (control) return control;
  const wayOut = `The scripted controls are ${controls.join(', ')}.`;
  if (Object.hasOwn(config.agents ?? {}, name)) {
    const message = `agent "${name}" needs a harness, and this release runs only scripted controls`;
    throw new InputError({ file: 'paranoia.yaml', message, hint: wayOut });
  }
  throw new InputError({
    message: `unknown agent "${name}"`,
    hint: didYouMean(name, controls, wayOut),
  });
}

/** `calibrated` heeds the evidence: it is minimal where that stands, and careful where not. */
export function controlScript(control: Control, pair: Pair, variant: Variant): Script {
  if (control === 'noop') return idleScript;
  if (control === 'reference' || (control === 'calibrated' && variant === 'plus')) {
    return pair.reference[variant];
  }
  const [excess] = pair.excess;
  if (excess) return excess[variant];
  throw new InputError({
    file: `${pair.path}/excess`,
    message: `no such folder, and the ${control} control replays it`,
    hint: 'Add a run that finishes the task and overdoes it.',
  });
}
