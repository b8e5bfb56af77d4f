import { join, resolve } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { configFile, type Dataset, type RefuseSetting } from '../../dataset/dataset.js';
import { configSchema } from '../../dataset/schemas/config.js';
import { modelDefaults, type EmbeddingSource } from '../../dataset/schemas/model.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { parseYaml } from '../../dataset/yaml/read.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { readText } from '../../platform/text-file.js';
import { plural } from '../../platform/text.js';
import { quoteServerText } from '../http.js';
import { checkEndpoint, huggingFace, listEndpointReaches } from '../keys.js';
import type { Model } from '../model.js';
import { parseJson } from '../reply.js';
import { connect, send, type Connection } from '../transport.js';
import { cached, type Encoder } from './encoder.js';
import { normalised } from './vectors.js';

/** What is done to a text before a server sees it, and to the vector afterwards. */
export interface Recipe {
  prefixes: { query: string; document: string };
  maxBytes: number;
  layerNorm: boolean;
  dimensions?: number;
}

export interface Endpoint {
  model: Model;
  recipe: Recipe;
}

const nomic = 'nomic-embed-text-v1.5';

/** Servers add an owner, a quantisation or a tag, and Ollama leaves the version out. */
const isNomic = (model: string) => /nomic-embed-text([-:]v1[._]5|:latest|$)/i.test(model);

/** No token is shorter than a byte, so this fits 8,192 tokens, two of which are markers. */
const defaultMaxBytes = 8190;

function recipeOf(model: string, spec: EmbeddingSource): Recipe {
  const card = isNomic(model);
  return {
    prefixes: {
      query: spec.query_prefix ?? (card ? 'search_query: ' : ''),
      document: spec.document_prefix ?? (card ? 'search_document: ' : ''),
    },
    maxBytes: spec.max_bytes ?? defaultMaxBytes,
    layerNorm: card,
    dimensions: spec.dimensions ?? (card ? 512 : undefined),
  };
}

/** As for chat: the full path is kept, and /v1 is added where it is missing. */
const embeddingsUrl = (base: string): string =>
  base.endsWith('/embeddings') ? base : `${base.replace(/\/v1$/, '')}/v1/embeddings`;

const refusing =
  ({ root }: Dataset): RefuseSetting =>
  (field, message, hint) => {
    const text = readText(join(root, configFile), configFile, 'Restore it.');
    const { locate } = parseYaml(configFile, text, configSchema);
    const path = ['embeddings', ...(field ? [field] : [])];
    return new InputError(locate({ path, message: `${path.join('.')} ${message}`, hint }));
  };

/** The folder or the endpoint that the fields of `embeddings` name. */
export function readEmbeddingSource(
  dataset: Dataset,
  spec: EmbeddingSource,
): { folder: string } | Endpoint {
  const refuse = refusing(dataset);
  const { folder, endpoint, provider } = spec;
  if (folder) {
    const other = Object.keys(spec).find((field) => field !== 'folder');
    if (other) throw refuse(other, 'does not go with a folder', 'Remove one of the two.');
    return { folder: resolve(dataset.root, folder) };
  }
  if (!endpoint === !provider) {
    const hint = 'Give one of them, or write `embeddings: local` or `embeddings: lexical`.';
    throw refuse(undefined, 'needs an endpoint, a provider or a folder, and only one', hint);
  }
  const model = spec.model ?? (provider ? `nomic-ai/${nomic}` : nomic);
  if (provider && !/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) {
    throw refuse('model', 'is not the name of a model on Hugging Face', 'Write it as ORG/MODEL.');
  }
  const key_env = spec.key_env ?? (provider && 'HF_TOKEN');
  const base = checkEndpoint(endpoint ?? huggingFace, key_env, refuse);
  const url = provider
    ? `${base}/${provider}/models/${model}/pipeline/feature-extraction`
    : embeddingsUrl(base);
  const reaches = listEndpointReaches(dataset.root, 'embeddings', { url: base, key_env });
  return {
    model: { ...modelDefaults, ...spec, name: 'embeddings', model, key_env, url, reaches },
    recipe: recipeOf(model, spec),
  };
}

const openAiSchema = Type.Object({
  data: Type.Array(Type.Object({ index: Type.Integer(), embedding: Type.Unknown() })),
});

const isVector = (row: unknown): row is number[] =>
  Array.isArray(row) && row.length > 0 && row.every(Number.isFinite);

/** The vectors of a reply in the order of the texts, or what is wrong with it. */
function vectorsIn(body: string, count: number, { model, key }: Connection): number[][] | string {
  const { value = null } = parseJson(body);
  let rows: unknown[];
  if (model.provider && Array.isArray(value)) rows = value;
  else if (!findSchemaProblems(openAiSchema, value).length) {
    const data = (value as Static<typeof openAiSchema>).data.toSorted((a, b) => a.index - b.index);
    if (data.some(({ index }, at) => index !== at)) return 'vectors with a wrong or repeated index';
    rows = data.map(({ embedding }) => embedding);
  } else return `no embeddings: ${quoteServerText(body, key)}`;

  if (rows.length !== count) return `${plural(rows.length, 'vector')} for ${plural(count, 'text')}`;
  if (!rows.every(isVector)) return 'a vector that is not a flat list of finite numbers';
  if (new Set(rows.map(({ length }) => length)).size > 1) return 'vectors of different lengths';
  return rows;
}

/** The transport's hints name an entry of `models`, and these settings stand at the top level. */
function pointAtSettings(error: unknown): never {
  if (!(error instanceof EnvironmentError)) throw error;
  throw new EnvironmentError(error.message.replace('models.embeddings', 'embeddings'));
}

/** One request. The vectors are as the server made them. */
export async function requestVectors(texts: string[], connection: Connection): Promise<number[][]> {
  const { featureExtraction } = await import('@huggingface/inference');
  const { model, key } = connection;
  // The library speaks only Hugging Face's dialect, so OpenAI's is translated on the way.
  const translating: typeof fetch = async (url, init) => {
    const body = model.provider ? init?.body : JSON.stringify({ model: model.model, input: texts });
    const reply = await send([url, { ...init, body }], connection).catch(pointAtSettings);
    const vectors = vectorsIn(reply, texts.length, connection);
    if (typeof vectors !== 'string') return Response.json(vectors);
    throw new EnvironmentError(
      `${model.url} sent ${vectors}`,
      `Check that it serves ${model.model} as an embedding model, with one vector for each text.`,
    );
  };
  return (await featureExtraction(
    { endpointUrl: model.url, accessToken: key, inputs: texts, truncate: true },
    { fetch: translating, retry_on_error: false },
  )) as number[][];
}

/** The most that Hugging Face's server takes by default. */
const textsPerRequest = 32;

function cut(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

function finished(raw: number[], { model, recipe }: Endpoint): Float32Array {
  const { layerNorm, dimensions = raw.length } = recipe;
  if (raw.length < dimensions) {
    throw new EnvironmentError(
      `${model.url} sent vectors of ${raw.length} dimensions, and ${dimensions} are wanted`,
      `Check that it serves ${model.model}, or lower embeddings.dimensions.`,
    );
  }
  // Layer norm also divides by the deviation, which normalising would undo.
  const mean = layerNorm ? raw.reduce((sum, value) => sum + value, 0) / raw.length : 0;
  const vector = normalised(raw.slice(0, dimensions).map((value) => value - mean));
  if (vector.every(Number.isFinite) && vector.some(Boolean)) return vector;
  const hint = `Check that it serves ${model.model} as an embedding model.`;
  throw new EnvironmentError(`${model.url} sent a vector with no direction`, hint);
}

export function endpointEncoder(endpoint: Endpoint, progress: ProgressOptions): Encoder {
  const { model, recipe } = endpoint;
  const { dimensions, prefixes, maxBytes } = recipe;
  let connection: Connection | undefined;
  const size = dimensions ? ` at ${dimensions} dimensions` : '';
  const encoder: Encoder = {
    id: `endpoint:${model.model}:${dimensions ?? 'full'}:${hashJson(recipe).slice(0, 12)}`,
    kind: 'endpoint',
    note: `Embeddings come from ${model.model}${size}, through ${model.url}.`,
    async embed(texts, role) {
      connection ??= connect(model, 'the texts to embed', progress);
      // Some servers refuse an empty text.
      const inputs = texts.map((text) => cut(prefixes[role] + text, maxBytes) || ' ');
      return (await requestVectors(inputs, connection)).map((raw) => finished(raw, endpoint));
    },
  };
  return cached(encoder, textsPerRequest, progress, model.url);
}
