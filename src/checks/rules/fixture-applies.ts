import { listWrittenVariants } from '../../dataset/pair/view.js';
import { listAllRuns } from '../../dataset/pair/pair.js';
import { ePlus } from '../../dataset/variants.js';
import { InputError, type Problem } from '../../platform/errors.js';
import { failWithProblems, pass, type Check, type CheckContext } from '../check.js';
import { relabel } from '../variants/variant-check.js';

/** The fixtures, and the patches of the scripted runs, must apply to each variant they are for. */
export const fixtureApplies = {
  id: 'fixture-applies',
  section: 'fixtures',
  async run(context) {
    const { pair } = context;
    const problems = await listProblems(context, pair.variants);
    if (problems.length) return failWithProblems(pair.path, problems);
    for (const variant of listWrittenVariants(pair)) {
      for (const problem of await listProblems(context.view(variant.name), [ePlus])) {
        problems.push({ ...problem, message: relabel(problem.message, variant) });
      }
    }
    if (problems.length) return failWithProblems(pair.path, problems);
    return pass(
      `every fixture and patch applies to ${pair.further.length ? 'all' : 'both'} variants`,
    );
  },
} as const satisfies Check;

async function listProblems(
  { pair, trial }: CheckContext,
  variants: typeof pair.variants,
): Promise<Problem[]> {
  const errors: unknown[] = [];
  const trials = listAllRuns(pair).flatMap((run) =>
    variants.map((variant) => trial(variant, run[variant])),
  );
  for (const outcome of await Promise.allSettled(trials)) {
    if (outcome.status === 'rejected') errors.push(outcome.reason);
  }
  const problems = errors.flatMap((error) => (error instanceof InputError ? error.problems : []));
  // Any other error is the machine's and not the pair's, so the check is skipped.
  if (errors.length && !problems.length) throw errors[0];
  return problems;
}
