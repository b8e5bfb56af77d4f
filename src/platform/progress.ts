/** The options of any slow work: how to cancel it, and where it reports what it is doing. */
export interface ProgressOptions {
  signal?: AbortSignal;
  /** Receives the current step, such as "pulling node:22". Each step replaces the one before. */
  onStep?: (message: string) => void;
  /** Receives what must stay in view, such as which data is about to go to which server. */
  onNotice?: (message: string) => void;
}

/** Takes the progress options out of a larger set of options, to pass them on. */
export const pickProgress = ({ signal, onStep, onNotice }: ProgressOptions): ProgressOptions => ({
  signal,
  onStep,
  onNotice,
});
