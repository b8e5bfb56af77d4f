import { constants, openSync, readSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { errorCode } from '../../platform/errors.js';
import { runProgram } from '../../platform/programs.js';
import { Output } from '../commands.js';
import type { ExecOptions, ExecResult } from '../sandbox.js';

const streams = ['stdout', 'stderr'] as const;

/** As much as Linux lets a pipe hold. */
const pipeCapacity = 1024 * 1024;

/**
 * Named pipes for the commands of one sandbox. Node's own pipes are sockets, on which a script's
 * `>/dev/stderr` fails, and they could not be handed to a sandbox that is already running.
 */
export class Pipes {
  private readonly readers: Socket[] = [];
  private used = 0;
  private made = 0;

  private readonly first: Promise<void>;

  /** The first pipes are made while the sandbox starts. */
  constructor(private readonly folder: string) {
    this.first = this.make(2);
    this.first.catch(() => undefined);
  }

  /** Calls `start` with a name; the command's streams are that name's .stdin, .stdout and .stderr. */
  async run(options: ExecOptions, start: (name: string) => Promise<number>): Promise<ExecResult> {
    await this.first;
    if (this.used === this.made) await this.make(4);
    const name = `${this.used++}`;
    const path = `${this.folder}/${name}`;
    writeFileSync(`${path}.stdin`, options.stdin ?? '');
    const output = new Output(options);
    const drains = streams.map((stream) => {
      const fd = openSync(`${path}.${stream}`, constants.O_RDWR | constants.O_NONBLOCK);
      const reader = new Socket({ fd, readable: true, writable: false });
      const add = (chunk: Buffer) => {
        output.add(stream, chunk);
      };
      this.readers.push(reader.on('data', add));
      return () => {
        if (!reader.destroyed) add(drain(fd));
      };
    });
    // A background process may hold the pipes for ever, so the exit ends the output and no EOF does.
    return output.until(
      start(name).finally(() => {
        for (const finish of drains) finish();
      }),
    );
  }

  async close(): Promise<void> {
    await this.first.catch(() => undefined);
    for (const reader of this.readers) reader.destroy();
  }

  private async make(count: number): Promise<void> {
    const names = Array.from({ length: count }, () => `${this.folder}/${this.made++}`);
    await runProgram(['mkfifo', ...names.flatMap((name) => streams.map((s) => `${name}.${s}`))]);
  }
}

const spare = Buffer.allocUnsafe(pipeCapacity);

function drain(fd: number): Buffer {
  try {
    return Buffer.from(spare.subarray(0, readSync(fd, spare)));
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return Buffer.alloc(0);
    throw error;
  }
}
