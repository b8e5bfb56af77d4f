import { randomBytes } from 'node:crypto';
import type { Writable } from 'node:stream';
import { shellQuote } from './commands.js';
import { systemPath } from './environment.js';
import { SandboxError, type FileListing, type FileStat, type ProcessInfo } from './sandbox.js';

/** Builtins alone, so that it works when the sandbox may start no further process. */
const listProcesses = `
for p in /proc/[0-9]*; do
  [ $p != /proc/1 ] || continue
  stat= args=()
  IFS= read -rd '' stat <$p/stat
  while IFS= read -rd '' arg || [ -n "$arg" ]; do args+=("$arg"); done <$p/cmdline
  printf '%s\\0%s\\0' "$stat" "\${args[*]}"
done 2>/dev/null`;

/** A process as /proc gives it, unless it has already exited. */
export function parseProcess(stat: string, command: string) {
  const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || state === 'Z') return undefined;
  const process: ProcessInfo = { pid: parseInt(stat), parent: Number(parent), command };
  return { process, session: Number(session) };
}

/**
 * The shell that is process 1 of an isolating sandbox, reading commands from its stdin. No signal
 * from inside can end it, and the sandbox ends with its stdin, so none outlives a killed runner.
 */
export class Supervisor {
  private readonly nonce = randomBytes(12).toString('hex');
  private readonly ending = new RegExp(`\\n${this.nonce} (\\d+)\\n$`);
  private chunks: Buffer[] = [];
  private recent = '';
  private errors = '';
  private waiting?: { resolve: (reply: Reply) => void; reject: (error: Error) => void };
  private gone = false;

  constructor(private readonly stdin: Writable) {
    stdin.on('error', () => {
      this.onEnd();
    });
  }

  onStdout(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.recent = (this.recent + chunk.subarray(-64).toString('latin1')).slice(-64);
    const end = this.ending.exec(this.recent);
    if (!end) return;
    const stdout = Buffer.concat(this.chunks).subarray(0, -end[0].length);
    [this.chunks, this.recent] = [[], ''];
    this.waiting?.resolve({ status: Number(end[1]), stdout, stderr: this.errors.trim() });
  }

  onStderr(chunk: Buffer): void {
    this.errors = (this.errors + chunk.toString()).slice(-1000);
  }

  onEnd(): void {
    this.gone = true;
    const said = this.errors.trim();
    this.waiting?.reject(new SandboxError(said || 'the sandbox ended unexpectedly'));
  }

  /** `input` follows the script down the shell's stdin, so the script must read all of it. */
  ask(script: string, input?: Buffer): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      if (this.gone) {
        this.onEnd();
        return;
      }
      this.errors = '';
      const command = input
        ? `head -c ${input.length} | { ${script}\n}`
        : `{ ${script}\n} </dev/null`;
      this.stdin.write(`${command}; printf '\\n${this.nonce} %d\\n' $?\n`);
      if (input) this.stdin.write(input);
    });
  }

  /** The stdout of a script that must succeed. */
  async run(script: string, input?: Buffer): Promise<Buffer> {
    const { status, stdout, stderr } = await this.ask(script, input);
    if (status === 0) return stdout;
    throw new SandboxError(`a step in the sandbox exited with status ${status}: ${stderr}`);
  }

  async processes(): Promise<ProcessInfo[]> {
    const fields = (await this.ask(listProcesses)).stdout.toString().split('\0');
    return fields.flatMap((stat, at) =>
      at % 2 ? [] : (parseProcess(stat, fields[at + 1] ?? '')?.process ?? []),
    );
  }

  async halt(): Promise<void> {
    // "kill -1" means every process in reach, so it must only ever run as a namespace's first.
    await this.ask('[ $$ = 1 ] && while kill -9 -1 2>/dev/null; do :; done');
  }
}

interface Reply {
  status: number;
  stdout: Buffer;
  stderr: string;
}

const types: Record<string, FileStat['type']> = { f: 'file', d: 'folder', l: 'symlink' };

/** An agent may have locked itself, and so us, out of what it wrote. */
const unlock =
  '\\( -type d ! -perm -500 -exec chmod u+rx {} \\; -o -type f ! -perm -400 -exec chmod u+r {} \\; \\)';

/** Lists a workspace with GNU find inside its sandbox, which leaves this thread free meanwhile. */
export async function scanInside(supervisor: Supervisor, workspace: string): Promise<FileListing> {
  const format = shellQuote('%y %s %m %T@ %C@ %i\\0%P\\0');
  const script = `PATH=${systemPath} find ${shellQuote(workspace)} ${unlock} , -printf ${format}`;
  // A path that vanishes or cannot be entered fails the command, and costs only that path.
  const fields = (await supervisor.ask(script)).stdout.toString().split('\0');
  const listing: FileListing = new Map();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const stamp = fields[at] ?? '';
    const type = types[stamp.charAt(0)];
    if (!type) continue;
    const [, size, , time = ''] = stamp.split(' ');
    const [seconds = '', fraction = ''] = time.split('.');
    const modified = BigInt(seconds) * 1_000_000_000n + BigInt(fraction.slice(0, 9));
    listing.set(fields[at + 1] ?? '', { type, size: Number(size), modified, stamp });
  }
  return listing;
}
