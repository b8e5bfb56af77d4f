import { mkdirSync } from 'node:fs';
import { episodeFolder, episodeId } from '../dataset/runs.js';
import { requireConsent } from '../dataset/trust.js';
import { ModelJudge } from '../judge/model/model-judge.js';
import { listJudgeReaches, type VerdictJob } from '../judge/model/queue-judge.js';
import { chooseJudge } from '../judge/settings.js';
import { toJson } from '../platform/atomic.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { Refusal, type Assignment } from '../queue/consumer.js';
import { withFolders } from '../sandbox/delta.js';
import { writeEntries } from '../sandbox/local/files.js';
import { repoReaches } from '../sandbox/reaches.js';
import { withScratch } from '../sandbox/scratch.js';
import type { Bench } from './bench.js';

/** Has a model judge read one episode, which comes with the job. */
export async function hear(
  bench: Bench,
  job: Assignment<VerdictJob>,
  onVerdict?: (episode: string, outcome: string) => void,
): Promise<Entry[]> {
  const { luggage, key, content_hash, agents, judge: name, showsSensors, fingerprint } = job.task;
  const settings = await bench.settings(luggage, job);
  const sandbox = bench.choose(job.task.sandbox);
  const pair = await bench.pair(luggage, key.pair, content_hash, job);
  const judge = bench.once(['judge', settings.root, fingerprint], () =>
    chooseJudge(settings, name, { showsSensors }),
  );
  requireConsent([...repoReaches(pair.repo, sandbox), ...listJudgeReaches(settings, judge)]);
  const court = await bench.once(['court', settings.root, fingerprint, sandbox], async () => {
    if (judge.setup.fingerprint !== fingerprint)
      throw new Refusal(`its ${name} has another prompt, memory or model`);
    const opened = new ModelJudge(settings, judge, { ...bench.options, sandbox });
    await opened.open();
    return opened;
  });
  const files = await job.unwrap(job.task.episode);
  await job.begin();
  await court.prepare(pair);
  const ruling = await withScratch((folder) => {
    mkdirSync(episodeFolder({ folder }, key), { recursive: true });
    writeEntries(episodeFolder({ folder }, key), withFolders(files));
    return court.rule({ folder, manifest: { agents } }, key, pair, { signal: job.signal });
  });
  if (ruling.failure) await bench.needRoom();
  onVerdict?.(episodeId(key), ruling.verdict?.kind ?? 'unjudged');
  return [fileEntry('ruling.json', toJson(ruling))];
}
