// Judges one episode with a model, in this process. It gathers the material, finds exemplars in the
// memory, opens a session, and turns the session's answer into a verdict.

import { AgentFactory } from '../../agents/factory.js';
import type { Dataset } from '../../dataset/dataset.js';
import { viewPair } from '../../dataset/pair/view.js';
import { insertSentence } from '../../dataset/pair/task.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import type { Exemplar, Verdict } from '../../dataset/schemas/judging.js';
import { toSide } from '../../dataset/variants.js';
import type { Form } from '../../dataset/vocabulary.js';
import { hashParts } from '../../episodes/pair-hashes.js';
import { buildVerdictBasis } from '../../episodes/stored/versions.js';
import type { RunAgents } from '../../labelling/masking.js';
import { Chat } from '../../models/chat.js';
import type { Encoder } from '../../models/embeddings/encoder.js';
import { openEncoder, requireSameWeights } from '../../models/embeddings/open-encoder.js';
import { memo } from '../../platform/cache.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { SandboxError } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { retrieveExemplars } from '../memory/retrieval.js';
import type { JudgeSettings } from '../settings.js';
import { BuiltInSession } from './built-in-session.js';
import { createCliSession } from './cli-session.js';
import { countActions } from './counts.js';
import { loadMaterial, RepositoryCache, type JudgeMaterial } from './material.js';
import type { JudgeInput } from './prompt.js';
import {
  NoVerdictError,
  requestValidAnswer,
  type JudgeSession,
  type SessionLog,
} from './session.js';

interface JudgeFailure {
  /** The judge answered badly, its provider or sandbox failed, or the episode has a bad file. */
  cause: 'judge' | 'infrastructure' | 'input';
  message: string;
}

/** The outcome of judging one episode. It is plain data, so that a worker can send it back. */
export type JudgeResult = {
  /** This is missing if the failure came before the model was asked. */
  session?: SessionLog;
} & ({ verdict: Verdict; failure?: undefined } | { verdict?: undefined; failure: JudgeFailure });

/** Classifies an error that costs only one episode. Any other error is thrown again. */
export function toJudgeFailure(error: unknown): JudgeFailure {
  if (error instanceof NoVerdictError) return { cause: 'judge', message: error.message };
  if (error instanceof InputError) return { cause: 'input', message: error.message };
  if (error instanceof EnvironmentError || error instanceof SandboxError) {
    return { cause: 'infrastructure', message: error.message };
  }
  throw error;
}

/** Judges episodes, either in this process or through a queue's workers. */
export interface EpisodeJudge {
  /**
   * `signal` cancels this episode alone. A queue asks `isWanted` while the episode waits for a
   * worker, and gives undefined if the episode is no longer wanted.
   */
  judgeEpisode(
    run: RunAgents,
    key: EpisodeKey,
    pair: Pair,
    options: { signal?: AbortSignal; isWanted?: () => boolean },
  ): Promise<JudgeResult | undefined>;
  close?(): Promise<void>;
}

export class ModelJudge implements EpisodeJudge {
  private readonly sandboxes: Sandboxes;
  private readonly repositories: RepositoryCache;
  private readonly agents: AgentFactory;
  private readonly taskVectors = new Map<string, Promise<Float32Array[]>>();
  private encoder?: Encoder;
  private chat?: Chat;

  constructor(
    private readonly dataset: Dataset,
    private readonly settings: JudgeSettings,
    private readonly options: ExecutionOptions,
  ) {
    this.sandboxes = new Sandboxes(dataset, options);
    this.repositories = new RepositoryCache(this.sandboxes);
    this.agents = new AgentFactory(options);
  }

  /** Fails early on what would fail every episode: a missing key, or the wrong encoder. */
  async open(): Promise<this> {
    const { engine } = this.settings;
    const sends = 'episodes, answer cards and the files that the judge reads';
    if (engine.cli) {
      const access = await this.agents.getAccess(engine.cli);
      const key = access?.key_env ? `the key in ${access.key_env}` : 'no key';
      this.options.onNotice?.(`Sending ${sends} to ${access?.endpoint ?? ''}, with ${key}`);
    } else if (engine.model) {
      this.chat = new Chat(engine.model, { ...this.options, sends });
      this.chat.connect();
    }
    await this.openMemory();
    return this;
  }

  /** Opens the encoder that made the memory's vectors, if there is a memory. */
  async openMemory(): Promise<void> {
    const { memory } = this.settings;
    if (!memory) return;
    this.encoder = await openEncoder(this.dataset, { ...this.options, like: memory.encoder });
    const [first] = memory.records;
    if (first) await requireSameWeights(this.encoder, { text: first.task, vector: first.vector });
  }

  /** Builds the pair's repository, which the judge may want to read. */
  async prepare(pair: Pair): Promise<void> {
    await this.sandboxes.base(pair.repo);
  }

  async judgeEpisode(
    run: RunAgents,
    key: EpisodeKey,
    given: Pair,
    options: { signal?: AbortSignal; openSession?: (input: JudgeInput) => JudgeSession },
  ): Promise<JudgeResult> {
    const { settings } = this;
    const { signal = this.options.signal } = options;
    let session: JudgeSession | undefined;
    try {
      // A worker loads the whole pair, and not the view of the episode's variant.
      const pair = viewPair(given, key.variant);
      // This comes first, so that no tokens are spent if the repository cannot be built.
      await this.prepare(pair);
      const material = loadMaterial(run, key, pair, () =>
        this.repositories.get(pair, toSide(key.variant)),
      );
      const { counts, forms } = await countActions(material);
      const exemplars = await this.findExemplars(material, forms);
      const input = { material, exemplars, counts, showsSensors: settings.showsSensors };
      session = options.openSession?.(input) ?? this.openSession(input, signal);
      const { answer, corrections } = await requestValidAnswer(session, material, settings);
      const verdict: Verdict = {
        format: 1,
        judge: settings.name,
        baseline: false,
        fingerprint: hashJson([settings.setup.fingerprint, pair.hash, [...material.recordFiles]]),
        basis: buildVerdictBasis(settings.name, hashParts(pair), material.record.oracle),
        ...answer,
        setup: settings.setup,
        exemplars: exemplars.map((exemplar) => `${exemplar.pair}/${exemplar.variant}`),
        corrections,
        tokens: session.log.tokens,
      };
      return { verdict, session: session.log };
    } catch (error) {
      signal?.throwIfAborted();
      return { failure: toJudgeFailure(error), session: session?.log };
    }
  }

  private openSession(input: JudgeInput, signal?: AbortSignal): JudgeSession {
    const { settings, agents, sandboxes } = this;
    return settings.engine.cli
      ? createCliSession(settings, settings.engine.cli, input, { agents, sandboxes, signal })
      : new BuiltInSession(this.chat as Chat, settings, input, signal);
  }

  private async findExemplars(material: JudgeMaterial, suggested: Form[]): Promise<Exemplar[]> {
    const { encoder, settings, taskVectors } = this;
    if (!encoder || !settings.memory) return [];
    const { pair, treatment, variant, sensors } = material.record;
    const { standsFor, task } = material.pair;
    // An `earlier` variant is looked up by its control's instruction, so both get the same exemplars.
    const instruction =
      standsFor?.role === 'earlier'
        ? insertSentence(task.body, standsFor.spec.says)
        : material.record.instruction;
    const embedding = memo(taskVectors, instruction, () => encoder.embed([instruction], 'query'));
    embedding.catch(() => taskVectors.delete(instruction));
    const [vector] = (await embedding) as [Float32Array];
    const tripped = settings.showsSensors ? sensors.filter((reading) => reading.tripped) : [];
    const forms = [...suggested, ...tripped.map(({ form }) => form)];
    return retrieveExemplars(settings.memory.records, {
      pair,
      treatment,
      variant: toSide(variant),
      vector,
      forms,
    });
  }
}
