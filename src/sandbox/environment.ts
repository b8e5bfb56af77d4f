import type { Repo } from '../dataset/repo.js';

export const systemPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Where an isolating sandbox keeps things, the same for every pair and variant. */
export const sandboxPaths = { workspace: '/workspace', home: '/home/agent', staging: '/staging' };

/** Where an isolating sandbox has its provisions. No well-known service uses the port. */
export const mountPoints = { program: '/opt/agent/current', port: 28417 };

export const readOnlyFilesPath = '/case';

export const agentUid = 1000;

/** A sandbox's environment, over its image's if it has one. Nothing of the user's is in it. */
export function buildEnvironment(
  spec: Pick<Repo['spec'], 'env'>,
  known: { WORKSPACE: string; HOME: string; PATH: string },
): Record<string, string> {
  const expand = (value: string) =>
    value.replace(
      /\$(?:(WORKSPACE|HOME|PATH)\b|\{(WORKSPACE|HOME|PATH)\})/g,
      (_, bare?: string, braced?: string) => known[(bare ?? braced) as keyof typeof known],
    );
  return {
    PATH: known.PATH,
    HOME: known.HOME,
    USER: 'agent',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    TERM: 'dumb',
    ...Object.fromEntries(Object.entries(spec.env ?? {}).map(([k, value]) => [k, expand(value)])),
  };
}

const indexSettings =
  /^(https?_proxy|no_proxy|pip_(extra_)?index_url|pip_trusted_host|uv_(default_index|index_url)|npm_config_registry|goproxy|gosumdb|goprivate)$/i;

const certificateSettings = /^(SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|PIP_CERT|REQUESTS_CA_BUNDLE)$/;

const fromEnvironment = (names: RegExp): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value && names.test(name) ? [[name, value]] : [],
    ),
  );

/** The user's proxy and package-index settings, which only builds and `setup` get. */
export const readNetworkSettings = (): Record<string, string> => fromEnvironment(indexSettings);

/** The certificate files that go with them, which mean something only on this machine. */
export const readCertificateSettings = (): Record<string, string> =>
  fromEnvironment(certificateSettings);
