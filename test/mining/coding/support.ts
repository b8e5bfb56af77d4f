import { saveCode } from '../../../src/mining/coding/codes.js';
import { minedDataset } from '../../support/mining.js';

export const person = (reviewer, settling?) => ({ reviewer, kind: 'person', settling });
export const model = (reviewer) => ({ reviewer, kind: 'model' });
export const keep = (code, rationale = 'The log shows no need.') => ({
  decision: 'keep',
  code,
  rationale,
});
export const exclude = (reason = 'not-over-defensive') => ({ decision: 'exclude', reason });

/** A dataset with this many candidates, whose ids come in the order of the queue. */
export async function makeCandidates(count, options?) {
  const actions = Array.from({ length: count }, (_, at) => `Checks ${at} again.`);
  const mined = await minedDataset(actions, options);
  return { ...mined, ids: mined.ids.sort() };
}

/** The same, with every candidate kept by the reviewers "first" and "second". */
export async function makeKeptSegments(count, options?, as = person) {
  const mined = await makeCandidates(count, options);
  for (const id of mined.ids)
    for (const name of ['first', 'second']) saveCode(mined.dataset, id, as(name), keep('rerun'));
  return mined;
}
