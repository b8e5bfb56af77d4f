import type { StepName } from '../../../authoring/steps.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Draft, PairFields } from '../../../dataset/draft.js';
import type { Size } from '../../../views/layout.js';
import type { Line } from '../../../views/spans.js';
import type { Binding } from '../../bindings.js';

/** What the wizard gives each of its steps. */
export interface Step {
  dataset: Dataset;
  draft: Draft;
  set: (fields: PairFields) => void;
  /** Runs `write`, unless what it replaces was changed by a command or an editor after it was shown. */
  save: (replaced: (draft: Draft) => unknown, write: () => void) => void;
  goTo: (step: StepName) => void;
  /** The rows above the step, the room below them, and the keys that move between steps. */
  top: Line[];
  size: Size;
  bindings: Binding[];
}
