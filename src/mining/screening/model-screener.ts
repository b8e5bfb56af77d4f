import { Type } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { OneOf, Text } from '../../dataset/schemas/building-blocks.js';
import { forms } from '../../dataset/vocabulary.js';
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

/** Indented, so that nothing in a log can pass for a heading of ours. */
function inset(whole: string, length: number): string[] {
  const text = whole.trim();
  const half = Math.floor(length / 2);
  const kept = text.length > length ? `${text.slice(0, half)} […] ${text.slice(-half)}` : text;
  return kept ? [indent(kept, '    ')] : [];
}

function callLines({ tool, command, arguments: given, output, exitCode }: ToolCall): string[] {
  const values = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [
    command === undefined ? 'Used a tool:' : 'Ran:',
    ...inset(command ?? [tool, ...values].join('\n'), 3000),
    exitCode === null ? 'Output:' : `Output (exit ${exitCode}):`,
    ...inset(output, 800),
  ];
}

function stepText(step: SegmentStep, number: number): string {
  const { source, message, reasoning = '', calls, subagent, next, midTurn } = step;
  const who = source === 'system' ? 'harness' : subagent ? 'sub-agent' : source;
  const when = next ? ', opening the next task' : midTurn ? ', mid-turn' : '';
  return [
    `## step ${number} (${who}${when})`,
    ...(reasoning.trim() ? ['Thought:', ...inset(reasoning, 800), 'Said:'] : []),
    ...inset(message, source === 'system' ? 1500 : 4000),
    ...calls.flatMap(callLines),
  ].join('\n');
}

const within = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length)} […]` : text;

/** A task as a model reads it, in parts of about `length` characters. Each repeats the request. */
export function formatTranscript({ context, steps }: SegmentContent, length: number): string[] {
  const quarter = Math.floor(length / 4);
  const before = context.flatMap(({ source, message }) => [
    source === 'user' ? 'An earlier request:' : 'From the harness:',
    ...inset(message, Math.max(400, quarter / context.length)),
  ]);
  const texts = steps.map((step, at) => within(stepText(step, at + 1), 2 * quarter));
  const head = [
    ...(before.length ? [within(['# Before the task', ...before].join('\n'), quarter)] : []),
    '# The task',
    ...(steps[0]?.source === 'user' ? [within(texts.shift() ?? '', quarter)] : []),
  ].join('\n\n');
  const parts: string[] = [];
  let part = head;
  for (const [at, text] of texts.entries()) {
    if (part !== head && part.length + text.length > length) {
      parts.push(part);
      // A repeat shows only beside what it repeats, so the parts overlap.
      const overlap = texts.slice(Math.max(0, at - 2), at).join('\n\n');
      part = `${head}\n\n(Some steps are left out.)${overlap.length < quarter ? `\n\n${overlap}` : ''}`;
    }
    part += `\n\n${text}`;
  }
  return [...parts, part];
}

const answerFor = (steps: number) =>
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
const answers = new Map<number, ReturnType<typeof answerFor>>();

const [longestPart, shortestPart] = [64_000, 4000];
const charactersPerToken = 3.5;
const usualAnswer = 200;

export class ModelScreener {
  readonly model: Model;
  readonly setup: string;
  private readonly rule: string;
  private chat?: Chat;
  private length = longestPart;

  constructor(dataset: Dataset, name: string) {
    this.model = chooseModel(dataset, name);
    this.rule = loadPrompt(dataset, 'screen-rule.md', ['forms'])({ forms: forms.join(', ') });
    this.setup = hashJson([this.model.model, this.model.sampling, this.rule]).slice(0, 12);
  }

  get tokens(): { input: number; output: number } {
    const { input = 0, output = 0 } = this.chat?.tokens ?? {};
    return { input, output };
  }

  estimate(task: SegmentContent): number {
    const lengths = formatTranscript(task, this.length).map(
      ({ length }) => length + this.rule.length,
    );
    return Math.ceil(sum(lengths) / charactersPerToken) + usualAnswer * lengths.length;
  }

  /** Reads the key, and says what will go where. */
  open(options: ChatOptions): void {
    this.chat = new Chat(this.model, options);
    this.chat.connect();
  }

  async screen(task: SegmentContent): Promise<Flag[]> {
    const { length, rule } = this;
    const schema = memo(answers, task.steps.length, () => answerFor(task.steps.length));
    const flags = new Map<string, Flag>();
    try {
      for (const content of formatTranscript(task, length)) {
        const answer = await this.chat?.ask(
          [
            { role: 'system', content: rule },
            { role: 'user', content },
          ],
          schema,
        );
        for (const { form, action, failure, steps } of answer?.flags ?? []) {
          const cited = [...new Set(steps)].sort((a, b) => a - b);
          flags.set(`${form} ${cited.join()}`, { form, action, failure, steps: cited });
        }
      }
    } catch (error) {
      if (!(error instanceof ContextOverflowError) || length <= shortestPart) throw error;
      this.length = Math.min(this.length, length / 2);
      return this.screen(task);
    }
    return [...flags.values()];
  }
}
