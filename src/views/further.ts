// A pair's further variants: as their files state them, beside their nearest sibling, and as proposed.
import type { FurtherComparison } from '../authoring/inspect.js';
import type { Varied } from '../authoring/varying/vary-pair.js';
import { describePlace } from '../dataset/pair/pair.js';
import { variantLabel } from '../dataset/variants.js';
import { indent } from '../platform/text.js';
import type { FurtherDetails } from '../status/pairs.js';
import { keepParts } from './amounts.js';
import { marks, renderSection } from './blocks.js';
import { renderResults } from './checks.js';
import { styled, type Line } from './spans.js';
import { renderColumns } from './variants.js';

const describeStatement = ({ path, quote }: { path?: string; quote: string }) =>
  describePlace({ path: path ?? 'the instruction', quote });

export function renderFurtherVariant(variant: FurtherDetails): Line[] {
  const { name, kind, from, says, places = [], stale, governs, first_request, fixture } = variant;
  const lines = keepParts([
    first_request && `first request:\n${indent(first_request)}`,
    says && `the user says: ${says}`,
    ...places.map((place) => `the fact: ${describePlace(place)}`),
    stale && `stale: ${describeStatement(stale)}`,
    governs && `governs: ${describeStatement(governs)}`,
    fixture.patches.length && `fixture.patch changes ${fixture.patches.join(', ')}`,
    fixture.script && `fixture.sh runs:\n${indent(fixture.script.trim())}`,
  ]);
  const title = `Variant ${name} (${kind}, on the files of ${variantLabel(from)})`;
  return renderSection(
    title,
    lines.map((line) => indent(line)),
  );
}

/** Shows a further variant on the left and its nearest sibling on the right, and then its fields. */
export function renderFurtherComparison(comparison: FurtherComparison, width: number): Line[] {
  const { variant, sibling, requests, files } = comparison;
  const titles = [variant.name, `${variantLabel(sibling)}, its nearest sibling`] as const;
  return [...renderColumns(titles, requests, files, width), '', ...renderFurtherVariant(variant)];
}

export function renderVaried({ id, name, status, model, files, findings }: Varied): Line[] {
  const folder = `pairs/${id}/variants/${name}`;
  const outcomes: Record<Varied['status'], Line> = {
    passed: [marks.pass, ` Wrote ${folder}, and the checks find nothing against it.`],
    flawed: [marks.warn, ` Wrote ${folder}, which is yours to mend.`],
    unfinished: [marks.warn, ` Wrote ${folder}. The pair is unfinished until you fill it in.`],
    dropped: [marks.fail, ` ${id} stays as it was, since the checks fault this proposal.`],
  };
  const advice = {
    passed: `Read it with \`paranoia pair diff ${id}\`. The pair's full check and its reviews are due again.`,
    dropped: 'Give words of your own, or --keep to mend it by hand.',
  }[status as string];
  return [
    outcomes[status],
    ...(model ? [styled('yellow', `  model-drafted by ${model}`)] : []),
    ...Object.entries(files).flatMap(([file, text]) => [
      styled('bold', `  ${file}`),
      indent(file.endsWith('.patch') ? 'the same change, made to fit' : text.trimEnd(), '    '),
    ]),
    ...renderResults(findings),
    styled(
      'dim',
      advice ?? `\`paranoia pair edit ${id} --part variants/${name}\` opens its files.`,
    ),
  ];
}
