// The components that divide the terminal into regions and draw styled text in them.
//
// A list or a long text builds only the rows that are in view, so it must know its size before it
// renders. Ink's `measureElement` reports a size only after a frame has been drawn, which would
// flash an empty frame on every new screen. Each region therefore passes its size down by context.
import { createContext, useContext, type ReactNode } from 'react';
import { toSingleRow, wrapToFit, type Size } from '../../views/layout.js';
import { paint, styled, type Line } from '../../views/spans.js';
import { Box, Text } from '../ink.js';

export const RegionContext = createContext<Size>({ width: 0, height: 0 });

/** The size of the nearest region. In a screen's own component, that is the screen's whole body. */
export const useRegion = (): Size => useContext(RegionContext);

/** Whether two panes fit side by side. */
export const useIsWide = (): boolean => useRegion().width >= 120;

/** A box of an exact size. */
export function Region({ width, height, children }: Size & { children: ReactNode }) {
  const size = { width: Math.max(0, width), height: Math.max(0, height) };
  return (
    <Box flexDirection="column" flexShrink={0} width={size.width} height={size.height}>
      <RegionContext value={size}>{children}</RegionContext>
    </Box>
  );
}

interface DivisionProps {
  /** The size of each child. The children marked 'fill' share the space that is left. */
  sizes: (number | 'fill')[];
  children: ReactNode[];
}

function Division({ isSideBySide, sizes, children }: DivisionProps & { isSideBySide: boolean }) {
  const region = useRegion();
  const dimension = isSideBySide ? 'width' : 'height';
  const fixed = sizes.filter((size) => size !== 'fill');
  let space = fixed.reduce((left, size) => left - size, region[dimension]);
  let sharers = sizes.length - fixed.length;
  const regions = sizes.map((size) => {
    if (size !== 'fill') return { ...region, [dimension]: size };
    const share = Math.floor(space / sharers--);
    space -= share;
    return { ...region, [dimension]: share };
  });
  return (
    <Box flexDirection={isSideBySide ? 'row' : 'column'}>
      {regions.map((size, index) => (
        <Region key={index} {...size}>
          {children[index]}
        </Region>
      ))}
    </Box>
  );
}

export const Rows = (props: DivisionProps) => <Division isSideBySide={false} {...props} />;

export const Columns = (props: DivisionProps) => <Division isSideBySide {...props} />;

/** Two panes. On a wide terminal the first is `width` wide, and on a narrow one `height` high. */
export function Split({ width, height, children }: Size & { children: ReactNode[] }) {
  const isWide = useIsWide();
  return (
    <Division isSideBySide={isWide} sizes={[isWide ? width : height, 'fill']}>
      {children}
    </Division>
  );
}

/** The columns that a panel's border and padding take. */
export const panelMargin = 4;

interface PanelProps {
  title?: string;
  /** Text for the bottom border, such as the position in a list. */
  note?: string;
  children?: ReactNode;
}

/** The room inside a panel that fills the current region. */
export function usePanelSize(): Size {
  const { width, height } = useRegion();
  return { width: width - panelMargin, height: Math.max(1, height - 2) };
}

/** A border around the current region, with a title in its top edge. */
export function Panel({ title, note, children }: PanelProps) {
  const size = usePanelSize();
  return (
    <Box flexDirection="column" flexShrink={0} borderStyle="round" borderDimColor paddingX={1}>
      <Box height={1} marginTop={-1}>
        {title && <StyledText line={styled('bold', ` ${title} `)} />}
      </Box>
      <Region {...size}>{children}</Region>
      <Box height={1} marginBottom={-1}>
        {note && <StyledText line={styled('dim', ` ${note} `)} />}
      </Box>
    </Box>
  );
}

/** One row of styled text, cut to its box. All text is drawn here, with control characters visible. */
export function StyledText({ line }: { line: Line }) {
  return <Text wrap="truncate">{paint(toSingleRow(line)) || ' '}</Text>;
}

/** Rows that are already wrapped, one below the other. */
export function TextRows({ rows }: { rows: Line[] }) {
  return rows.map((row, index) => <StyledText key={index} line={row} />);
}

/** Keeps at most `maxRows` rows. The last of them then says how many are left out. */
export function shortenRows(rows: Line[], maxRows: number): Line[] {
  if (rows.length <= maxRows || maxRows < 2) return rows.slice(0, Math.max(0, maxRows));
  const kept = rows.slice(0, maxRows - 1);
  return [...kept, styled('dim', `… ${rows.length - kept.length} more lines`)];
}

/** Text that wraps to the current region, and ends with "…" if the region is too low for it. */
export function WrappedText({ lines }: { lines: Line[] }) {
  return <TextRows rows={wrapToFit(lines, useRegion())} />;
}

/** Wrapped text in a panel, for text that is too short to need scrolling. */
export function TextPanel({ lines, ...panel }: PanelProps & { lines: Line[] }) {
  return (
    <Panel {...panel}>
      <WrappedText lines={lines} />
    </Panel>
  );
}

/** A panel that is just high enough for rows that are already wrapped. */
export function RowsPanel({ title, rows }: { title?: string; rows: Line[] }) {
  return (
    <Region width={useRegion().width} height={rows.length + 2}>
      <Panel title={title}>
        <TextRows rows={rows} />
      </Panel>
    </Region>
  );
}

interface CaptionProps {
  above?: Line[];
  below?: Line[];
  /** The most rows that each of the two texts may take. */
  maxRows?: number;
  children: ReactNode;
}

/** Puts wrapped text above or below its children, which get the rest of the region. */
export function Captioned({ above = [], below = [], maxRows = Infinity, children }: CaptionProps) {
  const size = { width: useRegion().width, height: maxRows };
  const top = wrapToFit(above, size);
  const bottom = wrapToFit(below, size);
  return (
    <Rows sizes={[top.length, 'fill', bottom.length]}>
      <TextRows rows={top} />
      {children}
      <TextRows rows={bottom} />
    </Rows>
  );
}
