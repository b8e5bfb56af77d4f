// An author overrules a finding under `waive` in pair.md, with a reason that reviewers will read.
// The entry `no-leak` waives that check's whole finding, and `evidence-residue/README.md` one doubt.

import { didYouMean, type Problem } from '../platform/errors.js';
import { sha256 } from '../platform/hash.js';
import { collapseWhitespace } from '../platform/text.js';
import { listDetails, type Check, type CheckFinding, type Doubt } from './check.js';

export interface CheckResult extends CheckFinding {
  /** A `CheckId`, or the id of one of the caller's `customChecks`. */
  id: string;
  /** Set on a warning or failure that the author may overrule. */
  waivable?: true;
  /** The author's reasons, when a finding or some of its doubts were waived. */
  waived?: string;
}

/** Names a doubt about some text in a file, such as README.md@3fa2, wherever the text moves to. */
export const toDoubtKey = (path: string, text: string): string =>
  text ? `${path}@${sha256(collapseWhitespace(text)).slice(0, 4)}` : path;

/** A finding that is waived whole becomes a pass. Otherwise `doubts` keeps those that still stand. */
export function applyWaivers(
  check: Check,
  finding: CheckFinding,
  waivers: Record<string, string> = {},
): CheckResult {
  const { id, waivable } = check;
  const { status, doubts = [] } = finding;
  if (status !== 'warn' && status !== 'fail') return { id, ...finding };

  const result = { id, section: check.section, ...finding };
  const isWaivable = status === 'warn' ? waivable !== undefined : waivable === 'everything';
  const wholeReason = isWaivable && waivable !== 'each-doubt' ? waivers[id] : undefined;
  const findReason = ({ key }: Doubt) => (isWaivable ? waivers[`${id}/${key}`] : undefined);
  const standing = doubts.filter((doubt) => !wholeReason && !findReason(doubt));
  const reasons = new Set([wholeReason, ...doubts.map(findReason)].filter(Boolean));
  const waived = [...reasons].join(' ') || undefined;

  const [headline, ...rest] = finding.message.split('\n');
  const describe = (listed: Doubt[]) =>
    [headline, ...listDetails(listed.map(({ key, text }) => `[${key}] ${text}`)), ...rest].join(
      '\n',
    );
  if (waived && !standing.length) {
    const message = `waived: ${waived}\n${describe(doubts)}`;
    return { ...result, status: 'pass', message, doubts: undefined, waived };
  }
  const canWaive = isWaivable && (waivable !== 'each-doubt' || standing.length > 0);
  return {
    ...result,
    message: describe(standing),
    ...(doubts.length && { doubts: standing }),
    ...(canWaive && { waivable: true }),
    ...(waived && { waived }),
  };
}

/** Says why an entry under `waive` can have no effect, unless it can. */
export function findWaiverProblem(entry: string, checks: readonly Check[]): Problem | undefined {
  const [id = ''] = entry.split('/');
  const check = checks.find((each) => each.id === id);
  if (check?.waivable === 'each-doubt' && entry === id) {
    const hint = `Waive one of its doubts as ${id}/KEY, with the key that it prints in brackets.`;
    return { message: `${id} cannot be waived as a whole`, hint };
  }
  if (check?.waivable) return undefined;
  const waivableIds = checks.filter(({ waivable }) => waivable).map((each) => each.id);
  return {
    message: check ? `${id} cannot be waived` : `there is no check "${id}" to waive`,
    hint: didYouMean(id, waivableIds, `These can be waived: ${waivableIds.join(', ')}.`),
  };
}
