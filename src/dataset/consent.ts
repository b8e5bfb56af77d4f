import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isTempName, toJson, writeAtomic } from '../platform/atomic.js';
import { ignoreErrorCodes } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';

/**
 * One thing that a dataset's settings reach outside the dataset: a folder of the user's, the
 * network or a server. A dataset may be a stranger's, so each reach needs the user's consent.
 */
export interface Reach {
  /** A hash of the settings, so consent ends when they change. It is the same in every dataset. */
  id: string;
  /** The folder of the dataset. */
  root: string;
  /** The file in the dataset that asks for it. */
  file: string;
  /** What it does, as the rest of a sentence that starts with the file. */
  what: string;
  /** Lines that the user should read before deciding, such as a script. */
  details: string[];
}

/** `settings` must cover everything that the user would want to be asked about again. */
export function createReach(
  settings: unknown,
  { root, file, what, details = [] }: Omit<Reach, 'id' | 'details'> & { details?: string[] },
): Reach {
  // A release is a dataset of its own, but shares the consent of the dataset that keeps it.
  const parent = join(root, '..', '..');
  const isRelease =
    basename(dirname(root)) === 'releases' && existsSync(join(parent, 'paranoia.yaml'));
  const place = isRelease
    ? { root: parent, file: relative(parent, join(root, file)) }
    : { root, file };
  return { id: hashJson(settings).slice(0, 32), ...place, what, details };
}

export const describeReach = ({ file, what, details }: Reach): string[] => [
  `${file}: ${what}`,
  ...details.map((line) => `  | ${line}`),
];

/** Keeps the first of the reaches that one consent covers. */
export function uniqueReaches(reaches: readonly Reach[]): Reach[] {
  const unique = new Map<string, Reach>();
  for (const reach of reaches) {
    const key = `${reach.root}\n${reach.id}`;
    if (!unique.has(key)) unique.set(key, reach);
  }
  return [...unique.values()];
}

/** The user has not consented to something that a dataset reaches. The command exits with status 2. */
export class TrustError extends Error {
  override readonly name = 'TrustError';
  /** The list alone, for whoever goes on to ask the user. */
  readonly lines: string[];

  constructor(readonly reaches: Reach[]) {
    const lines = [
      'This dataset reaches outside itself, and you have not trusted these settings:',
      ...reaches.flatMap(describeReach).map((line) => `  ${line}`),
    ];
    const roots = [...new Set(reaches.map(({ root }) => root))].join(' and ');
    const wayOut = `To allow that, run \`paranoia trust\` in ${roots}. Without a terminal, add --yes.`;
    super([...lines, wayOut].join('\n'));
    this.lines = lines;
  }
}

/** Consent is kept outside the dataset, which could forge it, and outside the cache, which is cleaned. */
const consentFolder = (): string =>
  join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'paranoia', 'trust');

const folderFor = (root: string): string => join(consentFolder(), hashJson(root).slice(0, 32));

const consentFile = ({ root, id }: Reach): string => join(folderFor(root), `${id}.json`);

const consentRule = new AsyncLocalStorage<(id: string) => boolean>();

/** Lets `isAllowed` decide on each reach of `work`. A worker's datasets are copies that nobody has seen. */
export const withConsentRule = <T>(isAllowed: (id: string) => boolean, work: () => T): T =>
  consentRule.run(isAllowed, work);

export const isTrusted = (reach: Reach): boolean =>
  consentRule.getStore()?.(reach.id) ?? existsSync(consentFile(reach));

/** Whether the user has consented to the same settings in any dataset. A worker has none of its own. */
export const isTrustedInAnyDataset = (id: string): boolean =>
  existsSync(consentFolder()) &&
  readdirSync(consentFolder()).some((name) =>
    existsSync(join(consentFolder(), name, `${id}.json`)),
  );

/** Throws a TrustError that lists every one of `reaches` that lacks consent. */
export function requireConsent(reaches: readonly Reach[]): void {
  const untrusted = uniqueReaches(reaches).filter((reach) => !isTrusted(reach));
  if (untrusted.length) throw new TrustError(untrusted);
}

/** Each consent is a file of its own, so parallel commands need no lock. */
export function recordConsent(reaches: readonly Reach[]): void {
  for (const reach of reaches) {
    const { root, file, what } = reach;
    writeAtomic(consentFile(reach), toJson({ root, file, what }));
  }
}

/** Withdraws every consent given to the dataset in `root`, to earlier settings too. */
export function revokeConsent(root: string): void {
  rmSync(folderFor(root), { recursive: true, force: true });
}

/**
 * What Paranoia reads or writes in a dataset, and how many folders deep a link there is followed.
 * Further down, the readers of sources, pairs and episodes deal with links themselves.
 */
const depths = {
  'paranoia.yaml': 0,
  'ABOUT.md': 0,
  'release.json': 0,
  '.paranoia': Infinity,
  labels: Infinity,
  memory: Infinity,
  mining: Infinity,
  pairs: 2,
  releases: 1,
  runs: 4,
  studies: Infinity,
  taxonomy: Infinity,
  templates: Infinity,
};

/** Working copies and replaced snapshots hold a repository's files, whose links are never followed. */
const copyOfSource = /^\.paranoia\/(work\/[^/]+\/[^/]+|sources)\/[^/]+$/;

function findLinks(root: string, path: string, depth: number): string[] {
  const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) return [path];
  if (!stat?.isDirectory() || copyOfSource.test(path)) return [];
  if (depth === 0 && !path.endsWith('/base-tasks')) return [];
  // Another command may have removed the folder meanwhile, as it does with a lock.
  const children = ignoreErrorCodes(['ENOENT'], () =>
    readdirSync(join(root, path), { withFileTypes: true }),
  );
  return (children ?? [])
    .filter((child) => child.isSymbolicLink() || (child.isDirectory() && !isTempName(child.name)))
    .flatMap((child) => findLinks(root, `${path}/${child.name}`, Math.max(0, depth - 1)));
}

/** A link that leads nowhere can still be written through. */
function resolveLink(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(dirname(path), readlinkSync(path));
  }
}

/**
 * The links by which a dataset could have a private file read, published or replaced. A dataset's
 * own folder holds private things too, such as .git, .env and the mining store. So a link is
 * harmless only if it stays in its top folder and leads to nothing hidden.
 */
export function listLinkReaches(root: string): Reach[] {
  return Object.entries(depths).flatMap(([top, depth]) =>
    findLinks(root, top, depth).flatMap((file) => {
      const target = resolveLink(join(root, file));
      const parts = relative(join(root, top), target).split(sep);
      if (!parts.some((part) => part.startsWith('.'))) return [];
      return createReach({ link: file, target }, { root, file, what: `is a link to ${target}` });
    }),
  );
}
