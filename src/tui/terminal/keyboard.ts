/* eslint-disable no-control-regex -- A terminal sends keys as control characters. */

export interface Key {
  /** The character itself, or a name such as up, enter, esc, ctrl-u or paste. */
  name: string;
  /** What it would type. */
  text?: string;
}

const pasteStart = '\x1b[200~';
const pasteEnd = '\x1b[201~';

/** How long each kind of unfinished input is waited for, in milliseconds. */
const waits = {
  /** Esc is also a key, which should not lag. */
  escape: 25,
  sequence: 400,
  paste: 1500,
  /** A key, or a Ctrl-C, that may yet turn out to be inside a paste. */
  doubtfulKey: 250,
};

/** A whole escape sequence, one that was cut short, Alt-Enter, or one character. */
const token = /\x1b\[\[?[\d;<?]*[@-~$]?|\x1bO[A-Za-z]|\x1b\r|[^]/gu;
const unfinishedSequence = /\x1b(?:\[\[?[\d;]{0,16}|O)?$/;

const keyNames: Record<string, string> = {
  ...{ '\r': 'enter', '\t': 'tab', '\b': 'backspace', '\x7f': 'backspace' },
  ...{ '\x1b': 'esc', '\x1b\r': 'ctrl-j', '\x1bOc': 'ctrl-right', '\x1bOd': 'ctrl-left' },
};
/** By a sequence's last letter, or by its number if it ends in a tilde. */
const sequenceNames: Record<string, string> = {
  ...{ A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', Z: 'shift-tab' },
  ...{ 1: 'home', 3: 'delete', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end' },
};

/** Undefined for a sequence that is cut short, or whose key the studio has no use for. */
function parseKey(typed: string): Key | undefined {
  if (/^\P{Cc}/u.test(typed)) return { name: typed, text: typed };
  const known = keyNames[typed];
  if (known) return { name: known };
  if (typed.length === 1) return { name: `ctrl-${String.fromCharCode(typed.charCodeAt(0) + 96)}` };
  const [, number = '', modifiers = '1', last = ''] =
    /^\x1b[[O](\d*)(?:;(\d+))?([A-Z~])$/.exec(typed) ?? [];
  const name = sequenceNames[last === '~' ? number : last];
  return name ? { name: (Number(modifiers) - 1) & 4 ? `ctrl-${name}` : name } : undefined;
}

/** Whether a person could have typed this at once: one key, or keys of which none is text. */
function couldBeTyped(input: string): boolean {
  const tokens = input.match(token) ?? [];
  return tokens.length === 1 || tokens.every((each) => /^[^\P{Cc}\t\n\r]/u.test(each));
}

/**
 * Turns what a terminal sends into keys, and a paste into text. Ink's own input does neither.
 *
 * A paste that falls silent before its end marker has either lost the marker or is held up on its way.
 * Its text so far is handed over, and the paste is then "stalled": a burst of text continues it, and a
 * key that comes alone ends it.
 */
export class Keyboard {
  private state: 'keys' | 'pasting' | 'stalled' = 'keys';
  /** Input that has not been handed over. */
  private held = '';
  /** The start of a sequence that was given up. The next input may still make it a paste's marker. */
  private cut = '';
  /** Line breaks at the end of a stalled paste, since a one-line field drops them from a text's end. */
  private lineBreaks = '';
  private timer?: NodeJS.Timeout;

  constructor(private readonly onKey: (key: Key) => void) {}

  receive(input: string): void {
    clearTimeout(this.timer);
    const joined = this.cut + input;
    const continuesMarker = [pasteStart, pasteEnd].some(
      (marker) => joined.startsWith(marker) || (joined.length > 2 && marker.startsWith(joined)),
    );
    this.held += continuesMarker ? joined : input;
    this.cut = '';
    this.readMarkers();
    if (this.state === 'stalled' && !couldBeTyped(this.held)) this.state = 'pasting';
    if (this.state === 'keys') this.pressKeys(this.takeWhole());
    if (this.held || this.state === 'pasting')
      this.timer = setTimeout(() => this.flush(), this.patience());
  }

  /** Hands over what is held, since no more of it has come. */
  flush(): void {
    clearTimeout(this.timer);
    const whole = this.takeWhole();
    [this.cut, this.held] = [this.held, ''];
    if (this.state === 'pasting') {
      this.state = 'stalled';
      this.paste(whole, false);
      if (whole.includes('\x03')) this.onKey({ name: 'ctrl-c' });
    } else if (whole || this.cut === '\x1b') {
      this.state = 'keys';
      this.paste('', true);
      this.pressKeys(whole || this.cut);
    }
  }

  private patience(): number {
    if (this.state === 'keys') return this.held === '\x1b' ? waits.escape : waits.sequence;
    const isInDoubt = this.state === 'stalled' || this.held.includes('\x03');
    return isInDoubt ? waits.doubtfulKey : waits.paste;
  }

  /** Hands over everything up to the last marker. Text before an end marker is a paste in any state. */
  private readMarkers(): void {
    const parts = this.held.split(/(\x1b\[20[01]~)/);
    this.held = parts.pop() ?? '';
    for (let at = 0; at < parts.length; at += 2) {
      const [before = '', marker] = [parts[at], parts[at + 1]];
      if (this.state === 'keys' && marker === pasteStart) this.pressKeys(before);
      else this.paste(before, true);
      this.state = marker === pasteStart ? 'pasting' : 'keys';
    }
  }

  /** Takes what is held, and leaves an unfinished escape sequence at its end. */
  private takeWhole(): string {
    const end = unfinishedSequence.exec(this.held)?.index ?? this.held.length;
    const whole = this.held.slice(0, end);
    this.held = this.held.slice(end);
    return whole;
  }

  private pressKeys(input: string): void {
    for (const typed of input.match(token) ?? []) {
      const key = parseKey(typed);
      if (key) this.onKey(key);
    }
  }

  private paste(input: string, isLast: boolean): void {
    const all = this.lineBreaks + input;
    let end = all.length;
    while (!isLast && /[\r\n]/.test(all.charAt(end - 1))) end--;
    this.lineBreaks = all.slice(end);
    const text = all
      .slice(0, end)
      .replace(/\r\n?/g, '\n')
      .replace(/\x1b\[[\d;]*[A-Za-z~]?|[^\P{Cc}\n\t]/gu, '');
    if (text) this.onKey({ name: 'paste', text });
  }
}
