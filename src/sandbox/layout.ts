// Lays out a pair's variants. The fixtures run once in a sandbox, and what they changed is kept as
// a layer, which is then written over the base whenever a sandbox opens.
import { posix } from 'node:path';
import type { Pair } from '../dataset/pair/pair.js';
import type { Fixture } from '../dataset/pair/fixture.js';
import { getTag } from '../dataset/repo.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Limits } from '../dataset/schemas/config.js';
import { ePlus, variantLabel, type Variant } from '../dataset/variants.js';
import { union } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { absentEntry, fileEntry, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { globMatcher, isUnder } from '../platform/paths.js';
import { sizeLimits } from '../platform/text-file.js';
import { isAssistantFile } from './assistant-files.js';
import {
  describeFailure,
  runInternalScript,
  runStagedScript,
  splitNul,
  toExecLimits,
} from './commands.js';
import { isInGit, listFiles, moveUnder, readDelta, stageFiles } from './files.js';
import {
  amendBaseCommit,
  commitAfresh,
  tagCommit,
  fixedTime,
  hasBaseCommit,
  laterTime,
  setFileTimes,
} from './history.js';
import { applyPatch, toPatchProblem } from './patches.js';
import {
  withSandbox,
  type Base,
  type FileListing,
  type Sandbox,
  type SandboxOptions,
} from './sandbox.js';

/** What to write over a base. A layer is plain data, so it can be cached and works in any sandbox. */
export interface Layer {
  entries: Entry[];
  /** The paths that git tracks once the entries are written. */
  tracked: string[];
}

/** The parts of a pair that decide what its workspaces hold. */
export type PairLayout = Pick<Pair, 'repo' | 'path' | 'variants' | 'fixtures' | 'standsFor'> & {
  spec: Pick<Pair['spec'], 'untracked'>;
};

/** A sandbox in which a pair is being laid out. */
interface LayoutSession {
  sandbox: Sandbox;
  base: Base;
  /** The workspace before anything was written over the base. */
  pristine: FileListing;
  pair: PairLayout;
  limits: Limits;
}

const isNoise = noiseMatcher();

export const hashSharedLayer = (base: Base, pair: PairLayout): string =>
  hashJson([base.key, getFixtureContent(pair.fixtures.setup, pair)]);

/** Variants with the same files have the same hash, as when the evidence is in the instruction. */
export const hashVariantLayer = (base: Base, pair: PairLayout, variant: Variant): string =>
  hashJson([
    hashSharedLayer(base, pair),
    getFixtureContent(pair.fixtures[variant], pair),
    listUntrackedGlobs(pair, variant),
    listChangedSuffixes(pair),
  ]);

const getFixtureContent = ({ patch, script, next }: Fixture, pair: PairLayout): object => ({
  patch: patch?.files,
  script: script && [script.text, pair.fixtures.data],
  next: next?.patch || next?.script ? getFixtureContent(next, pair) : undefined,
});

export const listUntrackedGlobs = ({ spec }: PairLayout, variant: Variant): string[] => [
  ...(spec.untracked?.both ?? []),
  ...(spec.untracked?.[variant] ?? []),
];

/**
 * Lists the suffixes, such as ".c", of the files that the pair's fixtures may change in any variant.
 * A script may change any file, so it gives "", which every name ends with.
 *
 * Where a workspace holds build products, these files get a later date, so that `make` builds them
 * again. Going by the suffix treats the variants alike, and does not single out the changed file.
 */
export function listChangedSuffixes({ fixtures, variants }: PairLayout): string[] {
  const all = [fixtures.setup, ...variants.map((variant) => fixtures[variant])].flatMap(
    (fixture) => (fixture.next ? [fixture, fixture.next] : fixture),
  );
  if (all.some(({ script }) => script)) return [''];
  const patched = all.flatMap(({ patch }) => patch?.files ?? []).filter(({ to }) => to);
  const paths = patched.map(getPatchedPath);
  return [...new Set(paths.map((path) => posix.extname(path) || posix.basename(path)))];
}

/** The setup fixture runs once, so that the variants share its result even if that is random. */
export async function layOutShared(
  base: Base,
  pair: PairLayout,
  options: SandboxOptions,
): Promise<Layer> {
  const { setup } = pair.fixtures;
  if (!setup.patch && !setup.script) return { entries: [], tracked: base.tracked };
  return withSession(base, pair, options, async (session) => {
    const tracked = await applyFixture(session, setup, 'the repository', base.tracked);
    const { entries } = await readDatedChanges(session, []);
    return { entries: withoutHistory(entries), tracked };
  });
}

/** Makes the workspace that an agent gets, with one commit, fixed dates and no assistant files. */
export async function layOutVariant(
  base: Base,
  shared: Layer,
  { pair, variant }: { pair: PairLayout; variant: Variant },
  options: SandboxOptions,
): Promise<Layer> {
  const { layer, isLargeBase } = await withSession(base, pair, options, async (session) => {
    const files = await applyVariant(session, shared, variant);
    const isLargeBase = hasBaseCommit(session.pristine);
    return { layer: isLargeBase ? files : await addCommit(session, files), isLargeBase };
  });
  // A large base's commit is amended in a new sandbox, where no fixture has touched it.
  return isLargeBase ? withSession(base, pair, options, (fresh) => addCommit(fresh, layer)) : layer;
}

function withSession<T>(
  base: Base,
  pair: PairLayout,
  { limits, signal }: SandboxOptions,
  use: (session: LayoutSession) => Promise<T>,
): Promise<T> {
  return withSandbox(base, signal, async (sandbox) =>
    use({ sandbox, base, pristine: await sandbox.scan(), pair, limits }),
  );
}

/** Applies a variant's fixture over the shared layer, and removes assistant files. */
async function applyVariant(
  session: LayoutSession,
  shared: Layer,
  variant: Variant,
): Promise<Layer> {
  const { sandbox, pair } = session;
  await sandbox.write('workspace', shared.entries);
  const before = shared.entries.length ? await sandbox.scan() : session.pristine;
  const suffixes = hasBuildProducts(before, shared.tracked) ? listChangedSuffixes(pair) : [];
  const fixture = pair.fixtures[variant];
  const further = variant === ePlus ? pair.standsFor?.name : pair.standsFor?.spec.from;
  const sources = await applyFixture(
    session,
    fixture,
    variantLabel(further ?? variant),
    shared.tracked,
  );

  const after = await sandbox.scan();
  const laterPaths = sources.filter(
    (path) => after.has(path) && suffixes.some((suffix) => path.endsWith(suffix)),
  );
  if (laterPaths.length) await setFileTimes(sandbox, laterPaths, laterTime);
  await sandbox.write('workspace', [...after.keys()].filter(isAssistantFile).map(absentEntry));

  const { entries, listing } = await readDatedChanges(session, laterPaths);
  const present = new Set(listFiles(listing));
  const isUntracked = globMatcher(listUntrackedGlobs(pair, variant));
  const tracked = sources.filter(
    (path) => present.has(path) && !isInGit(path) && !isUntracked(path),
  );
  return { entries: withoutHistory(entries), tracked };
}

/** True if any file is neither tracked nor an installed package. The project's bytecode counts. */
function hasBuildProducts(listing: FileListing, tracked: string[]): boolean {
  const sources = new Set(tracked);
  return listFiles(listing).some(
    (path) =>
      !sources.has(path) && !isInGit(path) && !isNoise(path.split('__pycache__/')[0] || '.'),
  );
}

/** Adds the single commit to a variant's files. */
async function addCommit(session: LayoutSession, { entries, tracked }: Layer): Promise<Layer> {
  const { sandbox, base, pristine, pair } = session;
  await sandbox.write('workspace', entries);
  if (hasBaseCommit(pristine)) {
    const changed = entries.map(({ path }) => path);
    await amendBaseCommit(sandbox, tracked, { committed: base.tracked, changed, repack: true });
  } else {
    await commitAfresh(sandbox, tracked);
  }
  await tagCommit(sandbox, getTag(pair.repo));
  const laterPaths = entries.filter(({ mtime }) => mtime === laterTime).map(({ path }) => path);
  return { entries: (await readDatedChanges(session, laterPaths)).entries, tracked };
}

/** Reads what differs from the base. Every entry gets the fixed date, except the `laterPaths`. */
async function readDatedChanges({ sandbox, pristine, pair }: LayoutSession, laterPaths: string[]) {
  const { entries, omitted, listing } = await readDelta(sandbox, pristine, sizeLimits.source.bytes);
  if (omitted.length) {
    const message = `too large: the variant's files and history pass 1 GiB at ${omitted[0] ?? ''}, or that name is too long or not UTF-8`;
    throw new InputError({ file: `${pair.path}/fixtures`, message, hint: 'Make less data.' });
  }
  const times = new Map(laterPaths.map((path) => [path, laterTime]));
  // Git reads every file again unless its index is newer than they are.
  times.set('.git/index', laterTime + 1);
  const dated = entries.map((entry) => ({ ...entry, mtime: times.get(entry.path) ?? fixedTime }));
  return { entries: dated, listing };
}

/** Drops whatever a fixture did to the base's own .git. */
const withoutHistory = (entries: Entry[]): Entry[] =>
  entries.filter(({ path }) => !isUnder('.git', path));

/**
 * Applies one fixture, and returns the paths that are tracked afterwards. `target` names what the
 * fixture is applied to in an error, such as "E+".
 */
async function applyFixture(
  session: LayoutSession,
  { patch, script, next }: Fixture,
  target: string,
  trackedBefore: string[],
): Promise<string[]> {
  let tracked = trackedBefore;
  if (patch) {
    const { exitCode, stdout } = await applyPatch(session.sandbox, patch, session.limits);
    if (exitCode !== 0) throw new InputError(toPatchProblem(patch, target, stdout));
    tracked = union(tracked, patch.files.map(getPatchedPath));
  }
  if (script) tracked = await runFixtureScript(session, script, target, tracked);
  if (patch ?? script) await session.sandbox.write('workspace', [absentEntry('.git')]);
  return next ? applyFixture(session, next, target, tracked) : tracked;
}

/** Returns the paths that git tracks afterwards, and the script's new files unless they are ignored. */
async function runFixtureScript(
  { sandbox, base, pristine, pair, limits }: LayoutSession,
  script: NonNullable<Fixture['script']>,
  target: string,
  tracked: string[],
): Promise<string[]> {
  // A script may use git itself, so the files so far are committed first.
  const listing = await sandbox.scan();
  const filesBefore = new Set(listFiles(listing));
  const present = tracked.filter((path) => filesBefore.has(path));
  if (hasBaseCommit(pristine)) {
    const changed = [...new Set([...pristine.keys(), ...filesBefore])].filter(
      (path) => listing.get(path)?.stamp !== pristine.get(path)?.stamp,
    );
    await amendBaseCommit(sandbox, present, { committed: base.tracked, changed, repack: false });
  } else {
    await commitAfresh(sandbox, present);
  }
  await tagCommit(sandbox, getTag(pair.repo));

  await stageFiles(sandbox, [
    fileEntry('fixture.sh', `set -e; ${script.text}`),
    ...moveUnder('data', pair.fixtures.data),
  ]);
  const result = await runStagedScript(sandbox, 'fixture.sh', {
    ...toExecLimits(limits.script_seconds, limits),
    env: { PARANOIA_FIXTURES: `${sandbox.paths.staging}/data`, PYTHONDONTWRITEBYTECODE: '1' },
  });
  if (result.exitCode !== 0) {
    const message = `on ${target} it ${describeFailure(result)}`;
    const hint = 'It runs in the workspace, with no network, and stops at the first failure.';
    throw new InputError({ file: script.file, message, hint });
  }
  await sandbox.halt();

  const listInGit = async (flags: string) =>
    splitNul(await runInternalScript(sandbox, `git ls-files -z ${flags}`));
  const untracked = await listInGit('--others --exclude-standard');
  const added = untracked.filter((path) => !filesBefore.has(path) && !isNoise(path));
  return [...(await listInGit('--cached')), ...added];
}
