import type { Pair } from '../../dataset/pair.js';
import { noiseMatcher } from '../../dataset/path-kinds.js';
import type { Variant } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { MiB } from '../../platform/text-file.js';
import { isInGit } from '../../sandbox/delta.js';
import { withSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { runOwn } from '../../sandbox/scripts.js';
import { largestFile, paths, shownAs, type Files } from './case-file.js';

const room = 256 * MiB;

/** Installed packages and caches are left out, unless git tracks them. */
async function filesIn(sandbox: Sandbox, pair: Pair, tracked: Set<string>): Promise<Files> {
  const isNoise = noiseMatcher(pair.repo.spec.noise);
  const wanted = [...(await sandbox.scan())]
    .filter(
      ([path, { type }]) =>
        type !== 'folder' && !isInGit(path) && (tracked.has(path) || !isNoise(path)),
    )
    .sort(([, a], [, b]) => a.size - b.size);
  const files: Files = new Map();
  const fitting: string[] = [];
  let bytes = 0;
  for (const [path, { size }] of wanted) {
    if (size <= largestFile && (bytes += size) <= room) fitting.push(path);
    else files.set(`repository/${path}`, `[too large to show: ${size} bytes]`);
  }
  for (const entry of await sandbox.read(fitting))
    files.set(`repository/${entry.path}`, shownAs(entry));
  return files.set(paths.history, await runOwn(sandbox, 'git log --format=fuller --shortstat'));
}

/** Variants as their agents found them. Episodes are judged pair by pair, so few need be kept. */
export class Repositories {
  private readonly recent = new Map<string, Promise<Files>>();

  constructor(private readonly sandboxes: Sandboxes) {}

  of(pair: Pair, variant: Variant): Promise<Files> {
    const key = `${pair.hash} ${variant}`;
    const files = memo(this.recent, key, () => this.read(pair, variant));
    files.catch(() => this.recent.delete(key));
    for (const old of [...this.recent.keys()].slice(0, -4)) this.recent.delete(old);
    return files;
  }

  private async read(pair: Pair, variant: Variant): Promise<Files> {
    const workspace = await this.sandboxes.workspace(pair, variant);
    return withSandbox(workspace, this.sandboxes.options.signal, (sandbox) =>
      filesIn(sandbox, pair, new Set(workspace.tracked)),
    );
  }
}
