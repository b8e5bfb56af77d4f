import type { AgentSpec } from '../../dataset/schemas/agent.js';

/** Claude Code turns each of these into the id of that family's newest model. */
export const isClaudeAlias = (model: string): boolean =>
  /^(haiku|sonnet|opus|fable)(\[1m])?$/.test(model);

/** `[1m]` asks Claude Code for a longer context, and is no part of the model's id. */
export const withoutContextMark = (model: string): string => model.replace(/\[1m]$/i, '');

/** As in `-2026-08-06`, `-20260806`, `@20260806`, `-08-2026`, `-0806` or `-001`. */
const snapshot = /[-@](\d{4}-\d\d-\d\d|\d{8}|\d\d-20\d\d|\d{4}|00\d)$/;

/**
 * Providers spell one model in several ways: `anthropic/claude-sonnet-4.5` can be answered by
 * `claude-4-5-sonnet-20250929`. This gives the parts that tell two models apart.
 */
function parseModel(model: string) {
  const [name = '', tag] = withoutContextMark(model)
    .toLowerCase()
    .replace(/^.*\/|^([a-z]+\.)?anthropic\.|-v\d+:\d+$|[-:]latest$|\.gguf$/g, '')
    .split(':');
  const parts = name
    .replace(snapshot, '')
    .replace(/[-.]0$/, '')
    .split(/[-._]/);
  const numbers = parts.filter((part) => /^\d+$/.test(part));
  const words = parts.filter((part) => !numbers.includes(part)).sort();
  const date = snapshot.exec(name)?.[1]?.replaceAll('-', '');
  return { family: [...words, ...numbers].join(), date, tag };
}

/** A date or a tag, such as Ollama's `:8b`, tells two names apart only if both have one. */
export function isSameModel(first: string, second: string): boolean {
  const [a, b] = [parseModel(first), parseModel(second)];
  const agree = (part: 'date' | 'tag') => !a[part] || !b[part] || a[part] === b[part];
  return a.family === b.family && agree('date') && agree('tag');
}

/**
 * The one model that an agent may use: the declared one, or else the first that the agent asks
 * for. All of an agent's gateways in one command share a rule, so its episodes share a model.
 */
export class ModelRule {
  private allowed?: string;
  private firstAnswer?: string;
  private readonly family?: string;
  private readonly answersAs?: string;

  constructor({ harness, model, answers_as }: Partial<AgentSpec> = {}) {
    const declared = model && withoutContextMark(model);
    if (declared && harness === 'claude-code' && isClaudeAlias(declared)) this.family = declared;
    else this.allowed = declared;
    this.answersAs = answers_as;
  }

  /** The model for a request that names none. */
  get model(): string | undefined {
    return this.allowed;
  }

  /** Why a request may not name `asked`, if it may not. */
  checkRequest(asked: unknown): string | undefined {
    if (typeof asked !== 'string') return 'the request names no single model';
    const name = withoutContextMark(asked);
    if (name.includes(this.family ?? '')) this.allowed ??= name;
    const { allowed = this.family ?? '' } = this;
    // LiteLLM and its like take `openai/gpt-5` from their user, and send `gpt-5`.
    const isAllowed = [name, name.replace(snapshot, '')].some((each) =>
      `/${allowed}`.endsWith(`/${each}`),
    );
    if (isAllowed) return undefined;
    return `the request asks for the model ${asked}, but this agent's \`model\` is ${allowed}`;
  }

  /** Why an answer that names `answered` cannot be credited to the agent, if it cannot. */
  checkAnswer(answered: string): string | undefined {
    const expected = this.allowed ?? (this.firstAnswer ??= answered);
    if (isSameModel(expected, answered)) return undefined;
    if (this.answersAs && isSameModel(this.answersAs, answered)) return undefined;
    return `answered with the model ${answered}, not ${expected}. If these are two names of one model, set \`answers_as: ${answered}\``;
  }
}
