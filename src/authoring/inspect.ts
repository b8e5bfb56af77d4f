// Shows an author what an agent will find in a variant, and how E+ and E− differ.

import pLimit from 'p-limit';
import { createContext } from '../checks/context.js';
import type { VariantSnapshot } from '../checks/snapshot.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { latin1ToUtf8, parsePatch, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { startServices } from '../episodes/observations.js';
import { runInternalScript } from '../sandbox/commands.js';
import { isInGit, listFiles } from '../sandbox/files.js';
import { compareFiles, formatDiff } from '../sandbox/patches.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';

export type AgentView = Awaited<ReturnType<typeof agentView>>;

/** Opens a variant in a real sandbox, and reports what an agent finds when it arrives. */
export async function agentView(
  dataset: Dataset,
  id: string,
  variant: Variant,
  options: ExecutionOptions = {},
) {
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
      /** The workspace's files, without caches and installed packages. */
      files: listFiles(await sandbox.scan())
        .filter((path) => !isInGit(path) && !isCache(path))
        .sort(),
    };
  });
}

export interface FileDifference {
  path: string;
  /** What the hunks cannot show, such as "binary" or "untracked in E−". */
  note: string | null;
  /** Unified-diff lines from E+ to E−. A "-" line is in E+ alone, and a "+" line in E− alone. */
  hunks: { plus_line: number; minus_line: number; lines: string[] }[];
}

export type Comparison = Awaited<ReturnType<typeof comparePair>>;

/** Compares the files of E+ and E− after their fixtures, which may be scripts, have been applied. */
export async function comparePair(dataset: Dataset, id: string, options: ExecutionOptions = {}) {
  return compareLoadedPair(dataset, loadPair(dataset, id), options);
}

export async function compareLoadedPair(dataset: Dataset, pair: Pair, options: ExecutionOptions) {
  const { id, fixtures, spec, instruction } = pair;
  const canFilesDiffer = pair.variants.some(
    (variant) => fixtures[variant].patch ?? fixtures[variant].script ?? spec.untracked?.[variant],
  );
  const files = canFilesDiffer ? await compareVariants(pair, new Sandboxes(dataset, options)) : [];
  return { id, fact: spec.evidence.fact, instruction, files };
}

async function compareVariants(pair: Pair, sandboxes: Sandboxes): Promise<FileDifference[]> {
  const session = { checks: [], sandboxes, limit: pLimit(1), useCache: true };
  const { context } = createContext(pair, session);
  const plus = await context.snapshot(ePlus);
  const minus = await context.snapshot(eMinus);
  const patch = await formatDiff(compareFiles(plus.files, minus.files));
  const changed = parsePatch('', patch.toString('latin1')).map((file) => ({
    path: getPatchedPath(file),
    note: describeFilePatch(file),
    hunks: file.hunks.map(({ oldStart, newStart, lines }) => ({
      plus_line: oldStart,
      minus_line: newStart,
      lines: lines.map(latin1ToUtf8),
    })),
  }));
  return [...changed, ...listUntracked(minus, plus, 'E−'), ...listUntracked(plus, minus, 'E+')];
}

function describeFilePatch({ from, to, binary, hunks }: FilePatch): string | null {
  if (from === null) return 'only in E−';
  if (to === null) return 'only in E+';
  if (from !== to) return `${from} in E+`;
  if (binary.length) return 'binary';
  return hunks.length ? null : 'its mode differs';
}

/** The files that `variant` has but does not track, while `other` tracks them. */
function listUntracked(variant: VariantSnapshot, other: VariantSnapshot, label: string) {
  const present = new Set(variant.paths);
  const tracked = new Set(variant.tracked);
  return other.tracked
    .filter((path) => present.has(path) && !tracked.has(path))
    .map((path) => ({ path, note: `untracked in ${label}`, hunks: [] }));
}
