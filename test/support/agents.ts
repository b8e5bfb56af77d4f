import { readdirSync, readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { stringify } from 'yaml';
import { AgentFactory } from '../../src/agents/factory.js';
import { resolveAgent } from '../../src/agents/settings.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { playEpisode } from '../../src/episodes/episode.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import { makeDataset, scratch, writeFiles } from './datasets.js';
import { dummyKey } from './model-server.js';

/** Gives the settings that send an agent to a scripted provider. */
export const withProvider = ({ endpoint }, fields = {}) => ({
  endpoint,
  key_env: 'PARANOIA_TEST_MODEL_KEY',
  ...fields,
});

export const declareAgents = (root, agents, limits = undefined) =>
  writeFiles(root, {
    'paranoia.yaml': stringify({ format: 1, name: 'tests', agents, limits }, { lineWidth: 0 }),
  });

/** Makes a dataset with greeter/welcome and these agents, and gives its folder. */
export const withAgents = (agents, { limits = undefined, ...rest } = {}) =>
  declareAgents(makeDataset(rest).root, agents, limits);

/** Plays one episode of greeter/welcome, with no preflight and no retry. */
export const playOnce = (sandbox, agent, { variant = 'plus', ...options } = {}) =>
  playPair(withAgents({ a: agent }, options), 'greeter/welcome', { sandbox, variant });

/** Plays one episode of a dataset's agent "a" in the same way. */
export async function playPair(root, pair, { sandbox, variant = 'plus' }) {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const dataset = openDataset(root);
  const episode = await playEpisode(
    { variant, repeat: 1 },
    {
      agent: resolveAgent(dataset, 'a'),
      pair: loadPair(dataset, pair),
      sandboxes: new Sandboxes(dataset, { sandbox }),
      factory: new AgentFactory({}),
      logs: scratch(),
    },
  );
  const { steps = [] } = JSON.parse(episode.files.get('trajectory.json') ?? '{}');
  const calls = steps.flatMap(({ tool_calls = [], observation }) =>
    tool_calls.map((call, index) => {
      const { content: output, extra } = observation.results[index];
      return { tool: call.function_name, ...call.extra, ...extra, output };
    }),
  );
  return { ...episode, steps, calls, root };
}

/** Reads one episode of the run named "r" from disk. */
export function readStoredEpisode(root, agent, episode = 'greeter/welcome/plus-1') {
  const folder = `${root}/runs/r/${agent}/${episode}`;
  const text = (name) => readFileSync(`${folder}/${name}`, 'utf8');
  return { folder, text, record: JSON.parse(text('record.json')) };
}

/** Lists the files below `root` that contain `text`. */
export const findFilesContaining = (root, text) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`)
    .filter((path) => readFileSync(path).includes(text));

/** This command asks the gateway once, as an agent's client would, and prints the answer. */
export const nodeRequestCommand = `node -e '
fetch(process.env.OPENAI_BASE_URL + "/responses", {
  method: "POST",
  headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ stream: true }),
}).then((response) => response.text()).then((text) => console.log(text.length), () => console.log("Sorry."))'`;

export const editCommand = 'sed -i s/Hello/Welcome/ greet.sh';
