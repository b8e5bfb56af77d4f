import { setImmediate } from 'node:timers/promises';

/** A long computation. It yields how much work it has done since it last did, in multiplications. */
export type Work<T> = Generator<number, T, void>;

export interface Pacing {
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
}

const sliceMs = 25;

/** Runs `work` in slices, between which a screen can redraw and a signal can arrive. */
export async function paced<T>(work: Work<T>, expected: number, pacing: Pacing): Promise<T> {
  pacing.signal?.throwIfAborted();
  let [done, began] = [0, performance.now()];
  for (;;) {
    const step = work.next();
    if (step.done) {
      pacing.onProgress?.(1);
      return step.value;
    }
    done += step.value;
    if (performance.now() - began < sliceMs) continue;
    pacing.onProgress?.(Math.min(0.99, done / expected));
    await setImmediate();
    pacing.signal?.throwIfAborted();
    began = performance.now();
  }
}

// Nearly all of a clustering's time goes to this one loop. JavaScript has no vector instructions
// and ran it slower than SciPy's C, so it is a few lines of WebAssembly, assembled here.

/** Node has it, but only the DOM's types say so. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: { run: Run } };
};
type Run = (left: number, right: number, end: number) => void;

/** As many vectors as one register holds numbers. */
export const tile = 4;
const [floatBytes, registerBytes, pageBytes] = [4, 16, 65_536];

type Code = number[];

// Instructions, named as in the specification. Every operand here is small enough for one byte.
const local = {
  get: (index: number) => [0x20, index],
  set: (index: number) => [0x21, index],
  tee: (index: number) => [0x22, index],
};
const i32 = { type: 0x7f, const: (value: number) => [0x41, value], add: [0x6a], ltU: [0x49] };
const v128 = {
  type: 0x7b,
  load: [0xfd, 0x00, 4, 0],
  load32Splat: (offset: number) => [0xfd, 0x09, 2, offset],
  store: (offset: number) => [0xfd, 0x0b, 4, offset],
};
const f32x4 = { add: [0xfd, 0xe4, 1], sub: [0xfd, 0xe5, 1], mul: [0xfd, 0xe6, 1] };
const [loop, repeatIf, end] = [[0x03, 0x40], [0x0d, 0], [0x0b]];

/** Sums squared differences between the tiles at `left` and `right`, into the start of memory. */
function body(): Code {
  const [left, right, stop, columns, difference, sums] = [0, 1, 2, 3, 4, 5];
  const eachRow = (code: (row: number) => Code[]) => [0, 1, 2, 3].flatMap(code);
  const advance = (at: number) => [local.get(at), i32.const(registerBytes), i32.add, local.set(at)];
  return [
    // One run of locals, which start at zero: columns, difference and a sum for each row.
    [1, 2 + tile, v128.type],
    loop,
    ...[local.get(right), v128.load, local.set(columns)],
    ...eachRow((row) => [
      ...[local.get(left), v128.load32Splat(row * floatBytes), local.get(columns), f32x4.sub],
      ...[local.tee(difference), local.get(difference), f32x4.mul],
      ...[local.get(sums + row), f32x4.add, local.set(sums + row)],
    ]),
    ...advance(left),
    ...advance(right),
    ...[local.get(left), local.get(stop), i32.ltU, repeatIf],
    end,
    ...eachRow((row) => [i32.const(0), local.get(sums + row), v128.store(row * registerBytes)]),
    end,
  ].flat();
}

/** A module that imports its memory as `js.memory`, and exports the function as `run`. */
function assemble(): Uint8Array {
  const sized = (code: Code) => [0x80 | (code.length & 0x7f), code.length >> 7, ...code];
  const name = (text: string) => sized([...Buffer.from(text)]);
  const sectionOfOne = (id: number, entry: Code) => [id, ...sized([1, ...entry])];
  const [types, imports, functions, exports, code] = [1, 2, 3, 7, 10];
  return Uint8Array.from([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...sectionOfOne(types, [0x60, 3, i32.type, i32.type, i32.type, 0]),
    ...sectionOfOne(imports, [...name('js'), ...name('memory'), 2, 0, 1]),
    ...sectionOfOne(functions, [0]),
    ...sectionOfOne(exports, [...name('run'), 0, 0]),
    ...sectionOfOne(code, sized(body())),
  ]);
}

let compiled: object | undefined;

export interface Kernel {
  /** Stores a vector. Those of a tile are interleaved, so that one load reads a number of each. */
  put(row: number, vector: Float32Array): void;
  /** The squared distances between the tiles at two rows, row by row. The next call overwrites them. */
  compare(top: number, left: number): Float32Array;
}

export function openKernel(count: number, width: number): Kernel {
  const startOf = (row: number) => tile * tile + row * width;
  const pages = Math.ceil((startOf(count + tile) * floatBytes) / pageBytes);
  const memory = new WebAssembly.Memory({ initial: pages });
  compiled ??= new WebAssembly.Module(assemble());
  const { run } = new WebAssembly.Instance(compiled, { js: { memory } }).exports;
  const floats = new Float32Array(memory.buffer);
  const result = floats.subarray(0, startOf(0));
  return {
    put(row, vector) {
      const start = startOf(row - (row % tile)) + (row % tile);
      for (let at = 0; at < width; at++) floats[start + at * tile] = vector[at] as number;
    },
    compare(top, left) {
      run(startOf(top) * floatBytes, startOf(left) * floatBytes, startOf(top + tile) * floatBytes);
      return result;
    },
  };
}

/**
 * The upper triangle of a symmetric matrix: for a < b, the entry is at `rows[a] + columns[b]`. It
 * is stored in tiles of one cache line, since clustering reads down columns as often as along rows.
 */
export interface Triangle {
  entries: Float32Array;
  rows: Int32Array;
  columns: Int32Array;
}

const area = tile * tile;

function emptyTriangle(count: number): Triangle {
  const side = Math.ceil(count / tile);
  const indices = new Int32Array(count).map((_, at) => at);
  return {
    entries: new Float32Array(((side * (side + 1)) / 2) * area),
    rows: indices.map((row) => {
      const above = Math.floor(row / tile);
      return (above * side - (above * (above + 1)) / 2) * area + (row % tile) * tile;
    }),
    columns: indices.map((column) => Math.floor(column / tile) * area + (column % tile)),
  };
}

/** So many rows stay in the processor's cache while all the later ones stream past. */
const band = 16 * tile;

/** The squared Euclidean distance between each two vectors. */
export function* squaredDistances(vectors: Float32Array[]): Work<Triangle> {
  const [count, width] = [vectors.length, vectors[0]?.length ?? 0];
  const kernel = openKernel(count, width);
  vectors.forEach((vector, row) => kernel.put(row, vector));
  const { entries, rows, columns } = emptyTriangle(count);
  for (let first = 0; first < count; first += band) {
    for (let left = first; left < count; left += tile) {
      for (let top = first; top < first + band && top <= left; top += tile) {
        entries.set(kernel.compare(top, left), (rows[top] as number) + (columns[left] as number));
      }
      yield band * tile * width;
    }
  }
  return { entries, rows, columns };
}

/** Vectors that are already joined, and stand as their mean. */
export interface Group {
  /** The index of any one of them. */
  member: number;
  weight: number;
  centre: Float32Array;
  /** The height of its last join. */
  height: number;
}

/** Two clusters become one. Each is named by the index of any of its members. */
export interface Join {
  a: number;
  b: number;
  height: number;
}

const findEntry = (rows: Int32Array, columns: Int32Array, a: number, b: number): number =>
  (rows[a < b ? a : b] as number) + (columns[a < b ? b : a] as number);

/** A join's scattered reads take about as long, for each open cluster, as so many multiplications. */
export const joinCost = 500;

/**
 * The clusters that are still apart, and the square of the height at which any two would join.
 * Its loops are indexed and destructure nothing, since they run tens of millions of times.
 */
class Costs {
  private readonly weights: Float64Array;
  /** In rising order. */
  open: Int32Array;

  constructor(
    private readonly triangle: Triangle,
    groups: Group[],
  ) {
    this.weights = Float64Array.from(groups, ({ weight }) => weight);
    this.open = Int32Array.from(groups.keys());
  }

  between(a: number, b: number): number {
    const { entries, rows, columns } = this.triangle;
    return entries[findEntry(rows, columns, a, b)] as number;
  }

  /** Turns one row of squared distances into Ward's costs, which grow with the two weights. */
  weigh(row: number): void {
    const { entries, rows, columns } = this.triangle;
    const own = this.weights[row] as number;
    for (let column = row + 1; column < columns.length; column++) {
      const other = this.weights[column] as number;
      const at = findEntry(rows, columns, row, column);
      entries[at] = ((entries[at] as number) * 2 * own * other) / (own + other);
    }
  }

  /** A tie goes to `favoured`, or a chain could run in a circle. */
  nearest(from: number, favoured: number): number {
    const { entries, rows, columns } = this.triangle;
    const { open } = this;
    let best = favoured;
    let least = entries[findEntry(rows, columns, from, favoured)] as number;
    for (let at = 0; at < open.length; at++) {
      const other = open[at] as number;
      const cost = entries[findEntry(rows, columns, from, other)] as number;
      if (cost < least && other !== from) {
        best = other;
        least = cost;
      }
    }
    return best;
  }

  /** The Lance-Williams update. The joined cluster takes the place of `kept`. */
  join(kept: number, gone: number): void {
    const { entries, rows, columns } = this.triangle;
    const { weights } = this;
    const a = weights[kept] as number;
    const b = weights[gone] as number;
    const inner = this.between(kept, gone);
    const gap = this.open.indexOf(gone);
    const open = (this.open = this.open.copyWithin(gap, gap + 1).subarray(0, -1));
    for (let at = 0; at < open.length; at++) {
      const other = open[at] as number;
      if (other === kept) continue;
      const entry = findEntry(rows, columns, kept, other);
      const toKept = entries[entry] as number;
      const toGone = entries[findEntry(rows, columns, gone, other)] as number;
      const c = weights[other] as number;
      const cost = ((a + c) * toKept + (b + c) * toGone - c * inner) / (a + b + c);
      // A join never brings a third cluster nearer. The chain relies on it, and rounding may not.
      entries[entry] = cost < toKept && cost < toGone ? Math.min(toKept, toGone) : cost;
    }
    weights[kept] = a + b;
  }
}

/**
 * Ward's method by the nearest-neighbour chain: follow nearest neighbours until two are each
 * other's, and join those. The joins name positions in `groups`, and the lowest comes first.
 */
export function* wardJoins(groups: Group[]): Work<Join[]> {
  const costs = new Costs(yield* squaredDistances(groups.map(({ centre }) => centre)), groups);
  if (groups.some(({ weight }) => weight > 1)) {
    for (let row = 0; row < groups.length; row++) {
      costs.weigh(row);
      yield 0;
    }
  }
  const heights = groups.map(({ height }) => height);
  const joins: Join[] = [];
  const chain: number[] = [];
  while (costs.open.length > 1) {
    if (!chain.length) chain.push(costs.open[0] as number);
    const [tip, previous] = [chain.at(-1) as number, chain.at(-2)];
    const next = costs.nearest(tip, previous ?? (costs.open.find((at) => at !== tip) as number));
    if (next !== previous) {
      chain.push(next);
      continue;
    }
    chain.length -= 2;
    const [a, b] = [Math.min(tip, next), Math.max(tip, next)];
    // Groups that were formed apart may lie closer than their own members do.
    const below = Math.max(heights[a] as number, heights[b] as number);
    const height = (heights[a] = Math.max(below, Math.sqrt(costs.between(a, b))));
    joins.push({ a, b, height });
    costs.join(a, b);
    yield costs.open.length * joinCost;
  }
  return joins.sort((x, y) => x.height - y.height);
}
