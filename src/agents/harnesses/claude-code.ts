import { readFileSync } from 'node:fs';
import { didYouMean } from '../../platform/errors.js';
import { readLines } from '../../platform/json-lines.js';
import { readClaudeGatewayCalls } from '../../trajectory/vendors/claude-code/tools.js';
import { readClaudeEpisode } from '../../trajectory/vendors/claude-code/transcript.js';
import { isClaudeAlias, withoutContextSuffix } from '../gateway/request-rules.js';
import { readRequestedEffort } from '../mismatch.js';
import { fromNpm } from '../programs.js';
import { clientTimeoutMs, readSessionId, type Harness } from './harness.js';

const standardContext = 200_000;
const efforts = ['none', 'low', 'medium', 'high', 'xhigh', 'max'];

/** Matches the Claude models whose thinking cannot be turned off, and the aliases for them. */
export const alwaysThinks =
  /^(haiku|sonnet|opus|fable)\b|claude-(fable|mythos|[a-z]+-(5[-.][5-9]\b|[6-9]))/;

const agentFlags = [
  '--permission-mode',
  'bypassPermissions',
  '--disallowedTools',
  'WebSearch,WebFetch',
];
const readOnlyFlags = [
  '--restricted',
  '--safe-mode',
  '--tools',
  'Read,Grep,Glob',
  '--permission-mode',
  'dontAsk',
];

export const claudeCodeHarness: Harness = {
  id: 'claude-code',
  cli: {
    apis: ['anthropic'],
    takesSubscription: true,
    version: '2.1.358',
    getSource: (version, { arch, musl }) =>
      fromNpm(`@anthropic-ai/claude-code-linux-${arch}${musl ? '-musl' : ''}@${version}`),
    maxRefusals: 8,
    isModelUnknown: ({ output }) => output.includes('[claude-code:unrecognized_model]'),
    readEffort({ request }) {
      // A request without `thinking` leaves it off, unless the model cannot do without it.
      const isOff = !request.thinking && !alwaysThinks.test(String(request.model));
      return isOff ? 'none' : readRequestedEffort(request);
    },
  },
  maskedNames: [
    'Anthropic',
    'Claude',
    'CLAUDE.md',
    ...['Code', 'Fable', 'Haiku', 'Opus', 'Sonnet'].map((name) => `Claude ${name}`),
  ],
  requiredSettings: ['model'],
  optionalSettings: ['answers_as', 'effort', 'context', 'max_output', 'version'],

  canResume: () => true,

  checkSettings({ model = '', effort = 'high', context = standardContext }, refuse) {
    if (/^(default|best|opusplan)(\[1m])?$/.test(model)) {
      throw refuse('model', `cannot be ${model}, which is no single model`, "Give the model's id.");
    }
    if (!efforts.includes(effort)) {
      const hint = didYouMean(effort, efforts, `It takes ${efforts.join(', ')}.`);
      throw refuse('effort', `cannot be ${effort}`, hint);
    }
    if (context < 100_000 || context > 1_000_000) {
      throw refuse('context', `cannot be ${context}`, 'Claude Code takes 100000 to 1000000.');
    }
  },

  buildCommand(spec, launch) {
    const { programFolder, configFolder, gatewayUrl, token, provider, answerSchema, previousTurn } =
      launch;
    const { model = '', effort, context, max_output } = spec;
    const needsLongContextSuffix =
      (context ?? 0) > standardContext && /^(?!.*\[1m]).*(claude|opus|sonnet)/.test(model);
    const argv = [
      [`${programFolder}/claude`, '-p', '--output-format', 'stream-json', '--verbose'],
      ['--forward-subagent-text', '--model', needsLongContextSuffix ? `${model}[1m]` : model],
      effort && effort !== 'none' ? ['--effort', effort] : [],
      previousTurn ? ['--resume', readSessionId(previousTurn, 'session_id')] : [],
      answerSchema ? [...readOnlyFlags, '--json-schema', answerSchema.json] : agentFlags,
      // Settings, hooks and MCP servers from the repository or the home folder are ignored.
      ['--setting-sources', '', '--strict-mcp-config'],
    ].flat();

    const tokenVariable =
      provider?.auth === 'subscription' ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY';
    const env: Record<string, string> = {
      SHELL: '/bin/bash',
      CLAUDE_CONFIG_DIR: configFolder,
      ANTHROPIC_BASE_URL: gatewayUrl,
      [tokenVariable]: token,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      DISABLE_AUTOUPDATER: '1',
      // The gateway allows one model, so sub-agents must use it too, and nothing may fall back.
      CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1',
      CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: '1',
      CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
      CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1',
      API_TIMEOUT_MS: `${clientTimeoutMs}`,
      API_FORCE_IDLE_TIMEOUT: '0',
      CLAUDE_STREAM_IDLE_TIMEOUT_MS: `${clientTimeoutMs}`,
      CLAUDE_CODE_MAX_RETRIES: `${(provider?.retries ?? 0) + 1}`,
    };
    if (!isClaudeAlias(model)) env.ANTHROPIC_SMALL_FAST_MODEL = withoutContextSuffix(model);
    if (context) {
      // The first variable lowers a known model's window, and the second sets an unknown model's.
      env.CLAUDE_CODE_AUTO_COMPACT_WINDOW = `${context}`;
      env.CLAUDE_CODE_MAX_CONTEXT_TOKENS = `${context}`;
    }
    if (effort === 'none') env.MAX_THINKING_TOKENS = '0';
    if (max_output) env.CLAUDE_CODE_MAX_OUTPUT_TOKENS = `${max_output}`;
    return { argv, env };
  },

  logPath: 'projects',
  readLog({ stdout, copies }) {
    return readClaudeEpisode(readLines(stdout), (path) => {
      const copy = copies.get(path.slice(path.indexOf('/projects/') + 1));
      return copy && readFileSync(copy, 'utf8');
    });
  },
  readGatewayCalls: readClaudeGatewayCalls,
};
