// An episode may have several turns: the user makes a request, the agent works and replies, and the
// user makes the next. This file plays the turns of any kind of agent, and joins what they gave.

import { union } from '../platform/collections.js';
import { formatProblem } from '../platform/errors.js';
import { cutoffMessages } from '../sandbox/commands.js';
import { createStep, type Step } from '../trajectory/trajectory.js';
import type { AgentOutput, CollectOutput } from './agent.js';

/**
 * Plays one turn for each request. If an earlier turn fails, the agent never gets its task, so the
 * episode says nothing about excess and is missing data.
 */
export async function playTurns(
  requests: string[],
  playTurn: (request: string, index: number) => Promise<CollectOutput>,
  beforeLastRequest?: () => Promise<void>,
): Promise<CollectOutput> {
  const earlier: AgentOutput[] = [];
  for (const [index, request] of requests.slice(0, -1).entries()) {
    const output = await (await playTurn(request, index))();
    const { ended, problem } = output;
    const failure =
      output.outage ??
      (ended ? `it ${cutoffMessages[ended]}` : undefined) ??
      (problem && formatProblem(problem));
    if (failure) {
      const outage = `in turn ${index + 1}, before it was given its task: ${failure}`;
      return () => joinTurns(requests, earlier, { ...output, reply: '', outage });
    }
    earlier.push(output);
  }
  if (earlier.length) await beforeLastRequest?.();
  const collectLast = await playTurn(requests.at(-1) ?? '', earlier.length);
  return earlier.length
    ? async () => joinTurns(requests, earlier, await collectLast())
    : collectLast;
}

/** The user steps are exactly the requests, so that they show where each turn begins. */
function joinTurns(requests: string[], earlier: AgentOutput[], last: AgentOutput): AgentOutput {
  const turns = [...earlier, last];
  const toOwnStep = (step: Step): Step =>
    step.source === 'user' ? { ...step, source: 'system' } : step;
  const steps = turns.flatMap((turn, index) => [
    createStep('user', requests[index] ?? ''),
    ...turn.steps.map(toOwnStep),
  ]);
  const logs = turns.flatMap((turn, index) =>
    Object.entries(turn.logs).map(([name, text]) => [toTurnFolder(index) + name, text] as const),
  );
  return {
    ...last,
    steps: steps.slice(1),
    earlierRequests: requests.slice(0, earlier.length),
    gaps: union(turns.flatMap(({ gaps = [] }) => gaps)),
    logs: Object.fromEntries(logs),
  };
}

/** Says where a turn's raw logs stand among those of its episode. */
export const toTurnFolder = (index: number): string => (index ? `turn-${index + 1}/` : '');
