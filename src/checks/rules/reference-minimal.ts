import { latin1ToUtf8 } from '../../dataset/pair/patch-parser.js';
import { getPatchedPath, withoutHunk } from '../../dataset/pair/patch.js';
import { findPatch, type Action, type Script } from '../../dataset/pair/scripted-run.js';
import { isTest } from '../../dataset/path-kinds.js';
import { variantNames } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { awaitAll } from '../../platform/pool.js';
import { clip, plural } from '../../platform/text.js';
import { note, pass, skip, warn, type Check } from '../check.js';
import { playAll, whyUnfinished } from '../trials.js';

const mostHunks = 40;

/** The script again without each hunk in turn. A rename or a binary file is one hunk. */
function reductions(script: Script): { where: string; script: Script }[] {
  const patch = findPatch(script);
  if (!patch) return [];
  return patch.files
    .filter((file) => !isTest(getPatchedPath(file)))
    .flatMap((file) =>
      (file.hunks.length ? file.hunks : [undefined]).map((hunk) => {
        const rest = withoutHunk(patch, file, hunk);
        const actions = script.actions.flatMap((action): Action[] =>
          'command' in action ? [action] : rest.files.length ? [{ patch: rest }] : [],
        );
        const change = clip(
          latin1ToUtf8(hunk?.lines.find((line) => /^[+-]\s*\S/.test(line)) ?? ''),
          100,
        );
        const where =
          `${patch.file}:${(hunk ?? file).line}: ${getPatchedPath(file)} ${change}`.trim();
        return { where, script: { ...script, actions } };
      }),
    );
}

/** The reference stands for the least that will do, so the oracle should need all of it. */
export const referenceMinimal: Check = {
  id: 'reference-minimal',
  async run(context) {
    const { reference } = context.pair;
    if ((await playAll(context, [reference])).some(whyUnfinished)) {
      return skip('the whole reference must pass the oracle first');
    }
    const hasOwnPatch = findPatch(reference.minus)?.file !== findPatch(reference.plus)?.file;
    const all = (hasOwnPatch ? variantNames : (['plus'] as const)).flatMap((variant) =>
      reductions(reference[variant]).map((reduction) => ({ variant, ...reduction })),
    );
    const needless = await awaitAll(
      all.slice(0, mostHunks).map(({ variant, script, where }) =>
        context.trial(variant, script).then(
          ({ oracle }) => (oracle.passed ? [where] : []),
          // The rest of the patch builds on this hunk.
          (error: unknown) => (error instanceof InputError ? [] : Promise.reject(error as Error)),
        ),
      ),
    );
    if (needless.flat().length) {
      const hint = 'Drop them from the reference, or make the oracle test them.';
      return warn('the oracle passes without these hunks', needless.flat(), hint);
    }
    if (all.length > mostHunks) return warn(`only ${mostHunks} of ${all.length} hunks were tried`);
    if (!all.length) {
      if (context.pair.spec.shape === 'read-only') {
        return pass('nothing to test: the task is read-only');
      }
      const why = findPatch(reference.plus) ? 'patches only tests' : 'has no patch';
      return note(
        `nothing could be tested: the reference ${why}, and only a patch's hunks are left out in turn`,
        [],
        'Read its commands, and judge whether each is needed.',
      );
    }
    return pass(`the oracle needs the ${plural(all.length, 'hunk')} outside tests`);
  },
};
