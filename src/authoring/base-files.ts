import type { Repo } from '../dataset/repo.js';
import type { Entry } from '../platform/file-tree.js';
import { sourceFiles } from '../sandbox/git-source.js';
import { withSandbox } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';

/** A repository's tracked files before any fixture. Only an image or a setup needs a sandbox. */
export async function baseFiles(repo: Repo, sandboxes: Sandboxes): Promise<Entry[]> {
  if (repo.source.kind !== 'image' && !repo.spec.setup) return sourceFiles(repo, sandboxes.options);
  const base = await sandboxes.base(repo);
  return withSandbox(base, sandboxes.options.signal, (sandbox) => sandbox.read(base.tracked));
}
