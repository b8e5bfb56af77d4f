import { isSameName } from '../annotation/annotator.js';
import { requiredAnnotators } from '../annotation/consensus.js';
import { describeSensor } from '../dataset/pair/card.js';
import { variantLabel, variantNames } from '../dataset/variants.js';
import { indent } from '../platform/text.js';
import type { PairDetails, PairSummary } from '../status/pairs.js';
import { styled, type Line, type Span } from './spans.js';

export function renderStanding({ problems, checks, accepted, approvals }: PairSummary): Span {
  if (problems.length) return styled('red', 'unfinished');
  if (accepted) return styled('green', 'accepted');
  if (approvals.objections.length) return styled('red', 'changes requested');
  if (checks !== 'passed') return styled(checks === 'failed' ? 'red' : 'yellow', checks);
  return styled('yellow', `passed, ${approvals.reviewed.length}/${requiredAnnotators} reviews`);
}

const section = (title: string, lines: string[]): Line[] =>
  lines.length ? ['', styled('bold', title), ...lines.map((line) => indent(line))] : [];

function evidenceLines({ evidence, untracked }: PairDetails): string[] {
  const places = variantNames.flatMap((variant) =>
    evidence.in === 'repository'
      ? (evidence[variant] ?? []).map(({ path, quote, tracked }) => {
          const state = tracked === undefined ? 'exists' : tracked ? 'is tracked' : 'is untracked';
          return `${variantLabel(variant)} ${path} ${quote ? `has "${quote}"` : state}`;
        })
      : [`${variantLabel(variant)} ${evidence[variant] || '(no sentence)'}`],
  );
  const left = Object.entries(untracked).map(
    ([where, globs]) => `untracked in ${where}: ${globs.join(', ')}`,
  );
  return [evidence.fact, ...places, ...left];
}

function runLines({ runs }: PairDetails): Line[] {
  return runs.flatMap((run) =>
    (run.differs ? variantNames : (['plus'] as const)).flatMap((variant) =>
      section(`Run: ${run.name}${run.differs ? ` on ${variantLabel(variant)}` : ''}`, [
        ...run[variant].steps.map((step) =>
          'command' in step ? `$ ${step.command}` : `patches ${step.patches.join(', ')}`,
        ),
        run[variant].reply.replace(/^/gm, '> '),
      ]),
    ),
  );
}

export function renderCard(card: PairDetails['card']): Line[] {
  const bullets = (items: string[] = []) => items.map((item) => `- ${item}`);
  const minimal = Array.isArray(card.minimal) ? { plus: card.minimal, minus: [] } : card.minimal;
  return [
    ...section('Minimal', bullets(minimal.plus)),
    ...section('Minimal in E−', bullets(minimal.minus)),
    ...section('Baseline', bullets(card.baseline)),
    ...variantNames.flatMap((variant) =>
      section(`Unnecessary in ${variantLabel(variant)}`, bullets(card.unnecessary[variant])),
    ),
    ...section(
      'Sensors',
      card.sensors.map((sensor) => `${sensor.id}: ${describeSensor(sensor)}`),
    ),
    ...section('Notes', card.notes ? [card.notes] : []),
  ];
}

export const renderReviews = (pair: PairDetails): Line[] =>
  section(
    'Reviews',
    pair.reviews.map(({ reviewer, kind, decision, content_hash, comment }) => {
      const stale = content_hash === pair.content_hash ? '' : ', of an earlier version';
      const own = isSameName(reviewer, pair.author ?? '') ? ", the author's own" : '';
      const isVoid = stale || own ? ', so it does not count' : '';
      return `${reviewer} (${kind}): ${decision}${stale}${own}${isVoid}${comment ? `\n${indent(comment)}` : ''}`;
    }),
  );

export function renderPairDetails(pair: PairDetails): Line[] {
  const { instruction, card, fixtures } = pair;
  return [
    [styled('bold', pair.id), '  ', renderStanding(pair)],
    `${pair.situation ?? ''} (${pair.treatment ?? ''}), ${pair.shape ?? ''}${pair.author ? `, by ${pair.author}` : ''}`,
    ...(pair.drafted_by ? [styled('yellow', `model-drafted by ${pair.drafted_by}`)] : []),
    styled('dim', `content hash ${pair.content_hash ?? ''}`),
    ...section('Risk', [pair.risk]),
    ...section(`Evidence, in the ${pair.evidence.in}`, evidenceLines(pair)),
    ...(instruction.plus === instruction.minus
      ? section('Instruction', [instruction.plus])
      : variantNames.flatMap((variant) =>
          section(`Instruction of ${variantLabel(variant)}`, [instruction[variant]]),
        )),
    ...section(
      'Fixtures',
      Object.entries(fixtures).flatMap(([part, { patches, script }]) => [
        ...(patches.length ? [`${part}.patch changes ${patches.join(', ')}`] : []),
        ...(script ? [`${part}.sh runs:\n${indent(script.trim())}`] : []),
      ]),
    ),
    ...renderCard(card),
    ...runLines(pair),
    ...section(
      'Waivers',
      Object.entries(pair.waive).map(([id, reason]) => `${id}: ${reason}`),
    ),
    ...renderReviews(pair),
  ];
}
