import { constants, openSync, readSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { ignoreErrorCodes } from '../../platform/errors.js';
import { runProgram } from '../../platform/programs.js';
import { MiB } from '../../platform/text-file.js';
import { OutputCollector } from '../commands.js';
import type { ExecOptions, ExecResult } from '../sandbox.js';

const streams = ['stdout', 'stderr'] as const;

/**
 * Named pipes for the commands of one sandbox. Node's own pipes are sockets, on which a script's
 * `>/dev/stderr` fails, and they could not be handed to a sandbox that is already running.
 */
export class Pipes {
  private readonly readers: Socket[] = [];
  private readonly firstPipes: Promise<void>;
  private createdCount = 0;
  private usedCount = 0;

  /** The pipes for the first two commands are made while the sandbox starts. */
  constructor(private readonly folder: string) {
    this.firstPipes = this.createPipes(2);
    // A failure shows when `run` awaits them.
    this.firstPipes.catch(() => undefined);
  }

  /** `start` gets a name, and must run the command on NAME.stdin, NAME.stdout and NAME.stderr. */
  async run(options: ExecOptions, start: (name: string) => Promise<number>): Promise<ExecResult> {
    await this.firstPipes;
    if (this.usedCount === this.createdCount) await this.createPipes(4);
    const name = `${this.usedCount++}`;
    writeFileSync(`${this.folder}/${name}.stdin`, options.stdin ?? '');

    const output = new OutputCollector(options);
    const opened = streams.map((stream) => {
      const path = `${this.folder}/${name}.${stream}`;
      const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
      const reader = new Socket({ fd, readable: true, writable: false });
      reader.on('data', (chunk: Buffer) => output.add(stream, chunk));
      this.readers.push(reader);
      return { stream, fd, reader };
    });
    // A background process may hold the pipes open for ever, so the command's exit ends the output.
    const exitCode = start(name).finally(() => {
      for (const { stream, fd, reader } of opened) {
        if (!reader.destroyed) output.add(stream, readRemainder(fd));
      }
    });
    return output.waitFor(exitCode);
  }

  async close(): Promise<void> {
    await this.firstPipes.catch(() => undefined);
    for (const reader of this.readers) reader.destroy();
  }

  private async createPipes(count: number): Promise<void> {
    const names = Array.from({ length: count }, () => `${this.folder}/${this.createdCount++}`);
    const paths = names.flatMap((name) => streams.map((stream) => `${name}.${stream}`));
    await runProgram(['mkfifo', ...paths]);
  }
}

/** This is as much as Linux lets a pipe hold. */
const readBuffer = Buffer.allocUnsafe(MiB);

function readRemainder(fd: number): Buffer {
  const length = ignoreErrorCodes(['EAGAIN'], () => readSync(fd, readBuffer)) ?? 0;
  return Buffer.from(readBuffer.subarray(0, length));
}
