// A dataset may come from a stranger, so it needs the user's consent for anything that it reaches
// outside itself. This file stores that consent and checks for it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isTempName, toJson, writeAtomic } from '../platform/atomic.js';
import { uniqueBy } from '../platform/collections.js';
import { ignoreErrorCodes } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';

/** One thing outside a dataset that its settings use: a user's folder, the network or a server. */
export interface Reach {
  /** A hash of the settings, so consent ends when they change. It is the same in every dataset. */
  id: string;
  /** The folder of the dataset. */
  root: string;
  /** The file in the dataset that holds the setting. */
  file: string;
  /** What the setting does, worded to follow the name of the file: "is a link to /etc". */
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

/** Drops each reach that the same consent covers as an earlier reach. */
export const uniqueReaches = (reaches: readonly Reach[]): Reach[] =>
  uniqueBy(reaches, ({ root, id }) => `${root}\n${id}`);

/** Is thrown when a dataset's settings lack the user's consent, and lists those in `reaches`. */
export class TrustError extends Error {
  override readonly name = 'TrustError';
  /** The message without its hint, for a caller that will ask the user itself. */
  readonly lines: string[];

  constructor(readonly reaches: Reach[]) {
    const lines = [
      'This dataset reaches outside itself, and you have not trusted these settings:',
      ...reaches.flatMap(describeReach).map((line) => `  ${line}`),
    ];
    const roots = [...new Set(reaches.map(({ root }) => root))].join(' and ');
    const hint = `To allow that, run \`paranoia trust\` in ${roots}. Without a terminal, add --yes.`;
    super([...lines, hint].join('\n'));
    this.lines = lines;
  }
}

/** Consent is not kept in the dataset, which could forge it, or in the cache, which is cleaned. */
const consentFolder = (): string =>
  join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'paranoia', 'trust');

const datasetConsentFolder = (root: string): string =>
  join(consentFolder(), hashJson(root).slice(0, 32));

const consentFile = ({ root, id }: Reach): string => join(datasetConsentFolder(root), `${id}.json`);

const consentRule = new AsyncLocalStorage<(id: string) => boolean>();

/** Lets `isAllowed` decide on each reach during `work`, for a worker's copies of datasets. */
export const withConsentRule = <T>(isAllowed: (id: string) => boolean, work: () => T): T =>
  consentRule.run(isAllowed, work);

export const isTrusted = (reach: Reach): boolean =>
  consentRule.getStore()?.(reach.id) ?? existsSync(consentFile(reach));

/** Whether the user has consented to these settings in any dataset on this machine. */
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

/** Withdraws every consent for the dataset in `root`, including consent to its earlier settings. */
export function revokeConsent(root: string): void {
  rmSync(datasetConsentFolder(root), { recursive: true, force: true });
}

/**
 * The paths that Paranoia uses in a dataset, each with the depth to which it is searched for links.
 * Below that depth, the readers of sources, pairs and episodes deal with links themselves.
 */
const linkSearchDepths = {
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

/** The links in working copies, replaced snapshots and deleted pairs are never followed. */
const copyOfSource = /^\.paranoia\/(work(\/[^/]+){2}|sources|deleted(\/[^/]+){3})\/[^/]+$/;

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

/** Resolves even a broken link, because writing to it would create its target. */
function resolveLink(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(dirname(path), readlinkSync(path));
  }
}

/**
 * Lists the links by which a dataset could have a private file read, published or replaced. The
 * dataset's own folder holds private things too, such as .git, .env and the mining store. So a
 * link is harmless only if it stays in its top folder and leads to nothing hidden.
 */
export function listLinkReaches(root: string): Reach[] {
  return Object.entries(linkSearchDepths).flatMap(([top, depth]) =>
    findLinks(root, top, depth).flatMap((file) => {
      const target = resolveLink(join(root, file));
      const parts = relative(join(root, top), target).split(sep);
      if (!parts.some((part) => part.startsWith('.'))) return [];
      return createReach({ link: file, target }, { root, file, what: `is a link to ${target}` });
    }),
  );
}
