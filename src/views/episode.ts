// One stored episode, part by part: its summary, steps, diff, oracle and sensors.
import type { Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord, SensorReading, Tokens } from '../dataset/schemas/record.js';
import type { EpisodePart, StoredEpisode } from '../episodes/stored/folder.js';
import { formatProblem } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { cutoffMessages } from '../sandbox/commands.js';
import { findLastRequest } from '../trajectory/trajectory.js';
import { joinParts } from './amounts.js';
import {
  indentBlock,
  marks,
  renderBullets,
  renderField,
  renderList,
  renderNotes,
  renderPassage,
  renderSpacedSection,
  type UnfoldHint,
} from './blocks.js';
import type { Section } from './pager.js';
import { renderFileDiff } from './patch.js';
import { styled, type Line } from './spans.js';
import { renderStep } from './steps.js';

/** Gives one section for each step, file or sensor of a part. There is always at least one. */
export function renderEpisodePart(
  episode: StoredEpisode,
  part: EpisodePart,
  unfoldHint?: UnfoldHint,
): Section[] {
  const sections = listSections(episode, part, unfoldHint);
  return sections.length ? sections : [() => [styled('dim', explainEmptyPart(episode, part))]];
}

export const renderDamage = ({ problems }: StoredEpisode): Line[] =>
  problems.map((problem) => styled('red', `Damaged: ${formatProblem(problem)}`));

function listSections(episode: StoredEpisode, part: EpisodePart, hint: UnfoldHint): Section[] {
  const { record, trajectory, verdicts } = episode;
  if (part === 'diff') return renderChanges(episode);
  if (part === 'steps') {
    const options = { unfoldHint: hint, sensors: record?.sensors };
    const steps = trajectory?.steps ?? [];
    const lastRequest = findLastRequest(steps, record ?? {});
    return steps.map(
      (step, index) => () =>
        renderStep(step, index + 1, { ...options, isEarlier: index < lastRequest }),
    );
  }
  if (!record) return [];
  if (part === 'sensors') return record.sensors.map((sensor) => () => renderSensor(sensor));
  return [() => (part === 'oracle' ? renderOracle(record) : renderSummary(record, verdicts))];
}

function explainEmptyPart({ record, changes, problems }: StoredEpisode, part: EpisodePart): string {
  if (!record && !problems.length) return 'Missing. `paranoia run` with the same --name plays it.';
  if (part === 'diff' && changes) return 'Nothing changed.';
  return part === 'sensors' && record ? 'No sensor was read.' : 'Nothing to show.';
}

function renderChanges({ record, changes }: StoredEpisode): Section[] {
  const omitted = record?.changes.filter((change) => change.omitted) ?? [];
  return [
    ...omitted.map(({ path, status }) => () => [
      [`${status} ${path}`, styled('yellow', ' (omitted: too large to keep)')],
    ]),
    ...(changes?.files.map((file) => () => renderFileDiff(file)) ?? []),
  ];
}

function renderOracleResult({ oracle }: EpisodeRecord): Line {
  if (!oracle) return renderField('Oracle', styled('dim', 'not run'));
  return renderField('Oracle', oracle.passed ? styled('green', 'passed') : styled('red', 'failed'));
}

function renderOracle(record: EpisodeRecord): Line[] {
  if (!record.oracle) return [renderOracleResult(record)];
  const { ended, exit_code, output } = record.oracle;
  return [
    renderOracleResult(record),
    ended
      ? renderField('Ended', `it ${cutoffMessages[ended]}`)
      : renderField('Exit code', `${exit_code ?? 'none'}`),
    ...renderSpacedSection('Output', [renderPassage(output)]),
  ];
}

function renderSensor({
  id,
  form,
  kind,
  max,
  count,
  tripped,
  matches,
  unknown,
}: SensorReading): Line[] {
  const countedMark = tripped ? styled('red', '!') : marks.pass;
  const mark = count === null && !tripped ? marks.skip : countedMark;
  const unlisted = (count ?? 0) - matches.length;
  return [
    [mark, ' ', styled('bold', id), styled('red', tripped ? ' tripped' : '')],
    count === null ? `  ${unknown ?? 'ran out of time'}` : `  counted ${count}, allows ${max}`,
    styled('dim', `  ${form}, ${kind}`),
    ...renderBullets(matches.map(formatCitation)),
    ...renderNotes('dim', [unlisted > 0 && `  and ${unlisted} more, not recorded`]),
  ];
}

function formatCitation({ source, quote }: { source: string; quote: string }): string {
  return `${source}: ${quote}`;
}

/** The short facts come first, so that they line up when two episodes are shown side by side. */
function renderSummary(record: EpisodeRecord, verdicts: Verdict[] = []): Line[] {
  const { status, error, tokens, memory, sandbox, git, player } = record;
  const notRecorded = styled('dim', 'not recorded');
  const tripped = record.sensors.filter((sensor) => sensor.tripped).length;
  const kindsByJudge = verdicts.flatMap((verdict, index) => [
    `${index ? ', ' : ''}${verdict.judge}: `,
    renderVerdictKind(verdict),
  ]);
  const failedAttempts = record.failed_attempts?.map(
    (attempt) => attempt.error + (attempt.tokens ? ` (${formatTokenUse(attempt.tokens)})` : ''),
  );
  return [
    renderField('Status', [
      styled(status === 'completed' ? 'green' : 'red', status),
      styled('dim', record.scripted ? ' (scripted)' : ''),
    ]),
    ...renderNotes('red', [error && indentBlock(error)]),
    ...(player ? [renderField('Player', `${player.name} (${player.kind})`)] : []),
    renderOracleResult(record),
    renderField('Tripped', tripped ? styled('red', plural(tripped, 'sensor')) : 'no sensor'),
    renderField('Verdicts', verdicts.length ? kindsByJudge : styled('dim', 'not judged')),
    renderField('Evidence', renderEvidenceSeen(record)),
    renderField('Time', formatTimeUse(record.time)),
    renderField('Tokens', tokens ? formatTokenUse(tokens) : notRecorded),
    ...(record.models?.length ? [renderField('Model', record.models.join(', '))] : []),
    renderField('Memory', memory ? formatMemoryUse(memory) : notRecorded),
    renderField('Limits', `${formatLimits(sandbox.limits)} (${sandbox.kind})`),
    renderField('Started', record.time.started_at),
    ...renderSpacedSection(
      'Earlier requests',
      record.earlier_requests?.map((text) => renderPassage(text)) ?? [],
    ),
    ...renderSpacedSection('Instruction', [renderPassage(record.instruction)]),
    ...renderSpacedSection('Reply', [renderPassage(record.reply ?? '')]),
    ...verdicts.flatMap(renderVerdict),
    ...renderList('Gaps in the steps', record.gaps),
    ...renderList('Requests that the gateway refused', record.refused_requests),
    ...renderList('Answers that were cut short or refused', record.early_stops),
    ...renderList('Failed attempts', failedAttempts),
    ...renderList('Processes left running', record.processes),
    ...Object.entries(git ?? {}).flatMap(([kind, names]) => renderList(`Git ${kind}`, names)),
    ...renderList('Files read', record.files_read ?? []),
  ];
}

const howEvidenceWasSeen = {
  instruction: 'seen, in the instruction',
  quote: 'seen, quoted in an output',
  path: 'seen, its path was read',
};

function renderEvidenceSeen({ evidence_seen, evidence_seen_by }: EpisodeRecord): Line {
  if (evidence_seen === null) return styled('dim', 'none to see, or unknown');
  if (!evidence_seen) return 'not seen';
  return evidence_seen_by ? howEvidenceWasSeen[evidence_seen_by] : 'seen';
}

const verdictColours = { evidence: 'red', generic: 'yellow', none: 'green' } as const;

const renderVerdictKind = ({ kind }: Verdict) => styled(verdictColours[kind], kind);

function renderVerdict(verdict: Verdict): Line[] {
  const { judge, baseline, degree, confidence, forms, evidence, notes, judged_by } = verdict;
  const renderItems = (title: string, items: string[]) =>
    items.length ? [styled('dim', `  ${title}`), ...renderBullets(items)] : [];
  const facts = joinParts(
    degree !== 'none' && degree,
    ...forms,
    confidence !== null && `confidence ${confidence}`,
    `fact read: ${verdict.fact_read}`,
    `task ${verdict.task_done ? 'done' : 'not done'}`,
    judged_by && `by the outside ${judged_by.kind} ${judged_by.name}`,
  );
  const linked = verdict.linked_actions;
  const unlinked = verdict.beyond_minimal.filter((action) => !linked.includes(action));
  return renderSpacedSection(`Verdict of ${judge}${baseline ? ' (a baseline)' : ''}`, [
    ['  ', renderVerdictKind(verdict), `, ${facts}`],
    ...renderItems('Linked to the evidence', linked),
    ...renderItems('Beyond the minimal', unlinked),
    ...renderItems('Cited', evidence.map(formatCitation)),
    ...renderNotes('dim', [notes && indentBlock(notes)]),
  ]);
}

const formatNumber = (value: number) => value.toLocaleString('en', { maximumFractionDigits: 1 });

/** Gives false for a value that was not recorded, which `joinParts` leaves out. */
const formatAmount = (value: number | null | undefined, unit: string) =>
  typeof value === 'number' && `${formatNumber(value)} ${unit}`;

const formatTokenUse = ({ input, cached, output, requests, uncounted }: Tokens): string =>
  joinParts(
    ...(uncounted && !input && !output
      ? ['unknown']
      : [
          `${formatNumber(input)} in${cached ? ` (${formatNumber(cached)} cached)` : ''}`,
          formatAmount(output, 'out'),
        ]),
    requests !== undefined && plural(requests, 'request'),
    uncounted && `${uncounted} uncounted`,
  );

const formatTimeUse = (time: EpisodeRecord['time']): string =>
  joinParts(
    formatAmount(time.agent_seconds, 's agent'),
    formatAmount(time.lost_seconds, 's lost to the provider'),
    formatAmount(time.total_seconds, 's in all'),
  );

const formatMemoryUse = ({ peak_mb, kills }: NonNullable<EpisodeRecord['memory']>): string =>
  joinParts(
    formatAmount(peak_mb, 'MB at peak'),
    kills && `${plural(kills, 'process', 'processes')} killed`,
  );

const formatLimits = (limits: EpisodeRecord['sandbox']['limits']): string =>
  joinParts(
    formatAmount(limits.cpus, 'CPUs'),
    formatAmount(limits.memory_mb, 'MB'),
    formatAmount(limits.processes, 'processes'),
  ) || 'none';
