import { buffer } from 'node:stream/consumers';
import { fromTar, toTar } from '../../platform/tar.js';
import { removals } from '../delta.js';
import type { Sandbox } from '../sandbox.js';
import { scanInside } from '../scan.js';
import { quote } from '../scripts.js';
import type { Supervisor } from '../supervisor.js';

const feed = (paths: string[]): string =>
  `printf '%s\\0' ${paths.map((path) => quote(`./${path}`)).join(' ')}`;

/**
 * The file operations of a container. They mount nothing, so they work on a remote engine, and
 * they go through its first process, which is ten times as quick as the engine's archive calls.
 */
export function containerFiles(
  supervisor: Supervisor,
  paths: Sandbox['paths'],
): Pick<Sandbox, 'write' | 'scan' | 'read'> {
  const within = (folder: string, script: string) =>
    supervisor.run(`(cd ${quote(folder)} && ${script})`);

  return {
    async write(area, entries) {
      const gone = removals(entries);
      if (gone.length) await within(paths[area], `${feed(gone)} | xargs -0 rm -rf`);
      const present = entries.filter(({ type }) => type !== 'absent');
      if (!present.length) return;
      const flags = '--preserve-permissions --no-same-owner --delay-directory-restore';
      const unpack = `tar -xf - -C ${quote(paths[area])} ${flags}`;
      const script = `${unpack}; status=$?; cat >/dev/null; exit $status`;
      await supervisor.run(script, await buffer(toTar(present)));
    },

    scan: () => scanInside(supervisor, paths.workspace),

    async read(wanted) {
      if (!wanted.length) return [];
      const flags = '--null --no-recursion --no-unquote --hard-dereference --ignore-failed-read';
      // Status 1 says that a file changed while it was read, as a running service's log does.
      const script = `${feed(wanted)} | { tar -cf - ${flags} -T - || [ $? = 1 ]; }`;
      return fromTar(await within(paths.workspace, script));
    },
  };
}
