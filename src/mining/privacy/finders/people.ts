// Finds what identifies a person or a machine: e-mail addresses, home folders, account names, and
// IP and MAC addresses.
import { isIPv4, isIPv6 } from 'node:net';
import type { Word } from '../known-values.js';
import { genericAccounts, ordinaryWords } from '../secret-names.js';
import {
  createSpan,
  escapeSequence,
  findMatches,
  findMatchesAt,
  isWordStart,
  matchAt,
  readWordBefore,
  type Span,
} from '../spans.js';

const emailDomain = /@(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z0-9(])/y;
const localPart = /(?<=([A-Za-z0-9_\u00c0-\u024f][\w.+\u00c0-\u024f-]{0,63}))/y;
const afterUrlPassword = /(?<=:\/\/[^\s:/"'\\]{0,100}:[^\s/"'\\]{0,300})/y;

const fileOrUnit =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|[cm]?[jt]sx?|json|css|html|txt|lock|patch|tgz|gz|ya?ml|service|socket|timer)$/i;
const impersonalMailbox = /^(?:git|hg|no-?reply)$/i;

export function* findEmails(text: string): Generator<Span> {
  for (const { index, 0: host } of findMatchesAt('@', emailDomain, text)) {
    const local = readWordBefore(localPart, text, index);
    if (!local || impersonalMailbox.test(local) || fileOrUnit.test(host)) continue;
    if (matchAt(afterUrlPassword, text, index)) continue;
    const address = local + host;
    yield createSpan(index - local.length, address, 'email', address.toLowerCase());
  }
}

const homeFolder = /[/\\-](?:home|Users|users)(?=[/\\-])/g;

/** What may come before a home folder. After anything else, it is `src/home/` or a web route. */
const pathRoots = [
  String.raw`(?:^|[^\w.)\]}/\\@~*-]|${escapeSequence}|(?:^|\s)(?:-[A-Za-z]|[ab])|:\/\/|\.\.\.)`,
  String.raw`(?:\/(?:mnt\/[a-z]|cygdrive\/[a-z]|[a-z]|var|usr|export|private|Volumes\/[\w ]{1,40}|Volumes\/Data))`,
  String.raw`wsl(?:\$|\.localhost)[/\\]{1,4}[\w.-]{1,40}`,
];
const pathRoot = new RegExp(String.raw`(?<=(?:${pathRoots.join('|')})\\{0,7})`, 'y');
const drive = /(?<=(?:[A-Za-z]:|\/mnt\/[a-z])\\{0,7})/y;
const slugRoot = new RegExp(
  String.raw`(?<=(?:^|[^\w-]|${escapeSequence})(?:[A-Za-z]-|-mnt-[a-z])?)`,
  'y',
);

const nameLetter = String.raw`[\p{L}\p{N}_]`;
const accountName = String.raw`${nameLetter}(?:[\p{L}\p{N}_.-]{0,62}${nameLetter})?`;
const unixName = new RegExp(String.raw`(${accountName})`, 'uy');
/** A Windows name may contain spaces, but only a following slash shows that they belong to the name. */
const windowsName = new RegExp(
  String.raw`[/\\]{0,7}(${accountName}(?: \p{Lu}[\p{L}.]{0,30}){1,2}(?=[/\\])|${accountName})`,
  'uy',
);
const slugName = /([A-Za-z0-9]{1,40})/y;
const notAnAccount = /^\d+$|\.(?:[jt]sx?|vue|html|css|md|py|json|php|png)$/;

/** Chooses the pattern for the name after a folder such as `/home/`, if that is a real home folder. */
function chooseNamePattern(text: string, at: number, folder: string): RegExp | undefined {
  const isOnDrive = !!matchAt(drive, text, at);
  if (folder.includes('users') && !isOnDrive) return undefined;
  if (folder.startsWith('-'))
    return folder.endsWith('-') && matchAt(slugRoot, text, at) ? slugName : undefined;
  if (folder.endsWith('-') || !matchAt(pathRoot, text, at)) return undefined;
  return isOnDrive || folder.endsWith('\\') ? windowsName : unixName;
}

/** Finds the account in `/home/alice`, and in the `-home-alice-shop` that Claude Code makes of a path. */
export function* findHomeFolders(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(homeFolder, text)) {
    const end = index + found.length + 1;
    const pattern = chooseNamePattern(text, index, text.slice(index, end));
    const match = pattern && matchAt(pattern, text, end);
    if (!match) continue;
    const [whole, account = ''] = match;
    const value = account.toLowerCase();
    if (!genericAccounts.has(value) && !notAnAccount.test(value))
      yield createSpan(match.index + whole.length - account.length, account, 'home', value);
  }
}

const accountLabel =
  /Author: |Committer: |-off-by: |[Aa]uthored-[Bb]y: |user\.name|USER(?:NAME)?=|LOGNAME=/g;
const personName = String.raw`\p{L}[\p{L}\p{N}._'-]{0,40}(?: \p{L}[\p{L}\p{N}._'-]{0,40}){0,4}`;
const nameAfterLabel = new RegExp(
  [
    String.raw`(?<=: ) {0,8}(${personName})(?= <)`,
    String.raw`(?<=(?:config|--global|--local|-c) user\.name)[ =]\\?["'](${personName})(?=\\?["'])`,
    String.raw`(?<=(?:config|--global|--local|-c) user\.name)[ =](\p{L}[\p{L}\p{N}._-]{0,40})(?= {0,2}(?:$|[\n;&\\]))`,
    String.raw`(?<=(?:^|\s|\\n)user\.name)=(${personName})(?=$|[\r\n\\])`,
    String.raw`(?<=(?:^|\s|\\n)(?:USER|USERNAME|LOGNAME)=)(\p{L}[\p{L}\p{N}._-]{0,40})(?=$|[\s\\])`,
  ].join('|'),
  'uy',
);

/** The rest of a shell prompt: `@host:~/src$`, `@host src %`, `@host src]$` or `@host MINGW64`. */
const shellPrompt =
  /@[A-Za-z][\w.-]{0,62}(?::(?:~|\/(?!\/))| [^\s\0]{1,60}(?: %|\][$#])(?!\S)| MINGW)/y;
const fileListing =
  /r[w-][xsS-][r-][w-][xsS-][r-][w-][xtT-][@+.]? {1,8}\d{1,6} ([A-Za-z][\w.-]{0,31})(?= )/g;
const loginBefore = /(?<=([A-Za-z0-9][\w.-]{0,31}))/y;

/** Yields the names in git's output, environment variables, shell prompts and `ls -l`. */
function* readAccountNames(text: string): Generator<{ name: string; end: number }> {
  for (const { index, 0: label } of findMatches(accountLabel, text)) {
    const match = matchAt(nameAfterLabel, text, index + label.length);
    if (match) yield { name: match.slice(1).join(''), end: match.index + match[0].length };
  }
  for (const { index } of findMatchesAt('@', shellPrompt, text))
    yield { name: readWordBefore(loginBefore, text, index), end: index };
  for (const { index, 0: found, 1: owner = '' } of findMatches(fileListing, text))
    yield { name: owner, end: index + found.length };
}

export function* findAccounts(text: string): Generator<Span> {
  for (const { name, end } of readAccountNames(text)) {
    const value = name.toLowerCase();
    if (name && !genericAccounts.has(value) && !value.startsWith('claude '))
      yield createSpan(end - name.length, name, 'account', value);
  }
}

/** Where an account name is expected: in `ls -l`, the output of `id`, `~name`, `chown name`, `name@host`. */
const accountExpected = new RegExp(
  String.raw`(?<=[r-][w-][xsStT-][@+.]? {1,8}\d{1,6} (?:[\w.-]{1,32} {1,16})?|[ug]id=\d{1,10}\(|(?:\s|${escapeSequence})~|chown (?:-R )?(?:\w{1,32}:)?|[/\\](?:home|Users)[/\\]{1,4})|[\w.-]{1,32}@[A-Za-z]`,
  'y',
);

/** Lists the spellings of a known account name that are replaced throughout the log. */
export function listAccountSpellings(value: string): Word[] {
  const isOrdinary = value.length < 3 || ordinaryWords.has(value);
  const slug = value.replace(/[ ._]/g, '-');
  return [...new Set([value, slug])].map((text) => ({
    text,
    kind: 'account',
    value,
    onlyWhere: isOrdinary ? accountExpected : undefined,
  }));
}

const lastThreeParts = /\.\d{1,3}\.\d{1,3}\.\d{1,3}(?![A-Za-z0-9]|\.\d)/g;
const firstPart = /(?<=(\d{1,3}))/y;
const beforeVersion =
  /(?<=\d\.|(?:version|release|build|section|\bver|\bv)\W{0,6}|[=~<>]= ?|[a-z]-|(?:chrome|edg|safari|opr)\/)/iy;
const afterVersion = /[-+][A-Za-z]|\.[a-z]{2}/y;
/** Loopback, masks and well-known services. */
const impersonalIPv4 = /^(?:0\.|127\.|255\.|169\.254\.169\.254$)|\.0\.0$/;
/** Most four-part version numbers and object identifiers look like this, and few hosts do. */
const versionLike = /^\d\.\d{1,2}\.\d{1,2}\.\d{1,2}$|^1\.[23]\./;
const beforeAddress =
  /(?<=(?::\/\/|\w@|\b(?:ssh|ping|telnet|curl|inet|ip|host(?:name)?|server|addr(?:ess)?)(?: is| at)?["':= ]{1,4}))/iy;

export function* findIPv4(text: string): Generator<Span> {
  for (const { index, 0: rest } of findMatches(lastThreeParts, text)) {
    const first = readWordBefore(firstPart, text, index);
    const start = index - first.length;
    const address = first + rest;
    if (!isIPv4(address) || impersonalIPv4.test(address)) continue;
    const isMarked =
      matchAt(beforeAddress, text, start) ?? matchAt(/:\d\d/y, text, index + rest.length);
    if (versionLike.test(address) && !isMarked) continue;
    if (!isWordStart(text, start) || matchAt(beforeVersion, text, start)) continue;
    if (!matchAt(afterVersion, text, index + rest.length))
      yield createSpan(start, address, 'address');
  }
}

const colonGroups = /:[0-9a-fA-F]{0,4}:[0-9a-fA-F:]{1,40}/g;
const hyphenGroups = /-[0-9A-F][0-9A-F]-[0-9A-F][0-9A-F]-(?:[0-9A-F]{2}-){2}[0-9A-F]{2}/gi;
const firstGroup = /(?<=([0-9a-f]{1,4}))/iy;
const wordContinues = /[\w-]/y;
const macAddress = /^[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}$/;
const impersonalMac = /^(?:00.){5}00$|^(?:ff.){5}ff$|^(?:\d\d-){5}/;
/** Global, unique local and link-local addresses. Other matches are usually Python slices or C++. */
const routableIPv6 = /^(?:[23][0-9a-f]{3}:[0-9a-f]|f[cd][0-9a-f]{2}:|fe80:).*[0-9a-f]/;

export function* findIPv6AndMac(text: string): Generator<Span> {
  const candidates = [...findMatches(colonGroups, text), ...findMatches(hyphenGroups, text)];
  for (const { index, 0: rest } of candidates) {
    if (rest.length < 7 && !rest.includes('::')) continue;
    const first = readWordBefore(firstGroup, text, index);
    const written = first + rest.replace(/(?<!:):$/, '');
    const start = index - first.length;
    const address = written.toLowerCase();
    const isAddress = macAddress.test(address)
      ? !impersonalMac.test(address)
      : routableIPv6.test(address) && isIPv6(address);
    if (!isAddress || !isWordStart(text, start)) continue;
    if (!matchAt(wordContinues, text, start + written.length))
      yield createSpan(start, written, 'address', address.replaceAll('-', ':'));
  }
}
