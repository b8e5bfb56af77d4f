import { episodeId } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { countTokens } from '../episodes/plan.js';
import type { RunProgress } from '../episodes/progress.js';
import type { RunSummary } from '../episodes/run.js';
import { plural } from '../platform/text.js';
import { duration, timeLeft, tokenCount } from './amounts.js';
import { leftOutLines } from './plan.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

const remaining = ({ done, total, remaining_seconds }: RunProgress): string[] =>
  remaining_seconds === null || done === total ? [] : [timeLeft(remaining_seconds)];

export function episodeLine(record: EpisodeRecord, progress: RunProgress): string {
  const { status, oracle, tokens, time, scripted } = record;
  const facts = [
    record.over_budget ? 'cut short by the budget' : status,
    oracle && `oracle ${oracle.passed ? 'passed' : 'failed'}`,
    !scripted && duration(time.total_seconds),
    tokens && tokenCount(countTokens(tokens)),
  ];
  const [left] = scripted ? [] : remaining(progress);
  return `[${progress.done}/${progress.total}] ${episodeId(record)}: ${facts.filter(Boolean).join(', ')}${left ? ` (${left})` : ''}`;
}

const counted = (statuses: RunSummary['statuses']): string[] =>
  Object.entries(statuses).flatMap(([status, count]) => (count ? `${count} ${status}` : []));

const barWidth = 20;

/** A bar with the time remaining, and up to `most` of the episodes under way. */
export function progressLines(progress: RunProgress, most: number): Line[] {
  const { done, total, statuses, tokens, elapsed_seconds, running } = progress;
  const filled = Math.floor((barWidth * done) / total);
  const facts = [...counted(statuses), ...(tokens ? [tokenCount(tokens)] : [])];
  return [
    [
      styled('cyan', '█'.repeat(filled)),
      styled('dim', '░'.repeat(barWidth - filled)),
      ` ${done}/${total}  ${[`${duration(elapsed_seconds)} gone`, ...remaining(progress)].join(', ')}`,
    ],
    ...(facts.length ? [facts.join(', ')] : []),
    ...running
      .slice(0, most)
      .flatMap(({ episode, seconds, attempt, requests, fault, worker }): Line[] => {
        const state = [
          worker && `on ${worker}`,
          duration(seconds),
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

export function runLines(summary: RunSummary): Line[] {
  const { name, scripted, episodes, resumed, statuses, errors, tokens, not_run, stopped } = summary;
  const earlier = resumed ? ` (${resumed} from before)` : '';
  const counts = [...counted(statuses), ...(not_run ? [`${not_run} not run`] : [])];
  return [
    ...leftOutLines(summary),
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
    `Run ${name}: ${plural(episodes, scripted ? 'scripted episode' : 'episode')}${earlier}, ${counts.join(', ')}${tokens ? `; ${tokenCount(tokens)}` : ''}.`,
  ];
}
