// Downloads a file of a model from Hugging Face's hub into the cache, and checks it against its hash.
import { existsSync, readFileSync } from 'node:fs';
import { writeAtomic } from '../../platform/atomic.js';
import { cachePath } from '../../platform/cache.js';
import { EnvironmentError } from '../../platform/errors.js';
import { sha256 } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { describeFetchError, readBody } from '../http.js';

export interface PinnedFile {
  repository: string;
  revision: string;
  path: string;
  bytes: number;
  sha256: string;
}

const bytesPerReport = 5e6;
const toMegabytes = (bytes: number) => Math.round(bytes / 1e6);

/** The timeout applies to silence and not to the whole download, so a slow connection can finish. */
async function download(url: URL, file: PinnedFile, { signal, onStep }: ProgressOptions) {
  const seconds = Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT) || 30;
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(new Error(`silent for ${seconds} s`)), seconds * 1000);
  try {
    const response = await fetch(url, {
      signal: signal ? AbortSignal.any([signal, stall.signal]) : stall.signal,
    });
    if (!response.ok) throw new Error(`status ${response.status}`);
    let reported = 0;
    const data = await readBody(response.body, file.bytes, (bytes) => {
      timer.refresh();
      if (bytes - reported < bytesPerReport) return;
      reported = bytes;
      onStep?.(`Downloaded ${toMegabytes(bytes)} of ${toMegabytes(file.bytes)} MB`);
    });
    if (!data || sha256(data) !== file.sha256) throw new Error('the content is not the pinned one');
    return data;
  } finally {
    clearTimeout(timer);
    // An unread body would keep the process alive.
    stall.abort();
  }
}

function toHubUrl({ repository, revision, path }: PinnedFile): URL {
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const address = `${hub}/${repository}/resolve/${revision}/${path}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // fetch would refuse a password, and quote it in its error.
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new EnvironmentError(
    'HF_ENDPOINT is not a plain http or https URL',
    'Correct or unset it.',
  );
}

/** Returns the file from the cache if it is intact there, and otherwise downloads it. */
export async function loadPinnedFile(file: PinnedFile, progress: ProgressOptions): Promise<Buffer> {
  const path = cachePath('encoders', file.repository, file.revision, file.path);
  const stored = existsSync(path) ? readFileSync(path) : undefined;
  if (stored && sha256(stored) === file.sha256) return stored;

  const url = toHubUrl(file);
  const what = `${file.path} of ${file.repository}`;
  progress.onStep?.(`Downloading ${what} from ${url.origin}`);
  const data = await download(url, file, progress).catch((error: unknown) => {
    progress.signal?.throwIfAborted();
    throw new EnvironmentError(
      `cannot download ${what} from ${url.origin}: ${describeFetchError(error)}`,
      'Try again, name a mirror in HF_ENDPOINT, or name a copy of the model in embeddings.folder.',
    );
  });
  writeAtomic(path, data);
  return data;
}
