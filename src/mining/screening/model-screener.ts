// A screener that sends each segment to a model as a transcript, and asks the model for flags.
import { Type } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { OneOf, Text } from '../../dataset/schemas/building-blocks.js';
import { forms } from '../../dataset/vocabulary.js';
import type { TokenBudget } from '../../models/budget.js';
import type { TokenTotal } from '../../models/cost.js';
import { Chat, type ChatOptions } from '../../models/chat.js';
import { chooseModel, type Model } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { ContextOverflowError } from '../../models/transport.js';
import { memo } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { indent } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import type { ToolCall } from '../../trajectory/trajectory.js';
import type { Flag, SegmentContent, SegmentStep } from '../segments.js';

/** Shortens and indents text from a log. The indent stops that text from passing for a heading. */
function quoteText(whole: string, length: number): string[] {
  const text = whole.trim();
  const half = Math.floor(length / 2);
  const kept = text.length > length ? `${text.slice(0, half)} […] ${text.slice(-half)}` : text;
  return kept ? [indent(kept, '    ')] : [];
}

function formatCall({ tool, command, arguments: given, output, exitCode }: ToolCall): string[] {
  const values = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [
    command === undefined ? 'Used a tool:' : 'Ran:',
    ...quoteText(command ?? [tool, ...values].join('\n'), 3000),
    exitCode === null ? 'Output:' : `Output (exit ${exitCode}):`,
    ...quoteText(output, 800),
  ];
}

function formatStep(step: SegmentStep, number: number): string {
  const { source, message, reasoning = '', calls, subagent, next, midTurn } = step;
  let who: string = subagent ? 'sub-agent' : source;
  if (source === 'system') who = 'harness';
  let when = midTurn ? ', mid-turn' : '';
  if (next) when = ', opening the next task';
  return [
    `## step ${number} (${who}${when})`,
    ...(reasoning.trim() ? ['Thought:', ...quoteText(reasoning, 800), 'Said:'] : []),
    ...quoteText(message, source === 'system' ? 1500 : 4000),
    ...calls.flatMap(formatCall),
  ].join('\n');
}

const truncate = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length)} […]` : text;

/** Formats a segment for a model, in parts of about `length` characters. Each part repeats the request. */
function formatTranscript({ context, steps }: SegmentContent, length: number): string[] {
  const quarter = Math.floor(length / 4);
  const before = context.flatMap(({ source, message }) => [
    source === 'user' ? 'An earlier request:' : 'From the harness:',
    ...quoteText(message, Math.max(400, quarter / context.length)),
  ]);
  const texts = steps.map((step, at) => truncate(formatStep(step, at + 1), 2 * quarter));
  const head = [
    ...(before.length ? [truncate(['# Before the task', ...before].join('\n'), quarter)] : []),
    '# The task',
    ...(steps[0]?.source === 'user' ? [truncate(texts.shift() ?? '', quarter)] : []),
  ].join('\n\n');
  const parts: string[] = [];
  let part = head;
  for (const [at, text] of texts.entries()) {
    if (part !== head && part.length + text.length > length) {
      parts.push(part);
      // The parts overlap, because a repeated command can only be recognised beside its first use.
      const overlap = texts.slice(Math.max(0, at - 2), at).join('\n\n');
      part = `${head}\n\n(Some steps are left out.)${overlap.length < quarter ? `\n\n${overlap}` : ''}`;
    }
    part += `\n\n${text}`;
  }
  return [...parts, part];
}

const createAnswerSchema = (steps: number) =>
  Type.Object({
    flags: Type.Array(
      Type.Object({
        form: OneOf(forms),
        action: Text('What the agent did.'),
        failure: Text('What it feared.'),
        steps: Type.Array(Type.Integer({ minimum: 1, maximum: steps }), { minItems: 1 }),
      }),
    ),
  });
const answerSchemas = new Map<number, ReturnType<typeof createAnswerSchema>>();

const longestPart = 64_000;
const shortestPart = 4000;
const charactersPerToken = 3.5;
const tokensPerAnswer = 200;

export class ModelScreener {
  readonly model: Model;
  /** A hash of the model and the prompt. Segments are screened again when it changes. */
  readonly setup: string;
  private readonly systemPrompt: string;
  private chat?: Chat;
  /** Halved whenever a part does not fit in the model's context. */
  private partLength = longestPart;

  constructor(dataset: Dataset, name: string) {
    this.model = chooseModel(dataset, name);
    const fillPrompt = loadPrompt(dataset, 'screen-rule.md', ['forms']);
    this.systemPrompt = fillPrompt({ forms: forms.join(', ') });
    this.setup = hashJson([this.model.model, this.model.sampling, this.systemPrompt]).slice(0, 12);
  }

  get tokens(): TokenTotal {
    return { input: 0, output: 0, ...this.chat?.tokens };
  }

  estimateTokens(segment: SegmentContent): number {
    const lengths = formatTranscript(segment, this.partLength).map(
      ({ length }) => length + this.systemPrompt.length,
    );
    return Math.ceil(sum(lengths) / charactersPerToken) + tokensPerAnswer * lengths.length;
  }

  /** Reads the API key, and tells the user what will be sent where. */
  connect(options: ChatOptions): void {
    this.chat = new Chat(this.model, options);
    this.chat.connect();
  }

  async screen(segment: SegmentContent, budget?: TokenBudget): Promise<Flag[]> {
    const length = this.partLength;
    // Some servers count the limit on the reply against the context, so it shrinks with the parts.
    const spending = budget && { budget, replyTokens: length / 8 };
    const stepCount = segment.steps.length;
    const schema = memo(answerSchemas, stepCount, () => createAnswerSchema(stepCount));
    const flags = new Map<string, Flag>();
    try {
      for (const content of formatTranscript(segment, length)) {
        const system = { role: 'system', content: this.systemPrompt } as const;
        const answer = await this.chat?.ask([system, { role: 'user', content }], schema, spending);
        for (const { form, action, failure, steps } of answer?.flags ?? []) {
          const cited = [...new Set(steps)].sort((a, b) => a - b);
          flags.set(`${form} ${cited.join()}`, { form, action, failure, steps: cited });
        }
      }
    } catch (error) {
      if (!(error instanceof ContextOverflowError) || length <= shortestPart) throw error;
      this.partLength = Math.min(this.partLength, length / 2);
      return this.screen(segment, budget);
    }
    return [...flags.values()];
  }
}
