import { EnvironmentError } from '../dataset/errors.js';

export const huggingFace = 'https://router.huggingface.co';

/** Each well-known key, and the one place to which it may go. */
const homes = new Map([
  ['HF_TOKEN', huggingFace],
  ['ANTHROPIC_API_KEY', 'https://api.anthropic.com'],
  ['CEREBRAS_API_KEY', 'https://api.cerebras.ai'],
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

/**
 * Why `variable` may not be sent to `url`, if so. A dataset names both, and one from a stranger
 * must not be able to post the user's secrets to itself.
 */
export function keyRefusal(variable: string, url: URL) {
  if (/^PARANOIA_\w+$/.test(variable)) return undefined;
  const home = homes.get(variable);
  if (home === url.origin) return undefined;
  if (home) {
    return {
      message: `${variable} is sent only to ${home}, and not to ${url.origin}`,
      hint: 'If you trust that server, put its key in a variable such as PARANOIA_MODEL_KEY.',
    };
  }
  // The text is not repeated: it may be the key itself.
  return {
    message: "key_env does not name a model key's variable",
    hint: `Give a name, never the key: one that starts with PARANOIA_, or ${[...homes.keys()].join(', ')}.`,
  };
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
