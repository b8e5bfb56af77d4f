import { readLines } from '../../platform/json-lines.js';
import { readCodexEpisode, readCodexGatewayCalls } from '../../trajectory/vendors/codex/episode.js';
import { readRequestedEffort } from '../mismatch.js';
import { fromNpm } from '../programs.js';
import { clientTimeoutMs, readSessionId, type Harness } from './harness.js';

const tokenVariable = 'GATEWAY_TOKEN';

/** Turns settings into `-c key=value` flags. The values are TOML, which for these types is JSON. */
function toConfigFlags(settings: Record<string, unknown>): string[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]);
}

export const codexHarness: Harness = {
  id: 'codex',
  cli: {
    apis: ['openai'],
    takesSubscription: true,
    version: '0.177.4',
    getSource: (version, { arch }) => fromNpm(`@openai/codex@${version}-linux-${arch}`),
    isModelUnknown: ({ output }) => /Model metadata for \S+ not found/.test(output),
    readEffort({ spec, request }) {
      const sent = readRequestedEffort(request);
      // `ultra` is Codex's own name for the model's highest effort together with sub-agents.
      return spec.effort === 'ultra' && sent === 'max' ? 'ultra' : sent;
    },
  },
  maskedNames: ['OpenAI', 'Codex', 'ChatGPT', 'GPT', 'AGENTS.md'],
  requiredSettings: ['model'],
  optionalSettings: ['answers_as', 'effort', 'context', 'version'],
  canResume: () => true,

  buildCommand(spec, launch) {
    const { programFolder, configFolder, gatewayUrl, token, provider, answerSchema, previousTurn } =
      launch;
    const retries = (provider?.retries ?? 0) + 1;
    const configFlags = toConfigFlags({
      model_reasoning_effort: spec.effort,
      model_context_window: spec.context,
      // The built-in provider would try a WebSocket first.
      model_provider: 'gateway',
      'model_providers.gateway.name': 'gateway',
      'model_providers.gateway.base_url': `${gatewayUrl}/v1`,
      'model_providers.gateway.env_key': tokenVariable,
      'model_providers.gateway.request_max_retries': retries,
      'model_providers.gateway.stream_max_retries': retries,
      'model_providers.gateway.stream_idle_timeout_ms': clientTimeoutMs,
      web_search: 'disabled',
      'agents.enabled': answerSchema ? false : undefined,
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
        // The package has one folder under vendor/, which is named after the processor.
        ['bash', '-c', 'exec "$0"/vendor/*/bin/codex "$@"', programFolder],
        ['exec', '--json', '--ignore-user-config', '--ignore-rules', '--skip-git-repo-check'],
        ['--strict-config', '--dangerously-bypass-approvals-and-sandbox', '-m', spec.model ?? ''],
        answerSchema ? ['--output-schema', answerSchema.file] : [],
        configFlags,
        previousTurn ? ['resume', readSessionId(previousTurn, 'thread_id')] : [],
        '-',
      ].flat(),
      env: { SHELL: '/bin/bash', CODEX_HOME: configFolder, [tokenVariable]: token },
    };
  },

  logPath: 'sessions',
  readLog({ stdout, copies, previousTurn }) {
    const readSessions = (files = new Map<string, string>()) =>
      [...files.values()].filter((file) => file.endsWith('.jsonl')).map(readLines);
    return readCodexEpisode(
      readLines(stdout),
      readSessions(copies),
      readSessions(previousTurn?.copies),
    );
  },
  readGatewayCalls: readCodexGatewayCalls,
};
