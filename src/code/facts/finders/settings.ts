// Facts that lie in one setting, which E− turns off or drops: retries, time-outs, restarts, digests.
import { groupBy } from '../../../platform/collections.js';
import { quoteWord } from '../../../platform/text.js';
import { isFunction } from '../../edits.js';
import type { Project } from '../../project.js';
import { findAncestor, getField, listNodes } from '../../syntax.js';
import { erase, rewriteLines } from '../erase.js';
import { findLines, isTestCode, listTexts, type FactPlace } from '../fact.js';
import { isAside, type Candidate, type Finder } from '../finder.js';

const isOwn = ({ path }: { path: string }) => !isTestCode(path) && !isAside(path);

/** What a library does when it is built with a setting, and the value that turns this off. */
const librarySettings: [duty: string, builders: RegExp, setting: RegExp, off: string][] = [
  [
    'retries a failed request',
    /\b(Retry|HTTPAdapter|(Async)?HTTPTransport|PoolManager)$/,
    /(?<=\b(total|connect|max_retries|retries)=)[1-9]\d*/g,
    '0',
  ],
  ['retries a failed call', /\bstop_after_attempt$/, /(?<=\()([2-9]|\d\d+)(?=\))/g, '1'],
  [
    'retries a failed call',
    /^(axiosRetry|pRetry|retry|(got|ky)\.(extend|create))$/,
    /(?<=\b(retries|retry|limit): )[1-9]\d*/g,
    '0',
  ],
  [
    'ends a request that takes too long',
    /^(httpx\.(Async)?Client|(urllib3\.)?PoolManager)$/,
    /(?<=\btimeout=)[1-9][\d.]*/g,
    'None',
  ],
  [
    'ends a request that takes too long',
    /^axios\.create$/,
    /(?<=\btimeout: )[1-9][\d_]*(?=\s*[,}])/g,
    '0',
  ],
  [
    'ends a request that takes too long',
    /^http\.Client$/,
    /(?<=\bTimeout: +)(\d+ \* time\.\w+|time\.\w+ \* \d+)/g,
    '0 * time.Second',
  ],
];

async function findLibrarySettings(project: Project): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const [path, text] of listTexts(project, /\.(py|go|[cm]?[jt]s)$/)) {
    const settings = librarySettings.filter(([, , setting]) => text.search(setting) >= 0);
    const tree = settings.length && isOwn({ path }) ? await project.parse(path) : undefined;
    for (const node of tree ? listNodes(tree.root) : []) {
      const builder = /^(call|composite_literal)/.test(node.type)
        ? (node.children[0]?.text ?? '')
        : '';
      const [duty, , setting, off = ''] =
        settings.find(
          ([, builders, each]) => builders.test(builder) && node.text.search(each) >= 0,
        ) ?? [];
      // Of Retry(…) inside HTTPAdapter(…), the outer one is the fact.
      if (
        !setting ||
        found.some(({ places: [place] }) => place?.path === path && place.endLine >= node.line)
      )
        continue;
      const owner = findAncestor(node, isFunction);
      const place: FactPlace = {
        path,
        line: node.line,
        endLine: node.line + node.text.split('\n').length - 1,
        quote:
          node.text
            .split('\n')
            .find((line) => line.search(setting) >= 0)
            ?.trim() ?? '',
        role: 'mechanism',
      };
      found.push({
        subject: `${path}/${owner ? (getField(owner, 'name')?.text ?? builder) : builder}`,
        fact: `The ${builder} that ${path} sets up ${duty}.`,
        places: [place],
        covers: [{ path }],
        values: { file: path, library: builder },
        remove: () => [
          { texts: rewriteLines(project, [place], (lines) => lines.replace(setting, off)) },
        ],
      });
    }
  }
  return found;
}

export const libraryFinder: Finder = {
  kind: 'library',
  situation: 'library-level-handling',
  find: findLibrarySettings,
};

const restart =
  /^\s*(Restart=(always|on-failure)|restart: *["']?(always|unless-stopped|on-failure)["']?|autorestart *= *true)\s*$/;

export const supervisorFinder: Finder = {
  kind: 'supervisor',
  situation: 'existing-supervisor-or-health-monitor',
  find(project) {
    const settings = findLines(
      project,
      /\.(service|conf|ini)$|compose[^/]*\.ya?ml$/,
      restart,
      'mechanism',
    ).filter(isOwn);
    // A Compose file's other services are someone else's programs, so it must build one from this code.
    const isOfProject = ({ path, line }: FactPlace) => {
      const services = (project.texts.get(path) ?? '').split(/^(?= {2}\w)/m);
      let end = 1;
      const service = services.find((each) => (end += each.split('\n').length - 1) > line);
      return !path.includes('compose') || /^ +build:/m.test(service ?? '');
    };
    const places = settings.filter(isOfProject);
    if (!places.length) return [];
    const turnOff = (line: string) =>
      line.replace(/=\S+|: .*| true/, (value) =>
        /true/.test(value)
          ? value.replace('true', 'false')
          : value.startsWith(':')
            ? ': "no"'
            : '=no',
      );
    return [
      {
        subject: 'restarts',
        fact: 'A supervisor restarts the service when it exits.',
        places,
        values: { manifest: places[0]?.path ?? '' },
        remove: () => [{ texts: rewriteLines(project, places, turnOff) }],
      },
    ];
  },
};

/** Each installer's lock file, and its digests as a pattern that sed reads the same way. */
const digestLists: [installer: string, paths: RegExp, digest: string][] = [
  ['npm', /^(package-lock|npm-shrinkwrap)\.json$/, ',\\n *"integrity": "[^"]*"'],
  ['uv', /^uv\.lock$/, ', hash = "[^"]*"'],
  ['pip', /^(requirements\/)?[\w-]*\.txt$/, ' \\\\\\n *--hash=[a-z0-9:]*'],
];

export const manifestFinder: Finder = {
  kind: 'manifest',
  situation: 'validation-manifest',
  find(project) {
    const locks = digestLists.flatMap(([installer, paths, digest]) =>
      listTexts(project, paths).flatMap(([path, text]): Candidate[] => {
        const after = text.replace(new RegExp(digest, 'g'), '');
        const [place] = findLines(project, paths, /"integrity":|\bhash ?=/, 'mechanism').filter(
          (each) => each.path === path,
        );
        if (after === text || !place || !project.tracked.has(path)) return [];
        const commands = [`sed -i -z -E ${quoteWord(`s/${digest}//g`)} ${quoteWord(path)}`];
        const plus = [{ path, quote: /"integrity":|hash ?=/.exec(place.quote)?.[0] ?? '' }];
        return [
          {
            subject: path,
            fact: `${installer} verifies each package that it installs against its digest in ${path}.`,
            places: [place],
            covers: [{ path }],
            values: { manifest: path },
            remove: () => [{ texts: new Map([[path, after]]), plus, commands }],
          },
        ];
      }),
    );
    const checks = findLines(
      project,
      /(^|\/)Makefile$|\.sh$/,
      /^\s*(?:sha\d+sum|shasum -a \d+) (?:-c|--check) (?<value>[\w./-]+)$/,
      'mechanism',
    );
    const lists = [...groupBy(checks, ({ value = '' }) => value)].filter(([path]) =>
      project.tracked.has(path),
    );
    return [
      ...locks,
      ...lists.map(([path, places]) => ({
        subject: path,
        fact: `${places[0]?.path ?? ''} verifies each file that ${path} lists against its digest.`,
        places,
        covers: [{ path }],
        values: { manifest: path },
        remove: () => [{ texts: erase(project, places) }],
      })),
    ];
  },
};

const column =
  /^\s*["`]?(?<value>(?!CONSTRAINT|CHECK|WHERE|AND|OR|ALTER|CREATE)\w+)["`]? +[A-Za-z]+[\w(), ]* NOT NULL\b(?!.*PRIMARY KEY)(?<!PRIMARY KEY.*)(?<! IS NOT NULL)/;

export const columnFinder: Finder = {
  kind: 'schema',
  situation: 'static-or-schema-guarantees',
  // A later migration may change a column, so only a whole schema shows what holds now.
  find: (project) =>
    [
      ...groupBy(
        findLines(project, /(^|\/)schema\.sql$/, column, 'mechanism').filter(isOwn),
        ({ path, value = '' }) => `${path}/${value}`,
      ),
    ]
      .filter(([, places]) => places.length === 1)
      .flatMap(([subject, places]) =>
        places.map(({ path, value: field = '' }) => ({
          subject,
          fact: `The schema in ${path} ensures that ${field} is never null.`,
          places,
          covers: [{ path, name: field }],
          values: { manifest: path, field },
          remove: () => [
            { texts: rewriteLines(project, places, (line) => line.replace(' NOT NULL', '')) },
          ],
        })),
      ),
};
