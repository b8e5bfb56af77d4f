// Sends episodes to a queue's workers, each of which runs a `ModelJudge` with its own key.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireConsent, type Reach } from '../../dataset/consent.js';
import { readConfigEntry, type Dataset } from '../../dataset/dataset.js';
import { memoryFile } from '../../dataset/memory.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { episodeFolder, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { judgeSchema } from '../../dataset/schemas/agent.js';
import type { RunManifest } from '../../dataset/schemas/run.js';
import type { SandboxKind } from '../../dataset/vocabulary.js';
import { workspaceFile } from '../../episodes/stored/workspace-changes.js';
import { readEmbeddingSource } from '../../models/embeddings/endpoint.js';
import { fileEntry, readTree, type Entry } from '../../platform/file-tree.js';
import { sizeLimits } from '../../platform/text-file.js';
import { packArchive, readResultJson } from '../../queue/archives.js';
import { Dispatcher } from '../../queue/dispatcher.js';
import {
  buildSettingsFile,
  createInputPacker,
  listQueueReaches,
  type JobInputs,
} from '../../queue/job-inputs.js';
import type { JudgeOptions } from '../batch.js';
import type { JudgeSettings } from '../settings.js';
import { toJudgeFailure, type EpisodeJudge, type JudgeResult } from './model-judge.js';
import { judgePromptFiles } from './prompt.js';

/** What a worker receives in order to judge one episode. */
export interface VerdictJob {
  inputs: JobInputs;
  /** The hash of the archive that holds the episode's folder. */
  episode: string;
  key: EpisodeKey;
  content_hash: string;
  /** The run's agents, whose names the worker must mask. */
  agents: RunManifest['agents'];
  judge: string;
  showsSensors: boolean;
  fingerprint: string;
  sandbox?: SandboxKind[];
}

/** The file in which a worker sends its `JudgeResult` back. */
export const judgeResultFile = 'result.json';

export async function openQueueJudge(
  dataset: Dataset,
  settings: JudgeSettings,
  { run, pairs }: { run: Run; pairs: Pair[] },
  options: JudgeOptions & { queue: string },
): Promise<EpisodeJudge> {
  const { name, engine, showsSensors, setup } = settings;
  requireConsent([...listQueueReaches(pairs, options), ...listJudgeReaches(dataset, settings)]);
  const packInputs = createInputPacker(collectJudgeFiles(dataset, settings), pairs, options);
  const dispatcher = await Dispatcher.open(options.queue, run.folder, `judge ${name}`, options);
  const endpoint = engine.cli ? engine.cli.provider?.endpoint : engine.model?.url;
  options.onNotice?.(`The workers will send episodes and answer cards to ${endpoint ?? ''}`);
  const agents = run.manifest.agents.map((agent) => ({
    ...agent,
    repeats: {},
    variants: undefined,
  }));

  async function packJob(key: EpisodeKey, pair: Pair) {
    const { inputs, archives } = await packInputs(pair.repo, pair);
    const folder = episodeFolder(run, key);
    const skip = (path: string) => ['logs', 'verdicts', workspaceFile].includes(path);
    const files = readTree(folder, { file: folder, limit: sizeLimits.source, skip });
    const oneOffArchive = await packArchive(files);
    const task: VerdictJob = {
      inputs,
      key,
      agents,
      episode: oneOffArchive.hash,
      content_hash: pair.hash,
      judge: name,
      showsSensors,
      fingerprint: setup.fingerprint,
      sandbox: options.sandbox === undefined ? undefined : [options.sandbox].flat(),
    };
    return { task, archives, oneOffArchive };
  }

  return {
    async judgeEpisode(_run, key, pair, { isWanted }) {
      const job = await packJob(key, pair).catch(toJudgeFailure);
      if ('cause' in job) return { failure: job };
      return dispatcher.submit({
        ...job,
        kind: 'verdict',
        isWanted,
        // The inputs are left out, because they depend on which other pairs are still to be judged.
        identity: { ...job.task, inputs: undefined },
        take: (outcome): JudgeResult =>
          typeof outcome === 'string'
            ? { failure: { cause: 'infrastructure', message: outcome } }
            : (readResultJson(outcome, judgeResultFile) as JudgeResult),
      });
    },
    close: () => dispatcher.close(),
  };
}

/** Collects the files from which a worker rebuilds this judge: settings, prompts and memory. */
function collectJudgeFiles(dataset: Dataset, { name, engine, memory }: JudgeSettings): Entry[] {
  const { root, config } = dataset;
  const { spec } = readConfigEntry(dataset, ['judges', name], judgeSchema);
  const files = memory ? [...judgePromptFiles, memoryFile] : judgePromptFiles;
  return [
    buildSettingsFile(dataset, {
      judges: { [name]: spec },
      models: engine.model && { [engine.model.name]: config.models?.[engine.model.name] },
      embeddings: memory && config.embeddings,
    }),
    ...files
      .filter((file) => existsSync(join(root, file)))
      .map((file) => fileEntry(file, readFileSync(join(root, file)))),
  ];
}

/** Lists the servers that a judge contacts: its model's, and the embedding server of its memory. */
export function listJudgeReaches(dataset: Dataset, { engine, memory }: JudgeSettings): Reach[] {
  const reaches = (engine.cli?.provider ?? engine.model)?.reaches ?? [];
  const { embeddings } = dataset.config;
  if (!memory || typeof embeddings !== 'object') return reaches;
  const source = readEmbeddingSource(dataset, embeddings);
  return 'model' in source ? [...reaches, ...source.model.reaches] : reaches;
}
