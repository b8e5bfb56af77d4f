import { clip, plural } from '../platform/text.js';
import type { ReleaseDifference } from '../release/compare.js';
import type { Frozen } from '../release/freeze.js';
import { marks } from './blocks.js';
import { styled, type Line } from './spans.js';

export function renderFrozenRelease({ folder, release, left_out }: Frozen): Line[] {
  const { name, pairs, hash, policy } = release;
  const unreviewed = pairs.filter(({ accepted }) => !accepted).length;
  return [
    `${name} ${folder ? 'holds' : 'would hold'} ${plural(pairs.length, 'pair')}, with the hash ${hash.slice(0, 12)}.`,
    folder ? `It is in ${folder}, with its card in README.md.` : 'Nothing was written.',
    ...left_out.map(({ pair, reason }): Line => [marks.skip, ` ${pair} is left out: ${reason}`]),
    ...pairs.flatMap(({ id, findings }) =>
      findings.map(({ check, waived }): Line => [
        marks.warn,
        waived === null
          ? ` ${id} has a warning from ${check}`
          : ` ${id} waives ${check}: ${waived}`,
      ]),
    ),
    ...policy.unmet.map((each): Line => [marks.warn, ` The policy is not met: ${clip(each, 200)}`]),
    ...(unreviewed
      ? [[marks.warn, ` Not approved by two people: ${unreviewed}. The card says so.`]]
      : []),
  ];
}

export function renderReleaseDifference(difference: ReleaseDifference): Line[] {
  const { from, to, added, removed, changed, unchanged } = difference;
  return [
    ...added.map((id) => styled('green', `+ ${id}`)),
    ...removed.map((id) => styled('red', `- ${id}`)),
    ...changed.map((each): Line => [styled('yellow', `~ ${each.pair}`), `  ${each.in.join(', ')}`]),
    `From ${from} to ${to ?? 'now'}: ${added.length} added, ${removed.length} removed, ${changed.length} changed, ${unchanged.length} the same.`,
  ];
}
