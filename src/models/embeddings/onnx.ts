import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { normalised } from './vectors.js';

export interface ModelFiles<T = Buffer> {
  weights: T;
  tokenizer: T;
  tokenizerConfig: T;
}

// The parts that are used are declared here, so that the program builds without the packages.
interface Session {
  run(inputs: object): Promise<{ last_hidden_state?: { data: Float32Array } }>;
}

export interface Runtime {
  env: { wasm: { numThreads: number } };
  InferenceSession: { create(weights: Uint8Array, options: object): Promise<Session> };
  Tensor: new (type: 'int64', data: BigInt64Array, shape: number[]) => object;
  Tokenizer: new (
    tokenizer: unknown,
    config: unknown,
  ) => { encode(text: string): { ids: number[] } };
}

/** The limit on the model's card, with the two markers. */
export const maxTokens = 256;

/** Far more than those tokens can span in ordinary text. It spares tokenising a whole log. */
const maxCharacters = maxTokens * 100;

/** As the name is a variable, the bundler leaves the package outside, beside its WebAssembly. */
const optional = (name: string): Promise<object> =>
  (import(name) as Promise<object>).catch((error: unknown) => {
    throw new EnvironmentError(
      `the optional package ${name} cannot be loaded`,
      `Install Paranoia with its optional dependencies. ${errorMessage(error).split('\n')[0] ?? ''}`,
    );
  });

export async function loadRuntime(): Promise<Runtime> {
  const packages = [await optional('onnxruntime-web'), await optional('@huggingface/tokenizers')];
  const runtime = Object.assign({}, ...packages) as Runtime;
  // More threads would be workers, which keep the process alive.
  runtime.env.wasm.numThreads = 1;
  return runtime;
}

/**
 * A function from a text to the mean of its tokens' states. It takes one text, since a quantised
 * model scales by the whole batch, and a vector would then depend on its neighbours.
 */
export async function loadModel(
  { InferenceSession, Tensor, Tokenizer }: Runtime,
  files: ModelFiles,
) {
  const json = (file: Buffer): unknown => JSON.parse(file.toString());
  const tokenizer = new Tokenizer(json(files.tokenizer), json(files.tokenizerConfig));
  const session = await InferenceSession.create(files.weights, { logSeverityLevel: 4 });

  return async (text: string): Promise<Float32Array> => {
    const { ids } = tokenizer.encode(text.slice(0, maxCharacters));
    // The closing marker stays.
    if (ids.length > maxTokens) ids.splice(maxTokens - 1, ids.length - maxTokens);
    const tensor = (values: number[]) =>
      new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
    const { last_hidden_state: states } = await session.run({
      input_ids: tensor(ids),
      attention_mask: tensor(ids.map(() => 1)),
      token_type_ids: tensor(ids.map(() => 0)),
    });
    if (!states) throw new Error('it has no output named last_hidden_state');
    const sums = new Array<number>(states.data.length / ids.length).fill(0);
    states.data.forEach((value, at) => {
      sums[at % sums.length] = (sums[at % sums.length] ?? 0) + value;
    });
    return normalised(sums);
  };
}
