import { randomBytes } from 'node:crypto';
import type { Writable } from 'node:stream';
import { shellQuote } from './commands.js';
import { systemPath } from './environment.js';
import { parseProcess } from './processes.js';
import {
  SandboxError,
  type FileListing,
  type FileStat,
  type OutputStream,
  type ProcessInfo,
} from './sandbox.js';

interface ScriptResult {
  status: number;
  stdout: Buffer;
  stderr: string;
}

/**
 * This uses only builtins, so it works when the sandbox may start no further process. `arg` is emptied
 * before each read, because reading a process that has just ended fails and leaves the variable as it was.
 */
const listProcessesScript = `
for p in /proc/[0-9]*; do
  [ $p != /proc/1 ] || continue
  stat= args=()
  IFS= read -rd '' stat <$p/stat
  while arg=; IFS= read -rd '' arg || [ -n "$arg" ]; do args+=("$arg"); done <$p/cmdline
  printf '%s\\0%s\\0' "$stat" "\${args[*]}"
done 2>/dev/null`;

/**
 * Kills every other process, and waits until none of their threads runs. It must not wait until they
 * are gone: a signal that interrupts `wait` can make bash miss a dead child, which then stays listed.
 * "kill -1" means every process in reach, so it must only ever run as a namespace's process 1.
 */
const haltScript = `
while [ $$ = 1 ] && kill -9 -1; do
  for t in /proc/[0-9]*/task/*; do
    [ $t != /proc/1/task/1 ] || continue
    stat=
    IFS= read -rd '' stat <$t/stat
    [[ \${stat##*) } != [!ZX]* ]] || continue 2
  done
  break
done 2>/dev/null`;

/** A `find` expression that restores read access, which an agent may have taken from its files. */
const restoreAccess =
  '\\( -type d ! -perm -500 -exec chmod u+rx {} \\; -o -type f ! -perm -400 -exec chmod u+r {} \\; \\)';

const typesByLetter: Record<string, FileStat['type']> = { f: 'file', d: 'folder', l: 'symlink' };

/**
 * Controls the bash that is process 1 of a Docker or bwrap sandbox, and reads commands from its
 * stdin. No signal from inside can end process 1. The sandbox ends when that stdin closes, so no
 * sandbox outlives a Paranoia that was killed.
 */
export class Supervisor {
  /** The shell prints this random marker and the exit status after each script. */
  private readonly marker = randomBytes(12).toString('hex');
  private readonly endPattern = new RegExp(`\\n${this.marker} (\\d+)\\n$`);
  private chunks: Buffer[] = [];
  private stdoutTail = '';
  private stderrTail = '';
  private pending?: { resolve: (result: ScriptResult) => void; reject: (error: Error) => void };
  private hasEnded = false;

  constructor(private readonly stdin: Writable) {
    stdin.on('error', () => this.onEnd());
  }

  onOutput(stream: OutputStream, chunk: Buffer): void {
    if (stream === 'stderr') {
      this.stderrTail = (this.stderrTail + chunk.toString()).slice(-1000);
      return;
    }
    this.chunks.push(chunk);
    this.stdoutTail = (this.stdoutTail + chunk.subarray(-64).toString('latin1')).slice(-64);
    const end = this.endPattern.exec(this.stdoutTail);
    if (!end) return;
    const stdout = Buffer.concat(this.chunks).subarray(0, -end[0].length);
    this.chunks = [];
    this.stdoutTail = '';
    this.pending?.resolve({ status: Number(end[1]), stdout, stderr: this.stderrTail.trim() });
  }

  onEnd(): void {
    this.hasEnded = true;
    const message = this.stderrTail.trim() || 'the sandbox ended unexpectedly';
    this.pending?.reject(new SandboxError(message));
  }

  /** Runs a script that may fail. `input` follows it on the shell's stdin, so it must read it all. */
  tryRun(script: string, input?: Buffer): Promise<ScriptResult> {
    return new Promise((resolve, reject) => {
      // What the shell printed before its first script says why it did not start.
      if (this.pending && !this.hasEnded) this.stderrTail = '';
      this.pending = { resolve, reject };
      if (this.hasEnded) {
        this.onEnd();
        return;
      }
      const command = input
        ? `head -c ${input.length} | { ${script}\n}`
        : `{ ${script}\n} </dev/null`;
      this.stdin.write(`${command}; printf '\\n${this.marker} %d\\n' $?\n`);
      if (input) this.stdin.write(input);
    });
  }

  /** Runs a script that must succeed, and returns its stdout. */
  async run(script: string, input?: Buffer): Promise<Buffer> {
    const { status, stdout, stderr } = await this.tryRun(script, input);
    if (status === 0) return stdout;
    throw new SandboxError(`a step in the sandbox exited with status ${status}: ${stderr}`);
  }

  /** Returns whether a condition such as `[ -d /path ]` holds in the sandbox. */
  async test(condition: string): Promise<boolean> {
    return (await this.tryRun(condition)).status === 0;
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    const records = await this.readRecords(listProcessesScript);
    return records.flatMap(([stat, command]) => parseProcess(stat, command)?.process ?? []);
  }

  /** Lists a workspace with GNU find inside the sandbox, which leaves this thread free meanwhile. */
  async scan(workspace: string): Promise<FileListing> {
    const format = shellQuote('%y %s %m %T@ %C@ %i\\0%P\\0');
    const script = `PATH=${systemPath} find ${shellQuote(workspace)} ${restoreAccess} , -printf ${format}`;
    const listing: FileListing = new Map();
    // A path that vanishes or cannot be entered makes find fail, but only that path is lost.
    for (const [stamp, path] of await this.readRecords(script)) {
      const [letter = '', size, , time = ''] = stamp.split(' ');
      const type = typesByLetter[letter];
      if (!type) continue;
      const [seconds = '', fraction = ''] = time.split('.');
      const modified = BigInt(seconds) * 1_000_000_000n + BigInt(fraction.slice(0, 9));
      listing.set(path, { type, size: Number(size), modified, stamp });
    }
    return listing;
  }

  async halt(): Promise<void> {
    await this.tryRun(haltScript);
  }

  /** Runs a script that prints records of two fields, each ended by a NUL. */
  private async readRecords(script: string): Promise<[string, string][]> {
    const records = (await this.tryRun(script)).stdout.toString().matchAll(/([^\0]*)\0([^\0]*)\0/g);
    return [...records].map(([, first = '', second = '']) => [first, second]);
  }
}
