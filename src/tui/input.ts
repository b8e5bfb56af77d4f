// Keyboard input. Ink names the keys, but it knows nothing of bracketed paste, and it reports keys
// that arrive together as one. A filter between the terminal and Ink makes up for both.
/* eslint-disable no-control-regex -- A terminal sends keys as control characters. */
import { Readable } from 'node:stream';
import type { Key as InkKey } from 'ink';
import { useInput } from './ink.js';
import type { Key } from './keys.js';

const pasteStart = '\x1b[200~';
const pasteEnd = '\x1b[201~';
const ctrlC = '\x03';

/** How long to wait for the rest of each kind of unfinished input, in milliseconds. */
const timeouts = {
  /** Esc is also a key of its own, so the wait must not be noticeable. */
  escape: 25,
  sequence: 400,
  paste: 1500,
  /** A key that may still turn out to be part of a paste. */
  uncertainKey: 250,
};

/** Matches an escape sequence (whole or cut short), Alt-Enter, or a single character. */
const keyPattern = /\x1b\[\[?[\d;<?]*[@-~$]?|\x1bO[A-Za-z]|\x1b\r|[^]/gu;
const unfinishedSequence = /\x1b(?:\[\[?[\d;]{0,16}|O)?$/;
/** Characters and movement keys. Ink would report other sequences, such as a mouse's, as text. */
const usefulKey = /^(\P{Cc}|[\0-\x1a]|\x1b(\[[1-8](;\d+)?~|\[(1;\d+)?[A-DFHZ]|O[A-DFHcd]))$/u;

/** Unambiguous spellings for keys that Ink would misread. */
const respellings: Record<string, string> = {
  // Ink takes this Backspace for Delete.
  '\x7f': '\b',
  // Ink would join Esc to the next key, and read the two as Alt with that key.
  '\x1b': '\x1b[27u',
  // Alt-Enter makes a new line, as Ctrl-J does.
  '\x1b\r': '\n',
};

/** True for one key, or for several keys of which none is text, such as a held arrow key. */
function canBeTyped(input: string): boolean {
  const keys = input.match(keyPattern) ?? [];
  return keys.length === 1 || keys.every((key) => /^[^\P{Cc}\t\n\r]/u.test(key));
}

/**
 * Passes the terminal's input on to Ink one key at a time. Of a paste, Ink gets only the start
 * marker, and the text waits in `pastes`, so pasted text can never run as keys.
 *
 * A paste that falls silent before its end marker has lost the marker or is delayed. The text so far
 * is passed on, and the paste is then "stalled": a burst of text continues the paste, and a key that
 * comes alone ends it.
 */
export class PasteFilter extends Readable {
  readonly pastes: string[] = [];
  private state: 'keys' | 'pasting' | 'stalled' = 'keys';
  /** Input that has not been passed on yet. */
  private pending = '';
  /** The start of a sequence that timed out. The next input may still complete it as a marker. */
  private abandoned = '';
  /** Line breaks at the end of a stalled paste wait here, since a one-line field would drop them. */
  private lineBreaks = '';
  private timer?: NodeJS.Timeout;

  constructor(private readonly source: NodeJS.ReadStream) {
    super({ objectMode: true, read: () => undefined });
    source.setEncoding('utf8').on('data', (input: string) => this.receive(input));
  }

  // Ink controls the terminal through these members of its input stream.
  readonly isTTY = true;
  setRawMode = (isRaw: boolean) => this.source.setRawMode(isRaw);
  ref = () => this.source.ref();
  unref = () => this.source.unref();

  /** Passes on all pending input, and then Ctrl-C. */
  interrupt(): void {
    this.flush();
    this.push(ctrlC);
  }

  private receive(input: string): void {
    clearTimeout(this.timer);
    const joined = this.abandoned + input;
    const continuesMarker = [pasteStart, pasteEnd].some(
      (marker) => joined.startsWith(marker) || (joined.length > 2 && marker.startsWith(joined)),
    );
    this.pending += continuesMarker ? joined : input;
    this.abandoned = '';
    this.readMarkers();
    if (this.state === 'stalled' && !canBeTyped(this.pending)) this.state = 'pasting';
    if (this.state === 'keys') this.sendKeys(this.takeFinishedInput());
    if (this.pending || this.state === 'pasting') {
      this.timer = setTimeout(() => this.flush(), this.chooseTimeout());
    }
  }

  /** Passes on the pending input, once no more of it is expected. */
  private flush(): void {
    clearTimeout(this.timer);
    const input = this.takeFinishedInput();
    this.abandoned = this.pending;
    this.pending = '';
    if (this.state === 'pasting') {
      this.state = 'stalled';
      this.sendPaste(input, { isComplete: false });
      if (input.includes(ctrlC)) this.push(ctrlC);
    } else if (input || this.abandoned === '\x1b') {
      this.state = 'keys';
      this.sendPaste('', { isComplete: true });
      this.sendKeys(input || this.abandoned);
    }
  }

  private chooseTimeout(): number {
    if (this.state === 'keys') return this.pending === '\x1b' ? timeouts.escape : timeouts.sequence;
    const isUncertain = this.state === 'stalled' || this.pending.includes(ctrlC);
    return isUncertain ? timeouts.uncertainKey : timeouts.paste;
  }

  /** Passes on everything up to the last marker. Text before an end marker is always a paste. */
  private readMarkers(): void {
    const parts = this.pending.split(/(\x1b\[20[01]~)/);
    this.pending = parts.pop() ?? '';
    for (let index = 0; index < parts.length; index += 2) {
      const before = parts[index] ?? '';
      const isStart = parts[index + 1] === pasteStart;
      if (this.state === 'keys' && isStart) this.sendKeys(before);
      else this.sendPaste(before, { isComplete: true });
      this.state = isStart ? 'pasting' : 'keys';
    }
  }

  /** Takes the pending input, except for an unfinished escape sequence at its end. */
  private takeFinishedInput(): string {
    const end = unfinishedSequence.exec(this.pending)?.index ?? this.pending.length;
    const finished = this.pending.slice(0, end);
    this.pending = this.pending.slice(end);
    return finished;
  }

  private sendKeys(input: string): void {
    for (const key of input.match(keyPattern) ?? []) {
      if (key in respellings) this.push(respellings[key]);
      else if (usefulKey.test(key)) this.push(key);
    }
  }

  private sendPaste(input: string, { isComplete }: { isComplete: boolean }): void {
    const pasted = this.lineBreaks + input;
    let end = pasted.length;
    while (!isComplete && /[\r\n]/.test(pasted.charAt(end - 1))) end--;
    this.lineBreaks = pasted.slice(end);
    const text = pasted
      .slice(0, end)
      .replace(/\r\n?/g, '\n')
      .replace(/\x1b\[[\d;]*[A-Za-z~]?|[^\P{Cc}\n\t]/gu, '');
    if (!text) return;
    this.pastes.push(text);
    this.push(pasteStart);
  }
}

/** The studio's name for each of Ink's key flags. */
const keyNames = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageup',
  pageDown: 'pagedown',
  home: 'home',
  end: 'end',
  return: 'enter',
  escape: 'esc',
  tab: 'tab',
  backspace: 'backspace',
  delete: 'delete',
};

function toKey(input: string, flags: InkKey): Key {
  if (flags.tab && flags.shift) return { name: 'shift-tab' };
  if (input === '\n') return { name: 'ctrl-j' };
  const name = Object.entries(keyNames).find(([flag]) => flags[flag as keyof InkKey])?.[1];
  if (flags.ctrl) return { name: `ctrl-${name ?? input}` };
  return name ? { name } : { name: input === ' ' ? 'space' : input, text: input };
}

/** Calls `onKey` for each key and each paste. `filter` must be the stream that Ink reads. */
export function useKeyInput(filter: PasteFilter, onKey: (key: Key) => void): void {
  useInput((input, flags) => {
    // Ink strips the Esc from a sequence that it does not know.
    const isPaste = input === pasteStart.slice(1);
    onKey(isPaste ? { name: 'paste', text: filter.pastes.shift() } : toKey(input, flags));
  });
}
