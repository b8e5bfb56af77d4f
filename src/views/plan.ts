import type { RunPlan } from '../episodes/plan.js';
import { clip, indent, plural } from '../platform/text.js';
import { duration, tokenCount } from './amounts.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

const cost = ({ seconds, tokens }: { seconds: number; tokens: number }, whose = ''): string =>
  duration(Math.max(1, seconds)) + whose + (tokens ? ` and ${tokenCount(tokens)}` : '');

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

export const leftOutLines = ({ left_out }: Pick<RunPlan, 'left_out'>): Line[] =>
  left_out.flatMap(({ id, message }): Line[] => [
    [marks.fail, ` ${id} was left out`],
    indent(message),
  ]);

export function planLines(plan: RunPlan): Line[] {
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
