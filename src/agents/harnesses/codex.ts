import { readLines } from '../../platform/json-lines.js';
import { readCodexGatewayCalls } from '../../trajectory/vendors/codex/episode.js';
import { readCodexEpisode } from '../../trajectory/vendors/codex/episode.js';
import { patienceMs, type Harness } from './harness.js';

const tokenVariable = 'GATEWAY_TOKEN';

/** Settings as flags. For these values JSON is TOML. */
const overrides = (settings: Record<string, unknown>): string[] =>
  Object.entries(settings).flatMap(([key, value]) =>
    value === undefined ? [] : ['-c', `${key}=${JSON.stringify(value)}`],
  );

export const codex: Harness = {
  cli: {
    api: 'openai',
    version: '0.146.0',
    packageFor: (version, { arch }) => `@openai/codex@${version}-linux-${arch}`,
  },
  settings: ['model', 'answers_as', 'effort', 'context', 'version'],

  launch({ model = '', effort, context }, { program, config, url, token, provider, schema }) {
    const retries = (provider?.retries ?? 0) + 1;
    const settings = overrides({
      model_reasoning_effort: effort,
      model_context_window: context,
      // The built-in provider would try a WebSocket first.
      model_provider: 'gateway',
      'model_providers.gateway.name': 'gateway',
      'model_providers.gateway.base_url': `${url}/v1`,
      'model_providers.gateway.env_key': tokenVariable,
      'model_providers.gateway.request_max_retries': retries,
      'model_providers.gateway.stream_max_retries': retries,
      'model_providers.gateway.stream_idle_timeout_ms': patienceMs,
      web_search: 'disabled',
      'agents.enabled': schema && false,
      check_for_update_on_startup: false,
      'analytics.enabled': false,
      'feedback.enabled': false,
      'otel.metrics_exporter': 'none',
      'features.plugins': false,
      'features.apps': false,
      // A login shell would drop the repository's own folders from the PATH.
      allow_login_shell: false,
      'shell_environment_policy.exclude': [tokenVariable],
    });
    return {
      argv: [
        // The folder is named for the processor, and the package has only one.
        ['bash', '-c', 'exec "$0"/vendor/*/bin/codex "$@"', program],
        ['exec', '--json', '--ignore-user-config', '--ignore-rules', '--skip-git-repo-check'],
        ['--strict-config', '--dangerously-bypass-approvals-and-sandbox', '-m', model],
        schema ? ['--output-schema', schema.file] : [],
        [...settings, '-'],
      ].flat(),
      env: { SHELL: '/bin/bash', CODEX_HOME: config, [tokenVariable]: token },
    };
  },

  readCalls: readCodexGatewayCalls,
  keeps: 'sessions',
  account: ({ stdout, kept }) =>
    readCodexEpisode(
      readLines(stdout),
      [...kept].filter(([path]) => path.endsWith('.jsonl')).map(([, file]) => readLines(file)),
    ),
};
