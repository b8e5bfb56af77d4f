import { episodeId, plannedEpisodes } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { countTokens, type RunPlan } from '../episodes/plan.js';
import type { RunProgress } from '../episodes/progress.js';
import type { RunSummary } from '../episodes/run.js';
import type { EpisodeOverview, EpisodeRow } from '../episodes/stored/listing.js';
import { clip, indent, plural } from '../platform/text.js';
import { formatDuration, formatTimeLeft, formatTokens } from './amounts.js';
import { marks, renderTable } from './blocks.js';
import { styled, type Line, type Span } from './spans.js';

const cost = ({ seconds, tokens }: { seconds: number; tokens: number }, whose = ''): string =>
  formatDuration(Math.max(1, seconds)) + whose + (tokens ? ` and ${formatTokens(tokens)}` : '');

function agentLines(
  { name, settings, key, to_run, estimate }: RunPlan['agents'][number],
  isQueued: boolean,
): Line[] {
  const {
    harness = 'scripted control',
    version,
    model,
    effort,
    context,
    run,
    endpoint,
  } = settings ?? {};
  const what = [
    [harness, version].filter(Boolean).join(' '),
    run && `\`${clip(`${run}`.trim().replace(/\s+/g, ' '), 60)}\``,
    model,
    effort && `effort ${effort}`,
    context && `context ${context}`,
  ];
  const each = estimate && to_run ? `, each about ${cost(estimate)} (${estimate.basis})` : '';
  const unset =
    key && !key.is_set && to_run && !isQueued ? [styled('yellow', ', which is not set')] : [];
  return [
    ['  ', styled('bold', name), `: ${what.filter(Boolean).join(', ')}`],
    ...(endpoint
      ? [
          [
            `    sends to ${endpoint} with ${key ? `${isQueued ? "each worker's" : 'the'} key in ${key.variable}` : 'no key'}`,
            ...unset,
          ],
        ]
      : []),
    `    ${plural(to_run, 'episode')} to run${each}`,
  ];
}

export const renderLeftOutPairs = ({ left_out }: Pick<RunPlan, 'left_out'>): Line[] =>
  left_out.flatMap(({ id, message }): Line[] => [
    [marks.fail, ` ${id} was left out`],
    indent(message),
  ]);

export function renderRunPlan(plan: RunPlan): Line[] {
  const { name, agents, pairs, repeats, episodes, resumed, estimate, jobs, seed, queue } = plan;
  const how = queue ? `By the workers of ${queue}` : `${jobs} at a time`;
  const each = queue ? ' of their time' : '';
  const shape = [
    plural(agents.length, 'agent'),
    plural(pairs, 'pair'),
    '2 variants',
    plural(repeats, 'repeat'),
  ];
  return [
    `Plan for ${name}: ${shape.join(' × ')} = ${episodes} episodes${resumed ? `, ${resumed} done before` : ''}.`,
    ...agents.flatMap((agent) => agentLines(agent, queue !== null)),
    ...(resumed === episodes
      ? []
      : [
          `${how}, in the order of seed ${seed}${estimate ? `: about ${cost(estimate, each)}` : ''}.`,
        ]),
  ];
}

const remaining = ({ done, total, remaining_seconds }: RunProgress): string[] =>
  remaining_seconds === null || done === total ? [] : [formatTimeLeft(remaining_seconds)];

export function formatFinishedEpisode(record: EpisodeRecord, progress: RunProgress): string {
  const { status, oracle, tokens, time, scripted } = record;
  const facts = [
    record.over_budget ? 'cut short by the budget' : status,
    oracle && `oracle ${oracle.passed ? 'passed' : 'failed'}`,
    !scripted && formatDuration(time.total_seconds),
    tokens && formatTokens(countTokens(tokens)),
  ];
  const [left] = scripted ? [] : remaining(progress);
  return `[${progress.done}/${progress.total}] ${episodeId(record)}: ${facts.filter(Boolean).join(', ')}${left ? ` (${left})` : ''}`;
}

const counted = (statuses: RunSummary['statuses']): string[] =>
  Object.entries(statuses).flatMap(([status, count]) => (count ? `${count} ${status}` : []));

const barWidth = 20;

/** A bar with the time remaining, and up to `most` of the episodes under way. */
export function renderRunProgress(progress: RunProgress, most: number): Line[] {
  const { done, total, statuses, tokens, elapsed_seconds, running } = progress;
  const filled = Math.floor((barWidth * done) / total);
  const facts = [...counted(statuses), ...(tokens ? [formatTokens(tokens)] : [])];
  return [
    [
      styled('cyan', '█'.repeat(filled)),
      styled('dim', '░'.repeat(barWidth - filled)),
      ` ${done}/${total}  ${[`${formatDuration(elapsed_seconds)} gone`, ...remaining(progress)].join(', ')}`,
    ],
    ...(facts.length ? [facts.join(', ')] : []),
    ...running
      .slice(0, most)
      .flatMap(({ episode, seconds, attempt, requests, fault, worker }): Line[] => {
        const state = [
          worker && `on ${worker}`,
          formatDuration(seconds),
          requests && plural(requests, 'request'),
          attempt > 1 && `attempt ${attempt}`,
        ];
        const line = [`  ${episode}  `, styled('dim', state.filter(Boolean).join(', '))];
        return fault ? [line, styled('yellow', `    waiting: ${fault}`)] : [line];
      }),
    ...(running.length > most ? [styled('dim', `  and ${running.length - most} more`)] : []),
  ];
}

const errorsShown = 10;

export function renderRunSummary(summary: RunSummary): Line[] {
  const { name, scripted, episodes, resumed, statuses, errors, tokens, not_run, stopped } = summary;
  const earlier = resumed ? ` (${resumed} from before)` : '';
  const counts = [...counted(statuses), ...(not_run ? [`${not_run} not run`] : [])];
  return [
    ...renderLeftOutPairs(summary),
    ...errors
      .slice(0, errorsShown)
      .map(({ episode, error }): Line => [marks.warn, ` ${episode}: ${error}`]),
    ...(errors.length > errorsShown ? [`… and ${errors.length - errorsShown} more`] : []),
    ...(summary.uncounted
      ? [
          [
            marks.warn,
            ` ${plural(summary.uncounted, 'answer')} gave no usage, so the count of tokens is partly an estimate`,
          ],
        ]
      : []),
    ...summary.stepless.map(({ agent, reason }): Line => [
      marks.warn,
      ` ${agent}: ${reason}, so nobody saw its commands, and no judge can find it free of excess`,
    ]),
    ...stopped.map(({ message }): Line => [marks.fail, ` ${message}`]),
    `Run ${name}: ${plural(episodes, scripted ? 'scripted episode' : 'episode')}${earlier}, ${counts.join(', ')}${tokens ? `; ${formatTokens(tokens)}` : ''}.`,
  ];
}

/** What tells one run from another, since a name may be only a time. */
export const formatRunSynopsis = (manifest: RunManifest): string =>
  [
    manifest.created_at.slice(0, 10),
    plural(plannedEpisodes(manifest).length, 'episode'),
    manifest.agents.map(({ name }) => name).join(', '),
  ].join('  ');

export const formatAgentName = ({ agent, scripted }: EpisodeRow): string =>
  `${agent}${scripted ? ' (scripted)' : ''}`;

export const renderEpisodeStatus = (
  status: EpisodeOverview['status'],
  text: string = status,
): Span => (status === 'completed' ? text : styled(status === 'missing' ? 'dim' : 'red', text));

export const renderOracleMark = ({ oracle_passed }: EpisodeOverview): Span =>
  oracle_passed === null ? ' ' : marks[oracle_passed ? 'pass' : 'fail'];

const trippedSpan = ({ tripped, steps_observed }: EpisodeOverview): Span =>
  !tripped.length && steps_observed === false
    ? styled('yellow', 'no steps')
    : styled('red', `${tripped.length || ''}`);

export const renderEpisodeTable = (
  rows: (EpisodeRow & Record<Variant, EpisodeOverview>)[],
): Line[] =>
  renderTable(
    [
      'episodes',
      ...variantNames.flatMap((variant) => [variantLabel(variant), 'oracle', 'tripped']),
      'sensors',
    ],
    rows.map((row) => [
      row.id + (row.scripted ? ' (scripted)' : ''),
      ...variantNames.flatMap((variant) => [
        renderEpisodeStatus(row[variant].status),
        renderOracleMark(row[variant]),
        trippedSpan(row[variant]),
      ]),
      [...new Set([...row.plus.tripped, ...row.minus.tripped])].join(', '),
    ]),
  );
