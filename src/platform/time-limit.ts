import { createContext, Script } from 'node:vm';
import { errorCode } from './errors.js';

const call = new Script('work()');
const context = createContext({});

/**
 * Runs synchronous work, or gives undefined once it has taken too long. A script's time-out is
 * the only thing that can interrupt a backtracking regular expression on this thread.
 */
export function runWithTimeLimit<T>(milliseconds: number, work: () => T): T | undefined {
  context.work = work;
  try {
    return call.runInContext(context, { timeout: milliseconds }) as T;
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
