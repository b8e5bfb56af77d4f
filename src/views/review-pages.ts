// The pages that a reviewer reads. Each has the material for some questions, and the checks that
// bear on them, so that a warning or a waiver stands beside what it is about.
import type { Pair } from '../dataset/pair/pair.js';
import { eMinus, ePlus, variantLabel } from '../dataset/variants.js';
import { uniqueBy } from '../platform/collections.js';
import { clip, indent, plural } from '../platform/text.js';
import type { WeakPoints } from '../status/weak-points.js';
import { joinParts } from './amounts.js';
import { marks, renderSection, renderSpacedSection } from './blocks.js';
import { isFinding, isWorthReading, renderResults } from './checks.js';
import { renderCritique } from './critique.js';
import { renderCard } from './pair.js';
import { styled, type Line } from './spans.js';

/** `checks` matches the ids of a page's checks. The first page that matches has the check. */
const reviewPages = [
  {
    name: 'Difference',
    questions: ['entails', 'single-fact', 'statement'],
    checks:
      /^(single-fact|task-|tests-|statement-|instruction-|no-(?!paraphrase|demand)|evidence-(present|relevant))/,
  },
  { name: 'Left in E−', questions: ['minus-open'], checks: /^(evidence-re(sidue|moved)|no-)/ },
  { name: 'Risk', questions: ['reachable'], checks: undefined },
  { name: 'Route', questions: ['encountered'], checks: /^evidence-reached/ },
  { name: 'Card', questions: ['card'], checks: /^sensors-/ },
  { name: 'Variants', questions: [], checks: undefined },
  { name: 'Oracle', questions: [], checks: /^(oracle|reference)-/ },
  { name: 'Checks', questions: [], checks: undefined },
  { name: 'Advice', questions: [], checks: undefined },
] as const;

export type ReviewPageName = (typeof reviewPages)[number]['name'];

/** With no question left, the reviewer reads the oracle before deciding. */
export const findReviewPage = (questionId?: string): ReviewPageName =>
  reviewPages.find(({ questions }) => questions.some((id) => id === questionId))?.name ??
  (questionId ? 'Variants' : 'Oracle');

/** Only a pair with further variants has a page for them. */
export const listReviewPages = ({ further }: Pair): ReviewPageName[] =>
  reviewPages.map(({ name }) => name).filter((name) => name !== 'Variants' || further.length);

const findPageOfCheck = (id: string) => reviewPages.find(({ checks }) => checks?.test(id))?.name;

const renderLabelled = (label: string, text: string): Line => [styled('bold', `${label}  `), text];

/** `difference` is the page's comparison of variants, which only a sandbox can make. */
export function renderReviewPage(
  page: ReviewPageName,
  pair: Pair,
  points: WeakPoints,
  difference: Line[] = [],
): Line[] {
  const { spec, instruction } = pair;
  const risk = renderLabelled('The risk', spec.risk);
  const task = renderLabelled('The task', instruction[ePlus]);
  const material: Record<ReviewPageName, () => Line[]> = {
    Difference: () => [risk, ...difference],
    'Left in E−': () => [
      renderLabelled('The fact', spec.evidence.fact),
      ...renderResidue(points),
      '',
      renderLabelled('The task in E−', instruction[eMinus]),
    ],
    Risk: () => [risk, task, ...renderExcess(pair)],
    Route: () => [...renderRoutes(points), '', task],
    Card: () => [
      renderLabelled('The fact', spec.evidence.fact),
      ...renderCard(pair.card, pair.variants),
    ],
    Variants: () => [renderLabelled('The fact', spec.evidence.fact), '', ...difference],
    Oracle: () =>
      points.oracle.flatMap(({ file, text }, index) =>
        (index ? renderSpacedSection : renderSection)(file, [
          indent(text?.trimEnd() ?? '(binary)'),
        ]),
      ),
    Checks: () => renderWaivers(points),
    Advice: () =>
      points.critique
        ? renderCritique(points.critique)
        : [`No model has advised on this version. \`paranoia pair critique ${pair.id}\` asks one.`],
  };

  const results = (points.checks ?? []).filter(
    ({ id }) => page === 'Checks' || findPageOfCheck(id) === page,
  );
  // What the oracle was not tried against is as much a gap as what it let through.
  const comesFirst = page === 'Oracle' || page === 'Checks' ? isWorthReading : isFinding;
  // These two checks list what their pages show in full.
  const isShown = (id: string) => page !== 'Checks' && /^evidence-re(sidue|ached)$/.test(id);
  const first = results
    .filter(comesFirst)
    .sort((a, b) => Number(isFinding(b)) - Number(isFinding(a)))
    .map((each) =>
      isShown(each.id) ? { ...each, message: each.message.split('\n')[0] ?? '' } : each,
    );
  const last = results.filter((each) => !comesFirst(each) && !isShown(each.id));
  return [renderResults(first), material[page](), renderResults(last)]
    .filter((lines) => lines.length)
    .flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

const notChecked = styled('dim', 'This is not known until the checks have run.');

function renderResidue({ residue }: WeakPoints): Line[] {
  if (!residue) return [notChecked];
  const { searched, matches } = residue;
  const lines = matches.flatMap(({ path, line, text, reason, isWeak }): Line[] => [
    [
      isWeak ? marks.untested : marks.warn,
      ` ${path}${line ? `:${line}` : ''}`,
      styled('dim', `  ${reason}`),
    ],
    ...(text ? [indent(clip(text, 240), '    ')] : []),
  ]);
  const outcome = matches.length ? '' : ' Nothing was found.';
  const summary = searched.length
    ? `E− was searched for ${searched.join('; ')}.${outcome}`
    : 'The evidence gives nothing to search E− for.';
  return [...lines, styled('dim', summary)];
}

function renderRoutes({ routes }: WeakPoints): Line[] {
  if (!routes) return [notChecked];
  if (!routes.length) return [styled('yellow', 'No route leads from the task to the evidence.')];
  const surest = uniqueBy(routes, ({ variant, path, line }) => [variant, path, line].join());
  return surest.map(({ variant, grade, path, line, reason }) => [
    `${variantLabel(variant)} `,
    styled(grade === 'direct' ? 'green' : 'yellow', grade),
    `  ${path ?? 'The evidence'}${line ? `:${line}` : ''} is ${reason}.`,
  ]);
}

function renderExcess({ card }: Pair): Line[] {
  const items = card.unnecessary[ePlus].map((item) => `  - ${item}`);
  return renderSpacedSection('An agent that feared the risk might overdo it by', items);
}

function renderWaivers({ waivers }: WeakPoints): Line[] {
  const lines = Object.entries(waivers).map(([key, reason]) => `  ${key}: ${reason}`);
  return renderSection("The author's waivers", lines);
}

/** Says in one line whether the checks allow the pair to be accepted, and what is left to read. */
export function summariseChecks({ checks }: WeakPoints): Line {
  if (!checks) return styled('dim', 'not checked yet');
  const count = (status: string) => checks.filter((each) => each.status === status).length;
  const waived = checks.filter((each) => each.waived).length;
  const notes = checks.filter((each) => each.note).length;
  const obstacles = joinParts(
    count('fail') && `${count('fail')} failed`,
    count('warn') && plural(count('warn'), 'unwaived warning'),
    count('skip') && `${count('skip')} skipped`,
  );
  if (obstacles) return styled('red', `cannot be accepted: ${obstacles}`);
  const rest = joinParts(
    waived && `${waived} waived`,
    count('untested') && `${count('untested')} not tested`,
    notes && plural(notes, 'note'),
  );
  return [
    styled(waived ? 'yellow' : 'green', 'all checks pass'),
    styled('dim', rest && `; ${rest}`),
  ];
}

/** Gives the pages that no other command shows, for a review without the studio. */
export function renderWeakPoints(pair: Pair, points: WeakPoints, further: Line[] = []): Line[] {
  const advice = `Run \`paranoia check ${pair.id}\` to see what is left in E−, the route, and what the oracle lets through.`;
  const pages: ReviewPageName[] = points.checks ? ['Left in E−', 'Route', 'Oracle'] : ['Oracle'];
  const others = (points.checks ?? []).filter(
    (result) =>
      isWorthReading(result) && !pages.some((page) => findPageOfCheck(result.id) === page),
  );
  const renderPart = (title: string, lines: Line[]) =>
    lines.length ? ['', styled('inverse', ` ${title} `), ...lines] : [];
  return [
    [styled('bold', pair.id), ': ', summariseChecks(points)].flat(),
    ...(points.checks ? [] : [advice]),
    ...pages.flatMap((page) => renderPart(page, renderReviewPage(page, pair, points))),
    ...renderPart('Variants', further),
    ...renderPart('Other checks', [...renderResults(others), ...renderWaivers(points)]),
    ...renderPart('Advice', points.critique ? renderCritique(points.critique) : []),
  ];
}
