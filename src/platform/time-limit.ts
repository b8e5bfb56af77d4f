import { createContext, Script } from 'node:vm';
import { errorCode } from './errors.js';

const script = new Script('work()');
const context = createContext({});

/**
 * Runs synchronous work, and returns undefined if it takes too long. The time-out of a `vm` script
 * is the only way to interrupt a backtracking regular expression on the same thread.
 */
export function runWithTimeLimit<T>(milliseconds: number, work: () => T): T | undefined {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: milliseconds }) as T;
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
