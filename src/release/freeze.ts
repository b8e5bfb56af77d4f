import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requiredAnnotators } from '../annotation/consensus.js';
import { checkPairs, type CheckOptions, type PairReport } from '../checks/check-pairs.js';
import { checkName, releaseFile, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type LoadedPair, type Pair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { releaseNames } from '../dataset/releases.js';
import type { ReleaseManifest } from '../dataset/schemas/release.js';
import { trackIgnoredFiles } from '../dataset/source-folder.js';
import { toJson, writeAtomic, writeFolderAtomic } from '../platform/atomic.js';
import { groupBy } from '../platform/collections.js';
import { EnvironmentError, formatProblem, InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { listApprovals } from '../review/approvals.js';
import { withFolders } from '../sandbox/delta.js';
import { writeEntries } from '../sandbox/local/files.js';
import { aboutFile, aboutOf, cardOf } from './card.js';
import { describeRelease, refuseCanary, type ReleaseDescription } from './manifest.js';
import { filesHash, releaseFiles, verifyRelease } from './verify.js';
import { frozenFiles } from './write.js';

export interface FreezeReleaseOptions extends CheckOptions {
  /** By default the next of v1, v2 and so on. */
  name?: string;
  /** Takes pairs that pass their checks but lack two people's approval. The card says so. */
  unreviewed?: boolean;
  dryRun?: boolean;
}

export interface Frozen {
  /** Null for a dry run. */
  folder: string | null;
  release: ReleaseDescription;
  left_out: { pair: string; reason: string }[];
}

function nextName(dataset: Dataset): string {
  const numbers = releaseNames(dataset).map((name) => Number(/^v(\d+)$/.exec(name)?.[1] ?? 0));
  return `v${Math.max(0, ...numbers) + 1}`;
}

function objectionTo({ pair, problems }: LoadedPair, unreviewed: boolean): string | undefined {
  if (!pair) return problems.map(formatProblem)[0];
  const { people, objections } = listApprovals(pair);
  if (people.length >= requiredAnnotators) return undefined;
  if (objections.length) return `${objections.join(' and ')} asked for changes`;
  return unreviewed ? undefined : 'two people have not approved it';
}

/** A release must not depend on what the machine that made it happened to lack. */
function failureOf({ id, checks }: PairReport): string | undefined {
  const failed = checks.filter(({ status }) => status === 'fail').map((check) => check.id);
  if (failed.length) return `it fails ${failed.join(', ')}`;
  const skipped = checks.find(({ status }) => status === 'skip');
  if (!skipped) return undefined;
  throw new EnvironmentError(
    `${id} cannot be checked here: ${skipped.message}`,
    'Mend that, or name the other pairs with --pair.',
  );
}

const mostReasons = 5;

/** The commonest reasons, a line each. */
const tally = (left: Frozen['left_out']): string[] =>
  [...groupBy(left, ({ reason }) => reason.replace(/\n.*/s, ''))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, mostReasons)
    .map(
      ([reason, [first, ...more]]) =>
        `  ${first?.pair ?? ''}${more.length ? ` and ${more.length} more` : ''}: ${reason}`,
    );

const usage = (name: string) =>
  [
    "This folder is a dataset of its own. Put it in a dataset's `releases/`, and:",
    `\`\`\`sh\nparanoia release verify ${name}\nparanoia run --release ${name} --agent NAME\n\`\`\``,
  ].join('\n\n');

/** Writes a release's files into `folder`, and proves that they open as the same pairs. */
export function writeRelease(
  dataset: Dataset,
  [release, pairs]: [ReleaseDescription, Pair[]],
  folder: string,
): void {
  const files = frozenFiles(dataset, pairs, folder, release.canary);
  refuseCanary(files, release.canary);
  const about = aboutOf(dataset);
  const card = fileEntry('README.md', cardOf(release, about, usage(release.name)));
  // An export writes its own card, which must say of the release what this one does.
  const kept = about ? [fileEntry(aboutFile, `${about}\n`)] : [];
  writeEntries(folder, withFolders([...files, card, ...kept]));
  const manifest: ReleaseManifest = { ...release, files_hash: filesHash(folder) };
  writeAtomic(join(folder, releaseFile), toJson(manifest));
  const { problems } = verifyRelease(undefined, folder);
  if (!problems.length) return;
  const hint = 'A pair may not be named source, context or Dockerfile, nor change meanwhile.';
  throw new InputError({ message: `the copy is not true: ${problems.join('; ')}`, hint });
}

/** Freezes the accepted pairs as releases/<name>. Each is checked first, from the cache if it can. */
export async function freezeRelease(
  dataset: Dataset,
  options: FreezeReleaseOptions = {},
): Promise<Frozen> {
  const { unreviewed = false, dryRun } = options;
  const name = checkName(options.name ?? nextName(dataset), 'release');
  const folder = join(dataset.root, 'releases', name);
  const taken = () =>
    new InputError({
      file: `releases/${name}`,
      message: 'this exists already',
      hint: 'A release never changes. Give a new name.',
    });
  if (existsSync(folder)) throw taken();
  const all = selectPairs(dataset, options.pairs).map((id) => tryLoadPair(dataset, id));
  const reasons = new Map(all.map((loaded) => [loaded.id, objectionTo(loaded, unreviewed)]));
  const ready = () => all.flatMap(({ id, pair }) => (pair && !reasons.get(id) ? pair : []));
  const ids = ready().map(({ id }) => id);
  const reports = ids.length ? (await checkPairs(dataset, { ...options, pairs: ids })).pairs : [];
  for (const report of reports) reasons.set(report.id, failureOf(report));

  const pairs = ready();
  const left = [...reasons].flatMap(([pair, reason]) => (reason ? { pair, reason } : []));
  if (!pairs.length) {
    const hint = unreviewed
      ? '`paranoia check` says what is wrong with them.'
      : '`paranoia review` records approvals. --unreviewed takes pairs that only pass their checks.';
    throw new InputError({
      message: [`no pair ${unreviewed ? 'can be released' : 'is accepted'}`, ...tally(left)].join(
        '\n',
      ),
      hint,
    });
  }
  const checks = new Map(reports.map((report) => [report.id, report.checks]));
  const release = describeRelease(dataset, name, pairs, checks);
  const fill = (draft: string) => writeRelease(dataset, [release, pairs], draft);
  if (!dryRun && !(await writeFolderAtomic(folder, fill))) throw taken();
  if (!dryRun) trackIgnoredFiles(folder, releaseFiles(folder));
  return { folder: dryRun ? null : folder, release, left_out: left };
}
