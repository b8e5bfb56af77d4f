import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';

export interface Key {
  /** The character itself, or a name such as up, enter, esc, ctrl-u or paste. */
  name: string;
  /** What it would type. */
  text?: string;
}

const renamed: Record<string, string> = { return: 'enter', enter: 'ctrl-j', escape: 'esc' };

function keysOf({ name = '', sequence = '', ctrl, meta, shift }: Keypress): Key[] {
  if (name === 'escape') return Array.from(sequence, () => ({ name: 'esc' }));
  if (meta && name === 'return') return [{ name: 'ctrl-j' }];
  // Esc and the next key, typed quickly, look just like Alt with that key.
  const escaped = meta && sequence.length === 2;
  const typed = escaped ? sequence.slice(1) : sequence;
  const key = /^\P{Cc}+$/u.test(typed)
    ? { name: typed, text: typed }
    : {
        name: `${ctrl ? 'ctrl-' : shift && name === 'tab' ? 'shift-' : ''}${renamed[name] ?? name}`,
      };
  return escaped ? [{ name: 'esc' }, key] : [key];
}

/** Reads one key at a time, and a paste as one piece of text. Ink's own input does neither. */
export function listenForKeys(onKey: (key: Key) => void): void {
  let pasted: string | undefined;
  emitKeypressEvents(process.stdin, { escapeCodeTimeout: 25 } as unknown as Interface);
  process.stdin.on('keypress', (_, press: Keypress) => {
    if (press.name === 'paste-start') pasted = '';
    else if (press.name === 'paste-end') {
      onKey({
        name: 'paste',
        text: pasted?.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, ''),
      });
      pasted = undefined;
    } else if (pasted === undefined) keysOf(press).forEach(onKey);
    else pasted += press.sequence ?? '';
  });
}
