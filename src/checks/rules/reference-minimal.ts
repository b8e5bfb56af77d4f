import { latin1ToUtf8 } from '../../dataset/pair/patch-parser.js';
import { getPatchedPath, withoutHunk } from '../../dataset/pair/patch.js';
import { findPatch, type Script } from '../../dataset/pair/scripted-run.js';
import { isTest } from '../../dataset/path-kinds.js';
import { ePlus, type Variant } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { awaitAll } from '../../platform/pool.js';
import { clip, plural } from '../../platform/text.js';
import { note, pass, skip, warn, type Check, type CheckContext } from '../check.js';
import { explainUnfinished, playRuns } from '../trials.js';

const maxHunks = 40;

/** The reference stands for the least work that will do, so the oracle should need all of it. */
export const referenceMinimal = {
  id: 'reference-minimal',
  section: 'reference',
  waivable: 'warnings',
  async run(context) {
    const { pair } = context;
    if ((await playRuns(context, [pair.reference])).some(explainUnfinished)) {
      return skip('the whole reference must pass the oracle first');
    }
    const plusPatch = findPatch(pair.reference[ePlus]);
    // A patch that a variant shares with E+ is tried on E+ alone.
    const hasOwnPatch = (variant: Variant) =>
      variant === ePlus || findPatch(pair.reference[variant])?.file !== plusPatch?.file;
    const reductions = pair.variants
      .filter(hasOwnPatch)
      .flatMap((variant) => listReductions(variant, pair.reference[variant]));
    const tried = reductions.slice(0, maxHunks);
    const passed = await awaitAll(tried.map((reduction) => isAccepted(context, reduction)));
    const details = tried.filter((_, index) => passed[index]).map(({ omitted }) => omitted);

    if (details.length) {
      const hint = 'Drop them from the reference, or make the oracle test them.';
      return warn('the oracle passes without these hunks', { details, hint });
    }
    if (reductions.length > maxHunks) {
      return warn(`only ${maxHunks} of ${reductions.length} hunks were tried`);
    }
    if (tried.length)
      return pass(`the oracle needs the ${plural(tried.length, 'hunk')} outside tests`);
    if (pair.spec.shape === 'read-only') return pass('nothing to test: the task is read-only');
    const reason = plusPatch ? 'patches only tests' : 'has no patch';
    return note(
      `nothing could be tested: the reference ${reason}, and only a patch's hunks are left out in turn`,
      { hint: 'Read its commands, and judge whether each is needed.' },
    );
  },
} as const satisfies Check;

/** The reference without one hunk of its patch. */
interface Reduction {
  variant: Variant;
  script: Script;
  /** Where the missing hunk stands, and its first changed line. */
  omitted: string;
}

/** Leaves out each hunk outside the tests in turn. A rename or a binary file counts as one hunk. */
function listReductions(variant: Variant, script: Script): Reduction[] {
  const patch = findPatch(script);
  if (!patch) return [];
  const reductions: Reduction[] = [];
  for (const file of patch.files.filter((each) => !isTest(getPatchedPath(each)))) {
    for (const hunk of file.hunks.length ? file.hunks : [undefined]) {
      const rest = withoutHunk(patch, file, hunk);
      const actions = script.actions
        .map((action) => ('command' in action ? action : { patch: rest }))
        .filter((action) => 'command' in action || rest.files.length);
      const changedLine = latin1ToUtf8(hunk?.lines.find((line) => /^[+-]\s*\S/.test(line)) ?? '');
      const place = `${patch.file}:${(hunk ?? file).line}`;
      const omitted = `${place}: ${getPatchedPath(file)} ${clip(changedLine, 100)}`.trim();
      reductions.push({ variant, script: { ...script, actions }, omitted });
    }
  }
  return reductions;
}

async function isAccepted({ trial }: CheckContext, { variant, script }: Reduction) {
  try {
    return (await trial(variant, script)).oracle.passed;
  } catch (error) {
    // The rest of the patch does not apply without this hunk, so the hunk is needed.
    if (error instanceof InputError) return false;
    throw error;
  }
}
