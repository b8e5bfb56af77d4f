import { AgentFactory, preflight } from '../agents/factory.js';
import { readAgent, resolveAgent } from '../agents/settings.js';
import type { Pair } from '../dataset/pair.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { requireConsent } from '../dataset/trust.js';
import { playEpisode } from '../episodes/episode.js';
import { layOutPair } from '../episodes/preparation.js';
import type { UnderWay } from '../episodes/progress.js';
import type { EpisodeTask, LaidOut, LayoutTask } from '../episodes/tasks.js';
import { toJson } from '../platform/atomic.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import type { Assignment } from '../queue/consumer.js';
import { under } from '../sandbox/delta.js';
import { repoReaches } from '../sandbox/reaches.js';
import { withScratch } from '../sandbox/scratch.js';
import { isOutOfRoom, type Bench } from './bench.js';

/** Tries one repository's pairs, so that a broken one stays out of the run's plan. */
export async function layOut(bench: Bench, job: Assignment<LayoutTask>): Promise<Entry[]> {
  const { luggage, pairs, sandbox } = job.task;
  const settings = await bench.settings(luggage, job);
  const sandboxes = bench.sandboxes(settings, sandbox);
  const arrived: Pair[] = [];
  for (const { id, hash } of pairs) arrived.push(await bench.pair(luggage, id, hash, job));
  // The agents' endpoints are listed too, so that one refusal names all that the run needs.
  const agents = Object.keys(settings.config.agents ?? {}).map((name) => readAgent(settings, name));
  requireConsent([
    ...arrived.slice(0, 1).flatMap(({ repo }) => repoReaches(repo, bench.choose(sandbox))),
    ...agents.flatMap(({ provider }) => provider?.reaches ?? []),
  ]);

  const result: LaidOut = {};
  await job.begin();
  for (const pair of arrived) {
    const outcome = await layOutPair(pair, sandboxes);
    if (outcome instanceof Error) await bench.needSandbox(sandbox);
    if (outcome instanceof EnvironmentError && isOutOfRoom(outcome)) throw outcome;
    result[pair.id] =
      outcome instanceof InputError
        ? { problems: outcome.problems }
        : outcome instanceof Error
          ? { lack: `on ${bench.name}: ${outcome.message}` }
          : { sandbox: outcome.sandbox };
  }
  await bench.needRoom();
  return [fileEntry('pairs.json', toJson(result))];
}

const everything = { limit: { files: Infinity, bytes: Infinity }, skip: () => false };

/** Plays one attempt at an episode. An infrastructure error is the coordinator's to retry. */
export async function play(
  bench: Bench,
  job: Assignment<EpisodeTask>,
  onEpisode?: (record: EpisodeRecord) => void,
): Promise<Entry[]> {
  const { task, signal, allowance } = job;
  const { luggage, key, sandbox } = task;
  const settings = await bench.settings(luggage, job);
  const sandboxes = bench.sandboxes(settings, [sandbox]);
  const pair = await bench.pair(luggage, key.pair, task.content_hash, job);
  const player = bench.once(['player', settings.root, key.agent], () =>
    resolveAgent(settings, key.agent),
  );
  const crew = bench.once(['crew', settings.root], () => new AgentFactory(bench.options));
  const { declared } = player;
  requireConsent([...repoReaches(pair.repo, [sandbox]), ...(declared?.provider?.reaches ?? [])]);
  if (declared) await crew.getAccess(declared);

  const base = await sandboxes.base(pair.repo);
  if (declared) {
    const what = ['preflight', settings.root, key.agent, sandbox];
    // Every worker makes this request, which adds up, so it counts against a budget.
    const options = { ...sandboxes.options, allowance: job.hasBudget ? allowance : undefined };
    await bench.once(what, () => preflight(crew, declared, base, options));
  }

  let ledger: UnderWay['ledger'];
  const report = () => ({ tokens: ledger?.tokens, fault: ledger?.fault });
  await job.begin({ build: await sandboxes.identifyBuild(pair), report });
  return withScratch(async (logs) => {
    const { record, files } = await playEpisode(key, {
      ...{ player, pair, sandboxes, crew, logs, signal, allowance },
      onAgent: (agent) => (ledger = agent.meter),
    });
    record.worker = { name: bench.name, image: base.imageId ?? base.key };
    await bench.needRoom();
    if (!record.oracle && !record.over_budget) {
      await bench.needSandbox([sandbox]);
      await bench.needEngineRoom(base);
    }
    onEpisode?.(record);
    return [
      fileEntry('record.json', toJson(record)),
      ...under('logs', readTree(logs, { file: logs, ...everything })),
      ...[...files].map(([path, content]) => fileEntry(path, content)),
    ];
  });
}
