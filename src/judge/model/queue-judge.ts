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
import type { JudgeOptions } from '../judge-run.js';
import type { JudgeSettings } from '../settings.js';
import {
  failed,
  failedBy,
  type EpisodeJudge,
  type JudgeResult,
  type Recall,
} from './model-judge.js';
import { judgePromptFiles } from './prompt.js';

export interface VerdictJob {
  inputs: JobInputs;
  /** The parcel with the episode's folder. */
  episode: string;
  key: EpisodeKey;
  content_hash: string;
  /** Whose names are to be masked. */
  agents: RunManifest['agents'];
  judge: string;
  showsSensors: boolean;
  fingerprint: string;
  sandbox?: SandboxKind[];
}

function settingsOf(dataset: Dataset, { name, engine, memory }: JudgeSettings): Entry[] {
  const { root, config } = dataset;
  const { spec } = readConfigEntry(dataset, ['judges', name], judgeSchema);
  const own = [...judgePromptFiles, ...(memory ? [memoryFile] : [])];
  return [
    buildSettingsFile(dataset, {
      judges: { [name]: spec },
      models: engine.declared ? undefined : { [spec.model]: config.models?.[spec.model] },
      embeddings: memory && config.embeddings,
    }),
    ...own
      .filter((file) => existsSync(join(root, file)))
      .map((file) => fileEntry(file, readFileSync(join(root, file)))),
  ];
}

/** The servers to which a judge sends episodes and the instructions that it looks up in its memory. */
export function listJudgeReaches(dataset: Dataset, { engine, memory }: JudgeSettings): Reach[] {
  const { embeddings } = dataset.config;
  const source =
    memory && typeof embeddings === 'object' && readEmbeddingSource(dataset, embeddings);
  return [
    ...(engine.declared ? (engine.declared.provider?.reaches ?? []) : engine.model.reaches),
    ...(source && 'model' in source ? source.model.reaches : []),
  ];
}

/** Has a queue's workers judge, each with its own key. */
export async function onQueue(
  dataset: Dataset,
  judge: JudgeSettings,
  { run, pairs }: { run: Run; pairs: Pair[] },
  options: JudgeOptions & { queue: string },
): Promise<EpisodeJudge> {
  requireConsent([...listQueueReaches(pairs, options), ...listJudgeReaches(dataset, judge)]);
  const pack = createInputPacker(settingsOf(dataset, judge), pairs, options);
  const dispatcher = await Dispatcher.open(
    options.queue,
    run.folder,
    `judge ${judge.name}`,
    options,
  );
  const { engine } = judge;
  const endpoint = engine.declared ? engine.declared.provider?.endpoint : engine.model.url;
  options.onNotice?.(`The workers will send episodes and answer cards to ${endpoint ?? ''}`);
  const agents = run.manifest.agents.map((agent) => ({ ...agent, repeats: {} }));

  async function packCase(key: EpisodeKey, pair: Pair) {
    const packed = await pack(pair.repo);
    const file = episodeFolder(run, key);
    const skip = (path: string) => ['logs', 'verdicts', workspaceFile].includes(path);
    const oneOffArchive = await packArchive(
      readTree(file, { file, limit: sizeLimits.source, skip }),
    );
    return { ...packed, oneOffArchive };
  }

  async function rule(_: unknown, key: EpisodeKey, pair: Pair, { isWanted }: Recall) {
    const packed = await packCase(key, pair).catch(failedBy);
    if (!('inputs' in packed)) return packed;
    const { inputs, archives, oneOffArchive } = packed;
    const task: VerdictJob = {
      ...{ inputs, key, agents, episode: oneOffArchive.hash, content_hash: pair.hash },
      judge: judge.name,
      showsSensors: judge.showsSensors,
      fingerprint: judge.setup.fingerprint,
      sandbox: options.sandbox && [options.sandbox].flat(),
    };
    return dispatcher.submit({
      ...{ kind: 'verdict', task, archives, oneOffArchive, isWanted },
      // The inputs also depend on which other pairs are left to judge.
      identity: { ...task, inputs: undefined },
      take: (outcome) =>
        typeof outcome === 'string'
          ? failed('machinery', outcome)
          : (readResultJson(outcome, 'ruling.json') as JudgeResult),
    });
  }
  return { rule, close: () => dispatcher.close() };
}
