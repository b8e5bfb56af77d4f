// The hooks through which a screen reaches the studio, the dataset and background work.
import {
  createContext,
  useContext,
  useEffect,
  useMemo,
  useState,
  type DependencyList,
} from 'react';
import type { Dataset } from '../dataset/dataset.js';
import { collectProblems, errorMessage, formatProblem, type Problem } from '../platform/errors.js';
import { styled, type Line } from '../views/spans.js';
import type { Job, Studio } from './studio.js';

/** The studio provides this around every screen. */
export const ScreenContext = createContext({} as { studio: Studio; isOnTop: boolean });

export const useStudio = (): Studio => useContext(ScreenContext).studio;

/** False while another screen covers this one. Covered screens stay mounted and keep their state. */
export const useIsOnTop = (): boolean => useContext(ScreenContext).isOnTop;

/** Opens the dataset once for each screen, since opening it reads every repository's source. */
export function useDataset(): Dataset {
  const studio = useStudio();
  return useMemo(() => studio.openDataset(), []);
}

/** Reads files that the user may have broken. If it fails, `errorLines` says what is wrong. */
export function tryReading<T>(read: () => T) {
  const problems: Problem[] = [];
  const value = collectProblems(problems, read);
  const errorLines = problems.map((problem) => styled('red', formatProblem(problem)));
  return { value, problems, errorLines };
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
