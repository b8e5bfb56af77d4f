import { Type, type Static } from '@sinclair/typebox';
import { problemsWith } from '../../dataset/validation.js';
import { EnvironmentError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { parseJson } from '../reply.js';
import { excerpt } from '../server-text.js';
import { send, type Connection } from '../transport.js';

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
  else if (!problemsWith(openAiSchema, value).length) {
    const data = (value as Static<typeof openAiSchema>).data.toSorted((a, b) => a.index - b.index);
    if (data.some(({ index }, at) => index !== at)) return 'vectors with a wrong or repeated index';
    rows = data.map(({ embedding }) => embedding);
  } else return `no embeddings: ${excerpt(body, key)}`;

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
