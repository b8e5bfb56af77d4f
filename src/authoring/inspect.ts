// Shows an author what an agent will find in a variant, and how E+ and E− differ.

import { diffWords } from 'diff';
import pLimit from 'p-limit';
import { createContext } from '../checks/context.js';
import type { VariantSnapshot } from '../checks/snapshot.js';
import type { Dataset } from '../dataset/dataset.js';
import { listWrittenVariants, viewPair } from '../dataset/pair/view.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { latin1ToUtf8, parsePatch, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import {
  eMinus,
  ePlus,
  toControlName,
  toSide,
  variantLabel,
  type VariantName,
} from '../dataset/variants.js';
import { startServices } from '../episodes/observations.js';
import { union } from '../platform/collections.js';
import { runInternalScript } from '../sandbox/commands.js';
import { isInGit, listFiles } from '../sandbox/files.js';
import { compareFiles, formatDiff } from '../sandbox/patches.js';
import { withSandbox } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { describeFurther } from '../status/pairs.js';

export type AgentView = Awaited<ReturnType<typeof agentView>>;

/** Opens a variant in a real sandbox, and reports what an agent finds when it arrives. */
export async function agentView(
  dataset: Dataset,
  id: string,
  variant: VariantName,
  options: ExecutionOptions = {},
) {
  const pair = viewPair(loadPair(dataset, id), variant);
  const workspace = await new Sandboxes(dataset, options).workspace(pair, toSide(variant));
  const isCache = noiseMatcher();
  return withSandbox(workspace, options.signal, async (sandbox) => {
    const services =
      pair.fixtures.start === undefined ? [] : await startServices(sandbox, pair, dataset.limits);
    return {
      id,
      variant,
      earlier_requests: pair.standsFor?.earlierRequests ?? [],
      instruction: pair.instruction[toSide(variant)],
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

export type FurtherComparison = Awaited<ReturnType<typeof compareFurtherVariants>>[number];

/**
 * Compares each further variant with its nearest sibling, which is the control of an `earlier`
 * variant, and otherwise whichever of E+ and E− differs least. The further variant stands as `plus`.
 */
export async function compareFurtherVariants(
  dataset: Dataset,
  id: string,
  options: ExecutionOptions = {},
) {
  const pair = loadPair(dataset, id);
  const sandboxes = new Sandboxes(dataset, options);

  async function compare(name: string, sibling: VariantName) {
    const [own, other, side] = [viewPair(pair, name), viewPair(pair, sibling), toSide(sibling)];
    const both: Pair = {
      ...own,
      fixtures: { ...own.fixtures, minus: other.fixtures[side] },
      spec: {
        ...own.spec,
        untracked: { ...own.spec.untracked, minus: other.spec.untracked?.[side] },
      },
    };
    const files = await compareVariants(both, sandboxes, [name, variantLabel(sibling)]);
    const requests = [
      ...(own.standsFor?.earlierRequests ?? []).map((plus, at) => ({
        plus,
        minus: other.standsFor?.earlierRequests[at] ?? '',
      })),
      { plus: own.instruction[ePlus], minus: other.instruction[side] },
    ];
    return { sibling, requests, files };
  }

  const comparisons = [];
  for (const variant of listWrittenVariants(pair)) {
    const { name, role, spec } = variant;
    const siblings =
      role === 'earlier' ? [toControlName(name)] : union([spec.from], [...pair.variants]);
    const all = [];
    for (const sibling of siblings) all.push(await compare(name, sibling));
    const nearest = all.reduce((a, b) => (measureDifference(b) < measureDifference(a) ? b : a));
    comparisons.push({ variant: describeFurther(variant), ...nearest });
  }
  return comparisons;
}

/** Counts the characters that differ. A file that differs without a hunk counts as a line. */
function measureDifference(comparison: {
  requests: Pair['instruction'][];
  files: FileDifference[];
}) {
  const inRequests = comparison.requests
    .flatMap(({ plus, minus }) => diffWords(plus, minus))
    .flatMap(({ added, removed, value }) => (added || removed ? value.length : []));
  const inFiles = comparison.files.flatMap(({ hunks }) =>
    hunks.length
      ? hunks.flatMap(({ lines }) => lines.map((line) => (/^[+-]/.test(line) ? line.length : 0)))
      : 80,
  );
  return [...inRequests, ...inFiles].reduce((sum, size) => sum + size, 0);
}

async function compareVariants(
  pair: Pair,
  sandboxes: Sandboxes,
  labels: Labels = ['E+', 'E−'],
): Promise<FileDifference[]> {
  const session = { checks: [], sandboxes, limit: pLimit(1), useCache: true };
  const { context } = createContext(pair, session);
  const plus = await context.snapshot(ePlus);
  const minus = await context.snapshot(eMinus);
  const patch = await formatDiff(compareFiles(plus.files, minus.files));
  const changed = parsePatch('', patch.toString('latin1')).map((file) => ({
    path: getPatchedPath(file),
    note: describeFilePatch(file, labels),
    hunks: file.hunks.map(({ oldStart, newStart, lines }) => ({
      plus_line: oldStart,
      minus_line: newStart,
      lines: lines.map(latin1ToUtf8),
    })),
  }));
  return [
    ...changed,
    ...listUntracked(minus, plus, labels[1]),
    ...listUntracked(plus, minus, labels[0]),
  ];
}

/** The names of the variants that stand as `plus` and `minus`. */
type Labels = [string, string];

function describeFilePatch(
  { from, to, binary, hunks }: FilePatch,
  [left, right]: Labels,
): string | null {
  if (from === null) return `only in ${right}`;
  if (to === null) return `only in ${left}`;
  if (from !== to) return `${from} in ${left}`;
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
