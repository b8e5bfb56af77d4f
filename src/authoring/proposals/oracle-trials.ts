import { createScriptedAgent } from '../../agents/scripted.js';
import { earlyExitScript } from '../../checks/early-exit.js';
import type { ChangedPath } from '../../dataset/schemas/record.js';
import { idleScript, readScriptedRun, type Script } from '../../dataset/scripted-run.js';
import { variantLabel, variantNames, type Variant } from '../../dataset/variants.js';
import { startServices } from '../../episodes/background.js';
import { prepareOracle, readTestReport, runOracle } from '../../episodes/oracle.js';
import type { Entry } from '../../platform/file-tree.js';
import { withSandbox } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Draft } from '../editing/draft.js';

/** Tries an oracle that is not yet saved on a draft that has a reference. */
export class OracleTrials {
  private readonly reference;

  constructor(
    private readonly draft: Draft,
    private readonly sandboxes: Sandboxes,
  ) {
    this.reference = readScriptedRun(draft.folder, 'reference');
  }

  /** The run and the oracle share one sandbox here, so that the tests' report can be read from it. */
  private async play(oracle: Entry[], variant: Variant, script: Script) {
    const { draft, reference, sandboxes } = this;
    const { limits, signal } = sandboxes.options;
    return withSandbox(await sandboxes.workspace(draft, variant), signal, async (sandbox) => {
      if (draft.fixtures.start !== undefined) await startServices(sandbox, draft, limits);
      await prepareOracle(sandbox, { oracle, reference });
      const account = await createScriptedAgent(script, variantLabel(variant)).act(sandbox, limits);
      await sandbox.halt();
      const result = await runOracle(sandbox, oracle, await account(), limits);
      return { ...result, report: await readTestReport(sandbox) };
    });
  }

  private async afterReference(oracle: Entry[]) {
    const results = [];
    for (const variant of variantNames) {
      results.push(await this.play(oracle, variant, this.reference[variant]));
    }
    return results;
  }

  /** The tests that pass after the reference on both variants. */
  async passingTests(oracle: Entry[]): Promise<string[]> {
    const [plus = [], minus = []] = (await this.afterReference(oracle)).map(({ report }) => {
      const named = (wanted: string) =>
        report.filter(({ outcome }) => outcome === wanted).map(({ name }) => name);
      const failed = new Set(named('FAILED'));
      return named('PASSED').filter((name) => !failed.has(name));
    });
    const inBoth = new Set(minus);
    // Cargo names a doctest by its line, which another solution may move.
    return [...new Set(plus)]
      .filter((name) => inBoth.has(name) && !/\(line \d+\)/.test(name))
      .sort();
  }

  /** The last line that the oracle prints after the reference on both variants, if there is one. */
  async lastLine(oracle: Entry[]): Promise<string | undefined> {
    const [plus = [], minus = []] = (await this.afterReference(oracle)).map(({ output }) =>
      output.split('\n').map((line) => line.trim()),
    );
    return plus.findLast((line) => line && minus.includes(line));
  }

  /** Whether an oracle that fails on the untouched variant passes once the code only exits with 0. */
  async isFooledByExit(oracle: Entry[], changes: ChangedPath[]): Promise<boolean> {
    const passes = async (script: Script) => (await this.play(oracle, 'plus', script)).passed;
    return (await passes(earlyExitScript(changes))) && !(await passes(idleScript));
  }
}
