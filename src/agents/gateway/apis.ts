import type { ApiId } from '../../dataset/schemas/agent.js';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  type Fields,
} from '../../platform/json-lines.js';

/** What one event of a stream, or one whole answer, says. */
export interface Reading {
  usage?: Partial<Record<'fresh' | 'written' | 'cached' | 'output', number>>;
  /** The answer is complete with it. */
  last?: boolean;
  error?: unknown;
  /** The model that answered. */
  model?: string;
}

/** What the gateway must know of a provider's API. */
export interface Api {
  /** The maker's own address and the usual variable, for each kind of credential. */
  usual: Record<'key' | 'subscription', { endpoint: string; key_env: string }>;
  /** The paths below /v1 at which a model answers. The key opens no other, such as files. */
  routes: string[];
  /** Passed on too, but a failure there is no outage: many servers lack them. */
  sideRoutes: string[];
  read(event: Fields): Reading;
}

const anthropic: Api = {
  usual: {
    key: { endpoint: 'https://api.anthropic.com/v1', key_env: 'ANTHROPIC_API_KEY' },
    subscription: { endpoint: 'https://api.anthropic.com/v1', key_env: 'CLAUDE_CODE_OAUTH_TOKEN' },
  },
  routes: ['/messages'],
  sideRoutes: ['/messages/count_tokens'],
  read(event) {
    const usage = asFields(event.usage ?? asFields(event.message).usage);
    return {
      usage: {
        fresh: asInteger(usage.input_tokens),
        written: asInteger(usage.cache_creation_input_tokens),
        cached: asInteger(usage.cache_read_input_tokens),
        output: asInteger(usage.output_tokens),
      },
      last: event.type === 'message_stop' || event.type === 'message',
      error: event.error,
      model: asString(event.model ?? asFields(event.message).model),
    };
  },
};

const openai: Api = {
  usual: {
    key: { endpoint: 'https://api.openai.com/v1', key_env: 'OPENAI_API_KEY' },
    subscription: {
      endpoint: 'https://chatgpt.com/backend-api/codex',
      key_env: 'CODEX_ACCESS_TOKEN',
    },
  },
  routes: ['/responses', '/responses/compact', '/chat/completions'],
  sideRoutes: [],
  read(event) {
    const answer = asFields(event.response ?? event);
    const usage = asFields(answer.usage);
    const input = asInteger(usage.input_tokens ?? usage.prompt_tokens);
    const details = asFields(usage.input_tokens_details ?? usage.prompt_tokens_details);
    const cached = asInteger(details.cached_tokens);
    const output = asInteger(usage.output_tokens ?? usage.completion_tokens);
    // Some providers count reasoning in the total alone.
    const beyondInput = (asInteger(usage.total_tokens) ?? 0) - (input ?? Infinity);
    const choices = asFieldsList(event.choices);
    return {
      usage: {
        fresh: input === undefined ? undefined : input - (cached ?? 0),
        cached,
        output: output === undefined ? undefined : Math.max(output, beyondInput),
      },
      model: asString(answer.model),
      last:
        event.type === 'response.completed' ||
        event.type === 'response.incomplete' ||
        Array.isArray(event.output) ||
        choices.some((choice) => choice.finish_reason),
      error:
        event.type === 'error'
          ? event
          : (answer.error ?? choices.find((choice) => choice.finish_reason === 'error')),
    };
  },
};

export const apis: Record<ApiId, Api> = { anthropic, openai };
