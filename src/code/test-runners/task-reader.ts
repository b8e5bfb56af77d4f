// The contract between the readers of task runners and their caller.

export interface Task {
  script: string;
  /** Where the script runs, relative to the command's folder. */
  folder?: string;
  /** The name of the tox environment, nox session or Python version in which it runs. */
  environment?: string;
}

/** Paths are relative to the command's folder. */
export interface TaskContext {
  readFile: (path: string) => string | undefined;
  /** Lists the folders at or below the command's that have a package.json. */
  listPackages: () => string[];
  /** The variables that are set before the command. */
  variables: Map<string, string>;
}

/** Returns undefined if the command names no task, and so may be a mere wrapper. */
export type TaskReader = (args: string[], context: TaskContext) => Task[] | undefined;
