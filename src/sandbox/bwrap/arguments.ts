import {
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import type { Limits } from '../../dataset/schemas/config.js';
import { isWithin } from '../../platform/locations.js';
import {
  agentUid,
  mountPoints,
  readCertificateSettings,
  readOnlyFilesPath,
  sandboxPaths,
} from '../environment.js';
import {
  findInstallation,
  isInSystem,
  systemFolders,
  type Installation,
  type Toolchain,
} from '../local/toolchain.js';
import type { Mounts } from '../sandbox.js';

export interface BwrapSpec extends Mounts {
  /** Holds the workspace and the home folder. */
  folder: string;
  /** Whether writes go to a private overlay, and leave `folder` as it is. */
  overlay: boolean;
  network: boolean;
  toolchain: Toolchain;
  hidden: string[];
  env: Record<string, string>;
  /** One that makes a base has none. */
  limits?: Limits;
}

export const pipesInside = '/run/pipes';

/** The parts of /usr that hold this machine's own settings, data and projects. */
const privateInUsr = ['/usr/local/etc', '/usr/local/var', '/usr/local/src', '/usr/src'];

/** What programs need of /etc. The rest of it describes the machine and its users. */
const neededOfEtc =
  /^(alternatives|ld\.so\..*|os-release|mime\.types|protocols|services|nsswitch\.conf|fonts|ca-certificates|crypto-policies|python[\d.]*|java.*)$/;
const certificates = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/tls/certs',
];

const readOnly = (path: string, target = path) => ['--ro-bind-try', path, target];

/** Shows each path once. A link among them stays a link, since programs find their files by it. */
function showInstallations(installations: Installation[]): { tools: string[]; mounts: string[] } {
  const all = [...new Set(installations.flatMap(({ shown }) => shown))];
  const tools = all.filter(
    (path) => !isInSystem(path) && !all.some((top) => top !== path && isWithin(top, path)),
  );
  const show = (path: string) =>
    lstatSync(path).isSymbolicLink() && all.includes(realpathSync(path))
      ? ['--symlink', realpathSync(path), path]
      : readOnly(path);
  const mask = (path: string) =>
    lstatSync(path).isDirectory() ? ['--tmpfs', path] : readOnly('/dev/null', path);
  const masked = [...new Set(installations.flatMap((each) => each.masked))];
  return { tools, mounts: [...tools.flatMap(show), ...masked.flatMap(mask)] };
}

function identity(scratch: string, network: boolean): string[] {
  const files = {
    passwd: `agent:x:${agentUid}:${agentUid}::${sandboxPaths.home}:/bin/bash\n`,
    group: `agent:x:${agentUid}:\n`,
    ...(network ? {} : { hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n' }),
  };
  return Object.entries(files).flatMap(([name, content]) => {
    writeFileSync(`${scratch}/${name}`, content);
    return readOnly(`${scratch}/${name}`, `/etc/${name}`);
  });
}

/** The arguments for a sandbox that sees the system's programs, its toolchain, and nothing else. */
export function bwrapArguments(scratch: string, mounts: BwrapSpec): string[] {
  const { folder, overlay, network, toolchain, hidden, env, program, readOnlyFiles, onConnection } =
    mounts;
  const system = systemFolders.filter(existsSync);
  const listener = onConnection ? [findInstallation(process.execPath)] : [];
  const installed = showInstallations([...toolchain.installations, ...listener]);
  const etc = [...readdirSync('/etc').filter((name) => neededOfEtc.test(name)), ...certificates];
  const forNetwork = [
    '/etc/resolv.conf',
    '/etc/hosts',
    ...Object.values(readCertificateSettings()),
  ];
  const isShown = (path: string) =>
    existsSync(path) &&
    [...system, ...installed.tools].some((top) => top !== path && isWithin(top, path));
  const area = (name: 'workspace' | 'home') =>
    overlay
      ? ['--overlay-src', `${folder}/${name}`, '--tmp-overlay', sandboxPaths[name]]
      : ['--bind', `${folder}/${name}`, sandboxPaths[name]];

  return [
    ['--unshare-all', '--unshare-user', ...(network ? ['--share-net'] : [])],
    ['--uid', `${agentUid}`, '--gid', `${agentUid}`, '--cap-drop', 'ALL', '--hostname', 'sandbox'],
    ['--as-pid-1', '--die-with-parent', '--new-session'],
    ['--proc', '/proc', '--dev', '/dev'],
    ['--tmpfs', '/tmp', '--dir', '/var/tmp', '--tmpfs', sandboxPaths.staging],
    ...system.map((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : readOnly(path),
    ),
    ...privateInUsr.filter(existsSync).map((path) => ['--tmpfs', realpathSync(path)]),
    ...etc.map((name) => readOnly(`/etc/${name}`)),
    identity(scratch, network),
    area('workspace'),
    area('home'),
    installed.mounts,
    ...(network ? forNetwork : []).map((path) => readOnly(path)),
    ...hidden.filter(isShown).map((path) => ['--tmpfs', path]),
    program ? readOnly(program.folder, mountPoints.program) : [],
    readOnlyFiles ? readOnly(`${scratch}/readOnlyFiles`, readOnlyFilesPath) : [],
    readOnly(`${scratch}/pipes`, pipesInside),
    ...Object.entries(env).map(([name, value]) => ['--setenv', name, value]),
  ].flat();
}
