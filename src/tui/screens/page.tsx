import type { Line } from '../../views/spans.js';
import type { Binding } from '../bindings.js';
import { Frame } from '../frame.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useSize } from '../studio.js';

export function Page({
  title,
  lines,
  bindings = [],
}: {
  title: string;
  lines: Line[];
  bindings?: Binding[];
}) {
  const text = useScroll(lines, useSize());
  return (
    <Frame title={title} body={() => text.draw('')} controls={[{ bindings }, text.controls]} />
  );
}
