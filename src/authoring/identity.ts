import { tryGitSync } from '../platform/git.js';
import { findProgram } from '../platform/programs.js';

/** The name under which pairs are written and reviewed: the one given, or the one that git knows. */
export function whoAmI(given?: string, folder?: string): string {
  const fromGit = () =>
    findProgram('git') &&
    tryGitSync(['config', 'user.name'], { cwd: folder ?? '.' })
      ?.toString()
      .trim();
  return given?.trim() || process.env.PARANOIA_USER || fromGit() || process.env.USER || 'author';
}
