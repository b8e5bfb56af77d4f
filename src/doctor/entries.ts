// `paranoia doctor --try` sends small requests to the models, judges and agents in paranoia.yaml.

import { randomUUID } from 'node:crypto';
import { externalHarness } from '../agents/external.js';
import { AgentFactory, preflight } from '../agents/factory.js';
import type { TurnOptions } from '../agents/harness-agent.js';
import {
  listDeclaredNames,
  readAgent,
  type DeclaredAgent,
  type HarnessOptions,
} from '../agents/settings.js';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { listMatrixCells } from '../dataset/matrix.js';
import { loadableRepos, repoNames, withRepoHash } from '../dataset/repo.js';
import { answerSchema } from '../dataset/schemas/judging.js';
import { ModelJudge } from '../judge/model/model-judge.js';
import { chooseJudge, type JudgeSettings } from '../judge/settings.js';
import { findCause, suggestChange } from '../models/advice.js';
import type { Chat } from '../models/chat.js';
import { openEncoder } from '../models/embeddings/open-encoder.js';
import { chooseModel } from '../models/model.js';
import { memo } from '../platform/cache.js';
import { didYouMean, EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import type { Base } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { openChat, tryChatModel, tryContext, type Shortcomings } from './chat-model.js';
import type { Diagnosis } from './machine.js';

export interface TryOptions extends ExecutionOptions, HarnessOptions {
  /** Only these entries, each given as `sol` or as `judges.sol`, or as a part of the matrix. */
  names?: string[];
}

/** What an entry did, and what limits its use. */
type Outcome = { did: string; warnings?: string[] };

const files = [fileEntry('README.md', 'A test.\n')];

/** Tries the entries of one dataset. A model is tried once, however many judges use it. */
class EntryTrials {
  private readonly models = new Map<string, Promise<Shortcomings & { chat: Chat }>>();
  private readonly sandboxes: Sandboxes;
  private readonly factory: AgentFactory;
  private base?: Promise<Base>;

  constructor(
    private readonly dataset: Dataset,
    private readonly options: TryOptions,
  ) {
    this.sandboxes = new Sandboxes(dataset, options);
    this.factory = new AgentFactory(options);
  }

  async tryModel(name: string): Promise<Outcome> {
    const { tools, schema, warnings } = await this.findShortcomings(name);
    if (schema) throw new EnvironmentError([schema, tools].filter(Boolean).join('\n'));
    if (!tools) return { did: 'called a tool, and gave a structured reply', warnings };
    const limit = `it can screen and critique, but not draft or judge: ${tools}`;
    return { did: 'gave a structured reply', warnings: [limit, ...warnings] };
  }

  async tryEmbeddings(): Promise<Outcome> {
    const encoder = await openEncoder(this.dataset, this.options);
    await encoder.embed(['Run the tests once.'], 'query');
    // The id keeps the text out of the cache. The encoder cuts the text to its limit.
    const long = `${randomUUID()} ${'Run the tests once. '.repeat(400)}`;
    await encoder.embed([long], 'document').catch((error: unknown) => {
      this.options.signal?.throwIfAborted();
      const hint = "Lower embeddings.max_bytes, or raise the server's context and batch sizes.";
      throw new EnvironmentError(`a long text fails: ${readFirstLine(error)}`, hint);
    });
    return { did: encoder.note };
  }

  async tryJudge(name: string): Promise<Outcome> {
    const judge = chooseJudge(this.dataset, name);
    const task = { files, schema: answerSchema, requests: 1 };
    const { cli, model } = judge.engine;
    let outcome: Outcome = { did: 'was not run, since it reaches no model' };
    if (cli) outcome = await this.tryProgram(cli, `judges.${name}`, task);
    else if (model) outcome = await this.tryBuiltInJudge(judge, model.name);
    // This checks that the memory's encoder is still the one that made its vectors.
    if (judge.memory) await new ModelJudge(this.dataset, judge, this.options).openMemory();
    return outcome;
  }

  tryAgent(name: string): Promise<Outcome> {
    const cell = findCell(this.dataset, name);
    const entry = cell ? `matrix.models.${cell.model.at}` : `agents.${name}`;
    return this.tryProgram(readAgent(this.dataset, name, this.options), entry);
  }

  private findShortcomings(name: string) {
    return memo(this.models, name, async () => {
      const chat = openChat(chooseModel(this.dataset, name), this.options);
      return { chat, ...(await tryChatModel(chat, this.options.signal)) };
    });
  }

  private async tryBuiltInJudge(judge: JudgeSettings, model: string): Promise<Outcome> {
    const { chat, tools, schema } = await this.findShortcomings(model);
    const fault = tools ?? schema;
    if (fault) throw new EnvironmentError(`models.${model} cannot judge: ${fault}`);
    const { pageSize, warnings } = await tryContext(chat, judge);
    return { did: `took a case with pages of ${pageSize} characters`, warnings };
  }

  private async tryProgram(
    declared: DeclaredAgent,
    entry: string,
    readOnlyTask?: TurnOptions['readOnlyTask'],
  ): Promise<Outcome> {
    if (declared.harness === externalHarness) {
      return { did: 'was not run, since someone outside Paranoia does its work' };
    }
    try {
      // A missing key or consent is reported before any time is spent on a sandbox.
      const access = await this.factory.getAccess(declared);
      const base = await (this.base ??= this.prepareBase());
      await preflight(this.factory, declared, base, { ...this.sandboxes.options, readOnlyTask });
      if (!access) return { did: 'was not run, since it reaches no model' };
      return { did: `reached ${access.endpoint} from the ${base.kind} sandbox` };
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      throw new EnvironmentError(...adviseOnProgram(error, entry));
    }
  }

  /** An agent may need what a repository's image has, so an empty repository is the last resort. */
  private prepareBase(): Promise<Base> {
    const { root } = this.dataset;
    const empty = withRepoHash({
      name: 'doctor',
      root,
      file: configFile,
      spec: { source: { path: '.' } },
      source: { kind: 'path', files },
      outside: [],
    });
    const [first = empty] = loadableRepos(this.dataset, repoNames(this.dataset).slice(0, 1));
    return this.sandboxes.base(first).catch(() => this.sandboxes.base(empty));
  }
}

const findCell = ({ config }: Dataset, name: string) =>
  config.agents?.[name] ? undefined : listMatrixCells(config).find((cell) => cell.name === name);

const readFirstLine = (error: unknown): string => errorMessage(error).split('\n')[0] ?? '';

/** Replaces the preflight's general hint, if the provider's error shows which setting is wrong. */
function adviseOnProgram({ message }: Error, entry: string): [message: string, hint?: string] {
  const failure = message.replace(/\n {2}.*$/, '');
  // Only the provider's words are read, since an agent's name could hold any word.
  let cause = findCause(/(answered \d+|refused the key|wants a key)[^]*/.exec(failure)?.[0] ?? '');
  if (failure.includes(' did not answer: ')) cause = 'path';
  if (failure.endsWith(' is not set')) cause = 'key';
  if (!cause) return [message];
  return [failure, suggestChange(cause, entry, 'effort')];
}

/**
 * Sends small requests to each model, judge and agent in paranoia.yaml, as `paranoia doctor --try`
 * does, and says what to change. This costs tokens.
 */
export async function tryEntries(dataset: Dataset, options: TryOptions = {}): Promise<Diagnosis[]> {
  const { models = {}, embeddings, judges = {} } = dataset.config;
  const trials = new EntryTrials(dataset, options);
  const list = (section: string, names: string[], run: (name: string) => Promise<Outcome>) =>
    names.map((name) => {
      const cell = section === 'agents' && findCell(dataset, name);
      const groups = cell ? ['matrix', cell.model.name, cell.harness.name] : [];
      return { id: `${section}.${name}`, aliases: [name, ...groups], run: () => run(name) };
    });
  const entries = [
    ...list('models', Object.keys(models), (name) => trials.tryModel(name)),
    ...(embeddings ? [{ id: 'embeddings', aliases: [], run: () => trials.tryEmbeddings() }] : []),
    ...list('judges', Object.keys(judges), (name) => trials.tryJudge(name)),
    ...list('agents', listDeclaredNames(dataset, options), (name) => trials.tryAgent(name)),
  ];
  const ids = entries.map(({ id }) => id);
  if (!ids.length) {
    const message = 'there is no model, judge or agent to try';
    throw new InputError({
      file: configFile,
      message,
      hint: 'docs/install.md shows how to declare one.',
    });
  }
  const { names = ids, signal, onStep } = options;
  const known = [...ids, ...entries.flatMap(({ aliases }) => aliases)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, known, `${configFile} has ${ids.join(', ')}.`);
    throw new InputError({ message: `unknown model, judge or agent "${unknown}"`, hint });
  }

  const diagnoses: Diagnosis[] = [];
  // They go one at a time, since a local server may hold only one model.
  for (const { id, aliases, run } of entries) {
    if (![id, ...aliases].some((name) => names.includes(name))) continue;
    onStep?.(`Trying ${id}`);
    try {
      const { did, warnings = [] } = await run();
      const status = warnings.length ? 'warn' : 'ok';
      diagnoses.push({ id, status, message: [did, ...warnings].join('\n') });
    } catch (error) {
      signal?.throwIfAborted();
      diagnoses.push({ id, status: 'fail', message: errorMessage(error) });
    }
  }
  return diagnoses;
}
