import { styled, type Span } from '../spans.js';

export const tabLine = (names: readonly string[], current: number): Span[] =>
  names.map((name, at) => styled(at === current ? 'inverse' : 'dim', ` ${name} `));
