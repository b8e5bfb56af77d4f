import { readFileSync } from 'node:fs';
import { didYouMean } from '../../platform/errors.js';
import { readLines } from '../../platform/json-lines.js';
import { readClaudeGatewayCalls } from '../../trajectory/vendors/claude-code/tools.js';
import { readClaudeEpisode } from '../../trajectory/vendors/claude-code/transcript.js';
import { isClaudeAlias, withoutContextMark } from '../gateway/model-rule.js';
import { patienceMs, type Harness } from './harness.js';

const standardContext = 200_000;
const efforts = ['none', 'low', 'medium', 'high', 'xhigh', 'max'];

const readingOnly = [
  '--restricted',
  '--safe-mode',
  '--tools',
  'Read,Grep,Glob',
  '--permission-mode',
  'dontAsk',
];

export const claudeCode: Harness = {
  cli: {
    api: 'anthropic',
    version: '2.1.273',
    packageFor: (version, { arch, musl }) =>
      `@anthropic-ai/claude-code-linux-${arch}${musl ? '-musl' : ''}@${version}`,
  },
  settings: ['model', 'answers_as', 'effort', 'context', 'max_output', 'version'],
  objection({ model = '', effort = 'high', context = standardContext }) {
    if (/^(default|best|opusplan)(\[1m])?$/.test(model)) {
      return ['model', `cannot be ${model}, which is no single model`, "Give the model's id."];
    }
    if (!efforts.includes(effort))
      return [
        'effort',
        `cannot be ${effort}`,
        didYouMean(effort, efforts, `It takes ${efforts.join(', ')}.`),
      ];
    if (context >= 100_000 && context <= 1_000_000) return undefined;
    return ['context', `cannot be ${context}`, 'Claude Code takes 100000 to 1000000.'];
  },

  launch(
    { model = '', effort = '', context, max_output },
    { program, config, url, token, provider, schema },
  ) {
    const isLong =
      (context ?? 0) > standardContext && /^(?!.*\[1m]).*(claude|opus|sonnet)/.test(model);
    const credential =
      provider?.auth === 'subscription' ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY';
    return {
      argv: [
        [`${program}/claude`, '-p', '--output-format', 'stream-json', '--verbose'],
        ['--forward-subagent-text', '--model', isLong ? `${model}[1m]` : model],
        effort === 'none' ? [] : ['--effort', effort],
        schema
          ? [...readingOnly, '--json-schema', schema.json]
          : ['--permission-mode', 'bypassPermissions', '--disallowedTools', 'WebSearch,WebFetch'],
        // No settings, hooks or servers from the repository or the home folder.
        ['--setting-sources', '', '--strict-mcp-config'],
      ].flat(),
      env: {
        SHELL: '/bin/bash',
        CLAUDE_CONFIG_DIR: config,
        ANTHROPIC_BASE_URL: url,
        [credential]: token,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        // The gateway passes one model, so sub-agents use it too and nothing falls back on another.
        CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1',
        CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: '1',
        CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
        CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1',
        ...(isClaudeAlias(model) ? {} : { ANTHROPIC_SMALL_FAST_MODEL: withoutContextMark(model) }),
        DISABLE_AUTOUPDATER: '1',
        API_TIMEOUT_MS: `${patienceMs}`,
        API_FORCE_IDLE_TIMEOUT: '0',
        CLAUDE_STREAM_IDLE_TIMEOUT_MS: `${patienceMs}`,
        CLAUDE_CODE_MAX_RETRIES: `${(provider?.retries ?? 0) + 1}`,
        // The first lowers a known model's window, and the second sets an unknown one's.
        ...(context ? { CLAUDE_CODE_AUTO_COMPACT_WINDOW: `${context}` } : {}),
        ...(context ? { CLAUDE_CODE_MAX_CONTEXT_TOKENS: `${context}` } : {}),
        ...(effort === 'none' ? { MAX_THINKING_TOKENS: '0' } : {}),
        ...(max_output ? { CLAUDE_CODE_MAX_OUTPUT_TOKENS: `${max_output}` } : {}),
      },
    };
  },

  readCalls: readClaudeGatewayCalls,
  keeps: 'projects',
  account: ({ stdout, kept }) =>
    readClaudeEpisode(readLines(stdout), (path) => {
      const saved = kept.get(path.slice(path.indexOf('/projects/') + 1));
      return saved && readFileSync(saved, 'utf8');
    }),
};
