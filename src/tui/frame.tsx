import { Box, Text } from 'ink';
import { useEffect, useLayoutEffect, useState } from 'react';
import { fit, inner, panel, wrap } from '../views/layout.js';
import { measureWidth, paint, styled, type Line, type Span } from '../views/spans.js';
import { bind, typingHints, type Binding, type Controls } from './bindings.js';
import { Help } from './screens/help.js';
import { useScreen, type Studio } from './studio.js';
import { editorRows } from './text-editing.js';

interface Props {
  title: string;
  /** Called only for the screen on top. */
  body: () => Line[];
  /** In order of precedence. While one captures keys, the others' are out of play. */
  controls?: Controls[];
}

const keyNames: Record<string, string> = {
  left: '←',
  right: '→',
  up: '↑',
  down: '↓',
  ' ': 'space',
};
export const keyName = (key: string): string => keyNames[key] ?? key;

/** As many hints as fit, always with the last two. */
function hintLine(bindings: Binding[], width: number): Span[] {
  const inPlay = bindings.filter(
    ({ keys }, at) => bindings.findIndex((each) => each.keys[0] === keys[0]) === at,
  );
  const hints = inPlay.flatMap(({ keys: [key = ''], hint }) =>
    hint ? [[styled('cyan', ` ${keyName(key)}`), ` ${hint} `]] : [],
  );
  while (hints.length > 2 && measureWidth(hints.flat()) > width) hints.splice(-3, 1);
  return hints.flat();
}

function useSpinner(spins: boolean): string {
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const timer = spins ? setInterval(() => setTurn((before) => before + 1), 120) : undefined;
    return () => clearInterval(timer);
  }, [spins]);
  return '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'.charAt(turn % 10);
}

/** A prompt or a message, which covers the foot of the screen. */
function overlay({ prompt, notice, size }: Studio): Line[] {
  const room = inner({ width: size.width, height: size.height - 4 });
  const box = (title: string, rows: Line[]) =>
    panel(title, rows, { width: size.width, height: rows.length + 2 });
  return [
    ...(notice ? box('', wrap([notice], room.width).slice(0, prompt ? 3 : room.height)) : []),
    ...(prompt
      ? box(prompt.title, editorRows(prompt.editing, room.width, Math.floor(room.height / 2)))
      : []),
  ];
}

/** The header, a screen's rows and the hint line; and the keys, while that screen is on top. */
export function Frame({ title, body, controls = [] }: Props) {
  const { studio, isOnTop } = useScreen();
  const { width, height } = studio.size;
  const spinner = useSpinner(isOnTop && studio.busy !== undefined);
  const typing = controls.find(({ capture }) => capture);
  const own = controls.flatMap(({ bindings }) => bindings);
  const all: Binding[] = [
    ...own,
    studio.stack.length > 1
      ? bind('esc q', 'back', 'go back', () => studio.pop())
      : bind('q', 'quit', 'quit', () => studio.end('quit')),
    bind('?', 'help', 'these keys', () => studio.push(<Help bindings={all} />)),
  ];

  useLayoutEffect(() => {
    if (!isOnTop) return;
    studio.onKey = (key) => {
      const act = async () => {
        if (typing?.capture?.(key)) return;
        await all.find(({ keys }) => keys.includes(key.name))?.run();
      };
      act().catch((error: unknown) => studio.fail(error));
    };
  });
  if (!isOnTop || studio.isBehind) return null;

  const { busy, prompt, user, sandbox } = studio;
  const who = styled('dim', ` ${[sandbox, user].filter(Boolean).join(' · ')} `);
  const header = [
    ...fit(
      [styled('inverse', ' Paranoia '), ' ', styled('bold', title)],
      width - Math.min(measureWidth(who), 30),
    ),
    ...fit(who, Math.min(measureWidth(who), 30)),
  ];
  const foot = busy
    ? [styled('yellow', ` ${spinner} ${busy.message}…`), styled('dim', '  esc cancels')]
    : hintLine(prompt ? typingHints(prompt.multiline, 'cancel') : (typing?.bindings ?? all), width);
  const cover = overlay(studio);
  const isTiny = width < 40 || height < 12;
  const lines = isTiny ? ['The terminal is too small.'] : body();
  const rows = [
    header,
    ...Array.from({ length: Math.max(0, height - 2 - cover.length) }, (_, at) => lines[at] ?? ''),
    ...cover,
    foot,
  ];
  return (
    <Box flexDirection="column" width={width}>
      {rows.map((row, at) => (
        <Text key={at} wrap="truncate">
          {paint(fit(row, width))}
        </Text>
      ))}
    </Box>
  );
}
