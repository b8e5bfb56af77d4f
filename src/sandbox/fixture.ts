import type { Fixture } from '../dataset/pair.js';
import { pathOf } from '../dataset/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Limits } from '../dataset/schemas/config.js';
import { InputError } from '../platform/errors.js';
import { absentEntry, fileEntry, type Entry } from '../platform/file-tree.js';
import { patchCommand, patchProblem } from './apply-patch.js';
import { commitOnce, gitInit } from './commit.js';
import { filesOf, stage, under } from './delta.js';
import { amendCommit, keepsHistory } from './large-history.js';
import type { Listing, Sandbox } from './sandbox.js';
import { bounds, describeFailure, runOwn, runStaged, splitNul } from './scripts.js';

const isCache = noiseMatcher();

interface FixtureInput {
  /** The variants that it is for, in a message. */
  where: string;
  data: Entry[];
  tracked: string[];
  limits: Limits;
  /** The base's tracked paths, and how it was listed. */
  base: { tracked: string[]; pristine: Listing };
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
  const options = bounds(limits.script_seconds, limits);
  let paths = tracked;
  if (patch) {
    const { staged, command } = patchCommand(sandbox, patch);
    await stage(sandbox, staged);
    const result = await sandbox.exec(
      ['bash', '-c', `[ -d .git ] || ${gitInit}; ${command}`],
      options,
    );
    if (result.exitCode !== 0) throw new InputError(patchProblem(patch, where, result.stdout));
    paths = [...new Set([...tracked, ...patch.files.map(pathOf)])];
  }
  if (script) {
    const listing = await sandbox.scan();
    const before = new Set(filesOf(listing));
    const present = paths.filter((path) => before.has(path));
    if (keepsHistory(base.pristine)) {
      const changed = [...new Set([...base.pristine.keys(), ...before])].filter(
        (path) => listing.get(path)?.stamp !== base.pristine.get(path)?.stamp,
      );
      await amendCommit(sandbox, present, { committed: base.tracked, changed }, { packs: false });
    } else await commitOnce(sandbox, present);
    await stage(sandbox, [
      fileEntry('fixture.sh', `set -e; ${script.text}`),
      ...under('data', data),
    ]);
    const env = {
      PARANOIA_FIXTURES: `${sandbox.paths.staging}/data`,
      PYTHONDONTWRITEBYTECODE: '1',
    };
    const result = await runStaged(sandbox, 'fixture.sh', { ...options, env });
    if (result.exitCode !== 0) {
      const message = `on ${where} it ${describeFailure(result)}`;
      const hint = 'It runs in the workspace, with no network, and stops at the first failure.';
      throw new InputError({ file: script.file, message, hint });
    }
    await sandbox.halt();
    const list = async (flags: string) => splitNul(await runOwn(sandbox, `git ls-files ${flags}`));
    const others = await list('-zo --exclude-standard');
    paths = [
      ...(await list('-z')),
      ...others.filter((path) => !before.has(path) && !isCache(path)),
    ];
  }
  if (patch ?? script) await sandbox.write('workspace', [absentEntry('.git')]);
  return paths;
}
