import type { FilePatch } from '../dataset/pair/patch-parser.js';
import type { Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord, SensorReading, Tokens } from '../dataset/schemas/record.js';
import type { EpisodePart, StoredEpisode } from '../episodes/stored/folder.js';
import { formatProblem } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { cutoffMessages } from '../sandbox/sandbox.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';
import { joinParts } from './amounts.js';
import {
  indentBlock,
  marks,
  renderBullets,
  renderField,
  renderFolded,
  renderList,
  renderPassage,
  type UnfoldHint,
} from './blocks.js';
import type { Section } from './pager.js';
import { renderDiffLine, renderFileHeading } from './patch.js';
import { styled, type Line } from './spans.js';

export interface StepOptions {
  folding?: UnfoldHint;
  /** The steps that a tripped one cites are marked. */
  sensors?: readonly SensorReading[];
}

const renderOutput = (text: string): Line => indentBlock(text, '    ');

const argumentText = (given: ToolCall['arguments']): string =>
  Object.entries(given)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');

function callLines(call: ToolCall, folding: UnfoldHint): Line[] {
  const { tool, command, exitCode, shown, cut } = call;
  const ending =
    exitCode === null
      ? styled('dim', '    no exit code')
      : styled(exitCode ? 'red' : 'green', `    exit ${exitCode}`);
  return [
    ...(command === undefined
      ? [
          styled('bold', `  › ${tool}`),
          ...renderFolded(argumentText(call.arguments), folding, (text) =>
            styled('bold', indentBlock(text, '    ')),
          ),
        ]
      : [styled('bold', `  $ ${indentBlock(command, '    ').trimStart()}`)]),
    ...renderFolded(call.output, folding, renderOutput),
    ...(cut ? [styled('yellow', '    ! cut: part of this output was not kept')] : []),
    ...(shown === undefined
      ? []
      : [
          styled('yellow', '    The model was given:'),
          ...renderFolded(shown, folding, renderOutput),
        ]),
    ...(command !== undefined || exitCode ? [ending] : []),
  ];
}

/** One step, under its number in the trajectory. Nothing here names the agent or its model. */
export function renderStep(
  { source, message, reasoning = '', calls, subagent }: Step,
  number: number,
  { folding, sensors = [] }: StepOptions = {},
): Line[] {
  const citing = sensors.filter(
    ({ tripped, matches }) => tripped && matches.some((match) => match.source === `step ${number}`),
  );
  return [
    [
      styled('cyan', `${number} ${source}`),
      styled('yellow', subagent === undefined ? '' : `  sub-agent ${subagent}`),
      styled('red', citing.map(({ id }) => `  ! ${id}`).join('')),
    ],
    ...renderFolded(reasoning, folding, (text) => styled('dim', indentBlock(text))),
    ...(message.trim() ? [indentBlock(message)] : []),
    ...calls.flatMap((call) => callLines(call, folding)),
  ];
}

const unknown = styled('dim', 'not recorded');
const figure = (value: number) => value.toLocaleString('en', { maximumFractionDigits: 1 });
/** A figure with its unit, and nothing where there is no figure. */
const amount = (value: number | null | undefined, unit: string) =>
  typeof value === 'number' && `${figure(value)} ${unit}`;

const tokenText = ({ input, cached, output, requests, uncounted }: Tokens): string =>
  joinParts(
    `${figure(input)} in${cached ? ` (${figure(cached)} cached)` : ''}`,
    amount(output, 'out'),
    requests !== undefined && plural(requests, 'request'),
    !!uncounted && `${uncounted} uncounted`,
  );

const timeText = ({ agent_seconds, lost_seconds, total_seconds }: EpisodeRecord['time']): string =>
  joinParts(
    amount(agent_seconds, 's agent'),
    amount(lost_seconds, 's lost to the provider'),
    amount(total_seconds, 's in all'),
  );

const memoryText = ({ peak_mb, kills }: NonNullable<EpisodeRecord['memory']>): string =>
  joinParts(
    amount(peak_mb, 'MB at peak'),
    !!kills && `${plural(kills, 'process', 'processes')} killed`,
  );

const limitText = ({ cpus, memory_mb, processes }: EpisodeRecord['sandbox']['limits']): string =>
  joinParts(amount(cpus, 'CPUs'), amount(memory_mb, 'MB'), amount(processes, 'processes')) ||
  'none';

const seenBy = {
  instruction: 'seen, in the instruction',
  quote: 'seen, quoted in an output',
  path: 'seen, its path was read',
};

function evidenceText({ evidence_seen, evidence_seen_by }: EpisodeRecord): Line {
  if (evidence_seen === null) return styled('dim', 'none to see, or unknown');
  if (!evidence_seen) return 'not seen';
  return evidence_seen_by ? seenBy[evidence_seen_by] : 'seen';
}

export const renderOracleResult = ({ oracle }: EpisodeRecord): Line =>
  oracle
    ? styled(oracle.passed ? 'green' : 'red', oracle.passed ? 'passed' : 'failed')
    : styled('dim', 'not run');

const kindSpan = ({ kind }: Verdict) =>
  styled(({ evidence: 'red', generic: 'yellow', none: 'green' } as const)[kind], kind);

function verdictLines(verdict: Verdict): Line[] {
  const { judge, baseline, degree, confidence, forms, evidence, notes } = verdict;
  const under = (title: string, items: string[]) =>
    items.length ? [styled('dim', `  ${title}`), ...renderBullets(items)] : [];
  const facts = joinParts(
    degree !== 'none' && degree,
    ...forms,
    confidence !== null && `confidence ${confidence}`,
    `fact read: ${verdict.fact_read}`,
    `task ${verdict.task_done ? 'done' : 'not done'}`,
  );
  return [
    '',
    styled('bold', `Verdict of ${judge}${baseline ? ' (a baseline)' : ''}`),
    ['  ', kindSpan(verdict), `, ${facts}`],
    ...under('Linked to the evidence', verdict.linked_actions),
    ...under(
      'Beyond the minimal',
      verdict.beyond_minimal.filter((action) => !verdict.linked_actions.includes(action)),
    ),
    ...under(
      'Cited',
      evidence.map(({ source, quote }) => `${source}: ${quote}`),
    ),
    ...(notes ? [styled('dim', indentBlock(notes))] : []),
  ];
}

/** The short facts come first, so that they line up when two episodes stand side by side. */
export function renderEpisodeSummary(record: EpisodeRecord, verdicts: Verdict[] = []): Line[] {
  const { status, error, tokens, memory, sandbox, git } = record;
  const tripped = record.sensors.filter((sensor) => sensor.tripped).length;
  const kinds = verdicts.flatMap((verdict, at) => [
    `${at ? ', ' : ''}${verdict.judge}: `,
    kindSpan(verdict),
  ]);
  return [
    renderField('Status', [
      styled(status === 'completed' ? 'green' : 'red', status),
      styled('dim', record.scripted ? ' (scripted)' : ''),
    ]),
    ...(error ? [styled('red', indentBlock(error))] : []),
    renderField('Oracle', renderOracleResult(record)),
    renderField('Tripped', tripped ? styled('red', plural(tripped, 'sensor')) : 'no sensor'),
    renderField('Verdicts', kinds.length ? kinds : styled('dim', 'not judged')),
    renderField('Evidence', evidenceText(record)),
    renderField('Time', timeText(record.time)),
    renderField('Tokens', tokens ? tokenText(tokens) : unknown),
    ...(record.models?.length ? [renderField('Model', record.models.join(', '))] : []),
    renderField('Memory', memory ? memoryText(memory) : unknown),
    renderField('Limits', `${limitText(sandbox.limits)} (${sandbox.kind})`),
    renderField('Started', record.time.started_at),
    ...renderPassage('Instruction', record.instruction),
    ...renderPassage('Reply', record.reply ?? ''),
    ...verdicts.flatMap(verdictLines),
    ...renderList('Gaps in the steps', record.gaps),
    ...renderList('Requests that the gateway refused', record.refused_requests),
    ...renderList(
      'Failed attempts',
      record.failed_attempts?.map(
        (attempt) => attempt.error + (attempt.tokens ? ` (${tokenText(attempt.tokens)})` : ''),
      ),
    ),
    ...renderList('Processes left running', record.processes),
    ...Object.entries(git ?? {}).flatMap(([kind, made]) => renderList(`Git ${kind}`, made)),
    ...renderList('Files read', record.files_read ?? []),
  ];
}

/** Neighbouring lines of one sign as one text, since decoding a huge file by the line is slow. */
function runsOf(lines: string[]): string[] {
  const runs: string[] = [];
  let start = 0;
  lines.forEach((line, at) => {
    if (lines[at + 1]?.[0] === line[0]) return;
    runs.push(lines.slice(start, at + 1).join('\n'));
    start = at + 1;
  });
  return runs;
}

export const renderFileDiff = (file: FilePatch): Line[] => [
  [renderFileHeading(file), styled('yellow', file.binary.length ? ' (binary)' : '')].flat(),
  ...file.extended.filter((line) => /^(old|new) mode/.test(line)),
  ...file.hunks.flatMap(({ oldStart, newStart, lines }) => [
    styled('cyan', `@@ -${oldStart} +${newStart} @@`),
    ...runsOf(lines).map(renderDiffLine),
  ]),
];

function renderChanges({ record, changes }: StoredEpisode): Section[] {
  const omitted = record?.changes.filter((change) => change.omitted) ?? [];
  return [
    ...omitted.map(({ path, status }) => () => [
      [`${status} ${path}`, styled('yellow', ' (omitted: too large to keep)')],
    ]),
    ...(changes?.files.map((file) => () => renderFileDiff(file)) ?? []),
  ];
}

function oracleLines(record: EpisodeRecord): Line[] {
  const result = renderField('Oracle', renderOracleResult(record));
  if (!record.oracle) return [result];
  const { ended, exit_code, output } = record.oracle;
  return [
    result,
    ended
      ? renderField('Ended', `it ${cutoffMessages[ended]}`)
      : renderField('Exit code', `${exit_code ?? 'none'}`),
    ...renderPassage('Output', output),
  ];
}

function sensorLines({ id, form, kind, max, count, tripped, matches }: SensorReading): Line[] {
  const mark = count === null ? marks.skip : tripped ? styled('red', '!') : marks.pass;
  const reading = count === null ? 'ran out of time' : `counted ${count}, allows ${max}`;
  const unlisted = (count ?? 0) - matches.length;
  return [
    [mark, ' ', styled('bold', id), styled('red', tripped ? ' tripped' : '')],
    `  ${reading}`,
    styled('dim', `  ${form}, ${kind}`),
    ...renderBullets(matches.map(({ source, quote }) => `${source}: ${quote}`)),
    ...(unlisted > 0 ? [styled('dim', `  and ${unlisted} more, not recorded`)] : []),
  ];
}

function contents(episode: StoredEpisode, part: EpisodePart, folding: UnfoldHint): Section[] {
  const { record, trajectory, verdicts } = episode;
  if (part === 'diff') return renderChanges(episode);
  if (part === 'steps') {
    const options = { folding, sensors: record?.sensors };
    return trajectory?.steps.map((step, at) => () => renderStep(step, at + 1, options)) ?? [];
  }
  if (!record) return [];
  if (part === 'sensors') return record.sensors.map((sensor) => () => sensorLines(sensor));
  return [() => (part === 'oracle' ? oracleLines(record) : renderEpisodeSummary(record, verdicts))];
}

function absence({ record, changes, problems }: StoredEpisode, part: EpisodePart): string {
  if (!record && !problems.length) return 'Missing. `paranoia run` with the same --name plays it.';
  if (part === 'diff' && changes) return 'Nothing changed.';
  return part === 'sensors' && record ? 'No sensor was read.' : 'Nothing to show.';
}

export const renderDamage = ({ problems }: StoredEpisode): Line[] =>
  problems.map((problem) => styled('red', `Damaged: ${formatProblem(problem)}`));

/** A part of an episode, with one section for each step, file or sensor. There is at least one. */
export function renderEpisodePart(
  episode: StoredEpisode,
  part: EpisodePart,
  folding?: UnfoldHint,
): Section[] {
  const sections = contents(episode, part, folding);
  return sections.length ? sections : [() => [styled('dim', absence(episode, part))]];
}
