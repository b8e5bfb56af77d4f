import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { AgentSpec } from '../../dataset/schemas/agent.js';
import { readLines } from '../../platform/json-lines.js';
import { toAssignments } from '../../sandbox/environment.js';
import { readOpenCodeEpisode } from '../../trajectory/vendors/opencode.js';
import { fromNpm } from '../programs.js';
import { readSessionId, type Harness, type LaunchContext } from './harness.js';

const ripgrepVersion = '1.18.0';
const defaultMaxOutput = 32_000;
const logPath = 'data/opencode';
const sessionsPath = `${logPath}/sessions.jsonl`;
const unknownModelAdvice =
  'To run a model that opencode does not know, set `unknown_model: accept`.';

/**
 * Gets the program's folder, its own folder, its configuration, and then the arguments of `env`.
 * OpenCode would pass its variables on to the agent's commands, so its shell is a script that first
 * restores the sandbox's own. It would download ripgrep and a package for plug-ins, unless it finds
 * them in place. It writes into any repository that has commits, so it is shown an empty one.
 */
const launchScript = `
mkdir -p "$1"/opencode/{bin,node_modules}
{ echo "#!$BASH"; echo 'unset $(compgen -e)'; (unset PWD OLDPWD SHLVL; export -p); echo 'exec -a bash "$BASH" "$@"'; } > "$1/bash"
chmod +x "$1/bash"
ln -sf "$0/ripgrep/bin/rg" "$1/opencode/bin/rg"
echo '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}' > "$1/opencode/package-lock.json"
printf %s "$2" > "$1/opencode/opencode.json"
git init --quiet --template= "$1" 2> /dev/null
exec env "\${@:3}"`;

/**
 * Only OpenCode's database has the steps of sub-agents and a command that was still running. This
 * writes each session as `opencode export` would, but without starting OpenCode again for each.
 */
const exportScript = `
const database = new (require('bun:sqlite').Database)('sessions.db');
const list = (table, key, id) => database
  .query('select id, data from ' + table + ' where ' + key + ' = ? order by id').all(id)
  .map(({ id, data }) => ({ id, ...JSON.parse(data) }));
const file = require('fs').openSync('${sessionsPath}', 'w');
for (const info of database.query('select id, parent_id as parentID, title from session').all()) {
  const messages = list('message', 'session_id', info.id)
    .map((info) => ({ info, parts: list('part', 'message_id', info.id) }));
  require('fs').appendFileSync(file, JSON.stringify({ info, messages }) + '\\n');
}`;

/** These stop downloads, plug-ins, the repository's settings, and indexing in the background. */
const disablingVariables = [
  ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'PROJECT_CONFIG'],
  ...['CLAUDE_CODE', 'EXTERNAL_SKILLS', 'FFF'],
]
  .map((feature) => `OPENCODE_DISABLE_${feature}`)
  .concat('OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER');

/**
 * Chooses one of OpenCode's providers, which decides the protocol and the catalogue of models.
 * `compatible` is none of its own, so OpenCode takes that for a server of chat completions.
 */
function chooseProvider({ api, model = '' }: AgentSpec, { provider }: LaunchContext): string {
  if (api === 'anthropic') return 'anthropic';
  if (api === 'gemini') return 'google';
  const host = provider && new URL(provider.endpoint).host;
  if (host === 'openrouter.ai') return 'openrouter';
  return host === 'api.openai.com' || /^(gpt-\d|o\d)/.test(model) ? 'openai' : 'compatible';
}

/** OpenCode runs a model that its catalogue lacks only if the configuration describes it. */
function describeModel(spec: AgentSpec, providerId: string): object | undefined {
  const { effort, context, max_output: output = defaultMaxOutput } = spec;
  const limit = context && { context, input: context, output };
  if (providerId !== 'compatible' && spec.unknown_model !== 'accept') {
    return limit ? { limit } : undefined;
  }
  const reasoning_options = [{ type: 'effort', values: [effort] }];
  return { limit, ...(effort && { reasoning: true, reasoning_options }) };
}

export const openCodeHarness: Harness = {
  id: 'opencode',
  cli: {
    apis: ['openai', 'anthropic', 'gemini'],
    version: '1.19.5',
    // The baseline build also runs on processors without AVX2, such as emulated ones.
    getSource: (version, { arch, musl }) =>
      fromNpm(
        `opencode-linux-${arch}${arch === 'x64' ? '-baseline' : ''}${musl ? '-musl' : ''}@${version}`,
        { ripgrep: `@vscode/ripgrep-linux-${arch}@${ripgrepVersion}` },
      ),
  },
  maskedNames: ['OpenCode', 'anomalyco', 'AGENTS.md'],
  requiredSettings: ['model'],
  optionalSettings: ['answers_as', 'effort', 'context', 'max_output', 'version'],
  canResume: () => true,

  buildCommand(spec, context) {
    const { programFolder, configFolder, gatewayUrl, token, previousTurn } = context;
    const { model = '', effort, max_output = defaultMaxOutput } = spec;
    const providerId = chooseProvider(spec, context);
    const baseURL = `${gatewayUrl}/${spec.api === 'gemini' ? 'v1beta' : 'v1'}`;
    const config = {
      enabled_providers: [providerId],
      provider: {
        [providerId]: {
          options: { baseURL, apiKey: token, headerTimeout: false, chunkTimeout: false },
          models: { [model]: describeModel(spec, providerId) },
        },
      },
      shell: `${configFolder}/bash`,
      permission: { webfetch: 'deny', websearch: 'deny' },
      formatter: false,
      lsp: false,
      snapshot: false,
    };
    const variables = {
      ...Object.fromEntries(disablingVariables.map((name) => [name, '1'])),
      OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: `${max_output}`,
      OPENCODE_DB: `${configFolder}/sessions.db`,
      GIT_DIR: `${configFolder}/.git`,
      XDG_CONFIG_HOME: configFolder,
      XDG_CACHE_HOME: configFolder,
      XDG_STATE_HOME: configFolder,
      XDG_DATA_HOME: `${configFolder}/data`,
    };
    return {
      argv: [
        ['bash', '-c', launchScript, programFolder, configFolder, JSON.stringify(config)],
        toAssignments(variables),
        [`${programFolder}/bin/opencode`, 'run', '--pure', '--auto', '--format', 'json'],
        ['--print-logs', '--log-level', 'ERROR'],
        // Without a title, OpenCode would ask a second model for one.
        ['--thinking', '--title', 'Task', '--model', `${providerId}/${model}`],
        effort ? ['--variant', effort] : [],
        previousTurn ? ['--session', readSessionId(previousTurn, 'sessionID')] : [],
      ].flat(),
      env: { SHELL: '/bin/bash' },
    };
  },

  // With this variable, the program acts as Bun, the JavaScript runtime that it is built on.
  buildExportCommand: ({ programFolder, configFolder }) => [
    ...['bash', '-c', 'cd "$0" && BUN_BE_BUN=1 exec "$@"', configFolder],
    ...[`${programFolder}/bin/opencode`, '--eval', exportScript],
  ],
  logPath,
  readLog({ stdout, stderr, copies, previousTurn }) {
    const earlier = previousTurn?.copies.get(sessionsPath);
    // The sessions hold every turn, so they are of no use without knowing what they held before.
    const sessions = previousTurn && !earlier ? undefined : copies.get(sessionsPath);
    const log = readOpenCodeEpisode(
      readLines(stdout),
      sessions ? readLines(sessions) : [],
      (path) => {
        const copy = copies.get(`${logPath}/tool-output/${posix.basename(path)}`);
        return copy && readFileSync(copy, 'utf8');
      },
      earlier ? readLines(earlier) : [],
    );
    if (!log.error?.startsWith('Unexpected server error')) return log;
    // Only stderr gives the cause of a failure inside OpenCode.
    const [, cause = log.error] = / error="(.+?)" cause=/.exec(readFileSync(stderr, 'utf8')) ?? [];
    const advice = cause.includes('ModelNotFound') ? ` ${unknownModelAdvice}` : '';
    return { ...log, error: cause + advice };
  },
};
