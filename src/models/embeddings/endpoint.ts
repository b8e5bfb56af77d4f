// An encoder that asks a server: an OpenAI-compatible endpoint, or Hugging Face's own inference.
import { resolve } from 'node:path';
import { Type } from '@sinclair/typebox';
import { refuseSetting, type Dataset } from '../../dataset/dataset.js';
import type { EmbeddingSource } from '../../dataset/schemas/model.js';
import { fitsSchema } from '../../dataset/validation.js';
import { EnvironmentError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { plural } from '../../platform/text.js';
import { quoteServerText } from '../http.js';
import { addVersion, resolveModel, type Model } from '../model.js';
import { parseJson } from '../reply.js';
import { connect, withRetries, type Connection } from '../transport.js';
import { withVectorCache, type Encoder } from './encoder.js';
import { normalise } from './vectors.js';

interface Endpoint {
  model: Model;
  processing: ReturnType<typeof chooseProcessing>;
}

const nomic = 'nomic-embed-text-v1.5';

/** Servers add an owner, a quantisation or a tag, and Ollama leaves the version out. */
const isNomic = (model: string) => /nomic-embed-text([-:]v1[._]5|:latest|$)/i.test(model);

/** No token is shorter than a byte, so this fits 8,192 tokens, two of which are markers. */
const defaultMaxBytes = 8190;

/** Decides how a text is prepared for the server, and how its vector is treated afterwards. */
function chooseProcessing(model: string, spec: EmbeddingSource) {
  // The defaults for nomic's model are those of its model card.
  const usesNomic = isNomic(model);
  return {
    prefixes: {
      query: spec.query_prefix ?? (usesNomic ? 'search_query: ' : ''),
      document: spec.document_prefix ?? (usesNomic ? 'search_document: ' : ''),
    },
    maxBytes: spec.max_bytes ?? defaultMaxBytes,
    layerNorm: usesNomic,
    dimensions: spec.dimensions ?? (usesNomic ? 512 : undefined),
  };
}

/** Keeps a full URL as it is, and adds /v1/embeddings to a base URL. */
const toEmbeddingsUrl = (base: string): string =>
  base.endsWith('/embeddings') ? base : `${addVersion(base)}/embeddings`;

/** Reads the folder or the endpoint that the fields of `embeddings` name. */
export function readEmbeddingSource(
  dataset: Dataset,
  spec: EmbeddingSource,
): { folder: string } | Endpoint {
  const refuse = refuseSetting(dataset, 'embeddings');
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
  const server = resolveModel(
    dataset,
    'embeddings',
    { ...spec, name: 'embeddings', model },
    refuse,
  );
  const url = provider
    ? `${server.url}/${provider}/models/${model}/pipeline/feature-extraction`
    : toEmbeddingsUrl(server.url);
  return { model: { ...server, url }, processing: chooseProcessing(model, spec) };
}

/** Gemini leaves out an index of 0. */
const openAiSchema = Type.Object({
  data: Type.Array(
    Type.Object({ index: Type.Optional(Type.Integer()), embedding: Type.Unknown() }),
  ),
});

const isVector = (row: unknown): row is number[] =>
  Array.isArray(row) && row.length > 0 && row.every(Number.isFinite);

/** Returns a reply's vectors in the order of the texts, or a phrase that says what is wrong. */
function parseVectors(body: string, count: number, { model, key }: Connection) {
  const { value } = parseJson(body);
  let rows: unknown[];
  if (model.provider && Array.isArray(value)) rows = value;
  else if (fitsSchema(openAiSchema, value)) {
    const data = value.data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0));
    if (data.some(({ index = 0 }, at) => index !== at))
      return 'vectors with a wrong or repeated index';
    rows = data.map(({ embedding }) => embedding);
  } else return `no embeddings: ${quoteServerText(body, key)}`;

  if (rows.length !== count) return `${plural(rows.length, 'vector')} for ${plural(count, 'text')}`;
  if (!rows.every(isVector)) return 'a vector that is not a flat list of finite numbers';
  if (new Set(rows.map(({ length }) => length)).size > 1) return 'vectors of different lengths';
  return rows;
}

/** Sends one request, and returns the vectors as the server made them. */
async function requestVectors(texts: string[], connection: Connection): Promise<number[][]> {
  const { featureExtraction } = await import('@huggingface/inference');
  const { model, key } = connection;
  // The library speaks only Hugging Face's dialect, so OpenAI's is translated on the way.
  const translatingFetch: typeof fetch = async (url, init) => {
    const body = model.provider ? init?.body : JSON.stringify({ model: model.model, input: texts });
    const reply = await withRetries(connection, async (send) =>
      (await send(url, { ...init, body })).text(),
    );
    const vectors = parseVectors(reply, texts.length, connection);
    if (typeof vectors !== 'string') return Response.json(vectors);
    throw new EnvironmentError(
      `${model.url} sent ${vectors}`,
      `Check that it serves ${model.model} as an embedding model, with one vector for each text.`,
    );
  };
  return (await featureExtraction(
    { endpointUrl: model.url, accessToken: key, inputs: texts, truncate: true },
    { fetch: translatingFetch, retry_on_error: false },
  )) as number[][];
}

/** The most that Hugging Face's server takes by default. */
const textsPerRequest = 32;

function cutToBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

function finishVector(raw: number[], { model, processing }: Endpoint): Float32Array {
  const { layerNorm, dimensions = raw.length } = processing;
  if (raw.length < dimensions) {
    throw new EnvironmentError(
      `${model.url} sent vectors of ${raw.length} dimensions, and ${dimensions} are wanted`,
      `Check that it serves ${model.model}, or lower embeddings.dimensions.`,
    );
  }
  // Layer norm also divides by the deviation, which normalising would undo.
  const mean = layerNorm ? raw.reduce((sum, value) => sum + value, 0) / raw.length : 0;
  const vector = normalise(raw.slice(0, dimensions).map((value) => value - mean));
  if (vector.every(Number.isFinite) && vector.some(Boolean)) return vector;
  const hint = `Check that it serves ${model.model} as an embedding model.`;
  throw new EnvironmentError(`${model.url} sent a vector with no direction`, hint);
}

export function createEndpointEncoder(endpoint: Endpoint, progress: ProgressOptions): Encoder {
  const { model, processing } = endpoint;
  const { dimensions, prefixes, maxBytes } = processing;
  let connection: Connection | undefined;
  const size = dimensions ? ` at ${dimensions} dimensions` : '';
  const encoder: Encoder = {
    id: `endpoint:${model.model}:${dimensions ?? 'full'}:${hashJson(processing).slice(0, 12)}`,
    kind: 'endpoint',
    note: `Embeddings come from ${model.model}${size}, through ${model.url}.`,
    async embed(texts, role) {
      connection ??= connect(model, 'the texts to embed', progress);
      // Some servers refuse an empty text.
      const inputs = texts.map((text) => cutToBytes(prefixes[role] + text, maxBytes) || ' ');
      return (await requestVectors(inputs, connection)).map((raw) => finishVector(raw, endpoint));
    },
  };
  return withVectorCache(encoder, textsPerRequest, progress, model.url);
}
