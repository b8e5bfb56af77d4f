import { useEffect, useLayoutEffect, useState, type ReactNode } from 'react';
import { renderTable } from '../../views/blocks.js';
import { wrapToFit, type Size } from '../../views/layout.js';
import { measureWidth, styled, type Line, type Span } from '../../views/spans.js';
import { useIsOnTop, useStudio } from '../hooks.js';
import { Box, Text } from '../ink.js';
import { bind, captureKeys, flattenKeys, type Binding, type Hint, type Keys } from '../keys.js';
import type { Studio } from '../studio.js';
import { listTypingHints, wrapBuffer } from '../text-buffer.js';
import { panelMargin, Region, RowsPanel, Split, StyledText, useRegion } from './layout.js';
import { List, type ListProps } from './list.js';
import { ScrollView, useScroll, type TextLayout } from './scroll-view.js';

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
export function Page({
  title,
  lines,
  keys,
}: {
  title: string;
  lines: Line[] | TextLayout;
  keys?: Keys;
}) {
  const scroll = useScroll();
  return (
    <Screen title={title} keys={[keys, scroll.keys]}>
      <ScrollView scroll={scroll} lines={lines} />
    </Screen>
  );
}

export function openPage(
  studio: Studio,
  title: string,
  lines: Line[] | TextLayout,
  keys?: Keys,
): void {
  studio.push(<Page title={title} lines={lines} keys={keys} />);
}

export interface ListScreenProps<T> extends Omit<ListProps<T>, 'title'> {
  title: string;
  /** The title of the list's panel. */
  heading?: string;
  /** The screen's keys, apart from those that move through the list and the text. */
  keys: Keys;
  /** A text beside or below the list. It scrolls back to its top whenever `subject` changes. */
  text?: { title?: string; lines?: Line[]; subject?: unknown; listSize: Size };
  /** The screen to draw in. The wizard passes one that adds its tabs. */
  frame?: typeof Screen;
}

/** A screen that shows a list, alone or with a text. */
export function ListScreen<T>(props: ListScreenProps<T>) {
  const { title, heading, keys, list, columns, empty, text, frame: Frame = Screen } = props;
  const scroll = useScroll(text?.subject);
  const panel = <List list={list} title={heading} columns={columns} empty={empty} />;
  return (
    <Frame title={title} keys={[keys, list.keys, text && scroll.secondPaneKeys]}>
      {text ? (
        <Split {...text.listSize}>
          {panel}
          <ScrollView scroll={scroll} title={text.title} lines={text.lines} isSecondPane />
        </Split>
      ) : (
        panel
      )}
    </Frame>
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
  const promptRoom = { ...room, height: Math.floor(room.height / 2) };
  return (
    <>
      {message && <RowsPanel rows={wrapToFit([message], prompt ? { ...room, height: 3 } : room)} />}
      {prompt && <RowsPanel title={prompt.title} rows={wrapBuffer(prompt.buffer, promptRoom)} />}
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
