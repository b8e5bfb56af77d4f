import { systemPath } from './environment.js';
import type { Listing, Stat } from './sandbox.js';
import { quote } from './scripts.js';
import type { Supervisor } from './supervisor.js';

const types: Record<string, Stat['type']> = { f: 'file', d: 'folder', l: 'symlink' };

/** An agent may have locked itself, and so us, out of what it wrote. */
const unlock =
  '\\( -type d ! -perm -500 -exec chmod u+rx {} \\; -o -type f ! -perm -400 -exec chmod u+r {} \\; \\)';

/** Lists a workspace with GNU find inside its sandbox, which leaves this thread free meanwhile. */
export async function scanInside(supervisor: Supervisor, workspace: string): Promise<Listing> {
  const format = quote('%y %s %m %T@ %C@ %i\\0%P\\0');
  const script = `PATH=${systemPath} find ${quote(workspace)} ${unlock} , -printf ${format}`;
  // A path that vanishes or cannot be entered fails the command, and costs only that path.
  const fields = (await supervisor.ask(script)).stdout.toString().split('\0');
  const listing: Listing = new Map();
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
