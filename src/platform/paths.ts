// Relative paths and globs, as they are written in a dataset's files, with forward slashes.
import picomatch from 'picomatch';

/** Writes a path as git does, with no leading "./" and no trailing slash. */
export const normalizePath = (path: string): string =>
  path
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');

/** Whether a path is absolute or holds "..", on any system. */
export const leavesFolder = (path: string): boolean =>
  /^([/~]|[a-z]:[\\/])/i.test(path) || path.split(/[\\/]/).includes('..');

/** Whether `path` is `folder` or lies below it. The empty folder is the root. */
export const isUnder = (folder: string, path: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

/** Adds `docs/**` to `docs`, so that a folder's plain name matches everything in it. */
export const expandFolderGlobs = (globs: string | readonly string[]): string[] =>
  [globs].flat().flatMap((glob) => {
    const bare = glob.replace(/\/+$/, '') || glob;
    return picomatch.scan(bare).isGlob && bare === glob ? [bare] : [bare, `${bare}/**`];
  });

/** Matches paths against globs, dotfiles included. */
export function globMatcher(globs: string | readonly string[] = []): (path: string) => boolean {
  const matches = picomatch(expandFolderGlobs(globs), { dot: true });
  return (path) => matches(path);
}
