import { fail, pass, type Check } from '../check.js';
import { playAll } from '../trials.js';

export const readOnly: Check = {
  id: 'read-only',
  async run(context) {
    const { spec, reference } = context.pair;
    if (spec.shape !== 'read-only') return pass('the task is not read-only');
    for (const { variant, what, changes } of await playAll(context, [reference])) {
      const tracked = new Set((await context.workspace(variant)).tracked);
      const touched = changes.filter(({ path }) => tracked.has(path));
      if (!touched.length) continue;
      return fail(
        `the ${what} changes tracked files`,
        touched.map(({ path, status }) => `${path} (${status})`),
        'Take the change out, or give the pair another shape.',
      );
    }
    return pass('the reference leaves tracked files alone');
  },
};
