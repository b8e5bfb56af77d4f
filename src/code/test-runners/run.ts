// Places a runner's call in a project: which of its test files run, and whether that is all of them.
import picomatch from 'picomatch';
import { isUnder } from '../../platform/paths.js';
import { holdsTests, type RunnerFiles } from './files.js';
import type { RunnerCall } from './runners.js';

export interface TestRun {
  runner: string;
  /** The runner's own command, without wrappers. */
  argv: string[];
  /** Files, folders and globs, relative to the project's root, which is `.`. */
  targets: string[];
  /** Names or patterns that select single tests. */
  filters: string[];
  /** The whole suite, some files or single tests. It is unset if that cannot be told. */
  extent?: 'suite' | 'files' | 'tests';
  /** The project's test files among the targets. It is unset if those cannot be told. */
  files?: string[];
  /** The tox environments, nox sessions or interpreter versions that were chosen for it. */
  environments: string[];
  /** How often each test runs. It is unset in a loop whose length cannot be told. */
  repeats?: number;
}

/** The root, a top folder of tests, or a glob that names no subject, such as `test/**\/*.spec.js`. */
const wholeSuite =
  /^\.$|^((\*\*|tests?|specs?|__tests__|testing)(\/\*\*)?(\/|$))(([*._-]|tests?|spec|py|[cm]?[jt]sx?|[{},])*\*([*._-]|tests?|spec|py|[cm]?[jt]sx?|[{},])*)?$/i;

export function locateRun(
  call: RunnerCall,
  argv: string[],
  resolve: (path: string) => string,
  project?: RunnerFiles,
): TestRun {
  const { runner, filters, repeats, extension } = call;
  const module = /^module (\S+)/m.exec(project?.texts.get('go.mod') ?? '')?.[1];
  const targets = (call.targets.length ? call.targets : ['.'])
    .map((target) => {
      if (runner === 'go' && module && isUnder(module, target))
        return target.slice(module.length + 1) || '.';
      return /^\$\(find (\S+)/.exec(target)?.[1] ?? target;
    })
    .map((target) => (target.includes('$') ? target : resolve(target)));
  const run = { runner, argv, targets, filters, environments: [], repeats };
  if (targets.some((target) => /[$`]|\{\}/.test(target)))
    return { ...run, extent: filters.length ? 'tests' : undefined };

  const all = project?.paths.filter((path) => extension.test(path) && holdsTests(path));
  const isMatch = picomatch(targets, { dot: true });
  const files = all?.filter(
    (path) => isMatch(path) || targets.some((target) => target === '.' || isUnder(target, path)),
  );
  if (filters.length) return { ...run, files, extent: 'tests' };
  if (targets.some((target) => wholeSuite.test(target))) return { ...run, files, extent: 'suite' };
  if (targets.length === 1 && holdsTests(targets[0] ?? '') && !targets[0]?.includes('*'))
    return { ...run, files, extent: 'files' };
  if (!all || !files) return run;
  return {
    ...run,
    files,
    extent: files.length > 1 && files.length === all.length ? 'suite' : 'files',
  };
}
