import { useEffect, useLayoutEffect, useState, type ReactNode } from 'react';
import { renderTable } from '../../views/blocks.js';
import { wrapToFit } from '../../views/layout.js';
import { measureWidth, styled, type Line, type Span } from '../../views/spans.js';
import { useIsOnTop, useStudio } from '../hooks.js';
import { Box, Text } from '../ink.js';
import { bind, captureKeys, flattenKeys, type Binding, type Hint, type Keys } from '../keys.js';
import { listTypingHints, wrapBuffer } from '../text-buffer.js';
import { Panel, panelMargin, Region, StyledText, TextRows, useRegion } from './layout.js';
import { ScrollView, useScroll } from './scroll-view.js';

export interface ScreenProps {
  title: string;
  keys?: Keys;
  children: ReactNode;
}

/**
 * The frame of every screen: the header, the hint line, the help page, and the studio's message and
 * prompt. While the screen is on top, it receives the keys. A covered screen draws nothing, so state
 * that must survive belongs in the screen's own component and not in `children`.
 */
export function Screen({ title, keys, children }: ScreenProps) {
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  const { width, height } = useRegion();
  const [showsHelp, setShowsHelp] = useState(false);
  const helpScroll = useScroll(showsHelp);

  const leave =
    studio.screens.length > 1
      ? bind('esc q', 'back', 'go back', () => studio.pop())
      : bind('q', 'quit', 'quit', () => studio.quit());
  const entries = flattenKeys([
    keys,
    leave,
    bind('?', 'help', 'these keys', () => setShowsHelp(true)),
  ]);
  const bindings = entries.filter((entry) => 'run' in entry);
  const closeHelp = bind('esc q ?', 'back', 'go back', () => setShowsHelp(false));
  const handler = showsHelp
    ? captureKeys([closeHelp, ...helpScroll.keys])
    : (entries.find((entry) => 'onKey' in entry) ?? captureKeys(bindings));

  useLayoutEffect(() => {
    if (isOnTop) studio.onKey = handler.onKey;
  });
  if (!isOnTop) return null;
  if (width < 40 || height < 9) return <Text>The terminal is too small.</Text>;

  const { prompt, runningJob } = studio;
  const hints = prompt ? listTypingHints('cancel', prompt.multiline) : handler.hints;
  return (
    <Box flexDirection="column" width={width} height={height + 2}>
      <Header title={showsHelp ? 'Keys' : title} />
      {/* A message or a prompt takes its rows from the bottom of the body. */}
      <Box flexGrow={1} flexBasis={0} overflowY="hidden">
        <Region width={width} height={height}>
          {showsHelp ? <ScrollView scroll={helpScroll} lines={describeKeys(bindings)} /> : children}
        </Region>
      </Box>
      <MessageAndPrompt />
      {runningJob ? <JobLine step={runningJob.step} /> : <HintLine hints={hints} />}
    </Box>
  );
}

/** A screen that shows only text. */
export function Page({ title, lines, keys }: { title: string; lines: Line[]; keys?: Keys }) {
  const scroll = useScroll();
  return (
    <Screen title={title} keys={[keys, scroll.keys]}>
      <ScrollView scroll={scroll} lines={lines} />
    </Screen>
  );
}

function Header({ title }: { title: string }) {
  const { sandbox, user } = useStudio();
  const identity = styled('dim', ` ${[sandbox, user].filter(Boolean).join(' · ')} `);
  return (
    <Box height={1} flexShrink={0} justifyContent="space-between">
      <StyledText line={[styled('inverse', ' Paranoia '), ' ', styled('bold', title)]} />
      <Box flexShrink={0} width={Math.min(measureWidth(identity), 30)}>
        <StyledText line={identity} />
      </Box>
    </Box>
  );
}

function MessageAndPrompt() {
  const { message, prompt } = useStudio();
  const { width, height } = useRegion();
  const room = { width: width - panelMargin, height: height - 4 };
  const drawPanel = (rows: Line[], title?: string) => (
    <Region width={width} height={rows.length + 2}>
      <Panel title={title}>
        <TextRows rows={rows} />
      </Panel>
    </Region>
  );
  const promptRoom = { ...room, height: Math.floor(room.height / 2) };
  return (
    <>
      {message && drawPanel(wrapToFit([message], prompt ? { ...room, height: 3 } : room))}
      {prompt && drawPanel(wrapBuffer(prompt.buffer, promptRoom), prompt.title)}
    </>
  );
}

const spinnerFrames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

function JobLine({ step }: { step: string }) {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((count) => count + 1), 250);
    return () => clearInterval(timer);
  }, []);
  const spinner = spinnerFrames.charAt(ticks % spinnerFrames.length);
  return (
    <Box height={1} flexShrink={0}>
      <StyledText line={styled('yellow', ` ${spinner} ${step}…`)} />
      <Box flexShrink={0}>
        <StyledText line={styled('dim', '  esc cancels')} />
      </Box>
    </Box>
  );
}

const keySymbols: Record<string, string> = { left: '←', right: '→', up: '↑', down: '↓' };
const formatKey = (key: string) => keySymbols[key] ?? key;

/** Shows as many hints as fit. The last two, which are usually "back" and "help", always stay. */
export function HintLine({ hints }: { hints: Hint[] }) {
  const { width } = useRegion();
  const shown = hints.map(({ key, hint }) => [styled('cyan', ` ${formatKey(key)}`), ` ${hint} `]);
  while (shown.length > 2 && measureWidth(shown.flat()) > width) shown.splice(-3, 1);
  return <StyledText line={shown.flat()} />;
}

function describeKeys(bindings: Binding[]): Line[] {
  const taken = new Set<string>();
  const rows: Span[][] = [];
  for (const { keys, help } of bindings) {
    const free = keys.filter((key) => !taken.has(key));
    for (const key of keys) taken.add(key);
    if (free.length && help) rows.push([styled('cyan', free.map(formatKey).join(' ')), help]);
  }
  rows.push([styled('cyan', 'ctrl-c'), 'quit at once']);
  return [...renderTable([], rows), '', 'Each change is saved as you make it.'];
}
