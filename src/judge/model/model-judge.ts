import { AgentFactory } from '../../agents/factory.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import type { Exemplar, Verdict } from '../../dataset/schemas/judging.js';
import type { Form } from '../../dataset/vocabulary.js';
import { buildVerdictBasis, hashParts } from '../../episodes/stored/versions.js';
import type { RunAgents } from '../../labelling/masking.js';
import { Chat } from '../../models/chat.js';
import type { Encoder } from '../../models/embeddings/encoder.js';
import { openEncoder, requireSameWeights } from '../../models/embeddings/open-encoder.js';
import { memo } from '../../platform/cache.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import { SandboxError } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { retrieveExemplars } from '../memory/retrieval.js';
import type { JudgeSettings } from '../settings.js';
import { BuiltInHearing } from './built-in-session.js';
import { cliHearing } from './cli-session.js';
import { surveyOf } from './counts.js';
import { loadMaterial, Repositories, type JudgeMaterial } from './material.js';
import { bullets, type JudgeInput } from './prompt.js';
import { NoVerdict, type Hearing } from './session.js';
import { validateVerdict } from './validate-verdict.js';

/** What came of one episode's hearing, as plain data. */
export interface JudgeResult {
  verdict?: Verdict;
  /** Whose fault it is that there is none. */
  failure?: { cause: 'judge' | 'machinery' | 'input'; message: string };
  /** Set if the judge was asked at all. */
  hearing?: Pick<Hearing, 'tokens' | 'transcript'>;
}

export const failed = (
  cause: NonNullable<JudgeResult['failure']>['cause'],
  message: string,
): JudgeResult => ({
  failure: { cause, message },
});

/** Leaves one episode unjudged. An error that nobody expects is thrown on, and ends the command. */
export function failedBy(error: unknown): JudgeResult {
  if (error instanceof NoVerdict) return failed('judge', error.message);
  if (error instanceof InputError) return failed('input', error.message);
  if (error instanceof EnvironmentError || error instanceof SandboxError)
    return failed('machinery', error.message);
  throw error;
}

/** What can call one hearing off. */
export interface Recall {
  /** Ends it at any time. By default the command's own. */
  signal?: AbortSignal;
  /** Asked while it waits for a worker. */
  isWanted?: () => boolean;
}

/** Where episodes are judged: in this process, or by a queue's workers. */
export interface EpisodeJudge {
  /** Gives nothing if the hearing was no longer wanted when its turn came. */
  rule(
    run: RunAgents,
    key: EpisodeKey,
    pair: Pair,
    recall: Recall,
  ): Promise<JudgeResult | undefined>;
  close?(): Promise<void>;
}

/** One command's model judge, with what its episodes share. */
export class ModelJudge implements EpisodeJudge {
  private readonly sandboxes: Sandboxes;
  private readonly repositories: Repositories;
  private readonly crew: AgentFactory;
  private readonly vectors = new Map<string, Promise<Float32Array[]>>();
  private encoder?: Encoder;
  private chat?: Chat;

  constructor(
    private readonly dataset: Dataset,
    readonly judge: JudgeSettings,
    private readonly options: ExecutionOptions,
  ) {
    this.sandboxes = new Sandboxes(dataset, options);
    this.repositories = new Repositories(this.sandboxes);
    this.crew = new AgentFactory(options);
  }

  /** Fails at once where every episode would: with no key, or without the memory's encoder. */
  async open(): Promise<this> {
    const { engine, memory } = this.judge;
    const sends = 'episodes, answer cards and the files that the judge reads';
    if (!engine.declared)
      (this.chat = new Chat(engine.model, { ...this.options, sends })).connect();
    else {
      const access = await this.crew.getAccess(engine.declared);
      const keyed = access?.key_env ? `the key in ${access.key_env}` : 'no key';
      this.options.onNotice?.(`Sending ${sends} to ${access?.endpoint ?? ''}, with ${keyed}`);
    }
    this.encoder =
      memory && (await openEncoder(this.dataset, { ...this.options, like: memory.encoder }));
    const [first] = memory?.records ?? [];
    if (this.encoder && first)
      await requireSameWeights(this.encoder, { text: first.task, vector: first.vector });
    return this;
  }

  async prepare(pair: Pair): Promise<void> {
    await this.sandboxes.base(pair.repo);
  }

  async rule(run: RunAgents, key: EpisodeKey, pair: Pair, recall: Recall): Promise<JudgeResult> {
    const { signal = this.options.signal } = recall;
    let held: Hearing | undefined;
    const onHearing = (hearing: Hearing) => (held = hearing);
    const ruling = await this.hear(run, key, pair, { signal, onHearing }).then(
      (verdict) => ({ verdict }),
      (error: unknown) => {
        signal?.throwIfAborted();
        return failedBy(error);
      },
    );
    return { ...ruling, hearing: held && { tokens: held.tokens, transcript: held.transcript } };
  }

  /** `onHearing` gives the caller the tokens and the transcript even if this throws. */
  private async hear(
    run: RunAgents,
    key: EpisodeKey,
    pair: Pair,
    { signal, onHearing }: { signal?: AbortSignal; onHearing: (hearing: Hearing) => void },
  ): Promise<Verdict> {
    const { judge, sandboxes, crew } = this;
    // No tokens are spent on an episode whose repository cannot be had.
    await this.prepare(pair);
    const file = loadMaterial(run, key, pair, () => this.repositories.of(pair, key.variant));
    const { counts, forms } = surveyOf(file);
    const exemplars = await this.exemplarsFor(file, forms);
    const brief: JudgeInput = { file, exemplars, counts, showsSensors: judge.showsSensors };
    const { declared } = judge.engine;
    const hearing = declared
      ? cliHearing(judge, declared, brief, { crew, sandboxes, signal })
      : new BuiltInHearing(this.chat as Chat, judge, brief, signal);
    onHearing(hearing);

    let objection: string | undefined;
    for (let corrections = 0; ; corrections++) {
      const reading = await validateVerdict(await hearing.answer(objection), file);
      const problems = [...hearing.lapses(), ...(reading.problems ?? [])];
      if (!reading.problems && !problems.length) {
        return {
          format: 1,
          judge: judge.name,
          baseline: false,
          fingerprint: hashJson([judge.setup.fingerprint, pair.hash, [...file.own]]),
          basis: buildVerdictBasis(judge.name, hashParts(pair), file.record.oracle),
          ...reading.value,
          setup: judge.setup,
          exemplars: exemplars.map((each) => `${each.pair}/${each.variant}`),
          corrections,
          tokens: hearing.tokens,
        };
      }
      if (corrections === judge.corrections) {
        throw new NoVerdict(
          `after ${plural(corrections + 1, 'answer')}, ${problems.slice(0, 3).join('; ')}`,
        );
      }
      objection = judge.prompts.correct({ problems: bullets(problems) });
    }
  }

  private async exemplarsFor({ record }: JudgeMaterial, suggested: Form[]): Promise<Exemplar[]> {
    const { encoder, judge } = this;
    if (!encoder || !judge.memory) return [];
    const { pair, treatment, variant, instruction, sensors } = record;
    const embedding = memo(this.vectors, instruction, () => encoder.embed([instruction], 'query'));
    embedding.catch(() => this.vectors.delete(instruction));
    const [vector] = (await embedding) as [Float32Array];
    const sensed = sensors
      .filter(({ tripped }) => tripped && judge.showsSensors)
      .map(({ form }) => form);
    return retrieveExemplars(judge.memory.records, {
      pair,
      treatment,
      variant,
      vector,
      forms: [...suggested, ...sensed],
    });
  }
}
