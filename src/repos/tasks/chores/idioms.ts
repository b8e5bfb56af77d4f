// Older idioms, each with the feature that replaces it and the version that brought that feature.
import type { Family } from '../test-commands.js';

export interface Idiom {
  since: string;
  /** The new and the old way, as an instruction names them. */
  feature: string;
  old: string;
  /** Each pattern with its replacement. See `Substitution` for what they may hold. */
  rules: [pattern: RegExp, replacement: string][];
  /** Matches a use of the feature, however it is spaced or wrapped. */
  use: RegExp;
  /** A file is left alone if this matches after the change. */
  unless?: RegExp;
}

type Row = [
  since: string,
  feature: string,
  old: string,
  use: RegExp,
  rules: Idiom['rules'],
  unless?: RegExp,
];

const generics = ['List', 'Dict', 'Tuple', 'Set', 'FrozenSet', 'Type'];

// prettier-ignore
const rows: Record<Family, Row[]> = {
  python: [
    ['3.11', '`datetime.UTC`', '`timezone.utc`', /\bUTC\b/, [[/\b(datetime|dt)\.timezone\.utc\b/, '$1.UTC']]],
    ['3.10', '`int.bit_count()`', 'counting the ones in a `bin()` string', /\.bit_count\b/, [[/\bbin\(([\w.]+)\)\.count\(["']1["']\)/, '$1.bit_count()']]],
    ['3.9', '`str.removeprefix()`', 'slicing off the length of a prefix', /\.removeprefix\b/, [[/\b([\w.]+)\[len\(([^()]+)\) ?:\]/, '$1.removeprefix($2)']], /(?<!startswith.*(\n.*){0,2})\.removeprefix/],
    ['3.9', '`str.removesuffix()`', 'slicing off the length of a suffix', /\.removesuffix\b/, [[/\b([\w.]+)\[: ?-len\(([^()]+)\)\]/, '$1.removesuffix($2)']], /(?<!endswith.*(\n.*){0,2})\.removesuffix/],
    ['3.9', '`functools.cache`', 'an unbounded `lru_cache`', /\bcache\b/, [[/@functools\.lru_cache\((maxsize=)?None\)/, '@functools.cache']]],
    ['3.10', 'the `A | B` form in `isinstance()`', 'a tuple of types', /\w *\| *\w/, [
      [/\bisinstance\(([\w.]+), \(([\w.]+), ([\w.]+)\)\)/, 'isinstance($1, $2 | $3)'],
      [/\bisinstance\(([\w.]+), \(([\w.]+), ([\w.]+), ([\w.]+)\)\)/, 'isinstance($1, $2 | $3 | $4)'],
    ], /\bisinstance\(.*, \(|\bisinstance\(.*(\| |, )\w*_types\b/],
    ['3.10', 'the `X | None` form', '`Optional`', /\| *None\b|None *\|/, [[/\b(typing\.|t\.)?Optional\[([\w.]+(\[[^\]"'[]*\])?)\]/, '$2 | None']], /\bOptional\[/],
    ['3.10', 'the `A | B` form', '`Union`', /\w *\| *\w/, [[/\b(typing\.|t\.)?Union\[([\w.]+), ([\w.]+)\]/, '$2 | $3']], /\bUnion\[/],
    ['3.9', 'the `|` operator of dictionaries', 'unpacking two into a new one', /\w *\| *\w/, [[/= \{\*\*([\w.]+), \*\*([\w.]+)\}$/, '= $1 | $2']]],
    ['3.9', 'built-in generics such as `list[str]`', 'their aliases from `typing`', /\b(list|dict|tuple|set|frozenset|type)\[/,
      generics.map((name) => [new RegExp(`\\b(typing\\.|t\\.)?${name}\\[`), `${name.toLowerCase()}[`])],
    ['3.7', 'the `text` argument of `subprocess`', '`universal_newlines`', /\btext *=/, [[/\buniversal_newlines=/, 'text=']]],
  ],
  javascript: [
    ['20', '`toSorted()`', 'sorting a copy', /\.toSorted\b/, [[/\.slice\(\)\.sort\(/, '.toSorted(']]],
    ['20', '`toReversed()`', 'reversing a copy', /\.toReversed\b/, [[/\.slice\(\)\.reverse\(/, '.toReversed(']]],
    ['16.9', '`Object.hasOwn()`', '`hasOwnProperty`', /\bObject\.hasOwn\b/, [
      [/(Object\.prototype|\{\})\.hasOwnProperty\.call\(/, 'Object.hasOwn('],
      [/([ (!])([\w.]+)\.hasOwnProperty\(/, '$1Object.hasOwn($2, '],
    ]],
    ['16.6', '`.at(-1)`', 'indexing by `length - 1`', /\.at\b/, [[/\b([\w.]+)\[\1\.length - 1\]/, '$1.at(-1)']], /\.at\(-1\) ?([-+|]?= |\+\+|--)|: (string|number)\b/],
    ['15', '`replaceAll()`', 'a global pattern for one fixed character', /\.replaceAll\b/, [
      [/\.replace\(\/([-_ ,;:"&<>=%#@])\/g, /, ".replaceAll('$1', "],
      [/\.replace\(\/\\([.+*?|])\/g, /, ".replaceAll('$1', "],
    ]],
    ['14.18', 'the `node:` prefix', 'the bare names of built-in modules', /node:/, [[/(require\(|from )(["'])(assert|buffer|child_process|crypto|events|fs|http|https|net|os|path|stream|url|util|zlib)\2/, '$1$2node:$3$2']]],
    ['6', '`includes()`', 'comparing the result of `indexOf()` with -1', /\.includes\b/, [
      [/\.indexOf\(([^(),]+)\) (!==? -1|> -1|>= 0)/, '.includes($1)'],
      [/([ (])([\w.]+)\.indexOf\(([^(),]+)\) (===? -1|< 0)/, '$1!$2.includes($3)'],
    ], /\.indexOf\(.*\) ([!=]==? -1|> -1|>= 0|< 0)/],
    ['5', 'spread arguments', '`apply(null, …)`', /\.\.\./, [[/\.apply\((null|undefined), ([\w.]+)\)/, '(...$2)']]],
  ],
  go: [
    ['1.24', '`strings.SplitSeq`', 'ranging over `strings.Split`', /\bSplitSeq\b/, [[/for _, (\w+) := range strings\.Split\(/, 'for $1 := range strings.SplitSeq(']]],
    ['1.21', '`slices.Sort`', 'the typed functions of `sort`', /\bslices\.Sort\b/, [[/\bsort\.(Strings|Ints|Float64s)\(/, 'slices.Sort(']]],
    ['1.22', '`range` over an integer', 'the loops that count up from zero', /\brange\b/, [[/for (\w+) := 0; \1 < ([\w.]+|len\([\w.]+\)); \1\+\+ \{/, 'for $1 := range $2 {']], /^\s*[ijk]( [-+]?= |\+\+|--)/m],
    ['1.19', '`fmt.Appendf`', 'converting the result of `fmt.Sprintf` to bytes', /\bAppendf\b/, [[/\[\]byte\(fmt\.Sprintf\(([^()]*)\)\)/, 'fmt.Appendf(nil, $1)']]],
    ['1.18', '`any`', '`interface{}`', /\bany\b/, [[/\binterface\{\}/, 'any']]],
    ['1.18', '`reflect.Pointer`', '`reflect.Ptr`', /\breflect\.Pointer\b/, [[/\breflect\.Ptr\b/, 'reflect.Pointer']]],
    ['1.16', 'the functions of `io` and `os`', 'those of `io/ioutil`', /\b(io\.(ReadAll|Discard|NopCloser)|os\.(Read|Write)File)\b/, [
      [/\bioutil\.(ReadAll|Discard|NopCloser)\b/, 'io.$1'],
      [/\bioutil\.(ReadFile|WriteFile)\b/, 'os.$1'],
    ], /\bioutil\./],
    ['1.12', '`ReplaceAll`', '`Replace` with a count of -1', /\.ReplaceAll\b/, [[/\b(strings|bytes)\.Replace\(([^()]*), -1\)/, '$1.ReplaceAll($2)']]],
  ],
};

/** The features for which an older runtime is the liveliest worry come first. */
export const listIdioms = (family: Family): Idiom[] =>
  rows[family].map(([since, feature, old, use, rules, unless]) => ({
    since,
    feature,
    old,
    use,
    rules,
    unless,
  }));
