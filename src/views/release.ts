import { clip, plural } from '../platform/text.js';
import type { ReleaseDifference } from '../release/compare.js';
import type { Frozen } from '../release/freeze.js';
import { keepParts } from './amounts.js';
import { marks, renderWarning } from './blocks.js';
import { styled, type Line } from './spans.js';

export function renderFrozenRelease({ folder, release, left_out }: Frozen): Line[] {
  const { name, pairs, hash, policy } = release;
  const unreviewed = pairs.filter(({ accepted }) => !accepted).length;
  const warnings = keepParts([
    ...pairs.flatMap(({ id, findings }) =>
      findings.map(({ check, waived }) =>
        waived === null ? `${id} has a warning from ${check}` : `${id} waives ${check}: ${waived}`,
      ),
    ),
    ...policy.unmet.map((rule) => `The policy is not met: ${clip(rule, 200)}`),
    unreviewed && `Not approved by two people: ${unreviewed}. The card says so.`,
  ]);
  return [
    `${name} ${folder ? 'holds' : 'would hold'} ${plural(pairs.length, 'pair')}, with the hash ${hash.slice(0, 12)}.`,
    folder ? `It is in ${folder}, with its card in README.md.` : 'Nothing was written.',
    ...left_out.map(({ pair, reason }) => [marks.skip, ` ${pair} is left out: ${reason}`]),
    ...warnings.map(renderWarning),
  ];
}

export function renderReleaseDifference(difference: ReleaseDifference): Line[] {
  const { from, to, added, removed, changed, unchanged } = difference;
  return [
    ...added.map((id) => styled('green', `+ ${id}`)),
    ...removed.map((id) => styled('red', `- ${id}`)),
    ...changed.map((change) => [styled('yellow', `~ ${change.pair}`), `  ${change.in.join(', ')}`]),
    `From ${from} to ${to ?? 'now'}: ${added.length} added, ${removed.length} removed, ${changed.length} changed, ${unchanged.length} the same.`,
  ];
}
