import { copyFileSync, readFileSync } from 'node:fs';
import type { AgentSpec } from '../../dataset/schemas/agent.js';
import { didYouMean } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { readLines } from '../../platform/json-lines.js';
import type { SandboxPlatform } from '../../sandbox/sandbox.js';
import { readGeminiEpisode } from '../../trajectory/vendors/gemini-cli/episode.js';
import { readGeminiGatewayCalls } from '../../trajectory/vendors/gemini-cli/tools.js';
import { fromNpm, type ProgramSource } from '../programs.js';
import { clientTimeoutMs, readSessionId, type Harness } from './harness.js';

const thinkingLevels = ['minimal', 'low', 'medium', 'high'];
const subagents = ['codebase_investigator', 'cli_help', 'generalist'];
const shellWrapper = /^\S+ -c shopt -u [^]*?"\$_bgpids_file"' EXIT\n([^]*?)(\n\)\n__code=[^]*)?$/;
const mainChat = /\/chats\/[^/]+\.jsonl$/;
const subagentChat = /\/chats\/.+\/.+\.jsonl$/;
const unknownModelNotice = 'The model is not one that this version names.';

/**
 * Starts the CLI with the first Node that works: the one that was brought along, or the image's. The
 * CLI gives its commands its own variables, the token among them, and turns off their git hooks. So
 * each command's shell first reads a file that puts back the environment from before the start.
 */
const launchScript = `
program=$0 config=$1 settings=$2 model=$3 url=$4 token=$GATEWAY_TOKEN
unset GATEWAY_TOKEN
for node in "$program/node" node ''; do
  [[ $("$node" --version 2>/dev/null) =~ ^v[2-9][0-9] ]] && break
done
if [ -z "$node" ]; then
  echo "Gemini CLI needs Node 20 or later. The sandbox has none, and cannot run this machine's. Add Node to the repository's image." >&2
  exit 127
fi
grep -qF "\\"$model\\"" "$program"/bundle/*.js || echo '${unknownModelNotice}' >&2
mkdir -p "$config/.gemini"
printf %s "$settings" > "$config/.gemini/settings.json"
{
  echo 'for _name in $(compgen -e); do [ "$_name" = PWD ] || unset "$_name"; done'
  (unset PWD OLDPWD; export -p)
} > "$config/environment.sh"
unset NODE_OPTIONS "\${!GEMINI_@}" "\${!GOOGLE_@}"
export BASH_ENV=$config/environment.sh GEMINI_CLI_HOME=$config GEMINI_CLI_NO_RELAUNCH=1
export GOOGLE_GEMINI_BASE_URL=$url GEMINI_API_KEY=$token
exec -a "$program/node" "$node" "$program/bundle/gemini.js" --model "$model" \\
  --output-format stream-json --approval-mode yolo --skip-trust "\${@:5}"`;

export const geminiCliHarness: Harness = {
  id: 'gemini-cli',
  cli: {
    apis: ['gemini'],
    version: '0.72.0',
    getSource: (version, platform) => addNode(fromNpm(`@google/gemini-cli@${version}`), platform),
    isModelUnknown: ({ output }) => output.includes(unknownModelNotice),
  },
  // "Google" alone, and tool names such as `read_file`, are too common in projects' own code.
  maskedNames: [
    ...[
      'Gemini',
      'Gemini CLI',
      'GEMINI.md',
      'geminiignore',
      'Gemma',
      'DeepMind',
      'Google DeepMind',
    ],
    ...['by Google', 'from Google', "Google's", 'codebase_investigator', 'cli_help'],
    ...['run_shell_command', 'grep_search', 'read_many_files', 'invoke_agent', 'update_topic'],
    ...['list_background_processes', 'read_background_output', 'untrusted_context'],
  ],
  requiredSettings: ['model'],
  optionalSettings: ['answers_as', 'effort', 'max_output', 'version'],
  canResume: () => true,

  checkSettings({ model = '', effort }, refuse) {
    if (/^(auto(-.*)?|pro|flash|flash-lite)$/.test(model)) {
      throw refuse('model', `cannot be ${model}, which is no single model`, "Give the model's id.");
    }
    // Gemini 2 takes a budget of tokens and no level. Later models cannot turn thinking off.
    const efforts = [...(model.startsWith('gemini-2') ? ['none'] : thinkingLevels), 'default'];
    if (effort && !efforts.includes(effort)) {
      const hint = didYouMean(effort, efforts, `${model} takes ${efforts.join(', ')}.`);
      throw refuse('effort', `cannot be ${effort}`, hint);
    }
  },

  buildCommand(spec, { programFolder, configFolder, gatewayUrl, token, previousTurn }) {
    const settings = JSON.stringify(buildSettings(spec));
    const parameters = [programFolder, configFolder, settings, spec.model ?? '', gatewayUrl];
    const flags = previousTurn ? ['--resume', readSessionId(previousTurn, 'session_id')] : [];
    return {
      argv: ['bash', '-c', launchScript, ...parameters, ...flags],
      env: { SHELL: '/bin/bash', GATEWAY_TOKEN: token },
    };
  },

  logPath: '.gemini/tmp',
  readLog({ stdout, copies, previousTurn }) {
    const earlier = previousTurn?.copies ?? new Map<string, string>();
    // A resumed CLI opens a second chat file at first, so the one that was there before is preferred.
    const mainPath = [...earlier.keys(), ...copies.keys()].find((path) => mainChat.test(path));
    const readMain = (files: Map<string, string>) => {
      const file = files.get(mainPath ?? '');
      return file ? readLines(file) : undefined;
    };
    const subagents = [...copies]
      .filter(([path]) => subagentChat.test(path) && !earlier.has(path))
      .map(([, file]) => readLines(file));
    const files = { main: readMain(copies), earlierMain: readMain(earlier), subagents };
    return readGeminiEpisode(readLines(stdout), files, (path) => {
      const copy = copies.get(path.slice(path.indexOf('/.gemini/') + 1));
      return copy && readFileSync(copy, 'utf8');
    });
  },
  unwrapProcess: (commandLine) => commandLine.replace(shellWrapper, 'bash -c $1'),
  readGatewayCalls: readGeminiGatewayCalls,
};

/** Many images have no Node, so this machine's own is added if it is built for the same platform. */
function addNode(source: ProgramSource, { arch }: SandboxPlatform): ProgramSource {
  if (process.platform !== 'linux' || process.arch !== arch) return source;
  return {
    name: `${source.name} with Node ${process.versions.node} for ${arch}`,
    async download(folder, scratch, signal) {
      const integrity = await source.download(folder, scratch, signal);
      copyFileSync(process.execPath, `${folder}/node`);
      return hashJson([integrity, arch, process.versions]);
    },
  };
}

function buildSettings({ model = '', effort, max_output }: AgentSpec) {
  const thinkingConfig =
    effort === 'none'
      ? { includeThoughts: false, thinkingBudget: 0 }
      : effort && { thinkingLevel: effort.toUpperCase() };
  const generateContentConfig = { thinkingConfig, maxOutputTokens: max_output };
  return {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, plan: { modelRouting: false } },
    advanced: { ignoreLocalEnv: true },
    context: { fileFiltering: { respectGeminiIgnore: false } },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    // The package has no ripgrep, and searches must not depend on whether the image has it.
    tools: {
      exclude: ['google_web_search', 'web_fetch', 'activate_skill'],
      useRipgrep: false,
      disableLLMCorrection: true,
    },
    // The loop detector asks a second model, and would stop the very repetition that is measured.
    model: {
      disableLoopDetection: true,
      skipNextSpeakerCheck: true,
      requestTimeoutMs: clientTimeoutMs,
    },
    // Without this, the CLI ignores `modelIdResolutions` and `modelChains`.
    experimental: { dynamicModelConfiguration: true },
    modelConfigs: {
      // The model is not exchanged for a variant of itself, and nothing falls back to another.
      modelIdResolutions: { [model]: { default: model, contexts: [] } },
      modelChains: { default: [], preview: [], lite: [] },
      // The scope `core` has every request but those of sub-agents, including the summaries.
      customOverrides: ['core', ...subagents].map((overrideScope) => ({
        match: { overrideScope },
        modelConfig: { model, generateContentConfig },
      })),
    },
  };
}
