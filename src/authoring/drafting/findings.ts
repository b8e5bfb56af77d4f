import type { PairReport } from '../../checks/check-pair.js';
import { fail, skip } from '../../checks/check.js';
import { checkIds } from '../../dataset/vocabulary.js';
import { clip } from '../../platform/text.js';

/** The report on a draft some of whose edits could not be made. Nothing of it is run. */
export const unappliedReport = (id: string, problems: string[]): PairReport => ({
  id,
  passed: false,
  content_hash: null,
  sandbox: null,
  cached: false,
  seconds: 0,
  checks: checkIds.map((check) => ({
    id: check,
    ...(check === 'fixture-applies'
      ? fail(['these edits could not be made, and are left out', ...problems].join('\n'))
      : skip('fixture-applies must pass first')),
  })),
});

/** What the model could mend. A skip is due to this machine or to another finding, so it is not. */
export const findingsIn = ({ checks }: PairReport): string =>
  checks
    .filter(({ status }) => status === 'fail' || status === 'warn')
    .map(({ id, status, message }) => `${id} (${status}): ${clip(message, 4000)}`)
    .join('\n\n');
