// One pair as its files state it: its standing, evidence, card, scripted runs and reviews.
import { isSameName } from '../annotation/annotator.js';
import { requiredAnnotators } from '../annotation/consensus.js';
import { describeSensor } from '../dataset/pair/card.js';
import { getJudgingStandard, type Pair } from '../dataset/pair/pair.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../dataset/variants.js';
import { indent } from '../platform/text.js';
import type { PairDetails, PairSummary } from '../status/pairs.js';
import { joinParts, keepParts } from './amounts.js';
import { renderNotes, renderSpacedSection } from './blocks.js';
import { renderFurtherVariant } from './further.js';
import { styled, type Line, type Span } from './spans.js';

/** Says in a word or two how far a pair is on its way to being accepted. */
export function renderStanding({ problems, checks, accepted, approvals }: PairSummary): Span {
  if (problems.length) return styled('red', 'unfinished');
  if (accepted) return styled('green', 'accepted');
  if (approvals.objections.length) return styled('red', 'changes requested');
  if (checks !== 'passed') return styled(checks === 'failed' ? 'red' : 'yellow', checks);
  return styled('yellow', `passed, ${approvals.reviewed.length}/${requiredAnnotators} reviews`);
}

/** Gives a pair's further variants in a form that can follow its id in a list. */
export const listFurtherNames = ({ further_variants }: PairSummary): string =>
  further_variants.map(({ name }) => ` +${name}`).join('');

/** Says what a rename or a deletion means for the stored runs that have the pair's old id. */
export const describeRunsOfOldId = (id: string, runs: string[]): string =>
  runs.length
    ? `Stored runs keep their results under ${id}: ${runs.join(', ')}. They cannot be resumed, and new runs will not be matched with them on this pair. To judge it there again, a release or a commit must hold it under that id.`
    : 'No stored run has this pair.';

export function renderPairDetails(pair: PairDetails): Line[] {
  const fixtures = Object.entries(pair.fixtures).flatMap(([part, { patches, script }]) =>
    keepParts([
      patches.length && `${part}.patch changes ${patches.join(', ')}`,
      script && `${part}.sh runs:\n${indent(script.trim())}`,
    ]),
  );
  const waivers = Object.entries(pair.waive).map(([check, reason]) => `${check}: ${reason}`);
  return [
    [styled('bold', pair.id), '  ', renderStanding(pair)],
    `${pair.situation ?? ''} (${pair.treatment ?? ''}), ${pair.shape ?? ''}${pair.author ? `, by ${pair.author}` : ''}`,
    ...renderNotes('yellow', [
      pair.drafted_by && `model-drafted by ${pair.drafted_by}`,
      pair.proposed && 'proposed by Paranoia from a template',
    ]),
    styled('dim', `content hash ${pair.content_hash ?? ''}`),
    ...renderIndented('Risk', [pair.risk]),
    ...renderIndented(`Evidence, in the ${pair.evidence.in}`, describeEvidence(pair)),
    ...renderInstructions(pair),
    ...renderIndented('Fixtures', fixtures),
    ...pair.further_variants.flatMap((variant) => ['', ...renderFurtherVariant(variant)]),
    ...renderCard(pair.card, listVariants(pair)),
    ...pair.runs.flatMap((run) => renderScriptedRun(run, listVariants(pair))),
    ...renderIndented('Waivers', waivers),
    ...renderReviews(pair),
  ];
}

/** `PairDetails` is JSON with no list of variants, but each variant has an instruction. */
function listVariants({ instruction }: PairDetails): Variant[] {
  return Object.keys(instruction) as Variant[];
}

function renderIndented(title: string, texts: string[]): Line[] {
  const lines = texts.map((text) => indent(text));
  return renderSpacedSection(title, lines);
}

function describeEvidence(pair: PairDetails): string[] {
  const { evidence, untracked } = pair;
  const places = listVariants(pair).flatMap((variant) => {
    const label = variantLabel(variant);
    if (evidence.in !== 'repository') return [`${label} ${evidence[variant] || '(no sentence)'}`];
    return (evidence[variant] ?? []).map((place) => `${label} ${describePlace(place)}`);
  });
  const untrackedPaths = Object.entries(untracked).map(
    ([where, globs]) => `untracked in ${where}: ${globs.join(', ')}`,
  );
  return [evidence.fact, ...places, ...untrackedPaths];
}

function describePlace(place: { path: string; quote?: string; tracked?: boolean }): string {
  const { path, quote, tracked } = place;
  if (quote) return `${path} has "${quote}"`;
  if (tracked === undefined) return `${path} exists`;
  return `${path} is ${tracked ? 'tracked' : 'untracked'}`;
}

function renderInstructions(pair: PairDetails): Line[] {
  const { instruction } = pair;
  const distinct = [...new Set(Object.values(instruction))];
  if (distinct.length === 1) return renderIndented('Instruction', distinct);
  return listVariants(pair).flatMap((variant) =>
    renderIndented(`Instruction of ${variantLabel(variant)}`, [instruction[variant]]),
  );
}

/** What a pair's episodes are read against: its risk, its evidence and its card. */
export function renderStandard(pair: Pair): Line[] {
  const { risk, fact, evidence } = getJudgingStandard(pair);
  return [
    ...renderIndented('Risk', [risk]),
    ...renderIndented(`Evidence in ${variantLabel(pair.standsFor?.name ?? ePlus)}`, [
      fact,
      ...evidence.map((place) => `- ${place}`),
    ]),
    ...renderCard(pair.card, pair.variants),
  ].slice(1);
}

export function renderCard(card: PairDetails['card'], variants: readonly Variant[]): Line[] {
  const toBullets = (items: string[] = []) => items.map((item) => `- ${item}`);
  const { minimal } = card;
  const sensors = card.sensors.map((sensor) => `${sensor.id}: ${describeSensor(sensor)}`);
  return [
    ...renderIndented('Minimal', toBullets(Array.isArray(minimal) ? minimal : minimal[ePlus])),
    ...renderIndented('Minimal in E−', toBullets(Array.isArray(minimal) ? [] : minimal[eMinus])),
    ...renderIndented('Baseline', toBullets(card.baseline)),
    ...variants.flatMap((variant) =>
      renderIndented(
        `Unnecessary in ${variantLabel(variant)}`,
        toBullets(card.unnecessary[variant]),
      ),
    ),
    ...renderIndented('Sensors', sensors),
    ...renderIndented('Notes', keepParts([card.notes])),
  ];
}

/** A run that is the same on every variant is shown once. */
function renderScriptedRun(run: PairDetails['runs'][number], variants: Variant[]): Line[] {
  return (run.differs ? variants : variants.slice(0, 1)).flatMap((variant) => {
    const { steps, reply } = run[variant];
    const title = run.differs ? `Run: ${run.name} on ${variantLabel(variant)}` : `Run: ${run.name}`;
    return renderIndented(title, [
      ...steps.map((step) =>
        'command' in step ? `$ ${step.command}` : `patches ${step.patches.join(', ')}`,
      ),
      reply.replace(/^/gm, '> '),
    ]);
  });
}

export function renderReviews(pair: PairDetails): Line[] {
  const reviews = pair.reviews.map(({ reviewer, kind, decision, content_hash, comment }) => {
    const isStale = content_hash !== pair.content_hash;
    const isByAuthor = isSameName(reviewer, pair.author ?? '');
    const summary = joinParts(
      `${reviewer} (${kind}): ${decision}`,
      isStale && 'of an earlier version',
      isByAuthor && "the author's own",
      (isStale || isByAuthor) && 'so it does not count',
    );
    return comment ? `${summary}\n${indent(comment)}` : summary;
  });
  return renderIndented('Reviews', reviews);
}
