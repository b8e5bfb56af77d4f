// Has a model answer a review's questions about one pair. The result is advice for reviewers: it is
// no review, and neither the checks nor a pair's standing ever read it.

import { Type, type Static } from '@sinclair/typebox';
import pLimit from 'p-limit';
import type { Dataset } from '../../dataset/dataset.js';
import { loadPair, type Pair } from '../../dataset/pair/pair.js';
import { List, OneOf, Text } from '../../dataset/schemas/building-blocks.js';
import { Chat } from '../../models/chat.js';
import type { Message } from '../../models/completion.js';
import { chooseModel } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { Cache } from '../../platform/cache.js';
import { fromKeys } from '../../platform/collections.js';
import { hashJson } from '../../platform/hash.js';
import { pickProgress } from '../../platform/progress.js';
import { listPairQuestions } from '../../review/questions.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { createContext } from '../context.js';
import {
  findQuoteProblem,
  formatSources,
  gatherSources,
  type Quote,
  type Sources,
} from './sources.js';

const answerSchema = Type.Object({
  quotes: List(
    Type.Object({ source: Type.String(), text: Type.String() }),
    'The passages that the answer rests on.',
    { maxItems: 8 },
  ),
  reason: Text('One or two sentences.'),
  answer: OneOf(['yes', 'no', 'unsure']),
});
type Answer = Static<typeof answerSchema>;

export interface Critique {
  pair: string;
  content_hash: string;
  kind: 'model';
  model: string;
  /** The answers whose quotations were all found, by the ids of the review's questions. */
  answers: {
    id: string;
    question: string;
    answer: Answer['answer'];
    reason: string;
    quotes: Quote[];
  }[];
  /** The questions whose answers were dropped, since even after a repair they could not be verified. */
  dropped: { id: string; question: string; problems: string[] }[];
}

export interface CritiqueOptions extends ExecutionOptions {
  /** A name under `models` in paranoia.yaml. By default the first is used. */
  model?: string;
  /** Asks the model even if its advice on this version of the pair is stored. */
  again?: boolean;
}

/** Each model's advice on a version of a pair, newest last. It was paid for, so it outlives the build. */
const store = new Cache<Critique[]>('critiques', {
  toPath: (key) => `${hashJson(key)}.json`,
  encode: (critiques) => JSON.stringify(critiques),
  decode: (bytes) => JSON.parse(bytes.toString()) as Critique[],
});

const listStored = ({ id, hash }: Pick<Pair, 'id' | 'hash'>): Critique[] =>
  store.get([id, hash]) ?? [];

/** Returns the newest stored advice on this version of a pair, and sends nothing. */
export const readCritique = (pair: Pick<Pair, 'id' | 'hash'>): Critique | undefined =>
  listStored(pair).at(-1);

function listProblems(sources: Sources, { answer, quotes }: Answer): string[] {
  if (!quotes.length && answer !== 'unsure') return ['the answer quotes nothing'];
  return quotes.flatMap((quote) => findQuoteProblem(sources, quote) ?? []);
}

/** Returns a model's advice on a pair, with verified quotations. Stored advice costs no request. */
export async function critiquePair(
  dataset: Dataset,
  id: string,
  options: CritiqueOptions = {},
): Promise<Critique> {
  const pair = loadPair(dataset, id);
  const sends = `${id}, with its oracle and some of its repository's files,`;
  const chat = new Chat(chooseModel(dataset, options.model), { ...pickProgress(options), sends });
  const { model } = chat.model;
  const stored = options.again ? undefined : listStored(pair).find((each) => each.model === model);
  const critique = stored ?? (await askCritic(dataset, pair, chat, options));
  store.set(
    [id, pair.hash],
    [...listStored(pair).filter((each) => each.model !== model), critique],
  );
  return critique;
}

async function askCritic(
  dataset: Dataset,
  pair: Pair,
  chat: Chat,
  options: CritiqueOptions,
): Promise<Critique> {
  const fillRule = loadPrompt(dataset, 'critic-rule.md', ['questions']);
  const fillCase = loadPrompt(dataset, 'critic-case.md', ['situation', 'sources']);
  const fillRepair = loadPrompt(dataset, 'critic-repair.md', ['problems']);
  // A missing key or consent is reported before any time is spent on building the repository.
  chat.connect();
  const session = {
    checks: [],
    sandboxes: new Sandboxes(dataset, options),
    limit: pLimit(1),
    useCache: true,
  };
  const sources = await gatherSources(createContext(pair, session).context);
  const { name, treatment, summary, guidance } = pair.situation;
  const questions = listPairQuestions(pair);
  const messages: Message[] = [
    {
      role: 'system',
      content: fillRule({
        questions: questions.map(({ id, text, help }) => `- \`${id}\`: ${text} ${help}`).join('\n'),
      }),
    },
    {
      role: 'user',
      content: fillCase({
        situation: `${name} (${treatment}). ${summary}\n\n${guidance}`,
        sources: formatSources(sources),
      }),
    },
  ];
  const ask = (ids: string[]) => chat.ask(messages, Type.Object(fromKeys(ids, () => answerSchema)));
  const verify = (answers: Record<string, Answer>) =>
    questions.map(({ id, text }) => {
      const given = answers[id] as Answer;
      return { id, question: text, given, problems: listProblems(sources, given) };
    });

  const { model } = chat.model;
  options.onStep?.(`Asking ${model} about ${pair.id}`);
  const first = await ask(questions.map(({ id }) => id));
  let results = verify(first);
  const faulty = results.filter(({ problems }) => problems.length);
  if (faulty.length) {
    options.onStep?.(`Asking ${model} to correct its quotations`);
    const problems = faulty.flatMap(({ id, problems }) =>
      problems.map((problem) => `- \`${id}\`: ${problem}`),
    );
    messages.push(
      { role: 'assistant', content: JSON.stringify(first) },
      { role: 'user', content: fillRepair({ problems: problems.join('\n') }) },
    );
    const repaired = await ask(faulty.map(({ id }) => id));
    results = verify({
      ...first,
      ...Object.fromEntries(faulty.map(({ id }) => [id, repaired[id] as Answer])),
    });
  }
  return {
    pair: pair.id,
    content_hash: pair.hash,
    kind: 'model',
    model,
    answers: results
      .filter(({ problems }) => !problems.length)
      .map(({ id, question, given: { answer, reason, quotes } }) => ({
        id,
        question,
        answer,
        reason,
        quotes: quotes.map(({ source, text }) => ({ source, text })),
      })),
    dropped: results
      .filter(({ problems }) => problems.length)
      .map(({ id, question, problems }) => ({ id, question, problems })),
  };
}
