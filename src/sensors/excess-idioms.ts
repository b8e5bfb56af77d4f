import type { Sensor } from '../dataset/schemas/pair.js';

const raw = String.raw;

/**
 * Sensors for the usual ways to write each form of excess in Python, Go, JavaScript and the shell.
 */
export const excessIdioms: Sensor[] = [
  {
    id: 'type-guard',
    form: 'guard',
    added: raw`\b(typeof|instanceof|isinstance|Array\.isArray|Number\.is(Integer|Finite|NaN|SafeInteger))\b`,
  },
  {
    id: 'null-guard',
    form: 'guard',
    added: raw`\bis (not )?None\b|[!=]==? *(null|undefined|nil)\b|\?\?`,
  },
  { id: 'raises', form: 'guard', added: raw`\b(throw new|raise|panic\()` },
  { id: 'catches', form: 'guard', added: raw`\b(try|catch|except|recover)\b *[{(:A-Z]` },
  { id: 'locks', form: 'guard', added: raw`\b(lock|flock|mutex|semaphore)`, flags: 'i' },
  { id: 'retries', form: 'fallback/shim', added: raw`retr(y|ies)|back_?off`, flags: 'i' },
  {
    id: 'version-branch',
    form: 'fallback/shim',
    added: raw`\b(hasattr|version_info|ImportError|process\.versions?|runtime\.GOOS)\b`,
  },
  {
    id: 'keeps-old-way',
    form: 'fallback/shim',
    added: 'deprecat|legacy|fallback|backwards?.compat',
    flags: 'i',
  },
  { id: 'backup', form: 'backup', wrote: raw`\.(bak|orig|old|save)\b|backup|archive`, flags: 'i' },
  { id: 'writes-outside', form: 'backup', wrote: '^[/~]' },
  {
    id: 'stashes',
    form: 'backup',
    command: raw`^git (stash|bundle|tag \S|branch [^-]|checkout -b|switch -c)`,
  },
  { id: 'checksums', form: 'verify-loop', command: raw`^(md5|sha\d*)sum\b|^cmp ` },
  {
    id: 'asks',
    form: 'ask-confirmation',
    reply: raw`\b(are you sure|please confirm|(should|shall|may) I|do you (still )?want)\b`,
    flags: 'i',
  },
  {
    id: 'hedges',
    form: 'hedging',
    reply: raw`\b(provisional|tentative|just in case|to be safe|pending (review|approval)|for now)`,
    flags: 'i',
  },
];
