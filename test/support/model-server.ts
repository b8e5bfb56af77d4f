import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { sse, streaming, toChatChunks } from './provider.js';

export const dummyKey = 'dummy-key-0123456789';

/** The variables that a command needs to use `modelServer`. */
export const modelEnv = { PARANOIA_TEST_MODEL_KEY: dummyKey };

/** Makes a step that answers with this status, body and headers. */
export const respond =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(body);

const streamed = new WeakSet();

/** Makes a step that answers with a chat completion, which is streamed if the request asks for that. */
export const respondWithMessage =
  (fields, finish_reason = 'stop', input = 100) =>
  (response) => {
    const message = { role: 'assistant', ...fields };
    const chunks = toChatChunks([message], finish_reason, input, 10);
    if (streamed.has(response))
      return respond(200, `${sse(chunks)}data: [DONE]\n\n`, streaming)(response);
    const whole = {
      ...chunks.at(-1),
      model: 'scripted-model',
      choices: [{ message, finish_reason }],
    };
    return respond(200, JSON.stringify(whole), { 'content-type': 'application/json' })(response);
  };

export const respondWithText = (content, ...rest) => respondWithMessage({ content }, ...rest);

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
    if (body.stream) streamed.add(response);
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
