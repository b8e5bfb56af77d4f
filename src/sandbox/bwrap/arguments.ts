// Builds bwrap's arguments. A sandbox sees the system's programs and its toolchain, and nothing else
// of this machine.
import {
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import type { Limits } from '../../dataset/schemas/config.js';
import { union } from '../../platform/collections.js';
import { isWithin } from '../../platform/locations.js';
import {
  agentUid,
  mountPoints,
  readCertificateSettings,
  readOnlyFilesPath,
  sandboxPaths,
} from '../environment.js';
import type { Mounts } from '../sandbox.js';
import { findInstallation, isInSystem, systemFolders, type Installation } from './installations.js';

export interface BwrapSpec extends Mounts {
  /** The folder that holds `workspace` and `home`. */
  folder: string;
  /** Whether writes go to a private overlay, and leave `folder` as it is. */
  overlay?: boolean;
  network?: boolean;
  installations: Installation[];
  hidden: string[];
  env: Record<string, string>;
  /** A sandbox that builds a base has no limits. */
  limits?: Limits;
}

/** Where the sandbox sees the named pipes for its commands. */
export const pipesPath = '/run/pipes';

/** The parts of /usr that hold this machine's own settings, data and projects. */
const privateInUsr = ['/usr/local/etc', '/usr/local/var', '/usr/local/src', '/usr/src'];

/** What programs need from /etc. The rest of it describes the machine and its users. */
const neededInEtc =
  /^(alternatives|ld\.so\..*|os-release|mime\.types|protocols|services|nsswitch\.conf|fonts|ca-certificates|crypto-policies|python[\d.]*|java.*)$/;
const certificatesInEtc = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/tls/certs',
];

const showReadOnly = (path: string, target = path) => ['--ro-bind-try', path, target];

const coverFolder = (path: string) => ['--tmpfs', path];

/** Later mounts lie over earlier ones, so the order matters. It also writes files into `scratch`. */
export function buildBwrapArguments(scratch: string, spec: BwrapSpec): string[] {
  const { folder, overlay, network = false, program } = spec;
  const system = systemFolders.filter(existsSync);
  // The socket for the gateway is opened by a Node inside the sandbox.
  const node = spec.onConnection ? [findInstallation(process.execPath)] : [];
  const installed = showInstallations([...spec.installations, ...node]);
  const etc = [
    ...readdirSync('/etc').filter((name) => neededInEtc.test(name)),
    ...certificatesInEtc,
  ];
  const networkFiles = network
    ? ['/etc/resolv.conf', '/etc/hosts', ...Object.values(readCertificateSettings())]
    : [];
  const isInShownFolder = (path: string) =>
    existsSync(path) &&
    [...system, ...installed.roots].some((root) => isStrictlyWithin(root, path));
  const mountWritable = (name: 'workspace' | 'home') =>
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
      lstatSync(path).isSymbolicLink()
        ? ['--symlink', readlinkSync(path), path]
        : showReadOnly(path),
    ),
    ...privateInUsr.filter(existsSync).map((path) => coverFolder(realpathSync(path))),
    ...etc.map((name) => showReadOnly(`/etc/${name}`)),
    showOwnEtcFiles(scratch, network),
    mountWritable('workspace'),
    mountWritable('home'),
    installed.arguments,
    ...networkFiles.map((path) => showReadOnly(path)),
    ...spec.hidden.filter(isInShownFolder).map(coverFolder),
    program ? showReadOnly(program.folder, mountPoints.program) : [],
    spec.readOnlyFiles ? showReadOnly(`${scratch}/read-only`, readOnlyFilesPath) : [],
    showReadOnly(`${scratch}/pipes`, pipesPath),
    ...Object.entries(spec.env).map(([name, value]) => ['--setenv', name, value]),
  ].flat();
}

const isStrictlyWithin = (folder: string, path: string) =>
  folder !== path && isWithin(folder, path);

/** Shows each path once. A link stays a link, since programs find their files by following it. */
function showInstallations(installations: Installation[]) {
  const paths = union(...installations.map(({ shown }) => shown));
  const roots = paths.filter(
    (path) => !isInSystem(path) && !paths.some((other) => isStrictlyWithin(other, path)),
  );
  const show = (path: string) =>
    lstatSync(path).isSymbolicLink() && paths.includes(realpathSync(path))
      ? ['--symlink', realpathSync(path), path]
      : showReadOnly(path);
  const cover = (path: string) =>
    lstatSync(path).isDirectory() ? coverFolder(path) : showReadOnly('/dev/null', path);
  const masked = union(...installations.map((each) => each.masked));
  return { roots, arguments: [...roots.flatMap(show), ...masked.flatMap(cover)] };
}

/** Gives the sandbox a list of users and hosts that says nothing about this machine. */
function showOwnEtcFiles(scratch: string, network: boolean): string[] {
  const files = {
    passwd: `agent:x:${agentUid}:${agentUid}::${sandboxPaths.home}:/bin/bash\n`,
    group: `agent:x:${agentUid}:\n`,
    ...(network ? {} : { hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n' }),
  };
  return Object.entries(files).flatMap(([name, content]) => {
    writeFileSync(`${scratch}/${name}`, content);
    return showReadOnly(`${scratch}/${name}`, `/etc/${name}`);
  });
}
