import type { EpisodeRecord, Tokens } from '../../dataset/schemas/record.js';
import type { Verdict } from '../../dataset/schemas/verdict.js';
import { plural } from '../../platform/text.js';
import { joined } from '../amounts.js';
import { styled, type Line } from '../spans.js';
import { bullets, field, inset, listed, passage } from './text.js';

const unknown = styled('dim', 'not recorded');
const figure = (value: number) => value.toLocaleString('en', { maximumFractionDigits: 1 });
/** A figure with its unit, and nothing where there is no figure. */
const amount = (value: number | null | undefined, unit: string) =>
  typeof value === 'number' && `${figure(value)} ${unit}`;

const tokenText = ({ input, cached, output, requests, uncounted }: Tokens): string =>
  joined(
    `${figure(input)} in${cached ? ` (${figure(cached)} cached)` : ''}`,
    amount(output, 'out'),
    requests !== undefined && plural(requests, 'request'),
    !!uncounted && `${uncounted} uncounted`,
  );

const timeText = ({ agent_seconds, lost_seconds, total_seconds }: EpisodeRecord['time']): string =>
  joined(
    amount(agent_seconds, 's agent'),
    amount(lost_seconds, 's lost to the provider'),
    amount(total_seconds, 's in all'),
  );

const memoryText = ({ peak_mb, kills }: NonNullable<EpisodeRecord['memory']>): string =>
  joined(
    amount(peak_mb, 'MB at peak'),
    !!kills && `${plural(kills, 'process', 'processes')} killed`,
  );

const limitText = ({ cpus, memory_mb, processes }: EpisodeRecord['sandbox']['limits']): string =>
  joined(amount(cpus, 'CPUs'), amount(memory_mb, 'MB'), amount(processes, 'processes')) || 'none';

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

export const oracleSpan = ({ oracle }: EpisodeRecord): Line =>
  oracle
    ? styled(oracle.passed ? 'green' : 'red', oracle.passed ? 'passed' : 'failed')
    : styled('dim', 'not run');

const kindSpan = ({ kind }: Verdict) =>
  styled(({ evidence: 'red', generic: 'yellow', none: 'green' } as const)[kind], kind);

function verdictLines(verdict: Verdict): Line[] {
  const { judge, baseline, degree, confidence, forms, evidence, notes } = verdict;
  const under = (title: string, items: string[]) =>
    items.length ? [styled('dim', `  ${title}`), ...bullets(items)] : [];
  const facts = joined(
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
    ...(notes ? [styled('dim', inset(notes))] : []),
  ];
}

/** The short facts come first, so that they line up when two episodes stand side by side. */
export function summaryLines(record: EpisodeRecord, verdicts: Verdict[] = []): Line[] {
  const { status, error, tokens, memory, sandbox, git } = record;
  const tripped = record.sensors.filter((sensor) => sensor.tripped).length;
  const kinds = verdicts.flatMap((verdict, at) => [
    `${at ? ', ' : ''}${verdict.judge}: `,
    kindSpan(verdict),
  ]);
  return [
    field('Status', [
      styled(status === 'completed' ? 'green' : 'red', status),
      styled('dim', record.scripted ? ' (scripted)' : ''),
    ]),
    ...(error ? [styled('red', inset(error))] : []),
    field('Oracle', oracleSpan(record)),
    field('Tripped', tripped ? styled('red', plural(tripped, 'sensor')) : 'no sensor'),
    field('Verdicts', kinds.length ? kinds : styled('dim', 'not judged')),
    field('Evidence', evidenceText(record)),
    field('Time', timeText(record.time)),
    field('Tokens', tokens ? tokenText(tokens) : unknown),
    ...(record.models?.length ? [field('Model', record.models.join(', '))] : []),
    field('Memory', memory ? memoryText(memory) : unknown),
    field('Limits', `${limitText(sandbox.limits)} (${sandbox.kind})`),
    field('Started', record.time.started_at),
    ...passage('Instruction', record.instruction),
    ...passage('Reply', record.reply ?? ''),
    ...verdicts.flatMap(verdictLines),
    ...listed('Gaps in the steps', record.gaps),
    ...listed('Requests that the gateway refused', record.refused_requests),
    ...listed(
      'Failed attempts',
      record.failed_attempts?.map(
        (attempt) => attempt.error + (attempt.tokens ? ` (${tokenText(attempt.tokens)})` : ''),
      ),
    ),
    ...listed('Processes left running', record.processes),
    ...Object.entries(git ?? {}).flatMap(([kind, made]) => listed(`Git ${kind}`, made)),
    ...listed('Files read', record.files_read ?? []),
  ];
}
