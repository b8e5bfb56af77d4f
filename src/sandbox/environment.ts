// The paths and the environment variables that programs see inside a sandbox.
import type { Repo } from '../dataset/repo.js';

export const systemPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** The folders of an isolating sandbox. They are the same for every pair and variant. */
export const sandboxPaths = { workspace: '/workspace', home: '/home/agent', staging: '/staging' };

/** Where an isolating sandbox has the agent's program, and the port that leads to the gateway. */
export const mountPoints = { program: '/opt/agent/current', port: 28417 };

/** Where an isolating sandbox shows `Mounts.readOnlyFiles`, such as what a judge reads. */
export const readOnlyFilesPath = '/case';

export const agentUid = 1000;

/**
 * Returns the variables that a sandbox sets, in addition to its image's. None comes from the user's
 * environment. The values in repo.yaml may use $WORKSPACE, $HOME and $PATH.
 */
export function buildEnvironment(
  spec: Pick<Repo['spec'], 'env'>,
  paths: { WORKSPACE: string; HOME: string; PATH: string },
): Record<string, string> {
  const expand = (value: string) =>
    value.replace(
      /\$(?:(WORKSPACE|HOME|PATH)\b|\{(WORKSPACE|HOME|PATH)\})/g,
      (_, bare?: string, braced?: string) => paths[(bare ?? braced) as keyof typeof paths],
    );
  const ownVariables = Object.entries(spec.env ?? {});
  return {
    PATH: paths.PATH,
    HOME: paths.HOME,
    USER: 'agent',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    TERM: 'dumb',
    ...Object.fromEntries(ownVariables.map(([name, value]) => [name, expand(value)])),
  };
}

/** Formats variables as NAME=VALUE, as `env` and Docker take them. */
export const toAssignments = (env: Record<string, string> = {}): string[] =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** Reads the user's proxy and package-index settings, which only builds and `setup` get. */
export const readNetworkSettings = (): Record<string, string> =>
  pickVariables(
    /^(https?_proxy|no_proxy|pip_(extra_)?index_url|pip_trusted_host|uv_(default_index|index_url)|npm_config_registry|goproxy|gosumdb|goprivate)$/i,
  );

/** Reads the variables that name certificate files, whose paths hold only on this machine. */
export const readCertificateSettings = (): Record<string, string> =>
  pickVariables(/^(SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|PIP_CERT|REQUESTS_CA_BUNDLE)$/);

function pickVariables(names: RegExp): Record<string, string> {
  const picked: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value && names.test(name)) picked[name] = value;
  }
  return picked;
}
