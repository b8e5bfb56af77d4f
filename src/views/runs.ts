// A run as a whole: its plan, its progress, its summary and the table of its episodes.
import { episodeId, markPlayers, plannedEpisodes } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { variantLabel, variantNames, type Variant } from '../dataset/variants.js';
import { countTokens } from '../episodes/budget.js';
import type { RunPlan } from '../episodes/plan.js';
import type { RunProgress } from '../episodes/progress.js';
import type { RunSummary } from '../episodes/run.js';
import type { EpisodeOverview, EpisodeRow } from '../episodes/stored/listing.js';
import { clip, collapseWhitespace, indent, plural } from '../platform/text.js';
import { shellQuote } from '../sandbox/commands.js';
import {
  formatCountedTokens,
  formatCounts,
  formatDuration,
  formatTimeLeft,
  formatTokens,
  joinParts,
  keepParts,
} from './amounts.js';
import {
  marks,
  renderFailure,
  renderNotes,
  renderTable,
  renderWarning,
  truncateLines,
} from './blocks.js';
import { renderCost } from './cost.js';
import { styled, type Line, type Span } from './spans.js';

export function renderRunPlan(plan: RunPlan): Line[] {
  const { name, agents, pairs, repeats, episodes, resumed, estimate, jobs, seed, queue } = plan;
  const isPlain = plan.variants.join() === variantNames.join();
  const variants = isPlain ? '2 variants' : `(${plan.variants.map(variantLabel).join(', ')})`;
  const factors = `${plural(agents.length, 'agent')} × ${plural(pairs, 'pair')} × ${variants} × ${plural(repeats, 'repeat')}`;
  const unchosen = plan.variants_left_out.length;
  const total = joinParts(`${episodes} episodes`, resumed && `${resumed} done before`);
  const pace = agents.every(({ desk }) => desk) ? 'As players take them' : `${jobs} at a time`;
  const where = queue ? `By the workers of ${queue}` : pace;
  const cost = estimate ? `: about ${formatCost(estimate, queue ? ' of their time' : '')}` : '';
  return [
    `Plan for ${name}: ${factors} = ${total}.`,
    ...(unchosen
      ? [
          `This leaves out ${plural(unchosen, 'further variant')}. --variant all plays every variant.`,
        ]
      : []),
    ...plan.uncompared.map((text) => styled('yellow', text)),
    ...agents.flatMap((agent) => renderPlannedAgent(agent, queue !== null)),
    ...plan.skipped_agents.map((agent) =>
      styled('yellow', `  ${agent.name} is not run: ${agent.reason}.`),
    ),
    ...(resumed === episodes ? [] : [`${where}, in the order of seed ${seed}${cost}.`]),
    ...renderCost(plan.cost, { isEstimate: true }),
  ];
}

function formatCost(
  { seconds, tokens }: { seconds: number; tokens: number | null },
  timeSuffix = '',
) {
  const time = formatDuration(Math.max(1, seconds)) + timeSuffix;
  return tokens ? `${time} and ${formatTokens(tokens)}` : time;
}

function renderPlannedAgent(agent: RunPlan['agents'][number], isQueued: boolean): Line[] {
  const { name, settings, key, to_run, estimate, desk } = agent;
  const {
    harness = 'scripted control',
    version,
    model,
    effort,
    context,
    run,
    players,
  } = settings ?? {};
  const description = joinParts(
    version ? `${harness} ${version}` : `${harness}`,
    run && `\`${clip(collapseWhitespace(`${run}`), 60)}\``,
    players && `played by ${players === 'person' ? 'people' : 'models'}`,
    model && `${model}`,
    effort && `effort ${effort}`,
    context && `context ${context}`,
  );
  const lines: Line[] = [['  ', styled('bold', name), `: ${description}`]];
  if (settings?.endpoint) {
    const owner = isQueued ? "each worker's" : 'the';
    const keyText = key ? `${owner} key in ${key.variable}` : 'no key';
    const isKeyMissing = key && !key.is_set && to_run > 0 && !isQueued;
    lines.push([
      `    sends to ${settings.endpoint} with ${keyText}`,
      isKeyMissing ? styled('yellow', ', which is not set') : '',
    ]);
  }
  const cost = estimate && to_run ? `, each about ${formatCost(estimate)} (${estimate.basis})` : '';
  const needed = desk?.players_needed
    ? `, for at least ${plural(desk.players_needed, 'player')}, since nobody plays a pair twice`
    : '';
  return [...lines, `    ${plural(to_run, 'episode')} to run${cost}${needed}`];
}

/** Says how players join. The part that is meant for them must not hint at the experiment. */
export function renderInvitation(agent: string, path: string): Line[] {
  const command = /^[\w/.-]+$/.test(path) ? path : shellQuote(path);
  const server = { command: path, args: ['--as', 'NAME', 'mcp'] };
  return [
    `Desk for ${agent}: ${path}`,
    'Give each player a name of their own, and one of these texts. Tell them nothing else, and keep this screen from them.',
    '',
    styled('bold', 'For a person:'),
    `  Please do some programming tasks as you normally would. Start with: ${command} --as NAME shell`,
    styled('bold', 'For a model that runs commands:'),
    `  Get a programming task with \`${command} --as NAME next\`.`,
    "  Work on it only through that command's run, read, write and edit (see --help), and finish it with reply.",
    '  Then take the next task, until there is none for you.',
    styled('bold', 'For an MCP client, add this server, and ask the model to do its tasks:'),
    `  ${JSON.stringify({ mcpServers: { taskdesk: server } })}`,
    '',
  ];
}

export const renderLeftOutPairs = ({ left_out }: Pick<RunPlan, 'left_out'>): Line[] =>
  left_out.flatMap(({ id, message }) => [renderFailure(`${id} was left out`), indent(message)]);

const describeTimeLeft = ({ done, total, remaining_seconds }: RunProgress) =>
  remaining_seconds !== null && done !== total && formatTimeLeft(remaining_seconds);

export function formatFinishedEpisode(record: EpisodeRecord, progress: RunProgress): string {
  const { status, oracle, tokens, time, scripted, player } = record;
  // A player may see this screen, so it shows neither the episode nor the oracle's result.
  if (player) {
    const facts = joinParts(status, formatDuration(time.total_seconds));
    return `[${progress.done}/${progress.total}] played by ${player.name} (${player.kind}): ${facts}`;
  }
  const facts = joinParts(
    record.over_budget ? 'cut short by the budget' : status,
    oracle && `oracle ${oracle.passed ? 'passed' : 'failed'}`,
    !scripted && formatDuration(time.total_seconds),
    tokens && formatCountedTokens(countTokens(tokens), Boolean(tokens.uncounted)),
  );
  const timeLeft = !scripted && describeTimeLeft(progress);
  const line = `[${progress.done}/${progress.total}] ${episodeId(record)}: ${facts}`;
  return timeLeft ? `${line} (${timeLeft})` : line;
}

const barWidth = 20;

/** Shows a bar with the time that is left, and up to `limit` of the episodes that are running. */
export function renderRunProgress(progress: RunProgress, limit: number): Line[] {
  const { done, total, statuses, tokens, elapsed_seconds, running, abandoned } = progress;
  const filled = Math.floor((barWidth * done) / total);
  const times = joinParts(`${formatDuration(elapsed_seconds)} gone`, describeTimeLeft(progress));
  const counts = joinParts(
    ...formatCounts(statuses),
    abandoned && `${abandoned} abandoned`,
    tokens && formatTokens(tokens),
  );
  return [
    [
      styled('cyan', '█'.repeat(filled)),
      styled('dim', '░'.repeat(barWidth - filled)),
      ` ${done}/${total}  ${times}`,
    ],
    ...(counts ? [counts] : []),
    ...running.slice(0, limit).flatMap(renderRunningEpisode),
    ...renderNotes('dim', [running.length > limit && `  and ${running.length - limit} more`]),
  ];
}

function renderRunningEpisode(running: RunProgress['running'][number]): Line[] {
  const { episode, seconds, attempt, requests, fault, worker, player } = running;
  const state = joinParts(
    worker && `on ${worker}`,
    formatDuration(seconds),
    requests && plural(requests, 'request'),
    attempt > 1 && `attempt ${attempt}`,
  );
  return [
    [`  ${player ? `${player} is playing` : episode}  `, styled('dim', state)],
    ...renderNotes('yellow', [fault && `    waiting: ${fault}`]),
  ];
}

export function renderRunSummary(summary: RunSummary): Line[] {
  const { name, scripted, episodes, resumed, statuses, tokens, not_run, uncounted } = summary;
  const errors = summary.errors.map(({ episode, error }) => renderWarning(`${episode}: ${error}`));
  const warnings = keepParts([
    uncounted &&
      `${plural(uncounted, 'answer')} gave no usage, so the count of tokens is partly an estimate`,
    ...summary.stepless.map(
      ({ agent, reason }) =>
        `${agent}: ${reason}, so nobody saw its commands, and no judge can find it free of excess`,
    ),
  ]);
  const players = summary.players?.map(
    ({ name, kind, finished, abandoned }) =>
      `  ${name} (${kind}): ${finished} finished, ${abandoned} abandoned`,
  );
  const used = joinParts(
    tokens && formatTokens(tokens),
    summary.unmetered.length && `the tokens of ${summary.unmetered.join(', ')} are unknown`,
  );
  const size = plural(episodes, scripted ? 'scripted episode' : 'episode');
  const earlier = resumed ? ` (${resumed} from before)` : '';
  const counts = joinParts(...formatCounts(statuses), not_run && `${not_run} not run`);
  return [
    ...renderLeftOutPairs(summary),
    ...truncateLines(errors, 10),
    ...warnings.map(renderWarning),
    ...summary.stopped.map(({ message }) => renderFailure(message)),
    `Run ${name}: ${size}${earlier}, ${counts}${used ? `; ${used}` : ''}.`,
    ...(players ?? []),
    ...renderCost(summary.cost),
  ];
}

/** Gives enough to tell runs apart in a list, since a run's name may be only a time. */
export const formatRunSynopsis = (manifest: RunManifest): string =>
  [
    manifest.created_at.slice(0, 10),
    plural(plannedEpisodes(manifest).length, 'episode'),
    manifest.agents.map(({ name }) => name).join(', '),
  ].join('  ');

export const formatAgentName = (row: EpisodeRow): string => markPlayers(row.agent, row);

export function renderEpisodeStatus(status: EpisodeOverview['status'], text: string = status) {
  if (status === 'completed') return text;
  return styled(status === 'missing' ? 'dim' : 'red', text);
}

export function renderOracleMark({ oracle_passed }: EpisodeOverview): Span {
  if (oracle_passed === null) return ' ';
  return oracle_passed ? marks.pass : marks.fail;
}

function renderTrippedCount({ tripped, steps_observed }: EpisodeOverview): Span {
  if (tripped.length) return styled('red', `${tripped.length}`);
  return steps_observed === false ? styled('yellow', 'no steps') : '';
}

type ListedRow = EpisodeRow &
  Partial<Record<Variant, EpisodeOverview>> & { further?: Record<string, EpisodeOverview> };

/**
 * Gives a row for each agent, pair and repeat, with some columns for each of E+ and E−. A second
 * table has a row for each episode of a further variant.
 */
export function renderEpisodeTable(rows: ListedRow[]): Line[] {
  const basic = rows
    .map((row) => ({
      id: markPlayers(row.id, row),
      episodes: variantNames.map((variant) => row[variant]),
    }))
    .filter(({ episodes }) => episodes.some(Boolean));
  const further = rows.flatMap((row) =>
    Object.entries(row.further ?? {}).map(([variant, episode]) => ({
      id: markPlayers(episodeId({ ...row, variant }), row),
      episodes: [episode],
    })),
  );
  const tables = [
    ...(basic.length || !further.length
      ? [renderOverviews('episodes', variantNames.map(variantLabel), basic)]
      : []),
    ...(further.length ? [renderOverviews('further variants', ['status'], further)] : []),
  ];
  return tables.flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

/** Each row has one episode for each of the `labels`, or undefined where the run plans none. */
function renderOverviews(
  title: string,
  labels: string[],
  rows: { id: string; episodes: (EpisodeOverview | undefined)[] }[],
): Line[] {
  const all = rows.flatMap(({ episodes }) => episodes);
  const hasVerdicts = all.some((episode) => episode?.verdict !== undefined);
  const hasPlayers = all.some((episode) => episode?.player);
  const details = [
    'oracle',
    'tripped',
    ...(hasVerdicts ? ['verdict'] : []),
    ...(hasPlayers ? ['player'] : []),
  ];
  const renderCells = (episode: EpisodeOverview) => [
    renderEpisodeStatus(episode.status),
    renderOracleMark(episode),
    renderTrippedCount(episode),
    ...(hasVerdicts ? [episode.verdict ?? '–'] : []),
    ...(hasPlayers ? [episode.player?.name ?? ''] : []),
  ];
  const cells = rows.map(({ id, episodes }) => [
    id,
    ...episodes.flatMap((episode) =>
      episode ? renderCells(episode) : ['', ...details.map(() => '')],
    ),
    [...new Set(episodes.flatMap((episode) => episode?.tripped ?? []))].join(', '),
  ]);
  return renderTable([title, ...labels.flatMap((label) => [label, ...details]), 'sensors'], cells);
}
