// Works out from an agent's settings where its model requests go, and reads the key for them.

import { requireConsent, type Reach } from '../../dataset/consent.js';
import type { RefuseSetting } from '../../dataset/dataset.js';
import { agentDefaults, apiIds, type AgentSpec, type ApiId } from '../../dataset/schemas/agent.js';
import { describeFetchError, quoteServerText } from '../../models/http.js';
import { checkEndpoint, listEndpointReaches, readKey } from '../../models/keys.js';
import { EnvironmentError } from '../../platform/errors.js';
import { asString, parseFields } from '../../platform/json-lines.js';
import { modelApis } from './apis/built-in.js';

/** The only server that an agent's model requests go to. */
export interface Provider extends Readonly<typeof agentDefaults> {
  api: ApiId;
  auth: 'key' | 'subscription';
  endpoint: string;
  key_env?: string;
  /** What the user must consent to before a request is sent. */
  reaches: Reach[];
}

/** A provider with its key. The key stays in this process, and never enters a sandbox. */
export interface ProviderAccess extends Provider {
  key?: string;
  /** The headers that authenticate a request. */
  headers: Record<string, string>;
}

/** The names that the makers give their own models, by the API that each maker serves. */
const makerModels: Record<string, RegExp> = {
  anthropic: /^claude-/,
  openai: /^(gpt-|o\d)/,
  gemini: /^gemini-/,
};

export const findMakerApi = (model: string): ApiId | undefined =>
  apiIds.find((api) => makerModels[api]?.test(model));

/** The vendor's usual variable is the default only for the vendor's own server. */
export function resolveProvider(
  api: ApiId,
  spec: AgentSpec,
  refuse: RefuseSetting,
  { root, name }: { root: string; name: string },
): Provider {
  const { auth = 'key', retries = agentDefaults.retries } = spec;
  const { timeout_seconds = agentDefaults.timeout_seconds } = spec;
  const vendor = modelApis[api].vendor[auth];
  if (!vendor) throw refuse('auth', `the ${api} API takes only a key`, 'Remove `auth`.');
  const address = spec.endpoint ?? vendor.endpoint;
  const isVendor =
    URL.canParse(address) && new URL(address).origin === new URL(vendor.endpoint).origin;
  const key_env = spec.key_env ?? (isVendor ? vendor.key_env : undefined);
  const url = checkEndpoint(address, key_env, refuse);
  const endpoint = modelApis[api].completeEndpoint?.(url) ?? url;
  const reaches = listEndpointReaches(root, `"${name}"`, { url, key_env });
  return { api, auth, endpoint, key_env, reaches, timeout_seconds, retries };
}

export const isVendorEndpoint = ({ api, auth, endpoint }: Provider): boolean =>
  endpoint === modelApis[api].vendor[auth]?.endpoint;

/** Checks that the user has consented to the provider, and reads its key. */
export async function openAccess(
  provider: Provider,
  signal?: AbortSignal,
): Promise<ProviderAccess> {
  const { api, auth, key_env } = provider;
  requireConsent(provider.reaches);
  if (!key_env) return { ...provider, headers: {} };
  const key = readKey(key_env);
  const isVendor = isVendorEndpoint(provider);
  const isSubscription = auth === 'subscription';
  const headers = modelApis[api].getKeyHeaders(key, { isVendor, isSubscription });
  if (api === 'openai' && isSubscription) {
    headers['chatgpt-account-id'] = await fetchWorkspaceId(provider, key, signal);
  }
  return { ...provider, key, headers };
}

/** A Codex access token must be sent with the id of its workspace, which only its issuer knows. */
async function fetchWorkspaceId(provider: Provider, key: string, signal?: AbortSignal) {
  const isVendor = isVendorEndpoint(provider);
  const issuer = isVendor ? 'https://auth.openai.com/api/accounts/v1' : provider.endpoint;
  const deadline = AbortSignal.timeout(30_000);
  const { status, body } = await fetch(`${issuer}/user-auth-credential/whoami`, {
    headers: { authorization: `Bearer ${key}` },
    redirect: 'manual',
    signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
  })
    .then(async (response) => ({ status: response.status, body: await response.text() }))
    .catch((error: unknown) => {
      signal?.throwIfAborted();
      const reason = deadline.aborted
        ? 'nothing for 30 s'
        : quoteServerText(describeFetchError(error), key);
      throw new EnvironmentError(`${issuer} cannot be reached: ${reason}`, 'Check the network.');
    });
  const id = asString(parseFields(body)?.chatgpt_account_id);
  if (id) return id;
  throw new EnvironmentError(
    `${issuer} did not accept the token in ${provider.key_env ?? ''} (${status})`,
    'It must be a Codex access token of a ChatGPT Business or Enterprise workspace.',
  );
}
