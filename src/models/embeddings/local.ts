import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { configFile } from '../../dataset/dataset.js';
import { EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { pinnedFile, type PinnedFile } from './download.js';
import type { Encoder } from './encoder.js';
import { loadModel, loadRuntime, maxTokens, type ModelFiles, type Runtime } from './onnx.js';
import { cached } from './vector-cache.js';

const repository = 'Xenova/all-MiniLM-L6-v2';
const revision = '751bff37182d3f1213fa05d7196b954e230abad9';

const pin = (path: string, bytes: number, sha256: string): PinnedFile => ({
  repository,
  revision,
  path,
  bytes,
  sha256,
});

const pinned: ModelFiles<PinnedFile> = {
  weights: pin(
    'onnx/model_quantized.onnx',
    22_972_370,
    'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  ),
  tokenizer: pin(
    'tokenizer.json',
    711_661,
    'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  ),
  tokenizerConfig: pin(
    'tokenizer_config.json',
    366,
    '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
  ),
};

const parts = ['weights', 'tokenizer', 'tokenizerConfig'] as const;

/** By content, so that a copy in a folder is the same encoder as the download. */
function idOf(hashes: string[]): string {
  const isPinned = parts.every((part, at) => pinned[part].sha256 === hashes[at]);
  const name = isPinned ? 'all-MiniLM-L6-v2:q8' : 'folder';
  return `local:${name}:${hashJson({ hashes, maxTokens, pooling: 'mean' }).slice(0, 12)}`;
}

export const pinnedId = idOf(parts.map((part) => pinned[part].sha256));

/** WebAssembly's memory is never collected, so each model is loaded once. */
const loaded = new Map<string, ReturnType<typeof loadModel>>();

async function encoderOf(
  runtime: Runtime,
  files: ModelFiles,
  name: string,
  progress: ProgressOptions,
) {
  const id = idOf(parts.map((part) => sha256(files[part])));
  const unusable = (error: unknown): never => {
    throw new EnvironmentError(
      `${name} cannot be run: ${errorMessage(error)}`,
      `Choose other embeddings in ${configFile}. A folder should be laid out like ${repository}.`,
    );
  };
  const loading = loaded.get(id) ?? loadModel(runtime, files);
  loaded.set(id, loading);
  const vectorOf = await loading.catch(unusable);
  const encoder: Encoder = {
    id,
    kind: 'local',
    note: `Embeddings come from ${name}, run on this computer.`,
    async embed(texts) {
      // The model runs on this thread, and would keep out keys and signals.
      await breathe();
      return Promise.all(texts.map(vectorOf)).catch(unusable);
    },
  };
  return cached(encoder, 1, progress);
}

export async function pinnedEncoder(progress: ProgressOptions): Promise<Encoder> {
  const runtime = await loadRuntime();
  const files = {
    tokenizerConfig: await pinnedFile(pinned.tokenizerConfig, progress),
    tokenizer: await pinnedFile(pinned.tokenizer, progress),
    weights: await pinnedFile(pinned.weights, progress),
  };
  return encoderOf(runtime, files, repository, progress);
}

export async function folderEncoder(folder: string, progress: ProgressOptions): Promise<Encoder> {
  const read = (...names: string[]): Buffer => {
    const paths = names.map((name) => join(folder, name));
    const path = paths.find((one) => existsSync(one) && statSync(one).isFile());
    if (path) return readFileSync(path);
    throw new InputError({
      file: configFile,
      message: `embeddings.folder: ${folder} has no ${names.join(' or ')}`,
      hint: `Copy ${parts.map((part) => pinned[part].path).join(', ')} there from ${repository}.`,
    });
  };
  const files = {
    weights: read(pinned.weights.path, 'onnx/model.onnx'),
    tokenizer: read(pinned.tokenizer.path),
    tokenizerConfig: read(pinned.tokenizerConfig.path),
  };
  return encoderOf(await loadRuntime(), files, `the model in ${folder}`, progress);
}
