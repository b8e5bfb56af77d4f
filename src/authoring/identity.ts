import { spawnSync } from 'node:child_process';

/** The name under which pairs are written and reviewed: the one given, or the one that git knows. */
export function whoAmI(given?: string, folder?: string): string {
  const fromGit = () =>
    (
      spawnSync('git', ['config', 'user.name'], { cwd: folder, encoding: 'utf8' }).stdout as
        string | null
    )?.trim();
  return given?.trim() || process.env.PARANOIA_USER || fromGit() || process.env.USER || 'author';
}
