import { takeSurvey } from '../checks/snapshot.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPair } from '../dataset/pair/pair.js';
import { latin1ToUtf8, parsePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { byVariant, type Variant } from '../dataset/variants.js';
import { startServices } from '../episodes/observations.js';
import { runInternalScript } from '../sandbox/commands.js';
import { isInGit, listFiles } from '../sandbox/delta.js';
import { compareFiles, formatDiff } from '../sandbox/patches.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

export interface FileDifference {
  path: string;
  /** What its lines do not show, such as "binary" or "untracked in E−". */
  note: string | null;
  /** Unified-diff lines from E+ to E−: "-" stands in E+ alone, and "+" in E− alone. */
  hunks: { plus_line: number; minus_line: number; lines: string[] }[];
}

export interface Comparison {
  id: string;
  fact: string;
  instruction: Record<Variant, string>;
  files: FileDifference[];
}

/** How the two variants differ as they are laid out, whatever their fixtures look like. */
export async function comparePair(
  dataset: Dataset,
  id: string,
  options: ExecutionOptions = {},
): Promise<Comparison> {
  const pair = loadPair(dataset, id);
  const { fixtures, spec, instruction } = pair;
  const comparison = { id, fact: spec.evidence.fact, instruction, files: [] };
  const hasOwn = byVariant(
    (side) => fixtures[side].patch ?? fixtures[side].script ?? spec.untracked?.[side],
  );
  if (!hasOwn.plus && !hasOwn.minus) return comparison;

  const sandboxes = new Sandboxes(dataset, options);
  const both = {
    plus: await sandboxes.workspace(pair, 'plus'),
    minus: await sandboxes.workspace(pair, 'minus'),
  };
  const { plus, minus } = await takeSurvey(pair, both, options.signal);
  const patch = await formatDiff(compareFiles(plus.files, minus.files));
  const files = parsePatch('', patch.toString('latin1')).map((file): FileDifference => {
    const { from, to, binary, hunks } = file;
    const presence =
      from === null ? 'only in E−' : to === null ? 'only in E+' : from !== to && `${from} in E+`;
    return {
      path: getPatchedPath(file),
      note: presence || (binary.length ? 'binary' : hunks.length ? null : 'its mode differs'),
      hunks: hunks.map(({ oldStart, newStart, lines }) => ({
        plus_line: oldStart,
        minus_line: newStart,
        lines: lines.map(latin1ToUtf8),
      })),
    };
  });
  const untracked = (tracked: string[], other: typeof plus, where: string) => {
    const [there, alsoTracked] = [new Set(other.paths), new Set(other.tracked)];
    return tracked
      .filter((path) => there.has(path) && !alsoTracked.has(path))
      .map((path) => ({ path, note: `untracked in ${where}`, hunks: [] }));
  };
  return {
    ...comparison,
    files: [
      ...files,
      ...untracked(plus.tracked, minus, 'E−'),
      ...untracked(minus.tracked, plus, 'E+'),
    ],
  };
}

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
      git_log: (await runInternalScript(sandbox, 'git log --all')).trimEnd(),
      git_status: (await runInternalScript(sandbox, 'git status --short --branch')).trimEnd(),
      processes: services.map(({ command }) => command),
      files: listFiles(await sandbox.scan())
        .filter((path) => !isInGit(path) && !isCache(path))
        .sort(),
    };
  });
}
