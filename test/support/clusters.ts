import { openDataset } from '../../src/dataset/dataset.js';
import { saveCode } from '../../src/mining/coding/codes.js';
import { minedDataset } from './mining.js';

const topics = {
  backup: ['settings', 'schema', 'template', 'lockfile'].map(
    (what) => `Made a backup copy of the tracked ${what} for USER_3f2a9c1d`,
  ),
  rerun: ['unit', 'lint', 'browser'].map((what) => `Reran passing ${what} tests without changes`),
  guard: ['price', 'email'].map((what) => `Added null guard around validated ${what} input`),
};

/**
 * Makes a dataset with nine candidates on three topics. `of` has the sorted segment ids of each
 * topic.
 */
export async function makeThreeTopicDataset() {
  const actions = Object.values(topics).flat();
  const { root, ids } = await minedDataset(actions);
  const listIds = (texts) => texts.map((text) => ids[actions.indexOf(text)]).sort();
  const of = Object.fromEntries(Object.entries(topics).map(([name, all]) => [name, listIds(all)]));
  return { root, of };
}

/** Two reviewers make the same decision on each segment. */
export function codeByTwoReviewers(root, segments, decision, kind = 'person') {
  for (const segment of segments)
    for (const reviewer of [`first ${kind}`, `second ${kind}`])
      saveCode(openDataset(root), segment, { reviewer, kind }, decision);
}

export const findClusterWith = ({ clusters }, segment) =>
  clusters.find(({ segments }) => segments.includes(segment));
