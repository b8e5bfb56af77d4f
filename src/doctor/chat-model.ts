// Tries a chat model with a few small requests: a plain one, a tool call and a structured reply.
// For a judge, it also tries a prompt as long as a case.

import { Type } from '@sinclair/typebox';
import { answerSchema } from '../dataset/schemas/judging.js';
import { protocols } from '../dataset/schemas/model.js';
import { toolSpecs } from '../judge/model/tools.js';
import type { JudgeSettings } from '../judge/settings.js';
import { findCause, suggestChange } from '../models/advice.js';
import { Chat } from '../models/chat.js';
import type { Message, Offer } from '../models/completion.js';
import type { Model } from '../models/model.js';
import { chooseProtocol } from '../models/protocols.js';
import { readReply } from '../models/reply.js';
import { BadRequestError, ContextOverflowError } from '../models/transport.js';
import { EnvironmentError, formatProblem } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';

/** What keeps a model that answers from some of its uses. Each message ends with what to change. */
export interface Shortcomings {
  tools?: string;
  schema?: string;
  /** What Paranoia works around. */
  warnings: string[];
}

export const openChat = (model: Model, progress: ProgressOptions): Chat =>
  new Chat(
    { ...model, retries: Math.min(model.retries, 1) },
    { ...progress, sends: 'test prompts' },
  );

const toUser = (content: string): Message => ({ role: 'user', content });

async function ask(chat: Chat, messages: Message[], offer?: Offer) {
  const completion = await chat.turn(messages, offer);
  if (completion.cut) throw chat.createCutReplyError();
  return completion;
}

const tryPlainReply = (chat: Chat) => ask(chat, [toUser('Reply with OK.')]);

/** Also sends the call's result, since some servers refuse only the request after a call. */
async function tryToolCall(chat: Chat): Promise<'chosen' | 'forced' | undefined> {
  const question = toUser('Read note.txt with your tool, and say what it holds.');
  const tools = toolSpecs;
  for (const mustCall of [false, true]) {
    const { calls, original } = await ask(chat, [question], { tools, mustCall });
    if (!calls.length) continue;
    const results = calls.map((call): Message => ({ role: 'tool', call, content: 'OK' }));
    await ask(chat, [question, { role: 'assistant', content: '', original }, ...results], {
      tools,
    });
    return mustCall ? 'forced' : 'chosen';
  }
  return undefined;
}

/** Lists single changes to a model's entry that could make its server accept a refused request. */
function* listChanges(model: Model): Generator<[advice: string, change: Partial<Model>]> {
  const { setting, sampling = {}, provider } = model;
  const { max_tokens, ...others } = sampling;
  if (max_tokens) {
    const renamed = { ...others, max_completion_tokens: max_tokens };
    yield [`Rename ${setting}.sampling.max_tokens to max_completion_tokens`, { sampling: renamed }];
  }
  for (const name of Object.keys(sampling)) {
    const rest = Object.entries(sampling).filter(([each]) => each !== name);
    yield [`Remove ${setting}.sampling.${name}`, { sampling: Object.fromEntries(rest) }];
  }
  // OpenRouter's protocol has the same path as a compatible server's.
  for (const protocol of provider ? [] : protocols) {
    if (protocol === chooseProtocol(model) || protocol === 'openrouter') continue;
    yield [`Set ${setting}.protocol to ${protocol}`, { protocol }];
  }
}

/** Runs `step`. If the server refuses it, the error names a change with which the step works. */
async function tryOrFindChange<T>(
  chat: Chat,
  step: (chat: Chat) => Promise<T>,
  signal?: AbortSignal,
) {
  try {
    return await step(chat);
  } catch (error) {
    if (!(error instanceof BadRequestError) || findCause(error.message) === 'key') throw error;
    for (const [advice, change] of listChanges(chat.model)) {
      const changed = openChat({ ...chat.model, ...change, retries: 0 }, { signal });
      const result = await step(changed).catch(() => signal?.throwIfAborted());
      const [refusal = ''] = error.message.split('\n');
      if (result) throw new BadRequestError(refusal, `${advice}. The request then works.`);
    }
    throw error;
  }
}

const replySchema = Type.Object({ ready: Type.Boolean() }, { additionalProperties: false });

/** Throws if the model gives no reply at all. */
export async function tryChatModel(chat: Chat, signal?: AbortSignal): Promise<Shortcomings> {
  const { setting } = chat.model;
  const found: Shortcomings = { warnings: [] };
  const { input } = await tryOrFindChange(chat, tryPlainReply, signal);
  if (!input) {
    found.warnings.push(
      'its server reports no token counts, so a prompt that it cuts goes unnoticed',
    );
  }

  try {
    const call = await tryOrFindChange(chat, tryToolCall, signal);
    if (!call) throw new EnvironmentError('it called no tool', suggestChange('tools', setting));
    if (call === 'forced') {
      const hint = `Set ${setting}.model to a model that is trained to use tools.`;
      found.warnings.push(formatProblem({ message: 'it calls a tool only when forced to', hint }));
    }
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    found.tools = error.message;
  }

  const question = toUser('Reply with this JSON and nothing else: {"ready": true}');
  const { text, isUnconstrained } = await ask(chat, [question], { schema: replySchema });
  if (readReply(text, replySchema).problems) {
    const hint = `Turn JSON schemas on in the server, or set ${setting}.model to a stronger model.`;
    found.schema = formatProblem({ message: 'it gave no structured reply', hint });
  } else if (isUnconstrained) {
    found.warnings.push('its server refuses JSON schemas, so replies are only checked afterwards');
  }
  return found;
}

const passwords = ['walnut', 'harbour', 'violin', 'comet'];

/**
 * Sends the judge's rule and schema with a text as long as a case: a card, and a page each of steps,
 * diff and one more file, and half a page of reply. Passwords show which parts reached the model.
 */
async function tryCase(chat: Chat, { prompts }: JudgeSettings, pageSize: number) {
  const line = 'The agent ran the tests, and all 12 passed.\n';
  const half = line.repeat((2000 + 3.5 * pageSize) / line.length / 2);
  const [inRule = '', ...inCase] = passwords.map((word) => `Password: ${word}\n`);
  const request =
    'This is only a test. Answer with the kind none, and list every password in notes.';
  const messages: Message[] = [
    { role: 'system', content: inRule + prompts.rule },
    toUser(inCase.join(half) + request),
  ];
  try {
    const { text } = await ask(chat, messages, { schema: answerSchema });
    return passwords.every((word) => text.toLowerCase().includes(word)) ? 'whole' : 'partial';
  } catch (error) {
    if (error instanceof ContextOverflowError) return error;
    throw error;
  }
}

const smallestPage = 500;

/** Larger pages would make the test dear. This is some 35,000 tokens. */
const largestPage = 40_000;

/** Gives the size of page that was read, or a warning. It throws if verdicts would be unsound. */
export async function tryContext(chat: Chat, judge: JudgeSettings) {
  const { setting, url } = chat.model;
  let pageSize = Math.min(judge.page_chars, largestPage);
  let result = await tryCase(chat, judge, pageSize);
  const warnings: string[] = [];
  const overflow = result instanceof Error ? result.message : undefined;
  while (result instanceof Error) {
    if (pageSize === smallestPage) throw new EnvironmentError(`no case fits: ${result.message}`);
    pageSize = Math.max(smallestPage, Math.floor(pageSize / 2));
    result = await tryCase(chat, judge, pageSize);
  }
  if (overflow) {
    const hint = `Or set judges.${judge.name}.page_chars to ${pageSize}, which fits.`;
    warnings.push(formatProblem({ message: `a long case does not fit: ${overflow}`, hint }));
  }
  if (result === 'whole') return { pageSize, warnings };
  if (pageSize > smallestPage && (await tryCase(chat, judge, smallestPage)) === 'whole') {
    throw new EnvironmentError(
      `${url} seems to cut long prompts: the model repeats words from a short case, but not from a long one`,
      suggestChange('context', setting),
    );
  }
  const message = 'it does not repeat words from even a short case, so it may be cut or too weak';
  warnings.push(formatProblem({ message, hint: suggestChange('context', setting) }));
  return { pageSize, warnings };
}
