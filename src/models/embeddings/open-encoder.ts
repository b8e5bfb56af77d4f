// Chooses the encoder that a dataset's settings name, or the one that made some stored vectors.
import { configFile, type Dataset } from '../../dataset/dataset.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import type { ProgressOptions } from '../../platform/progress.js';
import type { Encoder } from './encoder.js';
import { createEndpointEncoder, readEmbeddingSource } from './endpoint.js';
import { createLexicalEncoder, lexicalId } from './lexical.js';
import { openFolderEncoder, openPinnedEncoder, pinnedId } from './local.js';
import { embedAgainHint, isSameVector, unpackVector } from './vectors.js';

async function openConfiguredEncoder(dataset: Dataset, progress: ProgressOptions) {
  const { embeddings } = dataset.config;
  if (embeddings === 'lexical') return createLexicalEncoder(`${configFile} asks for that`);
  if (typeof embeddings === 'object') {
    const source = readEmbeddingSource(dataset, embeddings);
    return 'folder' in source
      ? openFolderEncoder(source.folder, progress)
      : createEndpointEncoder(source, progress);
  }
  return openPinnedEncoder(progress).catch((error: unknown) => {
    if (embeddings === 'local' || !(error instanceof EnvironmentError)) throw error;
    return createLexicalEncoder(
      `the local model cannot be had (${error.message.split('\n')[0] ?? ''})`,
    );
  });
}

/** The two built-in encoders need no settings, so they are found whatever the settings are now. */
async function openEncoderById(dataset: Dataset, like: string, progress: ProgressOptions) {
  if (like === lexicalId) return createLexicalEncoder('the stored vectors were made that way');
  const { embeddings } = dataset.config;
  const made = `the stored vectors were made with ${like}`;
  try {
    const mayMatch = typeof embeddings === 'object' && (like !== pinnedId || embeddings.folder);
    const configured = mayMatch ? await openConfiguredEncoder(dataset, progress) : undefined;
    if (configured?.id === like) return configured;
    if (like === pinnedId) return await openPinnedEncoder(progress);
    throw new InputError({
      file: configFile,
      message: `${made}, and embeddings ${configured ? `now gives ${configured.id}` : 'does not name it'}`,
      hint: `Restore those settings, or keep these: ${embedAgainHint}`,
    });
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    throw new EnvironmentError(`${made}: ${error.message}`, `Or change encoder: ${embedAgainHint}`);
  }
}

/** Opens the encoder that turns a dataset's texts into vectors, or the one whose id is `like`. */
export async function openEncoder(
  dataset: Dataset,
  options: ProgressOptions & { like?: string },
): Promise<Encoder> {
  const { like, ...progress } = options;
  progress.signal?.throwIfAborted();
  return like === undefined
    ? openConfiguredEncoder(dataset, progress)
    : openEncoderById(dataset, like, progress);
}

/** An id says nothing of a server's weights, so one stored text is embedded again and compared. */
export async function requireSameWeights(
  encoder: Encoder,
  stored: { text: string; vector: string },
): Promise<void> {
  if (encoder.kind !== 'endpoint') return;
  const [now] = await encoder.embed([stored.text], 'document');
  if (now && isSameVector(now, unpackVector(stored.vector))) return;
  throw new InputError({
    file: configFile,
    message: 'the server in embeddings has other weights than those that made the stored vectors',
    hint: `Restore that model, or keep this one: ${embedAgainHint}`,
  });
}
