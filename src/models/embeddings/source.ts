import { join, resolve } from 'node:path';
import { configFile, type Dataset } from '../../dataset/dataset.js';
import { configSchema } from '../../dataset/schemas/config.js';
import type { EmbeddingSource } from '../../dataset/schemas/embeddings.js';
import { modelDefaults } from '../../dataset/schemas/model.js';
import type { Refuse } from '../../dataset/settings.js';
import { parseYaml } from '../../dataset/yaml.js';
import { InputError } from '../../platform/errors.js';
import { readText } from '../../platform/text-file.js';
import { checkedEndpoint, endpointReaches, huggingFace } from '../keys.js';
import type { Model } from '../model.js';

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
  ({ root }: Dataset): Refuse =>
  (field, message, hint) => {
    const text = readText(join(root, configFile), configFile, 'Restore it.');
    const { locate } = parseYaml(configFile, text, configSchema);
    const path = ['embeddings', ...(field ? [field] : [])];
    return new InputError(locate({ path, message: `${path.join('.')} ${message}`, hint }));
  };

/** The folder or the endpoint that the fields of `embeddings` name. */
export function readSource(dataset: Dataset, spec: EmbeddingSource): { folder: string } | Endpoint {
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
  const base = checkedEndpoint(endpoint ?? huggingFace, key_env, refuse);
  const url = provider
    ? `${base}/${provider}/models/${model}/pipeline/feature-extraction`
    : embeddingsUrl(base);
  const reaches = endpointReaches(dataset.root, 'embeddings', { url: base, key_env });
  return {
    model: { ...modelDefaults, ...spec, name: 'embeddings', model, key_env, url, reaches },
    recipe: recipeOf(model, spec),
  };
}
