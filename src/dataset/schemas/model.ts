// The entries of `models`, and `embeddings`, in paranoia.yaml.
import { Type, type Static } from '@sinclair/typebox';
import {
  AnyOf,
  Fields,
  Integer,
  Matching,
  OneOf,
  Optional,
  Section,
  Text,
} from './building-blocks.js';

export const modelDefaults = { timeout_seconds: 300, retries: 4, corrections: 2 };

export const protocols = [
  'openai-compatible',
  'openai-responses',
  'anthropic',
  'gemini',
  'openrouter',
] as const;
export type Protocol = (typeof protocols)[number];

const Rate = (description: string) => Type.Number({ minimum: 0, description });

export const priceSchema = Fields(
  {
    input: Rate('The price of input tokens.'),
    output: Rate('The price of output tokens, including reasoning.'),
    ...Optional({
      cached_input: Rate('The price of input that is read from a cache. The default is `input`.'),
      cache_write: Rate('The price of input that is written to a cache. The default is `input`.'),
    }),
  },
  {
    description:
      "What you pay, in US dollars for a million tokens. It only affects the cost that is shown. The default is the server's list price, if Paranoia knows it.",
  },
);
export type OwnPrice = Static<typeof priceSchema>;

export const modelSchema = Fields({
  model: Text("The model's id, as its server knows it."),
  ...Optional({
    // These two have no pattern, because the error about a pattern would repeat a key that was pasted in by mistake.
    endpoint: Text(
      "The URL of the server's API, usually ending in /v1. It may hold no password or query.",
    ),
    key_env: Text(
      'The name of the environment variable that holds the key; never the key itself. The default is HF_TOKEN with `provider`, and otherwise no key.',
    ),
    provider: Matching(
      '^[a-z][a-z0-9-]*$',
      "Instead of `endpoint`: a provider that is reached through Hugging Face's router, such as together, or auto.",
    ),
    protocol: OneOf(
      protocols,
      "What `endpoint` speaks. The default is the provider's own protocol at the hosts of OpenAI, Anthropic, Gemini and OpenRouter, and otherwise openai-compatible.",
    ),
    timeout_seconds: Type.Number({
      minimum: 0.1,
      maximum: 300,
      default: modelDefaults.timeout_seconds,
      description:
        'How many seconds the server may stay silent, before or during a reply. The default, and the most, is 300.',
    }),
    retries: Integer(
      'How often a request is tried again after a 408, a 429, a 5xx, a timeout or a lost connection. The default is 4.',
      { minimum: 0, maximum: 10, default: modelDefaults.retries },
    ),
    corrections: Integer(
      'How often a reply that does not fit its schema is sent back to be corrected. The default is 2.',
      { minimum: 0, maximum: 10, default: modelDefaults.corrections },
    ),
    price: priceSchema,
    sampling: Section(
      'Parameters that are sent with each request. The server chooses any that are left out.',
      {
        temperature: Type.Number({
          minimum: 0,
          maximum: 2,
          description: 'How random the reply is, from 0 to 2.',
        }),
        top_p: Type.Number({
          minimum: 0,
          maximum: 1,
          description: 'The share of probability from which tokens are drawn, from 0 to 1.',
        }),
        seed: Integer('The seed for sampling, if the server takes one.'),
        max_tokens: Integer('The most tokens in one reply.', { minimum: 1 }),
        max_completion_tokens: Integer(
          'The most tokens in one reply, for servers that refuse `max_tokens`.',
          { minimum: 1 },
        ),
        reasoning_effort: Text(
          'How much the model reasons, as a level that the server knows, such as low.',
        ),
      },
    ),
  }),
});
export type ModelSpec = Static<typeof modelSchema>;

const { endpoint, key_env, timeout_seconds, retries } = modelSchema.properties;

const Prefix = (role: string) =>
  Type.String({
    description: `Text that is put before each ${role}, with no space added. The default is "search_${role}: " for nomic's model, and otherwise none.`,
  });

const sourceSchema = Fields(
  Optional({
    folder: Text(
      'A folder with your own copy of the local model, relative to the dataset. No other field may be given with it.',
    ),
    endpoint,
    provider: OneOf(
      ['hf-inference'],
      "Instead of `endpoint`: Hugging Face's own inference service.",
    ),
    model: Text(
      "The model's id, as its server knows it. The default is nomic-embed-text-v1.5, or nomic-ai/nomic-embed-text-v1.5 with `provider`.",
    ),
    key_env,
    dimensions: Integer(
      "How many leading numbers of each vector are kept. The default is 512 for nomic's model, and otherwise all.",
      { minimum: 1 },
    ),
    query_prefix: Prefix('query'),
    document_prefix: Prefix('document'),
    max_bytes: Integer(
      'The length in bytes at which a text, with its prefix, is cut. The default is 8190.',
      { minimum: 64 },
    ),
    timeout_seconds,
    retries,
  }),
);
export type EmbeddingSource = Static<typeof sourceSchema>;

export const embeddingsSchema = AnyOf(
  'What turns text into vectors: local, lexical, or fields that name a server or a folder. The default is local, or lexical if the local model cannot be loaded.',
  [
    OneOf(
      ['local', 'lexical'],
      'A built-in encoder: a small model that runs on this computer, or a comparison of words.',
    ),
    sourceSchema,
  ],
);
