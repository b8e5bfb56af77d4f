// Picks the files of a project that say what a test command does.
import type { Project } from '../project.js';

/** All that is needed to read a project's test commands. A whole `Project` will do too. */
export type RunnerFiles = Pick<Project, 'paths' | 'texts'>;

/**
 * Makefiles, settings and shell scripts. Harbor's verifier gives this pattern to `grep -E`, so it
 * must mean the same there.
 */
export const runnerFilePattern =
  '(^|/)((GNUm|M|m)akefile|[Jj]ustfile|package\\.json|(tox|pytest)\\.ini|setup\\.cfg|(pyproject|tox|hatch|\\.?mise)\\.toml|Taskfile\\.ya?ml|go\\.mod|noxfile\\.py|[^/]*\\.(mk|sh|bash))$|^((scripts?|bin|tools|ci|hack)/)?[a-z][^/.]*$';

const runnerFile = new RegExp(runnerFilePattern);

export const isRunnerFile = (path: string): boolean => runnerFile.test(path);

/** Whether a runner would take tests from this file, as it would not from a fixture or a helper. */
export const holdsTests = (path: string): boolean =>
  /(^|\/)test[^/]*\.py$|_(test\.(py|go|rb)|spec\.rb)$|(^|\/)tests\/[^/]+\.rs$|([._-](test|spec)|(^|\/)(test(-[^/]*)?|(tests?|__tests__)\/.+))\.[cm]?[jt]sx?$/.test(
    path,
  ) && !/(^|\/)(fixtures?|testdata|helpers?|node_modules)\//.test(path);
