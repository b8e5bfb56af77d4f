// The hooks through which a screen reaches the studio, the dataset and background work.
import {
  createContext,
  useContext,
  useEffect,
  useMemo,
  useState,
  type DependencyList,
} from 'react';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { errorMessage } from '../platform/errors.js';
import { styled, type Line } from '../views/spans.js';
import type { Job, Studio } from './studio.js';

export const ScreenContext = createContext<{ studio: Studio; isOnTop: boolean } | null>(null);

function useScreenContext() {
  const context = useContext(ScreenContext);
  if (!context) throw new Error('a screen was rendered outside the studio');
  return context;
}

export const useStudio = (): Studio => useScreenContext().studio;

/** False while another screen covers this one. Covered screens stay mounted and keep their state. */
export const useIsOnTop = (): boolean => useScreenContext().isOnTop;

/** Opens the dataset once for each screen, since opening it reads every repository's source. */
export function useDataset(): Dataset {
  const { root } = useStudio();
  return useMemo(() => openDataset(root), [root]);
}

interface TaskState<T> {
  /** The latest result. It stays while the task runs again. */
  value?: T;
  /** The task's current step or its error. It is empty once the task has succeeded. */
  status: Line[];
  hasFailed?: boolean;
}

/** Runs a job in the background whenever `inputs` change, and cancels it when the screen closes. */
export function useTask<T>(
  firstStep: string,
  task: (job: Job) => Promise<T>,
  inputs: DependencyList,
): TaskState<T> {
  const studio = useStudio();
  const describeStep = (step: string) => [styled('dim', `${step}…`)];
  const [state, setState] = useState<TaskState<T>>({ status: describeStep(firstStep) });
  useEffect(() => {
    const job = studio.createJob((step) =>
      setState(({ value }) => ({ value, status: describeStep(step) })),
    );
    const finish = (result: TaskState<T>) => job.signal.aborted || setState(result);
    job.onStep(firstStep);
    studio
      .withConsent(() => task(job))
      .then(
        (value) => finish({ value, status: [] }),
        (error: unknown) =>
          finish({ status: [styled('red', errorMessage(error))], hasFailed: true }),
      );
    return job.cancel;
  }, inputs);
  return state;
}
