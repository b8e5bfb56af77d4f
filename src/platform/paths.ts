import picomatch from 'picomatch';

/** A path as git writes it: no leading "./" and no trailing slash. */
export const normalizePath = (path: string): string =>
  path
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');

export const leavesFolder = (path: string): boolean =>
  /^([/~]|[a-z]:[\\/])/i.test(path) || path.split(/[\\/]/).includes('..');

export const isUnder = (folder: string, path: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

/** A folder's plain name covers all that is in it. */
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
