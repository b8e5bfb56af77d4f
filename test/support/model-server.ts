import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export const dummyKey = 'dummy-key-0123456789';

/** The variables that a command needs to use `modelServer`. */
export const modelEnv = { PARANOIA_TEST_MODEL_KEY: dummyKey };

/** Makes a step that answers with this status, body and headers. */
export const respond =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(body);

/** Makes a step that answers with a chat completion. */
export const respondWithText = (content, finish_reason = 'stop') =>
  respond(
    200,
    JSON.stringify({
      id: 'scripted',
      created: 0,
      model: 'scripted-model',
      choices: [{ message: { role: 'assistant', content }, finish_reason }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    }),
    { 'content-type': 'application/json' },
  );

/**
 * Starts an OpenAI-compatible server on loopback for one test. Each request takes the next step:
 * text or data for the model to say, or a function that is given the response and the body.
 */
export async function modelServer(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const step = script[requests.length] ?? respond(400, 'the script has ended');
    requests.push({ url: request.url, headers: request.headers, body });
    if (typeof step === 'function') step(response, body);
    else respondWithText(typeof step === 'string' ? step : JSON.stringify(step))(response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const endpoint = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    endpoint,
    requests,
    /** Gives the last message of a request. */
    prompt: (at) => requests.at(at).body.messages.at(-1).content,
    /** Gives makeDataset a paranoia.yaml that names this server as the model `drafter`. */
    files: (fields = {}) => ({
      'paranoia.yaml': stringify({
        format: 1,
        name: 'tests',
        models: {
          drafter: {
            model: 'scripted-model',
            endpoint,
            key_env: 'PARANOIA_TEST_MODEL_KEY',
            ...fields,
          },
        },
      }),
    }),
  };
}
