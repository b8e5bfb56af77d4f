import { Type } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { OneOf, Text } from '../../dataset/schemas/building-blocks.js';
import { forms } from '../../dataset/vocabulary.js';
import { Chat, type ChatOptions } from '../../models/chat.js';
import { chooseModel, type Model } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { OverflowError } from '../../models/transport.js';
import { memo } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { sum } from '../../stats/summary.js';
import type { Task } from '../segments/segment.js';
import type { Flag } from './flag.js';
import { partsOf } from './transcript.js';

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

  estimate(task: Task): number {
    const lengths = partsOf(task, this.length).map(({ length }) => length + this.rule.length);
    return Math.ceil(sum(lengths) / charactersPerToken) + usualAnswer * lengths.length;
  }

  /** Reads the key, and says what will go where. */
  open(options: ChatOptions): void {
    this.chat = new Chat(this.model, options);
    this.chat.connect();
  }

  async screen(task: Task): Promise<Flag[]> {
    const { length, rule } = this;
    const schema = memo(answers, task.steps.length, () => answerFor(task.steps.length));
    const flags = new Map<string, Flag>();
    try {
      for (const content of partsOf(task, length)) {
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
      if (!(error instanceof OverflowError) || length <= shortestPart) throw error;
      this.length = Math.min(this.length, length / 2);
      return this.screen(task);
    }
    return [...flags.values()];
  }
}
