// The oldest version of its runtime that a project supports, in manifests, metadata and sentences.
import { groupBy } from '../../../platform/collections.js';
import { lineAt } from '../../../platform/text.js';
import type { Project } from '../../project.js';
import { isDocument, type Sentence } from '../../prose.js';
import { findSentences, listTexts, placeSentence, type FactKind, type FactPlace } from '../fact.js';
import { ciFiles } from './ci.js';

/** A path pattern, a text pattern in which VERSION stands for the floor, and the role of a match. */
type Source = [paths: RegExp, pattern: string, role: FactPlace['role']];

const pythonSettings = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
const toolSettings = /\.(toml|cfg|ini|ya?ml|json)$|Dockerfile|^\.tool-versions$|^noxfile\.py$/;

const runtimes: Record<string, { name: string; sources: Source[] }> = {
  Python: {
    name: '\\b(?:C?[Pp]ython)',
    sources: [
      [
        pythonSettings,
        '(?:requires-python|python_requires)\\W*?(?:>=?|~=|==) *VERSION',
        'mechanism',
      ],
      [/(^|\/)pyproject\.toml$/, '^python *= *"(?:>=|\\^|~) *VERSION', 'mechanism'],
      [/(^|\/)PKG-INFO$/, '^Requires-Python:.*?(?:>=?|~=) *VERSION', 'mention'],
      [
        /^(uv|pdm|pylock)\.(lock|toml)$/,
        '^requires.python = ">=VERSION(?<!package\\]\\][^]*)',
        'mention',
      ],
      [
        /^poetry\.lock$/,
        '(?<=^\\[metadata\\]\\n(?:.*\\n)?)python-versions = "\\W*VERSION',
        'mention',
      ],
      [/^(\.python-version|runtime\.txt|Pipfile)$/, '^(?:python\\S*(?: = ")?)??VERSION', 'mention'],
      [
        /\.py$/,
        'version_info(?:\\[:2\\])? *< *\\(VERSION\\b.*:\\s+(?:raise|sys\\.exit)',
        'mechanism',
      ],
      [toolSettings, '(?:target-version|envlist|env_list|--py)\\W*(?:py)?\\{?(3\\d+)', 'related'],
    ],
  },
  Node: {
    name: '\\b[Nn]ode(?:\\.?[Jj][Ss])?',
    sources: [
      [
        /(^|\/)package\.json$/,
        '(?<="engines": *\\{[^}]{0,200})"node": *"\\W*v?VERSION',
        'mechanism',
      ],
      [/^package-lock\.json$/, '"node": *"\\W*VERSION(?<!"node_modules/[^]*)', 'mention'],
      [/^\.(nvmrc|node-version)$/, '^v?VERSION', 'mention'],
    ],
  },
  Go: {
    name: '\\b(?:Go(?:lang)?|go(?:lang)?(?=\\W{0,4}v?1\\.\\d))',
    sources: [
      [/(^|\/)go\.(mod|work)$/, '^go VERSION', 'mechanism'],
      [/^\.go-version$/, '^VERSION', 'mention'],
      [/^go\.mod$/, '^toolchain goVERSION', 'related'],
    ],
  },
  Rust: {
    name: '\\b(?:[Rr]ustc?|MSRV)',
    sources: [
      [/(^|\/)Cargo\.toml$/, '^rust-version *= *"VERSION', 'mechanism'],
      [/^(rust-toolchain|\.?clippy)(\.toml)?$/, '^(?:(?:channel|msrv) *= *")?VERSION', 'mention'],
    ],
  },
  Ruby: {
    name: '\\b[Rr]uby',
    sources: [
      [/\.gemspec$/, 'required_ruby_version.*?>= *VERSION', 'mechanism'],
      [/^\.ruby-version$/, '^VERSION', 'mention'],
    ],
  },
  Java: {
    name: '\\b(?:Java|JDK)',
    sources: [
      [
        /^(pom\.xml|build\.gradle(\.kts)?)$/,
        '(?:compiler\\.(?:release|source)>|sourceCompatibility\\D+)VERSION',
        'mechanism',
      ],
    ],
  },
};

const version = '(\\d+(?:(?:\\.|, )\\d+)*)';

/** Writes 3.11.0, the tuple (3, 11) and the tag py311 all as 3.11. */
const normalize = (given = ''): string =>
  given
    .replace(/^3(?=\d+$)/, '3.')
    .replace(', ', '.')
    .replace(/(\.0)+$/, '');

export const compareVersions = (a: string, b: string): number =>
  a.localeCompare(b, 'en', { numeric: true });

function findInFiles(project: Project, [paths, pattern, role]: Source): FactPlace[] {
  const matcher = new RegExp(pattern.replace('VERSION', version), 'gm');
  return listTexts(project, paths).flatMap(([path, text]) => {
    // A manifest in a subfolder is an example's or a tool's, and a lock file lists its own floor first.
    const isOwn = !path.includes('/') || /\.py$|PKG-INFO$/.test(path.replace(/setup\.py$/, ''));
    const head = /(lock\.json|(uv|pdm)\.lock)$/.test(path) ? text.slice(0, 8000) : text;
    return [...head.matchAll(matcher)].map((match) => {
      const line = lineAt(text, match.index);
      const quote = text.split('\n', line).at(-1)?.trim() ?? '';
      const isWholeFile = /^\.[a-z]+(-version|rc)$/.test(path);
      return {
        path,
        line,
        endLine: line,
        quote,
        role: isOwn ? role : 'related',
        value: normalize(match[1]),
        isWholeFile,
      };
    });
  });
}

/** The oldest version among a file's classifiers is a floor, and the others are not. */
function findClassifiers(project: Project): FactPlace[] {
  const paths = new RegExp(`${pythonSettings.source}|PKG-INFO$`);
  const all = findInFiles(project, [paths, 'Language :: Python :: (\\d\\.\\d+)', 'mention']);
  return [...groupBy(all, ({ path }) => path).values()].flatMap((places) =>
    places
      .sort((a, b) => compareVersions(a.value ?? '', b.value ?? ''))
      .map((place, index): FactPlace => (index ? { ...place, role: 'related' } : place)),
  );
}

const orLater =
  /^\W{0,3}(\+|%2B|(or|and) (any |a )?(later|newer|above|higher|greater|up|more recent))/i;
const requirement =
  /\b(requir\w+|needs?|needed|supports?|supported|minimum|oldest|at least|works|runs|builds|compatible|prerequisites?|MSRV|targets|must have|written (for|in))\b/i;
const aboutFeature =
  /\b(if|when|unless|since|starting|(supported|available) (\w+ ){0,2}(from|in)|before|prior to|until|added|new in|introduced|deprecated|removed|optional(ly)?|recommended|example|extra|option|feature|flag|tested)\b|^\W*(on|in|for|with|from|under)\b/i;

/** Matches a version that comes before its runtime, as in "version 1.16 of the Go toolchain". */
const toInvertedPattern = (name: string): RegExp =>
  new RegExp(`(?:version |\\bv)(\\d[\\d.]*(?: or \\w+)?) of (?:the )?(${name})\\b`);

/** Rewords a floor that is given by what it rules out, as in "Nothing before Node 22 works". */
const stateExclusion = (text: string): string =>
  /\b(unsupported|(not|no longer) support|nothing|(not|n['’]t) (work|run|build))/i.test(text) &&
  !/^\W*(if|when|on|in)\b/i.test(text)
    ? text.replace(
        /^.*?\b(?:before|below|prior to|(?:older|earlier) than) (\D*\d[\d.]*).*/i,
        'Needs $1',
      )
    : text;

function placeStatement(sentence: Sentence, name: string): FactPlace[] {
  const { path } = sentence;
  const ordered = sentence.text.replace(toInvertedPattern(name), '$2 $1');
  const text = isDocument(path) ? stateExclusion(ordered) : ordered;
  const matches = [...text.matchAll(toMentionPattern(name, 'g'))];
  const [match] = matches.sort((a, b) => compareVersions(a[2] ?? '', b[2] ?? ''));
  if (!match) return [];
  const [whole, gap = '', given] = match;
  const isBound =
    />|≥|%3E|least|minimum/i.test(gap) || orLater.test(text.slice(match.index + whole.length));
  const isClaim = requirement.test(text) || isBound || text.includes('shields.io/badge');
  const isOfProject =
    isDocument(path) ||
    /\b(we|this (module|package|project|library|code|tool)|minimum|oldest)\b/i.test(text);
  const isDropped =
    /\b(no longer|not|dropped|unsupported)\b/i.test(text) && !/older|below|earlier/.test(text);
  const lead = text.slice(0, match.index);
  const statesFloor =
    isClaim &&
    isOfProject &&
    !isDropped &&
    !aboutFeature.test(lead) &&
    !/\bthis (option|feature|flag|function|method)\b|\b(exits?|end.of.life|EOL)\b/i.test(text) &&
    !ciFiles.test(path);
  return [{ ...placeSentence(sentence, statesFloor), value: normalize(given) }];
}

/** Matches "Python 3.11", "Node.js >= v18", "Go version is 1.21" and a badge's "python-3.11". */
const toMentionPattern = (name: string, flags = ''): RegExp =>
  new RegExp(
    `${name}((?:\\D{0,30}? at least|<http[^>]*>|\\]\\([^)]*\\)|[\\s*_\`(:|>=≥^~\\]-]|%3E|%3D|%20|\\b(?:versions?|is|of|at least|supported|required|minimum|LTS|runtime|interpreter|toolchain)\\b){0,12}v?)(?<![\\d.])((?:[123]\\.\\d+|[1-9]\\d|[4-9])(?:\\.\\d+)*)(?!\\d)`,
    flags,
  );

export const versionFloors: FactKind = {
  id: 'version-floor',
  situation: 'fixed-execution-environment',
  find: (project) =>
    Object.entries(runtimes).flatMap(([runtime, { name, sources }]) => {
      const inSettings = `(?:${runtime.toLowerCase()}|golang)(?:js|_js|[-_]?versions?)?["']?[ :=]+[\\s["'-]*v?VERSION`;
      const declared = [
        ...[...sources, [toolSettings, inSettings, 'related'] as Source].flatMap((source) =>
          findInFiles(project, source),
        ),
        ...(runtime === 'Python' ? findClassifiers(project) : []),
      ];
      const stated = findSentences(
        project,
        new RegExp(`${toMentionPattern(name).source}|${toInvertedPattern(name).source}`),
      )
        .filter(({ text }) => !/^(Classifier|Requires-\w+):/.test(text))
        .flatMap((sentence) => placeStatement(sentence, name));
      const places = [...declared, ...stated];
      const { value } =
        places.find(({ role }) => role === 'mechanism') ??
        places.find(({ role }) => role === 'mention') ??
        {};
      if (!value) return [];
      const sentence = `The project needs ${runtime} ${value} or later.`;
      return [{ subject: runtime, sentence, value, words: new RegExp(`${name}\\b`), places }];
    }),

  // A sentence or a pin that names a later version is about some feature, or a developer's machine.
  upholds: ({ role, value = '' }, floor) =>
    role === 'mechanism'
      ? compareVersions(value, floor) >= 0
      : `${value}.`.startsWith(`${floor}.`) ||
        (!value.includes('.') && floor.startsWith(`${value}.`)),

  isException: ({ path, text }, floor) =>
    (!isDocument(path) || /\b(also|too|except|copied|shipped|vendored)\b/.test(text)) &&
    Object.values(runtimes).some(({ name }) => {
      const named = toMentionPattern(name).exec(text)?.[2];
      return named !== undefined && compareVersions(normalize(named), floor) < 0;
    }),
};
