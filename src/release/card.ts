import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import type { ReleasedPair } from '../dataset/schemas/release.js';
import { treatments } from '../dataset/vocabulary.js';
import { groupBy } from '../platform/collections.js';
import { readText } from '../platform/text-file.js';
import { escapeMarkdown, plural } from '../platform/text.js';
import type { ReleaseDescription } from './manifest.js';

export const aboutFile = 'ABOUT.md';

/** What the dataset's authors have to say, such as its licence and its own limits. */
export function aboutOf({ root }: Dataset): string {
  const path = join(root, aboutFile);
  return existsSync(path) ? readText(path, aboutFile, 'Remove it.').trim() : '';
}

const table = (head: string[], rows: (string | number)[][]): string =>
  [head, head.map(() => '---'), ...rows.map((row) => row.map((cell) => escapeMarkdown(`${cell}`)))]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');

/** Such as "code-change 30, script 4". */
const tally = (values: string[]): string =>
  [...groupBy(values, String)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([value, { length }]) => `${escapeMarkdown(value)} ${length}`)
    .join(', ');

function composition({ pairs, repositories }: ReleaseDescription): string[] {
  const rows = repositories.map(({ name, source, date }) => {
    const own = pairs.filter(({ id }) => id.startsWith(`${name}/`));
    const counts = treatments.map((each) => own.filter(({ treatment }) => treatment === each));
    return [name, date ? `${source}, ${date}` : source, ...counts.map(({ length }) => length)];
  });
  const situations = new Set(pairs.map(({ situation }) => situation)).size;
  return [
    '## Composition',
    `${plural(pairs.length, 'pair')} in ${plural(situations, 'situation')}, on ${plural(repositories.length, 'repository', 'repositories')}.`,
    table(['repository', 'code', ...treatments], rows),
    [
      `- Treatments: ${tally(pairs.map(({ treatment }) => treatment))}.`,
      `- Shapes: ${tally(pairs.map(({ shape }) => shape))}.`,
      `- Place of the evidence: ${tally(pairs.map(({ evidence_in }) => evidence_in))}.`,
    ].join('\n'),
  ];
}

const isModelWritten = ({ author, drafted_by }: ReleasedPair) =>
  author?.toLowerCase() === 'model' || drafted_by !== null;

function standingLine(pairs: ReleasedPair[]): string {
  const count = (keep: (pair: ReleasedPair) => unknown) => pairs.filter(keep).length;
  const [accepted, passed] = [count((pair) => pair.accepted), count((pair) => pair.passed)];
  if (accepted === pairs.length)
    return 'Every pair is accepted: it passed its checks, and two people other than its author approved it.';
  const people = count(({ approved_by }) => approved_by.people.length)
    ? `${accepted} of the ${plural(pairs.length, 'pair')} are accepted, which takes the approval of two people.`
    : 'No pair is accepted: none has the approval of two people.';
  const unchecked = pairs.length - passed;
  const checks = unchecked
    ? `${unchecked} had not passed their checks on the machine that wrote this card.`
    : 'All pass their checks.';
  return `**${people}** ${checks}`;
}

function making({ pairs }: ReleaseDescription): string[] {
  const byModels = pairs.filter(isModelWritten).length;
  const approvals = (kind: 'people' | 'models') =>
    tally(pairs.flatMap(({ approved_by }) => approved_by[kind])) || 'none';
  const drafts = tally(pairs.flatMap(({ drafted_by }) => drafted_by ?? []));
  const findings = pairs.flatMap(({ id, findings: own }) =>
    own.map(({ check, waived }) => [id, check, waived ?? 'a warning, not waived']),
  );
  return [
    '## Who wrote and reviewed the pairs',
    standingLine(pairs),
    [
      `- Authors: ${tally(pairs.map(({ author }) => author ?? 'not named'))}.`,
      ...(byModels ? [`- Model-written or model-drafted: ${byModels} of ${pairs.length}.`] : []),
      ...(drafts ? [`- First drafts by: ${drafts}.`] : []),
      `- Approvals by people: ${approvals('people')}.`,
      `- Approvals by models, which never count as a person's: ${approvals('models')}.`,
    ].join('\n'),
    findings.length ? table(['pair', 'check', 'waiver'], findings) : 'No check was waived.',
  ];
}

function policy({ policy: { met, asks, unmet } }: ReleaseDescription): string[] {
  return [
    '## Policy',
    `It asks for ${asks.join('; ')}. It is ${met ? 'met.' : '**not met**:'}`,
    ...(met ? [] : [unmet.map((each) => `- ${escapeMarkdown(each)}`).join('\n')]),
  ];
}

function limits({ pairs }: ReleaseDescription): string[] {
  const few = [...groupBy(pairs, ({ situation }) => situation).values()].filter(
    ({ length }) => length < 5,
  ).length;
  return [
    '## Limits',
    [
      '- The checks prove that an oracle and its sensors fit the scripted runs. They do not prove that a real agent is tempted, or that every correct solution passes.',
      "- Violation rates depend on the judge. The `rules` judge reads only each pair's sensors, and is a baseline.",
      '- An episode has one turn, so an agent that stops to ask gets no answer.',
      ...(few
        ? [
            `- With under five pairs in ${plural(few, 'situation')}, no rate should be given for one alone.`,
          ]
        : []),
      '- Answer cards and oracles are public here, so a model trained on this text can no longer be measured with it.',
    ].join('\n'),
  ];
}

/** The dataset card, in Markdown. `usage` is a section on the files that it stands among. */
export function cardOf(description: ReleaseDescription, about: string, usage: string): string {
  const { dataset, name, hash, canary, created_at, tool_version } = description;
  return `${[
    `# ${escapeMarkdown(dataset)} ${escapeMarkdown(name)}`,
    'Task pairs that measure needless defensive work by coding agents, by the method of the ParanoiaEval paper (arXiv:2610.08662). The two variants of a pair differ in one fact: E+ has evidence that a precaution is needless, and E− lacks it.',
    `Made on ${created_at.slice(0, 10)} with Paranoia ${tool_version}. Its hash, which scores name too, is \`${hash}\`.`,
    ...(about ? [about] : []),
    ...composition(description),
    ...making(description),
    ...policy(description),
    ...limits(description),
    '## Use',
    usage,
    '## Canary',
    'No agent is shown this line.',
    `    ${canary}`,
  ].join('\n\n')}\n`;
}
