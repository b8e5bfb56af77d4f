import { requireConsent, type Reach } from '../../dataset/consent.js';
import type { RefuseSetting } from '../../dataset/dataset.js';
import { agentDefaults, type AgentSpec, type ApiId } from '../../dataset/schemas/agent.js';
import { describeFetchError, quoteServerText } from '../../models/http.js';
import { checkEndpoint, listEndpointReaches, readKey } from '../../models/keys.js';
import { EnvironmentError } from '../../platform/errors.js';
import { asString, parseFields } from '../../platform/json-lines.js';
import { apis } from './apis.js';

/** The one place to which an agent's model traffic goes. */
export interface Provider extends Readonly<typeof agentDefaults> {
  api: ApiId;
  auth: 'key' | 'subscription';
  endpoint: string;
  key_env?: string;
  /** What needs the user's consent before a request is sent. */
  reaches: Reach[];
}

/** With its secret, which lives in this process alone. */
export interface Access extends Provider {
  key?: string;
  headers: Record<string, string>;
}

export function providerOf(
  api: ApiId,
  spec: AgentSpec,
  refuse: RefuseSetting,
  { root, name }: { root: string; name: string },
): Provider {
  const { auth = 'key', retries = agentDefaults.retries } = spec;
  const { timeout_seconds = agentDefaults.timeout_seconds } = spec;
  const usual = apis[api].usual[auth];
  const given = spec.endpoint ?? usual.endpoint;
  const isUsual = URL.canParse(given) && new URL(given).origin === new URL(usual.endpoint).origin;
  const key_env = spec.key_env ?? (isUsual ? usual.key_env : undefined);
  const url = checkEndpoint(given, key_env, refuse);
  // Anthropic's clients take their base URL without the version, so that is how people know it.
  const endpoint = api === 'anthropic' ? url.replace(/(\/v1)?$/, '/v1') : url;
  const reaches = listEndpointReaches(root, `"${name}"`, { url, key_env });
  return { api, auth, endpoint, key_env, reaches, timeout_seconds, retries };
}

/** A Codex access token is sent with the id of its workspace, which only its issuer can tell. */
async function workspaceOf(provider: Provider, key: string, signal?: AbortSignal) {
  const isUsual = provider.endpoint === apis.openai.usual.subscription.endpoint;
  const issuer = isUsual ? 'https://auth.openai.com/api/accounts/v1' : provider.endpoint;
  const deadline = AbortSignal.timeout(30_000);
  const { status, body } = await fetch(`${issuer}/user-auth-credential/whoami`, {
    headers: { authorization: `Bearer ${key}` },
    redirect: 'manual',
    signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
  })
    .then(async (response) => ({ status: response.status, body: await response.text() }))
    .catch((error: unknown) => {
      signal?.throwIfAborted();
      const why = deadline.aborted
        ? 'nothing for 30 s'
        : quoteServerText(describeFetchError(error), key);
      throw new EnvironmentError(`${issuer} cannot be reached: ${why}`, 'Check the network.');
    });
  const id = asString(parseFields(body)?.chatgpt_account_id);
  if (id) return id;
  throw new EnvironmentError(
    `${issuer} did not accept the token in ${provider.key_env ?? ''} (${status})`,
    'It must be a Codex access token of a ChatGPT Business or Enterprise workspace.',
  );
}

export async function openAccess(provider: Provider, signal?: AbortSignal): Promise<Access> {
  const { api, auth, endpoint, key_env } = provider;
  requireConsent(provider.reaches);
  if (!key_env) return { ...provider, headers: {} };
  const key = readKey(key_env);
  const headers: Record<string, string> = {};
  const isApiKey = api === 'anthropic' && auth === 'key';
  if (isApiKey) headers['x-api-key'] = key;
  // Other servers of Anthropic's API take the key in one header or in the other.
  if (!isApiKey || endpoint !== apis.anthropic.usual.key.endpoint) {
    headers.authorization = `Bearer ${key}`;
  }
  if (api === 'openai' && auth === 'subscription') {
    headers['chatgpt-account-id'] = await workspaceOf(provider, key, signal);
  }
  return { ...provider, key, headers };
}
