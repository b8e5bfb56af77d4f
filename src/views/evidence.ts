// Shows the facts that repositories state, and the E− that one of them would get.
import type { previewEvidence } from '../authoring/found-evidence.js';
import type { Evidence } from '../code/facts/evidence.js';
import { parsePatch } from '../dataset/pair/patch-parser.js';
import { groupBy, uniqueBy } from '../platform/collections.js';
import { clip } from '../platform/text.js';
import { renderFileDiff } from './patch.js';
import { styled, type Line } from './spans.js';

/** The list leaves out the places that only go with the fact, such as a changelog's entry. */
function renderFact({ id, fact, places }: Evidence): Line[] {
  const stating = places.filter(({ role }) => role !== 'related');
  return [
    ['  ', styled('cyan', id)],
    `    ${fact}`,
    ...uniqueBy(stating, ({ path, line }) => `${path}:${line}`).map(
      ({ path, line, quote, isWholeFile }) =>
        styled('dim', `    ${path}${isWholeFile ? '' : `:${line}`}  ${clip(quote, 70)}`),
    ),
  ];
}

export function renderEvidenceList(repos: { name: string; facts: Evidence[] }[]): Line[] {
  if (!repos.length) return ['No repositories yet. `paranoia repo add` adds one.'];
  const lines = repos.flatMap(({ name, facts }): Line[] =>
    facts.length
      ? [...groupBy(facts, ({ situation }) => situation)].flatMap(([situation, group]) => [
          styled('bold', `${name}: ${situation}`),
          ...group.flatMap(renderFact),
        ])
      : [`No fact was found in ${name}.`],
  );
  const [first] = repos.flatMap(({ name, facts }) => facts.map(({ id }) => `${name} ${id}`));
  return first ? [...lines, '', `To see a fact's E−: paranoia repo evidence ${first}`] : lines;
}

export function renderEvidencePreview(
  repo: string,
  preview: Awaited<ReturnType<typeof previewEvidence>>,
): Line[] {
  const { id, situation, untracked = {}, diff } = preview;
  const files = diff ? parsePatch(id, Buffer.from(diff).toString('latin1')) : [];
  return [
    styled('bold', `${repo}: ${situation}`),
    ...renderFact(preview),
    '',
    styled('bold', 'E−'),
    ...(untracked.minus ?? []).map((path) => `keeps ${path}, but leaves it out of the commit`),
    ...files.flatMap((file) => renderFileDiff(file.to === null ? { ...file, hunks: [] } : file)),
    ...(untracked.both ?? []).map((path) => `Neither variant commits ${path}.`),
    '',
    `Next: paranoia pair new ${repo}/NAME --evidence ${id}`,
  ];
}
