import { useEffect, useState, type DependencyList } from 'react';
import { errorMessage } from '../../platform/errors.js';
import { styled, type Line } from '../../views/spans.js';
import { useStudio, type Job } from '../studio.js';

/**
 * Runs a job behind a screen, again whenever `inputs` change, and cancels it when the screen goes.
 * The last value stays until the next one is there. `pending` is what to show while there is none.
 */
export function useTask<T>(doing: string, task: (job: Job) => Promise<T>, inputs: DependencyList) {
  const studio = useStudio();
  const [value, setValue] = useState<T>();
  const [pending, setPending] = useState<Line[]>([]);
  const [hasFailed, setHasFailed] = useState(false);
  useEffect(() => {
    const show = (step: string) => setPending([styled('dim', `${step}…`)]);
    const job = studio.job(show);
    show(doing);
    function settle(result: T | undefined, lines: Line[]): void {
      if (job.signal.aborted) return;
      setValue(result);
      setPending(lines);
      setHasFailed(lines.length > 0);
    }
    studio
      .withConsent(() => task(job))
      .then(
        (result) => settle(result, []),
        (error: unknown) => settle(undefined, [styled('red', errorMessage(error))]),
      );
    return job.cancel;
  }, inputs);
  return { value, pending, hasFailed };
}
