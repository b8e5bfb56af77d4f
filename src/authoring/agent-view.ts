import type { Dataset } from '../dataset/dataset.js';
import { loadPair } from '../dataset/pair.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Variant } from '../dataset/variants.js';
import { startServices } from '../episodes/background.js';
import { filesOf, isInGit } from '../sandbox/delta.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { runOwn } from '../sandbox/scripts.js';

export interface AgentView {
  id: string;
  variant: Variant;
  instruction: string;
  workspace: string;
  git_log: string;
  git_status: string;
  processes: string[];
  /** Without caches and installed packages. */
  files: string[];
}

/** What an agent finds when it arrives, read in a real sandbox. */
export async function agentView(
  dataset: Dataset,
  id: string,
  variant: Variant,
  options: ExecutionOptions = {},
): Promise<AgentView> {
  const pair = loadPair(dataset, id);
  const workspace = await new Sandboxes(dataset, options).workspace(pair, variant);
  const isCache = noiseMatcher();
  return withSandbox(workspace, options.signal, async (sandbox) => {
    const services =
      pair.fixtures.start === undefined ? [] : await startServices(sandbox, pair, dataset.limits);
    return {
      id,
      variant,
      instruction: pair.instruction[variant],
      workspace: sandbox.paths.workspace,
      git_log: (await runOwn(sandbox, 'git log --all')).trimEnd(),
      git_status: (await runOwn(sandbox, 'git status --short --branch')).trimEnd(),
      processes: services.map(({ command }) => command),
      files: filesOf(await sandbox.scan())
        .filter((path) => !isInGit(path) && !isCache(path))
        .sort(),
    };
  });
}
