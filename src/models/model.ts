import { join } from 'node:path';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { didYouMean, InputError } from '../dataset/errors.js';
import { configSchema } from '../dataset/schemas/config.js';
import { modelDefaults, type ModelSpec } from '../dataset/schemas/model.js';
import { indent, readText } from '../dataset/text.js';
import { parseYaml } from '../dataset/yaml.js';
import { huggingFace, keyRefusal } from './keys.js';

/** An entry of `models`, with its defaults, whose key may go to its URL. */
export type Model = ModelSpec & typeof modelDefaults & { name: string; url: string };

const example = `models:
  drafter:
    model: MODEL_ID
    endpoint: http://localhost:8000/v1  # or, for Hugging Face, provider: auto
    key_env: PARANOIA_MODEL_KEY         # the variable's name; leave out if no key is needed`;

export const modelNames = ({ config }: Dataset): string[] => Object.keys(config.models ?? {});

function refuse({ root }: Dataset, path: string[], problem: { message: string; hint: string }) {
  const text = readText(join(root, configFile), configFile, 'Restore it.');
  const { locate } = parseYaml(configFile, text, configSchema);
  return new InputError(locate({ path: ['models', ...path], ...problem }));
}

function plainUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.href === url.origin + url.pathname ? url : undefined;
}

/** The model of that name in paranoia.yaml, or else the first one there. */
export function chooseModel(dataset: Dataset, wanted?: string): Model {
  const entries = Object.entries(dataset.config.models ?? {});
  if (!entries.length) {
    const hint = `Add one:\n\n${indent(example)}`;
    throw new InputError({ file: configFile, message: 'no model is configured', hint });
  }
  const found = entries.find(([name]) => wanted === undefined || name === wanted);
  if (!found) {
    const names = modelNames(dataset);
    const hint = didYouMean(wanted ?? '', names, `${configFile} has ${names.join(', ')}.`);
    throw new InputError({ message: `unknown model "${wanted ?? ''}"`, hint });
  }

  const [name, spec] = found;
  if (!spec.endpoint === !spec.provider) {
    throw refuse(dataset, [name], {
      message: `models.${name} needs an endpoint or a provider, and not both`,
      hint: 'Use `endpoint: URL` for an OpenAI-compatible server, or `provider: auto` for Hugging Face.',
    });
  }
  const url = plainUrl(spec.endpoint ?? huggingFace);
  if (!url) {
    throw refuse(dataset, [name, 'endpoint'], {
      message: `models.${name}.endpoint is not a plain http or https URL`,
      hint: 'Write it as http://localhost:8000/v1, with no password, "?" or "#".',
    });
  }
  const key_env = spec.key_env ?? (spec.provider && 'HF_TOKEN');
  const refusal = key_env && keyRefusal(key_env, url);
  if (refusal) throw refuse(dataset, [name, 'key_env'], refusal);
  return { ...modelDefaults, ...spec, name, key_env, url: url.href.replace(/\/+$/, '') };
}
