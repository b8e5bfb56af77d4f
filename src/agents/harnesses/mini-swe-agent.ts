// Runs mini-swe-agent with its makers' default prompt, which is part of the harness that is measured.

import { readFileSync } from 'node:fs';
import { fileEntry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { bundled } from '../../platform/locations.js';
import {
  readMiniEpisode,
  readMiniGatewayCalls,
  submitMarker,
} from '../../trajectory/vendors/mini-swe-agent.js';
import { fromPyPi, toPythonCommand } from '../python-programs.js';
import { clientTimeoutMs, type Harness } from './harness.js';

const trajectoryFile = 'trajectory.json';

/** The stock limit is 30 seconds, which a model cannot raise and a slow test suite would exceed. */
const commandSeconds = 300;

/** The path that LiteLLM expects at the end of each API's base URL. */
const basePaths = { openai: '/v1', anthropic: '', gemini: '/v1beta' };

/** Reads the script that starts the program, and the list of its dependencies. */
const readOwnFiles = () =>
  ['launch.py', 'requirements.txt'].map((name) =>
    fileEntry(name, readFileSync(bundled(`templates/agents/mini-swe-agent/${name}`))),
  );

export const miniSweAgentHarness: Harness = {
  id: 'mini-swe-agent',
  cli: {
    apis: ['openai', 'anthropic', 'gemini'],
    version: '2.4.6',
    getSource: (version, _, base) =>
      fromPyPi(
        {
          requirement: `mini-swe-agent==${version}`,
          files: readOwnFiles(),
          unusedModules: /^(litellm\/(proxy|router_\w+)|openai\/resources|pygments\/lexers)\//,
        },
        base,
      ),
    hashDependencies: () => hashJson(readOwnFiles()),
    // LiteLLM gives an unlisted model of this API a short limit on its output, and no effort.
    isModelUnknown: ({ spec, output }) =>
      spec.api === 'anthropic' && output.includes('LiteLLM does not list this model.'),
  },
  maskedNames: ['mini-swe-agent', 'minisweagent', 'swe-agent', 'mswea', 'litellm', submitMarker],
  requiredSettings: ['model'],
  optionalSettings: ['answers_as', 'effort', 'max_output', 'version'],
  canResume: () => true,

  buildCommand(spec, { programFolder, configFolder, gatewayUrl, token, provider, previousTurn }) {
    const { api = 'openai', model = '', effort, max_output } = spec;
    const config = {
      'agent.cost_limit': 0,
      'environment.timeout': commandSeconds,
      'model.model_name': `${api}/${model}`,
      'model.cost_tracking': 'ignore_errors',
      'model.model_kwargs': {
        api_base: gatewayUrl + basePaths[api],
        timeout: clientTimeoutMs / 1000,
        max_tokens: max_output,
        reasoning_effort: effort,
        // Without this, LiteLLM drops the effort for a model that it does not know to reason.
        allowed_openai_params: effort && api === 'openai' ? ['reasoning_effort'] : undefined,
      },
    };
    const env = {
      [`${api.toUpperCase()}_API_KEY`]: token,
      MSWEA_CONFIGURED: 'true',
      MSWEA_SILENT_STARTUP: '1',
      MSWEA_GLOBAL_CONFIG_DIR: configFolder,
      MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: `${(provider?.retries ?? 0) + 2}`,
      // In its default mode, LiteLLM looks for a .env file. It would also download these two tables.
      LITELLM_MODE: 'PRODUCTION',
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
    };
    const output = `${configFolder}/${trajectoryFile}`;
    const resumes = Boolean(previousTurn);
    return {
      argv: toPythonCommand(`${programFolder}/launch.py`),
      env: { AGENT_LAUNCH: JSON.stringify({ model, output, resumes, config, env }) },
    };
  },

  logPath: trajectoryFile,
  readLog({ copies, previousTurn }) {
    const read = (file?: string) => (file ? readFileSync(file, 'utf8') : '');
    const earlier = previousTurn?.copies.get(trajectoryFile);
    return readMiniEpisode(read(copies.get(trajectoryFile)), read(earlier));
  },
  readGatewayCalls: readMiniGatewayCalls,
};
