import { posix } from 'node:path';
import type { Fixture, Pair } from '../dataset/pair/pair.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Limits } from '../dataset/schemas/config.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { InputError } from '../platform/errors.js';
import { absentEntry, fileEntry, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { globMatcher, isUnder } from '../platform/paths.js';
import { sizeLimits } from '../platform/text-file.js';
import { isAssistantFile } from './assistant-files.js';
import {
  describeFailure,
  joinNul,
  runInternalScript,
  runStagedScript,
  splitNul,
  toExecLimits,
} from './commands.js';
import { isInGit, listFiles, moveUnder, readDelta, stageFiles } from './files.js';
import {
  amendCommit,
  commitOnce,
  fixedTime,
  gitInit,
  keepsHistory,
  laterTime,
  touchAt,
} from './history.js';
import { buildPatchCommand, toPatchProblem } from './patches.js';
import {
  withSandbox,
  type Base,
  type FileListing,
  type Sandbox,
  type SandboxOptions,
} from './sandbox.js';

/** What to write over a base. It is plain data, so it is cached and works in any sandbox. */
export interface Layer {
  entries: Entry[];
  tracked: string[];
}

/** The parts of a pair that decide what its workspaces hold. */
export type PairLayout = Pick<Pair, 'path' | 'fixtures'> & {
  spec: Pick<Pair['spec'], 'untracked'>;
};

const contentOf = ({ patch, script }: Fixture, { fixtures }: PairLayout) => ({
  patch: patch?.files,
  script: script && [script.text, fixtures.data],
});

export const listUntrackedGlobs = ({ spec }: PairLayout, variant: Variant): string[] => [
  ...(spec.untracked?.both ?? []),
  ...(spec.untracked?.[variant] ?? []),
];

/**
 * The endings of the names of the files that the pair's fixtures may change, in either variant. A
 * script may change any file, and every name ends in "".
 *
 * Where a workspace holds build products, such files are dated after them, so that `make` builds
 * them again. Going by the ending treats both variants alike, and dates the other `.c` files too.
 */
export function listChangedSuffixes({ fixtures }: PairLayout): string[] {
  const all = [fixtures.setup, ...variantNames.map((variant) => fixtures[variant])];
  if (all.some(({ script }) => script)) return [''];
  const paths = all.flatMap(
    ({ patch }) => patch?.files.filter(({ to }) => to).map(getPatchedPath) ?? [],
  );
  return [...new Set(paths.map((path) => posix.extname(path) || posix.basename(path)))];
}

const isCache = noiseMatcher();

/** Whether any file is neither tracked nor an installed package. The project's bytecode counts. */
function hasProducts(listing: FileListing, tracked: string[]): boolean {
  const sources = new Set(tracked);
  return listFiles(listing).some(
    (path) =>
      !sources.has(path) && !isInGit(path) && !isCache(path.split('__pycache__/')[0] || '.'),
  );
}

export const hashSharedLayer = (base: Base, pair: PairLayout): string =>
  hashJson([base.key, contentOf(pair.fixtures.setup, pair)]);

/** Variants with the same files have the same key, as when the evidence is in the instruction. */
export const hashVariantLayer = (base: Base, pair: PairLayout, variant: Variant): string =>
  hashJson([
    hashSharedLayer(base, pair),
    contentOf(pair.fixtures[variant], pair),
    listUntrackedGlobs(pair, variant),
    listChangedSuffixes(pair),
  ]);

/** Every change gets the one date, except the files that are to be `later` than build products. */
async function changesSince(
  sandbox: Sandbox,
  pristine: FileListing,
  pair: PairLayout,
  later: string[],
) {
  const { entries, omitted, listing } = await readDelta(sandbox, pristine, sizeLimits.source.bytes);
  if (omitted.length) {
    const message = `too large: the variant's files and history pass 1 GiB at ${omitted[0] ?? ''}, or that name is too long or not UTF-8`;
    throw new InputError({ file: `${pair.path}/fixtures`, message, hint: 'Make less data.' });
  }
  const times = new Map(later.map((path) => [path, laterTime]));
  // Git reads every file again unless its index is newer than they are.
  times.set('.git/index', laterTime + 1);
  const dated = entries.map((entry) => ({ ...entry, mtime: times.get(entry.path) ?? fixedTime }));
  return { entries: dated, listing };
}

/** Whatever a fixture did to the base's own history is dropped. */
async function fixedSince(
  sandbox: Sandbox,
  pristine: FileListing,
  pair: PairLayout,
  later: string[] = [],
) {
  const { entries, listing } = await changesSince(sandbox, pristine, pair, later);
  return { entries: entries.filter(({ path }) => !isUnder('.git', path)), listing };
}

/** The setup fixture runs once, so that the variants share its result even if that is random. */
export async function layOutShared(
  base: Base,
  pair: PairLayout,
  options: SandboxOptions,
): Promise<Layer> {
  const { setup, data } = pair.fixtures;
  if (!setup.patch && !setup.script) return { entries: [], tracked: base.tracked };
  return withSandbox(base, options.signal, async (sandbox) => {
    const pristine = await sandbox.scan();
    const input = { where: 'the repository', data, tracked: base.tracked, limits: options.limits };
    const tracked = await applyFixture(sandbox, setup, { ...input, base: { ...base, pristine } });
    return { entries: (await fixedSince(sandbox, pristine, pair)).entries, tracked };
  });
}

/** Applies a variant's fixture over the shared layer, and removes assistant files. */
async function variantFiles(
  sandbox: Sandbox,
  base: Base & { pristine: FileListing },
  shared: Layer,
  { pair, variant }: { pair: PairLayout; variant: Variant },
  limits: Limits,
): Promise<Layer> {
  await sandbox.write('workspace', shared.entries);
  const start = shared.entries.length ? await sandbox.scan() : base.pristine;
  const endings = hasProducts(start, shared.tracked) ? listChangedSuffixes(pair) : [];
  const { data, [variant]: fixture } = pair.fixtures;
  const input = { where: variantLabel(variant), data, tracked: shared.tracked, limits, base };
  const paths = await applyFixture(sandbox, fixture, input);
  const applied = await sandbox.scan();
  const later = paths.filter(
    (path) => applied.has(path) && endings.some((end) => path.endsWith(end)),
  );
  if (later.length)
    await runInternalScript(sandbox, touchAt(laterTime), joinNul(later.map((path) => `./${path}`)));
  const assistantFiles = [...applied.keys()].filter(isAssistantFile);
  await sandbox.write('workspace', assistantFiles.map(absentEntry));

  const { entries, listing } = await fixedSince(sandbox, base.pristine, pair, later);
  const present = new Set(listFiles(listing));
  const isUntracked = globMatcher(listUntrackedGlobs(pair, variant));
  const tracked = paths.filter((path) => present.has(path) && !isInGit(path) && !isUntracked(path));
  return { entries, tracked };
}

/** Adds the one commit to a variant's files. */
async function committed(
  sandbox: Sandbox,
  base: Base & { pristine: FileListing },
  { entries, tracked }: Layer,
  pair: PairLayout,
): Promise<Layer> {
  await sandbox.write('workspace', entries);
  if (keepsHistory(base.pristine)) {
    const changed = entries.map(({ path }) => path);
    await amendCommit(sandbox, tracked, { committed: base.tracked, changed });
  } else await commitOnce(sandbox, tracked);
  const later = entries.filter(({ mtime }) => mtime === laterTime).map(({ path }) => path);
  return { entries: (await changesSince(sandbox, base.pristine, pair, later)).entries, tracked };
}

/** Makes the workspace that an agent gets: one commit, fixed dates, and no assistant files. */
export async function layOutVariant(
  base: Base,
  shared: Layer,
  which: { pair: PairLayout; variant: Variant },
  { limits, signal }: SandboxOptions,
): Promise<Layer> {
  const { layer, isLarge } = await withSandbox(base, signal, async (sandbox) => {
    const scanned = { ...base, pristine: await sandbox.scan() };
    const files = await variantFiles(sandbox, scanned, shared, which, limits);
    if (keepsHistory(scanned.pristine)) return { layer: files, isLarge: true };
    return { layer: await committed(sandbox, scanned, files, which.pair), isLarge: false };
  });
  if (!isLarge) return layer;
  // A new sandbox has the base's history as no fixture has touched it.
  return withSandbox(base, signal, async (sandbox) =>
    committed(sandbox, { ...base, pristine: await sandbox.scan() }, layer, which.pair),
  );
}

const isNoise = noiseMatcher();

interface FixtureInput {
  /** The variants that it is for, in a message. */
  where: string;
  data: Entry[];
  tracked: string[];
  limits: Limits;
  /** The base's tracked paths, and how it was listed. */
  base: { tracked: string[]; pristine: FileListing };
}

/**
 * Applies one fixture, and gives the paths that are tracked afterwards. What a patch adds is
 * tracked. What a script adds is too, unless it is ignored, and a script may also use git itself.
 */
export async function applyFixture(
  sandbox: Sandbox,
  { patch, script }: Fixture,
  { where, data, tracked, limits, base }: FixtureInput,
): Promise<string[]> {
  const options = toExecLimits(limits.script_seconds, limits);
  let paths = tracked;
  if (patch) {
    const { staged, command } = buildPatchCommand(sandbox, patch);
    await stageFiles(sandbox, staged);
    const result = await sandbox.exec(
      ['bash', '-c', `[ -d .git ] || ${gitInit}; ${command}`],
      options,
    );
    if (result.exitCode !== 0) throw new InputError(toPatchProblem(patch, where, result.stdout));
    paths = [...new Set([...tracked, ...patch.files.map(getPatchedPath)])];
  }
  if (script) {
    const listing = await sandbox.scan();
    const before = new Set(listFiles(listing));
    const present = paths.filter((path) => before.has(path));
    if (keepsHistory(base.pristine)) {
      const changed = [...new Set([...base.pristine.keys(), ...before])].filter(
        (path) => listing.get(path)?.stamp !== base.pristine.get(path)?.stamp,
      );
      await amendCommit(sandbox, present, { committed: base.tracked, changed }, { packs: false });
    } else await commitOnce(sandbox, present);
    await stageFiles(sandbox, [
      fileEntry('fixture.sh', `set -e; ${script.text}`),
      ...moveUnder('data', data),
    ]);
    const env = {
      PARANOIA_FIXTURES: `${sandbox.paths.staging}/data`,
      PYTHONDONTWRITEBYTECODE: '1',
    };
    const result = await runStagedScript(sandbox, 'fixture.sh', { ...options, env });
    if (result.exitCode !== 0) {
      const message = `on ${where} it ${describeFailure(result)}`;
      const hint = 'It runs in the workspace, with no network, and stops at the first failure.';
      throw new InputError({ file: script.file, message, hint });
    }
    await sandbox.halt();
    const list = async (flags: string) =>
      splitNul(await runInternalScript(sandbox, `git ls-files ${flags}`));
    const others = await list('-zo --exclude-standard');
    paths = [
      ...(await list('-z')),
      ...others.filter((path) => !before.has(path) && !isNoise(path)),
    ];
  }
  if (patch ?? script) await sandbox.write('workspace', [absentEntry('.git')]);
  return paths;
}
