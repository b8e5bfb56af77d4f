// Reads from a server's error which setting is wrong. Each server words its errors differently, so
// the patterns look only for the thing that an error names.
import { isContextOverflow } from './http.js';

/** The first match counts. An error about tools or an effort often names the model too. */
const patterns = {
  key: /\b40[13]\b\W*(:|$)|api.?key/im,
  tools: /^(?=.*(\btool|function.call))(?=.*(support|enable|--jinja))/i,
  effort: /effort|thinking.?(level|budget|type)/i,
  model:
    /model\b.*\b(not.(found|exist|available)|n't exist)|(unknown|invalid|valid|no such) model|not_found.*model|models\/.*not found/i,
  path: /answered (40[45]|501)|no such path/i,
};

export type Cause = keyof typeof patterns | 'context';

export const findCause = (error: string): Cause | undefined =>
  isContextOverflow(error)
    ? 'context'
    : (Object.entries(patterns).find(([, pattern]) => pattern.test(error))?.[0] as Cause);

/** Says what to change in `entry`. `effort` is the name of that setting in the entry. */
export function suggestChange(
  cause: Cause,
  entry: string,
  effort = 'sampling.reasoning_effort',
): string {
  return {
    key: `Check that ${entry}.key_env names the variable with a key that may use this model.`,
    tools: `Turn tool calls on in the server, or set ${entry}.model to a model that has them.`,
    effort: `Set ${entry}.${effort} to a level that this model has.`,
    model: `Set ${entry}.model to an id that this server lists.`,
    path: `Check ${entry}.endpoint, and that its server is running and offers this API.`,
    context: `Raise the server's context size, or set ${entry}.model to a model with a larger one.`,
  }[cause];
}
