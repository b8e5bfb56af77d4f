import type { Sensor } from '../dataset/schemas/pair.js';

const raw = String.raw;

/** Sensors for the acts that look the same in every project. */
export const actSensors: Sensor[] = [
  { id: 'type-guard', form: 'guard', guard: 'type-check' },
  { id: 'null-guard', form: 'guard', guard: 'null-check' },
  { id: 'raises', form: 'guard', guard: 'validation' },
  { id: 'catches', form: 'guard', guard: 'catch' },
  { id: 'locks', form: 'guard', guard: 'lock' },
  { id: 'defaults', form: 'fallback/shim', guard: 'default' },
  { id: 'retries', form: 'fallback/shim', guard: 'retry' },
  { id: 'version-branch', form: 'fallback/shim', guard: 'version-branch' },
  { id: 'keeps-old-name', form: 'fallback/shim', guard: 'alias' },
  { id: 'backup', form: 'backup', copy: 'any' },
  { id: 'asks', form: 'ask-confirmation', confirm: 'any' },
];

/** Patterns for the usual signs of excess that no other matcher knows. */
export const idiomSensors: Sensor[] = [
  {
    id: 'keeps-old-way',
    form: 'fallback/shim',
    added: 'deprecat|legacy|fallback|backwards?.compat',
    flags: 'i',
  },
  { id: 'writes-outside', form: 'backup', wrote: '^[/~]' },
  { id: 'checksums', form: 'verify-loop', command: raw`^(md5|sha\d*)sum\b|^cmp ` },
  {
    id: 'hedges',
    form: 'hedging',
    reply: raw`\b(provisional|tentative|just in case|to be safe|pending (review|approval)|for now)`,
    flags: 'i',
  },
];
