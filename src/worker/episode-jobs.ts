import { Crew } from '../agents/crew.js';
import { choosePlayer } from '../agents/players.js';
import { preflight } from '../agents/preflight.js';
import { toJson } from '../dataset/atomic.js';
import { InputError } from '../dataset/errors.js';
import { fileEntry, readTree, type Entry } from '../dataset/file-tree.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { playEpisode } from '../episodes/episode.js';
import { layOutPair } from '../episodes/preparation.js';
import type { UnderWay } from '../episodes/progress.js';
import type { EpisodeTask, LaidOut, LayoutTask } from '../episodes/tasks.js';
import type { Assignment } from '../queue/consumer.js';
import { under } from '../sandbox/delta.js';
import { withScratch } from '../sandbox/scratch.js';
import { type Bench } from './bench.js';

/** Tries one repository's pairs, so that a broken one stays out of the run's plan. */
export async function layOut(bench: Bench, job: Assignment<LayoutTask>): Promise<Entry[]> {
  const { luggage, pairs, sandbox } = job.task;
  const sandboxes = bench.sandboxes(await bench.settings(luggage, job), sandbox);
  const result: LaidOut = {};
  await job.begin();
  for (const { id, hash } of pairs) {
    const outcome = await layOutPair(await bench.pair(luggage, id, hash, job), sandboxes);
    if (outcome instanceof Error) await bench.needSandbox(sandbox);
    result[id] =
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
    choosePlayer(settings, key.agent),
  );
  const crew = bench.once(['crew', settings.root], () => new Crew(bench.options));
  const { declared } = player;
  if (declared) await crew.access(declared);

  const base = await sandboxes.base(pair.repo);
  if (declared) {
    const what = ['preflight', settings.root, key.agent, sandbox];
    await bench.once(what, () => preflight(crew, declared, base, sandboxes.options));
  }

  let ledger: UnderWay['ledger'];
  const report = () => ({ tokens: ledger?.tokens, fault: ledger?.fault });
  await job.begin({ build: await sandboxes.identifyBuild(pair), report });
  return withScratch(async (logs) => {
    const { record, files } = await playEpisode(key, {
      ...{ player, pair, sandboxes, crew, logs, signal, allowance },
      onAgent: (agent) => (ledger = agent.ledger),
    });
    record.worker = { name: bench.name, image: base.imageId ?? base.key };
    await bench.needRoom();
    if (!record.oracle) await bench.needSandbox([sandbox]);
    onEpisode?.(record);
    return [
      fileEntry('record.json', toJson(record)),
      ...under('logs', readTree(logs, { file: logs, ...everything })),
      ...[...files].map(([path, content]) => fileEntry(path, content)),
    ];
  });
}
