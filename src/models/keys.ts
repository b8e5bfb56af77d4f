import { createReach, type Reach } from '../dataset/consent.js';
import { configFile, type RefuseSetting } from '../dataset/dataset.js';
import { EnvironmentError } from '../platform/errors.js';

export const huggingFace = 'https://router.huggingface.co';

/** It holds the secret that a queue's jobs are signed with, and is no model's key. */
export const queueSecretVariable = 'PARANOIA_QUEUE_SECRET';

/** Each well-known key, and the one place to which it may go. */
const homes = new Map([
  ['HF_TOKEN', huggingFace],
  ['ANTHROPIC_API_KEY', 'https://api.anthropic.com'],
  ['CEREBRAS_API_KEY', 'https://api.cerebras.ai'],
  ['CLAUDE_CODE_OAUTH_TOKEN', 'https://api.anthropic.com'],
  ['CODEX_ACCESS_TOKEN', 'https://chatgpt.com'],
  ['DEEPSEEK_API_KEY', 'https://api.deepseek.com'],
  ['FIREWORKS_API_KEY', 'https://api.fireworks.ai'],
  ['GEMINI_API_KEY', 'https://generativelanguage.googleapis.com'],
  ['GROQ_API_KEY', 'https://api.groq.com'],
  ['MISTRAL_API_KEY', 'https://api.mistral.ai'],
  ['OPENAI_API_KEY', 'https://api.openai.com'],
  ['OPENROUTER_API_KEY', 'https://openrouter.ai'],
  ['TOGETHER_API_KEY', 'https://api.together.xyz'],
  ['XAI_API_KEY', 'https://api.x.ai'],
]);

function plainUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.href === url.origin + url.pathname ? url : undefined;
}

/**
 * The endpoint's URL, if the key in `variable` may be sent there. A dataset names both, and one
 * from a stranger must not be able to post the user's secrets to itself.
 */
export function checkEndpoint(
  endpoint: string,
  variable: string | undefined,
  refuse: RefuseSetting,
) {
  const url = plainUrl(endpoint);
  if (!url) {
    const hint = 'Write it as http://localhost:8000/v1, with no password, "?" or "#".';
    throw refuse('endpoint', 'is not a plain http or https URL', hint);
  }
  if (variable === queueSecretVariable) {
    const hint = "Put the model's key in a variable such as PARANOIA_MODEL_KEY.";
    throw refuse('key_env', `is refused: ${variable} is never sent anywhere`, hint);
  }
  const home = homes.get(variable ?? '');
  if (!variable || /^PARANOIA_\w+$/.test(variable) || home === url.origin) {
    return url.href.replace(/\/+$/, '');
  }
  if (home) {
    const hint = 'If you trust that server, put its key in a variable such as PARANOIA_MODEL_KEY.';
    throw refuse(
      'key_env',
      `is refused: ${variable} is sent only to ${home}, and not to ${url.origin}`,
      hint,
    );
  }
  // The text is not repeated: it may be the key itself.
  const hint = `Give a name, never the key: one that starts with PARANOIA_, or ${[...homes.keys()].join(', ')}.`;
  throw refuse('key_env', "does not name a model key's variable", hint);
}

const isLoopback = ({ hostname }: URL): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/**
 * What the entry `setting` of paranoia.yaml reaches by its endpoint. Two cases need no consent: a
 * provider's own host with its own key, and a server on this machine that is given no key.
 */
export function listEndpointReaches(
  root: string,
  setting: string,
  { url, key_env }: { url: string; key_env?: string },
): Reach[] {
  const target = new URL(url);
  if (key_env ? homes.get(key_env) === target.origin : isLoopback(target)) return [];
  const key = key_env ? `, and the key in ${key_env},` : '';
  const what = `${setting} sends its requests${key} to ${url}`;
  return [createReach({ url, key_env }, { root, file: configFile, what })];
}

export function readKey(variable: string): string {
  const key = process.env[variable]?.trim();
  if (!key) {
    throw new EnvironmentError(`${variable} is not set`, "Export it with the model's key.");
  }
  // fetch would refuse such a header, and quote it in its error.
  if (/[^!-~]/.test(key)) {
    const message = `${variable} holds a space or another character that no key has`;
    throw new EnvironmentError(message, 'Export it again, with the key alone.');
  }
  return key;
}

/** Servers echo requests. Local ones take a placeholder such as "x", which is no secret. */
export const withoutKey = (text: string, key: string | undefined): string =>
  key && key.length >= 8 ? text.replaceAll(key, '[key]') : text;
