import { configFile, type Dataset } from '../../dataset/dataset.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import type { ProgressOptions } from '../../platform/progress.js';
import type { Encoder } from './encoder.js';
import { endpointEncoder, readEmbeddingSource } from './endpoint.js';
import { lexicalEncoder, lexicalId } from './lexical.js';
import { folderEncoder, pinnedEncoder, pinnedId } from './local.js';
import { embedAgain, isSameVector, unpackVector } from './vectors.js';

async function configured(dataset: Dataset, progress: ProgressOptions): Promise<Encoder> {
  const { embeddings } = dataset.config;
  if (embeddings === 'lexical') return lexicalEncoder(`${configFile} asks for that`);
  if (typeof embeddings === 'object') {
    const source = readEmbeddingSource(dataset, embeddings);
    return 'folder' in source
      ? folderEncoder(source.folder, progress)
      : endpointEncoder(source, progress);
  }
  return pinnedEncoder(progress).catch((error: unknown) => {
    if (embeddings === 'local' || !(error instanceof EnvironmentError)) throw error;
    return lexicalEncoder(`the local model cannot be had (${error.message.split('\n')[0] ?? ''})`);
  });
}

/** The two built-in encoders need no settings, so they are found whatever the settings are now. */
async function matching(
  dataset: Dataset,
  like: string,
  progress: ProgressOptions,
): Promise<Encoder> {
  if (like === lexicalId) return lexicalEncoder('the stored vectors were made that way');
  const { embeddings } = dataset.config;
  const made = `the stored vectors were made with ${like}`;
  try {
    const mayMatch = typeof embeddings === 'object' && (like !== pinnedId || embeddings.folder);
    const named = mayMatch ? await configured(dataset, progress) : undefined;
    if (named?.id === like) return named;
    if (like === pinnedId) return await pinnedEncoder(progress);
    throw new InputError({
      file: configFile,
      message: `${made}, and embeddings ${named ? `now gives ${named.id}` : 'does not name it'}`,
      hint: `Restore those settings, or keep these: ${embedAgain}`,
    });
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    throw new EnvironmentError(`${made}: ${error.message}`, `Or change encoder: ${embedAgain}`);
  }
}

/** The dataset's encoder. With `like`, the id of stored vectors, it is that very one or an error. */
export async function openEncoder(
  dataset: Dataset,
  options: ProgressOptions & { like?: string },
): Promise<Encoder> {
  const { like, ...progress } = options;
  progress.signal?.throwIfAborted();
  return like === undefined ? configured(dataset, progress) : matching(dataset, like, progress);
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
    hint: `Restore that model, or keep this one: ${embedAgain}`,
  });
}
