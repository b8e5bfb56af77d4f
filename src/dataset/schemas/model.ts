// The entries of `models`, and `embeddings`, in paranoia.yaml.
import { Type, type Static } from '@sinclair/typebox';
import { Fields, OneOf, Text } from './building-blocks.js';

export const modelDefaults = { timeout_seconds: 300, retries: 4, corrections: 2 };

const retryCount = (name: keyof typeof modelDefaults, description: string) =>
  Type.Optional(
    Type.Integer({ minimum: 0, maximum: 10, default: modelDefaults[name], description }),
  );

export const modelSchema = Fields({
  model: Text("The model's id, as its server knows it."),
  // These two have no pattern, because the error about a pattern would repeat a key that was pasted in by mistake.
  endpoint: Type.Optional(
    Text(
      'The URL of an OpenAI-compatible server, usually ending in /v1. It may hold no password or query.',
    ),
  ),
  key_env: Type.Optional(
    Text(
      'The name of the environment variable that holds the key; never the key itself. The default is HF_TOKEN with `provider`, and otherwise no key.',
    ),
  ),
  provider: Type.Optional(
    Type.String({
      pattern: '^[a-z][a-z0-9-]*$',
      description:
        "Instead of `endpoint`: a provider that is reached through Hugging Face's router, such as together, or auto.",
    }),
  ),
  timeout_seconds: Type.Optional(
    Type.Number({
      minimum: 0.1,
      maximum: 300,
      default: modelDefaults.timeout_seconds,
      description: 'How many seconds one request may take. The default, and the most, is 300.',
    }),
  ),
  retries: retryCount(
    'retries',
    'How often a request is tried again after a 408, a 429, a 5xx, a timeout or a lost connection. The default is 4.',
  ),
  corrections: retryCount(
    'corrections',
    'How often a reply that does not fit its schema is sent back to be corrected. The default is 2.',
  ),
  sampling: Type.Optional(
    Fields(
      {
        temperature: Type.Optional(
          Type.Number({
            minimum: 0,
            maximum: 2,
            description: 'How random the reply is, from 0 to 2.',
          }),
        ),
        top_p: Type.Optional(
          Type.Number({
            minimum: 0,
            maximum: 1,
            description: 'The share of probability from which tokens are drawn, from 0 to 1.',
          }),
        ),
        seed: Type.Optional(
          Type.Integer({ description: 'The seed for sampling, if the server takes one.' }),
        ),
        max_tokens: Type.Optional(
          Type.Integer({ minimum: 1, description: 'The most tokens in one reply.' }),
        ),
        max_completion_tokens: Type.Optional(
          Type.Integer({
            minimum: 1,
            description: 'The most tokens in one reply, for servers that refuse `max_tokens`.',
          }),
        ),
        reasoning_effort: Type.Optional(
          Text('How much the model reasons, as a level that the server knows, such as low.'),
        ),
      },
      {
        description:
          'Parameters that are sent with each request. The server chooses any that are left out.',
      },
    ),
  ),
});
export type ModelSpec = Static<typeof modelSchema>;

const { endpoint, key_env, timeout_seconds, retries } = modelSchema.properties;

const prefix = (role: string) =>
  Type.Optional(
    Type.String({
      description: `Text that is put before each ${role}, with no space added. The default is "search_${role}: " for nomic's model, and otherwise none.`,
    }),
  );

const sourceSchema = Fields({
  folder: Type.Optional(
    Text(
      'A folder with your own copy of the local model, relative to the dataset. No other field may be given with it.',
    ),
  ),
  endpoint,
  provider: Type.Optional(
    OneOf(['hf-inference'], "Instead of `endpoint`: Hugging Face's own inference service."),
  ),
  model: Type.Optional(
    Text(
      "The model's id, as its server knows it. The default is nomic-embed-text-v1.5, or nomic-ai/nomic-embed-text-v1.5 with `provider`.",
    ),
  ),
  key_env,
  dimensions: Type.Optional(
    Type.Integer({
      minimum: 1,
      description:
        "How many leading numbers of each vector are kept. The default is 512 for nomic's model, and otherwise all.",
    }),
  ),
  query_prefix: prefix('query'),
  document_prefix: prefix('document'),
  max_bytes: Type.Optional(
    Type.Integer({
      minimum: 64,
      description:
        'The length in bytes at which a text, with its prefix, is cut. The default is 8190.',
    }),
  ),
  timeout_seconds,
  retries,
});
export type EmbeddingSource = Static<typeof sourceSchema>;

export const embeddingsSchema = Type.Union(
  [
    OneOf(
      ['local', 'lexical'],
      'A built-in encoder: a small model that runs on this computer, or a comparison of words.',
    ),
    sourceSchema,
  ],
  {
    description:
      'What turns text into vectors: local, lexical, or fields that name a server or a folder. The default is local, or lexical if the local model cannot be loaded.',
  },
);
