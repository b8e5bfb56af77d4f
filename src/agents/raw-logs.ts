import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { escapes } from '../platform/paths.js';
import { fromTar } from '../platform/tar.js';
import { tail } from '../platform/text.js';
import { systemPath } from '../sandbox/environment.js';
import type { ExecOptions, Execution, Sandbox } from '../sandbox/sandbox.js';
import type { Logs } from './harnesses/harness.js';

/** The folder on this machine to which a harness's output goes as it comes. */
export class RawLogs implements Logs {
  readonly stdout: string;
  readonly kept = new Map<string, string>();
  private readonly stderr: string;

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    [this.stdout, this.stderr] = [join(folder, 'stdout.log'), join(folder, 'stderr.log')];
  }

  async exec(sandbox: Sandbox, argv: string[], options: ExecOptions): Promise<Execution> {
    const files = { stdout: openSync(this.stdout, 'w'), stderr: openSync(this.stderr, 'w') };
    // A full disk must fail this episode, and not the event loop.
    const failures: Error[] = [];
    try {
      const result = await sandbox.exec(argv, {
        ...options,
        onOutput(stream, chunk) {
          try {
            writeFileSync(files[stream], chunk);
          } catch (error) {
            failures[0] = error as Error;
          }
        },
      });
      if (failures[0]) throw failures[0];
      if (result.ended === 'flood') writeFileSync(files.stdout, '\n[… the rest is cut …]\n');
      return result;
    } finally {
      Object.values(files).forEach(closeSync);
    }
  }

  lastWords = (): string => tail(readFileSync(this.stderr, 'utf8').slice(-2000), 5);

  /** Copies the plain files at `path` in the sandbox's `config`. False if they were too large. */
  async keep(
    sandbox: Sandbox,
    config: string,
    path: string,
    bounds: ExecOptions,
  ): Promise<boolean> {
    const chunks: Buffer[] = [];
    // A host's tar may be BSD's, which lacks the flag.
    const links = '$(tar --version | grep -q GNU && echo --hard-dereference)';
    const script = `cd "$0" && find "$1" -type f -print0 | tar -cf - --null ${links} -T -`;
    const { ended } = await sandbox.exec(['bash', '-c', script, config, path], {
      ...bounds,
      env: { PATH: systemPath },
      onOutput: (stream, chunk) => stream === 'stdout' && chunks.push(chunk),
    });
    if (ended) return false;
    for (const entry of await fromTar(Buffer.concat(chunks))) {
      if (entry.type !== 'file' || escapes(entry.path)) continue;
      const file = join(this.folder, 'harness', entry.path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, entry.content);
      this.kept.set(entry.path, file);
    }
    return true;
  }
}
