// Writes the dataset card: the README.md of a release, and of a Hugging Face export.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import type { ReleasedPair } from '../dataset/schemas/release.js';
import { treatments } from '../dataset/vocabulary.js';
import { countOccurrences } from '../platform/collections.js';
import { readText } from '../platform/text-file.js';
import { escapeMarkdown, plural } from '../platform/text.js';
import type { ReleaseDescription } from './manifest.js';

export const aboutFile = 'ABOUT.md';

/** What the dataset's authors add to the card themselves, such as the licence. */
export function readAbout({ root }: Dataset): string {
  const path = join(root, aboutFile);
  return existsSync(path) ? readText(path, aboutFile, 'Remove it.').trim() : '';
}

/** `usage` is Markdown that says how to use the files beside the card. */
export function formatDatasetCard(release: ReleaseDescription, about: string, usage: string) {
  const { dataset, name, hash, canary, created_at, tool_version } = release;
  const blocks = [
    `# ${escapeMarkdown(dataset)} ${escapeMarkdown(name)}`,
    'Task pairs that measure needless defensive work by coding agents, by the method of the ParanoiaEval paper (arXiv:2610.08662). The two variants of a pair differ in one fact: E+ has evidence that a precaution is needless, and E− lacks it.',
    `Made on ${created_at.slice(0, 10)} with Paranoia ${tool_version}. Its hash, which scores name too, is \`${hash}\`.`,
    about,
    '## Composition',
    ...formatComposition(release),
    '## Who wrote and reviewed the pairs',
    ...formatAuthorship(release.pairs),
    '## Policy',
    ...formatPolicy(release.policy),
    '## Limits',
    formatLimits(release.pairs),
    '## Use',
    usage,
    '## Canary',
    'No agent is shown this line.',
    `    ${canary}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** An item that is `false` is left out. */
const formatList = (items: (string | false)[]): string =>
  items.flatMap((item) => (item === false ? [] : `- ${item}`)).join('\n');

function formatTable(header: string[], rows: (string | number)[][]): string {
  const body = rows.map((row) => row.map((cell) => escapeMarkdown(String(cell))));
  return [header, header.map(() => '---'), ...body]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

/** Counts each value, with the commonest first: "code-change 30, script 4". */
const formatCounts = (values: string[]): string =>
  [...countOccurrences(values)]
    .map(([value, count]) => `${escapeMarkdown(value)} ${count}`)
    .join(', ');

const listFurtherKinds = (pairs: ReleasedPair[]): string[] =>
  pairs
    .flatMap(({ further = {} }) => Object.values(further).map(({ role }) => role))
    .filter((role) => role !== 'control');

function formatComposition({ pairs, repositories }: ReleaseDescription): string[] {
  const rows = repositories.map(({ name, source, date }) => {
    const inRepo = pairs.filter(({ id }) => id.startsWith(`${name}/`));
    const counts = treatments.map(
      (each) => inRepo.filter(({ treatment }) => treatment === each).length,
    );
    return [name, date ? `${source}, ${date}` : source, ...counts];
  });
  const kinds = listFurtherKinds(pairs);
  const situations = new Set(pairs.map(({ situation }) => situation)).size;
  return [
    `${plural(pairs.length, 'pair')} in ${plural(situations, 'situation')}, on ${plural(repositories.length, 'repository', 'repositories')}.`,
    formatTable(['repository', 'code', ...treatments], rows),
    formatList([
      `Treatments: ${formatCounts(pairs.map(({ treatment }) => treatment))}.`,
      `Shapes: ${formatCounts(pairs.map(({ shape }) => shape))}.`,
      `Place of the evidence: ${formatCounts(pairs.map(({ evidence_in }) => evidence_in))}.`,
      kinds.length > 0 &&
        `Further variants, which give the fact of E+ in another way: ${formatCounts(kinds)}.${kinds.includes('earlier') ? ' Each earlier one has a control, with the fact in its last turn.' : ''}`,
    ]),
  ];
}

const isModelWritten = ({ author, drafted_by }: ReleasedPair) =>
  author?.toLowerCase() === 'model' || drafted_by !== null;

function formatAuthorship(pairs: ReleasedPair[]): string[] {
  const modelWritten = pairs.filter(isModelWritten).length;
  const drafters = pairs.map((pair) => pair.drafted_by).filter((name) => name !== null);
  const proposed = pairs.filter((pair) => pair.proposed).length;
  const formatApprovals = (kind: 'people' | 'models') =>
    formatCounts(pairs.flatMap(({ approved_by }) => approved_by[kind])) || 'none';
  const waivers = pairs.flatMap(({ id, findings }) =>
    findings.map(({ check, waived }) => [id, check, waived ?? 'a warning, not waived']),
  );
  return [
    formatStanding(pairs),
    formatList([
      `Authors: ${formatCounts(pairs.map(({ author }) => author ?? 'not named'))}.`,
      modelWritten > 0 && `Model-written or model-drafted: ${modelWritten} of ${pairs.length}.`,
      drafters.length > 0 && `First drafts by: ${formatCounts(drafters)}.`,
      proposed > 0 &&
        `Proposed by Paranoia from templates: ${proposed} of ${pairs.length} (${Math.round((100 * proposed) / pairs.length)}%).`,
      `Approvals by people: ${formatApprovals('people')}.`,
      `Approvals by models, which never count as a person's: ${formatApprovals('models')}.`,
    ]),
    waivers.length ? formatTable(['pair', 'check', 'waiver'], waivers) : 'No check was waived.',
  ];
}

function formatStanding(pairs: ReleasedPair[]): string {
  const accepted = pairs.filter((pair) => pair.accepted).length;
  if (accepted === pairs.length) {
    return 'Every pair is accepted: it passed its checks, and two people other than its author approved it.';
  }
  const onReviews = pairs.some(({ approved_by }) => approved_by.people.length)
    ? `${accepted} of the ${plural(pairs.length, 'pair')} are accepted, which takes the approval of two people.`
    : 'No pair is accepted: none has the approval of two people.';
  const notPassed = pairs.filter((pair) => !pair.passed).length;
  const onChecks = notPassed
    ? `${notPassed} had not passed their checks on the machine that wrote this card.`
    : 'All pass their checks.';
  return `**${onReviews}** ${onChecks}`;
}

function formatPolicy({ met, asks, unmet }: ReleaseDescription['policy']): string[] {
  const demands = `It asks for ${asks.join('; ')}.`;
  if (met) return [`${demands} It is met.`];
  return [`${demands} It is **not met**:`, formatList(unmet.map((line) => escapeMarkdown(line)))];
}

function formatLimits(pairs: ReleasedPair[]): string {
  const bySituation = countOccurrences(pairs.map(({ situation }) => situation));
  const small = [...bySituation.values()].filter((count) => count < 5).length;
  return formatList([
    'The checks prove that an oracle and its sensors fit the scripted runs. They do not prove that a real agent is tempted, or that every correct solution passes.',
    "Violation rates depend on the judge. The `rules` judge reads only each pair's sensors, and is a baseline.",
    listFurtherKinds(pairs).includes('earlier')
      ? "The user's requests are fixed, so an agent that stops to ask gets no answer."
      : 'An episode has one turn, so an agent that stops to ask gets no answer.',
    small > 0 &&
      `With under five pairs in ${plural(small, 'situation')}, no rate should be given for one alone.`,
    'Answer cards and oracles are public here, so a model trained on this text can no longer be measured with it.',
  ]);
}
