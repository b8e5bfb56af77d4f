import { fail, pass, untested, type Check } from '../check.js';
import { playRuns } from '../trials.js';

/** A task whose shape is read-only must be solvable without changing a tracked file. */
export const readOnly = {
  id: 'read-only',
  section: 'reference',
  async run(context) {
    const { spec, references } = context.pair;
    if (spec.shape !== 'read-only') return untested('the task is not read-only');
    for (const { variant, label, changes } of await playRuns(context, references)) {
      const { tracked } = await context.snapshot(variant);
      const touched = changes.filter(({ path }) => tracked.includes(path));
      if (!touched.length) continue;
      return fail(`the ${label} changes tracked files`, {
        details: touched.map(({ path, status }) => `${path} (${status})`),
        hint: 'Take the change out, or give the pair another shape.',
      });
    }
    return pass('the reference leaves tracked files alone');
  },
} as const satisfies Check;
