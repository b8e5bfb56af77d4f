import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPinnedFile } from '../../../src/models/embeddings/download.js';
import { pinnedId } from '../../../src/models/embeddings/local.js';
import { openEncoder, requireSameWeights } from '../../../src/models/embeddings/open-encoder.js';
import { cosine, packVector, unpackVector } from '../../../src/models/embeddings/vectors.js';
import { cachePath } from '../../../src/platform/cache.js';
import { sha256 } from '../../../src/platform/hash.js';
import { scratch, writeFiles } from '../../support/datasets.js';

/** `answer` returns a body, a status, or nothing to leave the request open. */
async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    requests.push({ url: request.url, key: request.headers.authorization, body });
    const reply = answer(body, requests.length);
    if (typeof reply === 'number') response.writeHead(reply, { 'retry-after': '0' }).end();
    else if (reply) response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

async function hubThat(answer) {
  const hub = await serve(answer);
  vi.stubEnv('HF_ENDPOINT', hub.url);
  return hub;
}

async function open(embeddings, options = {}) {
  const root = scratch();
  writeFiles(root, { 'paranoia.yaml': stringify({ format: 1, name: 'tests', embeddings }) });
  return openEncoder(openDataset(root), options);
}

const listed = (rows) => ({ data: rows.map((embedding, index) => ({ index, embedding })) });
const byLength = ({ input }) => ({
  data: listed(input.map((text) => [text.length, 1])).data.reverse(),
});
const lengths = (vectors) => vectors.map(([x, y]) => Math.round(x / y));
const unused = 'http://127.0.0.1/v1';

beforeEach(async () => {
  vi.stubEnv('PARANOIA_CACHE', scratch());
  await hubThat(() => 404);
});

test('a vector is packed as little-endian floats, and a damaged one is refused', () => {
  expect(packVector(Float32Array.of(9, 1, -2).subarray(1))).toBe('AACAPwAAAMA=');
  expect(unpackVector('AACAPwAAAMA=')).toEqual(Float32Array.of(1, -2));
  for (const text of ['', 'AACA', 'AACA!Pw==', packVector(Float32Array.of(NaN))]) {
    expect(() => unpackVector(text)).toThrow('damaged');
  }
});

test('cosine ignores length, and refuses vectors of different sizes', () => {
  expect(cosine(Float32Array.of(3, 4), Float32Array.of(2, 0))).toBeCloseTo(0.6);
  expect(cosine(Float32Array.of(0, 0), Float32Array.of(2, 0))).toBe(0);
  expect(() => cosine(Float32Array.of(1), Float32Array.of(1, 0))).toThrow('cannot be compared');
});

test('lexical vectors split identifiers, have length 1, and never change under one id', async () => {
  const { embed, note, id } = await open('lexical');
  const texts = ['parseHTTPHeader', 'parse the http_header', 'round a price', '', '?!'];
  const vectors = await embed(texts, 'document');
  expect(vectors[0]).toEqual(vectors[1]);
  expect(cosine(vectors[0], vectors[2])).toBeLessThan(0.1);
  for (const vector of vectors) expect(Math.hypot(...vector)).toBeCloseTo(1);
  expect(note).toMatch(/lexical.*paranoia.yaml asks/);
  expect(`${id} ${sha256(packVector(vectors[0])).slice(0, 12)}`).toMatchInlineSnapshot(
    `"lexical:v1:1024 95f005d2148c"`,
  );
});

test('texts for nomic get their prefixes, and its vectors are centred before they are shortened', async () => {
  const raw = Array.from({ length: 768 }, (_, at) => at);
  const { url, requests } = await serve(() => listed([raw]));
  const { embed } = await open({ endpoint: `${url}/v1` });
  const [vector] = await embed(['hello'], 'query');
  await embed(['é'.repeat(9000)], 'document');
  expect(requests[0].url).toBe('/v1/embeddings');
  expect(requests.slice(1).map(({ body }) => body)).toEqual([
    { model: 'nomic-embed-text-v1.5', input: ['search_query: hello'] },
    { model: 'nomic-embed-text-v1.5', input: [`search_document: ${'é'.repeat(4086)}`] },
  ]);
  expect(vector).toHaveLength(512);
  expect(Math.hypot(...vector)).toBeCloseTo(1);
  expect(vector[511] / vector[0]).toBeCloseTo((511 - 383.5) / -383.5, 5);
});

test('texts go in batches, once each, after one notice, and come back in order', async () => {
  vi.stubEnv('PARANOIA_TEST_KEY', 'dummy-key');
  const { url, requests } = await serve((body, count) => (count === 1 ? 503 : byLength(body)));
  const steps = [];
  const onNotice = (step) => steps.push([step, requests.length]);
  const { embed } = await open(
    { endpoint: url, model: 'm', key_env: 'PARANOIA_TEST_KEY' },
    { onNotice },
  );
  const sizes = Array.from({ length: 50 }, (_, at) => (at % 40) + 1);
  expect(
    lengths(
      await embed(
        sizes.map((size) => 'x'.repeat(size)),
        'query',
      ),
    ),
  ).toEqual(sizes);
  expect(requests.map(({ body }) => body.input.length)).toEqual([1, 1, 32, 8]);
  expect(requests[2].key).toBe('Bearer dummy-key');
  expect(steps).toEqual([
    [expect.stringContaining(`${url}/v1/embeddings for m, with the key in PARANOIA_TEST_KEY`), 0],
  ]);
});

test('vectors are kept by role and text, and a damaged one is fetched again', async () => {
  const { url, requests } = await serve(byLength);
  const ask = async (role) =>
    lengths(
      await (await open({ endpoint: url, model: 'm', query_prefix: 'q: ' })).embed(['ab'], role),
    );
  expect([await ask('query'), await ask('query'), requests.length]).toEqual([[5], [5], 3]);
  for (const file of readdirSync(cachePath('vectors'), { recursive: true })) {
    if (file.length > 2) writeFileSync(join(cachePath('vectors'), file), 'junk!');
  }
  expect([await ask('query'), await ask('document'), requests.length]).toEqual([[5], [2], 7]);
});

test('a server that is given other weights under one name is not answered from the old vectors', async () => {
  let weights = [3, 4];
  const { url } = await serve(({ input }) => listed(input.map(() => weights)));
  const encoder = () => open({ endpoint: url, model: 'm' });
  const embed = async () => (await (await encoder()).embed(['task'], 'document'))[0];
  const first = await embed();
  const stored = { text: 'task', vector: packVector(first) };
  weights = [3, 4.0001];
  expect(await embed()).toEqual(first);
  await requireSameWeights(await encoder(), stored);
  weights = [4, 3];
  expect(await embed()).toEqual(Float32Array.of(0.8, 0.6));
  await expect(requireSameWeights(await encoder(), stored)).rejects.toThrow('other weights');
});

test('Hugging Face is asked in its own format, at its router', async () => {
  const { url, requests } = await serve(() => [[3, 4]]);
  const [urls, real] = [[], fetch];
  vi.stubGlobal('fetch', (to, init) => (urls.push(to), real(url, init)));
  onTestFinished(() => void vi.unstubAllGlobals());
  const { embed } = await open({ provider: 'hf-inference', model: 'org/m' });
  vi.stubEnv('HF_TOKEN', 'other');
  await expect(embed(['a'], 'query')).rejects.toThrow('holds no Hugging Face token');
  vi.stubEnv('HF_TOKEN', 'hf_dummy');
  expect(await embed(['a'], 'query')).toEqual([Float32Array.of(0.6, 0.8)]);
  expect([...new Set(urls)]).toEqual([
    'https://router.huggingface.co/hf-inference/models/org/m/pipeline/feature-extraction',
  ]);
  expect(requests[1].body).toEqual({ inputs: ['a'], truncate: true });
});

const row = [1, 2];

test('an index of 0 may be left out, and a base URL keeps its own version', async () => {
  const { url, requests } = await serve((body) => ({
    data: byLength(body).data.map(({ index, embedding }) => ({
      index: index || undefined,
      embedding,
    })),
  }));
  const { embed } = await open({ endpoint: `${url}/v1beta/openai`, model: 'm' });
  expect(lengths(await embed(['a', 'bbb'], 'query'))).toEqual([1, 3]);
  expect(requests[0].url).toBe('/v1beta/openai/embeddings');
});

test.each([
  ['<html>', /sent no embeddings: <html>/],
  [listed([row]), /1 vector for 2 texts/],
  [{ data: [0, 0].map((index) => ({ index, embedding: row })) }, /repeated index/],
  [listed([row, [1, null]]), /finite numbers/],
  [JSON.stringify(listed([row, [7, 1]])).replace('7', '1e999'), /finite numbers/],
  [listed([row, [row]]), /flat list/],
  [listed([row, [1, 2, 3]]), /different lengths/],
  [listed([row, [0, 0]]), /no direction/],
  [listed([[1], [1]]), /1 dimensions, and 2 are wanted/],
  [401, /Add key_env to embeddings in/],
])('refuses the reply %j, and keeps none of it', async (reply, message) => {
  const { url } = await serve((_, count) => (count === 1 ? listed([row]) : reply));
  const { embed } = await open({ endpoint: url, model: 'm', dimensions: 2 });
  await expect(embed(['a', 'b'], 'query')).rejects.toThrow(message);
  // Only the vector that identifies the server is there, in its folder.
  expect(readdirSync(cachePath('vectors'), { recursive: true })).toHaveLength(2);
});

test('a server whose vectors change size is refused', async () => {
  const { url } = await serve((_, count) => listed([Array(count).fill(1)]));
  const { embed } = await open({ endpoint: url, model: 'm' });
  await embed(['a'], 'query');
  await expect(embed(['a', 'b'], 'query')).rejects.toThrow('now gives 3');
});

test.each([
  ['lexicl', /Did you mean "lexical"/],
  [{ endpont: unused }, /Did you mean "endpoint"/],
  [{}, /yaml:3: embeddings needs an endpoint/],
  [{ endpoint: unused, provider: 'hf-inference' }, /only one/],
  [{ endpoint: unused, key_env: 'HF_TOKEN' }, /yaml:5: embeddings.key_env is refused/],
  [{ provider: 'hf-inference', model: '../m' }, /ORG\/MODEL/],
  [{ folder: 'm', dimensions: 3 }, /does not go with a folder/],
  [{ folder: 'm' }, /has no onnx\/model_quantized.onnx/],
  ['local', /cannot download.*404/],
])('refuses the setting %j', async (setting, message) => {
  await expect(open(setting)).rejects.toThrow(message);
});

test("an encoder's id changes with the settings that affect its vectors, but not with the server", async () => {
  const readId = async (fields) => (await open({ endpoint: unused, ...fields })).id;
  const changes = [
    {},
    { model: 'm' },
    { dimensions: 256 },
    { query_prefix: '' },
    { max_bytes: 99 },
  ];
  expect(new Set(await Promise.all(changes.map(readId))).size).toBe(changes.length);
  expect(await readId({ endpoint: 'http://127.0.0.1/other', retries: 0 })).toBe(await readId({}));
});

test('with no setting and no model, the encoder is lexical and says why', async () => {
  const { kind, note } = await open(undefined);
  expect(kind).toBe('lexical');
  expect(note).toMatch(/lexical.*cannot download.*404/);
});

test('`like` gives exactly that encoder, or an error with a hint', async () => {
  const endpoint = { endpoint: unused };
  for (const { id } of [await open('lexical'), await open(endpoint)]) {
    expect((await open(endpoint, { like: id })).id).toBe(id);
  }
  const { id } = await open(endpoint);
  for (const [setting, like] of [
    [{ ...endpoint, dimensions: 64 }, id],
    [undefined, id],
    [undefined, pinnedId],
    ['lexical', 'lexical:v0'],
  ]) {
    await expect(open(setting, { like })).rejects.toThrow('memory freeze --replace');
  }
});

const file = { repository: 'o/m', revision: 'r', path: 'f', bytes: 4, sha256: sha256('good') };

test('a download is kept only if it is the pinned file, and is checked again on use', async () => {
  const { requests } = await hubThat((_, count) => (count === 1 ? 'evil' : 'good'));
  await expect(loadPinnedFile(file, {})).rejects.toThrow('not the pinned one');
  expect(existsSync(cachePath('encoders'))).toBe(false);
  await loadPinnedFile(file, {});
  await loadPinnedFile(file, {});
  expect(requests.map(({ url }) => url)).toEqual(['/o/m/resolve/r/f', '/o/m/resolve/r/f']);
  writeFileSync(cachePath('encoders/o/m/r/f'), 'go');
  expect(String(await loadPinnedFile(file, {}))).toBe('good');
});

test('a download fails if the hub is silent', async () => {
  await hubThat(() => undefined);
  vi.stubEnv('HF_HUB_DOWNLOAD_TIMEOUT', '0.05');
  await expect(loadPinnedFile(file, {})).rejects.toThrow('silent for 0.05 s');
});

test('an interrupted download does not fall back to the lexical encoder', async () => {
  const stop = new AbortController();
  await hubThat(() => stop.abort(new Error('interrupted')));
  await expect(open(undefined, { signal: stop.signal })).rejects.toThrow('interrupted');
});
