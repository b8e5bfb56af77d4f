// Decides which server may get which key. A dataset names both, and a stranger's dataset must not be
// able to send the user's secrets to a server of its own.
import { createReach, type Reach } from '../dataset/consent.js';
import { configFile, type RefuseSetting } from '../dataset/dataset.js';
import { EnvironmentError } from '../platform/errors.js';

export const huggingFace = 'https://router.huggingface.co';

/** This variable holds the secret that signs a queue's jobs. It is never sent to a model. */
export const queueSecretVariable = 'PARANOIA_QUEUE_SECRET';

/** Maps the variable of each well-known key to the only server that may get it. */
const keyOwners = new Map([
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

function parsePlainUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.href === url.origin + url.pathname ? url : undefined;
}

/** Returns the endpoint's URL, or throws if the key in `variable` may not be sent there. */
export function checkEndpoint(
  endpoint: string,
  variable: string | undefined,
  refuse: RefuseSetting,
) {
  const url = parsePlainUrl(endpoint);
  if (!url) {
    const hint = 'Write it as http://localhost:8000/v1, with no password, "?" or "#".';
    throw refuse('endpoint', 'is not a plain http or https URL', hint);
  }
  if (variable === queueSecretVariable) {
    const hint = "Put the model's key in a variable such as PARANOIA_MODEL_KEY.";
    throw refuse('key_env', `is refused: ${variable} is never sent anywhere`, hint);
  }
  const owner = keyOwners.get(variable ?? '');
  if (!variable || /^PARANOIA_\w+$/.test(variable) || owner === url.origin) {
    return url.href.replace(/\/+$/, '');
  }
  if (owner) {
    const hint = 'If you trust that server, put its key in a variable such as PARANOIA_MODEL_KEY.';
    const message = `is refused: ${variable} is sent only to ${owner}, and not to ${url.origin}`;
    throw refuse('key_env', message, hint);
  }
  // The text is not repeated: it may be the key itself.
  const hint = `Give a name, never the key: one that starts with PARANOIA_, or ${[...keyOwners.keys()].join(', ')}.`;
  throw refuse('key_env', "does not name a model key's variable", hint);
}

const isLoopback = ({ hostname }: URL): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/**
 * Lists what an endpoint in paranoia.yaml needs consent for. Two cases need none: a
 * provider's own host with its own key, and a server on this machine that is given no key.
 */
export function listEndpointReaches(
  root: string,
  setting: string,
  { url, key_env }: { url: string; key_env?: string },
): Reach[] {
  const target = new URL(url);
  if (key_env ? keyOwners.get(key_env) === target.origin : isLoopback(target)) return [];
  const key = key_env ? `, and the key in ${key_env},` : '';
  const what = `${setting} sends its requests${key} to ${url}`;
  return [createReach({ url, key_env }, { root, file: configFile, what })];
}

export function readKey(variable: string, entry?: string): string {
  const key = process.env[variable]?.trim();
  if (!key) {
    const other = entry ? `, or name another variable in ${entry}.key_env` : '';
    throw new EnvironmentError(`${variable} is not set`, `Export it with the model's key${other}.`);
  }
  // fetch would refuse such a header, and quote it in its error.
  if (/[^!-~]/.test(key)) {
    const message = `${variable} holds a space or another character that no key has`;
    throw new EnvironmentError(message, 'Export it again, with the key alone.');
  }
  return key;
}

/** Hides a key that a server has echoed. A short placeholder such as "x" is no secret, and stays. */
export const withoutKey = (text: string, key: string | undefined): string =>
  key && key.length >= 8 ? text.replaceAll(key, '[key]') : text;
