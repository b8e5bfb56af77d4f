import { InputError } from '../platform/errors.js';

type Named = 'pair' | 'repository' | 'run' | 'agent' | 'judge' | 'study' | 'release';

/** Refuses a name that would not be one folder on every system, and one word in a shell. */
export function checkName(name: string, of: Named): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,99}$/u.test(name)) return name;
  const hint = 'Use up to 100 letters, digits, ".", "_" and "-", as in fix-rounding.';
  throw new InputError({
    message: `"${name}" cannot name ${of === 'agent' ? 'an' : 'a'} ${of}`,
    hint,
  });
}
