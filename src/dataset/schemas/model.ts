import { Type, type Static } from '@sinclair/typebox';
import { Fields, OneOf, Text } from './building-blocks.js';

export const modelDefaults = { timeout_seconds: 300, retries: 4, corrections: 2 };

const retryCount = (name: keyof typeof modelDefaults, description: string) =>
  Type.Optional(
    Type.Integer({ minimum: 0, maximum: 10, default: modelDefaults[name], description }),
  );

export const modelSchema = Fields({
  model: Text("The model's id, as its server knows it."),
  // These two have no pattern, since its error would repeat a key that was pasted in by mistake.
  endpoint: Type.Optional(Text('The URL of an OpenAI-compatible server, usually ending in /v1.')),
  key_env: Type.Optional(Text('The name of the variable that holds the key; never the key.')),
  provider: Type.Optional(
    Type.String({
      pattern: '^[a-z][a-z0-9-]*$',
      description: 'Instead of an endpoint: a Hugging Face provider such as together, or auto.',
    }),
  ),
  timeout_seconds: Type.Optional(
    Type.Number({
      minimum: 0.1,
      maximum: 300,
      default: modelDefaults.timeout_seconds,
      description: "Time for one request. Node's fetch waits no longer than 300.",
    }),
  ),
  retries: retryCount(
    'retries',
    'Further tries after a 429, a 5xx, a time-out or a lost connection.',
  ),
  corrections: retryCount('corrections', 'How often a reply of the wrong shape is sent back.'),
  sampling: Type.Optional(
    Fields(
      {
        temperature: Type.Optional(Type.Number({ minimum: 0, maximum: 2 })),
        top_p: Type.Optional(Type.Number({ minimum: 0, maximum: 1 })),
        seed: Type.Optional(Type.Integer()),
        max_tokens: Type.Optional(Type.Integer({ minimum: 1 })),
        max_completion_tokens: Type.Optional(Type.Integer({ minimum: 1 })),
        reasoning_effort: Type.Optional(Text('A level that the server knows, such as low.')),
      },
      { description: 'Sent as given. The server chooses what is left out.' },
    ),
  ),
});
export type ModelSpec = Static<typeof modelSchema>;

const { endpoint, key_env, timeout_seconds, retries } = modelSchema.properties;

const prefix = (role: string) =>
  Type.Optional(Type.String({ description: `Put before each ${role}, with no space added.` }));

const sourceSchema = Fields({
  folder: Type.Optional(Text('A folder with a copy of the local model. It takes no other field.')),
  endpoint,
  provider: Type.Optional(OneOf(['hf-inference'], 'Instead of an endpoint: Hugging Face.')),
  model: Type.Optional(Text('The id that the server knows; by default nomic-embed-text-v1.5.')),
  key_env,
  dimensions: Type.Optional(
    Type.Integer({ minimum: 1, description: 'How many leading numbers of a vector are kept.' }),
  ),
  query_prefix: prefix('query'),
  document_prefix: prefix('document'),
  max_bytes: Type.Optional(
    Type.Integer({ minimum: 64, description: 'Where a text, with its prefix, is cut.' }),
  ),
  timeout_seconds,
  retries,
});
export type EmbeddingSource = Static<typeof sourceSchema>;

export const embeddingsSchema = Type.Union(
  [OneOf(['local', 'lexical'], 'Or fields that name an endpoint or a folder.'), sourceSchema],
  { description: 'What turns text into vectors. By default local, or failing that lexical.' },
);
