// An encoder that runs a small ONNX model on this computer, through WebAssembly.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { configFile } from '../../dataset/dataset.js';
import { memo } from '../../platform/cache.js';
import { EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { loadPinnedFile, type PinnedFile } from './download.js';
import { withVectorCache, type Encoder } from './encoder.js';
import { normalise } from './vectors.js';

interface ModelFiles<T = Buffer> {
  weights: T;
  tokenizer: T;
  tokenizerConfig: T;
}

// The parts that are used are declared here, so that the program builds without the packages.
interface Session {
  run(inputs: object): Promise<{ last_hidden_state?: { data: Float32Array } }>;
}

interface Runtime {
  env: { wasm: { numThreads: number } };
  InferenceSession: { create(weights: Uint8Array, options: object): Promise<Session> };
  Tensor: new (type: 'int64', data: BigInt64Array, shape: number[]) => object;
  Tokenizer: new (
    tokenizer: unknown,
    config: unknown,
  ) => { encode(text: string): { ids: number[] } };
}

/** The model's own limit, which includes the start and end tokens. */
const maxTokens = 256;

/** Text is cut here first, well past `maxTokens`, so that a whole log is never tokenised. */
const maxCharacters = maxTokens * 100;

/** The name is a variable, so that the bundler leaves the package beside its WebAssembly files. */
const importOptional = (name: string): Promise<object> =>
  (import(name) as Promise<object>).catch((error: unknown) => {
    throw new EnvironmentError(
      `the optional package ${name} cannot be loaded`,
      `Install Paranoia with its optional dependencies. ${errorMessage(error).split('\n')[0] ?? ''}`,
    );
  });

async function loadRuntime(): Promise<Runtime> {
  const packages = [
    await importOptional('onnxruntime-web'),
    await importOptional('@huggingface/tokenizers'),
  ];
  const runtime = Object.assign({}, ...packages) as Runtime;
  // More threads would be workers, which keep the process alive.
  runtime.env.wasm.numThreads = 1;
  return runtime;
}

/**
 * Returns a function that embeds a text as the mean of its tokens' states. It takes one text at a
 * time, because a quantised model scales by the batch, so other texts would change the vector.
 */
async function loadModel({ InferenceSession, Tensor, Tokenizer }: Runtime, files: ModelFiles) {
  const json = (file: Buffer): unknown => JSON.parse(file.toString());
  const tokenizer = new Tokenizer(json(files.tokenizer), json(files.tokenizerConfig));
  const session = await InferenceSession.create(files.weights, { logSeverityLevel: 4 });

  return async (text: string): Promise<Float32Array> => {
    const { ids } = tokenizer.encode(text.slice(0, maxCharacters));
    // The end token is kept.
    if (ids.length > maxTokens) ids.splice(maxTokens - 1, ids.length - maxTokens);
    const tensor = (values: number[]) =>
      new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
    const { last_hidden_state: states } = await session.run({
      input_ids: tensor(ids),
      attention_mask: tensor(ids.map(() => 1)),
      token_type_ids: tensor(ids.map(() => 0)),
    });
    if (!states) throw new Error('it has no output named last_hidden_state');
    const sums = new Array<number>(states.data.length / ids.length).fill(0);
    states.data.forEach((value, at) => {
      sums[at % sums.length] = (sums[at % sums.length] ?? 0) + value;
    });
    return normalise(sums);
  };
}

const repository = 'Xenova/all-MiniLM-L6-v2';
const revision = '751bff37182d3f1213fa05d7196b954e230abad9';

const pinned: ModelFiles<Omit<PinnedFile, 'repository' | 'revision'>> = {
  weights: {
    path: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
  tokenizer: {
    path: 'tokenizer.json',
    bytes: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
  tokenizerConfig: {
    path: 'tokenizer_config.json',
    bytes: 366,
    sha256: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
  },
};

const fileRoles = ['weights', 'tokenizer', 'tokenizerConfig'] as const;

/** The id comes from the files' hashes, so a copy in a folder is the same encoder as the download. */
function toEncoderId(hashes: string[]): string {
  const isPinned = fileRoles.every((role, at) => pinned[role].sha256 === hashes[at]);
  const name = isPinned ? 'all-MiniLM-L6-v2:q8' : 'folder';
  return `local:${name}:${hashJson({ hashes, maxTokens, pooling: 'mean' }).slice(0, 12)}`;
}

export const pinnedId = toEncoderId(fileRoles.map((role) => pinned[role].sha256));

/** WebAssembly's memory is never collected, so each model is loaded once. */
const loadedModels = new Map<string, ReturnType<typeof loadModel>>();

async function createEncoder(
  runtime: Runtime,
  files: ModelFiles,
  name: string,
  progress: ProgressOptions,
) {
  const id = toEncoderId(fileRoles.map((role) => sha256(files[role])));
  const throwUnusable = (error: unknown): never => {
    throw new EnvironmentError(
      `${name} cannot be run: ${errorMessage(error)}`,
      `Choose other embeddings in ${configFile}. A folder should be laid out like ${repository}.`,
    );
  };
  const loading = memo(loadedModels, id, () => loadModel(runtime, files));
  const embedText = await loading.catch(throwUnusable);
  const encoder: Encoder = {
    id,
    kind: 'local',
    note: `Embeddings come from ${name}, run on this computer.`,
    async embed(texts) {
      // The model runs on this thread, and would otherwise block key presses and signals.
      await yieldToEventLoop();
      return Promise.all(texts.map(embedText)).catch(throwUnusable);
    },
  };
  return withVectorCache(encoder, 1, progress);
}

export async function openPinnedEncoder(progress: ProgressOptions): Promise<Encoder> {
  const runtime = await loadRuntime();
  const load = (role: keyof ModelFiles) =>
    loadPinnedFile({ repository, revision, ...pinned[role] }, progress);
  const files = {
    tokenizerConfig: await load('tokenizerConfig'),
    tokenizer: await load('tokenizer'),
    weights: await load('weights'),
  };
  return createEncoder(runtime, files, repository, progress);
}

export async function openFolderEncoder(folder: string, progress: ProgressOptions) {
  const read = (...names: string[]): Buffer => {
    const paths = names.map((name) => join(folder, name));
    const path = paths.find((each) => existsSync(each) && statSync(each).isFile());
    if (path) return readFileSync(path);
    throw new InputError({
      file: configFile,
      message: `embeddings.folder: ${folder} has no ${names.join(' or ')}`,
      hint: `Copy ${fileRoles.map((role) => pinned[role].path).join(', ')} there from ${repository}.`,
    });
  };
  const files = {
    weights: read(pinned.weights.path, 'onnx/model.onnx'),
    tokenizer: read(pinned.tokenizer.path),
    tokenizerConfig: read(pinned.tokenizerConfig.path),
  };
  return createEncoder(await loadRuntime(), files, `the model in ${folder}`, progress);
}
