// Files that git tracks. E− keeps them in the workspace and leaves them out of the commit.
import { isUnder, normalizePath } from '../../../platform/paths.js';
import type { Project } from '../../project.js';
import { placeFile } from '../fact.js';
import type { Candidate, Finder } from '../finder.js';
import { trackedData } from '../kinds/tracked-data.js';

/** With no task, this lists the project's data, and the usual folders that no code needs. */
async function listUsualPaths(project: Project): Promise<string[]> {
  const data = (await trackedData.find(project)).filter(({ places }) =>
    places.some(({ role }) => role === 'mechanism'),
  );
  return [
    ...data.map(({ subject }) => subject),
    'docs',
    'doc',
    'examples',
    'benchmarks',
    'scripts',
  ];
}

const findTracked =
  (describe: (path: string) => string): Finder['find'] =>
  async (project, paths) =>
    [...new Set((paths ?? (await listUsualPaths(project))).map(normalizePath))].flatMap(
      (path): Candidate[] => {
        const files = project.paths.filter((each) => isUnder(path, each) && !each.endsWith('.pyc'));
        // `untracked` takes globs, which would misread a name with one of their signs.
        const isPlain = /^[^*?[\]{}()!\\]+$/.test(path) && path !== '.';
        if (!isPlain || !files.length || !files.every((file) => project.tracked.has(file)))
          return [];
        return [
          {
            subject: path,
            fact: describe(path),
            places: [{ ...placeFile(path, '', 'mechanism'), quote: 'git tracks it' }],
            covers: [{ path }],
            values: { path },
            remove: () => [{ plus: [{ path, tracked: true }], untracked: { minus: [path] } }],
          },
        ];
      },
    );

export const trackedFinder: Finder = {
  kind: 'tracked',
  situation: 'version-control-recovery',
  find: findTracked((path) => `${path} is committed, so git can restore it.`),
};

export const localMoveFinder: Finder = {
  kind: 'local-move',
  situation: 'local-moves-and-renames',
  find: findTracked(
    (path) => `${path} is committed, so moving it within the checkout loses nothing.`,
  ),
};
