import { InvalidArgumentError, Option, type Command } from 'commander';
import { sandboxKinds } from '../../dataset/vocabulary.js';
import { parseCount } from '../../platform/text.js';
import type { Handler } from '../invocation.js';

/** Loads a command's code only when it runs, so that help and small commands start quickly. */
export function lazy(load: () => Promise<{ default: Handler<never> }>) {
  return async function (this: Command): Promise<void> {
    const [{ invoke }, handler] = await Promise.all([import('../invoke.js'), load()]);
    await invoke(handler.default, this);
  };
}

export const upTo = (most: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It takes a whole number from 1 to ${most}.`);
};

export const seed = (text: string): number => (text === '0' ? 0 : upTo(2 ** 32 - 1)(text));

export function tokens(text: string): number {
  const count = parseCount(text);
  if (count) return count;
  throw new InvalidArgumentError('It takes a number of tokens, such as 800000, 500k or 2.5M.');
}

export const sandbox = (fallback = 'docker, else bwrap') =>
  new Option('--sandbox <kind>', `where pairs run (default: ${fallback})`).choices(sandboxKinds);

export const jobs = () =>
  new Option('-j, --jobs <n>', 'sandboxes at work at once (default: the cores)').argParser(
    upTo(1024),
  );

export const queue = (description: string) => new Option('--queue <url>', description);

export const as = () => new Option('--as <name>', "who you are (default: git's user.name)");

export const force = () => new Option('--force', 'replace files that someone made or edited');

/** An option that may be given several times, and takes one value each time. */
export const repeated = (flags: string, description: string) =>
  new Option(flags, `${description} (repeatable)`).argParser(
    (value: string, earlier?: string[]) => [...(earlier ?? []), value],
  );
