import { setTimeout as sleep } from 'node:timers/promises';
import { AgentFactory } from '../agents/factory.js';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import { secondsToWait } from '../models/back-off.js';
import { sweepAbandoned } from '../sandbox/clean.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { withScratch } from '../sandbox/scratch.js';
import { playEpisode } from './episode.js';
import { failuresOf, type RunPlan } from './plan.js';
import { layOutPairs, tryAgents } from './preparation.js';
import type { UnderWay } from './progress.js';
import type { Request } from './request.js';
import { replaceEpisode } from './saving.js';
import { attempts, type Booking, type Venue } from './venue.js';

/** Plays a run's episodes in this process. */
export function here(
  dataset: Dataset,
  request: Request,
  plan: RunPlan,
  { isSpent, ...options }: ExecutionOptions & { isSpent: boolean },
): Venue {
  const sandboxes = new Sandboxes(dataset, options);
  const crew = new AgentFactory(sandboxes.options);

  async function prepare() {
    const working = request.players.filter((_, at) => plan.agents[at]?.to_run);
    const agents = working.flatMap(({ declared }) => declared ?? []);
    // A preflight costs a request, which is wasted when the budget lets no episode start.
    if (!isSpent) await tryAgents(agents, request, sandboxes, crew);
    const pairs = await layOutPairs(request, sandboxes, plan.jobs);
    await sweepAbandoned({ engine: pairs.some(({ sandbox }) => sandbox === 'docker') });
    return pairs;
  }

  /** Only an infrastructure error is tried again: a second chance would flatter the agent. */
  async function play({ run, slot: { key, earlier }, pair, tally, allowance, mayStart }: Booking) {
    const player = request.players.find(({ name }) => name === key.agent) as ResolvedAgent;
    const now: UnderWay = { key, began: Date.now(), attempt: 1 };
    tally.underWay.add(now);
    try {
      for (let last = earlier; ; now.attempt++) {
        const record = await withScratch(async (logs) => {
          const episode = await playEpisode(key, {
            ...{ player, pair, sandboxes, crew, logs, allowance },
            onAgent: ({ meter }) => (now.ledger = meter),
          });
          if (last) episode.record.failed_attempts = failuresOf(last);
          // Each attempt is saved, so that what it spent is known after an interruption.
          await replaceEpisode(run, key, episode);
          return episode.record;
        });
        allowance.recorded(record);
        tally.uncounted += record.tokens?.uncounted ?? 0;
        now.ledger = undefined;
        if (record.oracle || record.over_budget || now.attempt === attempts || !mayStart()) {
          tally.finish(now, record);
          return record;
        }
        last = record;
        await sleep(secondsToWait(now.attempt) * 1000, undefined, { signal: options.signal });
      }
    } finally {
      tally.underWay.delete(now);
    }
  }

  return { prepare, play };
}
