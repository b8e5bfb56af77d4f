// The whole of `repo add`: adds each source, sets it up and vets it. One that fails spoils no other.

import { fail } from '../checks/check.js';
import type { Dataset } from '../dataset/dataset.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { addRepo, type AddOptions } from './add.js';
import { describeSetUpFailure, setUpRepo } from './set-up.js';
import type { SetUpEvent, SetUpOptions, SetUpResult } from './set-up.js';
import { validateCutoff, vetRepo, type VetReport } from './vet.js';

export type AddedRepo = Awaited<ReturnType<typeof addRepo>>;

/** What became of one source. `set_up` and `findings` are null if nothing was to be run. */
export type AddOutcome = { from: string } & (
  | (AddedRepo & { set_up: SetUpResult | null; findings: VetReport['findings'] | null })
  | { error: InputError | EnvironmentError }
);

export type AddEvent =
  SetUpEvent | ({ type: 'added' } & AddedRepo) | { type: 'finished'; outcome: AddOutcome };

export interface AddReposOptions extends Omit<AddOptions, 'from'>, Omit<SetUpOptions, 'onEvent'> {
  /** With false, nothing is built or run. */
  vet?: boolean;
  cutoff?: string;
  onEvent?: (event: AddEvent) => void;
}

/** Adds, sets up and vets each source in turn. A source that cannot be added has an `error`. */
export async function addRepos(
  dataset: Dataset,
  sources: string[],
  options: AddReposOptions = {},
): Promise<AddOutcome[]> {
  if (options.cutoff !== undefined) validateCutoff(options.cutoff);
  if (options.name !== undefined && sources.length > 1) {
    const hint = 'Leave out `--name`, or add that source by itself.';
    throw new InputError({ message: 'several sources cannot share one name', hint });
  }
  const outcomes: AddOutcome[] = [];
  for (const from of sources) {
    options.signal?.throwIfAborted();
    const outcome = await addAndSetUp(dataset, from, options).catch((error: unknown) => {
      if (error instanceof InputError || error instanceof EnvironmentError) return { from, error };
      throw error;
    });
    options.onEvent?.({ type: 'finished', outcome });
    outcomes.push(outcome);
  }
  return outcomes;
}

async function addAndSetUp(
  dataset: Dataset,
  from: string,
  options: AddReposOptions,
): Promise<AddOutcome> {
  const added = await addRepo(dataset, { ...options, from });
  options.onEvent?.({ type: 'added', ...added });
  if (options.vet === false) return { from, ...added, set_up: null, findings: null };

  const result = await setUpRepo(dataset, added.name, options);
  // Vetting would run a failed setup once more. A copy of the dataset reads the new repo.yaml.
  const findings =
    !result.ok && result.failure.stage === 'setup'
      ? [{ id: 'builds', ...fail(describeSetUpFailure(result.failure)) }]
      : (await vetRepo({ ...dataset }, added.name, options)).findings;
  return { from, ...added, set_up: result, findings };
}
