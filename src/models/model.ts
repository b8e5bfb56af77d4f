import type { Reach } from '../dataset/consent.js';
import {
  configFile,
  readConfigEntry,
  type Dataset,
  type RefuseSetting,
} from '../dataset/dataset.js';
import { modelDefaults, modelSchema, type ModelSpec } from '../dataset/schemas/model.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { indent } from '../platform/text.js';
import { checkEndpoint, huggingFace, listEndpointReaches } from './keys.js';

/** An entry of `models` with its defaults. No request may go to `url` until `reaches` have consent. */
export type Model = ModelSpec &
  typeof modelDefaults & {
    name: string;
    /** Its place in paranoia.yaml, such as `models.drafter`, for hints. */
    setting: string;
    url: string;
    reaches: Reach[];
  };

const example = `models:
  drafter:
    model: MODEL_ID
    endpoint: http://localhost:8000/v1  # or, for Hugging Face, provider: auto
    key_env: PARANOIA_MODEL_KEY         # the variable's name; leave out if no key is needed`;

/** Adds a version to a base URL that does not end in one, such as /v4 or /v1beta/openai. */
export const addVersion = (url: string, version = 'v1'): string =>
  /[^/]\/v\d\w*(\/openai)?$/.test(url) ? url : `${url}/${version}`;

export const modelNames = ({ config }: Dataset): string[] => Object.keys(config.models ?? {});

/** Checks the server and the key of the entry at `setting`, and fills in the entry's defaults. */
export function resolveModel(
  { root }: Dataset,
  setting: string,
  spec: ModelSpec & { name: string },
  refuse: RefuseSetting,
): Model {
  const key_env = spec.key_env ?? (spec.provider && 'HF_TOKEN');
  const url = checkEndpoint(spec.endpoint ?? huggingFace, key_env, refuse);
  const reaches = listEndpointReaches(root, setting, { url, key_env });
  return { ...modelDefaults, ...spec, setting, key_env, url, reaches };
}

/** Returns the model of that name in paranoia.yaml, or else the first one there. */
export function chooseModel(dataset: Dataset, wanted?: string): Model {
  const names = modelNames(dataset);
  if (names[0] === undefined) {
    const hint = `Add one:\n\n${indent(example)}`;
    throw new InputError({ file: configFile, message: 'no model is configured', hint });
  }
  const name = wanted ?? names[0];
  if (!names.includes(name)) {
    const hint = didYouMean(name, names, `${configFile} has ${names.join(', ')}.`);
    throw new InputError({ message: `unknown model "${name}"`, hint });
  }
  const { spec, refuse } = readConfigEntry(dataset, ['models', name], modelSchema);
  if (!spec.endpoint === !spec.provider) {
    const hint =
      'Use `endpoint: URL` for an OpenAI-compatible server, or `provider: auto` for Hugging Face.';
    throw refuse(undefined, 'needs an endpoint or a provider, and not both', hint);
  }
  if (spec.provider && spec.protocol) {
    throw refuse('protocol', 'does not go with a provider', 'Remove it, or give an endpoint.');
  }
  return resolveModel(dataset, `models.${name}`, { ...spec, name }, refuse);
}
